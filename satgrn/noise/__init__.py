"""Noise models: what the data say about each rule once errors are allowed for."""

from satgrn.noise.estimation import estimate
from satgrn.noise.model import NoiseModel, mismatch_price

__all__ = ["NoiseModel", "estimate", "mismatch_price"]
