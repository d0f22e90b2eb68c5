"""One gene's readings as a regression on its regulators' activities."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from satgrn.likelihood.levels import evidence, kalman
from satgrn.likelihood.levels.kalman import FIGURES, INPUT, LEVEL, SHARED, STEP
from satgrn.likelihood.levels.tables import WIDEST, terms_of
from satgrn.model import Floats, Ints
from satgrn.runtime.float_lanes import LANES

RATES = (1.8, 2.8, 4.2, 6.3, 9.5, 15, 25, 60)
"""In relaxations a course: from a gene that hardly arrives by the end to one that follows at once."""
DRIVES = (0.06, 0.35, 2, 12)
"""The variance of the outside drive against that of the noise: from none to nearly all of the movement."""
SHARED_COURSES = (0, 15)
"""The same for a course that all series share. A gene has none, or one that may be its whole movement."""
KINETICS = np.array(
    [(rate, drive, shared) for shared in SHARED_COURSES for rate in RATES for drive in DRIVES]
)
"""The settings that are summed over."""
SPARSE_TREATMENT = 0.05
"""Where treatments cannot be summed as present or absent, each has this share of its variance."""


class Target(NamedTuple):
    """What the kernels read of a gene. `readings` are centred, and so many `samples` are to be explained.

    `causes` is cause x row, each at its usual size in units of the noise: first the `treatments`, and then
    the curves of a shared course, the batches and the hidden factors. `variance` is that of the noise, as
    last estimated. The linear terms have the standard `deviation`.
    """

    readings: np.ndarray
    gaps: Floats
    noise: Floats
    causes: np.ndarray
    treatments: int
    samples: float
    variance: float
    power: float
    deviation: float


class Batch(NamedTuple):
    """Sets of one size, as rows of the activities. `by_table` begins as each rule's log prior."""

    sets: Ints
    coefficients: np.ndarray
    by_table: Floats
    by_kinetics: np.ndarray

    @classmethod
    def of(cls, sets: Ints, coefficients: np.ndarray, log_prior: Floats) -> "Batch":
        scores = np.maximum(log_prior, evidence.IMPOSSIBLE, order="C")
        return cls(np.ascontiguousarray(sets), coefficients, scores, _lanes(len(sets)))


class Work(NamedTuple):
    """Room for the kernels, which allocate nothing."""

    figures: np.ndarray
    log_determinant: np.ndarray
    causes: np.ndarray
    pivots: np.ndarray
    columns: np.ndarray
    along: np.ndarray
    products: np.ndarray
    gram: np.ndarray
    states: np.ndarray

    @classmethod
    def sized(cls, rows: int, causes: int) -> "Work":
        columns = 1 + (1 << WIDEST)
        return cls(
            _lanes(rows, FIGURES),
            _lanes(),
            _lanes(causes, rows),
            _lanes(causes),
            _lanes(columns, rows),
            _lanes(columns, causes),
            _lanes(columns, columns),
            _lanes(columns, columns + causes),
            _lanes(3 * columns + causes),
        )


def _lanes(*shape: int) -> np.ndarray:
    return np.zeros((*shape, LANES), np.float32)


def weigh(target: Target, activities: np.ndarray, batches: list[Batch], kinetics: Floats, work: Work) -> None:
    """Sum the batches' evidence over sixteen `kinetics`, each a row of KINETICS with its log prior."""
    block = np.ascontiguousarray(kinetics.T, np.float32)
    for at, batch in enumerate(batches):
        evidence.weigh(target, activities, block, at == 0, batch, work)


class Smoothed(NamedTuple):
    """A gene's centred level in each row, from the readings so far and from all, and the noise's variance.

    `deviations` is the sum of the squared linear terms, of which the readings have `determined` so many.
    Their ratio estimates the terms' variance (MacKay 1992).
    """

    filtered: Floats
    smoothed: Floats
    variance: float
    deviations: float
    determined: float


class Filtered:
    """A gene under one setting of the kinetics. It lasts until its `work` is next used."""

    def __init__(self, target: Target, kinetics: Floats, work: Work) -> None:
        self.target = target
        self._kinetics = kinetics
        self._work = work
        block = np.repeat(kinetics[:, None], LANES, axis=1).astype(np.float32)
        kalman.fill_filter(block, target.gaps, target.noise, work.figures, work.log_determinant)

    def whitened(self, values: np.ndarray, kind: int = INPUT, chosen: Ints | None = None) -> np.ndarray:
        """Return the effects of the rows of `values`, or of the `chosen` ones, on the innovations."""
        if chosen is None:
            chosen = np.arange(len(values))
        out = np.empty((len(chosen), values.shape[1]), np.float32)
        work = self._work
        kalman.whiten_each(
            np.asarray(values, np.float32), chosen, kind, work.figures, work.columns, work.states, out
        )
        return out

    @cached_property
    def readings(self) -> np.ndarray:
        return np.asarray(self.whitened(self.target.readings[None], LEVEL)[0])

    def outside(self) -> np.ndarray:
        """Return rows such that taking away a projection on them integrates out the causes and the offset."""
        offset = np.full((1, len(self.readings)), evidence.CONSTANT_SD / self.target.variance**0.5)
        white = np.vstack([self._causes(SPARSE_TREATMENT), self.whitened(offset)]).astype(float)
        factor = np.linalg.cholesky(white @ white.T + np.eye(len(white)))
        return np.asarray(np.linalg.inv(factor) @ white, np.float32)

    def smoothed(self, coefficients: Floats, activities: Floats) -> Smoothed:
        """Smooth the levels under one table of these centred activities, at the likeliest sizes."""
        target = self.target
        unit = target.variance**0.5
        rule = coefficients @ terms_of(activities)
        offset = evidence.OFFSET_SD if len(activities) else evidence.CONSTANT_SD
        inputs = np.vstack(
            [evidence.AMPLITUDE_SD * rule, np.full_like(rule, offset), target.deviation * activities]
        )
        white = np.vstack([self.whitened(inputs / unit), self._causes(1)]).astype(float)
        rest = self.readings - white[0] * (evidence.AMPLITUDE / evidence.AMPLITUDE_SD * unit)
        covariance = np.linalg.inv(white @ white.T + np.eye(len(white)))
        sizes = covariance @ (white @ rest)
        linear = slice(2, len(inputs))
        squares = rest @ (rest - sizes @ white)
        driven = evidence.AMPLITUDE * rule + sizes[: len(inputs)] @ inputs / unit
        by_cause = sizes[len(inputs) :, None] * target.causes
        driven += by_cause[: target.treatments].sum(axis=0)
        shared = by_cause[target.treatments :].sum(axis=0) * self._kinetics[SHARED] ** 0.5
        filtered = np.empty(len(rule))
        smoothed = np.empty(len(rule))
        kalman.smooth(target.readings - shared, driven, self._work.figures, filtered, smoothed)
        return Smoothed(
            filtered + shared,
            smoothed + shared,
            squares / max(target.samples, 1),
            float(sizes[linear] @ sizes[linear]) * target.deviation**2 / target.variance,
            float((1 - covariance.diagonal()[linear]).sum()),
        )

    def _causes(self, treatment_share: float) -> np.ndarray:
        causes = self.target.causes
        count = self.target.treatments
        treatments = self.whitened(causes[:count], STEP) * treatment_share**0.5
        return np.vstack([treatments, self.whitened(causes[count:], LEVEL) * self._kinetics[SHARED] ** 0.5])
