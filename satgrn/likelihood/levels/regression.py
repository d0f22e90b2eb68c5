"""A rough likelihood that scores millions of inputs by matrix products.

All genes share one Kalman filter for each of a few rates. An input has a normal amplitude of either sign, and
the residuals follow Student's t, since the genes differ in their noise.
"""

from dataclasses import dataclass

import numpy as np

from satgrn.likelihood.levels.arrays import Given
from satgrn.likelihood.levels.chain import AMPLITUDE, AMPLITUDE_SD, OFFSET
from satgrn.likelihood.levels.kalman import EARLIER, FIGURES, LATER, RATE, SHARED, gains, whiten_levels
from satgrn.model import Floats, Ints

RATES = np.log([0.6, 1.1, 2.0])
"""Relative to the median gene's."""
FREEDOM, POWER = 5, 0.7


@dataclass(frozen=True, eq=False)
class Regression:
    """By rate. `levels` is gene x row, whitened, and `effects` whitens an input about 1/2.

    A loss is a power of the likelihood that needs no logarithm. `scales` holds the filters' determinants.
    """

    rates: Floats
    levels: np.ndarray
    effects: np.ndarray
    scales: Floats
    squares: Floats

    @classmethod
    def of(cls, given: Given, theta: Floats) -> "Regression":
        usual = np.tile(np.median(theta, axis=0), (len(RATES), 1))
        usual[:, RATE] += RATES
        levels, effects, logdets = (
            np.array(each, np.float32) for each in zip(*(_whitened(given, own) for own in usual), strict=True)
        )
        scales = np.exp((logdets - logdets.mean()) / (levels.shape[2] + FREEDOM))[:, None, None]
        return cls(usual[:, RATE], levels, effects, scales, (levels**2).sum(axis=2, keepdims=True) + FREEDOM)

    @property
    def exponent(self) -> float:
        """The log-likelihood is this times the log of a loss."""
        return float(-POWER * (self.levels.shape[2] + FREEDOM) / 2)

    def losses(self, genes: Ints, white: Floats, amplitude: float = AMPLITUDE) -> Floats:
        """Rate x gene x input, for inputs that are rate x input x row."""
        products = self.levels[:, genes] @ white.swapaxes(1, 2)
        lengths = np.einsum("kir,kir->ki", white, white)[:, None]
        return self._losses(np.abs(products, out=products), lengths, self.squares[:, genes], amplitude)

    def either_losses(self, genes: Ints, base: Floats, white: Floats) -> Floats:
        """The same for the better of `base` plus and minus each input. The base is rate x 1 x row."""
        levels, squares = self.levels[:, genes], self.squares[:, genes]
        products, along = levels @ white.swapaxes(1, 2), levels @ base.swapaxes(1, 2)
        lengths = np.einsum("kir,kir->ki", white, white)[:, None] + base @ base.swapaxes(1, 2)
        crossed = 2 * base @ white.swapaxes(1, 2)
        plus = self._losses(abs(along + products), lengths + crossed, squares, AMPLITUDE)
        return np.minimum(plus, self._losses(abs(along - products), lengths - crossed, squares, AMPLITUDE))

    def own_losses(self, genes: Ints, inputs: Floats, amplitude: float = AMPLITUDE) -> Floats:
        """Rate x gene x 1, for an input of each gene's own that can only raise it."""
        white = (inputs.astype(np.float32) - 0.5) @ self.effects
        products, lengths = (
            (white * each).sum(axis=2, keepdims=True) for each in (self.levels[:, genes], white)
        )
        return self._losses(
            products.clip(-amplitude * AMPLITUDE_SD**-2), lengths, self.squares[:, genes], amplitude
        )

    def _losses(self, products: Floats, lengths: Floats, squares: Floats, amplitude: float) -> Floats:
        """In place, since this is where the time goes."""
        precisions = lengths + AMPLITUDE_SD**-2
        products += amplitude * AMPLITUDE_SD**-2
        products *= products
        products *= -1 / precisions
        products += squares + (amplitude / AMPLITUDE_SD) ** 2
        products *= self.scales * precisions ** (1 / (self.levels.shape[2] + FREEDOM))
        return products


def _whitened(given: Given, theta: Floats) -> tuple[Floats, Floats, float]:
    """The levels, the effects and the log-determinant, less the offset and the shared course."""
    rows, levels, count = given.rows, given.levels, len(given.rows.gaps)
    usual = levels._replace(
        noise=levels.noise.mean(axis=0, keepdims=True),
        outlying=np.zeros((1, count)),
        start_variance=levels.start_variance.mean(keepdims=True),
    )
    figures, logdets = np.zeros((FIGURES, count)), np.zeros(len(rows.kinds))
    gains(0, theta, np.zeros((len(logdets), 2)), rows, usual, figures, logdets)
    readings, inputs, nothing = np.zeros((count, count)), np.zeros((count, count)), np.zeros(count)
    for at, unit in enumerate(np.eye(count)):
        whiten_levels(unit, nothing, figures, readings[at])
        whiten_levels(nothing, -unit, figures, inputs[at])
    effects = figures[LATER, :, None] * inputs + np.roll(figures[EARLIER, :, None] * inputs, -1, axis=0)
    constant = effects.sum(axis=0)
    nuisance = np.vstack([np.exp(theta[SHARED]) * rows.curves @ readings, OFFSET * constant])
    _, spreads, directions = np.linalg.svd(nuisance, full_matrices=False)
    shrink = np.eye(count) - directions.T * (1 - (1 + spreads**2) ** -0.5) @ directions
    white = levels.values @ readings - levels.start @ inputs - constant / 2
    return white @ shrink, effects @ shrink, float(logdets.sum() + np.log1p(spreads**2).sum())
