"""All series laid end to end, so that each governed value follows from the row before it."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from satgrn.candidates.evidence import Evidence
from satgrn.likelihood.fitted import Denoised
from satgrn.likelihood.replicates import elapsed, replicates
from satgrn.model import MISSING, Dataset, Flags, Floats, Ints, States
from satgrn.model.filling import from_neighbours
from satgrn.problem import Problem

FREE, FIXED, RULED = 0, 1, 2
"""How a value follows from the row before: not at all, by the gene's rule without fail, or with noise.

RULED + i is the last, over the i-th of the timeline's `lengths` of interval.
"""
MOST_LENGTHS = 8
MOST_JITTER = 0.15
"""The most changes a transition that are put down to misreading a gene at rest."""


@dataclass(frozen=True, eq=False)
class Timeline:
    """Row x gene arrays. `origin` is each row's place among the data's time points, or -1 if it is none.

    `leaning` is the chance of a 1 from the value alone, if nothing flipped it. A `certain` value was set by
    the experimenter or belongs to a fixed row. Rows in one of the `slots` feel the same drive from outside.
    """

    observed: States
    leaning: Floats
    certain: Flags
    governed: States
    origin: Ints
    slots: Ints
    lengths: Floats
    """In units of the typical interval."""
    starts: Ints
    """The first row of each series, and then that of the fixed rows."""

    @classmethod
    def of(
        cls, problem: Problem, fixed_rows: Evidence, lag: int = 1, steps: Ints | None = None
    ) -> "Timeline":
        """At a lag above 1 a series falls apart into that many. A steady sample follows from itself.

        `steps` has each transition's number of updates. Those that were not observed become empty rows.
        """
        data, (states, held, exempt) = problem.data, stacked(problem)
        updates, gaps = np.ones(len(states), np.int64), np.ones(len(states))
        updates[_arrivals(data)], gaps[_arrivals(data)] = 1 if steps is None else steps, intervals(data)
        pieces, start = [], 0
        for series in data.series:
            timed, steady = (start + np.flatnonzero(series.steady == value) for value in (False, True))
            chains = (timed[offset::lag] for offset in range(min(lag, len(timed))))
            pieces += [np.repeat(points, [1, *updates[points[1:]]]) for points in chains]
            pieces += list(np.repeat(steady[:, None], 2, axis=1))
            start += len(series.states)
        origin, ruled = np.concatenate(pieces), np.concatenate([np.arange(len(each)) > 0 for each in pieces])
        last = np.append(origin[:-1] != origin[1:], True)
        seen, certain = (last | ~ruled)[:, None], held[origin]
        observed = np.where(seen | certain, states[origin], MISSING)
        leaning = np.where(
            seen & ~certain, _leaning(data, states)[origin], (observed > 0) + (observed < 0) / 2
        )
        lengths, length = _classes(gaps[origin] if lag == 1 and steps is None else np.ones(len(origin)))
        governed = (RULED + length[:, None]) * (ruled[:, None] & ~certain & ~(exempt[origin] & seen))

        whole, genes = (fixed_rows.inputs != MISSING).all(axis=1), len(data.genes)
        pairs = np.stack([fixed_rows.inputs[whole], fixed_rows.weights[whole] > 0], axis=1).reshape(-1, genes)
        binding = np.stack([0 * fixed_rows.fixed[whole], fixed_rows.fixed[whole]], axis=1).reshape(-1, genes)
        return cls(
            np.concatenate([observed, pairs]).astype(np.int8),
            np.concatenate([leaning, pairs]),
            np.concatenate([certain, np.ones(pairs.shape, dtype=bool)]),
            np.concatenate([governed, FIXED * binding]).astype(np.int8),
            np.concatenate([np.where(last, origin, -1), np.full(len(pairs), -1)]),
            np.concatenate([_slots(data)[origin], np.zeros(len(pairs), np.int64)]),
            lengths,
            np.flatnonzero(np.append(~ruled, len(pairs) > 0)),
        )

    @cached_property
    def ruled(self) -> Flags:
        return np.asarray(self.governed >= RULED)

    @cached_property
    def measured(self) -> Flags:
        return np.asarray((self.observed != MISSING) & ~self.certain)

    @cached_property
    def guess(self) -> States:
        """The observed states, with each empty cell at the gene's last known value in its own series."""
        return np.concatenate([from_neighbours(each) for each in np.split(self.observed, self.starts[1:])])

    @property
    def evidence(self) -> Evidence:
        """The transitions at face value."""
        return Evidence.of(self.guess[:-1], self.observed[1:], self.ruled[1:])

    def readings(self, rate: float) -> Floats:
        """The chance of a 1 from each value alone, if values are flipped at this rate."""
        return np.where(self.certain, self.leaning, rate + (1 - 2 * rate) * self.leaning)


