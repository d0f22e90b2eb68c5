"""What each of many experiments will show, from one fit."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Unpack

import numpy as np

from satgrn.decisions.basis import Basis
from satgrn.decisions.experiments import Experiment, ReadoutLike, read_experiments, readout_of
from satgrn.decisions.menu import Item, Menu, hold_text
from satgrn.decisions.outcomes import Follower, Outcomes
from satgrn.decisions.phenotypes import Phenotypes
from satgrn.decisions.pool import UNSETTLED, fewer_note, gather, in_time
from satgrn.decisions.predict import USUAL_HORIZON
from satgrn.decisions.predictions import FEW_VALUES, TARGET, Predictions
from satgrn.decisions.starts import kept_genes, perturbed_genes, resolve_start
from satgrn.decisions.targets import target_of
from satgrn.ensemble import HELD
from satgrn.errors import InputError, check_range
from satgrn.io.gene_lists import Names
from satgrn.io.table import TableSource, names_a_table
from satgrn.model import MISSING, Floats, state_text
from satgrn.model.states import PerturbationLike, StateLike
from satgrn.problem import Problem
from satgrn.responses.table import Hold
from satgrn.result import Result, problem_of, run_for
from satgrn.runtime.budget import Deciding
from satgrn.runtime.process import job
from satgrn.runtime.run import Run, Settings
from satgrn.text import option, some

MOST_STEP_VALUES = 100_000_000
"""Experiments x steps x genes."""
DECIMALS = 4
"""Among many experiments, a probability is kept to so many. The draws do not give it more finely."""
CHANCES = ("ends_on", "ends_off", "oscillates", "changed", "inside")


@job
def predict_each(
    problem: Problem | Result,
    experiments: TableSource | Sequence[Experiment | PerturbationLike] | None = None,
    *,
    each: int | None = None,
    start: StateLike | None = None,
    perturbation: PerturbationLike = None,
    keep: Names | None = None,
    readout: ReadoutLike | None = None,
    target: StateLike | None = None,
    horizon: int | None = None,
    draws: int | None = None,
    **settings: Unpack[Settings],
) -> Predictions:
    """Forecast the `experiments`, and with `each` their combinations of up to so many.

    Without `experiments`, these are each gene's knock-out and over-expression, but for the genes to `keep`.
    The `perturbation` is held in all. A `readout` weighs the genes into a score, and the chance of ending in
    a `target` is given beside that of each named state. The `horizon` is 5, or 0 for many experiments.
    """
    source = problem
    problem = problem_of(source)
    run = run_for(source, settings)
    given = perturbed_genes(problem, perturbation)
    menu = _menu(problem, experiments, each, start, given, keep)
    values = len(menu.items) * len(problem.genes)
    if horizon is None:
        horizon = USUAL_HORIZON if values <= FEW_VALUES else 0
    check_range("horizon", horizon, 0, min(1000, MOST_STEP_VALUES // values))
    weights = None if readout is None else _weights(problem, readout)
    targets = {} if target is None else {TARGET: target_of(problem, target, given)}
    origins = [own.origin for own in menu.starts]
    phenotypes = Phenotypes.named(problem, set(origins), targets)

    pool = gather(source, draws, run.share(Deciding.DRAWS), origins)
    followers = [Follower(problem, pool, own, run.seed) for own in menu.starts]
    batch = _Batch(followers, menu.items, frozenset(given.items()), phenotypes, horizon, weights)
    planned = pool.afforded(len(menu.items))
    found, followed = in_time(pool.ensemble, planned, batch.followed, run)
    notes = (*menu.notes, *pool.drawn.notes, *batch.notes())
    if followed < planned:
        notes += (fewer_note(followed),)
    settled = bool(found.pop("settled").all())
    if not settled:
        notes += (UNSETTLED,)
    basis = pool.basis.following(followed, planned)
    return batch.predictions(found, basis._replace(exact=basis.exact and settled), notes)


def _menu(
    problem: Problem,
    experiments: TableSource | Sequence[Experiment | PerturbationLike] | None,
    each: int | None,
    start: StateLike | None,
    given: Mapping[int, int],
    keep: Names | None,
) -> Menu:
    check_range("each", each, 1)
    if keep is not None and each is None and experiments is not None:
        raise InputError(f"{option('keep')} leaves genes out of {option('each')}. Give both, or neither.")
    if experiments is None:
        menu = Menu.of_genes(problem, resolve_start(problem, start)).without(set(given))
    else:
        if names_a_table(experiments) or not isinstance(experiments, Sequence):
            experiments = read_experiments(experiments, problem.data.conditions, problem.stored)  # type: ignore[arg-type]
        listed = [experiments] if isinstance(experiments, str) else experiments
        menu = Menu.listed(problem, listed, None if start is None else resolve_start(problem, start))
    for item in menu.items:
        if any(given.get(gene, value) != value for gene, value in item.hold):
            held = option("perturbation", flag="--perturb")
            raise InputError(f"The experiment {item.name} contradicts {held}, which holds in all of them.")
    menu = menu.without(kept_genes(problem, keep))
    if not menu.items:
        raise InputError("No experiment is left to forecast.")
    return menu.combined(each or 1, len(problem.genes))


def _weights(problem: Problem, readout: ReadoutLike) -> Floats:
    data = problem.data
    weights = readout_of(readout, data)
    unread = [
        gene for gene, weight in zip(data.genes, weights, strict=True) if weight and gene in data.unread
    ]
    if unread and any(series.levels is not None for series in data.series):
        names = some(unread)
        raise InputError(f"The readout weighs shifts in level, and these genes have no readings: {names}.")
    return weights


@dataclass(frozen=True, eq=False)
class _Batch:
    """The `items`, each with what is `given` too. There is a follower for each of their starts."""

    followers: Sequence[Follower]
    items: Sequence[Item]
    given: Hold
    phenotypes: Phenotypes
    horizon: int
    weights: Floats | None

    def notes(self) -> tuple[str, ...]:
        found = [note for follower, _, holds in self._by_start() for note in follower.notes(holds)]
        return tuple(dict.fromkeys(found))

    def followed(self, networks: slice, run: Run) -> dict[str, np.ndarray]:
        """Return the arrays of a Predictions, with a row for each item."""
        few = len(self.items) * len(self.followers[0].start.state) <= FEW_VALUES
        found: dict[str, np.ndarray] = {}
        for follower, places, holds in self._by_start():
            figures = partial(self._figures, follower, networks)
            for part, own in follower.in_parts(figures, holds, networks, run):
                for name, values in own.items():
                    if not few and values.dtype == float:
                        values = (values.round(DECIMALS) if name in CHANCES else values).astype(np.float32)
                    if name not in found:
                        found[name] = np.zeros((len(self.items), *values.shape[1:]), values.dtype)
                    found[name][places[part]] = values
        if self.weights is not None:
            found["synergy"] = self._synergies(found["score"], networks, run)
        return found

    def predictions(self, found: dict[str, np.ndarray], basis: Basis, notes: tuple[str, ...]) -> Predictions:
        genes = self.followers[0].problem.genes
        usual = [own.usual | dict(self.given) for own in self.followers]
        held = [usual[item.start] | dict(sorted(item.hold)) for item in self.items]
        starts = [own.start.origin or state_text(own.start.state) for own in self.followers]
        trials = found.pop("trials")
        agreed = found.pop("unanimous")
        proved = basis.exact and all(own.ensemble.fillings is None for own in self.followers)
        return Predictions(
            genes=genes,
            names=tuple(item.name for item in self.items),
            starts=tuple(starts[item.start] for item in self.items),
            start=(trials % HELD).astype(np.int8),
            perturbations=tuple({genes[gene]: value for gene, value in own.items()} for own in held),
            pairs=self._pairs(),
            fates=self.phenotypes.names,
            chances=found.pop("inside"),
            proved_end=agreed if proved else np.where(trials < HELD, MISSING, trials - HELD).astype(np.int8),
            basis=basis,
            notes=notes,
            **found,
        )

    def _by_start(self) -> Iterator[tuple[Follower, np.ndarray, list[Hold]]]:
        starts = np.array([item.start for item in self.items])
        for at in np.unique(starts).tolist():
            places = np.flatnonzero(starts == at)
            yield self.followers[at], places, [self.items[own].hold | self.given for own in places.tolist()]

    def _figures(
        self, follower: Follower, networks: slice, holds: Sequence[Hold], run: Run
    ) -> dict[str, np.ndarray]:
        outcomes = follower.outcomes(holds, self.phenotypes, networks, run)
        found = {name: getattr(outcomes, name) for name in (*CHANCES, "unanimous")}
        shares = follower.shares_in_time(holds, self.horizon, networks)
        found["on"] = follower.courses(holds, shares, outcomes.missed)
        found["trials"] = follower.trials(holds)
        found["settled"] = np.full(len(holds), outcomes.settled)
        if outcomes.forecast:
            found["shift"] = outcomes.forecast.shift
            found["shift_interval"] = outcomes.forecast.interval
        if self.weights is not None:
            found["score"] = self._scores(outcomes)
        return found

    def _scores(self, outcomes: Outcomes) -> Floats:
        """A gene that oscillates is half on."""
        assert self.weights is not None
        weighed = np.flatnonzero(self.weights)
        values = outcomes.forecast.shift if outcomes.forecast else outcomes.ends_on + outcomes.oscillates / 2
        return np.asarray(values[:, weighed] @ self.weights[weighed])

    def _synergies(self, scores: Floats, networks: slice, run: Run) -> Floats:
        """Set each pair beside its two singles, which are forecast now if they were not asked for."""
        known = {
            (item.start, item.hold): score for item, score in zip(self.items, scores.tolist(), strict=True)
        }
        lacking = {(item.start, own) for item in self.items for own in item.singles} - set(known)
        if lacking:
            items = [Item("", hold, start) for start, hold in lacking]
            more = _Batch(self.followers, items, self.given, self.phenotypes, 0, self.weights)
            scored = more.followed(networks, run)["score"].tolist()
            known |= {(item.start, item.hold): score for item, score in zip(items, scored, strict=True)}
        singles = np.array(
            [[known[item.start, own] for own in item.singles] or [np.nan] * 2 for item in self.items]
        )
        return np.asarray(scores - scores.clip(singles.min(axis=1), singles.max(axis=1)))

    def _pairs(self) -> dict[int, tuple[str, ...]]:
        problem = self.followers[0].problem
        names = {item.hold: item.name for item in reversed(self.items)}
        return {
            at: tuple(names.get(own) or hold_text(problem, own) for own in item.singles)
            for at, item in enumerate(self.items)
            if item.singles
        }
