"""Noise models: what the data say about each rule once errors are allowed for."""

from satgrn.posterior.estimation import estimate
from satgrn.posterior.model import NoiseModel, mismatch_price

__all__ = ["NoiseModel", "estimate", "mismatch_price"]
