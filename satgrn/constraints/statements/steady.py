"""steady X"""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from satgrn.constraints.base import Case, SymbolicNetwork, SymbolicSet
from satgrn.constraints.statements.base import StatementConstraint
from satgrn.dynamics.semantics import Proof

if TYPE_CHECKING:
    from satgrn.dynamics.aeon import StateSet
    from satgrn.dynamics.asynchronous import Asynchronous
    from satgrn_encodings.diagrams import Diagram


class Steady(StatementConstraint):
    lazy, meaning = False, "{targets} is a fixed point"

    def proof(self, case: Case) -> Proof:
        free = [gene for gene in range(len(case.network.genes)) if gene not in self.held]
        moving, number = self._moving(case), self._state(case, self.target)
        return Proof(not moving.logic.unstable(number, free), lambda: [moving.fact(g, number) for g in free])

    def relax(self, net: SymbolicNetwork) -> None:
        state = self._literals(net, self.target)
        for gene, rule in self._rules(net).items():
            output = rule.output(state)
            net.cnf.add(-output, state[gene])
            net.cnf.add(output, -state[gene])

    def allowed(self, case: Case, moves: "Asynchronous", sets: Sequence["StateSet"]) -> list["StateSet"]:
        return [moves.graph.fixed_points(sets[0])]

    def among(self, valid: SymbolicSet) -> "Diagram":
        return self._transitions(valid).steady(self._values(valid, self.target))
