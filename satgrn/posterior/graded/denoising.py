"""What the smoothed activities say of each gene: its states, and whether it moves."""

import numpy as np

from satgrn.posterior.fitted import Denoised
from satgrn.posterior.graded.activities import Activities

SWING = 0.6
"""The share of a gene's range that counts as moving."""


def denoised(activities: Activities) -> Denoised:
    courses, acting, known = activities.courses, activities.acting, activities.known
    starts, levels = courses.rows.starts[:-1], np.ma.masked_invalid(courses.levels)
    swing = (np.maximum.reduceat(acting, starts) - np.minimum.reduceat(acting, starts)).max(axis=0)
    varies = (np.ma.ptp(levels, axis=0).filled(0) > 0) | (courses.held >= 0).any(axis=0)
    wrong = ((activities.values > 0.5) != (acting > 0.5))[known]
    rate = float(np.clip(wrong.sum() / max(1, wrong.size), 1e-3, 0.49))
    states, moving = (acting > 0.5).astype(np.int8), swing > SWING
    return Denoised(states, courses.held < 0, varies, moving, None, rate)
