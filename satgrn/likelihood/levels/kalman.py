"""The Kalman filter of one gene's course, which turns its likelihood into a sum of squares.

The state is the gene's activity x and an outside drive d: dx/dt = rate (input + d - x) + diffusion. The
drive is an Ornstein-Uhlenbeck process. The input and the drive are linear between samples, so each
interval is integrated exactly. Time is in units of a typical course's length.

A course may also have a treatment: an input of unknown size until the washout. Recursive least squares on the
filter's innovations integrates that size out.
"""

import math
from typing import Any

from satgrn.runtime.jit import vectorised

PARAMETERS, FIGURES = 5, 14
RATE, NOISE, DRIVE, DIFFUSION, SHARED = range(PARAMETERS)
"""A gene's parameters, which are kept as logarithms. The last four are standard deviations."""
DECAY, EARLIER, LATER, COUPLING, MEMORY, GAIN_X, GAIN_D, WEIGHT, VARIANCE, COVARIANCE = range(10)
"""The filter's figures for each row. A row's input is EARLIER x the last row's + LATER x its own."""
EFFECT, GAIN_SIZE, SHRINK, KEPT = range(10, FIGURES)
"""A unit treatment's innovation, the gain of its size, the innovation's new scale, and 0 in a first row."""
DRIVE_TIME = 0.5


@vectorised
def gains(gene: int, theta: Any, pushes: Any, rows: Any, levels: Any, out: Any, logdets: Any) -> None:
    """Fill `out` with the filter, and `logdets` with each course's log-determinant.

    `pushes` has each course's standard deviations of a further drive, and of its treatment.
    """
    rate, noise, drive = math.exp(theta[RATE]), math.exp(2 * theta[NOISE]), math.exp(2 * theta[DRIVE])
    diffusion = math.exp(2 * theta[DIFFUSION]) / -math.expm1(-2 * rate)
    gap, decay, later, memory = -1.0, 0.0, 1.0, 0.0
    for course in range(len(logdets)):
        spread, xx, xd, dd, logdet, product = drive + pushes[course, 0] ** 2, 0.0, 0.0, 0.0, 0.0, 1.0
        doubt, x, d = pushes[course, 1] ** 2, 0.0, 0.0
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
            out[EFFECT, i], out[GAIN_SIZE, i], out[SHRINK, i], out[KEPT, i] = 0.0, 0.0, 1.0, 0.0
            if doubt:
                x = rows.treated[i] * (1 - decay) + out[COUPLING, i] * d + out[DECAY, i] * x
                effect = x * out[WEIGHT, i]
                x, d = x * (1 - out[GAIN_X, i]), out[MEMORY, i] * d - out[GAIN_D, i] * x
                share = 1 / (1 + doubt * effect**2)
                doubt, product = doubt * share, product * share
                out[EFFECT, i], out[GAIN_SIZE, i] = effect, doubt * effect
                out[SHRINK, i], out[KEPT, i] = math.sqrt(share), i > rows.starts[course]
        logdets[course] = logdet - math.log(product)


@vectorised
def _untreated(innovation: float, size: float, i: int, figures: Any) -> tuple[float, float]:
    """The innovation of row i less what the treatment explains, and the new estimate of its size."""
    size *= figures[KEPT, i]
    rest = innovation - figures[EFFECT, i] * size
    return rest * figures[SHRINK, i], size + figures[GAIN_SIZE, i] * rest


@vectorised
def add_treatments(white: Any, rows: Any, figures: Any, inputs: Any) -> None:
    """Add each course's treatment to the `inputs`, at its likeliest size given their `white` residual."""
    for course in range(len(rows.kinds)):
        size = 0.0
        for i in range(rows.starts[course], rows.starts[course + 1]):
            size += figures[GAIN_SIZE, i] * white[i] / figures[SHRINK, i]
        for i in range(rows.starts[course], rows.starts[course + 1]):
            inputs[i] += size * rows.treated[i] * (1 - figures[DECAY, i])


@vectorised
def whiten_inputs(first: Any, second: Any, figures: Any) -> None:
    """Turn two columns of inputs, in place, into their standardised effects on the innovations."""
    x = d = other_x = other_d = size = other_size = 0.0
    for i in range(len(first)):
        decay, coupling, memory = figures[DECAY, i], figures[COUPLING, i], figures[MEMORY, i]
        x, other_x = first[i] + coupling * d + decay * x, second[i] + coupling * other_d + decay * other_x
        first[i], size = _untreated(x * figures[WEIGHT, i], size, i, figures)
        second[i], other_size = _untreated(other_x * figures[WEIGHT, i], other_size, i, figures)
        d, other_d = memory * d - figures[GAIN_D, i] * x, memory * other_d - figures[GAIN_D, i] * other_x
        x, other_x = x * (1 - figures[GAIN_X, i]), other_x * (1 - figures[GAIN_X, i])


@vectorised
def whiten_levels(values: Any, inputs: Any, figures: Any, out: Any) -> None:
    """Fill `out` with the standardised innovations of a column of levels, under known inputs."""
    x = d = size = 0.0
    for i in range(len(values)):
        x = inputs[i] + figures[COUPLING, i] * d + figures[DECAY, i] * x
        surprise = values[i] - x
        out[i], size = _untreated(surprise * figures[WEIGHT, i], size, i, figures)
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
