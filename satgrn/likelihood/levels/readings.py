"""The measured levels on a scale from 0 to 1 for each gene, with their noise and their smoothed values."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from satgrn.likelihood.levels.courses import Courses
from satgrn.likelihood.levels.factors import Factors
from satgrn.likelihood.levels.resting import Resting
from satgrn.likelihood.levels.target import SHARED_COURSES, Smoothed, Target
from satgrn.model import Flags, Floats, Ints

LOG_BASE = 0.55
"""A level that is a logarithm is undone as exp(LOG_BASE x level). That is a little less than base 2."""
MOST_CURVATURE = 3.0
"""The most nats that are undone, or all of a gene's lower levels would count as one."""
GROWING_NOISE = 0.7
"""On a linear scale, the share of the noise's variance that grows with the level."""
NEAR_ZERO = 0.35
"""On a linear scale, a gene that is off lies within this share of its range from 0."""
LEAST_RANGE = 5.5
"""In standard deviations of the noise, so that mere jitter is not stretched to fill a gene's range."""
FIRST_NOISE = 0.1
"""The share of a course's variance that is taken for noise until that is estimated."""
LEAST_VARIANCE = 1e-5
"""Even levels without noise are not read more finely than this, in squared ranges."""
SPIKE = 0.25
"""An outlier lies beyond both its neighbours by this share of the range."""
SPIKE_STEPS = 4
"""It also does so by this many of the gene's usual steps."""
RARE = 0.25
"""If a larger share of a gene's courses has such a spike, it is a response."""
TREATMENT_SD = 0.5
"""The size of a treatment's direct effect, as a share of the range."""
BATCH_SD = 0.5
"""The same for a batch's. It is as large as a rule's, so an edge cannot win by its size alone."""
USUAL_DEVIATION = 0.1
"""A real regulator's strength differs from that in a table, by about this share of its target's range."""
DEVIATION_FIRMNESS = 5.0
"""How many edges' worth of weight that has against the data."""


