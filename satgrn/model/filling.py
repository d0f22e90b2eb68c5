"""Plain ways to fill empty cells from neighbouring times, for what has no way of its own."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from satgrn.model.arrays import MISSING, States
from satgrn.model.dataset import Dataset, Series


def from_neighbours(states: States, nearest: bool = False) -> States:
    """One series with each empty cell at the gene's previous reading, or at its `nearest`.

    Before the first reading it takes that one, and with none it is 0.
    """
    known, times, far = states != MISSING, np.arange(len(states))[:, None], 2 * len(states)
    earlier = np.maximum.accumulate(np.where(known, times, -far))
    later = np.minimum.accumulate(np.where(known, times, far)[::-1])[::-1]
    source = np.where((earlier < 0) | nearest & (later - times < times - earlier), later, earlier)
    return np.maximum(np.take_along_axis(states, source % len(states), axis=0), 0)


def filled(data: Dataset, series: Series) -> States:
    """Return a series' states, with each empty cell at the gene's nearest reading or its usual state.

    The controls of a screen at rest begin with their mean, since in one sample a flat gene's state is noise.
    """
    states = data.states(series)
    controls = [each for each in data.series if not (each.perturbation or each.others_held)]
    if series in controls and len(controls) < len(data.series) and all(each.steady[0] for each in controls):
        states[0] = _mean_state(data, controls, states[0])
    for gene, value in data.unread_states.items():
        states[states[:, gene] == MISSING, gene] = value
    return from_neighbours(states, nearest=True)


def _mean_state(data: Dataset, series: Sequence[Series], unread: States) -> States:
    """Where there are no levels, the state is as in `unread`."""
    levels = [each.levels for each in series if each.levels is not None]
    if not levels or data.thresholds is None:
        return unread
    rows = np.concatenate(levels)
    weights = np.concatenate(
        [np.ones(len(own.states)) if own.weights is None else own.weights for own in series]
    )
    above = weights @ np.nan_to_num(rows - data.thresholds) > 0
    return np.where(np.isfinite(rows).any(axis=0), above, unread).astype(np.int8)


def carried_forward(data: Dataset) -> Dataset:
    if not data.empty_cells:
        return data
    return replace(
        data, series=tuple(replace(s, states=from_neighbours(data.states(s))) for s in data.series)
    )
