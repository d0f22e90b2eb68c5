"""Cross-validation: how well the fitted model predicts series that it was not shown."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Unpack

import numpy as np

from satgrn.decisions.pool import check_genes, pool_of
from satgrn.distribution import Draws
from satgrn.ensemble import HELD
from satgrn.errors import InputError, check_range
from satgrn.evaluation.screen_validation import CLEARLY, ScreenValidation, is_screen, validate_screen
from satgrn.inference.distribution import Networks
from satgrn.likelihood.replicates import elapsed, replicates
from satgrn.model import MISSING, Dataset, Floats, Series
from satgrn.model.filling import from_neighbours
from satgrn.model.tabular import Records, Tabular
from satgrn.plan import Plan
from satgrn.problem import Problem
from satgrn.result import Result, problem_of, run_for
from satgrn.runtime.process import job
from satgrn.runtime.run import Run, Settings
from satgrn.text import option

PREDICTORS = ("model", "no change", "other series' mean", "shuffled fit")
DRAWS = 200
"""Of each fit. A score is a mean over many values, so the draws' errors cancel."""
MOST_STEPS = 200
"""Of one forecast. A network that has not settled by then will not."""
SHORTEST_SPLIT = 6
"""A lone course of this many samples or more has its last third held out."""


class Skill(NamedTuple):
    """Brier scores (lower is better) and shares right, for the `next` sample and for a whole `course`."""

    predictor: str
    next_error: float
    next_right: float
    course_error: float
    course_right: float


@dataclass(frozen=True)
class Validation(Tabular):
    """`values` were predicted, in `folds`. `beats` names the rivals that the model is clearly better than."""

    folds: int
    values: int
    skills: tuple[Skill, ...]
    beats: tuple[str, ...]
    notes: tuple[str, ...]

    @property
    def verdict(self) -> str:
        if not (rivals := [f'"{name}"' for name in PREDICTORS[1:] if name not in self.beats]):
            return "The model predicts unseen series clearly better than all three rivals."
        return f"Do not rely on the model: on unseen series it does not clearly beat {' or '.join(rivals)}."

    def _records(self) -> Records:
        return Skill._fields, self.skills

    def _caption(self) -> str:
        return self.verdict


@job
def validate(
    problem: Problem | Result, folds: int = 4, **settings: Unpack[Settings]
) -> Validation | ScreenValidation:
    """Test how well the model predicts data that it was not shown.

    It holds out perturbations of a screen, or else series. Replicates are held out together.
    The shuffled fit, which is one of its rivals, sees each gene's values in a random order.
    """
    run = run_for(problem, settings)
    problem = problem_of(problem)
    data = problem.data
    check_range("folds", folds, 2)
    check_genes(len(data.genes))
    if is_screen(data):
        return validate_screen(problem, folds, run)
    if data.cells:
        raise InputError(
            "Validation holds out perturbations or whole time series, and cells along a pseudotime have "
            "neither. Go by the support."
        )
    if not data.series:
        raise InputError("Validation holds out time series, and none is given.")
    data.check_transitions("Validation")
    splits = list(_splits(data, folds))
    fits = len(splits) + 1
    # Shuffled values tell no fold from another, so one fit serves all.
    # A model's rules were not fitted to them, so the rival does without those.
    shuffled = replace(data, series=_shuffled(splits[0][0], np.random.default_rng(run.seed)), pooled=None)
    rival = _fit(replace(problem, model=None, change=None), shuffled, run.share(1 / fits))
    rough = rival.cut_short
    guesses = []
    truths = []
    for fold, (shown, hidden) in enumerate(splits, 1):
        drawn = _fit(problem, replace(data, series=shown), run.share(1 / (fits - fold)))
        rough |= drawn.cut_short
        if run.stop.is_set():
            run.check()
        tests = _Tests.of(data, hidden)
        own, chance = (tests.predicted(each, problem, run) for each in (drawn, rival))
        guesses.append([own, tests.trials % HELD, tests.usual(data, shown), chance])
        truths.append(tests.truth)
    truth, guess = np.concatenate(truths), np.concatenate(guesses, axis=2)
    known = truth != MISSING
    if not (values := int(known.sum())):
        raise InputError("The series that are held out have no value to predict.")
    errors, right = (guess - truth) ** 2 * known, (np.sign((guess - 0.5) * (truth - 0.5)) + 1) / 2 * known
    figures = (
        np.stack([errors.sum(axis=(2, 3)), right.sum(axis=(2, 3))], axis=2).reshape(len(PREDICTORS), -1)
        / values
    )
    gains = (errors[1:] - errors[0]).sum(axis=(1, 2))
    clear = gains.mean(axis=1) > CLEARLY * gains.std(axis=1) / np.sqrt(gains.shape[1])
    notes = Plan.of(problem, "draws").unused(run)
    if rough:
        notes += (f"Some fits were cut short, which costs the model skill. Raise {option('time_limit')}.",)
    return Validation(
        len(splits),
        values,
        tuple(Skill(name, *own) for name, own in zip(PREDICTORS, figures.round(4).tolist(), strict=True)),
        tuple(name for name, beaten in zip(PREDICTORS[1:], clear, strict=True) if beaten),
        notes,
    )


