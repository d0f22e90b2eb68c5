"""The marginal likelihood of a set of regulators and a Boolean table, under sixteen kinetics at once.

A gene's input is its table's multilinear extension at the regulators' activities a, all centred on 1/2:

    amplitude x table(a) + offset + the sum over the regulators of deviation x a

The amplitude is a positive normal. The offset, the deviations and the sizes of the outside causes are normal,
and the noise has Jeffreys' prior, so all of them integrate out. A treatment may also be absent.
"""

import math
from typing import Any

from satgrn.likelihood.levels.kalman import INPUT, LEVEL, LOG_PRIOR, SHARED, STEP, fill_filter, whiten
from satgrn.runtime.jit import inlined, vectorised
from satgrn.runtime.lanes import every, exp, highest, larger, load, log, root, store, total

AMPLITUDE = 0.7
"""In units of a gene's range, as are the next three. A rule moves its gene over most of that."""
AMPLITUDE_SD = 0.35
"""So an effect of a fifth of the range is unusual, but possible."""
OFFSET_SD = 0.15
"""How far the middle between a rule's two levels may lie from that of the range."""
CONSTANT_SD = 0.3
"""A gene without a regulator may rest anywhere in its range."""
TREATED = 0.15
"""The share of the genes on which a course's treatment acts directly."""
IMPOSSIBLE = -1e30
"""Stands for the logarithm of 0, which 32-bit lanes would turn into NaN."""
ROUNDING = 1e-5
"""The share of a sum of squares below which 32-bit floats cannot tell a residual from 0."""


@inlined
def _dot(left: Any, right: Any) -> Any:
    """Four sums run side by side, since each addition waits for the last."""
    rows = len(left)
    first = second = third = fourth = every(0.0)
    for row in range(0, rows - 3, 4):
        first += load(left, row) * load(right, row)
        second += load(left, row + 1) * load(right, row + 1)
        third += load(left, row + 2) * load(right, row + 2)
        fourth += load(left, row + 3) * load(right, row + 3)
    for row in range(rows - rows % 4, rows):
        first += load(left, row) * load(right, row)
    return first + second + third + fourth


@inlined
def _spread(values: Any, column: Any) -> None:
    for row in range(len(values)):
        store(column, row, every(values[row]))


@vectorised
def _prepare(gene: Any, kinetics: Any, work: Any) -> None:
    """Fill in the filter, and the outside causes such that taking away a projection integrates them out.

    That is Gram-Schmidt with a ridge, which is a Cholesky factorisation.
    """
    fill_filter(kinetics, gene.gaps, gene.noise, work.figures, work.log_determinant)
    causes = work.causes
    for cause in range(len(gene.causes)):
        own = causes[cause]
        _spread(gene.causes[cause], own)
        treatment = cause < gene.treatments
        whiten(causes[cause : cause + 1], STEP if treatment else LEVEL, work.figures, work.states)
        size = every(1.0) if treatment else root(load(kinetics, SHARED))
        for row in range(len(own)):
            store(own, row, load(own, row) * size)
        pivot = 1 + _dot(own, own)
        for earlier in range(cause):
            store(work.states, earlier, _dot(own, causes[earlier]))
        for earlier in range(cause):
            factor = load(work.states, earlier)
            pivot -= factor * factor
            for row in range(len(own)):
                store(own, row, load(own, row) - factor * load(causes[earlier], row))
        pivot = larger(pivot, 1.0)
        store(work.pivots, cause, pivot)
        store(work.log_determinant, 0, load(work.log_determinant, 0) + log(pivot))
        scale = 1 / root(pivot)
        for row in range(len(own)):
            store(own, row, load(own, row) * scale)
    _spread(gene.readings, work.columns[0])
    whiten(work.columns[:1], LEVEL, work.figures, work.states)
    for row in range(len(gene.readings)):
        store(work.columns[1], row, every(1.0))
    whiten(work.columns[1:2], INPUT, work.figures, work.states)
    _multiply(0, 2, len(gene.causes), work)


@vectorised
def _multiply(first: int, last: int, causes: int, work: Any) -> None:
    """Fill in these columns' products with the causes, and with the columns before, less the causes' part."""
    for at in range(first, last):
        along = work.along[at]
        for cause in range(causes):
            store(along, cause, _dot(work.columns[at], work.causes[cause]))
        for other in range(at + 1):
            product = _dot(work.columns[at], work.columns[other])
            for cause in range(causes):
                product -= load(along, cause) * load(work.along[other], cause)
            store(work.products[at], other, product)


