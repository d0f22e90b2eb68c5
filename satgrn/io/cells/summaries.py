"""Each branch as a binary series, and each cluster as a named state."""

from collections.abc import Iterator, Mapping

import numpy as np

from satgrn.model import MISSING, Floats, Ints, NamedStates, Series, States
from satgrn.model.cells import Branch, Cells, on_share
from satgrn.model.dataset import STEADY

DOUBTFUL = 0.2
"""A gene is unknown in a state if the share of the cells in which it is on lies this near to a half."""
MOST_UNKNOWN = 0.4
"""The share of the trending genes beyond which an end is a mixture of states."""
END, MOVING, MOST_MOVING = 0.1, 0.25, 0.1
"""The share of a branch that is its end; the change in a share of cells at which a gene still moves there;
and the share of the trending genes that may do so at rest."""


def state_of(activity: Floats) -> States:
    """Of some cells."""
    shares = on_share(activity).mean(axis=0)
    return np.where(np.abs(shares - 0.5) < DOUBTFUL, MISSING, shares > 0.5).astype(np.int8)


def named_states(genes: tuple[str, ...], activity: Floats, clusters: Mapping[str, Ints]) -> NamedStates:
    return NamedStates(
        genes, tuple(clusters), np.array([state_of(activity[cells]) for cells in clusters.values()])
    )


def series_of(cells: Cells, steady_last: bool | None) -> Iterator[Series]:
    """A sample for each change of state. A trunk is in its first branch alone, and a fate is `steady`."""
    for branch in cells.branches:
        states, first = cells.states(branch), min(max(0, branch.trunk - 1), len(branch.bins) - 2)
        kept = [first, *(at for at in range(first + 1, len(states)) if (states[at] != states[at - 1]).any())]
        kept += [len(states) - 1] * (len(kept) == 1)
        rows, clock = states[kept], np.array(kept, float)
        times = _labels(branch.times[kept])
        if steady_last is not False and (fate := _fate(cells, branch, bool(steady_last))) is not None:
            rows, clock, times = np.vstack([rows, fate]), np.append(clock, np.inf), (*times, STEADY)
        yield Series(rows, branch.name, times, clock=clock)


def _labels(times: Floats) -> tuple[str, ...]:
    """As short as keeps them apart. Where the pseudotime ties, their order stands in."""
    options = (tuple(f"{float(f'{time:.{digits}g}'):g}" for time in times) for digits in range(3, 7))
    return next((own for own in options if len(set(own)) == len(own)), tuple(map(str, range(len(times)))))


def _fate(cells: Cells, branch: Branch, asked: bool) -> States | None:
    """The end, if the cells just before are much the same. A gene that still moves is unknown."""
    order = np.concatenate(branch.bins)
    count = max(5, round(END * len(order)))
    before, end = (
        on_share(cells.activity[order[-2 * count : -count]]),
        on_share(cells.activity[order[-count:]]),
    )
    error = np.sqrt((before.var(axis=0) + end.var(axis=0)) / count)
    moving = cells.trending & (np.abs(end.mean(axis=0) - before.mean(axis=0)) > np.maximum(MOVING, 3 * error))
    state = np.where(moving, MISSING, state_of(cells.activity[order[-count:]])).astype(np.int8)
    changing, unknown = cells.trending.sum(), (state[cells.trending] == MISSING).sum()
    resting = changing and moving.sum() <= MOST_MOVING * changing and unknown <= MOST_UNKNOWN * changing
    return state if (asked or resting) and (state != MISSING).any() else None