@dataclass(frozen=True, eq=False)
class Readings:
    """Row x gene arrays in units of each gene's range. Those `values` that are not `known` mean nothing.

    A reading's variance is its `noise` times its gene's `variance`. `filtered` and `smoothed` are estimates
    from the samples so far, and from all. `treatments` is course x row: 1 until a washout.
    `deviation` is the standard deviation of the linear terms beside a rule. `sampling` is that of `Courses`.
    """

    courses: Courses
    factors: Factors
    values: Floats
    known: Flags
    noise: Floats
    variance: Floats
    filtered: Floats
    smoothed: Floats
    treatments: Floats
    sampling: Floats
    deviation: float = USUAL_DEVIATION

    @classmethod
    def of(cls, courses: Courses, factors: Factors) -> "Readings":
        """A held gene's own readings say nothing of its rule or its activity, and are left out."""
        known = np.isfinite(courses.levels) & (courses.held < 0) & ~courses.ignored
        known &= ~_outliers(np.where(known, courses.levels, np.nan), courses)
        low, width = _whole_span(courses, known)
        values = np.where(known, (courses.levels - low) / np.where(width, width, 1), 0.5)
        variance = np.maximum(values.var(axis=0) * (FIRST_NOISE if courses.timed else 1), LEAST_VARIANCE)
        noise = 1 / np.where(courses.counts, courses.counts, 1)
        weights = known * courses.counts
        sampling = courses.sampling / np.where(width, width, 1) ** 2
        smoothed = values if courses.timed else Resting.of(values, weights, courses.held, sampling).levels
        treatments = np.zeros((0, len(values)))
        return cls(courses, factors, values, known, noise, variance, smoothed, smoothed, treatments, sampling)

    def target(self, gene: int, power: float, rows: Flags | bool = True) -> Target:
        """Return the gene's regression, on all its readings or on those in some `rows`."""
        gaps = self.courses.gaps
        known = self.known[:, gene] & rows
        variance = float(self.variance[gene])
        treatments = self.treatments * (TREATMENT_SD / variance**0.5)
        batches = self.courses.batches * (BATCH_SD / (max(SHARED_COURSES) * variance) ** 0.5)
        return Target(
            (self.values[:, gene] - 0.5).astype(np.float32),
            gaps,
            np.where(known, self.noise[:, gene], 0),
            np.vstack([treatments, self.courses.curves, batches, self.factors.without(gene)]).astype(
                np.float32
            ),
            len(treatments),
            float((known & (gaps > 0)).sum()),
            variance,
            float(power),
            self.deviation,
        )

    def with_estimates(self, genes: Ints, found: list[Smoothed]) -> "Readings":
        """Steady samples alone cannot tell noise from an outside drive, so they stay as they were read."""
        variance = self.variance.copy()
        variance[genes] = np.maximum([each.variance for each in found], LEAST_VARIANCE)
        squares = sum(each.deviations for each in found) + DEVIATION_FIRMNESS * USUAL_DEVIATION**2
        deviation = (squares / (sum(each.determined for each in found) + DEVIATION_FIRMNESS)) ** 0.5
        if not self.courses.timed or not found:
            return replace(self, variance=variance, deviation=deviation)
        filtered = self.filtered.copy()
        smoothed = self.smoothed.copy()
        filtered[:, genes] = np.transpose([each.filtered for each in found]) + 0.5
        smoothed[:, genes] = np.transpose([each.smoothed for each in found]) + 0.5
        estimated = replace(
            self, variance=variance, deviation=deviation, filtered=filtered, smoothed=smoothed
        )
        return estimated._with_unread_at_rest()

    @cached_property
    def displaced(self) -> Flags:
        """The genes that some perturbation holds away from their level in the controls."""
        held = self.courses.held
        controls = (held < 0).all(axis=1, keepdims=True)
        usual = known_median(np.where(self.known & controls, self.values, np.nan), 0.5)
        return np.asarray(((held >= 0) & (abs(held - usual) >= 0.5)).any(axis=0))

    @property
    def starts_at_zero(self) -> bool:
        """Whether a gene that is off is mostly near 0, and none is below, unlike in logarithms."""
        low, width = _whole_span(self.courses, self.known)
        return bool((low >= 0).all() and np.median(low / np.where(width, width, 1)) < NEAR_ZERO)

    def with_growing_noise(self) -> "Readings":
        """For levels on a linear scale, on which the higher ones are noisier."""
        low, width = _whole_span(self.courses, self.known)
        level = np.maximum(self.smoothed * width + low, 0) + LEAST_VARIANCE
        growth = 1 - GROWING_NOISE + GROWING_NOISE * level / level.mean(axis=0)
        return replace(self, noise=self.noise * growth)

    def unlogged(self, counted: bool = False) -> "Readings":
        """For levels that are logarithms. Readings are mapped along the tangent at their smoothed value.

        Those that were `counted` follow the curve itself: a count near 0 has a very low logarithm by chance.
        """
        bend = np.clip(LOG_BASE * _whole_span(self.courses, self.known)[1], LEAST_VARIANCE, MOST_CURVATURE)

        def curve(levels: Floats) -> Floats:
            return np.asarray(np.expm1(bend * levels) / np.expm1(bend))

        smoothed = curve(self.smoothed)
        slope = bend * np.exp(bend * self.smoothed) / np.expm1(bend)
        usual = (slope**2).mean(axis=0)
        return replace(
            self,
            values=curve(self.values) if counted else smoothed + slope * (self.values - self.smoothed),
            noise=self.noise * (1 - GROWING_NOISE + GROWING_NOISE * slope**2 / usual),
            variance=self.variance * usual,
            sampling=self.sampling * usual,
            filtered=curve(self.filtered),
            smoothed=smoothed,
        )

    @property
    def _resting_noise(self) -> Floats:
        resting = Resting.of(self.values, self.known * self.courses.counts, self.courses.held, self.sampling)
        return np.maximum(resting.noise, LEAST_VARIANCE)

    def rescaled(self) -> "Readings":
        """Make the smoothed range run from 0 to 1. A constant gene is put at its state."""
        low, moved = _span(self.smoothed, self.known)
        lowest, highest = _held_levels(self.courses)
        own_low, own_width = _span(self.courses.levels, self.known)
        high = np.where(highest > own_low + own_width, 1, low + moved)
        low = np.where(lowest < own_low, 0, low)
        moved = high - low
        jitter = np.sqrt(self.variance if self.courses.timed else self._resting_noise)
        width = np.maximum(moved, LEAST_RANGE * jitter)
        zero = low - (width - moved) * self.courses.usual
        return replace(
            self,
            values=(self.values - zero) / width,
            variance=np.maximum(self.variance / width**2, LEAST_VARIANCE),
            sampling=self.sampling / width**2,
            filtered=(self.filtered - zero) / width,
            smoothed=(self.smoothed - zero) / width,
        )._with_unread_at_rest()

    def _with_unread_at_rest(self) -> "Readings":
        """A gene without any reading is taken to be in its usual state, wherever it is not held."""
        seen = self.known.any(axis=0)
        usual = self.courses.usual
        return replace(
            self, filtered=np.where(seen, self.filtered, usual), smoothed=np.where(seen, self.smoothed, usual)
        )

    @cached_property
    def acting(self) -> Floats:
        """The activities that the genes' own levels show. A held gene has its held value."""
        return np.where(self.courses.held >= 0, self.courses.held, self.smoothed.clip(0, 1))

    def previous(self, gene: int) -> Floats:
        """Return what a gene reads of itself: its level at the sample before, or it would explain itself."""
        filtered = self.filtered[:, gene].clip(0, 1)
        previous = np.roll(filtered, 1)
        first = self.courses.starts[:-1]
        previous[first] = np.where(self.courses.gaps[first] == 0, filtered[first], 0.5)
        return previous


