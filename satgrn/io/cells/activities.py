"""From levels to activities between off and on. A zero may be a dropout."""

import math
from collections.abc import Sequence
from itertools import product
from statistics import NormalDist

import numpy as np

from satgrn.model import Flags, Floats, Ints
from satgrn.model.cells import on_share

FAINT = 0.4
"""A gene that is never 0 is off if its top is below this share of the usual top."""
SEPARATED = 2.5
"""Its lowest level counts as off only if the top lies so many standard deviations above."""
BLUR = 0.25
"""The width of a cell's neighbourhood, as a share of the usual distance."""
SUREST = 0.05
"""The share of the cells in which a gene's detection is measured."""
LEAST_DETECTED = 0.1
"""The lowest rate at which a gene that is on is detected."""
FALSE_TRENDS = 5e-3
"""The chance that some gene seems to change along the branches, though none does."""
RESOLUTIONS = (2, 5, 20)
"""The numbers of bins in which a change is looked for, from a slow trend to a pulse."""
FEWEST_A_BIN = 5
"""A chi-squared test needs so many cells in each bin."""
STRAY_ERRORS = 3
"""Stray reads stay within so many standard errors of the lowest rate of detection."""
GENES_AT_ONCE = 64


def activities(levels: Floats, groups: Sequence[Ints], counts: bool) -> Floats:
    """Put each gene between off and on. The cells of each of the `groups` are alike.

    A gene that is faint beside the others is off, except among `counts`: any count is expression.
    """
    floor = np.quantile(levels, 0.01, axis=0)
    levels = levels - np.minimum(floor, 0)
    tops = np.array(
        [
            own[own >= np.quantile(own, 0.98) / 2].mean() if len(own := column[column > 0]) else np.inf
            for column in levels.T
        ]
    )
    means = np.array([levels[cells].mean(axis=0) for cells in groups])
    spread = np.mean([levels[cells].var(axis=0) for cells in groups], axis=0)
    raised = (floor > tops / 4) & (np.ptp(means, axis=0) > SEPARATED * np.sqrt(spread))
    if not counts and np.isfinite(tops).any():
        tops = np.maximum(tops, FAINT * np.quantile(tops[np.isfinite(tops)], 0.75))
    low = np.where(raised, means.min(axis=0), 0)
    high = np.where(raised, means.max(axis=0), tops)
    return np.asarray(((levels - low) / (high - low)).clip(0, 1))


def with_dropouts_filled(activity: Floats, zeros: Flags, groups: Sequence[Ints]) -> Floats:
    """A zero becomes the chance that the gene is on all the same, by Bayes' rule.

    The prior is the gene's state in the cells that are nearest in the other genes. Its rate of detection is
    that in the cells where this is highest.
    """
    # Among two cells there is no usual distance.
    large = [cells for cells in groups if len(cells) > 2]
    if not (large and zeros.any()):
        return activity
    shares = on_share(activity).astype(np.float32)
    near = np.zeros(activity.shape)
    visits = np.zeros(len(activity))
    for cells in large:
        near[cells] += _neighbours(shares[cells])
        visits[cells] += 1
    near /= np.maximum(visits, 1)[:, None]
    surest = near >= np.quantile(near[visits > 0], 1 - SUREST, axis=0)
    detected = (1 - (zeros & surest).sum(axis=0) / surest.sum(axis=0)).clip(LEAST_DETECTED, 1)
    prior = (near / detected).clip(0, 0.98)
    missed = prior * (1 - detected)
    return np.where(zeros & _beyond_strays(zeros, large), missed / (missed + 1 - prior), activity)


def _beyond_strays(zeros: Flags, groups: Sequence[Ints]) -> Flags:
    """Whether some group detects a gene more often than stray reads would. Only then are zeros dropouts."""
    found = np.zeros(zeros.shape[1], dtype=bool)
    for cells in groups:
        error = math.sqrt(LEAST_DETECTED * (1 - LEAST_DETECTED) / len(cells))
        found |= (~zeros[cells]).mean(axis=0) > LEAST_DETECTED + STRAY_ERRORS * error
    return found


def _neighbours(shares: np.ndarray) -> Floats:
    """Each gene's mean in the other cells, weighted by their likeness in the other genes."""
    squares = (shares**2).sum(axis=1)
    distances = squares[:, None] + squares - 2 * shares @ shares.T
    np.fill_diagonal(distances, np.inf)
    distances -= distances.min(axis=1, keepdims=True)
    width, means = BLUR * np.median(distances) + 0.05, []
    for part in np.array_split(shares.T, math.ceil(shares.shape[1] / GENES_AT_ONCE)):
        weights = np.exp(((part[:, :, None] - part[:, None]) ** 2 - distances) / width)
        means.append((weights @ part[:, :, None])[..., 0] / weights.sum(axis=2))
    return np.vstack(means).T


def trending(shares: Floats, branches: Sequence[Ints], tried: int) -> Flags:
    """Whether a gene differs along the branches more than any of those `tried` would by chance.

    It is a chi-squared test, at several resolutions, of each branch and of all together.
    """
    found, seen = np.zeros(shares.shape[1], dtype=bool), np.zeros(len(shares), dtype=bool)
    z = -NormalDist().inv_cdf(FALSE_TRENDS / (tried * (len(branches) + 1) * len(RESOLUTIONS)))
    apart = []
    for cells in branches:
        apart.append(cells[~seen[cells]])
        seen[cells] = True
    for count, group in product(RESOLUTIONS, [*([cells] for cells in branches), apart]):
        if parts := [shares[cells] for cells in group if len(cells) >= FEWEST_A_BIN * count]:
            freedom = (count - 1) * len(parts)
            # Wilson and Hilferty's approximation of the quantile.
            bar = freedom * (1 - 2 / (9 * freedom) + z * math.sqrt(2 / (9 * freedom))) ** 3
            found |= sum(_between(own, count) for own in parts) > bar
    return found


def _between(shares: Floats, count: int) -> Floats:
    bins = np.array_split(shares - shares.mean(axis=0), count)
    return np.asarray(sum(len(own) * own.mean(axis=0) ** 2 for own in bins) / (shares.var(axis=0) + 0.01))
