"""All of a problem's hard constraints, in the forms that the searches use."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from importlib import import_module
from typing import Any, Self

import numpy as np

from satgrn.candidates.evidence import Evidence
from satgrn.candidates.space import free_space
from satgrn.constraints.attractors import AttractorProperty
from satgrn.constraints.base import Case, Constraint, Coupling, Spaces
from satgrn.constraints.mismatch_limit import MISMATCH_LIMIT
from satgrn.constraints.model_rules import ModelRules
from satgrn.constraints.only_prior import OnlyPrior
from satgrn.constraints.prior_rows import PriorRows
from satgrn.constraints.rule_form import RuleForm
from satgrn.constraints.statements import constraint_of
from satgrn.constraints.statements.base import StatementConstraint
from satgrn.constraints.statements.steady import Steady
from satgrn.constraints.steady_states import SteadyRows, SteadyStates
from satgrn.dynamics.fit import counted, observations, readings
from satgrn.model import MISSING, AnyRule, Cell, Dataset, Flags, Ints, Network, Statement, States
from satgrn.model.states import holding
from satgrn.problem import PROPERTIES, Mismatch, Problem, property_name
from satgrn.runtime.run import Run

OPTIONS = (ModelRules, PriorRows, OnlyPrior, RuleForm, SteadyStates)
"""The constraints that have a field of Problem to themselves."""


def parse(given: object, problem: Problem) -> Constraint:
    """One entry of `require` or `prefer`."""
    if isinstance(given, Constraint):
        return given
    if isinstance(given, Statement):
        return constraint_of(given, problem)
    module = import_module(f"satgrn.constraints.{PROPERTIES[property_name(str(given))]}")
    parsed: Constraint = module.parse(given, problem)
    return parsed


@dataclass(frozen=True, eq=False)
class Constraints:
    """`options` come from the problem's fields and `properties` from its `require`.

    If `trusted`, no cell of a state may be overruled.
    """

    problem: Problem
    options: tuple[Constraint, ...]
    properties: tuple[Constraint, ...]
    spaces: Spaces
    trusted: bool = False

    @classmethod
    def of(cls, problem: Problem) -> Self:
        options: list[Constraint] = [each for kind in OPTIONS if (each := kind.of(problem))]
        options += [constraint_of(each, problem) for each in problem.sample_statements]
        return cls.made(problem, options, [parse(each, problem) for each in problem.require])

    @classmethod
    def made(cls, problem: Problem, options: Sequence[Constraint], properties: Sequence[Constraint]) -> Self:
        """With these constraints in place of the problem's own."""
        free = free_space(problem)
        unregulated = replace(free, pool=free.pool[:0])
        spaces = tuple(unregulated if gene in problem.data.conditions else free for gene in problem.genes)
        for each in (*options, *properties):
            spaces = each.narrow(spaces)
        if [*map(str, properties)] != [*map(str, problem.require)]:
            problem = replace(problem, require=_asked(properties))
        return cls(problem, tuple(options), tuple(properties), spaces)

    def but(self, **changes: Any) -> Self:
        """With other values for fields that no constraint is made from."""
        if changes.get("max_mismatches") is not None:
            # Mismatches are those of single synchronous updates, whichever update the data are fitted under.
            changes = {"update": "sync", "lag": 1} | changes
        return replace(self, problem=replace(self.problem, **changes))

    def requiring(self, extra: Constraint) -> Self:
        properties = (*self.properties, extra)
        return replace(
            self.but(require=_asked(properties)), properties=properties, spaces=extra.narrow(self.spaces)
        )

    def relaxed(self, max_mismatches: int | None = None) -> Self:
        """Without the network-wide constraints, and with this limit on the mismatches."""
        options, kept = (
            tuple(each for each in own if not self._spans_network(each))
            for own in (self.options, self.properties)
        )
        loose = self.but(require=_asked(kept), max_mismatches=max_mismatches)
        return replace(loose, options=options, properties=kept)

    def without_samples(self) -> Self:
        """Without the statements that the steady samples make."""
        samples = frozenset(self.problem.sample_statements)
        options = tuple(each for each in self.options if each.asked not in samples)
        return replace(self.but(waive=self.problem.waive | samples), options=options)

    def trusting(self, apart: bool = True) -> Self:
        """With every known cell taken as true. Steady states then fix rows of the tables.

        Where nothing else is said of them, they can stand `apart` from their names, as plain steady states.
        """
        steady = [each for each in self.statements if isinstance(each, Steady)]
        if self.trusted or not steady:
            return replace(self, trusted=True)
        rows = np.array([holding(self.observations[each.target], each.held) for each in steady])
        held = np.array([np.isin(self.genes, list(each.held)) for each in steady])
        uses = Counter(each.target for each in steady if MISSING in self.observations[each.target])
        ignoring = any(isinstance(each, Cell) for each in self.problem.waive)
        if not apart or ignoring or len(steady) < len(self.statements) or max(uses.values(), default=0) > 1:
            return replace(self, options=(*self.options, SteadyRows(SteadyStates(rows, held))), trusted=True)
        options, kept = (tuple(c for c in own if c not in steady) for own in (self.options, self.properties))
        return replace(self, options=(*options, SteadyStates(rows, held)), properties=kept, trusted=True)

    def filled(self, data: Dataset, states: States) -> Self:
        """With other values for the empty cells of the data, and of the constraints' own `states`."""
        rows = iter(states)
        options, properties = (
            tuple(
                c if c.states is None else c.filled(np.array([next(rows) for _ in c.states])) for c in group
            )
            for group in (self.options, self.properties)
        )
        return replace(self.but(data=data), options=options, properties=properties)

    def network(self, rules: Sequence[AnyRule]) -> Network:
        return Network(self.problem.genes, tuple(rules))

    def admits(self, case: Case, proved: Collection[Constraint | None] = ()) -> bool:
        """The one test of validity. Those in `proved` are known to hold. It may raise StoppedError."""
        k, allowed = self.problem.k, self._regulators.issuperset
        beyond = (
            (g, r)
            for g, r in enumerate(case.network.rules)
            if len(r.regulators) > k or not allowed(r.regulators)
        )
        if not all(self._excused(*each) for each in beyond):
            return False
        checks = (each for each in (*self.eager, *self.lazy) if each not in proved)
        return not any(True for each in checks for _ in each.violations(case))

    def verified(self, network: Network, states: Mapping[str, States] | None = None) -> tuple[Mismatch, ...]:
        """The mismatches of a network that a search returned. Refinement has checked the lazy constraints."""
        case = Case(network, self.problem, Run(time_limit=None), states=states or {})
        if not self.admits(case, self.lazy):
            raise AssertionError(f"A search returned a network that breaks the constraints:\n{network}")
        return case.missed

    @property
    def genes(self) -> range:
        return range(len(self.spaces))

    @cached_property
    def given(self) -> dict[int, list[AnyRule]]:
        """The genes whose rules are listed outright."""
        return {gene: [*space.given] for gene, space in enumerate(self.spaces) if space.given is not None}

    @property
    def certain_edges(self) -> list[tuple[int, int]]:
        """Each (source, target) that all networks have, with one sign."""
        return [(source, gene) for gene, space in enumerate(self.spaces) for source in space.certain]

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
    def statements(self) -> tuple[StatementConstraint, ...]:
        return tuple(c for c in (*self.options, *self.properties) if isinstance(c, StatementConstraint))

    @cached_property
    def observations(self) -> dict[str, States]:
        """What is observed of each full state."""
        return observations(self.problem, (each.statement for each in self.statements))

    @cached_property
    def doubted(self) -> dict[str, States]:
        """Those of them whose cells may be overruled."""
        return {} if self.trusted else readings(self.problem, (each.statement for each in self.statements))

    @cached_property
    def most_mismatches(self) -> Ints:
        """How many each gene could have."""
        cells = sum(row != MISSING for row in self.doubted.values())
        return np.asarray(self.counted.sum(axis=0) + cells)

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
        for pool in {id(space.pool): space.pool for space in self.spaces if space.k or space.given}.values():
            flags[pool] = True
        return flags

    def _excused(self, gene: int, rule: AnyRule) -> bool:
        """Whether the gene may have this rule, though it goes beyond `k` or `regulators`."""
        return rule == self.problem.kept.get(gene)

    def _spans_network(self, constraint: Constraint) -> bool:
        return constraint.lazy or constraint.coupling(self.problem, self._readable).joint


def _asked(properties: Sequence[Constraint]) -> tuple[Constraint | Statement, ...]:
    return tuple(each.asked for each in properties)