def _fit(problem: Problem, data: Dataset, run: Run) -> Draws:
    return Networks.of(replace(problem, data=data, ignore=frozenset()), "draws", rough=True).draw(DRAWS, run)


class _Tests(NamedTuple):
    """Each later sample's `truth`. Trials and gaps lead to it from the sample before, and the first."""

    trials: np.ndarray
    truth: np.ndarray
    times: Floats
    gaps: Floats
    intervals: Floats

    @classmethod
    def of(cls, data: Dataset, hidden: Sequence[tuple[Series, int]]) -> "_Tests":
        """A series is hidden after its sample of the given number."""
        parts = []
        for series, first in hidden:
            states, held, clock = data.states(series), data.held(series), elapsed(series)
            later = np.arange(first + 1, (~series.steady).sum())
            origins = np.stack([later - 1, np.full(len(later), first)])
            # Before a gene's first reading nothing is known of it, so it starts off.
            starts = from_neighbours(states) * (np.cumsum(states != MISSING, axis=0) > 0)
            trials = (starts[origins] + HELD * held).astype(np.int8)
            truth = np.where(held, MISSING, states[later])
            parts.append((trials, truth, clock[later], clock[later] - clock[origins], later - origins))
        trials, truth, times, gaps, intervals = zip(*parts, strict=True)
        return cls(
            np.concatenate(trials, axis=1),
            np.concatenate(truth),
            np.concatenate(times),
            np.hstack(gaps),
            np.hstack(intervals),
        )

    def predicted(self, drawn: Draws, problem: Problem, run: Run) -> Floats:
        """Return the probability that each value is 1."""
        ensemble = pool_of(drawn, None, run.seed).ensemble
        steps = self.gaps / drawn.step if drawn.step else self.intervals * problem.steps[0]
        with run.estimating():
            shares = ensemble.at(self.trials.reshape(steps.size, -1), steps.ravel().clip(None, MOST_STEPS))
        return ensemble.likely(shares).reshape(self.trials.shape)

    def usual(self, data: Dataset, shown: Sequence[Series]) -> Floats:
        """Each gene's mean over the series shown, at their nearest times."""
        timed = [series for series in shown if not series.steady[0]]
        nearest = [data.states(s)[abs(elapsed(s)[:, None] - self.times).argmin(axis=0)] for s in timed]
        means = np.ma.masked_equal(nearest, MISSING).mean(axis=0).filled(0.5)
        return np.array([means, means])


def _splits(data: Dataset, folds: int) -> Iterator[tuple[tuple[Series, ...], list[tuple[Series, int]]]]:
    """The series to show, and those to predict."""
    groups = [group for group in replicates(data) if any((~data.series[at].steady).sum() > 1 for at in group)]
    if len(groups) > 1:
        for fold in range(min(folds, len(groups))):
            out = {at for group in groups[fold::folds] for at in group}
            shown = tuple(series for at, series in enumerate(data.series) if at not in out)
            yield shown, [(data.series[at], 0) for at in sorted(out)]
        return
    own = [data.series[at] for group in groups for at in group]
    if (length := min((int((~series.steady).sum()) for series in own), default=0)) < SHORTEST_SPLIT:
        raise InputError(
            f"Validation needs two different time courses, or one of {SHORTEST_SPLIT} time points or more."
        )
    cut, others = length - length // 3, [series for series in data.series if series not in own]
    yield (*(_rows(series, np.arange(cut)) for series in own), *others), [(series, cut - 1) for series in own]


def _rows(series: Series, rows: np.ndarray) -> Series:
    levels, times = None if series.levels is None else series.levels[rows], series.times[: len(rows)]
    return replace(
        series,
        states=series.states[rows],
        times=times,
        levels=levels,
        clock=series.clock[rows],
        batches=series.batches[: len(rows)],
        weights=None if series.weights is None else series.weights[rows],
    )


def _shuffled(shown: Sequence[Series], rng: "np.random.Generator") -> tuple[Series, ...]:
    states = np.concatenate([series.states for series in shown])
    cuts = np.cumsum([len(s.states) for s in shown])[:-1]
    order = rng.random(states.shape).argsort(axis=0)

    def mixed(values: np.ndarray) -> list[np.ndarray]:
        return np.split(np.take_along_axis(values, order, axis=0), cuts)

    measured = [series.levels for series in shown if series.levels is not None]
    levels = mixed(np.concatenate(measured)) if len(measured) == len(shown) else [None] * len(shown)
    return tuple(
        replace(s, states=own, levels=more) for s, own, more in zip(shown, mixed(states), levels, strict=True)
    )
