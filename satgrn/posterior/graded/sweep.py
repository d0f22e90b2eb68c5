"""One visit of the sampler to each gene: Metropolis-Hastings on its regulators, then Gibbs on the rest."""

import math
from typing import Any

import numpy as np

from satgrn.posterior.graded.evidence import (
    dot,
    fit_amplitudes,
    inputs_of,
    integrate,
    prepare,
    quadratic,
    sum_tables,
)
from satgrn.posterior.graded.kalman import DRIVE, RATE, SHARED, gains, smooth, whiten_inputs, whiten_levels
from satgrn.posterior.mcmc import REST, RULE
from satgrn.posterior.regulator_odds import regulator_odds
from satgrn.runtime.jit import vectorised

STEPS = np.array([0.5, 0.25, 0.9, 1.0, 1.5])
"""The random walk's step for each of a gene's log parameters."""
HIGHEST = np.log(np.array([300, 2, 5, 3, 3]))
SMOOTH, OUTLIERS = 1, 2
"""What a visit does to denoise the levels. The second includes the first."""
DECOYS, INFORMATIVE = 4, 4.0
OUTLIER_SHARE, OUTLIER_VARIANCE = 0.005, 0.5


@vectorised
def _score(
    gene: int, regulators: Any, size: int, side: int, bar: float, given: Any, prior: Any, work: Any
) -> float:
    """The log of prior x marginal likelihood of a regulator set, or minus infinity if surely below the `bar`."""
    figures, score = work.figures[side], prior.hyper.sizes[size]
    inputs_of(gene, regulators, size, given.activities, given.previous, figures, work)
    score += quadratic(size, figures, work.white[side], prior.power, work) + integrate(size, prior, work)
    for j in range(size):
        score += work.chances[regulators[0, j]] + prior.responses[regulators[1, j]]
    if score + fit_amplitudes(size, given.tables, prior, work) < bar:
        return -np.inf
    return score + sum_tables(
        gene, regulators, size, given.choices.forms[gene], given.tables, given.fixed, prior, work
    )


@vectorised
def _filter(gene: int, theta: Any, side: int, given: Any, prior: Any, work: Any) -> float:
    """Set up the filter on one side. Returns its part of the log posterior."""
    score = 0.0
    for p in range(len(theta)):
        if not given.levels.lowest[gene, p] <= theta[p] <= HIGHEST[p]:
            return -np.inf
        score -= ((theta[p] - prior.means[p]) / prior.spreads[p]) ** 2 / 2
    return score + prepare(
        gene,
        theta,
        work.pushes,
        given.rows,
        given.levels,
        prior.power,
        work.figures[side],
        work.white[side],
        work,
    )


@vectorised
def _move(
    regulators: Any, size: int, gene: int, pool: Any, choices: Any, responses: int, work: Any, rng: Any
) -> tuple[int, float]:
    """Add, drop or swap a regulator in place. Returns the new size or -1, and the log Hastings ratio."""
    if rng.random() < 0.1:
        regulators[1, int(size * rng.random())] = int(responses * rng.random())
        return size or -1, 0.0
    kind, free, ratio = int(3 * rng.random()), size - choices.fixed[gene], 1.0
    if (kind > 0 and free == 0) or (kind == 0 and size == choices.widest[gene]):
        return -1, 0.0
    source = -1
    if kind < 2:
        source = pool[min(np.searchsorted(work.cumulative[: len(pool)], rng.random()), len(pool) - 1)]
        for j in range(size):
            if regulators[0, j] == source:
                return -1, 0.0
        ratio /= work.proposals[source] / responses * (free + 1 if kind == 0 else 1)
    if kind > 0:
        at, size = choices.fixed[gene] + int(free * rng.random()), size - 1
        ratio *= work.proposals[regulators[0, at]] / responses * (free if kind == 2 else 1)
        regulators[0, at], regulators[1, at] = regulators[0, size], regulators[1, size]
    if kind < 2:
        regulators[0, size], regulators[1, size], size = source, int(responses * rng.random()), size + 1
    return size, math.log(ratio)


