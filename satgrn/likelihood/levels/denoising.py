"""What the smoothed activities say of each gene: its states, and whether it moves."""

import numpy as np

from satgrn.likelihood.fitted import Denoised
from satgrn.likelihood.levels.readings import Readings
from satgrn.model import Flags

SWING, SET_APART = 0.6, 0.8
"""The share of a gene's range that counts as moving, and as starting on in one course and off in another."""
LEAD, STEEPNESS = 3, 3
"""A level is heading for where so many intervals like the next would take it; and the log-odds of a range."""
FEWEST_PAIRS, CHANCE_ERRORS, ONE_HUMP = 10, 2.5, 2
"""To call readings noise: the neighbours needed; their correlation, in standard errors; the kurtosis."""


def denoised(readings: Readings) -> Denoised:
    courses, acting, known = readings.courses, readings.acting, readings.known
    starts, levels = courses.starts[:-1], np.ma.masked_invalid(courses.levels)
    swing = (np.maximum.reduceat(acting, starts) - np.minimum.reduceat(acting, starts)).max(axis=0)
    varies = (np.ma.ptp(levels, axis=0).filled(0) > 0) | (courses.held >= 0).any(axis=0)
    wrong = ((readings.values > 0.5) != (acting > 0.5))[known]
    rate = float(np.clip(wrong.sum() / max(1, wrong.size), 1e-3, 0.49))
    states, moving = (acting > 0.5).astype(np.int8), swing > SWING
    gaps = courses.gaps[:, None]
    onward = np.roll(np.where((gaps > 0) & np.isfinite(gaps), acting, np.nan), -1, axis=0)
    heading = np.where(np.isinf(gaps), acting, acting + LEAD * (onward - acting))
    pulls = np.nan_to_num(STEEPNESS * (heading - 0.5).clip(-0.5, 0.5)) * (courses.held < 0)
    jitter = np.sqrt(
        (np.where(known, readings.values - acting, 0) ** 2).sum(axis=0) / np.maximum(known.sum(axis=0), 1)
    )
    swings = np.ptp(acting, axis=0) / (jitter + 1e-3)
    swings[np.ptp(acting[starts], axis=0) > SET_APART] = np.inf
    swings[_white_noise(readings)] = 0
    return Denoised(states, courses.held < 0, varies, moving, None, rate, pulls, swings=swings)


def _white_noise(readings: Readings) -> Flags:
    """The genes whose readings only scatter about one level. The smoother may take that for movement."""
    courses, known = readings.courses, readings.known
    values = np.ma.masked_where(~known, courses.levels)
    scores = ((values - values.mean(axis=0)) / values.std(axis=0)).filled(0)
    later = np.flatnonzero(courses.gaps > 0)
    pairs = (known[later] & known[later - 1]).sum(axis=0)
    unrelated = abs((scores[later] * scores[later - 1]).sum(axis=0)) < CHANCE_ERRORS * np.sqrt(pairs)
    one_hump = (scores**4).sum(axis=0) > ONE_HUMP * known.sum(axis=0)
    return np.asarray(unrelated & one_hump & (pairs >= FEWEST_PAIRS) & (courses.held < 0).all(axis=0))
