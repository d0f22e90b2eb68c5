"""attractor Y"""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from satgrn.constraints.base import Case, SymbolicNetwork, SymbolicSet
from satgrn.constraints.statements.base import SHALLOW, StatementConstraint
from satgrn.dynamics.semantics import Proof
from satgrn_encodings.cnf import constant
from satgrn_encodings.reachability import excludes, trap_space
from satgrn_encodings.state_graph import StateGraph

if TYPE_CHECKING:
    from satgrn_encodings.diagrams import Diagram


class HasAttractor(StatementConstraint):
    meaning = "some attractor lies inside {targets}"

    def proof(self, case: Case) -> Proof:
        return Proof(self._moving(case).attractor_inside(self._goal(case, self.target)))

    def relax(self, net: SymbolicNetwork) -> None:
        if self.dynamics == "permissive":
            self._trapped(net)
        else:
            self._state_in(net, [self.target])

    def on_graph(self, net: SymbolicNetwork, graph: StateGraph) -> int:
        return net.cnf.any_of(graph.kept_in(net.pattern(self.target)))

    def complete(self, net: SymbolicNetwork) -> bool:
        return self.dynamics == "permissive" or self._tiny

    def _depths(self) -> Sequence[int]:
        return () if self.dynamics == "permissive" else (2,)

    def ensure(self, net: SymbolicNetwork, depth: int) -> None:
        if self.depths and depth <= SHALLOW:
            self._trapped(net)

    def among(self, valid: SymbolicSet) -> "Diagram":
        kept = self._transitions(valid).kept_in(self._values(valid, self.target, full=False))
        return valid.sets.having(kept)

    def _trapped(self, net: SymbolicNetwork) -> None:
        """A trap space inside the pattern holds an attractor under any dynamics."""
        held = [constant(self.held.get(gene)) for gene in range(len(net.rules))]
        trap = trap_space(net.cnf, self._rules(net), held, around=False)
        for gene, value in self._known(net, self.target).items():
            net.cnf.add(excludes(net.cnf, trap[gene], -value))