@vectorised
def _propose_from(gene: int, pool: Any, shortlist: Any, work: Any) -> None:
    """New regulators come uniformly, by their prior, or from the gene's shortlist."""
    for source in pool:
        work.proposals[source] = 0.3 / len(pool) + 0.3 * min(math.exp(work.chances[source]), 0.3)
    for source in shortlist:
        if source >= 0:
            work.proposals[source] += 0.5 / len(shortlist)
    total = 0.0
    for at, source in enumerate(pool):
        work.cumulative[at] = total = total + work.proposals[source]
    for at, source in enumerate(pool):
        work.cumulative[at] /= total
        work.proposals[source] /= total


@vectorised
def _copy(regulators: Any, theta: Any, to_regulators: Any, to_theta: Any) -> None:
    for j in range(regulators.shape[1]):
        to_regulators[0, j], to_regulators[1, j] = regulators[0, j], regulators[1, j]
    for p in range(len(theta)):
        to_theta[p] = theta[p]


@vectorised
def _set_pushes(gene: int, state: Any, prior: Any, work: Any) -> None:
    for course in range(len(work.pushes)):
        work.pushes[course] = prior.pushes[state.pushed[gene, course]]


@vectorised
def _count_edges(gene: int, change: int, state: Any) -> None:
    for j in range(state.sizes[gene]):
        if state.regulators[gene, 0, j] != gene:
            state.degrees[state.regulators[gene, 0, j], state.slopes[gene, j]] += change


@vectorised
def rewire(gene: int, steps: int, given: Any, state: Any, prior: Any, work: Any, rng: Any) -> None:
    """A random scan over the regulators and the parameters, and then a draw of the table. It is reversible."""
    choices, theta, regulators = given.choices, state.theta[gene], state.regulators[gene]
    pool, tried, other = (
        choices.pools[choices.spans[gene, 0] : choices.spans[gene, 1]],
        work.regulators,
        work.theta,
    )
    _count_edges(gene, np.int64(-1), state)
    regulator_odds(gene, pool, choices, prior.hyper, state.degrees, work.chances, work.leans)
    _propose_from(gene, pool, state.shortlists[gene], work)
    _set_pushes(gene, state, prior, work)
    side, size = np.int64(0), state.sizes[gene]
    base = _filter(gene, theta, side, given, prior, work)
    fit = _score(gene, regulators, size, side, -np.inf, given, prior, work)
    for _ in range(steps):
        luck = rng.random() if choices.widest[gene] else 1.0
        new_size, new_side, new_base, ratio = size, side, base, 0.0
        _copy(regulators, theta, tried, other)
        if luck < 0.85:
            new_size, ratio = _move(tried, size, gene, pool, choices, len(prior.responses), work, rng)
            if new_size < 0:
                continue
        if luck > 0.7:
            which = int(rng.random() * len(theta))
            if luck < 0.85:  # What a regulator explains, the outside drive need not.
                other[DRIVE] += STEPS[DRIVE] * rng.standard_normal()
                which = SHARED if which % 2 else RATE
            other[which] += STEPS[which] * rng.standard_normal() * (0.3 if rng.random() < 0.5 else 1.3)
            new_side = 1 - side
            new_base = _filter(gene, other, new_side, given, prior, work)
            if new_base == -np.inf:
                continue
        bar = base + fit - rng.standard_exponential() - new_base - ratio
        new_fit = _score(gene, tried, new_size, new_side, bar, given, prior, work)
        if new_fit > bar:
            size, side, base, fit = new_size, new_side, new_base, new_fit
            _copy(tried, other, regulators, theta)
    state.sizes[gene] = size
    if _score(gene, regulators, size, side, -np.inf, given, prior, work) > -np.inf:
        _draw_table(gene, given.tables, state, prior, work, rng)
    state.scores[gene] = base + fit
    _count_edges(gene, np.int64(1), state)


