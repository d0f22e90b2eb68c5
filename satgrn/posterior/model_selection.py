"""The evidence for states against levels, and for each lag. Stepping, or a longer lag, needs evidence."""

import math

import numpy as np

from satgrn.likelihood.binary.timeline import measured_levels
from satgrn.likelihood.replicates import replicates
from satgrn.model import MISSING, Dataset, Floats, Ints

PROBED_GENES, LONGEST_LAG = 64, 12
CLEARLY, CLEAR_NATS = 1.5, 10
EVEN = 0.5
"""The most that even intervals differ by, as a share of the typical one."""
DRIFTING, RAMPING = 0.1, 3.0
"""The autocorrelation of levels within their states above which they drift; and the same for `_ramps`."""
SEPARATED, RESTLESS = 0.9, 0.25
"""The share of the levels' variance that two clear states explain, and of the states that then change."""


def steps_between_states(data: Dataset) -> bool:
    """Whether levels are states plus noise: they remember nothing else, and the states mean something."""
    levels, states = measured_levels(data), np.concatenate([series.states for series in data.series])
    assert levels is not None
    known = np.ma.masked_array(levels, ~np.isfinite(levels) | (states == MISSING))
    low, high = (np.ma.masked_where(states != value, known).mean(axis=0).filled(0) for value in (0, 1))
    unit = known.std(axis=0).filled(0) + 1e-12
    residuals = ((known - np.where(states == 1, high, low)) / unit).filled(0)
    later = np.flatnonzero(np.concatenate([np.arange(len(s.states)) for s in data.series]))
    variance = (residuals**2).sum() / max(1, known.count())
    drift = (residuals[later] * residuals[later - 1]).mean() / (variance + 1e-6)
    if drift > max(DRIFTING, 2 / math.sqrt(residuals[later].size)):
        return False
    jitter = unit * np.sqrt((residuals**2).mean(axis=0) + 1e-4)
    if _ramps(data, (known / jitter).filled(np.nan)) > RAMPING:
        return False
    restless = (states[later] != states[later - 1]).mean() > RESTLESS
    return bool(
        (variance < 1 - SEPARATED and restless)
        or max(_evidence(data, lag, own=False) for lag in _lags(data)) > CLEAR_NATS
    )


def _ramps(data: Dataset, levels: Floats) -> float:
    """A z-score for levels that set out before a lasting switch and go on after it. A step does neither.

    The `levels` are in units of their noise.
    """
    ramps, cuts = [], np.cumsum([len(series.states) for series in data.series])[:-1]
    for series, own in zip(data.series, np.split(levels, cuts), strict=True):
        jumps, rises = np.diff(series.states, axis=0), np.diff(own, axis=0)
        lasting = (jumps[:-2] == 0) & (jumps[1:-1] != 0) & (jumps[2:] == 0)
        ramps += ((rises[:-2] + rises[2:]) * jumps[1:-1])[lasting].tolist()
    found = np.array(ramps)[np.isfinite(ramps)]
    return float(found.sum() / np.sqrt(4 * len(found) + 1))


def likeliest_lag(data: Dataset) -> int:
    """Return the lag with the most evidence if that is clearly more than lag 1 has, or else 1."""
    gains = np.array([_evidence(data, lag, own=True) for lag in _lags(data)])
    return 1 + int(np.argmax(gains)) if gains.max() > CLEARLY * max(gains[0], 0) + CLEAR_NATS else 1


def _lags(data: Dataset) -> range:
    """A lag is a number of samples, which means a fixed delay only if they are evenly spaced."""
    if len(data.intervals) and np.ptp(data.intervals) > EVEN * data.typical_interval:
        return range(1, 2)
    longest = max(int((~series.steady).sum()) for series in data.series)
    return range(1, max(1, min(LONGEST_LAG, (longest - 1) // 2)) + 1)


def _evidence(data: Dataset, lag: int, own: bool) -> float:
    """The log Bayes factor for some genes following one regulator at this lag, against none doing so.

    A gene's `own` earlier value may be that regulator; otherwise the regulator must do better than it.
    """
    courses = [data.series[group[0]].states[~data.series[group[0]].steady] for group in replicates(data)]
    before, after = (
        np.concatenate([each[part] for each in courses]) for part in (slice(-lag), slice(lag, None))
    )
    targets = np.unique(np.linspace(0, len(data.genes) - 1, PROBED_GENES).astype(np.int64))
    logs = np.concatenate([[0], np.log(np.arange(1, len(after) + 2)).cumsum()])

    def marginal(zeros: Ints, ones: Ints) -> Floats:
        return np.asarray(logs[zeros] + logs[ones] - logs[zeros + ones + 1])

    off, on = (
        [((before == a).T @ (after[:, targets] == b).astype(float)).astype(np.int64) for b in (0, 1)]
        for a in (0, 1)
    )
    factors = marginal(*off) + marginal(*on) - marginal(off[0] + on[0], off[1] + on[1])
    if not own:
        factors -= np.maximum(factors[targets, np.arange(len(targets))], 0)
    mean = np.logaddexp.reduce(factors, axis=0) - math.log(len(factors))
    return float((np.logaddexp(mean, 0) - math.log(2)).sum())
