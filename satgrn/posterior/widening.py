"""Searches a gene's cheapest regulators first, and goes wider only as a bound demands."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from satgrn.candidates.costs import CandidateList
from satgrn.candidates.row_costs import RowCosts
from satgrn.candidates.space import RuleSpace
from satgrn.model import AnyRule
from satgrn.runtime.run import Run

MOST_STEPS = 2e12
"""Regulator sets x rows beyond which a wider search is not tried, so that the floor stays low."""
GROWTH, ROUGH = 3, 20


@dataclass(frozen=True, eq=False)
class WideningCosts:
    """The cheapest rule of some genes may be `known`."""

    whole: RowCosts
    known: Mapping[int, CandidateList] = field(default_factory=dict)

    def cost(self, gene: int, rule: AnyRule) -> int:
        return self.whole.cost(gene, rule)

    def cheapest(
        self, genes: Sequence[int], length: int, run: Run, rough: bool = False
    ) -> list[CandidateList]:
        lists = dict(self.known if length == 1 else {})
        pending, count = (
            [gene for gene in genes if gene not in lists],
            max((self.whole.spaces[gene].k for gene in genes), default=0) + 1,
        )
        while pending:
            spaces, bounds = list(self.whole.spaces), {}
            for gene in pending:
                spaces[gene], bounds[gene] = self._narrowed(gene, count)
            steps = sum(spaces[gene].regulator_sets for gene in pending) * (
                len(self.whole.evidence.inputs) + 50
            )
            if pending[0] in lists and (steps > MOST_STEPS or run.expired() or (rough and count > ROUGH)):
                break
            found, open_genes = replace(self.whole, spaces=spaces).cheapest(pending, length, run), []
            for gene, (candidates, floor) in zip(pending, found, strict=True):
                bound = bounds[gene]
                if gene not in lists or not run.expired():
                    lists[gene] = CandidateList(
                        candidates, floor if bound is None else bound if floor is None else min(floor, bound)
                    )
                if bound is not None and (len(candidates) < length or candidates[-1].cost > bound):
                    open_genes.append(gene)
            pending, count = open_genes, count * GROWTH
        return [lists[gene] for gene in genes]

    def _narrowed(self, gene: int, count: int) -> tuple[RuleSpace, int | None]:
        """The space of the `count` cheapest regulators, and a floor for the rules with any other."""
        space, prior = self.whole.spaces[gene], self.whole.rule_prior
        listed = sorted((min(prices), source) for source, prices in prior.listed[gene].items())
        if len(space.pool) <= count or not space.k or count > GROWTH * max(len(listed), space.k + 1):
            return space, None
        kept = np.intersect1d([*space.required, *(source for _, source in listed[:count])], space.pool)
        prices = [price for price, _ in listed] + [prior.unlisted[gene]] * (count + 1)
        others = np.cumsum([0, *prices[: space.widest - 1]]) + prior.shapes[1 : space.widest + 1].min(axis=1)
        return replace(space, pool=kept.astype(np.int64)), prices[count] + int(others.min())
