"""A noise model after it has been fitted to the data."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from satgrn.candidates.costs import Costs
from satgrn.candidates.rule_prior import UNITS_PER_NAT, RulePrior
from satgrn.model import Dataset, Network, Sign

SignedEdges = Mapping[tuple[int, int], tuple[float, Sign]]
"""The probability and the likeliest sign of each (source, target) that is not negligible."""


@dataclass(frozen=True, eq=False)
class NoiseModel:
    """`filled` has each empty cell at its likeliest value. `draw(count, rng)` gives posterior networks."""

    rate: float
    update: str
    lag: int
    rule_prior: RulePrior
    costs: Costs
    support: SignedEdges
    notes: tuple[str, ...]
    filled: Dataset
    draw: Callable[[int, "np.random.Generator"], list[Network]]


def mismatch_price(rate: float) -> int:
    """The log-odds against one wrong value."""
    rate = max(rate, 1e-9)
    return max(1, round(UNITS_PER_NAT * math.log((1 - rate) / rate)))
