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
    both = np.array([levels_of(first)[ours], levels_of(second)[theirs]], float)
    difference, centred = both[0] - both[1], both - _mean(both.swapaxes(0, 1))[:, None]
    movement = (np.nansum(centred**2, axis=1) / np.maximum(np.isfinite(both).sum(axis=1) - 1, 1)).sum()
    apart, jitter = _mean(difference**2).sum(), _mean(np.diff(difference, axis=0) ** 2).sum() / 2
    return bool(apart < (1 - (ALIKE if apart < WHITE * jitter else VERY_ALIKE)) * movement)


def _mean(values: Floats) -> Floats:
    """Over the first axis, of those that are known; 0 if none is."""
    return np.asarray(np.nansum(values, axis=0) / np.maximum(np.isfinite(values).sum(axis=0), 1))


def elapsed(series: Series) -> Floats:
    return series.clock - (0 if series.steady[0] else series.clock[0])
