"""CLR (Faith et al. 2007): judge a pair's mutual information against each of its genes' other values."""

import numpy as np

from satgrn.methods.pairs import Choice, Pairs
from satgrn.methods.relnet import information_matrix, strongest_pairs
from satgrn.model import Floats
from satgrn.runtime.run import Run

FLAT = 1e-12


def clr(
    pairs: Pairs, _: Run, *, min_score: float | None = None, top: int | None = None, same_time: bool = False
) -> Choice:
    return strongest_pairs(
        pairs, relatedness(information_matrix(pairs, same_time)), min_score, top, same_time
    )


def relatedness(information: Floats) -> Floats:
    """sqrt(z^2 + z^2), of the z-scores within the regulator's row and the target's column."""
    return np.hypot(_standing_out(information), _standing_out(information.T).T)


def _standing_out(information: Floats) -> Floats:
    above = np.maximum(0, information - information.mean(axis=1, keepdims=True))
    spread = information.std(axis=1, keepdims=True)
    return np.asarray(above / np.where(spread < FLAT, np.inf, spread))
