"""The marginal likelihood of a set of regulators for one gene, summed over its Boolean tables.

The gene's input is a table's multilinear extension at its regulators' activities. Row c gives the level

    1/2 + amplitude (table[c] - 1/2) + offset + the sum over the regulators of ± a deviation

The amplitude is a positive normal, and the offset and deviations are normal, so all of them integrate out.
So does a course that all series share, which lies in the span of a few smooth curves.
"""

import math
from typing import Any

import numpy as np

from satgrn.likelihood.levels.kalman import EARLIER, LATER, SHARED, gains, whiten_inputs, whiten_levels
from satgrn.runtime.jit import vectorised

NEGLIGIBLE_NATS = 16.0


@vectorised
def dot(left: Any, right: Any) -> float:
    total = 0.0
    for i in range(len(left)):
        total += left[i] * right[i]
    return total


@vectorised
def _add(target: Any, factor: float, source: Any) -> None:
    for i in range(len(target)):
        target[i] += factor * source[i]


@vectorised
def prepare(
    gene: int,
    theta: Any,
    pushes: Any,
    rows: Any,
    levels: Any,
    power: float,
    figures: Any,
    white: Any,
    work: Any,
) -> float:
    """Fill a gene's filter, and `white` with its shared curves and then its levels, all whitened.

    The curves are scaled so that subtracting a column's projection on them integrates them out. Returns the
    log-likelihood of an input of 0.
    """
    gains(gene, theta, pushes, rows, levels, figures, work.logdets)
    curves, own, sd = len(rows.curves), white[len(rows.curves)], math.exp(theta[SHARED]) * math.sqrt(power)
    whiten_levels(levels.values[gene], levels.start[gene], figures, own)
    total = power * (work.logdets.sum() + dot(own, own))
    for m in range(curves):  # Gram-Schmidt with a ridge, which is a Cholesky factorisation.
        whiten_levels(rows.curves[m], work.nothing, figures, white[m])
        pivot = 1 + sd * sd * dot(white[m], white[m])
        for earlier in range(m):
            work.factor[m, earlier] = sd * dot(white[m], white[earlier])
            pivot -= work.factor[m, earlier] ** 2
        for earlier in range(m):
            _add(white[m], -work.factor[m, earlier] / sd, white[earlier])
        work.factor[m, m] = math.sqrt(pivot)
        _add(white[m], sd / math.sqrt(pivot) - 1, white[m])
        total += math.log(pivot) - power * dot(white[m], own) ** 2
    return float(-total / 2)


@vectorised
def inputs_of(
    gene: int, regulators: Any, size: int, activities: Any, previous: Any, figures: Any, work: Any
) -> None:
    """Fill `work.columns[c]` with the input in each row, were the level of table row c 1 and the others 0.

    A gene reads its own activity as it was at the sample before, or its level would explain itself.
    """
    late, early, count = work.columns, work.earlier, figures.shape[1]
    for i in range(count):
        late[0, i], early[0, i], late[1, i] = figures[LATER, i], figures[EARLIER, i], 0.0
    for j in range(size):
        activity = activities[regulators[1, j], regulators[0, j]]
        before = previous[gene] if regulators[0, j] == gene else activity[:count]
        now = previous[gene] if regulators[0, j] == gene else activity[1:]
        for c in range(1 << j):
            for off, on, activity in (
                (late[c], late[c + (1 << j)], now),
                (early[c], early[c + (1 << j)], before),
            ):
                for i in range(count):
                    on[i] = off[i] * activity[i]
                    off[i] -= on[i]
    for c in range(1 << size):
        _add(late[c], 1.0, early[c])


@vectorised
def quadratic(size: int, figures: Any, white: Any, power: float, work: Any) -> float:
    """From `work.columns`, the rows' log-likelihood about 1/2: a constant, `slope`, `curvature`."""
    columns, count, curves = work.columns, 1 << size, len(white) - 1
    curvature, slope, projected = work.curvature, work.slope, work.projected
    for c in range(0, count, 2):
        whiten_inputs(columns[c], columns[c + 1], figures)
    for m in range(curves):
        work.pulls[m] = dot(white[m], white[curves])
    for c in range(count):
        for m in range(curves):
            projected[c, m] = dot(columns[c], white[m])
        slope[c] = power * (dot(columns[c], white[curves]) - dot(projected[c], work.pulls))
        for other in range(c + 1):
            product = dot(columns[c], columns[other]) - dot(projected[c], projected[other])
            curvature[c, other] = curvature[other, c] = power * product
    constant = 0.0
    for c in range(count):
        half = curvature[c, :count].sum() / 2
        constant += (slope[c] - half / 2) / 2
        slope[c] -= half
    return constant