@vectorised
def _draw_table(gene: int, tables: Any, state: Any, prior: Any, work: Any, rng: Any) -> None:
    """The table and its rows' levels, after `_score` has filled the work arrays."""
    size, total, chosen = state.sizes[gene], 0.0, 0
    count, first, levels = 1 << size, tables.first[size], state.levels[gene]
    for at in range(tables.first[size + 1] - first):
        total += work.masses[at]
        chosen = first + at if rng.random() * total < work.masses[at] else chosen
    precision = work.amplitudes[1, chosen - first]
    mean = work.amplitudes[0, chosen - first] / precision
    sd, amplitude = precision**-0.5, -1.0
    while amplitude < 0:  # Robert's exponential proposal serves far out in the tail.
        amplitude = mean + sd * rng.standard_normal()
        if mean < -sd:
            amplitude = sd * sd / -mean * rng.standard_exponential()
            amplitude = amplitude if (amplitude / sd) ** 2 / 2 < rng.standard_exponential() else -1.0
    for c in range(count):
        levels[c] = amplitude * tables.signs[c, chosen]
    for j in range(size, -1, -1):
        step = work.steps[j]
        shift = (step[-2] - dot(step[:count], levels[:count])) / step[-1] + rng.standard_normal() / math.sqrt(
            step[-1]
        )
        state.shifts[gene, j] = shift
        for c in range(count):
            levels[c] += shift * work.directions[j, c] + (0.5 if j == 0 else 0.0)
    state.tables[gene], state.amplitudes[gene] = tables.bits[chosen], amplitude
    for j in range(state.slopes.shape[1]):
        state.slopes[gene, j] = tables.slopes[chosen, j]


@vectorised
def _denoise(
    gene: int, values: Any, inputs: Any, smoothed: Any, outliers: bool, given: Any, work: Any, rng: Any
) -> None:
    """Add the filtered and the smoothed activity to `work.smoothed`, and a draw of the outliers."""
    levels = given.levels
    smooth(values, inputs, work.figures[0], smoothed)
    for i in range(len(values)):
        for kind in range(2):
            work.smoothed[kind, gene, i] += smoothed[kind, i] + levels.values[gene, i] - values[i]
        # A steady sample has no neighbour to speak against it.
        if smoothed[3, i] > 0 and given.rows.gaps[i] < np.inf and outliers:
            usual = smoothed[3, i] - levels.outlying[gene, i]
            wide = usual + OUTLIER_VARIANCE
            odds = smoothed[2, i] ** 2 * (1 / usual - 1 / wide) / 2 + math.log(
                OUTLIER_SHARE * math.sqrt(usual / wide)
            )
            levels.outlying[gene, i] = OUTLIER_VARIANCE * (odds > rng.logistic())
            work.smoothed[2, gene, i] += levels.outlying[gene, i]


@vectorised
def _try_decoys(gene: int, residual: Any, given: Any, state: Any, work: Any, rng: Any) -> None:
    """Add up the squared score statistics of a few genes that are not its regulators, and count them."""
    decoy, off, on, figures = work.regulators, work.columns[0], work.columns[1], work.figures[0]
    for _ in range(DECOYS):
        decoy[0, 0], decoy[1, 0] = int(rng.random() * len(state.sizes)), 0
        taken = decoy[0, 0] == gene
        for j in range(state.sizes[gene]):
            taken |= state.regulators[gene, 0, j] == decoy[0, 0]
        inputs_of(gene, decoy, np.int64(1), given.activities, given.previous, figures, work)
        whiten_inputs(off, on, figures)
        for i in range(len(on)):
            off[i] += on[i]
        along = dot(on, off) / (dot(off, off) + 1e-12)
        information = dot(on, on) - along * dot(on, off)
        if not taken and information > INFORMATIVE:
            work.decoys[0] += (dot(on, residual) - along * dot(off, residual)) ** 2 / information
            work.decoys[1] += 1


