"""What the statements on attractors share. Without a start, they speak of all attractors."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from satgrn.constraints.base import Case, SymbolicNetwork, SymbolicSet
from satgrn.constraints.statements.base import StatementConstraint
from satgrn.dynamics.subcubes import Pattern
from satgrn_encodings.state_graph import StateGraph

if TYPE_CHECKING:
    from satgrn_encodings.diagrams import Diagram
    from satgrn_encodings.network_sets import Transitions


class EndingConstraint(StatementConstraint):
    meaning_without_start: str

    def _meaning(self) -> str:
        return self.meaning if self.start else self.meaning_without_start

    @property
    def _moves(self) -> bool:
        """Whether a pattern wants some gene to take both values."""
        return any(self.moving.values())

    def _origin(self, case: Case) -> int | None:
        return self._state(case, self.start) if self.start else None

    def _patterns(self, case: Case) -> list[Pattern]:
        return [
            Pattern(self._goal(case, name), sum(1 << gene for gene in self.moving[name]))
            for name in self.statement.targets
        ]

    def _rests_ahead(self, net: SymbolicNetwork) -> list[list[int]]:
        """Return the steady states that other statements make the start reach, or without one, all."""
        names = self._ahead(net) if self.start else sorted({each.targets[0] for each in net.statements})
        return [self._literals(net, name) for name in names if self._rests(net, name)]

    def _resting_in(self, net: SymbolicNetwork, state: Sequence[int]) -> list[int]:
        """Return whether a steady state matches each of the patterns that one can."""
        names = (name for name in self.statement.targets if not self.moving[name])
        return [-net.cnf.any_of(self._differences(net, state, name)) for name in names]

    def _ending_on(self, net: SymbolicNetwork, graph: StateGraph) -> list[int]:
        """Return a set that no update leaves, whose attractors are those that match."""
        kept = (graph.kept_in(net.pattern(name), self.moving[name]) for name in self.statement.targets)
        return list(map(net.cnf.any_of, zip(*kept, strict=True)))

    def _at_start(self, net: SymbolicNetwork, graph: StateGraph, states: Sequence[int]) -> int:
        return graph.meet(self._on(net, graph, self.start), states) if self.start else net.cnf.any_of(states)

    def _ending_among(self, valid: SymbolicSet, moves: "Transitions") -> "Diagram":
        return valid.sets.space.any_of(
            moves.kept_in(self._values(valid, name, full=False), self.moving[name])
            for name in self.statement.targets
        )

    def _able(self, valid: SymbolicSet) -> "Diagram":
        """Return the networks that can end in one of the patterns."""
        moves = self._transitions(valid)
        ending = self._ending_among(valid, moves)
        return self._starting_in(valid, moves.basin(ending) if self.start else ending)

    def _starting_in(self, valid: SymbolicSet, states: "Diagram") -> "Diagram":
        sets = valid.sets
        return sets.holds_at(states, self._values(valid, self.start)) if self.start else sets.having(states)
