"""From measured levels to activities between 0 and 1, and to what a target senses of them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from satgrn.likelihood.levels.arrays import Levels
from satgrn.likelihood.levels.courses import Courses
from satgrn.likelihood.levels.kalman import DIFFUSION, DRIVE, SHARED
from satgrn.model import Flags, Floats, Ints

LOWEST = np.array([0.5, 2e-3, 2e-3, 2e-3, 1e-3])
"""Of each of a gene's parameters. A slower gene would keep its value, which takes a rule that says so."""
LOG_BASE, MOST_CURVATURE = 0.55, 3.0
"""A level that is a logarithm is read as exp(LOG_BASE x level): a little less than base 2."""
GROWING_NOISE = 0.7
"""On a linear scale, the share of the noise's variance that is proportional to the level."""
CLEAR_NATS, NEAR_ZERO = 10, 0.35
SPIKE = 0.25
LEAST_RANGE = 5.5
"""In standard deviations of the noise, so that mere jitter is not stretched to fill a gene's range."""
FALL, JUMP = 1.5, 1.5
"""The rival's floors fall with this power of the number of courses. Its diffusion is JUMP x `_jumps`."""
RESPONSES = ((3.0, 0.0), (3.0, 1.0), (5.0, 0.5))
"""Beside the straight one: the steepness and midpoint of a saturating, a late and a switch-like response."""


