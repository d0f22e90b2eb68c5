"""Which series repeat one course. They make it more precise, and are not new experiments."""

from collections import defaultdict

import numpy as np

from satgrn.model import MISSING, Dataset, Floats, Series

ALIKE, VERY_ALIKE = 0.5, 0.85
"""Correlations between two series."""
WHITE = 1.3
"""The most variance that a difference without a trend has, against its jitter from sample to sample."""


def levels_of(series: Series) -> Floats:
    return (
        np.where(series.states == MISSING, np.nan, series.states) if series.levels is None else series.levels
    )


def replicates(data: Dataset) -> list[list[int]]:
    """Groups of series with the same perturbation, and nearly the same levels throughout."""
    groups: dict[object, list[list[int]]] = defaultdict(list)
    for at, series in enumerate(data.series):
        alike = groups[frozenset(series.perturbation.items()), bool(series.steady[0])]
        group = next((each for each in alike if _repeats(data.series[each[0]], series)), None)
        if group is None:
            alike.append(group := [])
        group.append(at)
    return sorted(group for alike in groups.values() for group in alike)


def _repeats(first: Series, second: Series) -> bool:
    """Their difference is small beside their movement, or else moderate and without a trend in time."""
    _, ours, theirs = np.intersect1d(elapsed(first), elapsed(second), return_indices=True)
    if len(ours) < 3:
        return False
    both = np.ma.masked_invalid([levels_of(first)[ours], levels_of(second)[theirs]])
    movement, difference = both.var(axis=1, ddof=1).sum(), both[0] - both[1]
    apart = (difference**2).mean(axis=0).sum()
    jitter = ((difference[1:] - difference[:-1]) ** 2).mean(axis=0).sum() / 2
    return bool(apart < (1 - (ALIKE if apart < WHITE * jitter else VERY_ALIKE)) * movement)


def elapsed(series: Series) -> Floats:
    return series.clock - (0 if series.steady[0] else series.clock[0])
