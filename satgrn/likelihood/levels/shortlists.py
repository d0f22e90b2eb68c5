"""Each gene's first candidates, by least squares on one regulator at a time, for all pairs at once."""

from math import ceil

import numpy as np

from satgrn.likelihood.levels.arrays import SHORTLIST
from satgrn.likelihood.levels.kalman import RATE
from satgrn.likelihood.levels.pilots import Reading
from satgrn.model import Floats, Ints
from satgrn.prior.rule_choices import RuleChoices
from satgrn.runtime.run import Run

GENES_AT_ONCE = 256
NOISE_SHARE = 0.4
"""The variance of a reading, beside that of the level which a gene is heading for."""


def shortlists(reading: Reading, choices: RuleChoices, run: Run) -> tuple[Ints, Floats]:
    """Gene x place, padded with -1; and of how many genes each is likely to be the best regulator."""
    heading, sensed = _whitened(reading)
    genes, rows = heading.shape
    lists, targets = np.full((genes, SHORTLIST), -1), np.zeros(genes)
    for some in np.array_split(np.arange(genes), ceil(genes / GENES_AT_ONCE)):
        if run.expired():
            break
        columns, allowed = choices.columns(some)
        allowed &= columns != some[:, None]
        fits = np.where(allowed, (heading[some] @ sensed[columns].T) ** 2, -1)
        best = np.argpartition(-fits, min(SHORTLIST, len(columns)) - 1, axis=1)[:, :SHORTLIST]
        best = np.take_along_axis(best, np.argsort(-np.take_along_axis(fits, best, axis=1), axis=1), axis=1)
        lists[some, : best.shape[1]] = np.where(np.take_along_axis(allowed, best, axis=1), columns[best], -1)
        nats = np.log1p(-0.99 * fits) * (-rows / 2)
        factors = np.exp(nats - nats.max(axis=1, keepdims=True)) * allowed
        targets[columns[:-1]] += (factors / (factors.sum(axis=1, keepdims=True) + 1e-30)).sum(axis=0)[:-1]
    return lists, targets


def _whitened(reading: Reading) -> tuple[Floats, Floats]:
    """Gene x interval, centred and of length 1: where the level is heading, and the mean activity.

    All genes relax at the usual rate here. Neighbouring intervals share the noise of one reading.
    """
    own, gaps = reading.activities, reading.activities.courses.rows.gaps
    later = np.flatnonzero(gaps > 0)
    decay = np.exp(-gaps[later] * np.exp(np.median(reading.theta[:, RATE])))
    levels, sensed = (
        np.where(own.known, own.levels(True).values.T, own.acting),
        own.sensed(reading.delays[0])[0],
    )
    columns = np.hstack(
        [
            (levels[later] - decay[:, None] * levels[later - 1]) * own.known[later],
            (1 - decay)[:, None]
            * np.where(decay, sensed[:, later] + sensed[:, later + 1], 2 * sensed[:, later + 1]).T,
            (1 - decay)[:, None],
        ]
    )
    variance, shared = (1 - decay) ** 2 + NOISE_SHARE * (1 + decay**2), -NOISE_SHARE * decay
    for at in range(len(later)):  # Cholesky's method, on three diagonals.
        coupling = shared[at] / np.sqrt(variance[at - 1]) if at and later[at] == later[at - 1] + 1 else 0
        variance[at] -= coupling**2
        columns[at] = (columns[at] - coupling * columns[at - 1]) / np.sqrt(variance[at])
    constant = columns[:, -1] / (np.linalg.norm(columns[:, -1]) + 1e-12)
    columns = columns[:, :-1] - np.outer(constant, constant @ columns[:, :-1])
    heading, sensed = np.split((columns / (np.linalg.norm(columns, axis=0) + 0.02)).T.astype(np.float32), 2)
    return heading, sensed
