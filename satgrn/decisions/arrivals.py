"""Which of the cells' fates random walks arrive at."""

from collections.abc import Mapping, Sequence

import numpy as np

from satgrn.ensemble import HELD, Surprises, Trials
from satgrn.model import MISSING, Flags, Floats, Network, States
from satgrn.runtime.run import Run
from satgrn.walks import Walks

SLACK = 0.15
"""The share of a fate's genes in which a walk may end otherwise. With many genes, some rule is wrong."""


def arrivals(
    networks: Sequence[Network],
    rates: Floats,
    surprises: Surprises | None,
    walks: int,
    trials: Trials,
    fates: Mapping[str, States],
    run: Run,
) -> Floats:
    """Trial x fate x network: the share of its walks that end there. `rates` is network x gene."""
    ensemble = Walks([*networks] * walks, np.inf, run.seed, np.tile(rates, (walks, 1)))
    if surprises:
        ensemble.surprises = surprises._replace(values=np.tile(surprises.values[: len(networks)], (walks, 1)))
    on, off, _ = ensemble.fates(trials, run)
    shares = nearest_fates(np.array([*fates.values()]), trials, on, off)
    return np.asarray(shares.reshape(len(trials), len(fates), walks, len(networks)).mean(axis=2))


def nearest_fates(patterns: States, trials: Trials, on: Flags, off: Flags) -> Floats:
    """Return trial x fate x walk, from trial x walk x gene. A fate need not match in a held gene."""
    rows = zip(trials, on, off, strict=True)
    return np.array([_nearest(np.where(own >= HELD, MISSING, patterns), *ends) for own, *ends in rows])


def _nearest(patterns: States, on: Flags, off: Flags) -> Floats:
    """Fate x walk. Fates that a walk matches exactly share it. One that stops halfway is in neither."""
    wrong = (patterns == 0) * 1.0 @ on.T + (patterns == 1) * 1.0 @ off.T
    near = (wrong == wrong.min(axis=0)) & (wrong <= SLACK * (patterns != MISSING).sum(axis=1, keepdims=True))
    near &= (near.sum(axis=0) == 1) | (wrong == 0)
    return np.asarray(near / np.maximum(near.sum(axis=0), 1))
