"""The prior over rules with its figures learnt from the network: sizes, forms, hubs and signs.

Each figure has a hyperprior about its usual value, and is drawn from its posterior given one network.
"""

from typing import NamedTuple

import numpy as np

from satgrn.model import Flags, Floats, Ints
from satgrn.prior.edges import FALLING, RISING, Edges
from satgrn.prior.rule_choices import RuleChoices
from satgrn.prior.trust import draw_trust
from satgrn.prior.usual import ACTIVATING, NESTED_SHARE, OWN_ACTIVATING, SIZES

CONCENTRATIONS = 2.0 ** np.arange(-5, 7)
"""The values that the concentration of a Pólya urn may take: from one colour for all to an even mix."""
EVEN = 50.0
"""A concentration at which earlier draws hardly count."""
USUAL_MIXEDNESS = -0.5 * (np.log(CONCENTRATIONS / 4) / 1.5) ** 2
"""The log-normal hyperprior on how mixed one regulator's signs are. A regulator leans to one sign."""
IDLENESS = 2.0 ** np.arange(0, 6)
"""The factors by which a gene without targets may be rarer than the urn has it."""
MEANS = np.geomspace(0.03, 1.5, 24)
"""The mean numbers of targets that are summed over, as multiples of the network's own."""
FIRMNESS = 12.0
"""How many genes' worth of weight the usual sizes have against this network's own."""
ODD_SIZES = 0.05
"""The share of the genes that have the usual sizes in any case, so that no size dies out."""
SIGN_FIRMNESS = 10.0
"""How many edges' worth of weight the usual signs have."""
FEW_FIRMNESS = 5.0
"""The same for what few genes show: the signs of self-edges, and the forms of wide rules."""
MOST_NESTED = 0.98
"""Some tables are of another form in any network."""
OTHERS_A_SELF_EDGE = 20
"""The beta prior on self-edges counts one for so many other edges, or for the pool if that is smaller."""
REGULATED = 3
"""The beta prior on genes with no regulator counts one of them for so many others."""
THIN_OWN = 0.1
THIN_ACTIVATING = 0.55
"""The shares of self-edges and of activators where they cannot be learnt. Such data are of cells that choose
between fates, which takes more repressors than is usual."""
WIDEST_FORM = 6
"""The most regulators of a table that a chain draws."""
USUAL_EVENNESS = -0.5 * (np.log(CONCENTRATIONS / 4) / 1.5) ** 2
"""The log-normal hyperprior on how evenly the targets are spread over the regulators."""


class Hyperparameters(NamedTuple):
    """What `regulator_odds` reads, and the log prior of each size of regulator set.

    A gene regulates itself with chance `own`, and other regulators are drawn in proportion to
    `evenness` plus their number of targets, times `idleness` if they have none.
    Signs follow a regulator's other signs, less so as `mixedness` grows. The last three are as in Trust.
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
) -> Hyperparameters:
    """Draw them from their posterior, given one network."""
    genes = len(choices.spans)
    pool = _mean_pool(choices)
    own = edges.sources == edges.targets
    by_slope = np.bincount(4 * edges.sources[~own] + edges.slopes[~own], minlength=4 * genes).reshape(-1, 4)
    rising = by_slope[:, RISING]
    falling = by_slope[:, FALLING]
    activating = _draw_share(ACTIVATING, SIGN_FIRMNESS, rising.sum(), falling.sum(), rng)
    own_slopes = np.bincount(edges.slopes[own], minlength=4)
    scores = USUAL_MIXEDNESS - _rises(CONCENTRATIONS, rising + falling)
    scores += _rises(CONCENTRATIONS * activating, rising)
    scores += _rises(CONCENTRATIONS * (1 - activating), falling)
    possible = len(np.unique(choices.pools)) if len(choices.pools) < 4 * genes else genes
    evenness, idleness = _draw_spread(by_slope.sum(axis=1), possible, rng)
    shares = _usual_sizes(choices) if usual_sizes else _draw_sizes(edges, choices, rng)
    return Hyperparameters(
        _log_sizes(shares, pool),
        evenness,
        idleness,
        rng.beta(1 + own.sum(), min(pool, OTHERS_A_SELF_EDGE) + by_slope.sum()),
        activating,
        _draw_share(OWN_ACTIVATING, FEW_FIRMNESS, own_slopes[RISING], own_slopes[FALLING], rng),
        float(CONCENTRATIONS[drawn_by(scores, rng)]),
        *draw_trust(edges, choices, rng),
    )


def usual_hyperparameters(edges: Edges, choices: RuleChoices, rng: np.random.Generator) -> Hyperparameters:
    """For data too thin to show hubs, signs or sizes. Only the trust in the user's prior is learnt."""
    sizes = _log_sizes(_usual_sizes(choices), _mean_pool(choices))
    return Hyperparameters(
        sizes, EVEN, 1.0, THIN_OWN, THIN_ACTIVATING, OWN_ACTIVATING, EVEN, *draw_trust(edges, choices, rng)
    )


