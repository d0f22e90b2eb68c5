"""Estimates the noise of one reading of each gene."""

from typing import NamedTuple

import numpy as np

from satgrn.model import Floats

NORMAL_MEDIAN = 0.6745
"""The median size of a standard normal value."""
LOWER_HALF = 0.4
"""The lower half of the singular values of n x p noise lie around sqrt(p) - LOWER_HALF x sqrt(n)."""
FEWEST_FOR_COMPONENTS = 6
"""With fewer perturbations or genes, even their weakest components are no noise."""
SPLIT_SCATTER = 0.6
"""Normal values that are split at their mean scatter so far about the means of the two halves."""
FEWEST_FOR_SCATTER = 6
"""Fewer samples can be split so that next to no scatter is left."""
FEWEST_TO_POOL = 3
"""Fewer genes do not show how much the noise differs between genes."""
NORMAL_FREEDOM = 100
"""With so many degrees of freedom, Student's distribution is as good as normal."""


class Noise(NamedTuple):
    """Each gene's standard deviation, and the degrees of `freedom` that it rests on."""

    deviations: Floats
    freedom: float


def moderated(variances: Floats, freedom: float) -> Noise:
    """Draw each gene's variance towards those of the others, as far as they differ by chance (Smyth 2004)."""
    from scipy.special import digamma, polygamma

    known = variances > 0
    if known.sum() < FEWEST_TO_POOL:
        return Noise(np.sqrt(variances), freedom)
    logs = np.log(variances[known]) - digamma(freedom / 2) + np.log(freedom / 2)
    by_chance = float(polygamma(1, freedom / 2))
    own = 1 - by_chance / max(logs.var(), by_chance)
    pooled = np.exp(logs.mean())
    deviations = np.zeros(len(variances))
    deviations[known] = np.sqrt(own * variances[known] + (1 - own) * pooled)
    return Noise(deviations, min(freedom / max(own, 1 / known.sum()), NORMAL_FREEDOM))


def without_replicates(shifts: Floats, scatter: Floats, samples: int) -> Noise:
    """Take the noise from what the perturbations' `shifts` leave: it is the smallest of three bounds.

    Most perturbations leave a gene alone, and those that do not move many genes in a few shared ways.
    And the noise is part of the `scatter` of all `samples` about a gene's two levels.
    """
    variances = (np.median(abs(shifts), axis=0) / NORMAL_MEDIAN) ** 2 / 2
    if samples >= FEWEST_FOR_SCATTER:
        variances = np.minimum(variances, (scatter / SPLIT_SCATTER) ** 2 * samples / (samples - 2))
    moving = shifts.any(axis=0)
    few, many = sorted((len(shifts), int(moving.sum())))
    if few >= FEWEST_FOR_COMPONENTS:
        _, sizes, axes = np.linalg.svd(shifts[:, moving], full_matrices=False)
        weak = slice(few // 2, None)
        shares = (sizes[weak] ** 2 @ axes[weak] ** 2) / (axes[weak] ** 2).sum(axis=0).mean()
        left = shares / (many**0.5 - LOWER_HALF * few**0.5) ** 2
        variances[moving] = np.minimum(variances[moving], left)
    return moderated(variances, max(len(shifts) / 2, 1))
