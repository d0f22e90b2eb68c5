"""What the statements share: their states with genes held, their nogoods, and their place in conflicts."""

from abc import abstractmethod
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import repeat
from typing import TYPE_CHECKING, Any

from satgrn.constraints.base import (
    Case,
    Constraint,
    Coupling,
    Lemma,
    SymbolicNetwork,
    SymbolicSet,
    Violation,
)
from satgrn.constraints.nogoods import from_facts
from satgrn.dynamics.semantics import Fact, Proof, Semantics
from satgrn.dynamics.subcubes import Logic, Pattern, Subcube, members
from satgrn.dynamics.sustaining import unsustainable
from satgrn.model import Cell, Dynamics, Flags, Statement
from satgrn.model.states import holding
from satgrn.problem import Problem
from satgrn.result import Member
from satgrn_encodings.backend import Model
from satgrn_encodings.cnf import constant
from satgrn_encodings.rules import EncodedRule
from satgrn_encodings.state_graph import StateGraph

if TYPE_CHECKING:
    from satgrn.dynamics.aeon import StateSet
    from satgrn.dynamics.asynchronous import Asynchronous
    from satgrn_encodings.network_sets import Transitions, Values

MOST_ON_GRAPH = 4
SHALLOW = 9
"""The depth up to which statements on all trajectories are ensured. Past it they could block the others."""


