"""no-cycles, max-cycle=N, single-attractor and only-observed: demands on all of a network's attractors."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from satgrn.constraints.base import Case, Constraint, Coupling, Violation
from satgrn.constraints.counterexamples import Demand, counterexamples
from satgrn.constraints.nogoods import nogood
from satgrn.model import Flags
from satgrn.problem import Problem


class AttractorProperty(Constraint):
    def __init__(self, name: str, demand: Demand) -> None:
        self.name, self.demand = name, demand

    @classmethod
    def all_of(cls, parts: Sequence["AttractorProperty"]) -> "AttractorProperty":
        """One search of the attractors serves them all."""
        demands = [part.demand for part in parts]
        longest = min((each.longest for each in demands if each.longest), default=None)
        observed = next((each.observed for each in demands if each.observed is not None), None)
        return cls(
            ", ".join(map(str, parts)), Demand(longest, any(each.single for each in demands), observed)
        )

    def violations(self, case: Case) -> Iterator[Violation]:
        for found in counterexamples(case.network, self.demand, case.run, not case.quick):
            yield Violation(partial(nogood, case.network, found, self.demand))

    def coupling(self, problem: Problem, readable: Flags) -> Coupling:
        """Cycle lengths multiply, and observed states do not mix, even between unconnected genes."""
        return Coupling(True, self.demand.observed is not None or self.demand.longest != 1)


def parse(text: str, problem: Problem) -> Constraint:
    observed = None
    if text == "only-observed":
        ends = [series.states[-1] for series in problem.data.series if not series.perturbation]
        rows = [*(() if problem.steady_states is None else problem.steady_states), *ends]
        observed = np.array(rows, np.int8).reshape(-1, len(problem.genes))
    return AttractorProperty(
        text, Demand(int(text.partition("=")[2] or 1), text == "single-attractor", observed)
    )
