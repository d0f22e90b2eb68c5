"""Given states are fixed points. A network may fill their empty cells in any way."""

from collections.abc import Collection, Iterator
from dataclasses import replace

import numpy as np

from satgrn.candidates.evidence import Evidence
from satgrn.constraints.base import Case, Constraint, Coupling, SymbolicNetwork, Violation
from satgrn.dynamics.fit import fixed_point
from satgrn.model import MISSING, Flags, States, state_text
from satgrn.problem import Problem
from satgrn.result import Member
from satgrn.text import option


class SteadyStates(Constraint):
    name, lazy, remedy = "steady-states", False, "drop the demand that"

    def __init__(self, states: States) -> None:
        self.states: States = states

    @classmethod
    def of(cls, problem: Problem) -> "SteadyStates | None":
        return cls(rows) if (rows := problem.steady_states) is not None and len(rows) else None

    @property
    def label(self) -> str:
        return option("steady_states")

    def violations(self, case: Case) -> Iterator[Violation]:
        return (Violation() for row in self.states if fixed_point(case.network, row) is None)

    def fixed_rows(self, problem: Problem) -> Evidence:
        return Evidence.of(self.states, self.states, np.ones(self.states.shape, dtype=bool), fixed=True)

    def coupling(self, problem: Problem, readable: Flags) -> Coupling:
        return Coupling((self.states == MISSING).any(axis=0) & readable)

    def encode(self, net: SymbolicNetwork) -> None:
        for row in self.states:
            net.keep(net.state(row))

    def filled(self, states: States) -> "SteadyStates":
        return SteadyStates(states)

    def members(self, problem: Problem) -> Iterator[tuple[int, None]]:
        return ((at, None) for at in range(len(self.states)))

    def describe(self, problem: Problem, key: int) -> Member:
        return Member(
            "steady-state", f"steady state {key + 1} ({state_text(self.states[key])}) is a fixed point"
        )

    def without(self, keys: Collection[int]) -> "SteadyStates | None":
        return SteadyStates(rest) if len(rest := self._rest(keys)) else None

    def repaired(self, problem: Problem, keys: Collection[int]) -> Problem:
        return replace(problem, steady_states=self._rest(keys))

    def _rest(self, keys: Collection[int]) -> States:
        return np.delete(self.states, list(keys), axis=0)
