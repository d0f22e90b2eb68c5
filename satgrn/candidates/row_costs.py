"""Costs that add up over a table's rows, which the kernel can search exhaustively."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from satgrn.candidates.costs import CandidateList
from satgrn.candidates.evidence import Evidence
from satgrn.candidates.rule_prior import RulePrior
from satgrn.candidates.scan.exhaustive import Scan, exhaustive_search
from satgrn.candidates.space import RuleSpace
from satgrn.candidates.tables import tabulable
from satgrn.candidates.target import BROKEN, Target, targets_of
from satgrn.model import AnyRule, Ints
from satgrn.runtime.run import Run


@dataclass(frozen=True, eq=False)
class RowCosts:
    """A rule costs `price` (1 or more) times its error, plus its implausibility."""

    evidence: Evidence
    spaces: Sequence[RuleSpace]
    price: int
    rule_prior: RulePrior

    @cached_property
    def targets(self) -> list[Target]:
        return targets_of(self.evidence, self.spaces, self.price, self.rule_prior)

    @cached_property
    def constant_errors(self) -> Ints:
        """Value x gene: the error of that constant."""
        weights = self.evidence.weights
        stakes = np.where(self.evidence.fixed, BROKEN, abs(weights))
        return np.array([stakes.sum(axis=0, where=wrong) for wrong in (weights > 0, weights < 0)])

    def cost(self, gene: int, rule: AnyRule) -> int:
        prior = self.rule_prior.cost(gene, rule) if self.spaces[gene].given is None else 0
        return self.price * self.targets[gene].error(rule) + prior

    def cheapest(
        self, genes: Sequence[int], length: int, run: Run, rough: bool = False
    ) -> list[CandidateList]:
        targets = [self.targets[gene] for gene in genes]
        return lists_of(targets, exhaustive_search(targets, length, run))


def lists_of(targets: Sequence[Target], found: Scan) -> list[CandidateList]:
    lists = []
    for target, shortlist in zip(targets, found.shortlists, strict=True):
        floor = shortlist.bar if len(shortlist.candidates) == shortlist.length else None
        lists.append(
            CandidateList(shortlist.candidates, floor if found.complete and tabulable(target.space) else 0)
        )
    return lists