@vectorised
def settle(gene: int, denoise: int, given: Any, state: Any, prior: Any, work: Any, rng: Any) -> None:
    """Draw the shared course and each course's push. Denoising also tries decoys."""
    rows, levels, theta, size = given.rows, given.levels, state.theta[gene], state.sizes[gene]
    figures, white, curves, residual = work.figures[0], work.white[0], len(rows.curves), work.white[1, 0]
    _set_pushes(gene, state, prior, work)
    prepare(gene, theta, work.pushes, rows, levels, prior.power, figures, white, work)
    inputs_of(gene, state.regulators[gene], size, given.activities, given.previous, figures, work)
    inputs, values, smoothed, best = work.earlier[2], work.earlier[3], work.earlier[4:8], work.best
    for i in range(len(inputs)):
        inputs[i], values[i] = levels.start[gene, i], levels.values[gene, i]
    for c in range(1 << size):
        for i in range(len(inputs)):
            inputs[i] += state.levels[gene, c] * work.columns[c, i]
    whiten_levels(values, inputs, figures, residual)
    shared = work.shared
    for m in range(curves - 1, -1, -1):
        shared[m] = math.sqrt(prior.power) * dot(white[m], residual) + rng.standard_normal()
        for later in range(m + 1, curves):
            shared[m] -= work.factor[later, m] * shared[later]
        shared[m] /= work.factor[m, m]
    for m in range(curves):
        shared[m] *= math.exp(theta[SHARED])
        for i in range(len(values)):
            values[i] -= shared[m] * rows.curves[m, i]
    if denoise:
        _denoise(gene, values, inputs, smoothed, denoise == OUTLIERS, given, work, rng)
        whiten_levels(values, inputs, figures, residual)
        _try_decoys(gene, residual, given, state, work, rng)
    best[:] = -np.inf
    for push in range(len(prior.pushes)):
        work.pushes[:] = prior.pushes[push]
        gains(gene, theta, work.pushes, rows, levels, figures, work.logdets)
        whiten_levels(values, inputs, figures, residual)
        for course in range(len(best)):
            own = residual[rows.starts[course] : rows.starts[course + 1]]
            score = (
                prior.push_shares[rows.kinds[course], push]
                - prior.power * (work.logdets[course] + dot(own, own)) / 2
            )
            score -= math.log(rng.standard_exponential() + 1e-300)
            if score > best[course]:
                best[course], state.pushed[gene, course] = score, push


@vectorised
def sweep(
    first: int,
    last: int,
    stages: int,
    steps: int,
    denoise: int,
    given: Any,
    state: Any,
    prior: Any,
    work: Any,
    rng: Any,
) -> None:
    for gene in range(first, last):
        if stages & RULE:
            rewire(gene, steps, given, state, prior, work, rng)
        if stages & REST:
            settle(gene, denoise, given, state, prior, work, rng)


@vectorised
def single_gains(gene: int, sources: Any, given: Any, state: Any, prior: Any, work: Any, out: Any) -> None:
    """Raise `out[response, source]` to the log Bayes factor of that regulator alone, at the best of a few rates."""
    theta, tried, zero, one = work.theta, work.regulators, np.int64(0), np.int64(1)
    _set_pushes(gene, state, prior, work)
    _copy(state.regulators[gene], state.theta[gene], tried, theta)
    work.chances[:], work.leans[:] = 0.0, 0.5
    none = (
        _filter(gene, theta, zero, given, prior, work)
        + _score(gene, tried, zero, zero, -np.inf, given, prior, work)
        - prior.hyper.sizes[0]
    )
    for shift in (0.0, 1.0):
        theta[RATE] = min(state.theta[gene, RATE] + shift, HIGHEST[RATE])
        base = _filter(gene, theta, zero, given, prior, work) - none - prior.hyper.sizes[1]
        for response in range(len(out)):
            for at, source in enumerate(sources):
                tried[0, 0], tried[1, 0] = source, response
                gain = base + _score(gene, tried, one, zero, out[response, at] - base, given, prior, work)
                out[response, at] = max(out[response, at], gain)
