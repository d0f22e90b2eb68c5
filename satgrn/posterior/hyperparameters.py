"""The hyperparameters, learnt with its rules: sizes, hubs, signs, and how far the prior is right."""

from typing import NamedTuple

import numpy as np

from satgrn.candidates.default_prior import RIGHT_SIGN, SIZES
from satgrn.model import Floats, Ints
from satgrn.posterior.rule_choices import RuleChoices

RISING, FALLING = 1, 2
CONCENTRATIONS = 2.0 ** np.arange(-5, 7)
USUAL_CONCENTRATIONS = -0.5 * (np.log(CONCENTRATIONS / 4) / 1.5) ** 2
IDLENESS = 2.0 ** np.arange(0, 6)
MEANS = np.geomspace(0.03, 1.5, 24)
UNREGULATED, REGULATED = 1, (3, 12)
"""The beta prior on the share of genes that have no regulator. It guards against chance likeness, which is a
risk of few series, so its second count is that of the unperturbed courses, within these bounds."""
EVEN = 50.0
FIRMNESS = 12.0
"""How many genes' worth of weight the usual values have against this network's own."""


class Edges(NamedTuple):
    """One network's edges. A slope is RISING, FALLING or their sum."""

    sources: Ints
    targets: Ints
    slopes: Ints


class Hubs(NamedTuple):
    """A log-normal hyperprior on the evenness, and whether nearly every gene may have a target."""

    evenness: float
    spread: float
    closed: bool


LOGICAL = Hubs(4, 1.5, closed=True)
TRANSCRIPTS = Hubs(0.3, 1, closed=False)
"""Among measured transcripts, a few regulators mostly have all the targets."""
SCREEN = Hubs(16, 1, closed=False)
"""Here hubs need evidence, or the perturbed genes, which move first, would draw all edges to them."""


class Hyperparameters(NamedTuple):
    """What `regulator_odds` reads, and the log prior of each size of regulator set.

    A gene regulates itself with chance `own`, and other regulators are drawn in proportion to
    `evenness` plus their number of targets, times `idleness` if they have none.
    Signs follow a regulator's other signs, less so as
    `mixedness` grows. A gene with likely rows has each regulator's chance multiplied by `unlisted`,
    and by `boosts` too if it is listed. `agreement` is the chance of + that a row suggests.
    """

    sizes: Floats
    evenness: float
    idleness: float
    own: float
    activating: float
    own_activating: float
    mixedness: float
    unlisted: float
    boosts: Floats
    agreement: Floats


def draw_hyperparameters(
    edges: Edges,
    choices: RuleChoices,
    rng: np.random.Generator,
    usual_sizes: bool,
    hubs: Hubs,
    courses: int = 0,
) -> Hyperparameters:
    """A draw from their posterior, given one network."""
    genes, pool, sizes = len(choices.spans), _mean_pool(choices), np.arange(choices.widest.max() + 2)
    counts = np.bincount(np.bincount(edges.targets, minlength=genes)[choices.open], minlength=len(sizes))
    shares = SIZES[sizes] if usual_sizes else rng.gamma(FIRMNESS * SIZES[sizes] + counts)
    shares = shares / shares.sum() + 0.05 * SIZES[sizes]
    if not usual_sizes:
        unregulated = rng.beta(UNREGULATED + counts[0], np.clip(courses, *REGULATED) + counts[1:].sum())
        shares *= (1 - unregulated) / (shares[1:-1].sum() or 1)
        shares[0] = unregulated
    own, rising, falling = edges.sources == edges.targets, edges.slopes == RISING, edges.slopes == FALLING
    activating = rng.beta(7 + (rising & ~own).sum(), 3 + (falling & ~own).sum())
    degrees, ups, downs = (
        np.bincount(edges.sources[~own & kind], minlength=genes) for kind in (True, rising, falling)
    )
    possible = len(np.unique(choices.pools)) if len(choices.pools) < 4 * genes else genes
    mixedness = _rises(CONCENTRATIONS * activating, ups) + _rises(CONCENTRATIONS * (1 - activating), downs)
    mixedness -= _rises(CONCENTRATIONS, ups + downs)
    evenness, idleness = _spread(degrees, possible, hubs, rng)
    return Hyperparameters(
        _log_sizes(shares, pool),
        evenness,
        idleness,
        rng.beta(1 + own.sum(), min(pool, 20) + (~own).sum()),
        activating,
        rng.beta(4 + (rising & own).sum(), 1 + (falling & own).sum()),
        _pick(mixedness + USUAL_CONCENTRATIONS, rng),
        *_trust(edges, choices, rng),
    )