def known_median(values: Floats, otherwise: float) -> Floats:
    """Return the median of each column's values that are not NaN."""
    return np.asarray(np.nanmedian(np.where(np.isnan(values).all(axis=0), otherwise, values), axis=0))


def _span(values: Floats, known: Flags) -> tuple[Floats, Floats]:
    """Return each gene's lowest known value, and its range. Both are 0 if it has none."""
    seen = known.any(axis=0)
    low = np.where(seen, values.min(axis=0, where=known, initial=np.inf), 0)
    high = np.where(seen, values.max(axis=0, where=known, initial=-np.inf), 0)
    return low, high - low


def _held_levels(courses: Courses) -> tuple[Floats, Floats]:
    """Return each gene's mean reading while it is lowered, and while it is raised. NaN if it never is.

    They keep a flat course's noise from filling the range. Steady samples are not smoothed, and need none.
    """
    levels = courses.levels if courses.timed else np.nan
    lowered, raised = (
        np.ma.masked_invalid(np.where(courses.held == value, levels, np.nan)).mean(axis=0).filled(np.nan)
        for value in (0, 1)
    )
    return lowered, raised


def _whole_span(courses: Courses, known: Flags) -> tuple[Floats, Floats]:
    """Like `_span`, but a knock-out that lowers a gene's own reading shows where off is. Likewise on."""
    low, width = _span(courses.levels, known)
    lowered, raised = _held_levels(courses)
    lowest = np.fmin(low, lowered)
    return lowest, np.fmax(low + width, raised) - lowest


def _outliers(levels: Floats, courses: Courses) -> Flags:
    """Find the lone readings that lie far beyond both their neighbours in time."""
    follows = courses.follows[:, None]
    rises = np.where(follows, levels - np.roll(levels, 1, axis=0), np.nan)
    falls = -np.roll(rises, -1, axis=0)
    beyond = np.nan_to_num(np.maximum(np.minimum(rises, falls), -np.maximum(rises, falls)))
    usual = known_median(abs(rises), 0)
    width = _span(levels, np.isfinite(levels))[1]
    spikes = beyond > np.maximum(SPIKE * width, SPIKE_STEPS * usual)
    rare = spikes.sum(axis=0) <= max(1, RARE * (courses.gaps == 0).sum())
    return np.asarray(spikes & rare)
