"""One network's edges, as the priors count them."""

from typing import NamedTuple

from satgrn.model import Ints

RISING = 1
FALLING = 2


class Edges(NamedTuple):
    """A slope is RISING, FALLING or their sum."""

    sources: Ints
    targets: Ints
    slopes: Ints
