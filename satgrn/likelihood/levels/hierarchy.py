"""The priors that the genes share, learnt by expectation-maximisation from all genes' sums.

They are the numbers of regulators, each regulator's share of the targets, its signs and how its activity
shows, the trust in the user's prior, and the kinetics.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from math import factorial
from typing import NamedTuple

import numpy as np

from satgrn.likelihood.levels.tables import WIDEST
from satgrn.likelihood.levels.target import DRIVES, KINETICS, RATES
from satgrn.model import Floats, Ints
from satgrn.prior.learnt import CONCENTRATIONS, FIRMNESS, SIGN_FIRMNESS
from satgrn.prior.usual import ACTIVATING, SIZES, TRUST

UNREGULATED = 0.25
"""The share of the measured genes that are expected to have no measured regulator."""
USUAL_SIZES = np.append(UNREGULATED, (1 - UNREGULATED) * SIZES[1 : WIDEST + 1] / SIZES[1 : WIDEST + 1].sum())
ORDERS = np.log([factorial(size) for size in range(WIDEST + 1)])
"""The orders in which a set's regulators can be drawn."""
USUAL_EVENNESS = 8.0
"""The targets that each regulator is credited with beforehand. The fewer, the more hubs stand out."""
OWN_SIGNS = 4.0
"""How many edges' worth of weight the whole network's signs have against one regulator's own."""
OWN_KINDS = 20.0
"""The same for how an activity shows."""
USUAL_KINDS = 4.0
"""How many edges' worth of weight the usual ways in which it shows have against this network's."""
USUAL_KINETICS = 2.0
"""How many genes' worth of weight each value of each kinetic parameter has beforehand."""
HUB_ROUNDS = 24
"""Among many genes, hubs stand out only after a dozen passes. These cheap rounds stand in for them."""
TRUST_FIRMNESS = 4.0
"""How many edges' worth of weight the usual trust in a prior has."""


class Tally(NamedTuple):
    """What one gene's sum says, for its regulators that matter.

    `signs` is regulator x sign: the chance of that edge. `kinds` is regulator x causal kind, and sums to the
    same. `chances` are their shares of all targets, as the sum took them.
    `from_prior` is the number of regulators that are expected to come from its rows in the prior.
    """

    regulators: Ints
    signs: Floats
    kinds: Floats
    chances: Floats
    sizes: Floats
    from_prior: float
    advised: bool


