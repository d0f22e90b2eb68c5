"""The depth to which each sample was sequenced, from its counts."""

import warnings

import numpy as np

from satgrn.model import Floats

FEWEST_FOR_DEPTH = 30
"""The total of fewer genes shows which of them are on, and not how deeply a sample was sequenced."""
LARGEST_PANEL = 500
"""Up to so many genes may have been chosen because they change together."""
STEADIER = 2
"""Depth moves every gene. So it is not what varies, if a gene's variance is this many times smaller."""
AGREEMENT = 0.8
"""The correlation between the depths that two halves of the genes give, below which they are chance."""


def size_factors(counts: Floats) -> Floats | None:
    """Return each sample's depth beside the usual one, by the median of ratios (Anders and Huber 2010).

    `counts` is sample x gene. The answer is None if they are no whole numbers, or do not show the depth.
    """
    if (np.nan_to_num(counts, neginf=0) % 1).any():
        return None
    logs = np.log(counts[:, (counts > 0).all(axis=0, where=~np.isnan(counts))])
    logs = logs[:, ~np.isnan(logs).all(axis=0)]
    if logs.shape[1] < FEWEST_FOR_DEPTH:
        return None
    means = np.nanmean(logs, axis=0)
    ratios = (logs - means)[:, np.argsort(means, kind="stable")]
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        depths = np.nan_to_num(np.nanmedian(ratios, axis=1))
        halves = np.nan_to_num([np.nanmedian(ratios[:, first::2], axis=1) for first in (0, 1)])
        if not np.corrcoef(halves)[0, 1] > AGREEMENT:
            return None
    if counts.shape[1] <= LARGEST_PANEL and STEADIER * np.nanvar(ratios, axis=0).min() < depths.var():
        return None
    return np.asarray(np.exp(depths))
