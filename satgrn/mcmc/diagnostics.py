"""How far Markov chains can be trusted on each of many yes-or-no questions, such as "is this edge there?".

The definitions are those of Vehtari, Gelman, Simpson, Carpenter and Bürkner (2021), "Rank-normalization,
folding, and localization: an improved R-hat". A variable with two values needs neither ranks nor folding,
since both only move and stretch it.
"""

from typing import NamedTuple

import numpy as np

from satgrn.model import Flags, Floats

FEWEST_CHAINS = 2
"""The halves of one chain share its start, so they cannot show that it is stuck there."""
FEWEST_DRAWS = 4
"""In each chain. Each half needs two for a variance."""
SHORTEST_FOR_LAGS = 10
"""Shorter halves have too few lags to sum, and even stuck chains would seem to give independent draws.
Their error is read from the spread between the chains' means."""


class Diagnostics(NamedTuple):
    """For each variable: split R-hat, the effective sample size, and the standard error of the mean.

    A variable that never changes has an R-hat of 1 and no error. One that differs only between
    chains has an infinite R-hat.
    """

    r_hat: Floats
    effective_draws: Floats
    error: Floats


def diagnose(indicators: Flags) -> Diagnostics:
    """Diagnose an array of variable x chain x draw."""
    length = indicators.shape[2] // 2
    halves = np.concatenate([indicators[..., :length], indicators[..., -length:]], axis=1).astype(np.float32)
    means = halves.mean(axis=2, dtype=float)
    within = (means * (1 - means)).mean(axis=1) * length / (length - 1)
    pooled = within * (length - 1) / length + means.var(axis=1, ddof=1)
    varies = pooled > 0
    with np.errstate(divide="ignore", invalid="ignore"):
        r_hat = np.where(varies, np.sqrt(pooled / within), 1)
    count = halves.shape[1] * length
    effective = np.full(len(halves), float(count))
    if length < SHORTEST_FOR_LAGS:
        between = indicators[varies].mean(axis=2).var(axis=1, ddof=1) / indicators.shape[1]
        effective[varies] = pooled[varies] / np.maximum(between, pooled[varies] / count)
    else:
        covariances = _autocovariances(halves[varies] - means[varies, :, None].astype(np.float32))
        correlations = 1 - (within[varies, None] - covariances) / pooled[varies, None]
        effective[varies] /= np.maximum(_autocorrelation_times(correlations), 1 / np.log10(count))
    share = indicators.mean(axis=(1, 2))
    total = indicators.shape[1] * indicators.shape[2]
    variance = share * (1 - share) * total / (total - 1)
    return Diagnostics(r_hat, effective, np.sqrt(variance / effective))


def _autocovariances(centred: np.ndarray) -> Floats:
    """Variable x lag, averaged over the chains."""
    length = centred.shape[2]
    padded = 1 << (2 * length - 1).bit_length()
    spectrum = np.fft.rfft(centred, padded)
    power = (spectrum.real**2 + spectrum.imag**2).mean(axis=1, dtype=float)
    return np.asarray(np.fft.irfft(power, padded)[:, :length] / length)


def _autocorrelation_times(correlations: Floats) -> Floats:
    """Geyer's initial monotone sequence: sum the pairs of lags while they are positive, and let none rise."""
    correlations[:, 0] = 1
    count = max(1, (correlations.shape[1] - 1) // 2)
    even = correlations[:, 0 : 2 * count : 2]
    pairs = even + correlations[:, 1 : 2 * count : 2]
    ended = pairs <= 0
    ended[:, -1] = True
    end = ended.argmax(axis=1)
    summed = np.minimum.accumulate(pairs, axis=1) * (np.arange(count) < end[:, None])
    variables = np.arange(len(end))
    # The even lag of the pair that ended the sum is still a fair estimate, and lessens the variance.
    last = np.where(pairs[variables, end] >= 0, even[variables, end], np.maximum(even[variables, end], 0))
    return np.asarray(2 * summed.sum(axis=1) - 1 + last)