@dataclass(frozen=True, eq=False)
class Activities:
    """Row x gene arrays in units of each gene's range. `values` are the readings, NaN where there is none.

    `filtered` and `smoothed` are estimates from the samples so far, and from all. A reading's variance is
    `noise` times its gene's, plus `outlying`. `units` is each reading's derivative by the level as measured.
    """

    courses: Courses
    values: Floats
    filtered: Floats
    smoothed: Floats
    noise: Floats
    outlying: Floats
    units: Floats
    exchanged: Ints | None = None
    """For `decoys`: the rows from which the regulators are sensed."""

    @classmethod
    def of(cls, courses: Courses) -> "Activities":
        levels = np.ma.masked_invalid(courses.levels)
        low, width = levels.min(axis=0).filled(0), np.ma.ptp(levels, axis=0).filled(0)
        width, ones = np.where(width > 0, width, 1), np.ones(levels.shape)
        values = (courses.levels - low) / width
        guess = np.nan_to_num(values, nan=0.5)
        return cls(courses, values, guess, guess, ones, 0 * ones, ones / width)

    @cached_property
    def known(self) -> Flags:
        """The readings that a gene's rule must explain."""
        return np.asarray(np.isfinite(self.values) & (self.courses.held < 0) & ~self.courses.ignored)

    @cached_property
    def _best(self) -> Floats:
        """The smoothed levels. A held gene's readings are not smoothed, and stand as they are."""
        return np.where((self.courses.held >= 0) & np.isfinite(self.values), self.values, self.smoothed)

    @property
    def _spikes(self) -> Flags:
        """The readings that can be outliers: they lie well beyond both neighbours, and are not steady."""
        values, gaps = np.where(self.known, self.values, np.nan), self.courses.rows.gaps[:, None]
        before = np.where(gaps > 0, np.roll(values, 1, axis=0), np.nan)
        after = np.roll(np.where(gaps > 0, values, np.nan), -1, axis=0)
        beyond = np.fmax(values - np.fmax(before, after), np.fmin(before, after) - values)
        return np.asarray((beyond > SPIKE) & np.isfinite(gaps))

    @property
    def noise_grows(self) -> bool:
        """Whether higher levels are clearly noisier, as on a linear scale."""
        used = self.known & (self.outlying == 0)
        squares = np.where(used, self.values - self.smoothed, 0) ** 2 + 1e-12
        count = np.maximum(used.sum(axis=0), 1)
        noise = self.with_growing_noise().noise
        gain = count @ np.log(squares.sum(axis=0) / (squares / noise).sum(axis=0)) - np.log(noise[used]).sum()
        return bool(gain / 2 > CLEAR_NATS and not (self.courses.levels < 0).any())

    @property
    def starts_at_zero(self) -> bool:
        """Whether a gene that is off is mostly near 0. A logarithm's zero has no such meaning."""
        low = np.ma.masked_invalid(self.courses.levels).min(axis=0).filled(0)
        return bool(np.median(abs(low) * self.units[0]) < NEAR_ZERO)

    def with_growing_noise(self) -> "Activities":
        low = np.ma.masked_invalid(self.courses.levels).min(axis=0).filled(0)
        level = np.maximum(self.smoothed / self.units + low, 0) + 1e-12
        return replace(self, noise=1 - GROWING_NOISE + GROWING_NOISE * level / level.mean(axis=0))

    def unlogged(self) -> "Activities":
        """For levels that are logarithms. Readings are mapped along the tangent at their smoothed value."""
        bend = np.minimum(LOG_BASE / self.units[0], MOST_CURVATURE)
        smoothed, filtered = (np.expm1(bend * each) / np.expm1(bend) for each in (self._best, self.filtered))
        slope = bend * np.exp(bend * self._best) / np.expm1(bend)
        values, noise = smoothed + slope * (self.values - self._best), self.noise * slope**2
        return Activities(
            self.courses, values, filtered, smoothed, noise, self.outlying * slope**2, self.units * slope
        )

    def rescaled(self, jitter: Floats) -> tuple["Activities", Floats]:
        """With the smoothed range as 0 to 1; and that range. A constant gene is put at its state."""
        low, high = self._best.min(axis=0), self._best.max(axis=0)
        width = np.maximum(high - low, LEAST_RANGE * jitter)
        zero = low - (width - (high - low)) * self.courses.usual
        values, filtered, smoothed = (
            (each - zero) / width for each in (self.values, self.filtered, self._best)
        )
        noise, outlying = self.noise / self.noise.mean(axis=0), self.outlying / width**2
        return Activities(
            self.courses, values, filtered, smoothed, noise, outlying, self.units / width
        ), width

    def levels(self, rival: bool) -> Levels:
        """With a `rival`, a gene's drive from outside cannot shrink to make room for a regulator.

        What all courses have in common may always come from outside. So may a share of each course's own
        movement, which falls with the number of courses: a few smooth curves resemble each other by chance.
        """
        courses, first, known = self.courses, self.courses.rows.gaps == 0, self.known
        starts, count = np.where(known, self.values, 0)[first], known[first].sum(axis=0)
        mean = (starts.sum(axis=0) + 0.01) / (count + 0.02)
        variance = (((starts - mean) ** 2 * known[first]).sum(axis=0) + 0.25) / np.maximum(count, 1)
        noise = np.where(known, self.noise / np.maximum(courses.counts, 1), 0)
        columns = (np.where(known, self.values, 0), noise, self.outlying, np.outer(first, mean))
        values, noise, outlying, start = (each.T.copy() for each in columns)
        lowest = np.tile(LOWEST, (len(values), 1))
        if rival and (timed := int(first.sum())):
            own = np.sqrt((self._centred(self.acting) ** 2).mean(axis=0)) / timed**FALL
            lowest[:, [DRIVE, SHARED]] = np.maximum(
                lowest[:, [DRIVE, SHARED]], np.c_[own, self._shared.clip(None, 2)]
            )
            lowest[:, DIFFUSION] = np.maximum(lowest[:, DIFFUSION], JUMP * self._jumps / timed**FALL)
        return Levels(values, noise, outlying, self._spikes.T.copy(), start, variance, np.log(lowest))

    @property
    def acting(self) -> Floats:
        """A held gene has its held value, whatever its readings say."""
        return np.where(self.courses.held >= 0, self.courses.held, self.smoothed.clip(0, 1))

    @property
    def previous(self) -> Floats:
        """Gene x row: the activity at the sample before. A lone steady sample gets the gene's usual one."""
        previous = np.roll(self.filtered, 1, axis=0).clip(0, 1)
        previous[self.courses.rows.starts[:-1]] = np.median(self.acting, axis=0)
        return previous.T.copy()

    def sensed(self, delay: float) -> Floats:
        """Response x gene x row, after a first-order delay. The first row is there twice."""
        acting = self.acting if self.exchanged is None else self.acting[self.exchanged]
        sensed = acting.copy()
        for i, gap in enumerate(self.courses.rows.gaps.tolist() if delay else ()):
            if 0 < gap < np.inf:
                decay = np.exp(-gap / delay)
                later = 1 - (1 - decay) * delay / gap
                sensed[i] = decay * sensed[i - 1] + (1 - decay - later) * acting[i - 1] + later * acting[i]
        responses = [np.vstack([sensed[:1], sensed]).T]
        for steepness, middle in RESPONSES:
            low, high = np.tanh(steepness * (np.arange(2) - middle))
            responses.append((np.tanh(steepness * (responses[0] - middle)) - low) / (high - low))
        return np.array(responses, order="C")

    @property
    def _shared(self) -> Floats:
        """The size of each gene's mean course, discounted steeply as its courses differ from that."""
        rows = self.courses.rows
        curves, own = self._centred(rows.curves.T), self._centred(self.acting)
        weights = np.linalg.solve(curves.T @ curves + 1e-3 * np.eye(len(rows.curves)), curves.T @ own)
        share = ((curves @ weights) ** 2).sum(axis=0) / ((own**2).sum(axis=0) + 1e-9)
        common = (rows.curves.T @ weights)[(rows.gaps > 0) & np.isfinite(rows.gaps)]
        return np.asarray(np.sqrt((common**2).sum(axis=0) / max(1, len(common))) * share.clip(0, 1) ** 4)

    def _centred(self, columns: Floats) -> Floats:
        """Less each course's mean."""
        starts = self.courses.rows.starts
        return np.asarray(
            columns - (np.add.reduceat(columns, starts[:-1]) / np.diff(starts)[:, None])[self.courses.course]
        )

    @property
    def _jumps(self) -> Floats:
        """The typical size of each gene's largest step in a course."""
        rows = self.courses.rows
        steps = (
            abs(np.diff(self.acting, axis=0, prepend=0)) * ((rows.gaps > 0) & np.isfinite(rows.gaps))[:, None]
        )
        return np.asarray(np.maximum.reduceat(steps, rows.starts[:-1])[rows.kinds == 0].mean(axis=0))
