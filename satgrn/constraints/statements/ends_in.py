"""X => Y | Z"""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from satgrn.constraints.base import Case, SymbolicNetwork, SymbolicSet
from satgrn.constraints.statements.base import SHALLOW
from satgrn.constraints.statements.ending import EndingConstraint
from satgrn.dynamics.semantics import Proof
from satgrn_encodings.reachability import excludes, narrowed, trap_space
from satgrn_encodings.state_graph import StateGraph

if TYPE_CHECKING:
    from satgrn.dynamics.aeon import StateSet
    from satgrn.dynamics.asynchronous import Asynchronous
    from satgrn_encodings.diagrams import Diagram


class EndsIn(EndingConstraint):
    meaning = "{start} can only end in {targets}"
    meaning_without_start = "every attractor lies inside {targets}"

    def proof(self, case: Case) -> Proof:
        if failure := self._impossible(case):
            return failure
        moving = self._moving(case)
        start = self._origin(case)
        allowed = self._patterns(case)
        if (stray := moving.stray(start, allowed)) is None:
            return Proof(True)
        telling = [moving.telling(stray, each) & stray.cube.fixed for each in allowed]
        return Proof(False, lambda: moving.leading_to(start, stray, allowed), telling)

    def relax(self, net: SymbolicNetwork) -> None:
        """The start reaches a state of an allowed attractor, and no steady state that is not one."""
        self._arrive(net)
        for state in self._rests_ahead(net):
            net.cnf.add(*self._resting_in(net, state))

    def on_graph(self, net: SymbolicNetwork, graph: StateGraph) -> int:
        return -self._at_start(net, graph, graph.straying(self._ending_on(net, graph)))

    def _depths(self) -> Sequence[int]:
        """With several targets, the fate is seldom decided by percolation alone."""
        return (2, SHALLOW) if self.start and len(self.statement.targets) == 1 and not self._moves else ()

    def ensure(self, net: SymbolicNetwork, depth: int) -> None:
        """A trap space around the start percolates into the pattern."""
        if depth in self.depths:
            rules = self._rules(net)
            trap = trap_space(net.cnf, rules, self._literals(net, self.start), around=True)
            for _ in range(depth):
                trap = narrowed(rules, trap)
            for gene, value in self._known(net, self.target).items():
                net.cnf.add(excludes(net.cnf, trap[gene], -value))

    def allowed(self, case: Case, moves: "Asynchronous", sets: Sequence["StateSet"]) -> list["StateSet"]:
        ahead = moves.graph.forward(sets[0])
        return [ahead.minus(moves.graph.backward(ahead.minus(self._arriving(case, moves, ahead)), ahead))]

    def among(self, valid: SymbolicSet) -> "Diagram":
        moves = self._transitions(valid)
        return ~self._starting_in(valid, moves.straying(self._ending_among(valid, moves)))
