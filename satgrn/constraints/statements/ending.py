"""What the statements on attractors share. Without a start, they speak of all attractors."""

from collections.abc import Sequence
from functools import reduce
from operator import or_
from typing import TYPE_CHECKING

from satgrn.constraints.base import Case, SymbolicNetwork, SymbolicSet
from satgrn.constraints.statements.base import StatementConstraint
from satgrn.dynamics.semantics import Fact
from satgrn_encodings.cnf import constant
from satgrn_encodings.reachability import Opening, excludes, trap_space
from satgrn_encodings.state_graph import StateGraph

if TYPE_CHECKING:
    from satgrn.dynamics.aeon import StateSet
    from satgrn.dynamics.asynchronous import Asynchronous
    from satgrn_encodings.diagrams import Diagram
    from satgrn_encodings.network_sets import Transitions

ROUNDS = 3
"""Of updates. A state that is in no attractor of a pattern has mostly left it by then."""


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

    def _read_at_start(self, facts: Sequence[Fact]) -> int:
        return reduce(or_, (1 << fact.gene | fact.cube.fixed for fact in facts), 0)

    def _arriving(self, case: Case, moves: "Asynchronous", states: "StateSet") -> "StateSet":
        """Return those of the states that can end in one of the patterns. No update may leave them."""
        ending = (moves.ending(each, states) for each in self._patterns(case))
        return moves.graph.backward(reduce(lambda some, more: some.union(more), ending), states)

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

    def _staying(self, net: SymbolicNetwork) -> list[int]:
        """Return a state of one of the patterns that stays in it, while all genes are updated a few times."""
        cnf = net.cnf
        rules = self._rules(net)
        path = [[cnf.new() if gene in rules else constant(self.held[gene]) for gene in range(len(net.rules))]]
        known = [self._known(net, name) for name in self.statement.targets]
        for _ in range(ROUNDS):
            later = path[-1].copy()
            for gene, rule in rules.items():
                later[gene] = rule.output(path[-1] if self.dynamics == "sync" else later)
            path.append(later)
        # Under async any gene may also move first.
        path.append(
            [
                rules[g].output(path[0]) if any(g in own for own in known) else bit
                for g, bit in enumerate(path[0])
            ]
        )
        chosen = [cnf.new() for _ in known]
        cnf.add(*chosen)
        for choice, values in zip(chosen, known, strict=True):
            for state in path:
                for gene, value in values.items():
                    cnf.add(-choice, -cnf.differ(state[gene], value))
        return path[0]

    def _arrive(self, net: SymbolicNetwork) -> None:
        """Add clauses that hold wherever the start can end in one of the patterns."""
        permissive = self.dynamics == "permissive"
        end = self._trapped(net) if permissive else self._staying(net)
        if self.start:
            net.notes[self] = Opening(net.cnf, self._rules(net), self._literals(net, self.start), end, False)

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
