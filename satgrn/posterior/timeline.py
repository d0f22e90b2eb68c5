"""All series laid end to end, so that each governed value follows from the row before it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from satgrn.candidates.evidence import Evidence
from satgrn.model import MISSING, Dataset, Flags, Floats, Ints, States
from satgrn.model.filling import from_neighbours
from satgrn.problem import Problem

FREE, RULED, FIXED = 0, 1, 2
"""How a value follows from the row before: not at all, by the gene's rule, or by it without exception."""


@dataclass(frozen=True, eq=False)
class Timeline:
    """Row x gene arrays. `origin` is each row's place among the data's time points, or -1 if it is none.

    `leaning` is the chance of a 1 from the value alone, if nothing flipped it. A `certain` value
    was set by the experimenter or belongs to a steady state.
    """

    observed: States
    leaning: Floats
    certain: Flags
    governed: States
    origin: Ints
    starts: Ints
    """The first row of each series, and then that of the fixed rows."""

    @classmethod
    def of(cls, problem: Problem, fixed_rows: Evidence, lag: int = 1) -> "Timeline":
        """At a lag above 1 a series falls apart into that many. Unobserved steps become empty rows."""
        data, steps = problem.data, problem.steps[0]
        states, held, exempt = stacked(problem)
        origins, follows, start = [], [], 0
        for series in data.series:
            for offset in range(min(lag, len(series.states))):
                points = np.arange(start + offset, start + len(series.states), lag)
                origins.append(np.repeat(points, steps)[steps - 1 :])
                follows.append(np.arange(len(origins[-1])) > 0)
            start += len(series.states)
        origin, ruled = np.concatenate(origins), np.concatenate(follows)
        seen = np.append(origin[:-1] != origin[1:], True)[:, None]
        certain = held[origin]
        observed = np.where(seen | certain, states[origin], MISSING)
        leaning = np.where(
            seen & ~certain, _leaning(data, states)[origin], (observed > 0) + (observed < 0) / 2
        )
        governed = ruled[:, None] & ~certain & ~(exempt[origin] & seen)

        whole = (fixed_rows.inputs != MISSING).all(axis=1)
        pairs = np.stack([fixed_rows.inputs[whole], fixed_rows.weights[whole] > 0], axis=1).reshape(
            -1, len(data.genes)
        )
        binding = np.stack([np.zeros_like(fixed_rows.fixed[whole]), fixed_rows.fixed[whole]], axis=1).reshape(
            pairs.shape
        )
        return cls(
            np.concatenate([observed, pairs]).astype(np.int8),
            np.concatenate([leaning, pairs]),
            np.concatenate([certain, np.ones(pairs.shape, dtype=bool)]),
            np.concatenate([RULED * governed, FIXED * binding]).astype(np.int8),
            np.concatenate([np.where(seen[:, 0], origin, -1), np.full(len(pairs), -1)]),
            np.flatnonzero(np.append(~ruled, len(pairs) > 0)),
        )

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
        return Evidence.of(self.guess[:-1], self.observed[1:], self.governed[1:] == RULED)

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
        ignored[transition + data.transitions.series[transition] + 1, gene] = True
    return states, held, ignored


def levels_of(data: Dataset) -> Floats | None:
    """Time point x gene, if the data were binarised."""
    levels = [series.levels for series in data.series if series.levels is not None]
    return np.concatenate(levels) if data.thresholds is not None and len(levels) == len(data.series) else None


def _leaning(data: Dataset, states: States) -> Floats:
    """A continuous value is taken to come from one of two bell curves of equal width, one for each state."""
    hard: Floats = np.where(states == MISSING, 0.5, states)
    levels = levels_of(data)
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
