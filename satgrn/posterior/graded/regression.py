"""Each gene's later level, regressed on its own recent levels and on those of a few regulators."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from satgrn.model import MISSING, Floats, Ints
from satgrn.posterior.timeline import levels_of, stacked
from satgrn.problem import Problem

EFFECT = 0.3
"""The prior's standard deviation of a regulator's coefficient."""
OWN_PRECISION = 0.3
OWN_TERMS = 3


class Step(NamedTuple):
    """For some genes and their present regulators, what one more regulator from `columns` would add.

    The arrays are gene x column, but for `fitted` (gene x term) and `shifts` (gene x term x column).
    """

    gains: Floats
    """The log Bayes factor."""
    effects: Floats
    errors: Floats
    fitted: Floats
    shifts: Floats


@dataclass(frozen=True, eq=False)
class Regression:
    """Gene x row arrays, a row for each time point in `points` that has one `lag` later in its series.

    Levels are averaged over `width` points, by default half a lag. `drivers` has a last row of
    zeros, for an absent regulator. Rows overlap, so each `counts` as less than one observation.
    """

    later: Floats
    own: Floats
    drivers: Floats
    counts: Floats
    points: Ints
    series: Ints

    @classmethod
    def of(
        cls, problem: Problem, levels: Floats, signals: Floats, lag: int, width: int | None = None
    ) -> "Regression":
        """`signals` are the levels as regulators pass them on."""
        _, held, ignored = stacked(problem)
        lengths = [len(series.states) for series in problem.data.series]
        series, starts = (
            np.repeat(np.arange(len(lengths)), lengths),
            np.repeat(np.cumsum([0, *lengths[:-1]]), lengths),
        )
        points = np.flatnonzero(series[lag:] == series[:-lag])
        known, width = np.isfinite(levels), width or (lag + 1) // 2

        def mean(values: Floats, last: Ints, length: int) -> np.ndarray:
            sums, seen = (
                np.pad(each, ((1, 0), (0, 0))).cumsum(axis=0) for each in (np.where(known, values, 0), known)
            )
            first = np.maximum(last + 1 - length, starts[last])
            return np.asarray(
                (sums[last + 1] - sums[first]) / np.maximum(seen[last + 1] - seen[first], 1), np.float32
            ).T

        now, later = mean(levels, points, 1), mean(levels, points + lag, width)
        own = np.stack([np.ones_like(now), now, mean(levels, points, lag + 1)], axis=1)
        drivers = mean(signals, points, width)
        drivers = np.pad(drivers - drivers.mean(axis=1, keepdims=True), ((0, 1), (0, 0)))
        counted = (known & ~held & ~ignored)[points + lag] & known[points]
        return cls(
            later,
            own,
            np.ascontiguousarray(drivers),
            counted.T / np.float32(lag + width - 1),
            points,
            series[points],
        )

    def terms(self, genes: Ints, regulators: Ints) -> Floats:
        return np.concatenate([self.own[genes], self.drivers[regulators]], axis=1)

    def step(self, genes: Ints, regulators: Ints, columns: Ints, weights: Floats) -> Step:
        """`regulators` is gene x slot with -1 for none, and `weights` are each row's precision."""
        terms = np.concatenate([self.terms(genes, regulators), self.later[genes, None]], axis=1)
        weights, drivers = weights.astype(np.float32), self.drivers[columns].T
        weighted = terms * weights[:, None]
        gram = (weighted @ terms.transpose(0, 2, 1)).astype(float)
        cross = (weighted.reshape(-1, len(drivers)) @ drivers).reshape(*terms.shape[:2], len(columns))
        ridge = np.array([OWN_PRECISION] * OWN_TERMS + [EFFECT**-2] * regulators.shape[1])
        inverse = np.linalg.inv(gram[:, :-1, :-1] * (1 + 1e-5 * np.eye(len(ridge))) + np.diag(ridge))
        shifts = inverse @ cross[:, :-1]
        precisions = np.maximum(weights @ drivers**2 - (shifts * cross[:, :-1]).sum(axis=1), 0) + EFFECT**-2
        pulls = cross[:, -1] - (gram[:, -1:, :-1] @ shifts)[:, 0]
        gains = (pulls**2 / precisions - np.log(precisions * EFFECT**2)) / 2
        return Step(
            gains, pulls / precisions, precisions**-0.5, (inverse @ gram[:, :-1, -1:])[..., 0], shifts
        )

    def residuals(self, genes: Ints, regulators: Ints, coefficients: Floats) -> Floats:
        return np.asarray(
            self.later[genes]
            - (coefficients[:, None].astype(np.float32) @ self.terms(genes, regulators))[:, 0]
        )


def scaled_levels(problem: Problem) -> Floats:
    """Time point x gene, centred and NaN where unknown. A held gene sits at the mean level of its held state.

    The unit is each gene's jitter from one sample to the next, so a gene that only jitters stays small.
    """
    states, held, _ = stacked(problem)
    given = levels_of(problem.data)
    levels = np.where(states == MISSING, np.nan, states) if given is None else np.where(held, np.nan, given)
    levels = np.ma.masked_invalid(levels)
    for value in (0, 1):
        usual = np.ma.masked_where(states != value, levels).mean(axis=0)
        levels[held & (states == value)] = usual[np.nonzero(held & (states == value))[1]]
    linked = (
        np.diff(np.repeat(range(len(problem.data.series)), [len(s.states) for s in problem.data.series])) == 0
    )
    spread = levels.std(axis=0).filled(0)
    jitter = np.maximum(
        np.sqrt(((levels[1:] - levels[:-1])[linked] ** 2).mean(axis=0).filled(0)), spread / 10
    )
    varied = (spread > 0) & ((states == 0).any(axis=0) & (states == 1).any(axis=0))
    unit = np.where(varied, jitter * (spread[varied] / jitter[varied]).sum() / max(1, varied.sum()), np.inf)
    return np.asarray(((levels - levels.mean(axis=0)).filled(np.nan)) / unit)
