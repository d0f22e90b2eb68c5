"""Keeps a few of many weighted items, so that sums over them stay nearly as they were."""

import numpy as np

from satgrn.model import Floats, Ints

NEGLIGIBLE = 1e-6
"""An item with less than this share of the heaviest finite weight is never taken for certain."""


def thinned(weights: Floats, count: int) -> tuple[Ints, Floats]:
    """Return the places of about `count` items, and the chance with which each was taken.

    This is the resampling of Fearnhead and Clifford, with a fixed offset. Heavy items are all taken, and the
    others at even steps through their summed weight. Those of infinite weight come on top of the count.
    """
    finite = np.where(np.isinf(weights), 0, weights)
    cut = max(count, 1)
    heaviest = -np.sort(np.partition(-finite, min(cut, len(finite)) - 1)[:cut])
    steps = (finite.sum(dtype=float) - heaviest.cumsum(dtype=float) + heaviest) / (
        cut - np.arange(len(heaviest))
    )
    step = max(steps.min(), NEGLIGIBLE * heaviest[0], np.finfo(np.float32).tiny)
    chances = np.minimum(weights / step, 1)
    certain = chances == 1
    passed = np.floor(np.where(certain, 0, chances).cumsum(dtype=float) + 0.5)
    taken = np.flatnonzero(certain | (np.diff(passed, prepend=0) > 0))
    return taken, chances[taken].astype(float)
