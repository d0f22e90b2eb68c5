"""Says which sets of holds reach the goal in one network."""

from collections.abc import Sequence
from functools import cached_property
from random import Random
from typing import NamedTuple

import numpy as np

from satgrn.dynamics.goal import Goal
from satgrn.dynamics.permissive import Permissive
from satgrn.dynamics.subcubes import Logic, Subcube, members
from satgrn.interventions.held_spaces import HeldSpaces
from satgrn.interventions.lanes import Cubes, Lanes, Rules, holds_of
from satgrn.interventions.witness import Witness
from satgrn.model import Flags, Ints, Network
from satgrn.runtime.run import Run

MOST_SEEDS = 16
"""Of the bad states that walks begin from. Those that refuted most are kept."""
WALKS_FROM_START = 4
"""Each visits the genes in another order."""
SPARSE = 4
"""The lanes are made anew once fewer than one in so many is still open."""
FEWEST_REMADE = 2048
"""Fewer lanes take hardly longer than one."""


class Verdicts(NamedTuple):
    """For each set, whether it `works`. If they were asked for, a failure's `witnesses` has one, or None."""

    works: Flags
    witnesses: list[Witness | None]


class Judge:
    """Only the `genes` that act on the target may have rules that read others."""

    def __init__(self, network: Network, genes: int, goal: Goal, run: Run) -> None:
        self.logic = Logic(network)
        self.rules = Rules.of(self.logic, list(members(genes)))
        self.goal = goal
        self.run = run
        self.witnesses: list[Witness] = []
        self.seeds: dict[int, int] = {}
        """Bad states, each with the number of sets that walks from it have refuted."""

    def verdicts(self, sets: Ints, explained: bool) -> Verdicts:
        """The cheapest means come first. Whatever one finds is tried on all the sets that are left."""
        trial = _Trial(self, sets, explained)
        self.witnesses.sort(key=lambda witness: len(witness.breakers))
        for witness in self.witnesses.copy():
            trial.refute(witness)
        trial.prove()
        if self.goal.start is not None:
            trial.walk_from_start(self.goal.start)
        for seed in sorted(self.seeds, key=self.seeds.__getitem__, reverse=True)[:MOST_SEEDS]:
            trial.walk_from(seed)
        while trial.open:
            trial.solve_one()
        return Verdicts(trial.works, trial.witnesses)

    def check(self, holds: list[int]) -> None:
        """Confirm by plain code that a set works."""
        if not self.goal.reached(self.logic, held_of(holds), self.run):
            raise AssertionError("An intervention does not work as its lanes said.")


