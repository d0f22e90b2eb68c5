"""Finds the minimal sets of holds that work in enough of some networks, the smallest first."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import reduce
from operator import or_
from typing import NamedTuple

import numpy as np

from satgrn.dynamics.goal import Goal
from satgrn.dynamics.subcubes import members
from satgrn.errors import StoppedError
from satgrn.interventions.branches import Branches
from satgrn.interventions.judge import Judge
from satgrn.interventions.lanes import Lanes
from satgrn.interventions.witness import Witness
from satgrn.model import Ints, Network, Rule
from satgrn.runtime.run import Run

MOST_BYTES = 1 << 30
"""For the failing sets of one size, from which the next size grows."""
ROUNDING = 1e-9
"""A share of 0.9 of 10 networks is 9, though floating point makes it a little more."""


class TooManySetsError(StoppedError):
    """The sets of the next size do not fit in memory."""


class Found(NamedTuple):
    """A set's `holds`, and the `share` of the networks in which it works."""

    holds: list[int]
    share: float


class Search:
    """Iterating yields the sets, and raises StoppedError if it cannot finish. It is `done` up to some size.

    Each network has its own goal, since its start may be its own. If `checked`, plain code confirms each set.
    """

    def __init__(
        self,
        networks: Sequence[Network],
        goals: Sequence[Goal],
        kept: set[int],
        least: float,
        most: int,
        checked: bool,
        run: Run,
    ) -> None:
        self._run = run
        self._most = most
        self._checked = checked
        self._total = len(networks)
        self._spare = int(len(networks) * (1 - least) + ROUNDING)
        cases = Counter(map(_upstream, networks, goals))
        self._judges = [(Judge(*case, run), count) for case, count in cases.most_common()]
        genes = reduce(or_, (own for _, own, _ in cases))
        self._allowed = np.isin(np.arange(2 * len(networks[0].genes)) >> 1, [*set(members(genes)) - kept])
        self._found: list[list[int]] = []
        self.done = -1

    def __iter__(self) -> Iterator[Found]:
        parts = iter([Branches.root(self._allowed)])
        total = 1
        for size in range(self._most + 1):
            last = size == self._most
            smaller = self._found.copy()
            failed: list[Branches] = []
            tried = 0
            for part in parts:
                self._run.report(f"Trying sets of {size}", tried, total)
                tried += len(part.sets)
                part = part.only(self._minimal(part.sets, smaller))
                failures, witnesses, working = self._judged(part.sets, not last and len(self._judges) == 1)
                works = failures <= self._spare
                yield from self._confirmed(part.sets, failures, working)
                if not last and sum(2 * each.allowed.nbytes for each in failed) <= MOST_BYTES:
                    failed.append((part.mending(witnesses) if witnesses else part).only(~works))
            self.done = size
            if sum(2 * each.allowed.nbytes for each in failed) > MOST_BYTES:
                raise TooManySetsError
            if not failed:
                break
            branches = Branches.joined(failed)
            total = int(branches.growth.sum())
            parts = branches.grown(size + 1 == self._most)
        self.done = self._most

    def _minimal(self, sets: Ints, smaller: list[list[int]]) -> np.ndarray:
        """Return which sets hold none of the `smaller` ones."""
        minimal = np.ones(len(sets), dtype=bool)
        if smaller:
            lanes = Lanes(self._judges[0][0].rules, sets)
            minimal[lanes.places(reduce(or_, (lanes.matching(own, (), lanes.every) for own in smaller)))] = (
                False
            )
        return minimal

    def _judged(self, sets: Ints, explained: bool) -> tuple[Ints, list[Witness | None], list[Ints]]:
        """Return each set's failures, up to one too many; its witness; and the sets that work in each."""
        failures = np.zeros(len(sets), np.int64)
        alive = np.arange(len(sets))
        witnesses: list[Witness | None] = []
        working = []
        for judge, count in self._judges:
            if not len(alive):
                break
            works, witnesses = judge.verdicts(sets[alive], explained)
            working.append(alive[works])
            failures[alive[~works]] += count
            alive = alive[failures[alive] <= self._spare]
        return failures, witnesses, working

    def _confirmed(self, sets: Ints, failures: Ints, working: list[Ints]) -> Iterator[Found]:
        for place in np.flatnonzero(failures <= self._spare).tolist():
            holds = sorted(sets[place].tolist())
            for (judge, _), own in zip(self._judges, working, strict=True) if self._checked else ():
                if not failures[place] or place in own:
                    self._run.check()
                    judge.check(holds)
            self._found.append(holds)
            yield Found(holds, float(self._total - failures[place]) / self._total)


def _upstream(network: Network, goal: Goal) -> tuple[Network, int, Goal]:
    """Keep the genes that act on the target, and return them as a mask too. The others are made constant."""
    genes = set(waiting := list(members(goal.target.fixed)))
    for gene in waiting:
        fresh = set(network.rules[gene].regulators) - genes
        genes |= fresh
        waiting += fresh
    others = dict.fromkeys(set(range(len(network.genes))) - genes, Rule.constant(0))
    mask = sum(1 << gene for gene in genes)
    return network.replacing(others), mask, goal._replace(start=goal.start and goal.start & mask)
