"""All of a problem's hard constraints, in the forms that the searches use."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from importlib import import_module
from typing import Any

import numpy as np

from satgrn.candidates.evidence import Evidence
from satgrn.candidates.space import free_space
from satgrn.constraints.attractors import AttractorProperty
from satgrn.constraints.base import Case, Constraint, Coupling, Spaces
from satgrn.constraints.mismatch_limit import MISMATCH_LIMIT
from satgrn.constraints.only_prior import OnlyPrior
from satgrn.constraints.prior_rows import PriorRows
from satgrn.constraints.rule_form import RuleForm
from satgrn.constraints.steady_states import SteadyStates
from satgrn.dynamics.fit import counted
from satgrn.model import MISSING, Dataset, Flags, Network, Rule, States
from satgrn.problem import PROPERTIES, Observation, Problem, property_name
from satgrn.runtime.run import Run

OPTIONS = (PriorRows, OnlyPrior, RuleForm, SteadyStates)
"""The constraints that have a field of Problem to themselves."""


def parse(given: object, problem: Problem) -> Constraint:
    """One entry of `require` or `prefer`."""
    if isinstance(given, Constraint):
        return given
    module = import_module(f"satgrn.constraints.{PROPERTIES[property_name(str(given))]}")
    parsed: Constraint = module.parse(given, problem)
    return parsed


@dataclass(frozen=True, eq=False)
class Constraints:
    """`options` come from the problem's fields and `properties` from its `require`."""

    problem: Problem
    options: tuple[Constraint, ...]
    properties: tuple[Constraint, ...]
    spaces: Spaces

    @classmethod
    def of(cls, problem: Problem) -> "Constraints":
        options = [each for kind in OPTIONS if (each := kind.of(problem))]
        return cls.made(problem, options, [parse(each, problem) for each in problem.require])

    @classmethod
    def made(
        cls, problem: Problem, options: Sequence[Constraint], properties: Sequence[Constraint]
    ) -> "Constraints":
        """With these constraints in place of the problem's own."""
        spaces = (free_space(problem),) * len(problem.genes)
        for each in (*options, *properties):
            spaces = each.narrow(spaces)
        if [*map(str, properties)] != [*map(str, problem.require)]:
            problem = replace(problem, require=tuple(properties))
        return cls(problem, tuple(options), tuple(properties), spaces)

    def but(self, **changes: Any) -> "Constraints":
        """With other values for fields that no constraint is made from."""
        return replace(self, problem=replace(self.problem, **changes))

    def requiring(self, extra: Constraint) -> "Constraints":
        properties = (*self.properties, extra)
        return replace(self.but(require=properties), properties=properties, spaces=extra.narrow(self.spaces))

    def relaxed(self, max_mismatches: int | None = None) -> "Constraints":
        """Without the network-wide constraints, and with this limit on the mismatches."""
        kept = tuple(each for each in self.properties if not self._spans_network(each))
        return replace(self.but(require=kept, max_mismatches=max_mismatches), properties=kept)

    def filled(self, data: Dataset, states: States) -> "Constraints":
        """With other values for the empty cells of the data, and of the constraints' own `states`."""
        rows = iter(states)
        options, properties = (
            tuple(
                c if c.states is None else c.filled(np.array([next(rows) for _ in c.states])) for c in group
            )
            for group in (self.options, self.properties)
        )
        return replace(self.but(data=data), options=options, properties=properties)

    def network(self, rules: Sequence[Rule]) -> Network:
        return Network(self.problem.genes, tuple(rules))

    def admits(self, case: Case, proved: Collection[Constraint | None] = ()) -> bool:
        """The one test of validity. Those in `proved` are known to hold. It may raise StoppedError."""
        read = [rule.regulators for rule in case.network.rules]
        if max(map(len, read)) > self.problem.k or not all(map(self._regulators.issuperset, read)):
            return False
        checks = (each for each in (*self.eager, *self.lazy) if each not in proved)
        return not any(True for each in checks for _ in each.violations(case))

    def verified(self, network: Network) -> tuple[Observation, ...]:
        """The mismatches of a network that a search returned. Refinement has checked the lazy constraints."""
        if not self.admits(case := Case(network, self.problem, Run(time_limit=None)), self.lazy):
            raise AssertionError(f"A search returned a network that breaks the constraints:\n{network}")
        return case.missed

    @property
    def genes(self) -> range:
        return range(len(self.spaces))

    @cached_property
    def eager(self) -> tuple[Constraint, ...]:
        """Those that hold in whatever the kernel or a solver returns."""
        return (*(each for each in (*self.options, *self.properties) if not each.lazy), MISMATCH_LIMIT)

    @cached_property
    def lazy(self) -> tuple[Constraint, ...]:
        own = (each for each in (*self.options, *self.properties) if each.lazy)
        return (
            *(each for each in own if not isinstance(each, AttractorProperty)),
            *filter(None, [self.attractors]),
        )

    @cached_property
    def attractors(self) -> AttractorProperty | None:
        parts = [each for each in self.properties if isinstance(each, AttractorProperty)]
        return AttractorProperty.all_of(parts) if parts else None

    @cached_property
    def network_wide(self) -> bool:
        """Whether rule spaces and fixed rows leave something unsaid."""
        return any(map(self._spans_network, (*self.eager, *self.lazy)))

    @cached_property
    def states(self) -> States:
        own = [each.states for each in (*self.options, *self.properties) if each.states is not None]
        return np.vstack([np.zeros((0, len(self.spaces)), np.int8), *own])

    @cached_property
    def counted(self) -> Flags:
        return counted(self.problem)

    @cached_property
    def fixed_rows(self) -> Evidence:
        own = (each.fixed_rows(self.problem) for each in (*self.options, *self.properties))
        return sum(filter(None, own), Evidence.none(len(self.spaces)))

    @cached_property
    def evidence(self) -> Evidence:
        """What holds for each gene on its own. Its errors are the mismatches, or a bound if coupled."""
        if self.problem.steps != (1, 1):
            return self.fixed_rows
        transitions = self.problem.data.transitions
        return Evidence.of(transitions.before, transitions.after, self.counted) + self.fixed_rows

    @cached_property
    def coupling(self) -> Coupling:
        """That of the constraints, apart from the data."""
        own = [each.coupling(self.problem, self._readable) for each in (*self.eager, *self.lazy)]
        genes = np.full(len(self.spaces), self.network_wide)
        for each in own:
            genes |= each.genes
        return Coupling(genes, any(each.joint for each in own))

    @cached_property
    def coupled_genes(self) -> Flags:
        """The genes whose values in some state are not given, and so tie their rule to their readers'."""
        empty = (self.problem.data.transitions.before == MISSING).any(axis=0)
        return np.asarray(empty & self._readable | self.coupling.genes | (self.problem.steps != (1, 1)))

    @property
    def independent(self) -> bool:
        """Whether only the total of mismatches ties the genes together."""
        return not self.coupled_genes.any()

    def components(self) -> list[tuple[int, ...]]:
        """Groups of genes whose rules can be chosen apart from the other groups'."""
        # All genes take the same number of steps.
        if self.coupling.joint or self.problem.steps[0] != self.problem.steps[1]:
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

    @cached_property
    def _regulators(self) -> set[int]:
        return set(free_space(self.problem).pool.tolist())

    @cached_property
    def _readable(self) -> Flags:
        flags = np.zeros(len(self.spaces), dtype=bool)
        for pool in {id(space.pool): space.pool for space in self.spaces if space.k}.values():
            flags[pool] = True
        return flags

    def _spans_network(self, constraint: Constraint) -> bool:
        return constraint.lazy or constraint.coupling(self.problem, self._readable).joint
