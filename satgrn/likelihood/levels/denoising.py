"""What the smoothed activities say of each gene: its states, and whether it moves."""

import numpy as np

from satgrn.likelihood.fitted import Denoised
from satgrn.likelihood.levels.readings import Readings
from satgrn.model import Flags, Floats

SWING = 0.6
"""The share of a gene's range that counts as moving."""
SET_APART = 0.8
"""The share of its range by which a gene starts on in one course and off in another."""
LEAD = 3
"""A level is heading for where so many intervals like the next would take it."""
STEEPNESS = 3
"""The log-odds of a rule's output that a whole range amounts to."""
WRONG_READINGS = (1e-3, 0.49)
"""The bounds of the share of readings on the wrong side. Its log-odds must be finite and positive."""
LEAST_JITTER = 1e-3
"""In units of the range, for levels that have no noise."""
FEWEST_PAIRS = 10
"""With fewer neighbouring readings, none are called noise."""
CHANCE_ERRORS = 2.5
"""The neighbours in mere noise are correlated by less than so many standard errors."""
ONE_HUMP = 2
"""The kurtosis below which readings fall into two levels, and so are no mere noise."""


def denoised(readings: Readings, activities: Floats) -> Denoised:
    """A gene's state is its activity, as its targets sense it. Whether it moves is up to its own level."""
    courses = readings.courses
    acting = readings.acting
    starts = courses.starts[:-1]
    moves = np.maximum.reduceat(acting, starts) - np.minimum.reduceat(acting, starts)
    ranges = np.ma.ptp(np.ma.masked_invalid(courses.levels), axis=0).filled(0)
    wrong = ((readings.values > 0.5) != (acting > 0.5))[readings.known]
    return Denoised(
        states=(activities > 0.5).astype(np.int8),
        ruled=courses.held < 0,
        varies=(ranges > 0) | (activities != acting).any(axis=0) | (courses.held >= 0).any(axis=0),
        moving=(moves.max(axis=0) > SWING) & readings.known.any(axis=0),
        filled=None,
        rate=float(np.clip(wrong.sum() / max(1, wrong.size), *WRONG_READINGS)),
        pulls=_output_odds(readings),
        swings=_ranges_in_noise(readings),
    )


def _output_odds(readings: Readings) -> Floats:
    """Return row x gene: rough log-odds that the rule gives 1, from where the level is heading."""
    courses = readings.courses
    acting = readings.acting
    onward = np.roll(np.where(courses.follows[:, None], acting, np.nan), -1, axis=0)
    heading = np.where(np.isinf(courses.gaps[:, None]), acting, acting + LEAD * (onward - acting))
    return np.asarray(np.nan_to_num(STEEPNESS * (heading - 0.5).clip(-0.5, 0.5)) * (courses.held < 0))


def _ranges_in_noise(readings: Readings) -> Floats:
    """Return how far each level moves: infinite if it was set both ways, and 0 if it only scatters."""
    acting = readings.acting
    squares = (np.where(readings.known, readings.values - acting, 0) ** 2).sum(axis=0)
    jitter = np.sqrt(squares / np.maximum(readings.known.sum(axis=0), 1))
    ranges = np.ptp(acting, axis=0) / (jitter + LEAST_JITTER)
    ranges[np.ptp(acting[readings.courses.starts[:-1]], axis=0) > SET_APART] = np.inf
    ranges[_white_noise(readings)] = 0
    return np.asarray(ranges)


def _white_noise(readings: Readings) -> Flags:
    """Find the genes whose readings only scatter about one level. The smoother may take that for movement."""
    courses = readings.courses
    known = readings.known
    values = np.ma.masked_where(~known, courses.levels)
    scores = ((values - values.mean(axis=0)) / values.std(axis=0)).filled(0)
    later = np.flatnonzero(courses.gaps > 0)
    pairs = (known[later] & known[later - 1]).sum(axis=0)
    unrelated = abs((scores[later] * scores[later - 1]).sum(axis=0)) < CHANCE_ERRORS * np.sqrt(pairs)
    one_hump = (scores**4).sum(axis=0) > ONE_HUMP * known.sum(axis=0)
    return np.asarray(unrelated & one_hump & (pairs >= FEWEST_PAIRS) & (courses.held < 0).all(axis=0))