@vectorised
def _fill_terms(regulators: Any, activities: Any, causes: int, work: Any) -> None:
    """Column 0 has the readings. Column 1 + c has the product of the regulators whose bits are in c."""
    terms = work.columns[1:]
    for bit in range(len(regulators)):
        activity = activities[regulators[bit]]
        _spread(activity, terms[1 << bit])
        for lower in range(1, 1 << bit):
            factor = terms[lower]
            product = terms[lower + (1 << bit)]
            for row in range(len(activity)):
                store(product, row, load(factor, row) * (2 * activity[row]))
    count = 1 << len(regulators)
    whiten(terms[1:count], INPUT, work.figures, work.states)
    _multiply(2, count + 1, causes, work)


@vectorised
def _integrate_linear(size: int, gene: Any, work: Any) -> Any:
    """Integrate out the offset and the deviations, by Gaussian elimination. Return their log-determinant."""
    count = 1 + (1 << size)
    gram = work.gram
    for at in range(count):
        for other in range(at + 1):
            store(gram[at], other, load(work.products[at], other))
            store(gram[other], at, load(work.products[at], other))
        for cause in range(gene.treatments):
            store(gram[at], count + cause, load(work.along[at], cause))
    determinant = every(1.0)
    for term in range(size + 1):
        column = 1 + (1 << term >> 1)
        deviation = gene.deviation if term else OFFSET_SD if size else CONSTANT_SD
        ridge = gene.variance / gene.power / deviation**2
        pivot = larger(load(gram[column], column), 0.0) + ridge
        determinant *= pivot / ridge
        for other in range(count + gene.treatments):
            store(work.states, other, load(gram[column], other))
        for at in range(count):
            factor = load(work.states, at) / pivot
            own = gram[at]
            for other in range(count + gene.treatments):
                store(own, other, load(own, other) - factor * load(work.states, other))
    return log(determinant)


@inlined
def _untreated(coefficients: Any, amplitude: Any, squares: Any, gene: Any, work: Any) -> Any:
    """Return what the chance that a treatment is absent adds, by the ratio of Savage and Dickey."""
    gain = every(0.0)
    count = 1 + len(coefficients)
    for cause in range(gene.treatments):
        size = load(work.gram[0], count + cause)
        for term in range(len(coefficients)):
            size -= amplitude * coefficients[term] * load(work.gram[1 + term], count + cause)
        absent = root(load(work.pivots, cause)) * exp(size * size * (-gene.samples / 2) / squares)
        gain += log(TREATED + (1 - TREATED) * absent)
    return gain


@inlined
def _table_evidence(coefficients: Any, gene: Any, work: Any) -> Any:
    """Integrate out the amplitude and the noise. `coefficients` are the table's, for each term."""
    gram = work.gram
    along = length = every(0.0)
    for term in range(len(coefficients)):
        own = gram[1 + term]
        partial = load(own, 1 + term) * (coefficients[term] / 2)
        for other in range(term):
            partial += load(own, 1 + other) * coefficients[other]
        length += partial * (2 * coefficients[term])
        along += load(own, 0) * coefficients[term]
    ridge = gene.variance / gene.power / AMPLITUDE_SD**2
    length = larger(length, 0.0) + ridge
    along += ridge * AMPLITUDE
    amplitude = larger(along / length, 0.0)
    whole = larger(load(gram[0], 0), 0.0) + ridge * AMPLITUDE**2
    least = ROUNDING * (whole + gene.variance)
    squares = larger(whole - amplitude * along, least)
    # Where the data ask for a negative amplitude, only a tail of its posterior is left: Mills's ratio.
    against = larger(0 - along, 0.0)
    tail = 1 + 4 * against * against * (gene.power * gene.samples) / (length * squares)
    fit = log(squares / (gene.variance * max(gene.samples, 1))) * (-gene.samples / 2)
    fit += _untreated(coefficients, amplitude, squares, gene, work)
    return gene.power * fit - log(length / ridge * tail) / 2


@vectorised
def weigh(gene: Any, activities: Any, kinetics: Any, fresh: bool, batch: Any, work: Any) -> None:
    """Add the log evidence to the batch's `by_table`, and fill in its `by_kinetics`.

    Unless `fresh`, the work is as the last call left it, for the same gene and kinetics.
    """
    if fresh:
        _prepare(gene, kinetics, work)
    shared = load(kinetics, LOG_PRIOR) - load(work.log_determinant, 0) * (gene.power / 2)
    for at in range(len(batch.sets)):
        _fill_terms(batch.sets[at], activities, len(gene.causes), work)
        base = shared - _integrate_linear(batch.sets.shape[1], gene, work) / 2
        scores = batch.by_table[at]
        best = every(IMPOSSIBLE)
        summed = every(0.0)
        for table in range(len(scores)):
            if scores[table] > IMPOSSIBLE:
                own = base + scores[table] + _table_evidence(batch.coefficients[table], gene, work)
                top = highest(own)
                scores[table] = top + math.log(total(exp(own - top)))
                higher = larger(best, own)
                summed = summed * exp(best - higher) + exp(own - higher)
                best = higher
        store(batch.by_kinetics, at, best + log(larger(summed, 1.0)))
