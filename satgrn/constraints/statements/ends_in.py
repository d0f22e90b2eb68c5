"""X => Y | Z"""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from satgrn.constraints.base import Case, SymbolicNetwork, SymbolicSet
from satgrn.constraints.statements.base import SHALLOW, StatementConstraint
from satgrn.dynamics.semantics import Allowed, Proof
from satgrn_encodings.reachability import Opening, excludes, narrowed, trap_space
from satgrn_encodings.state_graph import StateGraph

if TYPE_CHECKING:
    from satgrn_encodings.diagrams import Diagram


class EndsIn(StatementConstraint):
    meaning = "{start} can only end in {targets}"

    def proof(self, case: Case) -> Proof:
        moving, start = self._moving(case), self._state(case, self.start)
        allowed = Allowed([self._goal(case, name) for name in self.statement.targets])
        if (stray := moving.stray(start, allowed)) is None:
            return Proof(True)
        telling = [moving.telling(stray, cube) & stray.cube.fixed for cube in allowed.cubes]
        return Proof(False, lambda: moving.leading_to(start, stray, allowed), telling)

    def relax(self, net: SymbolicNetwork) -> None:
        """The start reaches a state of an allowed attractor, and no steady state that is not one."""
        cnf, targets = net.cnf, self.statement.targets
        Opening(cnf, self._rules(net), self._literals(net, self.start), self._state_in(net, targets), False)
        for state in (self._literals(net, name) for name in self._ahead(net) if self._rests(net, name)):
            cnf.add(*(-cnf.any_of(self._differences(net, state, name)) for name in targets))

    def on_graph(self, net: SymbolicNetwork, graph: StateGraph) -> int:
        straying = graph.straying(graph.kept_in(net.pattern(name)) for name in self.statement.targets)
        return -graph.meet(self._on(net, graph, self.start), straying)

    def _depths(self) -> Sequence[int]:
        """With several targets, the fate is seldom decided by percolation alone."""
        return (2, SHALLOW) if len(self.statement.targets) == 1 else ()

    def ensure(self, net: SymbolicNetwork, depth: int) -> None:
        """A trap space around the start percolates into the pattern."""
        if depth in self.depths:
            rules = self._rules(net)
            trap = trap_space(net.cnf, rules, self._literals(net, self.start), around=True)
            for _ in range(depth):
                trap = narrowed(rules, trap)
            for gene, value in self._known(net, self.target).items():
                net.cnf.add(excludes(net.cnf, trap[gene], -value))

    def among(self, valid: SymbolicSet) -> "Diagram":
        moves = self._transitions(valid)
        kept = (moves.kept_in(self._values(valid, name, full=False)) for name in self.statement.targets)
        straying = moves.straying(valid.sets.space.any_of(kept))
        return ~valid.sets.holds_at(straying, self._values(valid, self.start))
