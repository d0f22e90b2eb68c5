"""A plain way to fill empty cells, for the methods and scores that have none of their own."""

from dataclasses import replace

import numpy as np

from satgrn.model import MISSING, Dataset, States


def carried_forward(data: Dataset) -> Dataset:
    """The data with each empty cell at the gene's previous reading in that series.

    Before the first reading it takes that one, and in a series with none it is 0.
    """
    if not data.empty_cells:
        return data
    return replace(data, series=tuple(replace(s, states=_filled(data.states(s))) for s in data.series))


def _filled(states: States) -> States:
    known = states != MISSING
    times = np.where(known, np.arange(len(states))[:, None], known.argmax(axis=0))
    return np.maximum(np.take_along_axis(states, np.maximum.accumulate(times), axis=0), 0)
