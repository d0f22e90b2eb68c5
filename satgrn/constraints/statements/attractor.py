"""attractor Y, and X ~> Y"""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from satgrn.constraints.base import Case, SymbolicNetwork, SymbolicSet, Violation
from satgrn.constraints.statements.base import SHALLOW
from satgrn.constraints.statements.ending import EndingConstraint
from satgrn.dynamics.semantics import Proof
from satgrn_encodings.state_graph import StateGraph

if TYPE_CHECKING:
    from satgrn.dynamics.aeon import StateSet
    from satgrn.dynamics.asynchronous import Asynchronous
    from satgrn_encodings.diagrams import Diagram


class HasAttractor(EndingConstraint):
    meaning = "{start} can end in {targets}"
    meaning_without_start = "some attractor lies inside {targets}"

    @property
    def refined(self) -> bool:
        return bool(self.start) or self._moves

    def proof(self, case: Case) -> Proof:
        if failure := self._impossible(case):
            return failure
        moving = self._moving(case)
        return Proof(any(moving.has_attractor(each, self._origin(case)) for each in self._patterns(case)))

    def violations(self, case: Case) -> list[Violation]:
        found = super().violations(case)
        return [*found, self._unfounded(case)] if found and self.start and not self._tiny else found

    def relax(self, net: SymbolicNetwork) -> None:
        self._arrive(net)

    def on_graph(self, net: SymbolicNetwork, graph: StateGraph) -> int:
        return self._at_start(net, graph, graph.basin(self._ending_on(net, graph)))

    def complete(self, net: SymbolicNetwork) -> bool:
        return (self.dynamics == "permissive" and not self.refined) or self._tiny

    def _depths(self) -> Sequence[int]:
        return () if self.dynamics == "permissive" or self.refined else (2,)

    def ensure(self, net: SymbolicNetwork, depth: int) -> None:
        if self.depths and depth <= SHALLOW:
            self._trapped(net)

    def allowed(self, case: Case, moves: "Asynchronous", sets: Sequence["StateSet"]) -> list["StateSet"]:
        return [self._arriving(case, moves, moves.graph.forward(sets[0]))]

    def among(self, valid: SymbolicSet) -> "Diagram":
        return self._able(valid)
