"""Weighted minimisation on a SAT solver: stratified core-guided search (OLL) with lazy clauses.

python-sat's RC2 is the same method, but it cannot be stopped on CaDiCaL, be resumed safely when
stratified, or show its models on the way.
"""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import Protocol

from satgrn_encodings.backend import Accept, Incumbent, Model, UndecidedError
from satgrn_encodings.cnf import FALSE, TRUE, Cnf, CostTerms
from satgrn_encodings.counting import counter

QUICK_CONFLICTS = 300
PATIENT_CONFLICTS = 20_000
LONGEST_CORE_TO_SHRINK = 60
MANY_TERMS = 2000
"""With more, the proof seldom ends. Cores are then not shrunk, and each round of them must yield a model."""


class Oracle(Protocol):
    cnf: Cnf

    def solve(self, assumptions: Sequence[int] = (), conflicts: int | None = None) -> Model | None: ...

    def core(self) -> list[int]: ...


class CoreSearch:
    """Invariant: any model's cost is at least `bound` plus the `weights` of its true literals."""

    def __init__(self, oracle: Oracle, objective: CostTerms, accept: Accept, incumbent: Incumbent) -> None:
        self.oracle, self.objective, self.accept = oracle, objective, accept
        self.incumbent, below = incumbent, incumbent.below
        self.below = sum(weight for weight, _ in objective) + 1 if below is None else below
        self.weights: Counter[int] = Counter()
        for weight, literal in objective:
            if weight and literal != FALSE:
                self.weights[literal] += weight
        self.bound = self.weights.pop(TRUE, 0)
        self.cores: list[tuple[list[int], int]] = []
        # For a counter's last priced entry: its inputs, its position and the core's weight.
        self.frontier: dict[int, tuple[list[int], int, int]] = {}
        self.polished = False

    def run(self) -> Model | None:
        try:
            self._search()
            self.bound = self.below
        finally:
            self.incumbent.bound = min(self.bound, self.below)
        return self.incumbent.model

    def _search(self) -> None:
        level = (max(self.weights.values(), default=1) + 1) // 2
        while self.bound < self.below:
            heavy = [-literal for literal, weight in self.weights.items() if weight >= level]
            model = self._solve(heavy)
            if model is None:
                core = [-literal for literal in self._shrunk(self.oracle.core())]
                if not core:
                    return
                self._charge(core)
            elif self.cores:
                if len(self.objective) <= MANY_TERMS or self._offer(model):
                    self._relax()
            elif self._offer(model):
                lighter = [weight for weight in self.weights.values() if weight < level]
                if not lighter:
                    return
                level = (max(lighter) + 1) // 2
                self._harden()

    def _solve(self, assumptions: list[int]) -> Model | None:
        """Once a proof turns out to be hard, secure a good model before going on."""
        if not self.polished:
            with suppress(UndecidedError):
                return self.oracle.solve(assumptions, PATIENT_CONFLICTS)
            self.polished = True
            self._polish()
        return self.oracle.solve(assumptions)

    def _offer(self, model: Model) -> bool:
        if not self.accept(model):
            return False
        if (cost := model.cost(self.objective)) < self.below:
            self.incumbent.model, self.below = model, cost
        return True

    def _polish(self) -> None:
        """Greedily switch off the costly literals, dearest first, with little effort on each."""
        current = self.incumbent.model
        while current is None:
            if (model := self.oracle.solve()) is None:
                return
            current = model if self._offer(model) else None
        kept: list[int] = []
        for _, _, literal in sorted((-weight, current[each], each) for weight, each in self.objective):
            with suppress(UndecidedError):
                while current[literal] and (model := self.oracle.solve([*kept, -literal], QUICK_CONFLICTS)):
                    current = model if self._offer(model) else current
            if not current[literal]:
                kept.append(-literal)

    def _shrunk(self, core: list[int]) -> list[int]:
        if not 1 < len(core) <= LONGEST_CORE_TO_SHRINK or len(self.objective) > MANY_TERMS:
            return core
        for dropped in sorted(core, key=lambda literal: self.weights[-literal]):
            with suppress(UndecidedError):
                rest = [literal for literal in core if literal != dropped]
                if dropped in core and self.oracle.solve(rest, QUICK_CONFLICTS) is None:
                    core = self.oracle.core()
        return core

    def _charge(self, core: list[int]) -> None:
        """One of these literals is true, so their least weight is certain."""
        least = min(self.weights[literal] for literal in core)
        self.bound += least
        self.oracle.cnf.add(*core)
        for literal in core:
            self.weights[literal] -= least
            if not self.weights[literal]:
                del self.weights[literal]
            if literal in self.frontier:
                inputs, position, weight = self.frontier.pop(literal)
                self._price(inputs, position + 1, weight)
        self.cores.append((core, least))

    def _relax(self) -> None:
        """Price a second true literal in each core. Putting this off lets disjoint cores come first."""
        for core, weight in self.cores:
            self._price(core, 1, weight)
        self.cores.clear()

    def _price(self, inputs: list[int], position: int, weight: int) -> None:
        if position < len(inputs):
            more = counter(self.oracle.cnf, inputs, position + 1)[position]
            self.weights[more] += weight
            self.frontier[more] = (inputs, position, weight)

    def _harden(self) -> None:
        for literal, weight in list(self.weights.items()):
            if self.bound + weight >= self.below:
                self.oracle.cnf.add(-literal)
                del self.weights[literal]
