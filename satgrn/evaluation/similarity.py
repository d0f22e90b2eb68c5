"""Haider and Pal's similarity ratio R (their Algorithm 2), on tables of successors."""

from fractions import Fraction

import numpy as np
from numpy.typing import ArrayLike

from satgrn.dynamics.basins import basins
from satgrn.dynamics.orbits import orbit
from satgrn.errors import LimitError
from satgrn.model import Flags, Ints

MAX_GENES = 16
MAX_PATH_STEPS = 200_000_000


class StateGraph:
    """Every state of a network, as the trees that hang from its attractors' states."""

    def __init__(self, successors: ArrayLike) -> None:
        self.step = np.asarray(successors, dtype=np.int64)
        self.basin = basins(self.step)
        step = self.step.tolist()
        self.cycles = [np.array(orbit(step.__getitem__, state)) for state in np.unique(self.basin).tolist()]
        self.cyclic = np.zeros(len(step), dtype=bool)
        self.cyclic[np.concatenate(self.cycles)] = True

        children: list[list[int]] = [[] for _ in step]
        for state in np.flatnonzero(~self.cyclic).tolist():
            children[step[state]].append(state)
        # Depth first, so that the states upstream of each one follow it in a block.
        order, stack = [], np.flatnonzero(self.cyclic).tolist()
        while stack:
            order.append(stack.pop())
            stack += children[order[-1]]
        self._first = np.argsort(order)
        self.transients: list[int] = np.array(order)[~self.cyclic[order]].tolist()
        upstream = [0] * len(step)
        for state in reversed(self.transients):
            upstream[step[state]] += upstream[state] + 1
        self._last = self._first + upstream

    @property
    def gardens_of_eden(self) -> Ints:
        """The states with no predecessor."""
        return np.flatnonzero(np.bincount(self.step, minlength=len(self.step)) == 0)

    def path(self, start: int) -> list[int]:
        """The states from this one up to, and without, the first repeat."""
        return orbit(self.step.item, start)

    def reaches(self, start: Ints, state: Ints) -> Flags:
        """Whether each start leads to each state in one step or more."""
        upstream = (self._first[state] < self._first[start]) & (self._first[start] <= self._last[state])
        return np.where(self.cyclic[state], self.basin[start] == self.basin[state], upstream)

    def summed_downstream(self, own: Ints) -> Ints:
        """For each state, the sum of `own` from it to the first attractor state on its path."""
        total, step = own.tolist(), self.step.tolist()
        for state in self.transients:
            total[state] += total[step[state]]
        return np.array(total)


def ratio(first: StateGraph, second: StateGraph) -> Fraction | None:
    """R(first, second), or None where `first` has no garden-of-Eden state to start a path from.

    A path from a transient state is that state and its successor's path, so scores are shared
    between paths: the work is the sum of the paths' lengths, not of their squares.
    """
    starts = first.gardens_of_eden
    if not len(starts):
        return None
    own = np.ones_like(first.step)
    for cycle in first.cycles:
        own[cycle] = len(cycle) - 1
    steps = first.summed_downstream(own)
    if steps.sum() > MAX_PATH_STEPS:
        raise LimitError("The true network's paths are too long for the similarity ratio.")

    own = np.zeros_like(steps)
    walkers = at = np.flatnonzero(~first.cyclic)
    for taken in range(1, steps.max() + 1):
        going = steps[walkers] >= taken
        walkers, at = walkers[going], first.step[at[going]]
        own[walkers] += second.reaches(walkers, at)
    for cycle in first.cycles:
        own[cycle] = _cycle_scores(cycle, second) if len(cycle) > 1 else 0

    score, most = first.summed_downstream(own)[starts], (steps * (steps + 1) // 2)[starts]
    return Fraction(int(np.where(score == most, 4 * score, score).sum()), 4 * int(most.sum()))


def _cycle_scores(cycle: Ints, second: StateGraph) -> Ints:
    """The score of one walk round the cycle from each of its states."""
    from_first, changes = 0, [0]
    for at in range(len(cycle)):
        state = cycle[at : at + 1]
        onward = second.reaches(state, cycle)
        from_first += int(onward[at + 1 :].sum())
        # Starting one state later moves this one from the front of the walk to its end.
        changes.append(int(second.reaches(cycle, state).sum() - onward.sum()))
    return np.asarray(from_first + np.cumsum(changes[:-1]))
