"""Metropolis-Hastings on one gene's regulators and parameters, with its tables summed out."""

import math
from typing import Any, cast

import numpy as np

from satgrn.likelihood.levels.evidence import (
    dot,
    fit_amplitudes,
    inputs_of,
    integrate,
    prepare,
    quadratic,
    sum_tables,
)
from satgrn.likelihood.levels.kalman import DRIVE, RATE, SHARED
from satgrn.likelihood.levels.menus import draw_from_menu, log_density
from satgrn.prior.regulator_odds import regulator_chances
from satgrn.runtime.jit import vectorised

STEPS = np.array([0.5, 0.25, 0.9, 1.0, 1.5])
"""The random walk's step for each of a gene's log parameters."""
JUMPING = 0.12
"""The share of the steps that try an entry of the menu."""
HIGHEST = np.log(np.array([300, 2, 5, 3, 3]))
ZERO, ONE = cast(int, np.int64(0)), cast(int, np.int64(1))
"""numba would compile a kernel again for each literal that it is called with."""


@vectorised
def _score(
    gene: int, regulators: Any, size: int, side: int, bar: float, given: Any, prior: Any, work: Any
) -> float:
    """The log of prior x marginal likelihood of a regulator set; minus infinity if below the `bar`."""
    figures, score = work.figures[side], prior.hyper.sizes[size]
    inputs_of(gene, regulators, size, given.activities, given.previous, figures, work)
    score += quadratic(size, figures, work.white[side], prior.power, work) + integrate(size, prior, work)
    for j in range(size):
        score += work.chances[regulators[0, j]] + prior.responses[regulators[1, j]]
    if score + fit_amplitudes(size, given.tables, prior, work) < bar:
        return -np.inf
    forms = given.choices.forms[gene]
    return float(score) + sum_tables(gene, regulators, size, forms, given.tables, given.fixed, prior, work)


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
def _offer_given(gene: int, genes: int, choices: Any, work: Any) -> None:
    """The prior of each given rule as the gene's one regulator, which can only activate."""
    for rule in range(choices.given.first[gene], choices.given.first[gene + 1]):
        work.chances[genes + rule], work.leans[genes + rule] = -choices.nats[rule], 1.0


@vectorised
def _swap_given(regulators: Any, first: int, last: int, responses: int, rng: Any) -> float:
    """Another response, or rule, or both. Half the proposals are the first rule. Returns the log ratio."""
    point, before = rng.random(), regulators[0, 0]
    if point < 0.5:
        regulators[1, 0] = int(responses * rng.random())
    if point > 0.2:
        regulators[0, 0] = first + int((last - first) * rng.random()) * (rng.random() < 0.5)
    return (int(before == first) - int(regulators[0, 0] == first)) * math.log(1 + last - first)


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
def set_pushes(pushed: Any, prior: Any, work: Any) -> None:
    for course in range(len(work.pushes)):
        for part in range(2):
            work.pushes[course, part] = prior.pushes[pushed[course], part]


@vectorised
def _push_prior(pushed: Any, given: Any, prior: Any) -> float:
    total = 0.0
    for course, kind in enumerate(given.rows.kinds):
        total += prior.push_shares[kind, pushed[course]]
    return total


@vectorised
def _count_edges(gene: int, change: int, state: Any) -> None:
    for j in range(state.sizes[gene]):
        if state.regulators[gene, 0, j] != gene:
            state.degrees[state.regulators[gene, 0, j], state.slopes[gene, j]] += change