def usual_hyperparameters(edges: Edges, choices: RuleChoices, rng: np.random.Generator) -> Hyperparameters:
    """For data too thin to show hubs, signs or sizes. Only the trust in the prior is learnt."""
    shares = SIZES[: choices.widest.max() + 2]
    sizes = _log_sizes(shares / shares.sum() + 0.05 * shares, _mean_pool(choices))
    return Hyperparameters(sizes, EVEN, 1.0, 0.1, 0.55, 0.8, EVEN, *_trust(edges, choices, rng))


def _mean_pool(choices: RuleChoices) -> float:
    return max(2.0, float(choices.pool_sizes.sum() / max(1, choices.open.sum())))


def _log_sizes(shares: Floats, pool: float) -> Floats:
    """Each size's share, times the orders in which its regulators can be drawn."""
    sizes = np.arange(len(shares))
    orders = np.log(np.maximum(sizes, 1) / np.maximum(1 - np.maximum(sizes - 1, 0) / pool, 1 / pool))
    return np.asarray(np.log(shares) + np.cumsum(orders))


def _spread(degrees: Ints, regulators: int, hubs: Hubs, rng: np.random.Generator) -> tuple[float, float]:
    """Numbers of targets are negative binomial, with zero made `idleness` times rarer."""
    edges, evenness = degrees.sum(), CONCENTRATIONS[:, None, None]
    idleness = IDLENESS[: None if hubs.closed else 1, None]
    means = (edges + 1) / max(regulators, 1) * MEANS
    usual = -0.5 * (np.log(CONCENTRATIONS / hubs.evenness) / hubs.spread) ** 2
    scores = (_rises(CONCENTRATIONS, degrees) + usual)[:, None, None]
    scores = scores + (degrees > 0).sum() * np.log(idleness) + edges * np.log(means / (evenness + means))
    scores -= regulators * np.log1p(idleness * np.expm1(evenness * np.log1p(means / evenness)))
    even, idle, _ = np.unravel_index(np.argmax(scores + rng.gumbel(size=scores.shape)), scores.shape)
    return float(CONCENTRATIONS[even]), float(IDLENESS[idle])


def _trust(edges: Edges, choices: RuleChoices, rng: np.random.Generator) -> tuple[float, Floats, Floats]:
    """The prior is a witness that lists a true edge with one chance and a false edge with another."""
    genes, rows = len(choices.spans), choices.advising
    if not len(rows):
        return 1.0, np.zeros(0), np.zeros(0)
    keys, wanted = choices.targets * genes + choices.sources, edges.targets * genes + edges.sources
    at = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
    hit = (keys[at] == wanted) & rows[at]
    signed = hit & (choices.signs[at] != 0) & ~choices.binding[at]
    agreeing = (signed & (edges.slopes == np.where(choices.signs[at] > 0, RISING, FALLING))).sum()
    right = np.clip(
        rng.beta(10 * RIGHT_SIGN + agreeing, 10 * (1 - RIGHT_SIGN) + signed.sum() - agreeing), 0.5, 0.99
    )
    agreement: np.ndarray = 0.5 + choices.signs * np.where(choices.binding, 0.5, right - 0.5)
    if not rows.any():
        return 1.0, np.ones(len(rows)), agreement
    true = max(hit.sum(), choices.advised[edges.targets].sum() - choices.fixed[choices.advised].sum())
    false = (choices.pool_sizes - choices.fixed)[choices.advised].sum() - true
    mistaken = np.clip((rows.sum() - hit.sum() + 0.5) / (false + 1), 1e-6, 0.999)
    recall = np.clip(rng.beta(2 + hit.sum(), 2 + true - hit.sum()), mistaken, max(0.98, mistaken))
    unlisted = (1 - recall) / (1 - mistaken)
    weights = (choices.weights + 0.01) / (choices.weights[rows].mean() + 0.01)
    boosts = weights if mistaken > 0.9 else 1 + weights * (recall / mistaken / unlisted - 1)
    return float(unlisted), np.where(rows, boosts, 1.0), agreement


def _rises(bases: np.ndarray, counts: Ints) -> Floats:
    """For each base, the sum over the counts of log(base x (base + 1) x ... x (base + count - 1))."""
    beyond = len(counts) - np.cumsum(np.bincount(counts))[:-1]
    return np.asarray(np.log(bases[:, None] + np.arange(len(beyond))) @ beyond)


def _pick(scores: Floats, rng: np.random.Generator) -> float:
    return float(CONCENTRATIONS[np.argmax(scores + rng.gumbel(size=len(scores)))])
