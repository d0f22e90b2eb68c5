"""What can be asked of a known network, whichever way it is updated."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from itertools import islice
from operator import and_, or_
from random import Random
from typing import NamedTuple

from satgrn.dynamics.subcubes import Logic, Pattern, Subcube, members
from satgrn.dynamics.trap_spaces import TrapSpaces
from satgrn.runtime.run import Run

MOST_LISTED = 1 << 10
"""States of one attractor."""
MOST_IN_A_PROOF = 64
FEW = 16
"""Genes that are tried for the shortest proof."""


class Fact(NamedTuple):
    """The gene's rule gives `value` throughout `cube`. Giving it in just the `state` would do as well."""

    gene: int
    value: bool
    cube: Subcube
    state: int | None = None


class Proof(NamedTuple):
    """Every network that has the `facts` gives the same answer. They are None if that takes whole rules.

    If `telling` is given, it has for each target the only genes whose values in that target matter.
    """

    holds: bool
    facts: Callable[[], list[Fact] | None] = lambda: None
    telling: Sequence[int] = ()
    from_any_start: bool = False


class Trap(NamedTuple):
    """An attractor. `cube` is the smallest around it, and `states` is None if they are too many to list."""

    cube: Subcube
    size: int
    states: Sequence[int] | None
    has: Callable[[int], bool]

    @classmethod
    def of(cls, states: Sequence[int], genes: int) -> "Trap":
        cube = Subcube(reduce(and_, states), reduce(or_, states) ^ (1 << genes) - 1)
        return cls(cube, len(states), states, set(states).__contains__)


def first_stray(traps: Iterator[Trap], allowed: Sequence[Pattern]) -> Trap | None:
    return next((trap for trap in traps if not any(each.has(trap.cube) for each in allowed)), None)


class Semantics(ABC):
    """A start is a state, or None for all states. Each method may raise StoppedError."""

    def __init__(self, logic: Logic, run: Run) -> None:
        self.logic, self.run, self.genes = logic, run, logic.genes

    @abstractmethod
    def reaches(self, start: int, goal: Subcube) -> Proof:
        """Whether some state of the goal can be reached."""

    @abstractmethod
    def attractors(self, start: int | None = None) -> Iterator[Trap]:
        """All that can be reached."""

    @abstractmethod
    def attractor_inside(self, cube: Subcube, start: int | None = None) -> bool: ...

    def fixed_points(self, start: int | None = None) -> Iterator[Trap]:
        """Those that can be reached. They are the same under all dynamics, and need no diagram."""
        around = Subcube() if start is None else self.logic.closure(Subcube.at(start, self.genes))
        for point in TrapSpaces(self.logic, around, self.run).points():
            if start is None or self.reaches(start, point).holds:
                yield Trap.of([point.ones], self.genes)

    def can_end_in(self, start: int, cube: Subcube) -> bool:
        """As `attractor_inside`, but quicker for a single state."""
        if cube.fixed.bit_count() < self.genes:
            return self.attractor_inside(cube, start)
        return not self.logic.unstable(cube.ones, range(self.genes)) and self.reaches(start, cube).holds

    def has_attractor(self, pattern: Pattern, start: int | None = None) -> bool:
        if pattern.moving:
            return self.attractor_like(pattern, start) is not None
        return self.attractor_inside(pattern.cube, start)

    def attractor_like(self, pattern: Pattern, start: int | None) -> Trap | None:
        return next((trap for trap in self.attractors(start) if pattern.has(trap.cube)), None)

    def stray(self, start: int | None, allowed: Sequence[Pattern]) -> Trap | None:
        """An attractor that can be reached and is not allowed, if there is one."""
        return first_stray(self.attractors(start), allowed)

    def telling(self, trap: Trap, pattern: Pattern) -> int:
        """As a mask, a gene that keeps the attractor out of the pattern. Few genes act on it."""
        own = trap.cube
        cube = pattern.cube
        free = own.fixed ^ (1 << self.genes) - 1
        apart = own.ones & cube.zeros | own.zeros & cube.ones | own.fixed & pattern.moving
        choices = (1 << g for g in islice(members(apart or free & (cube.fixed | pattern.still)), FEW))
        return min(choices, key=lambda gene: self.logic.ancestors(gene, 0 if apart else free).bit_count())

    def ending_in(self, start: int | None, pattern: Pattern) -> list[Fact] | None:
        """Facts that make an attractor of this pattern exist and be reached. There must be one."""
        trap = self.attractor_like(pattern, start)
        assert trap
        return self.leading_to(start, trap, ())

    def leading_to(self, start: int | None, trap: Trap, allowed: Sequence[Pattern]) -> list[Fact] | None:
        """Facts that make this stray attractor, or another, exist and be reached."""
        if trap.states is None or trap.size > MOST_IN_A_PROOF:
            return None
        genes = range(self.genes)
        way = [] if start is None else self.reaches(start, Subcube.at(trap.states[0], self.genes)).facts()
        return None if way is None else way + [self.fact(g, state) for state in trap.states for g in genes]

    def fact(self, gene: int, state: int) -> Fact:
        value = self.logic.giving(gene, 1, state, ~state) is not None
        return Fact(gene, value, Subcube.at(state, self.genes), state)

    def whole_rules(self, genes: int) -> list[Fact]:
        covers = ((gene, self.logic.covers[gene]) for gene in members(genes))
        return [Fact(gene, bool(v), term) for gene, own in covers for v in (0, 1) for term in own[v]]

    def walk(self, start: int, random: Random) -> Iterator[int]:
        """The states of a random trajectory after the start. It ends in a fixed point, or never.

        One gene moves at a time, drawn evenly from those that can.
        """
        logic, state, moving, since = self.logic, start, 0, 0
        able = set(members(logic.unstable(start, range(self.genes))))
        # A gene that has come to rest stays listed until it is drawn, which spares a search for it.
        listed, known = sorted(able), able.copy()
        while listed:
            gene = listed[at := random.randrange(len(listed))]
            if not (between := moving >> gene & 1) and gene not in able:
                listed[at] = listed[-1]
                known.remove(gene)
                listed.pop()
                continue
            bit, lingers = 1 << gene, since < 2 * self.genes and self._lingers(random)
            turns = gene in able and (lingers or not between)
            state, moving = state ^ bit * turns, moving & ~bit | bit * (turns and lingers)
            ones, zeros = state & ~moving, ~(state | moving)
            for each in (gene, *logic.readers[gene]):
                if logic.giving(each, ~state >> each & 1, ones, zeros) is None:
                    able.discard(each)
                    continue
                able.add(each)
                listed += [each] * (each not in known)
                known.add(each)
            since = since + 1 if moving else 0
            if not moving:
                yield state

    def _lingers(self, random: Random) -> bool:
        """Whether a gene that sets out for another value can be read as either for a while."""
        return False
