"""Asynchronous dynamics: state by state while those are few, and then on decision diagrams."""

import heapq
from collections.abc import Iterator, Sequence
from functools import cached_property, partial, reduce
from itertools import islice
from random import Random
from typing import TYPE_CHECKING

from satgrn.dynamics.permissive import Permissive
from satgrn.dynamics.semantics import MOST_IN_A_PROOF, Fact, Proof, Semantics, Trap
from satgrn.dynamics.subcubes import Pattern, Subcube, members

if TYPE_CHECKING:
    from satgrn.dynamics.aeon import StateGraph, StateSet

MOST_VISITED = 20_000
STEPS_A_GENE = 20
"""The length of a walk that is likely to end in an attractor."""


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
        """Nearly all lie in minimal trap spaces, which SAT finds long before a diagram covers every state."""
        graph, left = self.graph, self._candidates(start)
        if start is None:
            seen, wider = left.minus(left), []
            for space in Permissive(self.logic, self.run).attractors():
                seen = seen.union(graph.subcube(space.cube))
                if space.size == 1:
                    yield space
                else:
                    wider.append(space)
            for space in sorted(wider, key=lambda space: space.size):
                yield from self._among(graph.subcube(space.cube))
        else:
            seen = graph.fixed_points(left)
            yield from (Trap.of([state], self.genes) for state in graph.listed(seen))
        yield from self._among(left.minus(graph.backward(seen, left)))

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
            first = next(graph.listed(left))
            pivot = [first, *islice(self.walk(first, random), STEPS_A_GENE * self.genes)][-1]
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
