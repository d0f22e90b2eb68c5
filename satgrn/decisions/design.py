"""The experiments that a lab could do, and the search for the most telling ones."""

from collections.abc import Sequence

import numpy as np

from satgrn.decisions.experiments import Experiment
from satgrn.decisions.information import ByGene
from satgrn.decisions.precedents import done_from
from satgrn.decisions.starts import Start, observed_starts, resolve_start
from satgrn.dynamics.basins import states_of
from satgrn.ensemble import HELD, Trials, trial
from satgrn.errors import InputError, LimitError
from satgrn.model import MISSING, Ints
from satgrn.model.states import PerturbationLike, StateLike, held_genes
from satgrn.problem import Problem
from satgrn.responses.table import hold_of
from satgrn.runtime.run import Run
from satgrn.text import option

MOST_CELLS = 50_000_000
"""Experiments x genes."""
MOST_STARTS_LISTED = 4096
WORK_PER_ROUND = 100_000_000
"""Experiments x truths x rules."""
ROUNDS, PARENTS, CHILDREN, TRUTHS_PER_ROUND = 8, 12, 256, 24


class DesignSpace:
    """Each candidate from its own start, or else from each of `starts` or from any state."""

    def __init__(
        self,
        problem: Problem,
        candidates: Sequence[Experiment | PerturbationLike],
        starts: Sequence[StateLike],
        any_start: bool,
    ) -> None:
        data, genes = problem.data, len(problem.genes)
        candidates = [candidates] if isinstance(candidates, str) else candidates
        starts = [starts] if isinstance(starts, str) else starts
        usual = [{}, *({gene: value} for gene in data.genes for value in (0, 1))]
        listed = [each if isinstance(each, Experiment) else Experiment(each) for each in candidates or usual]
        own = {
            at: resolve_start(problem, each.start) for at, each in enumerate(listed) if each.start is not None
        }
        if any_start and (len(starts) or own):
            raise InputError(f"{option('any_start')} leaves the start open. Give either it or start states.")
        shared = (
            [] if any_start else [resolve_start(problem, each) for each in starts] or observed_starts(problem)
        )
        if any_start and len(listed) << genes <= MOST_STARTS_LISTED:
            shared = [Start(state) for state in states_of(np.arange(1 << genes), genes)]
        if len(listed) * max(1, len(shared)) * genes > MOST_CELLS:
            raise LimitError(
                f"Experiments x genes is limited to {MOST_CELLS:,}. Name fewer with "
                f"{option('starts', flag='--from')} or {option('candidates', flag='--candidate')}."
            )
        unset = np.full(genes, MISSING, dtype=np.int8)
        named = [problem.perturbation(each.perturbation, "A candidate") for each in listed]
        holds = (held_genes(each, data.genes, "A candidate") for each in named)
        self._holds = np.array([trial(unset, held) for held in holds])
        self.starts = [*own.values(), *shared * (len(own) < len(listed))]
        done = {origin: done_from(data, origin) for origin in {start.origin for start in self.starts}}
        pairs = [(start, at) for at in range(len(listed)) for start in ([own[at]] if at in own else shared)]
        self._pairs = [
            (start, at) for start, at in pairs if hold_of(data, named[at]) not in done[start.origin]
        ]
        self.empty = bool(pairs) and not self._pairs
        """Whether the data have every experiment on the menu."""

    def finalists(self, judge: ByGene, count: int, rng: np.random.Generator, run: Run) -> Trials:
        """The `count` most promising. Each round judges fewer experiments by more networks."""
        if self._pairs:
            starts, holds = zip(*self._pairs, strict=True)
            trials = _distinct(self._made(np.array([start.state for start in starts]), np.array(holds)))
        else:
            trials = self._climb(judge, rng, run)
        while len(trials) > count:
            truths = int(np.clip(WORK_PER_ROUND // (len(trials) * len(judge.draws)), 2, 64))
            trials = trials[_ranked(judge, trials, truths, rng, run)[: max(count, len(trials) // 4)]]
        return trials

    def _made(self, starts: Trials, holds: Ints) -> Trials:
        return np.where(self._holds[holds] == MISSING, starts, self._holds[holds])

    def _climb(self, judge: ByGene, rng: np.random.Generator, run: Run) -> Trials:
        """Keep the best few, and try them with other start values or another perturbation."""
        genes, kinds = self._holds.shape[1], len(self._holds)
        starts = rng.integers(0, 2, (2 * CHILDREN, genes), dtype=np.int8)
        holds = rng.integers(0, kinds, len(starts))
        leaders = []
        for _ in range(ROUNDS):
            trials = self._made(starts, holds)
            order = _ranked(judge, trials, TRUTHS_PER_ROUND, rng, run)
            leaders.append(trials[order[: 3 * PARENTS]])
            family = order[np.arange(CHILDREN) % PARENTS]
            young = np.arange(CHILDREN) >= PARENTS
            flips = rng.random((CHILDREN, genes)) < max(2 / genes, 0.05)
            starts = trials[family] % HELD ^ (flips & young[:, None])
            moved = young & (rng.random(CHILDREN) < 0.25)
            holds = np.where(moved, rng.integers(0, kinds, CHILDREN), holds[family])
        return _distinct(np.concatenate(leaders[::-1]))


def _ranked(judge: ByGene, trials: Trials, truths: int, rng: np.random.Generator, run: Run) -> Ints:
    """Other truths each time, so that no experiment wins by suiting a few. Out of time, the order stays."""
    first = int(rng.integers(max(1, len(judge.alive) - truths + 1)))
    gains = np.full(len(trials), -1.0)
    batch = 64 * (1 + WORK_PER_ROUND // (3 * 64 * truths * len(judge.draws)))
    for at in range(0, len(trials), batch):
        if run.expired():
            break
        gains[at : at + batch] = judge.gains(trials[at : at + batch], slice(first, first + truths))
        run.report("Weighing experiments", at, len(trials))
    return np.argsort(-gains.round(4), kind="stable")


def _distinct(trials: Trials) -> Trials:
    places: dict[bytes, int] = {}
    for at, row in enumerate(trials):
        places.setdefault(row.tobytes(), at)
    return np.asarray(trials[list(places.values())])
