"""The mean and the interval of a shift, where the gene may instead be switched on or off."""

from typing import NamedTuple

import numpy as np

from satgrn.model import Floats

TAIL = 0.05
"""The chance of a shift below its interval, and that of one above it."""
NEGLIGIBLE = 0.005
"""A smaller chance of a switch does not move an interval noticeably."""
HALVINGS = 12
"""Of the bracket around a quantile, which is then known to a four-thousandth of it."""
FAR = 2.0
"""In standard deviations. No part of a mixture has as much as a TAIL beyond that."""


class Spread(NamedTuple):
    """Normal on each side of its `centre`, with one standard deviation `below` it and another `above`."""

    centre: Floats
    below: Floats
    above: Floats

    @property
    def interval(self) -> list[Floats]:
        from scipy.special import ndtri

        reach = -float(ndtri(TAIL))
        return [self.centre - reach * self.below, self.centre + reach * self.above]

    def loss(self, measured: Floats) -> Floats:
        """Return the interval score: its width, and a price for each miss (Gneiting and Raftery 2007)."""
        low, high = self.interval
        return np.asarray(
            high - low + (np.maximum(low - measured, 0) + np.maximum(measured - high, 0)) / TAIL
        )


def with_switches(
    spread: Spread, up: Floats, down: Floats, on: Floats, off: Floats, landing: Floats
) -> tuple[Floats, Floats, Floats]:
    """Return the mean and both ends of the interval.

    With the chances `up` and `down`, a gene instead has its shift `on` or `off`, give or take `landing`.
    """
    from scipy.special import ndtr

    centre = spread.centre
    # A gene that its measured parts have already taken further stays there.
    on = np.maximum(on.astype(centre.dtype), centre)
    off = np.minimum(off.astype(centre.dtype), centre)
    mean = centre + up * (on - centre) + down * (off - centre)
    ends = spread.interval
    mixed = np.nonzero(up + down > NEGLIGIBLE)
    own = Spread._make(each[mixed] for each in spread)
    up, down, on, off = (each[mixed] for each in (up, down, on, off))
    landing = landing.astype(centre.dtype)[mixed[1]]
    for end, share in zip(ends, (TAIL, 1 - TAIL), strict=True):
        low = np.minimum(own.centre - FAR * own.below, off - FAR * landing)
        width = np.maximum(own.centre + FAR * own.above, on + FAR * landing) - low
        for _ in range(HALVINGS):
            width /= 2
            middle = low + width
            beyond = middle - own.centre
            mass = (1 - up - down) * ndtr(beyond / np.where(beyond < 0, own.below, own.above))
            mass += up * ndtr((middle - on) / landing) + down * ndtr((middle - off) / landing)
            low += width * (mass < share)
        end[mixed] = low + width / 2
    return mean, np.minimum(ends[0], mean), np.maximum(ends[1], mean)
