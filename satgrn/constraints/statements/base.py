"""What the statements share: their states with genes held, their nogoods, and their place in conflicts."""

from abc import abstractmethod
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from satgrn.constraints.base import Case, Constraint, Coupling, SymbolicNetwork, SymbolicSet, Violation
from satgrn.constraints.nogoods import from_facts
from satgrn.dynamics.semantics import Fact, Proof, Semantics
from satgrn.dynamics.subcubes import Subcube
from satgrn.model import Cell, Dynamics, Flags, Statement
from satgrn.model.states import holding
from satgrn.problem import Problem
from satgrn.result import Member
from satgrn_encodings.cnf import constant
from satgrn_encodings.rules import EncodedRule

if TYPE_CHECKING:
    from satgrn_encodings.network_sets import Transitions, Values

SHALLOW = 8
"""The depth up to which statements on all trajectories are ensured. Past it they could block the others."""


class StatementConstraint(Constraint):
    remedy = "drop the statement"
    meaning: str
    """In words, with the start and the targets to be filled in."""

    def __init__(self, statement: Statement, problem: Problem) -> None:
        self.statement, self.name = statement, str(statement)
        self.start, self.target = statement.start or "", statement.targets[0]
        self.held = {problem.data.positions[gene]: value for gene, value in statement.held}
        self.dynamics: Dynamics = problem.dynamics or "permissive"

    @property
    def asked(self) -> Statement:
        return self.statement

    @property
    def label(self) -> str:
        return "the statements"

    def coupling(self, problem: Problem, readable: Flags) -> Coupling:
        return Coupling(True, True)

    @abstractmethod
    def proof(self, case: Case) -> Proof:
        """Whether it holds, by plain code."""

    def violations(self, case: Case) -> list[Violation]:
        return [] if (proof := self.proof(case)).holds else [self._refutation(case, proof)]

    def depths(self) -> Sequence[int]:
        """Those at which `ensure` adds anything."""
        return ()

    def ensure(self, net: SymbolicNetwork, depth: int) -> None:
        """Add clauses that make it hold. More networks meet them at a greater depth."""
        return

    def describe(self, problem: Problem, key: Any) -> Member:
        words = self.meaning.format(start=self.start, targets=" or ".join(self.statement.targets))
        return Member("statement", f"`{self.name}` ({words})")

    def repaired(self, problem: Problem, keys: Collection[Any]) -> Problem:
        if self.statement in problem.sample_statements:
            problem = replace(problem, waive=problem.waive | {self.statement})
        return super().repaired(problem, keys)

    def _refutation(self, case: Case, proof: Proof) -> Violation:
        """Without facts, it rests on the rules of the targets' genes and of all that act on those."""

        def facts() -> Iterable[Fact]:
            if (own := proof.facts()) is not None:
                return own
            moving, named = self._moving(case), 0
            for name in self.statement.targets:
                named |= self._goal(case, name).fixed
            return moving.whole_rules(moving.logic.ancestors(named))

        names = (name for name in self.statement.names if name in case.states)
        genes = [gene for gene in range(len(case.network.genes)) if gene not in self.held]
        return Violation(lambda: from_facts(facts(), self.held), (Cell(n, g) for n in names for g in genes))

    # The same three things for a known network, for clauses and for diagrams.

    def _moving(self, case: Case, dynamics: Dynamics | None = None) -> Semantics:
        return case.moving(dynamics or self.dynamics, self.held)

    def _state(self, case: Case, name: str) -> int:
        return Subcube.of(holding(case.states[name], self.held)).ones

    def _goal(self, case: Case, name: str) -> Subcube:
        values = case.states[name] if self.statement.kind == "->" else case.pattern(name)
        return Subcube.of(holding(values, self.held))

    def _rules(self, net: SymbolicNetwork) -> Mapping[int, EncodedRule]:
        return {gene: rule for gene, rule in net.rules.items() if gene not in self.held}

    def _literals(self, net: SymbolicNetwork, name: str) -> list[int]:
        literals = net.full_state(name).copy()
        for gene, value in self.held.items():
            literals[gene] = constant(value)
        return literals

    def _known(self, net: SymbolicNetwork, name: str) -> dict[int, int]:
        """The pattern, less the held genes, which always match."""
        return {gene: value for gene, value in net.pattern(name).items() if gene not in self.held}

    def _transitions(self, valid: SymbolicSet) -> "Transitions":
        return valid.moving(self.dynamics, self.held)

    def _values(self, valid: SymbolicSet, name: str, full: bool = True) -> "Values":
        own = valid.full_state(name) if full else valid.pattern(name)
        return {**own, **{gene: valid.sets.space.constant(value) for gene, value in self.held.items()}}
