"""X -> Y"""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from satgrn.constraints.base import Case, SymbolicNetwork, SymbolicSet, Violation, routes_of
from satgrn.constraints.statements.base import StatementConstraint
from satgrn.dynamics.asynchronous import Asynchronous
from satgrn.dynamics.semantics import Proof
from satgrn_encodings.intervals import reached
from satgrn_encodings.reachability import Opening, swept
from satgrn_encodings.state_graph import StateGraph

if TYPE_CHECKING:
    from satgrn.dynamics.aeon import StateSet
    from satgrn_encodings.diagrams import Diagram

DEPTHS = (2, 4, 6, 9, 14, 22, 34)
"""A path that is too short is soon refuted, and one that is longer than need be is slow to find."""
MOST_RANKED = 60
"""Genes up to which an export has the whole statement under `permissive`."""


class Reaches(StatementConstraint):
    """Whatever `sync` or `async` reaches, `permissive` does, so its clauses hold for all three."""

    meaning = "{start} can reach {targets}"

    @property
    def refined(self) -> bool:
        return False

    def proof(self, case: Case) -> Proof:
        moving, ends = self._moving(case), (self._state(case, self.start), self._goal(case, self.target))
        if not isinstance(moving, Asynchronous):
            return moving.reaches(*ends)
        found = moving.along(*ends, routes_of(case.states).get(self.statement, ()))
        return found if found.holds else moving.reaches(*ends, patient=not case.quick)

    def violations(self, case: Case) -> list[Violation]:
        loosest, start = self._moving(case, "permissive"), self._state(case, self.start)
        if not loosest.reaches(start, self._goal(case, self.target)).holds:
            return super().violations(case) if self._tiny else [self._unfounded(case)]
        return [] if self.dynamics == "permissive" else super().violations(case)

    def relax(self, net: SymbolicNetwork) -> None:
        ends = self._literals(net, self.start), self._literals(net, self.target)
        net.notes[self] = Opening(net.cnf, self._rules(net), *ends, self._rests(net, self.target))
        if self._rests(net, self.start):
            # A fixed point reaches only itself. The other clauses imply that, but a solver is slow to see it.
            for own, other in zip(*ends, strict=True):
                net.cnf.add(-own, other)
                net.cnf.add(own, -other)

    def on_graph(self, net: SymbolicNetwork, graph: StateGraph) -> int:
        return graph.meet(self._on(net, graph, self.start), graph.basin(self._on(net, graph, self.target)))

    def complete(self, net: SymbolicNetwork) -> bool:
        if ranked := self.dynamics == "permissive" and not self._tiny and len(net.rules) <= MOST_RANKED:
            net.notes[self].rank()
        return ranked or self._tiny

    def _depths(self) -> Sequence[int]:
        return () if self.dynamics == "permissive" else DEPTHS

    def ensure(self, net: SymbolicNetwork, depth: int) -> None:
        """A path of so many synchronous updates, or of so many asynchronous sweeps."""
        if not self.depths:
            return
        cnf, rules, goal = net.cnf, self._rules(net), self._literals(net, self.target)
        path = [self._literals(net, self.start)]
        for _ in range(depth):
            later = (
                reached(cnf, rules, path[-1], 1, 1)
                if self.dynamics == "sync"
                else swept(cnf, rules, path[-1])
            )
            path.append(later)
        if self.dynamics == "async":
            net.paths[self.statement] = path
        ends = path if self.dynamics == "sync" and not self._rests(net, self.target) else path[-1:]
        cnf.add(*(-cnf.any_of(map(cnf.differ, end, goal)) for end in ends))

    def allowed(self, case: Case, moves: "Asynchronous", sets: Sequence["StateSet"]) -> list["StateSet"]:
        ahead = moves.graph.forward(sets[0])
        reached = ahead.intersect(sets[1])
        return [sets[0] if sets[0].is_singleton() else moves.graph.backward(reached, ahead), reached]

    def among(self, valid: SymbolicSet) -> "Diagram":
        ends = self._values(valid, self.start), self._values(valid, self.target)
        return self._transitions(valid).reaches(*ends)
