"""Takes the noise out of the steady samples of a screen, as far as its replicates show it.

Left in, a regulator's noise would count against it in every sample. A perturbation further up has no noise,
and would then win in its place.
"""

from typing import NamedTuple

import numpy as np

from satgrn.model import Floats, States
from satgrn.model.means import group_means, totals

STANDS_OUT = 2.5
"""A perturbation's departure from the usual level is kept as far as it exceeds so many standard errors."""


class Resting(NamedTuple):
    """The `levels` are row x gene. `noise` has each gene's variance between replicates, or 0 if unknown."""

    levels: Floats
    noise: Floats

    @classmethod
    def of(cls, values: Floats, weights: Floats, held: States, sampling: Floats) -> "Resting":
        """The `weights` are the values' precisions, and 0 for those that are not known.

        Where replicates are few or lacking, the noise is still at least that of `sampling` the cells.
        Unperturbed samples may differ for reasons that are not stated, and so are no replicates.
        """
        perturbed = (held >= 0).any(axis=1)
        if not perturbed.any():
            return cls(values, np.zeros(values.shape[1]))
        keys = np.column_stack([held, np.where(perturbed, 0, np.arange(len(held)))])
        groups = np.unique(keys, axis=0, return_inverse=True)[1].ravel()
        known = weights > 0
        means, residuals = group_means(values, weights, groups, np.zeros_like(groups))
        counts = totals(weights, groups)
        freedom = known.sum(axis=0) - np.count_nonzero(counts, axis=0)
        noise = (weights * residuals**2).sum(axis=0) / np.maximum(freedom, 1)
        noise = np.maximum(noise, sampling)
        usual = np.nanmedian(np.where((counts > 0) | ~known.any(axis=0), means, np.nan), axis=0)
        departures = means - usual
        by_chance = STANDS_OUT**2 * noise / np.where(counts, counts, 1)
        kept = 1 - by_chance / np.maximum(departures**2, by_chance + np.finfo(float).tiny)
        return cls(np.where(known, (usual + kept * departures)[groups], values), noise)
