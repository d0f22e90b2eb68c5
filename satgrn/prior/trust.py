"""How far the user's prior is right. It is a witness that lists true edges, and some false ones too."""

from typing import NamedTuple

import numpy as np

from satgrn.model import Flags, Floats, Ints
from satgrn.prior.edges import FALLING, RISING, Edges
from satgrn.prior.rule_choices import RuleChoices
from satgrn.prior.usual import RIGHT_SIGN

SIGN_FIRMNESS = 10
"""How many edges' worth of weight the usual share of right signs has."""
MOST_RIGHT = 0.99
"""No list is taken to be flawless, in its signs or in the true edges that it holds."""
RECALL_PRIOR = 2
"""Both counts of the beta prior on the share of the true edges that are listed."""
NEARLY_ALL = 0.9
"""A prior that lists this share of all possible edges says nothing by listing one. Its weights still do."""
LEAST_WEIGHT = 0.01
"""Added to each row's weight, so that a weight of 0 does not rule its edge out."""


class Trust(NamedTuple):
    """A gene with likely rows has each regulator's chance multiplied by `unlisted`.

    If it is listed, it is multiplied by its row's `boosts` too. `agreement` is each row's chance of a +.
    """

    unlisted: float
    boosts: Floats
    agreement: Floats


def draw_trust(edges: Edges, choices: RuleChoices, rng: np.random.Generator) -> Trust:
    """Draw it from its posterior, given one network. A poor prior loses its pull, and never pushes."""
    advising = choices.advising
    if not len(advising):
        return Trust(1.0, np.zeros(0), np.zeros(0))
    genes = len(choices.spans)
    keys = choices.targets * genes + choices.sources
    wanted = edges.targets * genes + edges.sources
    rows = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
    listed = (keys[rows] == wanted) & advising[rows]
    agreement = _draw_agreement(edges, rows, listed, choices, rng)
    if not advising.any():
        return Trust(1.0, np.ones(len(advising)), agreement)
    hits = listed.sum()
    true = max(hits, choices.advised[edges.targets].sum() - choices.fixed[choices.advised].sum())
    false = (choices.pool_sizes - choices.fixed)[choices.advised].sum() - true
    mistaken = np.clip((advising.sum() - hits + 0.5) / (false + 1), 1e-6, 0.999)
    recall = rng.beta(RECALL_PRIOR + hits, RECALL_PRIOR + true - hits)
    recall = max(min(recall, MOST_RIGHT), mistaken)
    unlisted = (1 - recall) / (1 - mistaken)
    weights = (choices.weights + LEAST_WEIGHT) / (choices.weights[advising].mean() + LEAST_WEIGHT)
    boosts = weights if mistaken > NEARLY_ALL else 1 + weights * (recall / mistaken / unlisted - 1)
    return Trust(float(unlisted), np.where(advising, boosts, 1.0), agreement)


def _draw_agreement(
    edges: Edges, rows: Ints, listed: Flags, choices: RuleChoices, rng: np.random.Generator
) -> Floats:
    signed = listed & (choices.signs[rows] != 0) & ~choices.binding[rows]
    agreeing = (signed & (edges.slopes == np.where(choices.signs[rows] > 0, RISING, FALLING))).sum()
    right = rng.beta(
        SIGN_FIRMNESS * RIGHT_SIGN + agreeing, SIGN_FIRMNESS * (1 - RIGHT_SIGN) + signed.sum() - agreeing
    )
    right = np.clip(right, 0.5, MOST_RIGHT)
    return np.asarray(0.5 + choices.signs * np.where(choices.binding, 0.5, right - 0.5))