def nested_shares(share: float = NESTED_SHARE) -> Floats:
    """By size: the share of nested canalizing tables. Of two regulators, only exclusive-or is not."""
    shares = np.full(WIDEST_FORM + 1, share)
    shares[:2] = 1
    shares[2] = (1 + share) / 2
    return shares


def draw_nested_shares(sizes: Ints, nested: Flags, rng: np.random.Generator) -> Floats:
    """Draw those, given which of a network's rules are nested. Only the wide ones tell."""
    wide = nested[sizes > 2]
    share = _draw_share(NESTED_SHARE, FEW_FIRMNESS, wide.sum(), (~wide).sum(), rng)
    return nested_shares(min(share, MOST_NESTED))


def draw_driven_share(driven: Flags, rng: np.random.Generator) -> float:
    """Draw the share of driven genes among those with no regulator, under an even prior."""
    return float(rng.beta(1 + driven.sum(), 1 + (~driven).sum()))


def drawn_by(scores: Floats, rng: np.random.Generator) -> int:
    """Draw a place in the flattened array, with these log weights."""
    sums = np.exp(scores - scores.max()).cumsum()
    return int(sums.searchsorted(rng.random() * sums[-1]))


def _draw_share(usual: float, firmness: float, hits: int, misses: int, rng: np.random.Generator) -> float:
    return float(rng.beta(firmness * usual + hits, firmness * (1 - usual) + misses))


def _mean_pool(choices: RuleChoices) -> float:
    return max(2.0, float(choices.pool_sizes.sum() / max(1, choices.open.sum())))


def _usual_sizes(choices: RuleChoices) -> Floats:
    """One size more than is allowed is kept, for the chains that try wider rules."""
    shares = SIZES[: choices.widest.max() + 2]
    return np.asarray(shares / shares.sum() + ODD_SIZES * shares)


def _draw_sizes(edges: Edges, choices: RuleChoices, rng: np.random.Generator) -> Floats:
    usual = SIZES[: choices.widest.max() + 2]
    sizes = np.bincount(edges.targets, minlength=len(choices.spans))[choices.open]
    counts = np.bincount(sizes, minlength=len(usual))
    shares = rng.gamma(FIRMNESS * usual + counts)
    shares = shares / shares.sum() + ODD_SIZES * usual
    unregulated = rng.beta(1 + counts[0], REGULATED + counts[1:].sum())
    shares *= (1 - unregulated) / (shares[1:-1].sum() or 1)
    shares[0] = unregulated
    return np.asarray(shares)


def _log_sizes(shares: Floats, pool: float) -> Floats:
    """Each size's share, times the orders in which its regulators can be drawn."""
    sizes = np.arange(len(shares))
    left = np.maximum(1 - np.maximum(sizes - 1, 0) / pool, 1 / pool)
    return np.asarray(np.log(shares) + np.cumsum(np.log(np.maximum(sizes, 1) / left)))


def _draw_spread(degrees: Ints, regulators: int, rng: np.random.Generator) -> tuple[float, float]:
    """Draw the evenness and the idleness. Numbers of targets are negative binomial, with zero made rarer."""
    edges = degrees.sum()
    evenness = CONCENTRATIONS[:, None, None]
    idleness = IDLENESS[:, None]
    means = (edges + 1) / max(regulators, 1) * MEANS
    scores = (_rises(CONCENTRATIONS, degrees) + USUAL_EVENNESS)[:, None, None]
    scores = scores + (degrees > 0).sum() * np.log(idleness) + edges * np.log(means / (evenness + means))
    scores -= regulators * np.log1p(idleness * np.expm1(evenness * np.log1p(means / evenness)))
    even, idle, _ = np.unravel_index(drawn_by(scores, rng), scores.shape)
    return float(CONCENTRATIONS[even]), float(IDLENESS[idle])


def _rises(bases: np.ndarray, counts: Ints) -> Floats:
    """For each base, the sum over the counts of log(base x (base + 1) x ... x (base + count - 1))."""
    beyond = len(counts) - np.cumsum(np.bincount(counts))[:-1]
    return np.asarray(np.log(bases[:, None] + np.arange(len(beyond))) @ beyond)
