"""The constraints on a revised model."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from satgrn.candidates.rule_prior import RulePrior
from satgrn.constraints.system import Constraints
from satgrn.constraints.whole_levels import WholeLevels
from satgrn.model import AnyRule, Form, Formula, Network, Prior, PriorEdge, Rule, Sketch
from satgrn.prior.edits import EditPrior
from satgrn.prior.fixed import default_prior
from satgrn.problem import Problem


@dataclass(frozen=True, eq=False)
class Revising(Constraints):
    """A rule that may change keeps access to its old regulators, and may have one more than it had."""

    @classmethod
    def widened(cls, problem: Problem) -> "Revising":
        own = cls.of(_with_own_edges(problem) if problem.only_prior else problem)
        spaces, at = list(own.spaces), problem.data.positions
        forbidden = {(at[e.source], at[e.target]) for e in problem.prior.edges if e.status == "forbidden"}
        for gene, old in own.old.items():
            usable = np.array(
                [source for source in old.regulators if (source, gene) not in forbidden], np.int64
            )
            pool = spaces[gene].pool
            pool = pool if len(pool) == len(spaces) else np.union1d(pool, usable)
            space = replace(spaces[gene], pool=pool, k=max(problem.k, len(old.regulators) + 1))
            spaces[gene] = replace(space, old=old if replace(space, form=Form.OTHER).admits(old) else None)
        levels = [WholeLevels(own.revised({}))] if own.model.stored.multivalued else []
        return replace(own, spaces=tuple(spaces), options=(*own.options, *levels))

    @property
    def model(self) -> Sketch:
        assert self.problem.model
        return self.problem.model

    @cached_property
    def old(self) -> dict[int, AnyRule]:
        """The rules that may change."""
        return {gene: rule for gene, rule in self.model.rules.items() if gene not in self.problem.kept}

    @cached_property
    def new(self) -> list[int]:
        """The genes that have no rule yet."""
        return [gene for gene in self.genes if gene not in self.model.rules]

    @cached_property
    def rule_prior(self) -> RulePrior:
        return default_prior(self.problem)

    @cached_property
    def edit_prior(self) -> EditPrior:
        return EditPrior(self.rule_prior, len(self.old))

    def formula(self, gene: int, rule: AnyRule) -> Formula:
        return self.model.formula(gene) if rule == self.model.rules.get(gene) else rule.formula

    def revised(self, rules: Mapping[int, AnyRule]) -> Network:
        """The model, but for these rules. A gene that has none in either is off."""
        chosen = {**self.model.rules, **rules}
        return self.network([chosen.get(gene) or Rule.constant(0) for gene in self.genes])

    def _excused(self, gene: int, rule: AnyRule) -> bool:
        if gene not in self.old:
            return super()._excused(gene, rule)
        had = self.old[gene].regulators
        narrow = len(rule.regulators) <= max(self.problem.k, len(had) + 1)
        return narrow and self._regulators.issuperset(set(rule.regulators) - set(had))


def _with_own_edges(problem: Problem) -> Problem:
    """`only_prior` limits what is added. What the model has is allowed, with either sign."""
    assert problem.model
    own = (PriorEdge(*edge[:2], weight=0) for edge in problem.model.network().edges)
    changing = set(problem.change or ()) & {problem.genes[gene] for gene in problem.model.rules}
    rows = (*problem.prior.edges, *(row for row in own if row.target in changing))
    return replace(problem, prior=Prior(rows))
