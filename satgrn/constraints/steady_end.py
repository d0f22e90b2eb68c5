"""Each series ends in a fixed point, under its perturbation."""

from collections.abc import Iterator

import numpy as np

from satgrn.candidates.evidence import Evidence
from satgrn.constraints.base import Case, Constraint, Coupling, SymbolicNetwork, Violation
from satgrn.dynamics.fit import fixed_point
from satgrn.errors import InputError
from satgrn.model import MISSING, Dataset, Flags, States
from satgrn.problem import Problem


class SteadyEnd(Constraint):
    name, lazy = "steady-end", False

    def violations(self, case: Case) -> Iterator[Violation]:
        data = case.problem.data
        for series, end in zip(data.series, _ends(data), strict=True):
            if fixed_point(case.network.perturbed(series.perturbation), end) is None:
                yield Violation()

    def fixed_rows(self, problem: Problem) -> Evidence:
        data, ends = problem.data, _ends(problem.data)
        return Evidence.of(ends, ends, ~np.array([data.held(series) for series in data.series]), fixed=True)

    def coupling(self, problem: Problem, readable: Flags) -> Coupling:
        """An empty cell matters even if no rule reads it: the last transition must lead to it."""
        return Coupling((_ends(problem.data) == MISSING).any(axis=0))

    def encode_series(self, net: SymbolicNetwork, states: list[list[int]], held: Flags) -> None:
        net.keep(states[-1], held)


def parse(text: str, problem: Problem) -> Constraint:
    if not problem.data.series:
        raise InputError(
            "steady-end speaks of the ends of series, and there is none. Say `steady X` of a state."
        )
    return SteadyEnd()


def _ends(data: Dataset) -> States:
    return np.array([data.states(series)[-1] for series in data.series])
