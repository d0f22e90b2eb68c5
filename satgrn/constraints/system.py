"""A problem's hard constraints, in the form that the searches use."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from satgrn.candidates.evidence import Evidence
from satgrn.candidates.space import RuleSpace, rule_spaces
from satgrn.constraints.counterexamples import Demand
from satgrn.dynamics.fit import counted
from satgrn.model import MISSING, Flags, States
from satgrn.problem import Problem


@dataclass(frozen=True, eq=False)
class Constraints:
    """`observed` holds the states that only-observed accepts. `one_attractor` may be a cycle."""

    problem: Problem
    spaces: tuple[RuleSpace, ...]
    observed: States
    one_attractor: bool = False

    @classmethod
    def of(cls, problem: Problem) -> "Constraints":
        ends = [series.states[-1:] for series in problem.data.series if not series.perturbation]
        return cls(problem, rule_spaces(problem), np.vstack([_steady_states(problem), *ends]))

    def but(self, **changes: Any) -> "Constraints":
        """With other values for options that have no bearing on the rule spaces."""
        return replace(self, problem=replace(self.problem, **changes))

    def without_demand(self, max_mismatches: int | None = None) -> "Constraints":
        """With no demand on the attractors, and this limit on the mismatches."""
        require = ("steady-end",) if self.steady_end else ()
        return replace(self, one_attractor=False).but(require=require, max_mismatches=max_mismatches)

    @property
    def genes(self) -> range:
        return range(len(self.spaces))

    @property
    def steady_states(self) -> States:
        return _steady_states(self.problem)

    @property
    def steady_end(self) -> bool:
        return "steady-end" in self.problem.require

    @cached_property
    def counted(self) -> Flags:
        return counted(self.problem)

    @cached_property
    def demand(self) -> Demand:
        names = [name for name in self.problem.require if name != "steady-end"]
        longest = min((int(name.partition("=")[2] or 1) for name in names), default=None)
        observed = self.observed if "only-observed" in names else None
        return Demand(longest, self.one_attractor or "single-attractor" in names, observed)

    @cached_property
    def fixed_rows(self) -> Evidence:
        """The table rows that the steady states and steady-end fix."""
        data, rows = self.problem.data, self.steady_states
        series = data.series if self.steady_end else ()
        held = np.vstack([np.zeros(rows.shape, dtype=bool), *map(data.held, series)])
        rows = np.vstack([rows, *(data.states(each)[-1] for each in series)])
        return Evidence.of(rows, rows, ~held, fixed=True)

    @cached_property
    def evidence(self) -> Evidence:
        """What holds for each gene on its own. Its errors are the mismatches, or a bound if coupled."""
        if self.problem.steps != (1, 1):
            return self.fixed_rows
        transitions = self.problem.data.transitions
        return Evidence.of(transitions.before, transitions.after, self.counted) + self.fixed_rows

    @cached_property
    def regulators(self) -> Flags:
        """The genes that some rule may read."""
        flags = np.zeros(len(self.spaces), dtype=bool)
        for pool in {id(space.pool): space.pool for space in self.spaces if space.k}.values():
            flags[pool] = True
        return flags

    @cached_property
    def open_pins(self) -> Flags:
        """The genes with an empty cell that matters in a state that must be steady."""
        empty, ends = self.fixed_rows.inputs == MISSING, slice(len(self.steady_states), None)
        return np.asarray(empty.any(axis=0) & self.regulators | empty[ends].any(axis=0))

    @cached_property
    def coupled_genes(self) -> Flags:
        """The genes whose values in some state are not given, and so tie their rule to their readers'."""
        if self.demand or self.problem.steps != (1, 1):
            return np.ones(len(self.spaces), dtype=bool)
        empty = (self.problem.data.transitions.before == MISSING).any(axis=0)
        return np.asarray(empty & self.regulators | self.open_pins)

    @property
    def independent(self) -> bool:
        """Whether only the total of mismatches ties the genes together."""
        return not self.coupled_genes.any()

    def components(self) -> list[tuple[int, ...]]:
        """Groups of genes whose rules can be chosen apart from the other groups'."""
        demand, steps = self.demand, self.problem.steps
        # Cycle lengths multiply, observed states do not mix, and all genes take the same number of steps.
        shared = demand.observed is not None or demand.longest not in (None, 1) or self.one_attractor
        if shared or steps[0] != steps[1]:
            return [tuple(self.genes)]
        if self.independent:
            return [(gene,) for gene in self.genes]
        import networkx

        graph = networkx.empty_graph(len(self.spaces))
        for gene, space in enumerate(self.spaces):
            graph.add_edges_from(
                (gene, source) for source in space.pool[self.coupled_genes[space.pool]].tolist()
            )
        return sorted(tuple(sorted(group)) for group in networkx.connected_components(graph))


def _steady_states(problem: Problem) -> States:
    none = np.zeros((0, len(problem.genes)), dtype=np.int8)
    return none if problem.steady_states is None else problem.steady_states