@vectorised
def integrate(size: int, prior: Any, work: Any) -> float:
    """Integrate the offset and each deviation out of the quadratic. Returns the gain in log-likelihood.

    `work.steps[j]` keeps what `draw_levels` needs: the cross terms, then the slope and the precision.
    """
    count, curvature, slope, gain = 1 << size, work.curvature, work.slope, 0.0
    for j in range(size + 1):
        step, sd = work.steps[j], prior.deviation if j else prior.offset if size else prior.constant
        pull, precision = 0.0, 1 / sd**2
        for c in range(count):
            step[c] = dot(curvature[c, :count], work.directions[j, :count])
            pull += slope[c] * work.directions[j, c]
            precision += step[c] * work.directions[j, c]
        step[-2], step[-1] = pull, precision
        gain += (pull**2 / precision - math.log(precision * sd**2)) / 2
        for c in range(count):
            slope[c] -= step[c] * pull / precision
            for other in range(count):
                curvature[c, other] -= step[c] * step[other] / precision
    return gain


@vectorised
def fit_amplitudes(size: int, tables: Any, prior: Any, work: Any) -> float:
    """Fill in each amplitude's precision, and its mean times that. Returns a bound on `sum_tables`."""
    first, last = tables.first[size], tables.first[size + 1]
    pulls, precisions = work.amplitudes[0, : last - first], work.amplitudes[1, : last - first]
    pulls[:], precisions[:] = prior.amplitude / prior.amplitude_sd**2, 1 / prior.amplitude_sd**2
    for c in range(1 << size):
        own = tables.signs[c, first:last]
        _add(pulls, work.slope[c], own)
        for other in range(c + 1):
            factor, theirs = work.curvature[c, other] * (2 - (c == other)), tables.signs[other, first:last]
            for at in range(len(own)):
                precisions[at] += factor * own[at] * theirs[at]
    best = 0.0
    for at in range(len(pulls)):
        best = max(best, max(pulls[at], 0) ** 2 / precisions[at])
    return float(best - (prior.amplitude / prior.amplitude_sd) ** 2) / 2 + 0.1


@vectorised
def sum_tables(
    gene: int, regulators: Any, size: int, form: int, tables: Any, fixed: Any, prior: Any, work: Any
) -> float:
    """The log of the sum of prior x likelihood over the allowed tables. `work.masses` gets their shares."""
    first, on, off = tables.first[size], 0, 0
    for at in range(len(fixed.inputs)):
        row = 0
        for j in range(size):
            value = fixed.inputs[at, regulators[0, j]]
            row = -1 if row < 0 or value < 0 else row | value << j
        if row >= 0:
            on, off = on | (fixed.weights[at, gene] > 0) << row, off | (fixed.weights[at, gene] < 0) << row
    masses, pulls = work.masses[: tables.first[size + 1] - first], work.amplitudes[0]
    precisions = work.amplitudes[1]
    ratio, top, total = prior.amplitude / prior.amplitude_sd, 0.0, 0.0
    for at in range(len(masses)):
        weight = (
            tables.weights[form, first + at] * (tables.bits[first + at] & (on | off) == on) * (not on & off)
        )
        for j in range(size):
            lean, slope = work.leans[regulators[0, j]], tables.slopes[first + at, j]
            weight *= 2 * lean if slope == 1 else 2 - 2 * lean if slope == 2 else 4 * lean * (1 - lean)
        masses[at] = weight
        top = max(top, max(pulls[at], 0) ** 2 / precisions[at] / 2) if weight else top
    for at in range(len(masses)):
        score = pulls[at] / math.sqrt(precisions[at])
        if not masses[at] or max(score, 0) ** 2 / 2 < top - NEGLIGIBLE_NATS:
            masses[at] = 0.0
        elif score > -20:
            masses[at] *= (
                math.exp(score**2 / 2 - top) * math.erfc(-score / math.sqrt(2)) / math.sqrt(precisions[at])
            )
        else:  # Mills's ratio.
            masses[at] *= math.exp(-top) * math.sqrt(2 / math.pi) / -pulls[at]
        total += masses[at]
    return (
        top + math.log(total / prior.amplitude_sd / math.erfc(-ratio / math.sqrt(2))) - ratio**2 / 2
        if total
        else -np.inf
    )
