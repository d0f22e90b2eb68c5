"""Asynchronous dynamics: state by state while those are few, and then on decision diagrams."""

import heapq
from collections.abc import Iterator, Sequence
from functools import cached_property, partial, reduce
from itertools import islice
from operator import or_
from random import Random
from typing import TYPE_CHECKING

from satgrn.dynamics.candidate_states import candidate_states
from satgrn.dynamics.permissive import Permissive
from satgrn.dynamics.semantics import MOST_IN_A_PROOF, Fact, Proof, Semantics, Trap
from satgrn.dynamics.subcubes import Pattern, Subcube, members

if TYPE_CHECKING:
    from satgrn.dynamics.aeon import StateGraph, StateSet

MOST_VISITED = 20_000
STEPS_A_GENE = 20
"""The length of a walk that is likely to end in an attractor."""
MOST_CANDIDATES = 2000
"""Walks from more of them take longer than a diagram of all states usually does."""


class Asynchronous(Semantics):
    def reaches(self, start: int, goal: Subcube, patient: bool = True) -> Proof:
        """Best first, by the number of genes that differ. Unless `patient`, a far goal is missed."""
        logic, parents = self.logic, {start: start}
        waiting = [(0, start, logic.unstable(start, range(self.genes)), list[int]())]
        for _ in range(MOST_VISITED if patient else MOST_VISITED // 10):
            if not waiting:
                return Proof(False, lambda: self._staying(parents))
            self.run.check()
            _, state, able, stale = heapq.heappop(waiting)
            if goal.has(state):
                return Proof(True, partial(self._path, parents, state))
            able = able & ~sum(1 << gene for gene in stale) | logic.unstable(state, stale)
            for gene in members(able):
                if (later := state ^ 1 << gene) not in parents:
                    parents[later], distance = state, (goal.ones & ~later | goal.zeros & later).bit_count()
                    heapq.heappush(waiting, (distance, later, able, list({gene, *logic.readers[gene]})))
        if not patient:
            return Proof(False)
        if not (loosest := Permissive(logic, self.run).reaches(start, goal)).holds:
            return loosest
        return Proof(not self._ahead(start).intersect(self.graph.subcube(goal)).is_empty())

    def along(self, start: int, goal: Subcube, route: Sequence[int]) -> Proof:
        """Whether flipping these genes in turn is a way to the goal."""
        facts, state = [], start
        for gene in route:
            facts.append(self.fact(gene, state))
            state = state & ~(1 << gene) | facts[-1].value << gene
        return Proof(goal.has(state), lambda: facts)

    def attractors(self, start: int | None = None) -> Iterator[Trap]:
        if start is None:
            return self._all_attractors()
        return self._attractors_from(start)

    def _attractors_from(self, start: int) -> Iterator[Trap]:
        graph = self.graph
        left = self._candidates(start)
        fixed = graph.fixed_points(left)
        yield from (Trap.of([state], self.genes) for state in graph.listed(fixed))
        yield from self._among(left.minus(graph.backward(fixed, left)))

    def _all_attractors(self) -> Iterator[Trap]:
        """SAT finds the fixed points. A random walk from each candidate state finds the others."""
        points = []
        for point in self.fixed_points():
            points.append(point.cube)
            yield point
        random = Random(0)
        within = self.logic.percolated(Subcube())
        usual = self._usual(within.ones, random)
        candidates = candidate_states(self.logic, within, usual, points, self.run)
        ends = [self._walked(state, random) for state in islice(candidates, MOST_CANDIDATES)]
        moving = (end for end in ends if self.logic.unstable(end, range(self.genes)))
        found: dict[int, Trap] = {}
        for end in sorted(moving, key=self._width):
            if any(trap.has(end) for trap in found.values()):
                continue
            # A walk that ends outside all attractors shows that its candidate is in none.
            ahead = self._ahead(end)
            if ahead.is_subset(self.graph.backward(self.graph.state(end), ahead)):
                found[end] = self.graph.trap(ahead)
                yield found[end]
        if next(candidates, None) is not None:
            graph = self.graph
            left = graph.subcube(within)
            rest = self._among(left.minus(graph.backward(graph.fixed_points(left), left)))
            yield from (trap for trap in rest if not any(map(trap.has, found)))

    def _usual(self, start: int, random: Random) -> int:
        """Return the state in which each gene has the value that it mostly has, late in a random walk."""
        late = self._walked(start, random)
        states = [late, *islice(self.walk(late, random), STEPS_A_GENE * self.genes)]
        changing = reduce(or_, (state ^ late for state in states))
        on = (gene for gene in members(changing) if 2 * sum(s >> gene & 1 for s in states) > len(states))
        return late & ~changing | sum(1 << gene for gene in on)

    def _width(self, state: int) -> int:
        """Return how many genes may still move from this state. A diagram of few is quick to make."""
        return self.genes - self.logic.closure(Subcube.at(state, self.genes)).fixed.bit_count()

    def _walked(self, start: int, random: Random) -> int:
        self.run.check()
        return [start, *islice(self.walk(start, random), STEPS_A_GENE * self.genes)][-1]

    def attractor_inside(self, cube: Subcube, start: int | None = None) -> bool:
        if start is None and Permissive(self.logic, self.run).attractor_inside(cube):
            return True
        return not self._kept_in(cube, self._candidates(start)).is_empty()

    def attractor_like(self, pattern: Pattern, start: int | None) -> Trap | None:
        return next(self._among(self.ending(pattern, self._candidates(start))), None)

    def stray(self, start: int | None, allowed: Sequence[Pattern]) -> Trap | None:
        around = Permissive(self.logic, self.run).around(start)
        if any(each.covers(around) for each in allowed):
            return None
        if around.fixed.bit_count() == self.genes:
            return Trap.of([around.ones], self.genes) if not any(e.has(around) for e in allowed) else None
        left = self._candidates(start)
        safe = (self.ending(each, left) for each in allowed)
        good = reduce(lambda some, more: some.union(more), safe, left.minus(left))
        return next(self._among(left.minus(self.graph.backward(good, left))), None)

    @cached_property
    def graph(self) -> "StateGraph":
        from satgrn.dynamics.aeon import StateGraph

        return StateGraph(self.logic.network, self.run)

    def _ahead(self, start: int) -> "StateSet":
        return self.graph.forward(self.graph.state(start))

    def _candidates(self, start: int | None) -> "StateSet":
        """A set that no update leaves, whose attractors are just those that can be reached."""
        if start is None:
            return self.graph.subcube(self.logic.percolated(Subcube()))
        around = self.logic.percolated(self.logic.closure(Subcube.at(start, self.genes)))
        inside = self.graph.subcube(around)
        return inside if around.fixed.bit_count() == self.genes else self._ahead(start).intersect(inside)

    def _kept_in(self, cube: Subcube, states: "StateSet") -> "StateSet":
        """Those of the states from which the subcube cannot be left."""
        return states.minus(self.graph.backward(states.minus(self.graph.subcube(cube)), states))

    def ending(self, pattern: Pattern, states: "StateSet") -> "StateSet":
        """A part of the states that no update leaves, whose attractors are those that match."""
        graph = self.graph
        if pattern.still:
            return graph.fixed_points(states.intersect(graph.subcube(pattern.cube)))
        kept = self._kept_in(pattern.cube, states)
        for gene in members(pattern.moving):
            frozen = self._kept_in(Subcube(1 << gene, 0), kept).union(
                self._kept_in(Subcube(0, 1 << gene), kept)
            )
            kept = kept.minus(graph.backward(frozen, kept))
        return kept

    def recurrent(self, states: "StateSet") -> "StateSet":
        """One of the states, to which each of them that it can reach can come back."""
        graph = self.graph
        while True:
            pivot = graph.state(next(graph.listed(states)))
            ahead = graph.forward(pivot)
            beyond = ahead.intersect(states).minus(graph.backward(pivot, ahead))
            if beyond.is_empty():
                return pivot
            states = beyond

    def _among(self, left: "StateSet") -> Iterator[Trap]:
        """Xie and Beerel (2000), from where a random walk ends. No update may leave the set."""
        graph, random = self.graph, Random(0)
        while not left.is_empty():
            pivot = self._walked(next(graph.listed(left)), random)
            ahead, basin = self._ahead(pivot), graph.backward(graph.state(pivot), left)
            if ahead.is_subset(basin):
                yield graph.trap(ahead)
            left = left.minus(basin)

    def _path(self, parents: dict[int, int], state: int) -> list[Fact]:
        facts = []
        while (earlier := parents[state]) != state:
            facts.append(self.fact((state ^ earlier).bit_length() - 1, earlier))
            state = earlier
        return facts

    def _staying(self, reached: dict[int, int]) -> list[Fact] | None:
        if len(reached) > MOST_IN_A_PROOF:
            return None
        genes = range(self.genes)
        return [
            self.fact(gene, state) for state in reached for gene in genes if state ^ 1 << gene not in reached
        ]
