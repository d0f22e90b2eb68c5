"""attractor Y, and X ~> Y"""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from satgrn.constraints.base import Case, SymbolicNetwork, SymbolicSet, Violation
from satgrn.constraints.statements.base import SHALLOW
from satgrn.constraints.statements.ending import EndingConstraint
from satgrn.dynamics.semantics import Proof
from satgrn_encodings.cnf import constant
from satgrn_encodings.reachability import Opening, excludes, trap_space
from satgrn_encodings.state_graph import StateGraph

if TYPE_CHECKING:
    from satgrn_encodings.diagrams import Diagram


class HasAttractor(EndingConstraint):
    meaning = "{start} can end in {targets}"
    meaning_without_start = "some attractor lies inside {targets}"

    @property
    def refined(self) -> bool:
        return bool(self.start) or self._moves

    def proof(self, case: Case) -> Proof:
        moving = self._moving(case)
        return Proof(any(moving.has_attractor(each, self._origin(case)) for each in self._patterns(case)))

    def violations(self, case: Case) -> list[Violation]:
        found = super().violations(case)
        return [*found, self._unfounded(case)] if found and self.start and not self._tiny else found

    def relax(self, net: SymbolicNetwork) -> None:
        permissive = self.dynamics == "permissive"
        state = self._trapped(net) if permissive else self._state_in(net, self.statement.targets)
        if self.start:
            net.notes[self] = Opening(
                net.cnf, self._rules(net), self._literals(net, self.start), state, False
            )

    def on_graph(self, net: SymbolicNetwork, graph: StateGraph) -> int:
        return self._at_start(net, graph, graph.basin(self._ending_on(net, graph)))

    def complete(self, net: SymbolicNetwork) -> bool:
        return (self.dynamics == "permissive" and not self.refined) or self._tiny

    def _depths(self) -> Sequence[int]:
        return () if self.dynamics == "permissive" or self.refined else (2,)

    def ensure(self, net: SymbolicNetwork, depth: int) -> None:
        if self.depths and depth <= SHALLOW:
            self._trapped(net)

    def among(self, valid: SymbolicSet) -> "Diagram":
        return self._able(valid)

    def _trapped(self, net: SymbolicNetwork) -> list[int]:
        """Return a state of a trap space inside a pattern. That holds an attractor under any dynamics."""
        cnf = net.cnf
        rules = self._rules(net)
        state = [cnf.new() if gene in rules else constant(self.held[gene]) for gene in range(len(net.rules))]
        trap = trap_space(cnf, rules, state, around=bool(self.start))
        ways = []
        for name in self.statement.targets:
            inside = [excludes(cnf, trap[gene], -value) for gene, value in self._known(net, name).items()]
            moving = [literal for gene in self.moving[name] for literal in trap[gene]]
            ways.append(cnf.all_of([*inside, *moving]))
        cnf.add(*ways)
        return state
