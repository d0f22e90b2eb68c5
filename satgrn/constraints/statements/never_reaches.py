"""X -/> Y"""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from satgrn.constraints.base import Case, SymbolicNetwork, SymbolicSet
from satgrn.constraints.statements.base import SHALLOW, StatementConstraint
from satgrn.dynamics.semantics import Proof
from satgrn_encodings.reachability import excludes, trap_space
from satgrn_encodings.state_graph import StateGraph

if TYPE_CHECKING:
    from satgrn.dynamics.aeon import StateSet
    from satgrn.dynamics.asynchronous import Asynchronous
    from satgrn_encodings.diagrams import Diagram


class NeverReaches(StatementConstraint):
    meaning = "{start} cannot reach {targets}"

    @property
    def refined(self) -> bool:
        return False

    def proof(self, case: Case) -> Proof:
        """What `permissive` cannot reach, nothing can, and that is the quickest to see."""
        ends = self._state(case, self.start), self._goal(case, self.target)
        found = self._moving(case, "permissive").reaches(*ends)
        if found.holds and self.dynamics != "permissive":
            found = self._moving(case).reaches(*ends)
        return found._replace(holds=not found.holds)

    def relax(self, net: SymbolicNetwork) -> None:
        for name in self._ahead(net):
            net.cnf.add(*self._differences(net, self._literals(net, name), self.target))

    def on_graph(self, net: SymbolicNetwork, graph: StateGraph) -> int:
        return -graph.meet(
            self._on(net, graph, self.start), graph.basin(graph.matching(net.pattern(self.target)))
        )

    def _depths(self) -> Sequence[int]:
        return (2,)

    def ensure(self, net: SymbolicNetwork, depth: int) -> None:
        """Some trap space holds the start, and no state of the pattern."""
        if self.depths and depth <= SHALLOW:
            trap = trap_space(net.cnf, self._rules(net), self._literals(net, self.start), around=True)
            known = self._known(net, self.target).items()
            net.cnf.add(*(excludes(net.cnf, trap[gene], value) for gene, value in known))

    def allowed(self, case: Case, moves: "Asynchronous", sets: Sequence["StateSet"]) -> list["StateSet"]:
        graph = moves.graph
        ahead = graph.forward(sets[0])
        return [
            ahead.minus(graph.backward(ahead.intersect(graph.subcube(self._goal(case, self.target))), ahead))
        ]

    def among(self, valid: SymbolicSet) -> "Diagram":
        ends = self._values(valid, self.start), self._values(valid, self.target, full=False)
        return ~self._transitions(valid).reaches(*ends)
