"""Cross-validation on a screen: how well `predict` forecasts perturbations that it was not shown."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from satgrn.decisions.outcomes import Follower
from satgrn.decisions.phenotypes import Phenotypes
from satgrn.decisions.pool import gather, in_time
from satgrn.decisions.starts import resolve_start
from satgrn.errors import InputError
from satgrn.model import Dataset, Floats
from satgrn.model.tabular import Records, Tabular
from satgrn.plan import Plan
from satgrn.problem import Problem
from satgrn.responses.table import Hold, Responses, control_of, hold_of, with_levels
from satgrn.runtime.budget import Deciding
from satgrn.runtime.run import Run
from satgrn.text import option

FEWEST_SINGLES = 3
"""With fewer, the others give no mean to set a forecast beside."""
CLEARLY = 2.0
"""Standard errors, across the perturbations or genes, by which the model must beat a rival."""


class ForecastSkill(NamedTuple):
    """Root mean squared errors of the shifts, for left-out single perturbations and for combinations.

    `covered` is the share of the measured shifts within their intervals. A figure is None if it has no test.
    """

    predictor: str
    single_error: float | None = None
    single_covered: float | None = None
    combination_error: float | None = None
    combination_covered: float | None = None


@dataclass(frozen=True)
class ScreenValidation(Tabular):
    """So many `singles` and `combinations` were left out, in `folds`, and `values` of theirs predicted.

    The model is clearly better than the rivals that it `beats` on the singles, or `beats_on_combinations`.
    """

    folds: int
    values: int
    singles: int
    combinations: int
    skills: tuple[ForecastSkill, ...]
    beats: tuple[str, ...]
    beats_on_combinations: tuple[str, ...]
    notes: tuple[str, ...]

    @property
    def verdict(self) -> str:
        kinds = (
            ("single perturbations", self.beats, [each.single_error for each in self.skills]),
            ("combinations", self.beats_on_combinations, [each.combination_error for each in self.skills]),
        )
        sentences = []
        for kind, beaten, errors in kinds:
            rivals = [
                each.predictor for each, error in zip(self.skills, errors, strict=True) if error is not None
            ]
            if left := [f'"{name}"' for name in rivals[1:] if name not in beaten]:
                sentences.append(f"On unseen {kind}, the model does not clearly beat {' or '.join(left)}.")
            elif rivals:
                sentences.append(f"On unseen {kind}, the model is clearly better than all its rivals.")
        return " ".join(sentences)

    def _records(self) -> Records:
        return ForecastSkill._fields, self.skills

    def _caption(self) -> str:
        return self.verdict


class _Trial(NamedTuple):
    """Perturbation x gene, with NaN for a `truth` that is not scored. `guesses` has each predictor's."""

    truth: Floats
    guesses: dict[str, Floats]
    inside: Floats
    cut_short: bool


def is_screen(data: Dataset) -> bool:
    """Whether the data are perturbed samples at rest, or labelled cells."""
    at_rest = not len(data.transitions.before)
    return any(series.perturbation for series in data.series) and (at_rest or data.pooled is not None)


def validate_screen(problem: Problem, folds: int, run: Run) -> ScreenValidation:
    """A single is left out with all that contains it. The combinations are left out together."""
    data = with_levels(problem.data)
    measured = Responses.of(data, control_of(data))
    if not (measured and measured.tried):
        raise InputError(
            "Validation compares perturbations with unperturbed controls, and the data have none."
        )
    splits = list(_splits(measured.tried, folds))
    trials = []
    for at, (asked, hidden) in enumerate(splits):
        trials.append(_trial(problem, measured, asked, hidden, run.share(1 / (len(splits) - at))))
        if run.stop.is_set():
            run.check()
    single = [
        trial for trial, (asked, _) in zip(trials, splits, strict=True) if len(measured.tried[asked[0]]) == 1
    ]
    kinds = single, trials[len(single) :]
    figures = [_figures(own) for own in kinds]
    names = dict.fromkeys(name for own in figures for name in own)
    notes = Plan.of(problem, "draws").unused(run)
    if any(trial.cut_short for trial in trials):
        notes += (f"Some fits were cut short, which costs the model skill. Raise {option('time_limit')}.",)
    return ScreenValidation(
        len(splits),
        sum(int(np.isfinite(trial.truth).sum()) for trial in trials),
        sum(len(trial.truth) for trial in kinds[0]),
        sum(len(trial.truth) for trial in kinds[1]),
        tuple(
            ForecastSkill(name, *(x for own in figures for x in own.get(name, (None, None))))
            for name in names
        ),
        _beaten(kinds[0]),
        _beaten(kinds[1]),
        notes,
    )


