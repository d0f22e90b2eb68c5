"""Sets of networks, and of their states, as decision diagrams. A rule is a number in its gene's list.

A gene's variables lie together: its value in a state, a spare copy of that, its open cells in named states,
and the bits of its rule's number.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import copy
from functools import cached_property

from satgrn_encodings.diagrams import Diagram, Space
from satgrn_encodings.rules import Implicants

MOST_NODES = 3_000_000

Values = Mapping[int, Diagram]
"""The values of all genes in a full state, or of some in a pattern."""
Subcube = Mapping[int, tuple[Diagram, Diagram]]
"""Whether each gene may be 0, and may be 1."""


class NetworkSets:
    """`rules[gene]` lists each rule's implicants of 1. `cells[gene]` names the states in which it is open."""

    def __init__(
        self,
        rules: Sequence[Sequence[Implicants]],
        cells: Sequence[Sequence[str]],
        order: Sequence[int],
        check: Callable[[], object],
    ) -> None:
        self.order = order
        self.bits = [
            [f"r{g}_{at}" for at in range((len(own) - 1).bit_length())] for g, own in enumerate(rules)
        ]
        self.cells = [{name: f"c{g}_{at}" for at, name in enumerate(own)} for g, own in enumerate(cells)]
        names = [name for g in order for name in (f"s{g}", f"t{g}", *self.cells[g].values(), *self.bits[g])]
        self.space = space = Space(names, MOST_NODES, check)
        self.state = {gene: space.variable(f"s{gene}") for gene in order}
        self.pools = [
            sorted({source for rule in own for term in rule for source, _ in term}) for own in rules
        ]
        spare = {(g, v): space.variable(f"t{g}").iff(space.constant(v)) for g in order for v in (False, True)}
        self._rules = [
            space.chosen(
                bits, [space.any_of(space.all_of(map(spare.__getitem__, t)) for t in r) for r in own]
            )
            for bits, own in zip(self.bits, rules, strict=True)
        ]

    def can_give(self, gene: int, value: bool, cube: Subcube) -> Diagram:
        return _within(self._rules[gene] if value else ~self._rules[gene], self.pools[gene], cube)

    def meets(self, states: Diagram, cube: Subcube) -> Diagram:
        return _within(states.renamed((f"s{gene}", f"t{gene}") for gene in self.order), self.order, cube)

    def holds_at(self, states: Diagram, state: Values) -> Diagram:
        return self.meets(states, _point(state))

    def matching(self, pattern: Values) -> Diagram:
        return self.space.all_of(self.state[gene].iff(value) for gene, value in pattern.items())

    def having(self, states: Diagram) -> Diagram:
        """The networks that have any of these states."""
        return states.for_some(f"s{gene}" for gene in self.order)


def _within(function: Diagram, genes: Iterable[int], cube: Subcube) -> Diagram:
    """Whether a function of the spare copies holds somewhere in the subcube."""
    for gene in genes:
        low, high = (function.given(f"t{gene}", value) for value in (False, True))
        function = low & cube[gene][0] | high & cube[gene][1]
    return function


def _point(state: Values) -> Subcube:
    return {gene: (~value, value) for gene, value in state.items()}


