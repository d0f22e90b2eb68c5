"""What the single cells of a screen say of each edge, beyond their pools.

The pools show which rule fits, on a scale that is each gene's own. The cells add a yardstick, which is how
much they differ under one condition. A regulator's weight, before its rules are fitted, is multiplied by

    (effect² + USUAL_EFFECT²) x (partial correlation² + USUAL_CORRELATION²)

with each factor taken relative to that of a usual pair. The effect is that of perturbing the regulator, in
standard deviations between cells. The correlation is within pools, given all other genes.

Pools cannot tell a chain A -> M -> T from A -> M and A -> T, unless M was perturbed too. The cells can: in a
chain, T varies with M and M with A, but T not with A once M is known. M is then a *mediator*,
and is credited with its share of A's effect on T.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from satgrn.likelihood.levels.resting import STANDS_OUT
from satgrn.model import Dataset, Flags, Floats, Ints
from satgrn.model.cells import Effect
from satgrn.prior.usual import UNDIRECTED

USUAL_EFFECT = 0.1
"""A perturbation moves most genes by about this much, through growth or stress."""
TELLING_EFFECT = 2.0
"""An effect speaks for an edge if it is more than so many times a usual one, and else against it."""
USUAL_CORRELATION = 0.03
"""Counts are so noisy, and mRNA shows activity so poorly, that a real edge may have next to none."""
UNPERTURBED = 0.1
"""The first factor of a gene that a screen did not perturb. Screens aim at likely regulators."""
MOST_FAVOUR = 10.0
"""The most by which the cells raise the chances of all of a gene's regulators together."""


class CellEvidence(NamedTuple):
    """Regulator x target: the factors on an edge's prior chance, and on its odds against a companion."""

    weights: Floats
    cause_odds: Floats

    @classmethod
    def of(cls, data: Dataset, perturbed: Flags, proposed: Flags) -> "CellEvidence | None":
        """Return None if the samples are no pools of cells.

        The user has `proposed` some genes as regulators, as much as those that were `perturbed`.
        """
        if data.pooled is None:
            return None
        read = len(data.pooled.covariance)
        correlations = partial_correlations(data.pooled.covariance, data.pooled.freedom)
        correlations = _beyond_chance(correlations, data.pooled.freedom**-0.5)
        effects = _Effects.of(data, perturbed, correlations)

        telling = TELLING_EFFECT**2 * _usual(effects.whole + USUAL_EFFECT**2)
        by_effect = np.nan_to_num((effects.direct + USUAL_EFFECT**2) / telling, nan=1)
        if perturbed.any():
            by_effect[~perturbed & ~proposed] = UNPERTURBED
        by_effect += effects.passed_on / telling

        ties = np.full(by_effect.shape, np.nan)
        ties[:read, :read] = correlations**2 + USUAL_CORRELATION**2
        # A perturbation moves its gene further than cells differ, so a target would follow at least as far.
        followed = effects.whole + effects.passed_on + USUAL_CORRELATION**2
        borne_out = np.fmin(followed / ties, 1)
        weights = by_effect * borne_out * np.nan_to_num(ties / _usual(ties), nan=1)

        cause_odds = np.where(perturbed[:, None], borne_out, _mediator_odds(effects.shares))
        np.fill_diagonal(weights, 1)
        np.fill_diagonal(cause_odds, 1)
        return cls(weights, cause_odds)

    def favour(self, regulators: Ints, gene: int, chances: Floats) -> Floats:
        """Return the factors on these `chances` of a gene's regulators.

        Every gene of a cascade has a large effect on its end, but all tell of one path. So beyond a point the
        weights only rank the regulators, or all would join one rule. That takes no one below its own chance.
        """
        weights = self.weights[regulators, gene]
        excess = max(chances @ weights / MOST_FAVOUR, 1)
        return np.asarray(np.maximum(weights / excess, np.minimum(weights, 1)))


def partial_correlations(covariance: Floats, freedom: int) -> Floats:
    """With few cells for their genes, the correlations are shrunk, or the inverse would be noise."""
    spreads = np.sqrt(np.where(covariance.diagonal() > 0, covariance.diagonal(), 1))
    correlations = covariance / np.outer(spreads, spreads)
    np.fill_diagonal(correlations, 1 + len(spreads) / freedom)
    inverse = np.linalg.inv(correlations)
    return np.asarray(-inverse / np.sqrt(np.outer(inverse.diagonal(), inverse.diagonal())))