def _splits(tried: Sequence[Hold], folds: int) -> Iterator[tuple[list[int], list[int]]]:
    """Yield the places of the perturbations to forecast, and of those to hide."""
    singles = [at for at, hold in enumerate(tried) if len(hold) == 1]
    alone = frozenset().union(*(tried[at] for at in singles))
    several = [at for at, hold in enumerate(tried) if len(hold) > 1]
    combined = [at for at in several if tried[at] <= alone]
    if len(singles) < FEWEST_SINGLES and not combined:
        raise InputError(
            f"Validation of a screen needs {FEWEST_SINGLES} single perturbations, or a combination whose "
            "parts were also tried alone."
        )
    for fold in range(min(folds, len(singles)) if len(singles) >= FEWEST_SINGLES else 0):
        asked = singles[fold::folds]
        gone = frozenset().union(*(tried[at] for at in asked))
        yield asked, [at for at, hold in enumerate(tried) if hold & gone]
    if combined:
        yield combined, several


def _trial(problem: Problem, measured: Responses, asked: list[int], hidden: list[int], run: Run) -> _Trial:
    data = problem.data
    gone = {measured.tried[at] for at in hidden}
    shown = tuple(series for series in data.series if hold_of(data, series.perturbation) not in gone)
    holds = [measured.tried[at] for at in asked]
    shift, interval, cut_short = _forecast(
        replace(problem, data=replace(data, series=shown), ignore=frozenset()), holds, run
    )
    scored = (measured.held < 0) & (measured.counts > 0) & (measured.control_counts > 0)
    truth = np.where(scored, measured.shifts, np.nan)[asked]
    others = np.setdiff1d(np.arange(len(scored)), hidden)
    usual = (measured.shifts * scored)[others].sum(axis=0) / np.maximum(scored[others].sum(axis=0), 1)
    guesses = {
        "model": shift,
        "no change": np.zeros_like(shift),
        "mean of the others": np.tile(usual, (len(asked), 1)),
    }
    if len(holds[0]) > 1:
        alone = dict(zip(measured.tried, measured.shifts, strict=True))
        guesses["sum of the singles"] = np.array(
            [sum(alone[frozenset([each])] for each in hold) for hold in holds]
        )
    inside = np.full_like(truth, np.nan)
    if interval is not None:
        inside = np.where(np.isnan(truth), np.nan, (interval[..., 0] <= truth) & (truth <= interval[..., 1]))
    return _Trial(truth, guesses, inside, cut_short)


def _forecast(problem: Problem, holds: Sequence[Hold], run: Run) -> tuple[Floats, Floats | None, bool]:
    """Return the shifts, their intervals, and whether the fit was cut short.

    For binary data, a shift is the change in the chance of ending on, and has no interval.
    """
    start = resolve_start(problem, None)
    pool = gather(problem, None, run.share(Deciding.DRAWS), [start.origin])
    follower = Follower(problem, pool, start, run.seed)
    asked = [frozenset(), *holds]
    none = Phenotypes.of({}, len(problem.genes))
    planned = pool.afforded(len(asked))
    found, followed = in_time(pool.ensemble, planned, partial(follower.outcomes, asked, none), run)
    cut_short = pool.basis.cut_short or followed < planned
    if found.forecast:
        return np.nan_to_num(found.forecast.shift[1:]), found.forecast.interval[1:], cut_short
    on = found.ends_on + found.oscillates / 2
    return on[1:] - on[0], None, cut_short


def _squared_errors(trials: Sequence[_Trial]) -> dict[str, Floats]:
    names = trials[0].guesses if trials else ()
    return {
        name: np.concatenate([(each.guesses[name] - each.truth) ** 2 for each in trials]) for name in names
    }


def _figures(trials: Sequence[_Trial]) -> dict[str, tuple[float | None, float | None]]:
    """Return each predictor's error, and for the model the share that its intervals cover."""
    found: dict[str, tuple[float | None, float | None]] = {}
    for name, squares in _squared_errors(trials).items():
        inside = np.concatenate([each.inside for each in trials])
        covered = float(np.nanmean(inside)) if name == "model" and np.isfinite(inside).any() else None
        found[name] = float(np.sqrt(np.nanmean(squares))), covered
    return found


def _beaten(trials: Sequence[_Trial]) -> tuple[str, ...]:
    """The gain must be clear across the perturbations. For a lone one, it must be across the genes."""
    squares = _squared_errors(trials)
    beaten = []
    for name in list(squares)[1:]:
        gains = np.nan_to_num(squares[name] - squares["model"])
        gains = gains.sum(axis=1) if len(gains) > 1 else gains[0]
        if gains.mean() > CLEARLY * gains.std() / np.sqrt(max(len(gains) - 1, 1)):
            beaten.append(name)
    return tuple(beaten)
