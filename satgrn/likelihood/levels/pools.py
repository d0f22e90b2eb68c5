"""Among thousands of possible regulators, each round of a chain looks at a few dozen for each gene.

They are its present regulators, its shortlist, and a random few. A random one stands for those that were not
drawn, so its prior is divided by its chance of being drawn. That leaves the posterior as it is.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from satgrn.model import Flags, Floats, Ints
from satgrn.prior.learnt import Hyperparameters
from satgrn.prior.rule_choices import RuleChoices

LARGE_POOL = 200
"""From so many possible regulators on, weighing them all takes longer than the rest of a visit."""
DRAWN = 16
"""The mean number of random regulators that a gene is offered in a round: about one for each step."""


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
        whole = self.whole
        genes = len(self.weights)
        first, last = whole.spans.T
        ends = self._sums(self.weights)
        masses = ends[last] - ends[first]
        counts = rng.poisson(DRAWN, genes) * (last > first)
        points = ends[first, None] + rng.random((genes, counts.max())) * masses[:, None]
        random = whole.pools[(np.searchsorted(ends, points, "right") - 1).clip(0, len(whole.pools) - 1)]
        random[np.arange(counts.max()) >= counts[:, None]] = -1
        keys = np.union1d(self._certain, _keys(np.hstack([present, random])))
        owners, sources = np.divmod(keys, genes)
        chances = -np.expm1(-DRAWN * self.weights[sources] / masses[owners])
        chances[np.searchsorted(keys, self._certain)] = 1
        bounds = np.searchsorted(owners, np.arange(genes + 1))
        scales = 1 / (chances * self._totals(present, hyper, targets)[owners])
        return whole._replace(pools=sources, spans=np.column_stack([bounds[:-1], bounds[1:]]), scales=scales)

    def _totals(self, present: Ints, hyper: Hyperparameters, targets: Ints) -> Floats:
        """The prior weight of each gene's whole pool, without the gene itself and without its own edges."""
        weights = np.where(targets, hyper.evenness + targets, hyper.evenness * hyper.idleness)
        first, last = self.whole.spans.T
        sums = self._sums(weights)
        own_edges = ((present >= 0) & (present != np.arange(len(present))[:, None])).sum(axis=1)
        return np.asarray(np.maximum(sums[last] - sums[first] - weights * self._own_pool - own_edges, 1e-9))

    @cached_property
    def _own_pool(self) -> Flags:
        return self.whole.own_pool

    @cached_property
    def _certain(self) -> Ints:
        """The shortlists, the prior's rows, and each gene itself if it may be its own regulator."""
        whole, genes = self.whole, len(self.weights)
        own, listed = np.flatnonzero(self._own_pool) * (genes + 1), whole.targets * genes + whole.sources
        return np.unique(np.concatenate([_keys(self.shortlists), listed, own]))

    def _sums(self, values: Floats) -> Floats:
        return np.concatenate([[0], np.cumsum(values[self.whole.pools])])


def _keys(sources: Ints) -> Ints:
    return np.asarray((np.arange(len(sources))[:, None] * len(sources) + sources)[sources >= 0])