class _Effects(NamedTuple):
    """Regulator x target: the largest of each figure, over the perturbations.

    The squared effect of perturbing the regulator is `whole`, or `direct` without the mediators' shares. Both
    are NaN where there is none. A mediator has `shares` of others' effects, whose squares are `passed_on`.
    """

    whole: Floats
    direct: Floats
    shares: Floats
    passed_on: Floats

    @classmethod
    def of(cls, data: Dataset, perturbed: Flags, correlations: Floats) -> "_Effects":
        shape = (len(data.genes),) * 2
        read = len(correlations)
        found = cls(np.full(shape, np.nan), np.full(shape, np.nan), np.zeros(shape), np.zeros(shape))
        for gene, value, effect in _contrasts(data, perturbed):
            sizes = _beyond_chance(*effect)
            direct = sizes**2
            if gene < read:
                moved = np.setdiff1d(np.flatnonzero(sizes), [gene])
                pairs = np.ix_(moved, moved)
                # A gene that is lowered takes along those with which it rises and falls.
                with_source = correlations[gene, moved] * (1 if value else -1)
                shares = _mediated_shares(sizes[moved], with_source, correlations[pairs])
                direct[moved] *= (1 - shares.sum(axis=0)) ** 2
                found.shares[pairs] = np.maximum(found.shares[pairs], shares)
                found.passed_on[pairs] = np.maximum(found.passed_on[pairs], (shares * sizes[moved]) ** 2)
            found.whole[gene, :read] = np.fmax(found.whole[gene, :read], sizes**2)
            found.direct[gene, :read] = np.fmax(found.direct[gene, :read], direct)
        return found


def _mediated_shares(sizes: Floats, with_source: Floats, correlations: Floats) -> Floats:
    """Return mediator x target: the share of a perturbation's effect on the target that goes that way.

    The genes were moved by these `sizes`. They have `correlations`, and those `with_source`, the perturbed
    gene, whose sign is turned if that was lowered. A detour counts by how far its weaker link exceeds the
    direct one, and less if the mediator has moved less than the target.
    """
    signs = np.sign(sizes)
    weaker = np.minimum((with_source * signs)[:, None], correlations * np.outer(signs, signs))
    detours = np.maximum(weaker - abs(with_source), 0) * np.minimum(abs(sizes[:, None] / sizes), 1)
    direct = abs(with_source) + USUAL_CORRELATION
    return np.asarray(detours**2 / (direct**2 + (detours**2).sum(axis=0)))


def _mediator_odds(shares: Floats) -> Floats:
    """A mediator is a cause for its share, and for the rest as often as any gene that varies with another."""
    return np.asarray(1 + shares / (1 - shares) / UNDIRECTED)


def _contrasts(data: Dataset, perturbed: Flags) -> Iterator[tuple[int, int, Effect]]:
    """Yield a perturbed gene, its value and its effect, for each perturbation that shows that.

    In a combination, it is what the gene adds to the rest. If the rest was not tried, the whole effect stands
    in, unless a perturbation of fewer genes has this one.
    """
    assert data.pooled
    # Some series may have been hidden from the fit, and their cells must be too.
    tried = {frozenset(series.perturbation.items()) for series in data.series}
    effects = {held: effect for held, effect in data.pooled.effects.items() if held in tried}
    fewest: dict[str, int] = {}
    for held in sorted(effects, key=len):
        effect = effects[held]
        for name, value in held:
            gene = data.positions[name]
            if not perturbed[gene]:
                continue
            is_simplest = fewest.setdefault(name, len(held)) == len(held)
            if len(held) > 1 and (rest := effects.get(held - {(name, value)})):
                yield gene, value, Effect(effect.sizes - rest.sizes, np.hypot(effect.errors, rest.errors))
            elif is_simplest:
                yield gene, value, effect


def _beyond_chance(values: Floats, errors: Floats | float) -> Floats:
    """Among so many pairs, some would stand out by chance if only the usual error were taken off."""
    return np.asarray(np.sign(values) * np.sqrt(np.maximum(values**2 - (STANDS_OUT * errors) ** 2, 0)))


def _usual(pairs: Floats) -> float:
    """Return the geometric mean over the pairs of two genes that are not NaN. A few edges hardly move it."""
    known = np.isfinite(pairs) & ~np.eye(len(pairs), dtype=bool)
    return float(np.exp(np.log(pairs[known]).mean())) if known.any() else 1.0