@vectorised
def rewire(
    gene: int, steps: int, menus: Any, given: Any, state: Any, prior: Any, work: Any, rng: Any
) -> None:
    """A random scan over the regulators and the parameters, then a draw of the table. It is reversible."""
    choices, theta, regulators = given.choices, state.theta[gene], state.regulators[gene]
    pool, tried = choices.pools[choices.spans[gene, 0] : choices.spans[gene, 1]], work.regulators
    other = work.theta
    pushed = state.pushed[gene]
    genes, searched = len(state.sizes), choices.open[gene]
    first, last = genes + choices.given.first[gene], genes + choices.given.first[gene + 1]
    if searched:
        _count_edges(gene, -ONE, state)
        regulator_chances(gene, pool, choices, prior.hyper, state.degrees, work.chances, work.leans)
        for source in pool:
            work.chances[source] = math.log(work.chances[source])
        _propose_from(gene, pool, state.shortlists[gene], work)
    else:
        _offer_given(gene, genes, choices, work)
    set_pushes(state.pushed[gene], prior, work)
    side, size = ZERO, state.sizes[gene]
    base = _filter(gene, theta, side, given, prior, work)
    fit = _score(gene, regulators, size, side, -np.inf, given, prior, work)
    for _ in range(steps):
        point = rng.random() if choices.widest[gene] or not searched else 1.0
        new_size, new_side, new_base, ratio = size, side, base, 0.0
        _copy(regulators, theta, tried, other)
        jumping = menus.sizes.shape[1] > 0 and rng.random() < JUMPING
        if jumping:
            ratio = log_density(gene, menus, prior, regulators, size, theta, pushed)
            if ratio == -np.inf:
                continue
            new_size = draw_from_menu(gene, menus, prior, tried, other, work.pushed, rng)
            ratio -= log_density(gene, menus, prior, tried, new_size, other, work.pushed)
            ratio += _push_prior(work.pushed, given, prior) - _push_prior(pushed, given, prior)
        elif point < 0.85 and not searched:
            ratio = _swap_given(tried, first, last, len(prior.responses), rng)
        elif point < 0.85:
            new_size, ratio = _move(tried, size, gene, pool, choices, len(prior.responses), work, rng)
            if new_size < 0:
                continue
        if point > 0.7 and not jumping:
            which = int(rng.random() * len(theta))
            if point < 0.85:  # What a regulator explains, the outside drive need not.
                other[DRIVE] += STEPS[DRIVE] * rng.standard_normal()
                which = SHARED if which % 2 else RATE
            other[which] += STEPS[which] * rng.standard_normal() * (0.3 if rng.random() < 0.5 else 1.3)
        if point > 0.7 or jumping:
            new_side = 1 - side
            set_pushes(work.pushed if jumping else pushed, prior, work)
            new_base = _filter(gene, other, new_side, given, prior, work)
            if new_base == -np.inf:
                continue
        bar = base + fit - rng.standard_exponential() - new_base - ratio
        new_fit = _score(gene, tried, new_size, new_side, bar, given, prior, work)
        if new_fit > bar:
            size, side, base, fit = new_size, new_side, new_base, new_fit
            _copy(tried, other, regulators, theta)
            for course in range(len(pushed) if jumping else 0):
                pushed[course] = work.pushed[course]
    set_pushes(pushed, prior, work)
    state.sizes[gene] = size
    if _score(gene, regulators, size, side, -np.inf, given, prior, work) > -np.inf:
        _draw_table(gene, given.tables, state, prior, work, rng)
    state.scores[gene] = base + fit + _push_prior(pushed, given, prior)
    if searched:
        _count_edges(gene, ONE, state)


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
def single_gains(gene: int, sources: Any, given: Any, state: Any, prior: Any, work: Any, out: Any) -> None:
    """Raise `out[response, source]` to the log Bayes factor of that regulator alone, at the better rate."""
    theta, tried = work.theta, work.regulators
    set_pushes(state.pushed[gene], prior, work)
    _copy(state.regulators[gene], state.theta[gene], tried, theta)
    work.chances[:], work.leans[:] = 0.0, 0.5
    none = (
        _filter(gene, theta, ZERO, given, prior, work)
        + _score(gene, tried, ZERO, ZERO, -np.inf, given, prior, work)
        - prior.hyper.sizes[0]
    )
    for shift in (0.0, 1.0):
        theta[RATE] = min(state.theta[gene, RATE] + shift, HIGHEST[RATE])
        base = _filter(gene, theta, ZERO, given, prior, work) - none - prior.hyper.sizes[1]
        for response in range(len(out)):
            for at, source in enumerate(sources):
                tried[0, 0], tried[1, 0] = source, response
                gain = base + _score(gene, tried, ONE, ZERO, out[response, at] - base, given, prior, work)
                out[response, at] = max(out[response, at], gain)
