"""Means of groups of samples, where the samples were also made in batches."""

import numpy as np

from satgrn.model.arrays import Floats, Ints

BACKFITS = 8
"""Rounds of fitting the groups and the batches in turn. Batches hold much the same groups, so few do."""


def totals(rows: np.ndarray, groups: Ints) -> Floats:
    """Sum the rows of each group. Groups are numbered from 0, and each has some rows."""
    order = np.argsort(groups, kind="stable")
    firsts = np.searchsorted(groups[order], np.arange(groups.max() + 1))
    return np.add.reduceat(rows[order], firsts, dtype=float)


def group_means(values: Floats, weights: Floats, groups: Ints, batches: Ints) -> tuple[Floats, Floats]:
    """Fit each row as its group's mean plus its batch's effect. Return the means, and the rows' residuals.

    The groups are fitted first, so a batch that holds only whole groups takes nothing from them.
    """

    def mean(rows: Floats, by: Ints) -> Floats:
        sizes = totals(weights, by)
        return totals(weights * rows, by) / np.where(sizes, sizes, 1)

    effects = np.zeros_like(values)
    for _ in range(BACKFITS if batches.any() else 1):
        means = mean(values - effects, groups)
        effects = mean(values - means[groups], batches)[batches]
    return means, values - means[groups] - effects
