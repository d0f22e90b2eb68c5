"""Chooses between states and levels, and the lag, by how well a quick regression predicts the series."""

import math
from dataclasses import dataclass, replace

import numpy as np

from satgrn.model import MISSING, Floats, Ints, Problem
from satgrn.noise.choices import Choices
from satgrn.noise.regression import Regression
from satgrn.noise.timeline import stacked

PROBED_GENES, PROBED_SLOTS = 64, 3
LONGEST_LAG = 12
NEARLY = 0.5
CLEARLY = 1.5
NATS_TO_SWITCH = 10


@dataclass(frozen=True, eq=False)
class Timing:
    problem: Problem
    choices: Choices
    levels: Floats

    def is_graded(self) -> bool:
        """Whether a gene's next level follows better from the levels before it than from the states."""
        graded, stepped = (Regression.of(self.problem, each, 1) for each in (self.levels, self._states))
        stepped = replace(stepped, later=graded.later, counts=graded.counts)
        return self._fit(graded)[0] > self._fit(stepped)[0]

    def graded_lag(self) -> int:
        """The shortest lag at which regulators explain nearly as much of a gene's level as at any."""
        gains = self._gains(self.levels, 6, None)
        return 1 + int(np.argmax(gains >= NEARLY * gains.max()))

    def stepped_lag(self) -> int:
        """1, unless regulators clearly explain more at another."""
        gains = self._gains(self._states, 2, 1)
        return 1 + int(np.argmax(gains)) if gains.max() > CLEARLY * gains[0] + NATS_TO_SWITCH else 1

    @property
    def _states(self) -> Floats:
        """The states in the units of the levels."""
        states = stacked(self.problem)[0]
        sides = (np.ma.masked_where(states != value, np.ma.masked_invalid(self.levels)) for value in (0, 1))
        low, high = (side.mean(axis=0).filled(0) for side in sides)
        return np.where(states == MISSING, np.nan, np.where(states == 1, high, low))

    def _gains(self, levels: Floats, parts: int, width: int | None) -> Floats:
        """What regulators gain at each lag that fits `parts` times into a series."""
        longest = max(len(series.states) for series in self.problem.data.series)
        if longest <= 2 * parts:
            return np.zeros(1)
        lags = range(1, min(LONGEST_LAG, (longest - 1) // parts) + 1)
        return np.array([self._fit(Regression.of(self.problem, levels, lag, width))[1] for lag in lags])

    def _fit(self, regression: Regression) -> tuple[float, float]:
        """Add regulators greedily. Returns the log-likelihood less their price, and their part of that."""
        genes = np.unique(np.linspace(0, len(regression.later) - 1, PROBED_GENES).astype(np.int64))
        columns, allowed = self.choices.columns(genes)
        weights, at = (regression.counts[genes] > 0) * 1.0, np.arange(len(genes))
        rows, price = (
            weights.sum(axis=1),
            math.log(1 + self.choices.pool_sizes.mean()) + math.log(weights.shape[1]) / 2,
        )
        regulators: Ints = np.full((len(genes), PROBED_SLOTS), -1)
        scores, spread = [], np.ones(len(genes))
        for slot in range(PROBED_SLOTS + 1):
            step = regression.step(genes, regulators, columns, 10 * weights / spread[:, None])
            spread = (weights * regression.residuals(genes, regulators, step.fitted) ** 2).sum(
                axis=1
            ) / np.maximum(rows, 1) + 1e-3
            scores.append(-rows * np.log(spread) / 2 - slot * price)
            best = np.where(allowed & (columns != genes[:, None]), step.gains, -np.inf).argmax(axis=1)
            regulators[:, slot % PROBED_SLOTS] = np.where(allowed[at, best], columns[best], -1)
            allowed[at, best] = False
        return float(np.max(scores, axis=0).sum()), float((np.max(scores, axis=0) - scores[0]).sum())
