"""The Kalman filter of one gene's courses, which turns its likelihood into a sum of squares.

The state is the gene's level x and an outside drive d: dx/dt = rate (input + d - x) + diffusion. The drive is
an Ornstein-Uhlenbeck process. The input and the drive are linear between samples, so each interval is
integrated exactly. Time is in units of a typical course, and variances in those of a reading's noise.

Each kernel works on sixteen lanes at once: sixteen settings of the kinetics, or sixteen columns.
"""

import math
from typing import Any

from satgrn.runtime.float_lanes import LANES
from satgrn.runtime.jit import vectorised
from satgrn.runtime.lanes import every, exp, load, log, root, store

RATE, DRIVE, SHARED, LOG_PRIOR = range(4)
"""The rows of a block of kinetics. `DRIVE` and `SHARED` are variances."""
DECAY, EARLIER, LATER, COUPLING, MEMORY, GAIN_X, GAIN_D, WEIGHT, VARIANCE, COVARIANCE, FIGURES = range(11)
"""The filter's figures for each row. A row's input is EARLIER x the last row's + LATER x its own."""
INPUT, STEP, LEVEL = range(3)
"""How a column acts: as an input at the samples, as one that holds over each interval, or on the readings."""
DRIVE_TIME = 0.5
"""The drive forgets itself over half a course, as a hidden regulator that switches once would."""
DIFFUSION = 2.0
"""The variance that diffusion gives a level at rest, against that of the drive."""
START_VARIANCE = 300.0
"""A course may start anywhere, so its first reading only says where."""


@vectorised
def fill_filter(kinetics: Any, gaps: Any, noise: Any, figures: Any, log_determinant: Any) -> None:
    """Fill in the `figures`. A row's `noise` is its reading's variance, or 0 where it has none."""
    rate = load(kinetics, RATE)
    drive = load(kinetics, DRIVE)
    zero = every(0.0)
    xx = xd = dd = logs = zero
    for row in range(len(gaps)):
        gap = gaps[row]
        decay = earlier = later = coupling = zero
        memory = 0.0
        if gap:
            later = zero + 1
            if gap < math.inf:
                decay = exp(rate * -gap)
                later -= (1 - decay) / (rate * gap)
                memory = math.exp(-gap / DRIVE_TIME)
            earlier = 1 - decay - later
            coupling = earlier + later * memory
            fresh = drive * (1 - memory**2)
            xx = decay * (decay * xx + 2 * coupling * xd) + coupling * coupling * dd + later * later * fresh
            xx += DIFFUSION * drive * (1 - decay * decay)
            xd = memory * (decay * xd + coupling * dd) + later * fresh
            dd = memory**2 * dd + fresh
        else:
            xx = zero + START_VARIANCE
            xd = zero
            dd = drive
        precision = zero
        if noise[row]:
            precision = 1 / (xx + noise[row])
            logs -= log(precision)
        own = figures[row]
        store(own, DECAY, decay)
        store(own, EARLIER, earlier)
        store(own, LATER, later)
        store(own, COUPLING, coupling)
        store(own, MEMORY, every(memory))
        store(own, GAIN_X, xx * precision)
        store(own, GAIN_D, xd * precision)
        store(own, WEIGHT, root(precision))
        store(own, VARIANCE, xx)
        store(own, COVARIANCE, xd)
        kept = 1 - xx * precision
        dd -= xd * xd * precision
        xd *= kept
        xx *= kept
    store(log_determinant, 0, logs)


@vectorised
def whiten(columns: Any, kind: int, figures: Any, states: Any) -> None:
    """Turn columns, in place, into their effects on the standardised innovations.

    `states` is room for each column's x, d and last value.
    """
    count, rows, _ = columns.shape
    for at in range(3 * count):
        store(states, at, every(0.0))
    for row in range(rows):
        own = figures[row]
        now = load(own, LATER) * (kind != LEVEL) + load(own, EARLIER) * (kind == STEP)
        before = load(own, EARLIER) * (kind == INPUT)
        direct = every(kind == LEVEL)
        decay = load(own, DECAY)
        coupling = load(own, COUPLING)
        memory = load(own, MEMORY)
        gain_x = load(own, GAIN_X)
        gain_d = load(own, GAIN_D)
        weight = load(own, WEIGHT)
        for at in range(count):
            value = load(columns, at * rows + row)
            d = load(states, 3 * at + 1)
            x = now * value + before * load(states, 3 * at + 2) + coupling * d + decay * load(states, 3 * at)
            effect = x + direct * value
            store(columns, at * rows + row, effect * weight)
            store(states, 3 * at, x - gain_x * effect)
            store(states, 3 * at + 1, memory * d - gain_d * effect)
            store(states, 3 * at + 2, value)


@vectorised
def whiten_each(values: Any, chosen: Any, kind: int, figures: Any, room: Any, states: Any, out: Any) -> None:
    """Whiten the `chosen` rows of `values` into `out`, where all lanes of the filter are alike."""
    block = room[0]
    for first in range(0, len(chosen), LANES):
        width = min(LANES, len(chosen) - first)
        for lane in range(width):
            own = values[chosen[first + lane]]
            for row in range(len(own)):
                block[row, lane] = own[row]
        whiten(room[:1], kind, figures, states)
        for lane in range(width):
            own = out[first + lane]
            for row in range(len(own)):
                own[row] = block[row, lane]


@vectorised
def smooth(readings: Any, inputs: Any, figures: Any, filtered: Any, smoothed: Any) -> None:
    """Estimate the level in each row, from the readings so far and from all, under the first lane."""
    x = d = 0.0
    for row in range(len(readings)):
        own = figures[row, :, 0]
        x = own[DECAY] * x + own[COUPLING] * d + own[LATER] * inputs[row] + own[EARLIER] * inputs[row - 1]
        smoothed[row] = x
        surprise = readings[row] - x
        x += own[GAIN_X] * surprise
        d = own[MEMORY] * d + own[GAIN_D] * surprise
        filtered[row] = x
    # De Jong's disturbance smoother, which carries the scores of x and d backwards.
    score_x = score_d = 0.0
    for row in range(len(readings) - 1, -1, -1):
        own = figures[row, :, 0]
        surprise = readings[row] - smoothed[row]
        score_x += surprise * own[WEIGHT] ** 2 - own[GAIN_X] * score_x - own[GAIN_D] * score_d
        smoothed[row] += own[VARIANCE] * score_x + own[COVARIANCE] * score_d
        score_d = own[COUPLING] * score_x + own[MEMORY] * score_d
        score_x *= own[DECAY]