class Transitions(ABC):
    """How the networks `among` move, with some genes `held`. Every set of states lies within `states`."""

    def __init__(self, sets: NetworkSets, among: Diagram, held: Mapping[int, int]) -> None:
        self.sets, self.among, self._space = sets, among, sets.space
        self.held = {gene: sets.space.constant(value) for gene, value in held.items()}
        self._free = [gene for gene in sets.order if gene not in held]

    @property
    def states(self) -> Diagram:
        return self.among & self.sets.matching(self.held)

    def without(self, networks: Diagram) -> "Transitions":
        fewer = copy(self)
        fewer.among = self.among - networks
        return fewer

    def steady(self, state: Values) -> Diagram:
        later = self.successor(state)
        return self._space.all_of([self.among, *(later[gene].iff(state[gene]) for gene in self._free)])

    def successor(self, state: Values) -> Values:
        point = _point(state)
        return {gene: self.sets.can_give(gene, True, point) for gene in self._free} | self.held

    def cycling(self, longest: int) -> Diagram:
        """The states that come back within so many synchronous updates."""
        state, found = dict(self.sets.state), self._space.constant(False)
        for _ in range(longest):
            state = dict(self.successor(state))
            found |= self.states & self.sets.matching(state)
        return found

    def reaches(self, start: Values, goal: Values) -> Diagram:
        return self.sets.holds_at(self.basin(self.states & self.sets.matching(goal)), start)

    def kept_in(self, pattern: Values, moving: Iterable[int] = ()) -> Diagram:
        """The states from which the pattern cannot be left, and no `moving` gene can come to rest."""
        kept = self.states - self.basin(self.states - self.sets.matching(pattern))
        for gene in moving:
            for value in (False, True):
                kept -= self.basin(self.kept_in({gene: self._space.constant(value)}))
        return kept

    def straying(self, allowed: Diagram) -> Diagram:
        """The states that reach an attractor outside these, which no update may leave."""
        return self.basin(self.states - self.basin(allowed))

    @abstractmethod
    def basin(self, states: Diagram) -> Diagram:
        """The states that can reach these."""

    def around(self, start: Values) -> Subcube:
        """Each network's subcube that holds all attractors that the start can reach.

        It is the start's smallest trap space, less the values that no rule gives there.
        """
        cube = dict(self._opened(start, dict.fromkeys(self._free, self.among))[1])
        waiting = dict.fromkeys(self._free)
        while waiting:
            del waiting[gene := next(iter(waiting))]
            off, on = (self.sets.can_give(gene, value, cube) & self.among for value in (False, True))
            if (cube[gene][0] & self.among) - off or (cube[gene][1] & self.among) - on:
                cube[gene] = off, on
                waiting |= dict.fromkeys(reader for reader in self._free if gene in self.sets.pools[reader])
        return cube

    def _opened(self, start: Values, usable: Values) -> tuple[Values, Subcube]:
        opened, cube = dict.fromkeys(usable, self._space.constant(False)), dict(_point(start))
        waiting = dict.fromkeys(usable)
        while waiting:
            del waiting[gene := next(iter(waiting))]
            if more := (self._can_be(gene, ~start[gene], cube) & usable[gene]) - opened[gene]:
                opened[gene] |= more
                cube[gene] = cube[gene][0] | more, cube[gene][1] | more
                waiting |= dict.fromkeys(reader for reader in usable if gene in self.sets.pools[reader])
        return opened, cube

    def _can_be(self, gene: int, value: Diagram, cube: Subcube) -> Diagram:
        cases = ((False, ~value), (True, value))
        return self._space.any_of(case & self.sets.can_give(gene, v, cube) for v, case in cases if case)


class Synchronous(Transitions):
    def basin(self, states: Diagram) -> Diagram:
        later, newest = _point(self.successor(self.sets.state)), states
        while newest := (self.sets.meets(newest, later) & self.states) - states:
            states |= newest
        return states


class Asynchronous(Transitions):
    def basin(self, states: Diagram) -> Diagram:
        """By saturation: the last gene that adds a state goes first, which keeps the diagram small."""
        later = self.successor(self.sets.state)
        able = [(f"s{gene}", ~later[gene].iff(self.sets.state[gene])) for gene in reversed(self._free)]
        while more := next(filter(None, (states.entering(*each) for each in able)), None):
            states |= more
        return states


class Permissive(Transitions):
    def reaches(self, start: Values, goal: Values) -> Diagram:
        """Open every gene that can move, and ban those that then cannot come back."""
        space = self._space
        same = {gene: start[gene].iff(value) for gene, value in goal.items() if gene not in self.held}
        usable = dict.fromkeys(self._free, self.among)
        while True:
            opened, cube = self._opened(start, usable)
            stuck = {g: (opened[g] & own) - self._can_be(g, start[g], cube) for g, own in same.items()}
            if not any(stuck.values()):
                return space.all_of([self.among, *(own | opened[gene] for gene, own in same.items())])
            usable |= {gene: usable[gene] - own for gene, own in stuck.items()}

    def basin(self, states: Diagram) -> Diagram:
        """Right where the set is closed, or is all outside a subcube: the start's trap space must meet it."""
        return self.sets.meets(states, self._closure) & self.states

    @cached_property
    def _closure(self) -> Subcube:
        return self._opened({**self.sets.state, **self.held}, dict.fromkeys(self._free, self.among))[1]


TRANSITIONS: dict[str, type[Synchronous | Asynchronous | Permissive]] = {
    "sync": Synchronous,
    "async": Asynchronous,
    "permissive": Permissive,
}
