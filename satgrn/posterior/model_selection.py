"""Chooses between states and levels, and the lag, by how well a quick regression predicts the series."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from satgrn.candidates.evidence import Evidence
from satgrn.candidates.space import RuleSpace
from satgrn.model import MISSING, Floats, Ints
from satgrn.posterior.binary.sampler import BinaryModel
from satgrn.posterior.binary.table_sums import WIDEST
from satgrn.posterior.fitted import ObservationModel
from satgrn.posterior.graded.regression import Regression, scaled_levels
from satgrn.posterior.graded.sampler import GradedModel
from satgrn.posterior.rule_choices import RuleChoices
from satgrn.posterior.timeline import Timeline, levels_of, stacked
from satgrn.problem import Problem
from satgrn.runtime.run import Run

PROBED_GENES, PROBED_SLOTS = 64, 3
LONGEST_LAG = 12
STEEPNESS = 2.5
NEARLY, PLAIN = 0.58, 0.12
"""A share of the best lag's gain, and a gain in nats a value that is enough by itself."""
CLEARLY = 1.5
NATS_TO_SWITCH = 10


def observation_model(
    problem: Problem, spaces: Sequence[RuleSpace], fixed_rows: Evidence, run: Run
) -> ObservationModel:
    """Levels or states, then how fast the states follow, then after how long."""
    update, lag, choices = problem.update, problem.lag, RuleChoices.of(problem, spaces, WIDEST)
    pilot = ModelSelection(problem, choices, scaled_levels(problem))
    if update == "graded" or (update == "auto" and levels_of(problem.data) is not None and pilot.is_graded()):
        lag = lag or pilot.graded_lag()
        choices = choices._replace(widest=np.minimum(choices.widest, max(problem.k, 3)))
        return GradedModel(
            Timeline.of(problem, fixed_rows), pilot.regression(lag), choices, spaces, problem.noise, lag
        )
    timeline = Timeline.of(problem, fixed_rows, lag or 1)
    model = BinaryModel(timeline, spaces, fixed_rows, choices, problem.noise, update, lag or 1)
    if update == "auto":
        model.update = "async" if model.is_slow(run) else "sync"
    if lag is None and model.update == "sync" and (delay := pilot.stepped_lag()) > 1:
        return replace(model, timeline=Timeline.of(problem, fixed_rows, delay), lag=delay, _seeds=None)
    return model


@dataclass(frozen=True, eq=False)
class ModelSelection:
    problem: Problem
    choices: RuleChoices
    levels: Floats

    def is_graded(self) -> bool:
        """Whether a gene's next level follows better from the levels before it than from the states."""
        graded, stepped = self.regression(1), Regression.of(self.problem, self._states, self._states, 1)
        return self._fit(graded)[0] > self._fit(replace(stepped, later=graded.later, counts=graded.counts))[0]

    def regression(self, lag: int) -> Regression:
        return Regression.of(self.problem, self.levels, self._signals, lag)

    def graded_lag(self) -> int:
        """The shortest lag at which the regulators' effect is plain, or nearly as clear as at any."""
        gains = np.array([self._fit(self.regression(lag))[1] for lag in self._lags(6)])
        return 1 + int(np.argmax(gains >= min(NEARLY * gains.max(), self._plain)))

    def stepped_lag(self) -> int:
        """1, unless regulators clearly explain more at another."""
        states = self._states
        gains = np.array(
            [self._fit(Regression.of(self.problem, states, states, lag, 1))[1] for lag in self._lags(2)]
        )
        return 1 + int(np.argmax(gains)) if gains.max() > CLEARLY * gains[0] + NATS_TO_SWITCH else 1

    @cached_property
    def _sides(self) -> tuple[np.ma.MaskedArray, ...]:
        states, levels = stacked(self.problem)[0], np.ma.masked_invalid(self.levels)
        return tuple(np.ma.masked_where(states != value, levels) for value in (0, 1))

    @cached_property
    def _states(self) -> Floats:
        """The states in the units of the levels."""
        states, (low, high) = stacked(self.problem)[0], (side.mean(axis=0).filled(0) for side in self._sides)
        return np.where(states == MISSING, np.nan, np.where(states == 1, high, low))

    @cached_property
    def _signals(self) -> Floats:
        """The levels, through a sigmoid around each threshold where the series plainly show one."""
        low, high = self._sides
        thresholds = ((low.max(axis=0) + high.min(axis=0)) / 2).filled(0)
        spread = np.ma.masked_invalid(self.levels).std(axis=0).filled(0) + 1e-9
        switched: Floats = spread * np.tanh(STEEPNESS * (self.levels - thresholds) / spread)
        linear, sharp = (
            self._fit(Regression.of(self.problem, self.levels, each, 1))[1]
            for each in (self.levels, switched)
        )
        return switched if sharp > max(linear, self._plain) else self.levels

    @property
    def _plain(self) -> float:
        return PLAIN * min(PROBED_GENES, self.levels.shape[1]) * len(self.levels)

    def _lags(self, parts: int) -> range:
        """Those that fit `parts` times into a series."""
        longest = max(len(series.states) for series in self.problem.data.series)
        return range(1, max(1, min(LONGEST_LAG, (longest - 1) // parts)) + 1)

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
