"""Among thousands of possible regulators, each round of a chain looks at a few dozen for each gene.

They are its present regulators, its shortlist, and a random few. A random one stands for those that were not
drawn, so its prior is divided by its chance of being drawn. That leaves the posterior as it is.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from satgrn.model import Floats, Ints
from satgrn.prior.learnt import Hyperparameters
from satgrn.prior.rule_choices import RuleChoices

LARGE_POOL, DRAWN = 200, 16


def needs_random_pools(choices: RuleChoices) -> bool:
    return bool(choices.open.any() and np.median(choices.pool_sizes[choices.open]) > LARGE_POOL)


@dataclass(frozen=True, eq=False)
class RandomPools:
    """Regulators are drawn in proportion to their `weights`. `shortlists` is gene x place, padded with -1."""

    whole: RuleChoices
    shortlists: Ints
    weights: Floats

    def drawn(
        self, present: Ints, hyper: Hyperparameters, targets: Ints, rng: np.random.Generator
    ) -> RuleChoices:
        """`present` is padded like the shortlists. Each gene has so many `targets` now."""
        whole, genes = self.whole, len(self.weights)
        ends, (first, last) = self._sums(self.weights), whole.spans.T
        luck = ends[first, None] + rng.random((genes, 2 * DRAWN)) * (ends[last] - ends[first])[:, None]
        taken = (np.arange(2 * DRAWN) < rng.poisson(DRAWN, (genes, 1))) & (last > first)[:, None]
        random = whole.pools[(np.searchsorted(ends, luck, "right") - 1).clip(0, len(whole.pools) - 1)]
        keys = np.union1d(self._certain, _keys(np.hstack([present, np.where(taken, random, -1)])))
        owners, sources = np.divmod(keys, genes)
        chances = -np.expm1(-DRAWN * self.weights[sources] / (ends[last] - ends[first])[owners])
        chances[np.searchsorted(keys, self._certain)] = 1
        totals = self._sums(np.where(targets, hyper.evenness + targets, hyper.evenness * hyper.idleness))
        bounds = np.searchsorted(owners, np.arange(genes + 1))
        scales = 1 / (chances * (totals[last] - totals[first])[owners])
        return whole._replace(pools=sources, spans=np.column_stack([bounds[:-1], bounds[1:]]), scales=scales)

    @cached_property
    def _certain(self) -> Ints:
        """The shortlists, the prior's rows, and each gene itself if it may be its own regulator."""
        whole, genes = self.whole, len(self.weights)
        own, listed = np.flatnonzero(whole.own_pool) * (genes + 1), whole.targets * genes + whole.sources
        return np.unique(np.concatenate([_keys(self.shortlists), listed, own]))

    def _sums(self, values: Floats) -> Floats:
        return np.concatenate([[0], np.cumsum(values[self.whole.pools])])


def _keys(sources: Ints) -> Ints:
    return np.asarray((np.arange(len(sources))[:, None] * len(sources) + sources)[sources >= 0])
