"""What the single cells of a screen say of each edge, beyond their pools.

The pools show which rule fits, on a scale that is each gene's own. The cells add a yardstick, which is how
much they differ under one condition. A regulator's weight, before its rules are fitted, is multiplied by

    (effect² + USUAL_EFFECT²) x (|partial correlation| + USUAL_CORRELATION)

with each factor divided by its mean over all pairs. The effect is that of perturbing the regulator, in
standard deviations between cells. The correlation is within pools, given all other genes.
"""

import numpy as np

from satgrn.model import Dataset, Flags, Floats

USUAL_EFFECT = 0.1
"""A perturbation moves most genes by about this much, through growth or stress."""
USUAL_CORRELATION = 0.03
"""Counts are so noisy, and mRNA shows activity so poorly, that a real edge may have next to none."""
UNPERTURBED = 0.1
"""The first factor of a gene that a screen did not perturb. Screens aim at likely regulators."""


def edge_weights(data: Dataset, perturbed: Flags, proposed: Flags) -> Floats | None:
    """Return regulator x target, or None if the samples are no pools of cells.

    The user has `proposed` some genes as regulators, as much as those that were `perturbed`.
    """
    if data.pooled is None:
        return None
    effects = _relative(_squared_effects(data, perturbed) + USUAL_EFFECT**2)
    if perturbed.any():
        effects[~perturbed & ~proposed] = UNPERTURBED
    correlations = np.full(effects.shape, np.nan)
    read = len(data.pooled.covariance)
    correlations[:read, :read] = abs(partial_correlations(data.pooled.covariance, data.pooled.freedom))
    weights = effects * _relative(correlations + USUAL_CORRELATION)
    np.fill_diagonal(weights, 1)
    return weights


def partial_correlations(covariance: Floats, freedom: int) -> Floats:
    """With few cells for their genes, the correlations are shrunk, or the inverse would be noise."""
    spreads = np.sqrt(np.where(covariance.diagonal() > 0, covariance.diagonal(), 1))
    correlations = covariance / np.outer(spreads, spreads)
    np.fill_diagonal(correlations, 1 + len(spreads) / freedom)
    inverse = np.linalg.inv(correlations)
    return np.asarray(-inverse / np.sqrt(np.outer(inverse.diagonal(), inverse.diagonal())))


def _squared_effects(data: Dataset, perturbed: Flags) -> Floats:
    """Take each gene's largest effect among its simplest perturbations. It is NaN where there is none."""
    assert data.pooled
    effects = np.full((len(data.genes),) * 2, np.nan)
    simplest: dict[str, int] = {}
    for held in sorted({frozenset(series.perturbation.items()) for series in data.series}, key=len):
        own = data.pooled.squared_effects.get(held)
        for name, _ in held:
            gene = data.positions[name]
            if own is not None and perturbed[gene] and simplest.setdefault(name, len(held)) == len(held):
                effects[gene, : len(own)] = np.fmax(effects[gene, : len(own)], own)
    return effects


def _relative(pairs: Floats) -> Floats:
    """Divide by the mean over pairs of two genes. A pair that is NaN gets 1."""
    known = np.isfinite(pairs) & ~np.eye(len(pairs), dtype=bool)
    return np.where(known, pairs / pairs[known].mean(), 1) if known.any() else np.ones_like(pairs)