def stacked(problem: Problem) -> tuple[States, Flags, Flags]:
    """Time point x gene: the states, which of them are held, and which are ignored as outputs."""
    data = problem.data
    states = np.concatenate([data.states(series) for series in data.series])
    held = np.repeat(
        [data.held(series) for series in data.series], [len(s.states) for s in data.series], axis=0
    )
    ignored = np.zeros_like(held)
    for transition, gene in problem.ignore:
        ignored[_arrivals(data)[transition], gene] = True
    return states, held, ignored


def denoised(problem: Problem, timeline: Timeline, chances: Floats, rate: float) -> Denoised:
    """From the probability that each value of the timeline is truly 1."""
    data, origin, states = problem.data, timeline.origin, (chances > 0.5).astype(np.int8)
    likeliest = states[origin >= 0][np.argsort(origin[origin >= 0])]
    parts = np.split(likeliest, np.cumsum([len(series.states) for series in data.series[:-1]], dtype=int))
    filled = (
        replace(s, states=np.where(s.states < 0, part, s.states))
        for s, part in zip(data.series, parts, strict=True)
    )
    varies = (timeline.observed == 0).any(axis=0) & (timeline.observed == 1).any(axis=0)
    changes = ((timeline.guess[1:] != timeline.guess[:-1]) & timeline.ruled[1:]).sum(axis=0)
    count = timeline.ruled.sum(axis=0)
    noisy = count * min(2 * rate * (1 - rate), MOST_JITTER)
    moving = changes > noisy + 2 * np.sqrt(noisy)
    beliefs = np.where(timeline.observed == MISSING, chances, timeline.leaning)
    beliefs = 0.5 + (beliefs - 0.5) * (1 - 2 * min(rate + 0.005, 0.4))
    pulls = np.log(beliefs / (1 - beliefs))[1:] * timeline.ruled[1:]
    return Denoised(
        states[:-1], timeline.ruled[1:], varies, moving, replace(data, series=tuple(filled)), rate, pulls
    )


def intervals(data: Dataset) -> Floats:
    """Each transition's length, in units of the typical one."""
    return data.intervals / data.typical_interval


def _arrivals(data: Dataset) -> Ints:
    """Each transition's later time point."""
    firsts = np.cumsum([0, *(len(series.states) for series in data.series)])
    return np.asarray(firsts[data.transitions.series] + data.transitions.time + 1)


def _classes(gaps: Floats) -> tuple[Floats, Ints]:
    """A few lengths that stand for all, evenly spaced on a log scale, and each gap's place among them."""
    step = max(0.2, float(np.ptp(np.log(gaps))) / (MOST_LENGTHS - 1))
    _, places = np.unique(np.rint(np.log(gaps) / step), return_inverse=True)
    return np.bincount(places, gaps) / np.bincount(places), places


def _slots(data: Dataset) -> Ints:
    """One a time, shared by all series; or by each group of replicates, where the series come in those."""
    groups = replicates(data)
    group = {at: number for number, own in enumerate(groups) for at in own}
    apart = 2 * len(groups) <= len(data.series)
    keys = [
        (group[at] * apart, time)
        for at, series in enumerate(data.series)
        for time in elapsed(series).tolist()
    ]
    return np.unique(keys, axis=0, return_inverse=True)[1].ravel()


def measured_levels(data: Dataset) -> Floats | None:
    """Time point x gene, if the data were binarised."""
    levels = [series.levels for series in data.series if series.levels is not None]
    return np.concatenate(levels) if data.thresholds is not None and len(levels) == len(data.series) else None


def _leaning(data: Dataset, states: States) -> Floats:
    """A continuous value is taken to come from one of two bell curves of equal width, one for each state."""
    hard: Floats = np.where(states == MISSING, 0.5, states)
    levels = measured_levels(data)
    if levels is None:
        return hard
    known = (states != MISSING) & np.isfinite(levels)
    values, sides = np.where(known, levels, 0), [known & (states == value) for value in (0, 1)]
    low, high = ((values * side).sum(axis=0) / np.maximum(side.sum(axis=0), 1) for side in sides)
    spread = (known * (values - np.where(states == 1, high, low)) ** 2).sum(axis=0) / np.maximum(
        known.sum(axis=0) - 2, 1
    )
    distance = np.abs((high - low) * (values - data.thresholds)) / np.maximum(
        spread, 1e-12 * (high - low) ** 2 + 1e-200
    )
    graded = known & sides[0].any(axis=0) & sides[1].any(axis=0)
    return np.where(graded, 0.5 + (hard - 0.5) * np.tanh(distance / 2), hard)
