"""What the smoothed activities say of each gene: its states, whether it moves, and what may sway it."""

import numpy as np

from satgrn.posterior.fitted import Denoised
from satgrn.posterior.graded.activities import Activities

SWING, CHANGE, OTHER_START = 0.6, 0.4, 0.15
"""Shares of a gene's range that count as moving and as changed; and of the genes, as another start."""
SWAYED_PRIOR = (4, 16)


def denoised(activities: Activities) -> Denoised:
    courses, acting, known = activities.courses, activities.acting, activities.known
    starts, levels = courses.rows.starts[:-1], np.ma.masked_invalid(courses.levels)
    swing = (np.maximum.reduceat(acting, starts) - np.minimum.reduceat(acting, starts)).max(axis=0)
    varies = (np.ma.ptp(levels, axis=0).filled(0) > 0) | (courses.held >= 0).any(axis=0)
    wrong = ((activities.values > 0.5) != (acting > 0.5))[known]
    rate = float(np.clip(wrong.sum() / max(1, wrong.size), 1e-3, 0.49))
    states, moving = (acting > 0.5).astype(np.int8), swing > SWING
    return Denoised(states, courses.held < 0, varies, moving, None, rate, _swayed(activities))


def _swayed(activities: Activities) -> float:
    """In a screen, most of a gene's targets show only in its own mutant. So go by the others' effects."""
    rows, held = activities.courses.rows, activities.courses.held >= 0
    starts, ends = activities.acting[rows.starts[:-1]], activities.acting[rows.starts[1:] - 1]
    free = ~held[rows.starts[:-1]]
    if not (plain := free.all(axis=1)).any():
        return 0.0
    wild = int(np.argmax(plain))
    alike = ((abs(starts - starts[wild]) > SWING) & free).mean(axis=1) < OTHER_START
    if not (mutants := ~plain & (alike | (rows.kinds > 0))).any():
        return 0.0
    changed = ((abs(ends - ends[wild]) > CHANGE) & free)[mutants]
    return float((changed.sum() + SWAYED_PRIOR[0]) / (free[mutants].sum() + sum(SWAYED_PRIOR)))
