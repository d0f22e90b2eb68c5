"""What a target may sense of each regulator, and what it would if that gene were only its companion."""

from dataclasses import dataclass

import numpy as np

from satgrn.likelihood.levels.activities import Activities
from satgrn.likelihood.levels.courses import Courses
from satgrn.likelihood.levels.readings import Readings, known_median
from satgrn.model import Floats

SPARSE_DELAYS = (0.0, 0.02)
"""As shares of a course. With few samples, a longer delay cannot be told from the target's own slowness."""
DENSE_DELAYS = (0.03, 0.08, 0.2)
"""With many, the time to make a protein shows. Without it, genes that share a cause would be linked."""
WEAK_REPORTERS = (0.75, 0.55, 0.3)
"""The shares of a perturbation's effect that a regulator's own range may amount to, if not all of it."""
PARTIAL = 0.3
"""The prior odds that a perturbation goes only halfway, as a knock-down or a drug may."""
FROM_TARGETS = 4.0
"""The prior odds that known targets show a regulator's activity better than its own level does."""
MOST_AHEAD = 0.25
"""A level that is carried forward stays within this much of its range."""


@dataclass(frozen=True, eq=False)
class Inputs:
    """`values` is kind x gene x row, centred on 1/2. `weights` is gene x causal kind: their prior odds.

    The `causal` first kinds are the ways in which an activity may show: the gene's own level after each of
    the `delays`, mostly its perturbations, its level with perturbations that go halfway, and last its known
    targets. Then come its two inputs as a companion, whose perturbations are not passed on: its level, and
    the input that drives that level.
    """

    values: np.ndarray
    weights: Floats
    delays: tuple[float, ...]

    @property
    def causal(self) -> int:
        return int(self.weights.shape[1])

    @classmethod
    def of(cls, readings: Readings, activities: Activities, rates: Floats, lag: int | None) -> "Inputs":
        courses = readings.courses
        delays: tuple[float, ...] = DENSE_DELAYS if courses.dense else SPARSE_DELAYS
        if lag or not courses.timed:
            delays = (((lag or 1) - 1) * courses.interval,)
        held = courses.held >= 0
        perturbed = courses.perturbed
        levels = readings.smoothed.clip(0, 1)
        weak = (
            np.where(held, courses.held, own * levels + (1 - own) * courses.usual) for own in WEAK_REPORTERS
        )
        from_targets = np.full_like(levels, 0.5)
        from_targets[:, activities.regulators] = activities.values.T
        reported = np.isin(np.arange(len(rates)), activities.regulators)
        usual = known_median(np.where(held, np.nan, levels), 0.5)
        unperturbed = np.where(held, usual, levels)
        # A quick gene's driver cannot be told from its level, and guessing at it would only add noise.
        lead = _slopes(unperturbed, courses) / rates * courses.seen_lag(rates)
        ahead = (unperturbed + lead).clip(-MOST_AHEAD, 1 + MOST_AHEAD)
        everyone = np.ones(len(rates))
        kinds = [
            *((_delayed(readings.acting, courses, delay), everyone / len(delays)) for delay in delays),
            *((each, perturbed) for each in weak),
            (np.where(held, (courses.held + usual) / 2, levels), PARTIAL * perturbed),
            (from_targets, FROM_TARGETS * reported),
        ]
        values = [each.T - 0.5 for each in (*(each for each, _ in kinds), unperturbed, ahead)]
        weights = np.column_stack([weights for _, weights in kinds])
        return cls(np.array(values, np.float32, order="C"), weights, delays)


def _delayed(levels: Floats, courses: Courses, delay: float) -> Floats:
    """Pass the levels through a first-order delay."""
    delayed = levels.copy()
    for row in np.flatnonzero(courses.follows) if delay else ():
        gap = courses.gaps[row]
        decay = np.exp(-gap / delay)
        later = 1 - (1 - decay) * delay / gap
        delayed[row] = decay * delayed[row - 1] + (1 - decay - later) * levels[row - 1] + later * levels[row]
    return delayed


def _slopes(levels: Floats, courses: Courses) -> Floats:
    """Return the mean slope of the intervals on both sides of each row, or 0 if it has none."""
    follows = courses.follows[:, None]
    before = (levels - np.roll(levels, 1, axis=0)) / np.where(follows, courses.gaps[:, None], np.inf)
    sides = np.maximum(1.0 * follows + np.roll(follows, -1, axis=0), 1)
    return np.asarray((before + np.roll(before, -1, axis=0)) / sides)
