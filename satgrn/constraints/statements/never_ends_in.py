"""X ~/> Y"""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from satgrn.constraints.base import Case, SymbolicNetwork, SymbolicSet
from satgrn.constraints.statements.ending import EndingConstraint
from satgrn.dynamics.semantics import Proof
from satgrn_encodings.state_graph import StateGraph

if TYPE_CHECKING:
    from satgrn.dynamics.aeon import StateSet
    from satgrn.dynamics.asynchronous import Asynchronous
    from satgrn_encodings.diagrams import Diagram


class NeverEndsIn(EndingConstraint):
    meaning = "{start} cannot end in {targets}"
    meaning_without_start = "no attractor lies inside {targets}"

    def proof(self, case: Case) -> Proof:
        moving = self._moving(case)
        start = self._origin(case)
        found = next((each for each in self._patterns(case) if moving.has_attractor(each, start)), None)
        return Proof(True) if found is None else Proof(False, lambda: moving.ending_in(start, found))

    def relax(self, net: SymbolicNetwork) -> None:
        for state in self._rests_ahead(net):
            for matches in self._resting_in(net, state):
                net.cnf.add(-matches)

    def on_graph(self, net: SymbolicNetwork, graph: StateGraph) -> int:
        return -self._at_start(net, graph, graph.basin(self._ending_on(net, graph)))

    def allowed(self, case: Case, moves: "Asynchronous", sets: Sequence["StateSet"]) -> list["StateSet"]:
        ahead = moves.graph.forward(sets[0])
        return [ahead.minus(self._arriving(case, moves, ahead))]

    def among(self, valid: SymbolicSet) -> "Diagram":
        return ~self._able(valid)
