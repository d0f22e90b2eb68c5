"""The prior on the noise rate, which is the share of the values that are wrong."""

import math

import numpy as np

from satgrn.model import Floats

WRONG = 0.6
RIGHT = 12.0
"""The counts of its beta distribution. It is wide, since a curated table of states may have no wrong value at
all, while binarised measurements often have 15%."""
RATES = np.geomspace(0.001, 0.45, 96)
"""The rates among which a fit chooses. At a half, the data would say nothing."""


def log_shares(rates: Floats) -> Floats:
    """The log prior, up to a constant, of each of these rates on a geometric grid."""
    return np.asarray(WRONG * np.log(rates) + (RIGHT - 1) * np.log1p(-rates))


def cost_of(wrong: float, values: float) -> float:
    """Minus the log chance that just these of the values are wrong, with the rate summed out."""
    return _log_beta(WRONG, RIGHT) - _log_beta(WRONG + wrong, RIGHT + max(0, values - wrong))


def expected_rate(wrong: float, values: float) -> float:
    """The mean of the rate, once so many of the values are known to be wrong."""
    return (WRONG + wrong) / (WRONG + RIGHT + max(wrong, values))


def _log_beta(hits: float, misses: float) -> float:
    return math.lgamma(hits) + math.lgamma(misses) - math.lgamma(hits + misses)