class _Trial:
    """The `open` lanes are the sets that have no verdict yet."""

    def __init__(self, judge: Judge, sets: Ints, explained: bool) -> None:
        self._judge = judge
        self._goal = judge.goal
        self._target = holds_of(judge.goal.target)
        self._sets = sets
        self._explained = explained
        self.works = np.zeros(len(sets), dtype=bool)
        self.witnesses: list[Witness | None] = [None] * (len(sets) if explained else 0)
        self._closure: Cubes | None = None
        self._load(np.arange(len(sets)))

    def refute(self, witness: Witness) -> None:
        refuted = self._lanes.matching(*witness, self.open)
        self.open ^= refuted
        for place in self._places_of(refuted) if refuted and self._explained else ():
            self.witnesses[place] = witness

    def prove(self) -> None:
        """Propagate the held values. A set works if that alone settles the target."""
        if not self._pack():
            return
        lanes = self._lanes
        may = lanes.percolate(self._reachable().copy())
        met = lanes.outside(may, self._target) if self._goal.avoid else lanes.inside(may, self._target)
        self.works[self._places_of(met & self.open)] = True
        self.open ^= met & self.open
        self._refute_by(may, self.open)

    def walk_from_start(self, start: int) -> None:
        genes = self._judge.rules.genes
        together = self._goal.dynamics == "sync"
        for number in range(1 if together else WALKS_FROM_START):
            if self._pack():
                lanes = self._lanes
                may = lanes.starting(Subcube(start, ~start))
                may = (
                    lanes.step(may) if together else lanes.walk(may, Random(number).sample(genes, len(genes)))
                )
                self._refute_by(lanes.percolate(lanes.close(may)), self.open)

    def walk_from(self, seed: int) -> None:
        """A bad attractor often lives on under other holds, with a few genes changed."""
        if not (self._goal.by_trap_spaces and self._pack()):
            return
        lanes = self._lanes
        may = lanes.close(lanes.walk(lanes.starting(Subcube(seed, ~seed)), self._judge.rules.genes))
        reached = self.open if self._goal.start is None else self.open & lanes.meeting(may, self._reachable())
        before = self.open.bit_count()
        self._refute_by(lanes.percolate(may), reached)
        self._judge.seeds[seed] = self._judge.seeds.get(seed, 0) + before - self.open.bit_count()

    def solve_one(self) -> None:
        """Ask a solver about the first open set."""
        judge = self._judge
        goal = self._goal
        self._pack()
        lane = self.open & -self.open
        place = int(self._places[lane.bit_length() - 1])
        held = held_of(self._sets[place].tolist())
        trap = self._bad_trap(held) if goal.by_trap_spaces else None
        if trap is None:
            self.works[place] = goal.dynamics == "permissive" or goal.reached(judge.logic, held, judge.run)
        self.open ^= self.open & lane
        if trap is not None and goal.missed_by(trap):
            self.walk_from(trap.ones)

    def _bad_trap(self, held: dict[int, int]) -> Subcube | None:
        """Find a trap space that shows the set to fail, and learn from it."""
        goal = self._goal
        spaces = self._spaces
        moves = Permissive(self._judge.logic.holding(held), self._judge.run)
        around = moves.around(goal.start_under(held))
        spaces.assume(moves.logic, held, around)
        if goal.avoid:
            trap = spaces.in_target(around)
        elif goal.dynamics == "permissive" and not spaces.in_target(around):
            trap = around
        else:
            trap = spaces.stray()
        if trap is None:
            return None
        if genes := goal.missed_by(trap):
            self._learn(held, trap, genes)
        elif goal.dynamics == "permissive":
            # The target's genes keep moving. Under the other dynamics they may yet rest in the target.
            spaces.in_target(trap)
            self._learn(held, trap, *spaces.obstacles(trap))
        else:
            return None
        return trap

    @cached_property
    def _spaces(self) -> HeldSpaces:
        return HeldSpaces(self._judge.logic, self._goal.target, self._judge.run)

    def _refute_by(self, may: Cubes, among: int) -> None:
        """Refute the lanes `among` these whose trap space misses the goal."""
        lanes = self._lanes
        judge = self._judge
        missed = lanes.inside(may, self._target) if self._goal.avoid else lanes.outside(may, self._target)
        missed &= among
        if missed and self._explained and self._goal.by_trap_spaces:
            for place, trap in zip(self._places_of(missed), lanes.subcubes(may, missed), strict=True):
                if self.witnesses[place] is None:
                    judge.run.check()
                    self._learn(held_of(self._sets[place].tolist()), trap, self._goal.missed_by(trap))
        self.open ^= self.open & missed

    def _learn(self, held: dict[int, int], trap: Subcube, genes: int, wanting: Sequence[int] = ()) -> None:
        """Refute each set that leaves these genes as in the trap space, and has no hold that is `wanting`."""
        moves = Permissive(self._judge.logic.holding(held), self._judge.run)
        witness = Witness.of(moves.keeping(self._goal.start_under(held), trap, genes), held, wanting)
        self._judge.witnesses.append(witness)
        self.refute(witness)

    def _reachable(self) -> Cubes:
        """Return the smallest trap spaces that hold the start."""
        if self._closure is None:
            start = self._goal.start
            may = self._lanes.starting(Subcube() if start is None else Subcube(start, ~start))
            self._closure = may if start is None else self._lanes.close(may)
        return self._closure

    def _pack(self) -> bool:
        """Drop the lanes that have a verdict, if that pays. Return whether any is open."""
        self._judge.run.check()
        if self.open and self._lanes.count > max(FEWEST_REMADE, SPARSE * self.open.bit_count()):
            self._load(self._places[self._lanes.places(self.open)])
        return bool(self.open)

    def _load(self, places: Ints) -> None:
        self._places = places
        self._lanes = Lanes(self._judge.rules, self._sets[places])
        self._closure = None
        self.open = self._lanes.every

    def _places_of(self, lanes: int) -> list[int]:
        places: list[int] = self._places[self._lanes.places(lanes)].tolist()
        return places


def held_of(holds: list[int]) -> dict[int, int]:
    return {hold >> 1: hold & 1 for hold in holds}
