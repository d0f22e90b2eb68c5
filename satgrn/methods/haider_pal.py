"""Haider and Pal (2012): fit tables on regulators from a prior, and redraw those that it leaves open."""

import random
from collections.abc import Sequence
from itertools import combinations, product
from math import comb, prod
from typing import NamedTuple

import numpy as np

from satgrn.dynamics.basins import coherency, states_of
from satgrn.errors import InfeasibleError, check_range
from satgrn.methods.pairs import Choice, Pairs, Regulators, majority_outputs
from satgrn.methods.path_score import PathScore, PathScorer
from satgrn.model import Dataset, Ints, Prior, States
from satgrn.model.filling import carried_forward
from satgrn.runtime.run import Run

DRAWS = 1000
MAX_COHERENCY_GENES = 16


class Slot(NamedTuple):
    """A gene keeps the regulators in `given`, and draws `wanted` more from `pool`, less the `barred`."""

    given: set[int]
    pool: Sequence[int]
    barred: set[int]
    wanted: int

    @property
    def ways(self) -> int:
        return comb(len(self.pool) - len(self.barred), self.wanted)

    def every(self) -> list[Regulators]:
        free = [gene for gene in self.pool if gene not in self.barred] if self.wanted else []
        return [tuple(sorted(self.given.union(more))) for more in combinations(free, self.wanted)]

    def draw(self, rng: random.Random) -> Regulators:
        drawn = rng.sample(self.pool, self.wanted + len(self.barred))
        return tuple(
            sorted(self.given.union([gene for gene in drawn if gene not in self.barred][: self.wanted]))
        )


class Fitted:
    """Step 2 for one wiring, kept as arrays because most draws are thrown away."""

    def __init__(self, pairs: Pairs, wiring: Sequence[Regulators], defaults: States) -> None:
        self.wiring = wiring
        width = max(map(len, wiring))
        # A gene with too few allowed regulators is padded with bits of weight 0.
        self._sources = np.array([(*each, *[0] * (width - len(each))) for each in wiring], dtype=np.intp)
        self._weights = np.array(
            [[(1 << len(each)) >> at + 1 for at in range(width)] for each in wiring], int
        )
        self._offsets = np.arange(len(wiring)) << width
        cells = (2 * self._rows(pairs.before) + pairs.after)[pairs.counted]
        counts = np.bincount(cells, minlength=len(wiring) << width + 1).reshape(-1, 2)
        self._outputs = majority_outputs(counts, np.repeat(defaults, 1 << width))
        self.inconsistent = int(counts.min(axis=1).sum())

    def _rows(self, states: States) -> Ints:
        rows = np.tile(self._offsets, (len(states), 1))
        for sources, weights in zip(self._sources.T, self._weights.T, strict=True):
            rows += states[:, sources] * weights
        return rows

    def step(self, states: States) -> States:
        return self._outputs[self._rows(states)]

    def coherency(self) -> float:
        genes = len(self.wiring)
        return coherency(self.step(states_of(np.arange(1 << genes), genes)) @ (1 << np.arange(genes)[::-1]))


def haider_pal(
    pairs: Pairs, run: Run, *, k: int = 3, prior: Prior | None = None, draws: int = DRAWS
) -> Choice:
    """The best draw by score, then by inconsistency, then by coherency; the first among equals."""
    check_range("draws", draws, 1)
    slots = _slots(pairs.data, k, prior or Prior())
    wirings = prod(slot.ways for slot in slots)
    defaults, scorer = _steady_values(pairs.data), PathScorer(pairs.data)
    fewest = int(pairs.counts_by_state().min(axis=2).sum())
    small, total = pairs.genes <= MAX_COHERENCY_GENES, min(wirings, draws)

    rng = random.Random(run.seed)
    drawn = ([slot.draw(rng) for slot in slots] for _ in range(draws))
    best: tuple[tuple[int, int, float], Fitted, PathScore] | None = None
    exact = True
    for tried, wiring in enumerate(product(*map(Slot.every, slots)) if wirings <= draws else drawn, 1):
        fitted = Fitted(pairs, wiring, defaults)
        score = scorer(fitted.step)
        exact &= score.complete
        rank = (score.capped, -fitted.inconsistent)
        if best is None or (*rank, float(small)) > best[0]:  # Coherency is dear: only where it may decide.
            full = (*rank, fitted.coherency() if small else 0.0)
            if best is None or full > best[0]:
                best = (full, fitted, score)
        unbeatable = best[0] == (score.max_score, -fewest, float(small))
        run.report("Projection regulators", tried, total)
        if unbeatable or run.expired():
            break

    assert best is not None
    (_, _, coherent), fitted, score = best
    notes = []
    if prior and any(edge.sign or edge.weight is not None for edge in prior.edges):
        notes.append("haider-pal takes regulators from the prior, and has no use for its signs or weights.")
    if not small and wirings > 1:
        notes.append(f"Above {MAX_COHERENCY_GENES} genes, haider-pal does not break ties by coherency.")
    if not score.complete:
        notes.append("The network's paths are too long to follow to their ends: its score is a lower bound.")
    if tried < total and not unbeatable:
        notes.append(f"haider-pal was stopped after {tried:,} of {total:,} draws.")
    return Choice(
        fitted.wiring,
        [pairs.majority(gene, sources, int(defaults[gene])) for gene, sources in enumerate(fitted.wiring)],
        proved=wirings == 1 or (small and (unbeatable or (exact and tried == wirings))),
        details={
            "score": score.score,
            "max_score": score.max_score,
            "coherency": coherent if small else None,
            "draws": tried,
        },
        notes=tuple(notes),
    )


def _slots(data: Dataset, k: int, prior: Prior) -> list[Slot]:
    """Step 1. A prior with more than k regulators for a gene is drawn from, keeping the required."""
    rows: dict[str, list[set[int]]] = {
        status: [set() for _ in data.genes] for status in ("required", "likely", "forbidden")
    }
    for edge in prior.edges:
        rows[edge.status][data.index(edge.target, "The prior")].add(data.index(edge.source, "The prior"))
    slots, everyone = [], range(len(data.genes))
    for name, required, likely, forbidden in zip(data.genes, *rows.values(), strict=True):
        if len(required) > k or required & forbidden:
            raise InfeasibleError(
                f"The prior requires more than {k} regulators of {name}, or a forbidden one."
            )
        given = (required | likely) - forbidden
        if len(given) > k:
            slots.append(Slot(required, sorted(given - required), set(), k - len(required)))
        else:
            wanted = min(k, len(everyone) - len(forbidden)) - len(given)
            slots.append(Slot(given, everyone, given | forbidden, wanted))
    return slots


def _steady_values(data: Dataset) -> States:
    """The last state of the primary series: the longest, and among equals one that ends at rest.

    A gene that this series holds takes its value from the next in that order.
    """
    data = carried_forward(data)
    ends = [(data.states(series), data.held(series)) for series in data.series]
    ends.sort(key=lambda end: (-len(end[0]), np.ptp(end[0][-2:], axis=0).any()))
    values: States = ends[0][0][-1]
    for states, held in reversed(ends):
        values = np.where(held, values, states[-1])
    return values
