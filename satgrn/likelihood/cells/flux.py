"""How often each gene switches in each cell, and how long it waits."""

import math
from typing import NamedTuple

import numpy as np

from satgrn.model import Floats, Ints
from satgrn.model.cells import Branch, Cells, on_share

LINEAGES = 5
"""All cells together count as so many lineages that were watched throughout."""
CELLS_A_LINEAGE = 75
"""Few cells count as fewer lineages, at this rate."""
BLUR = 0.15
"""The entropic term of the transport, as a share of the usual cost."""
SCALINGS = 30
"""The rounds of Sinkhorn's method. With that blur, more change nothing."""
DELAYS = (-0.3, 0, 1, 1.5)
"""In bins: how long before a switch its regulators are read. Each gene has one, weighed by its evidence."""
WAIT = 0.4
"""The waiting time that says about as much as one switch."""
ACTING = (0.3, 0.7)
"""The activities between which a regulator comes to act."""


class Flux(NamedTuple):
    """Row x gene, with a row for each cell in a bin.

    `acting` is the chance that the gene acts on its targets, with one such array for each of the DELAYS.
    The gene turns `up` and `down` so often, and is `off` and `on` for so long, in lengths of a branch.
    Its rule finds the gene itself on with the chance `own`, which is low for a switch that turns it on.
    `slots` numbers the bins through all branches.
    """

    acting: Floats
    own: Floats
    up: Floats
    down: Floats
    off: Floats
    on: Floats
    slots: Ints


def flux_of(cells: Cells) -> Flux:
    parts = [_along(cells, branch) for branch in cells.branches]
    acting, shares, velocity, weights, bins = (
        np.concatenate(own, axis=-2) for own in zip(*parts, strict=True)
    )
    lineages = min(LINEAGES, cells.count / CELLS_A_LINEAGE) if cells.trending.any() else 0
    weights = weights * lineages / weights.sum()
    velocity = velocity * cells.trending
    up = np.maximum(velocity, 0)
    down = np.maximum(-velocity, 0)
    return Flux(
        acting=acting,
        own=(shares + WAIT * down) / (1 + WAIT * (up + down)),
        up=up * weights,
        down=down * weights,
        off=(1 - shares) * weights,
        on=shares * weights,
        slots=np.cumsum(np.diff(bins[:, 0], prepend=0) != 0),
    )


def _along(cells: Cells, branch: Branch) -> tuple[Floats, ...]:
    """A cell's velocity is taken against a transport within its own bin, which has the same blur."""
    activity, low, high = [cells.activity[each] for each in branch.bins], *ACTING
    places = [own[:, cells.trending] for own in activity]
    shares, acting = [*map(on_share, activity)], [((own - low) / (high - low)).clip(0, 1) for own in activity]
    history, rows = np.array([acting[0]] * (2 + int(max(DELAYS)))), []
    for at in range(len(activity) - 1):
        onward = _transport(places[at], places[at + 1])
        velocity = len(activity) * (onward @ shares[at + 1] - _transport(places[at], places[at]) @ shares[at])
        course = [onward @ acting[at + 1], *history]
        read = [(1 - d % 1) * course[math.floor(d) + 1] + d % 1 * course[math.floor(d) + 2] for d in DELAYS]
        rows.append(
            (np.array(read), shares[at], velocity, branch.weights[at][:, None], np.full((len(onward), 1), at))
        )
        history = np.concatenate([acting[at + 1][None], (onward / onward.sum(axis=0)).T @ history[:-1]])
    return tuple(np.concatenate(own, axis=-2) for own in zip(*rows, strict=True))


def _transport(here: Floats, there: Floats) -> Floats:
    """For each cell here, the chance that it becomes each cell there."""
    costs = (here**2).sum(axis=1)[:, None] + (there**2).sum(axis=1) - 2 * here @ there.T
    costs -= costs.min(axis=1, keepdims=True) * (here is not there)
    kernel, scale = np.exp(-costs / (BLUR * np.median(costs) + 1e-3)) + 1e-30, np.ones(len(there))
    for _ in range(SCALINGS):
        scale = 1 / (kernel.T @ (1 / (kernel @ scale)))
    return np.asarray(kernel * scale / (kernel @ scale)[:, None])
