"""Searches a gene's cheapest regulators first, and goes wider only as a bound demands."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from satgrn.candidates.costs import Candidate, CandidateList
from satgrn.candidates.evidence import Evidence
from satgrn.candidates.row_costs import RowCosts, lists_of
from satgrn.candidates.scan.exhaustive import exhaustive_search
from satgrn.candidates.space import RuleSpace
from satgrn.candidates.target import Target
from satgrn.model import AnyRule, Rule
from satgrn.runtime.run import Run

MOST_STEPS = 2e12
"""Regulator sets x rows beyond which a wider search is not tried, so that the floor stays low."""
GROWTH, ROUGH, GENES_AT_ONCE = 3, 20, 512


@dataclass(frozen=True, eq=False)
class WideningCosts:
    """The cheapest rule of some genes may be `known`."""

    whole: RowCosts
    known: Mapping[int, CandidateList] = field(default_factory=dict)

    def cost(self, gene: int, rule: AnyRule) -> int:
        return self.whole.cost(gene, rule)

    def with_rows(self, fixed: Evidence) -> "WideningCosts":
        """Return the same costs, for the rules that also keep these fixed rows."""
        return WideningCosts(replace(self.whole, evidence=self.whole.evidence + fixed))

    def cheapest(
        self, genes: Sequence[int], length: int, run: Run, rough: bool = False
    ) -> list[CandidateList]:
        lists = dict(self.known if length == 1 else {})
        pending = [gene for gene in genes if gene not in lists]
        if length == 1:
            lists |= self._constants(pending)
            pending = [g for g in pending if g not in lists or lists[g].bound < lists[g].candidates[0].cost]
        count = max((self.whole.spaces[gene].k for gene in genes), default=0) + 1
        pending = self._search(pending, count, length, lists, run, np.inf)
        while pending and not run.expired() and not (rough and count * GROWTH > ROUGH):
            pending = self._search(pending, count := count * GROWTH, length, lists, run, MOST_STEPS)
        return [lists[gene] for gene in genes]

    def _constants(self, genes: Sequence[int]) -> dict[int, CandidateList]:
        """Most of a genome has no regulator worth a search. Out of time, these stand in for the rest too."""
        whole, prior, found = self.whole, self.whole.rule_prior, {}
        errors, fixed = whole.constant_errors, np.asarray(whole.evidence.fixed.any(axis=0))
        costs = (whole.price * errors.min(axis=0) + prior.shapes[0, 0]).tolist()
        rules, shapes = [Rule.constant(0), Rule.constant(1)], prior.shapes[1:].min(axis=1).tolist()
        for gene in genes:
            if (space := whole.spaces[gene]).given is None and not space.required and not fixed[gene]:
                price = min([prior.unlisted[gene], *map(min, prior.listed[gene].values())])
                floor = min([costs[gene], *(shape + size * price for size, shape in enumerate(shapes, 1))])
                best = Candidate(costs[gene], rules[int(errors[1, gene] < errors[0, gene])])
                found[gene] = CandidateList([best], floor)
        return found

    def _search(
        self,
        genes: list[int],
        count: int,
        length: int,
        lists: dict[int, CandidateList],
        run: Run,
        most_steps: float,
    ) -> list[int]:
        """Update the lists from each gene's `count` cheapest regulators. Returns those that need more."""
        whole, spaces, open_genes = self.whole, {}, []
        for first in range(0, len(genes), GENES_AT_ONCE):
            some = [g for g in genes[first : first + GENES_AT_ONCE] if g not in lists or not run.expired()]
            bounds = {}
            for gene in some:
                spaces[gene], bounds[gene] = self._narrowed(gene, count)
            steps = sum(spaces[gene].regulator_sets for gene in some) * (len(whole.evidence.inputs) + 50)
            if not some or steps * len(genes) / len(some) > most_steps:
                continue
            targets = [Target.of(whole.evidence, g, spaces[g], whole.price, whole.rule_prior) for g in some]
            found = lists_of(targets, exhaustive_search(targets, length, run))
            for gene, (candidates, floor) in zip(some, found, strict=True):
                bound = bounds[gene]
                if gene not in lists or not run.expired():
                    lists[gene] = CandidateList(
                        candidates, floor if bound is None else bound if floor is None else min(floor, bound)
                    )
                if bound is not None and (len(candidates) < length or candidates[-1].cost > bound):
                    open_genes.append(gene)
        return open_genes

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