@dataclass(frozen=True, eq=False)
class Hierarchy:
    """By regulator: its `known` targets in the prior, those expected by sign, and the same by kind of input.

    Each gene's own `tallies` are taken out again before it is summed anew.
    """

    known: Floats
    signs: Floats
    kinds: Floats
    usual_kinds: Floats
    sizes: Floats = field(default_factory=USUAL_SIZES.copy)
    evenness: float = USUAL_EVENNESS
    activating: float = ACTIVATING
    trust: float = TRUST
    tallies: Mapping[int, Tally] = field(default_factory=dict)
    least_evenness: float = 0

    @classmethod
    def of(cls, known: Floats, kinds: Floats) -> "Hierarchy":
        """`kinds` is gene x causal kind, with the weights of `Inputs`."""
        usual = kinds / kinds.sum(axis=1, keepdims=True)
        return cls(known, np.zeros((len(known), 3)), np.zeros(kinds.shape), usual)

    def learnt(self, tallies: Mapping[int, Tally], weights: Floats, possible: Ints) -> "Hierarchy":
        """Return the priors that these sums speak for. The `possible` genes may be regulators."""
        tallies = self._ahead(tallies, possible)
        fresh = Hierarchy.of(self.known, weights)
        signs = fresh.signs
        kinds = fresh.kinds
        sizes = FIRMNESS * USUAL_SIZES
        for tally in tallies.values():
            signs[tally.regulators] += tally.signs
            kinds[tally.regulators] += tally.kinds
            sizes += tally.sizes
        targets = signs.sum(axis=1)
        usual = fresh.usual_kinds
        beforehand = USUAL_KINDS * usual.mean(axis=0) + np.finfo(float).eps
        usual = usual * (kinds.sum(axis=0) + beforehand) / (targets @ usual + beforehand)
        advised = [tally for tally in tallies.values() if tally.advised]
        trusted = TRUST_FIRMNESS * TRUST + sum(tally.from_prior for tally in advised)
        return replace(
            fresh,
            usual_kinds=usual / usual.sum(axis=1, keepdims=True),
            sizes=sizes / sizes.sum(),
            evenness=evenness_of(targets[possible], self.least_evenness),
            least_evenness=self.least_evenness,
            activating=(signs[:, 0].sum() + SIGN_FIRMNESS * ACTIVATING) / (targets.sum() + SIGN_FIRMNESS),
            trust=trusted / (TRUST_FIRMNESS + sum(tally.signs.sum() for tally in advised)),
            tallies=tallies,
        )

    def _ahead(self, tallies: Mapping[int, Tally], possible: Ints) -> Mapping[int, Tally]:
        """Move each gene's edges as further passes would, towards the regulators that the others favour."""
        if not tallies:
            return tallies
        counts = [len(tally.regulators) for tally in tallies.values()]
        genes = np.repeat(np.arange(len(counts)), counts)
        sources = np.concatenate([tally.regulators for tally in tallies.values()])
        found = np.concatenate([tally.signs.sum(axis=1) for tally in tallies.values()])
        used = np.concatenate([tally.chances for tally in tallies.values()])
        expected = np.bincount(genes, found)[genes]
        moved = found
        for _ in range(HUB_ROUNDS):
            targets = np.bincount(sources, moved, len(self.known)).astype(float)
            weights = evenness_of(targets[possible], self.least_evenness) + self.known + targets
            gain = np.maximum(weights[sources] - moved, 0) / weights[possible].sum() / used
            moved = found * gain / (1 + found * (gain - 1))
            moved = np.minimum(moved * expected / np.bincount(genes, moved)[genes], 1)
        factors = np.split((moved / found)[:, None], np.cumsum(counts)[:-1])
        return {
            gene: tally._replace(signs=tally.signs * factor, kinds=tally.kinds * factor)
            for (gene, tally), factor in zip(tallies.items(), factors, strict=True)
        }

    @property
    def popularity(self) -> Floats:
        """Each regulator's weight, counting all genes' edges."""
        return np.asarray(self.evenness + self.known + self.signs.sum(axis=1))

    def log_sizes(self, widest: int) -> Floats:
        return np.asarray(np.log(self.sizes) + ORDERS)[: widest + 1]

    def without(self, gene: int, regulators: Ints) -> tuple[Floats, Floats, Floats]:
        """Return some regulators' weights, chances of activating and shares of kinds, as other genes show."""
        signs = self.signs[regulators]
        kinds = self.kinds[regulators]
        if own := self.tallies.get(gene):
            _, ours, theirs = np.intersect1d(regulators, own.regulators, True, return_indices=True)
            signs[ours] -= own.signs[theirs]
            kinds[ours] -= own.kinds[theirs]
        targets = signs.sum(axis=1).clip(0)
        activating = (signs[:, 0].clip(0) + OWN_SIGNS * self.activating) / (targets + OWN_SIGNS)
        kinds = kinds.clip(0) + OWN_KINDS * self.usual_kinds[regulators]
        weights = self.evenness + self.known[regulators] + targets
        return weights, activating, kinds / kinds.sum(axis=1, keepdims=True)


def kinetics_prior(posteriors: Floats) -> Floats:
    """Return the log prior of each of the KINETICS, from gene x setting. Its parameters are independent."""
    counts = posteriors.reshape(-1, len(KINETICS)).sum(axis=0).reshape(-1, len(RATES), len(DRIVES))
    margins = [counts.sum(axis=others) + USUAL_KINETICS for others in ((1, 2), (0, 2), (0, 1))]
    return np.asarray(np.log(np.einsum("a,b,c->abc", *(each / each.sum() for each in margins))).ravel())


def evenness_of(targets: Floats, least: float) -> float:
    """Find the likeliest concentration of a Pólya urn that gave so many targets, or the `least` one."""
    from scipy.special import gammaln

    if not len(targets):
        return max(USUAL_EVENNESS, least)
    # A regulator that is expected to have half a target has none, or one or more (Teh et al. 2008).
    any_target = np.maximum(-np.expm1(-targets), np.finfo(float).tiny)
    scores = (
        gammaln(CONCENTRATIONS[:, None] + targets / any_target) - gammaln(CONCENTRATIONS[:, None])
    ) @ any_target
    scores += gammaln(CONCENTRATIONS * len(targets)) - gammaln(CONCENTRATIONS * len(targets) + targets.sum())
    scores -= np.log(CONCENTRATIONS / USUAL_EVENNESS) ** 2 / 2
    return max(float(CONCENTRATIONS[scores.argmax()]), least)
