"""The Kalman filter of one gene's course, which turns its likelihood into a sum of squares.

The state is the gene's activity x and an outside drive d: dx/dt = rate (input + d - x) + diffusion. The
drive is an Ornstein-Uhlenbeck process. The input and the drive are linear between samples, so each
interval is integrated exactly. Time is in units of a typical course's length.
"""

import math
from typing import Any

from satgrn.runtime.jit import vectorised

PARAMETERS, FIGURES = 5, 10
RATE, NOISE, DRIVE, DIFFUSION, SHARED = range(PARAMETERS)
"""A gene's parameters, which are kept as logarithms. The last four are standard deviations."""
DECAY, EARLIER, LATER, COUPLING, MEMORY, GAIN_X, GAIN_D, WEIGHT, VARIANCE, COVARIANCE = range(FIGURES)
"""The filter's figures for each row. A row's input is EARLIER x the last row's + LATER x its own."""
DRIVE_TIME = 0.5


@vectorised
def gains(gene: int, theta: Any, pushes: Any, rows: Any, levels: Any, out: Any, logdets: Any) -> None:
    """Fill `out` with the filter, and `logdets` with each course's log-determinant."""
    rate, noise, drive = math.exp(theta[RATE]), math.exp(2 * theta[NOISE]), math.exp(2 * theta[DRIVE])
    diffusion = math.exp(2 * theta[DIFFUSION]) / -math.expm1(-2 * rate)
    gap, decay, later, memory = -1.0, 0.0, 1.0, 0.0
    for course in range(len(logdets)):
        spread, xx, xd, dd, logdet, product = drive + pushes[course] ** 2, 0.0, 0.0, 0.0, 0.0, 1.0
        for i in range(rows.starts[course], rows.starts[course + 1]):
            if rows.gaps[i] != gap:
                gap = rows.gaps[i]
                decay, memory = math.exp(-rate * gap), math.exp(-gap / DRIVE_TIME)
                later = 1 + math.expm1(-rate * gap) / (rate * gap) if gap else 0.0
            if gap:
                earlier, fresh = 1 - decay - later, spread * (1 - memory**2)
                coupling = earlier + later * memory
                xx = decay * (decay * xx + 2 * coupling * xd) + coupling**2 * dd + later**2 * fresh
                xx += diffusion * (1 - decay**2)
                xd, dd = memory * (decay * xd + coupling * dd) + later * fresh, memory**2 * dd + fresh
                out[DECAY, i], out[EARLIER, i], out[COUPLING, i] = decay, earlier, coupling
                out[MEMORY, i] = memory
            else:
                xx, xd, dd = levels.start_variance[gene], 0.0, spread
                out[DECAY, i] = out[EARLIER, i] = out[COUPLING, i] = out[MEMORY, i] = 0.0
            out[LATER, i], out[VARIANCE, i], out[COVARIANCE, i] = later, xx, xd
            precision = 0.0
            if levels.noise[gene, i] > 0:
                precision = 1 / (xx + noise * levels.noise[gene, i] + levels.outlying[gene, i])
                product *= precision
                if not 1e-100 < product < 1e100:
                    logdet, product = logdet - math.log(product), 1.0
            out[GAIN_X, i], out[GAIN_D, i] = xx * precision, xd * precision
            out[WEIGHT, i] = math.sqrt(precision)
            xx, xd, dd = xx * (1 - xx * precision), xd * (1 - xx * precision), dd - xd * xd * precision
        logdets[course] = logdet - math.log(product)


@vectorised
def whiten_inputs(first: Any, second: Any, figures: Any) -> None:
    """Turn two columns of inputs, in place, into their standardised effects on the innovations."""
    x = d = other_x = other_d = 0.0
    for i in range(len(first)):
        decay, coupling, memory = figures[DECAY, i], figures[COUPLING, i], figures[MEMORY, i]
        x, other_x = first[i] + coupling * d + decay * x, second[i] + coupling * other_d + decay * other_x
        first[i], second[i] = x * figures[WEIGHT, i], other_x * figures[WEIGHT, i]
        d, other_d = memory * d - figures[GAIN_D, i] * x, memory * other_d - figures[GAIN_D, i] * other_x
        x, other_x = x * (1 - figures[GAIN_X, i]), other_x * (1 - figures[GAIN_X, i])


@vectorised
def whiten_levels(values: Any, inputs: Any, figures: Any, out: Any) -> None:
    """Fill `out` with the standardised innovations of a column of levels, under known inputs."""
    x = d = 0.0
    for i in range(len(values)):
        x = inputs[i] + figures[COUPLING, i] * d + figures[DECAY, i] * x
        surprise = values[i] - x
        out[i] = surprise * figures[WEIGHT, i]
        x, d = x + figures[GAIN_X, i] * surprise, figures[MEMORY, i] * d + figures[GAIN_D, i] * surprise


@vectorised
def smooth(values: Any, inputs: Any, figures: Any, out: Any) -> None:
    """Fill `out` with the filtered and smoothed activity, and the leave-one-out residual and variance."""
    x = d = 0.0
    for i in range(len(values)):
        out[1, i] = x = inputs[i] + figures[COUPLING, i] * d + figures[DECAY, i] * x
        surprise = values[i] - x
        x, d = x + figures[GAIN_X, i] * surprise, figures[MEMORY, i] * d + figures[GAIN_D, i] * surprise
        out[0, i] = x
    # De Jong's disturbance smoother: r is the score of the state, and n its information.
    rx = rd = nxx = nxd = ndd = 0.0
    for i in range(len(values) - 1, -1, -1):
        gain_x, gain_d, precision = figures[GAIN_X, i], figures[GAIN_D, i], figures[WEIGHT, i] ** 2
        score = (values[i] - out[1, i]) * precision - gain_x * rx - gain_d * rd
        pull_x, pull_d = gain_x * nxx + gain_d * nxd, gain_x * nxd + gain_d * ndd
        information = precision + gain_x * pull_x + gain_d * pull_d
        out[2, i], out[3, i] = (score / information, 1 / information) if precision > 0 else (0.0, 0.0)
        rx, nxx, nxd = rx + score, nxx - 2 * pull_x + information, nxd - pull_d
        out[1, i] += figures[VARIANCE, i] * rx + figures[COVARIANCE, i] * rd
        decay, coupling, memory = figures[DECAY, i], figures[COUPLING, i], figures[MEMORY, i]
        rx, rd = decay * rx, coupling * rx + memory * rd
        ndd = coupling * (coupling * nxx + 2 * memory * nxd) + memory**2 * ndd
        nxx, nxd = decay**2 * nxx, decay * (coupling * nxx + memory * nxd)