class StatementConstraint(Constraint):
    remedy = "drop the statement"
    meaning: str
    """In words, with the start and the targets to be filled in."""

    def __init__(self, statement: Statement, problem: Problem) -> None:
        self.statement, self.name = statement, str(statement)
        self.start, self.target = statement.start or "", statement.targets[0]
        self.held = {problem.data.positions[gene]: value for gene, value in statement.held}
        self.moving = {name: sorted({*problem.moving(name)} - {*self.held}) for name in statement.targets}
        """For each target, the genes that take both values. A held gene always matches."""
        self.dynamics: Dynamics = problem.dynamics or "permissive"
        self._tiny = self.lazy and len(problem.genes) - len(self.held) <= MOST_ON_GRAPH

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

    def encode(self, net: SymbolicNetwork) -> None:
        if not self._tiny:
            return self.relax(net)
        key = self.statement.held
        net.notes[key] = net.notes.get(key) or StateGraph(net.cnf, self._rules(net), self.held, self.dynamics)
        net.cnf.add(self.on_graph(net, net.notes[key]))

    @abstractmethod
    def relax(self, net: SymbolicNetwork) -> None:
        """Add clauses that every network meets in which it holds."""

    def on_graph(self, net: SymbolicNetwork, graph: StateGraph) -> int:
        """The literal that says that it holds."""
        raise NotImplementedError

    def complete(self, net: SymbolicNetwork) -> bool:
        return self._tiny

    @property
    def depths(self) -> Sequence[int]:
        """Those at which `ensure` adds anything."""
        return () if self._tiny else self._depths()

    def _depths(self) -> Sequence[int]:
        return ()

    def ensure(self, net: SymbolicNetwork, depth: int) -> None:
        """Add clauses that make it hold. More networks meet them at a greater depth."""
        return

    @abstractmethod
    def allowed(self, case: Case, moves: "Asynchronous", sets: Sequence["StateSet"]) -> list["StateSet"]:
        """For a known network: the part of each full state's set of states with which it can hold."""

    def failure(self, case: Case) -> list[Fact] | None:
        """Return facts with which any network fails. A case that lacks open full states may pass wrongly."""
        first = self.statement.full_states[:1]
        proof = self.proof(case) if case.states.keys() >= set(first) else self._impossible(case)
        if proof is None or proof.holds:
            return None
        return [fact for fact in self._facts(case, proof) if fact.gene not in self.held]

    def describe(self, problem: Problem, key: Any) -> Member:
        words = self._meaning().format(start=self.start, targets=" or ".join(self.statement.targets))
        return Member("statement", f"`{self.name}` ({words})")

    def _meaning(self) -> str:
        return self.meaning

    def repaired(self, problem: Problem, keys: Collection[Any]) -> Problem:
        if self.statement in problem.sample_statements:
            problem = replace(problem, waive=problem.waive | {self.statement})
        return super().repaired(problem, keys)

    def _impossible(self, case: Case) -> Proof | None:
        """Return a failure if each attractor that it asks for would undo itself. That blames few rules."""
        if self.statement.kind not in ("steady", "attractor", "~>", "=>"):
            return None
        logic = self._moving(case).logic
        facts: list[Fact] = []
        for each in self._patterns(case):
            if (own := unsustainable(logic, each)) is None:
                return None
            facts += own
        return Proof(False, lambda: facts, from_any_start=True)

    def _refutation(self, case: Case, proof: Proof) -> Violation:
        facts = cache(lambda: self._facts(case, proof))
        every = (1 << len(case.network.genes)) - 1

        def cells() -> Iterator[Cell]:
            masks = [*zip(self.statement.targets, proof.telling or repeat(every), strict=False)]
            if self.start and not proof.from_any_start:
                masks.append((self.start, self._read_at_start(facts()) & every))
            for name, mask in (each for each in masks if each[0] in case.states):
                yield from (Cell(name, gene) for gene in members(mask) if gene not in self.held)

        return Violation(lambda: from_facts(facts(), self.held), cells())

    def _facts(self, case: Case, proof: Proof) -> list[Fact]:
        """Without facts of its own, it rests on the rules of the targets' genes and all that act on those."""
        if (own := proof.facts()) is not None:
            return own
        moving = self._moving(case)
        named = 0
        for each in self._patterns(case):
            named |= each.cube.fixed | each.moving
        return moving.whole_rules(moving.logic.ancestors(named))

    def _read_at_start(self, facts: Sequence[Fact]) -> int:
        """As a mask, the genes whose values at the start these facts rest on."""
        return -1

    def _unfounded(self, case: Case) -> Violation:
        """A solver's model may open genes that only justify each other. Loop formulas rule that out."""
        logic = self._moving(case, "permissive").logic
        origin = Subcube.at(self._state(case, self.start), logic.genes)

        def lemma(net: SymbolicNetwork, model: Model) -> Lemma:
            claimed = sum(1 << gene for gene, opened in enumerate(net.notes[self].opened) if model[opened])
            loops = unfounded_sets(logic, origin, claimed)

            def found(later: SymbolicNetwork) -> None:
                for loop in loops:
                    later.notes[self].found(loop)

            return found

        return Violation(lemma=lemma)

    # The same three things for a known network, for clauses and for diagrams.

    def _moving(self, case: Case, dynamics: Dynamics | None = None) -> Semantics:
        return case.moving(dynamics or self.dynamics, self.held)

    def _state(self, case: Case, name: str) -> int:
        return Subcube.of(holding(case.states[name], self.held)).ones

    def _goal(self, case: Case, name: str) -> Subcube:
        full = self.statement.kind == "->" and name in case.states
        return Subcube.of(holding(case.states[name] if full else case.pattern(name), self.held))

    def _patterns(self, case: Case) -> list[Pattern]:
        return [
            Pattern(self._goal(case, name), sum(1 << gene for gene in self.moving[name]))
            for name in self.statement.targets
        ]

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

    def _on(self, net: SymbolicNetwork, graph: StateGraph, name: str) -> list[int]:
        """Whether the full state is each state of the graph."""
        return graph.matching(dict(enumerate(net.full_state(name))))

    def _ahead(self, net: SymbolicNetwork) -> list[str]:
        """The start, and the states that other statements make it reach with the same genes held."""
        names, own = [self.start], [each for each in net.statements if each.held == self.statement.held]
        for name in names:
            names += sorted({e.targets[0] for e in own if (e.kind, e.start) == ("->", name)} - set(names))
        return names

    def _rests(self, net: SymbolicNetwork, name: str) -> bool:
        return Statement("steady", None, (name,), self.statement.held) in net.statements

    def _differences(self, net: SymbolicNetwork, state: Sequence[int], name: str) -> list[int]:
        return [net.cnf.differ(state[gene], value) for gene, value in self._known(net, name).items()]

    def _transitions(self, valid: SymbolicSet) -> "Transitions":
        return valid.moving(self.dynamics, self.held)

    def _values(self, valid: SymbolicSet, name: str, full: bool = True) -> "Values":
        own = valid.full_state(name) if full else valid.pattern(name)
        return {**own, **{gene: valid.sets.space.constant(value) for gene, value in self.held.items()}}


def unfounded_sets(logic: Logic, origin: Subcube, claimed: int) -> list[frozenset[int]]:
    """Minimal sets of the `claimed` genes of which none can open, even with all the others open."""

    def stuck(genes: int) -> int:
        return genes - sum(1 << gene for gene in logic.opened(origin.freeing(claimed & ~genes), genes))

    loops, left = [], claimed
    while loop := (left := stuck(left)):
        for gene in members(left):
            loop = (loop >> gene & 1 and stuck(loop ^ 1 << gene)) or loop
        loops.append(frozenset(members(loop)))
        left ^= loop
    return loops
