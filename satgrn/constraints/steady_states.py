"""Given states are fixed points. A network may fill their empty cells in any way."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from satgrn.candidates.evidence import Evidence
from satgrn.constraints.base import Case, Constraint, Coupling, SymbolicNetwork, SymbolicSet, Violation
from satgrn.dynamics.fit import fixed_point
from satgrn.model import MISSING, Flags, Network, States, state_text
from satgrn.problem import Problem
from satgrn.result import Member
from satgrn.text import option

if TYPE_CHECKING:
    from satgrn_encodings.diagrams import Diagram


class SteadyStates(Constraint):
    name, lazy, remedy = "steady-states", False, "drop the demand that"

    def __init__(self, states: States, held: Flags | None = None) -> None:
        self.states: States = states
        self.held = np.zeros(states.shape, dtype=bool) if held is None else held

    @classmethod
    def of(cls, problem: Problem) -> "SteadyStates | None":
        return cls(rows) if (rows := problem.steady_states) is not None and len(rows) else None

    @property
    def label(self) -> str:
        return option("steady_states")

    def violations(self, case: Case) -> Iterator[Violation]:
        return (Violation() for state in self.settled(case.network) if state is None)

    def settled(self, network: Network) -> Iterator[States | None]:
        """A fixed point for each row, where there is one."""
        for row, held in zip(self.states, self.holdings, strict=True):
            values = {network.genes[gene]: value for gene, value in held.items()}
            yield fixed_point(network.perturbed(values) if values else network, row)

    @property
    def holdings(self) -> list[dict[int, int]]:
        rows = zip(self.states, self.held, strict=True)
        return [{gene: int(row[gene]) for gene in np.flatnonzero(held).tolist()} for row, held in rows]

    def fixed_rows(self, problem: Problem) -> Evidence:
        return Evidence.of(self.states, self.states, ~self.held, fixed=True)

    def coupling(self, problem: Problem, readable: Flags) -> Coupling:
        return Coupling((self.states == MISSING).any(axis=0) & readable)

    def encode(self, net: SymbolicNetwork) -> None:
        for row, held in zip(self.states, self.held, strict=True):
            net.keep(net.state(row), held)

    def among(self, valid: SymbolicSet) -> "Diagram":
        sets, found = valid.sets, []
        for row, held in zip(self.states, self.holdings, strict=True):
            found.append(sets.having(valid.moving("sync", held).steady({**sets.state, **valid.row(row)})))
        return sets.space.all_of(found)

    def filled(self, states: States) -> "SteadyStates":
        return SteadyStates(states, self.held)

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


class SteadyRows(Constraint):
    """Tells the kernel what `steady` statements fix, where no cell is overruled. They enforce it."""

    name, lazy = "steady-rows", False

    def __init__(self, rows: SteadyStates) -> None:
        self._rows = rows

    def violations(self, case: Case) -> tuple[()]:
        return ()

    def fixed_rows(self, problem: Problem) -> Evidence:
        return self._rows.fixed_rows(problem)
