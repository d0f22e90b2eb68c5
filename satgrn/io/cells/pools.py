"""Pools the cells of each condition and replicate into one sample, and finds how genes vary within pools."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from satgrn.io.cells.design import Design, Factor
from satgrn.model import Flags, Floats, Ints
from satgrn.model.means import BACKFITS, group_means, totals

MILLION = 1e6
"""Counts are given for a million of a pool's total."""
PRIOR_COUNT = 0.5
"""What is added to a usual pool's count, so that a gene that was not detected has a logarithm."""
CELLS_A_POOL = 20
"""Replicates are joined until a usual pool has so many cells."""
MOST_REPLICATES = 6
"""More are joined too. What they share by being one experiment then outweighs their own noise."""
CELLS_A_REPLICATE = 300
"""However many cells a replicate has, it is no more precise than so many independent ones."""
CELLS_AT_ONCE = 8192


@dataclass(frozen=True, eq=False)
class Values:
    """`table` is a sparse cell x gene array."""

    table: Any

    def only(self, cells: Flags, genes: Ints) -> "Values":
        return Values(self.table[cells][:, genes])

    def sums(self, groups: Ints, count: int) -> Floats:
        """Return group x gene. A cell of the group -1 is in none."""
        from scipy.sparse import csr_array

        cells = np.flatnonzero(groups >= 0)
        members = csr_array((np.ones(len(cells)), (groups[cells], cells)), (count, len(groups)))
        return np.asarray((members @ self.table).toarray())

    def means(self, groups: Ints, count: int) -> Floats:
        sizes = np.bincount(groups[groups >= 0], minlength=count)
        return np.asarray(self.sums(groups, count) / np.maximum(sizes, 1)[:, None])

    def variances(self, groups: Ints) -> Floats:
        """Return each gene's variance within the groups."""
        sizes = np.bincount(groups)
        table = self.table
        squares = np.bincount(table.indices, table.data.astype(float) ** 2, table.shape[1])
        within = squares - sizes @ self.means(groups, len(sizes)) ** 2
        return np.asarray(np.maximum(within, 0) / max(len(groups) - len(sizes), 1))


class Pool(NamedTuple):
    """So many `cells` of one perturbation, time and replicate, each given by its number."""

    perturbation: int
    time: int
    replicate: int
    cells: int


@dataclass(frozen=True, eq=False)
class Pooling:
    """A *stratum* has the cells of one pool that were handled together, in one replicate and batch.

    `depths` has each cell's total count.
    """

    design: Design
    depths: Floats

    @cached_property
    def replicate_names(self) -> list[str]:
        given = self._replicates.names
        count = self._replicate_count
        return ["+".join(given[first::count]) for first in range(count)]

    @cached_property
    def pools(self) -> list[Pool]:
        keys, sizes = np.unique(self._keys, return_counts=True)
        condition, replicate = np.divmod(keys, self._replicate_count)
        perturbation, time = np.divmod(condition, len(self.design.clock))
        return list(map(Pool._make, np.column_stack([perturbation, time, replicate, sizes]).tolist()))

    @cached_property
    def weights(self) -> Floats:
        """Each pool's precision, beside that of a usual one. Shallow cells are worth only their counts."""
        by_counts = np.bincount(self._strata[self._stratum, 0], self.depths) / np.median(self.depths)
        cells = np.minimum([pool.cells for pool in self.pools], by_counts)
        precisions = 1 / (1 / cells + 1 / CELLS_A_REPLICATE)
        return np.asarray(precisions / np.median(precisions))

    def log_rates(self, counts: Values) -> Floats:
        """Return pool x gene: log2 of the counts in a million of the cells' depths."""
        sums = counts.sums(self._stratum, len(self._strata))
        exposures = np.bincount(self._stratum, self.depths)[:, None]
        pools, batches = self._strata.T
        effects = np.ones_like(sums)
        for _ in range(BACKFITS):
            rates = totals(sums, pools) / totals(exposures * effects, pools)
            expected = totals(exposures * rates[pools], batches)
            effects = ((totals(sums, batches) + PRIOR_COUNT) / (expected + PRIOR_COUNT))[batches]
        by_pool = totals(exposures, pools)
        # A few cells may lack a gene by chance. They get the prior count too, up to the gene's usual rate.
        for_few = np.minimum(PRIOR_COUNT / by_pool, np.median(rates, axis=0))
        return np.asarray(np.log2(MILLION * (rates + np.maximum(PRIOR_COUNT / np.median(by_pool), for_few))))

    def mean_levels(self, levels: Values) -> Floats:
        """Return pool x gene."""
        means = levels.means(self._stratum, len(self._strata))
        return group_means(means, np.bincount(self._stratum)[:, None].astype(float), *self._strata.T)[0]

    def covariance(self, levels: Values) -> tuple[Floats, int]:
        """Return gene x gene within the strata, among cells of one depth, and its degrees of freedom."""
        stratum = self._stratum
        sizes = np.bincount(stratum)
        means = levels.means(stratum, len(sizes))
        logs = np.log(self.depths) - np.log(self.depths).mean()
        powers = np.column_stack([logs, logs**2])
        powers -= (totals(powers, stratum) / sizes[:, None])[stratum]
        genes = means.shape[1]
        products = np.zeros((genes + powers.shape[1],) * 2)
        for first in range(0, len(stratum), CELLS_AT_ONCE):
            some = slice(first, first + CELLS_AT_ONCE)
            block = np.hstack([levels.table[some].toarray() - means[stratum[some]], powers[some]])
            products += block.T @ block
        crossed = products[:genes, genes:]
        left = products[:genes, :genes] - crossed @ np.linalg.pinv(products[genes:, genes:]) @ crossed.T
        freedom = max(len(stratum) - len(sizes) - powers.shape[1], 1)
        return left / freedom, freedom

    @cached_property
    def _replicates(self) -> Factor:
        """Where no replicates are given, the batches stand in."""
        design = self.design
        return design.replicates if len(design.replicates.names) > 1 else design.batches

    @cached_property
    def _replicate_count(self) -> int:
        design = self.design
        sizes = np.bincount(design.condition)
        given = len(self._replicates.names)
        seen = np.bincount(np.unique(design.condition * given + self._replicates.codes) // given)
        afforded = int(np.clip(np.median(sizes[sizes > 0]) // CELLS_A_POOL, 1, MOST_REPLICATES))
        return given if np.median(seen[seen > 0]) <= afforded else afforded

    @cached_property
    def _keys(self) -> Ints:
        count = self._replicate_count
        return np.asarray(self.design.condition * count + self._replicates.codes % count)

    @cached_property
    def _numbered(self) -> tuple[Ints, Ints]:
        design = self.design
        pool = np.unique(self._keys, return_inverse=True)[1]
        batch = np.unique(
            design.replicates.codes * len(design.batches.names) + design.batches.codes, return_inverse=True
        )[1]
        keys, stratum = np.unique(pool * (batch.max() + 1) + batch, return_inverse=True)
        return np.column_stack(np.divmod(keys, batch.max() + 1)), stratum

    @property
    def _strata(self) -> Ints:
        """Stratum x 2: its pool, and its batch within a replicate."""
        return self._numbered[0]

    @property
    def _stratum(self) -> Ints:
        return self._numbered[1]
