"""One visit of the sampler to each gene: `rewiring`, then Gibbs on its outside drive and outliers."""

import math
from typing import Any

import numpy as np

from satgrn.likelihood.levels.evidence import (
    dot,
    inputs_of,
    prepare,
)
from satgrn.likelihood.levels.kalman import (
    EARLIER,
    LATER,
    SHARED,
    add_treatments,
    gains,
    smooth,
    whiten_inputs,
    whiten_levels,
)
from satgrn.likelihood.levels.rewiring import ONE, rewire, set_pushes
from satgrn.mcmc.driver import REST, RULE
from satgrn.runtime.jit import vectorised

SMOOTH, OUTLIERS = 1, 2
"""What a visit does to denoise the levels. The second includes the first."""
DECOYS, INFORMATIVE = 4, 4.0
OUTLIER_SHARE, OUTLIER_VARIANCE = 0.005, 0.5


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
        if smoothed[3, i] > 0 and levels.spikes[gene, i] and outliers:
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
        inputs_of(gene, decoy, ONE, given.activities, given.previous, figures, work)
        whiten_inputs(off, on, figures)
        for i in range(len(on)):
            off[i] += on[i]
        along = dot(on, off) / (dot(off, off) + 1e-12)
        information = dot(on, on) - along * dot(on, off)
        if not taken and information > INFORMATIVE:
            work.decoys[0] += (dot(on, residual) - along * dot(off, residual)) ** 2 / information
            work.decoys[1] += 1


@vectorised
def _score_push(
    gene: int, push: int, values: Any, inputs: Any, given: Any, state: Any, prior: Any, work: Any
) -> None:
    """Fill `work.logdets` with each course's log of prior x likelihood, were it pushed in this way."""
    rows, figures, residual, scores = given.rows, work.figures[0], work.white[1, 0], work.logdets
    for course in range(len(scores)):
        work.pushes[course, 0], work.pushes[course, 1] = prior.pushes[push, 0], prior.pushes[push, 1]
    gains(gene, state.theta[gene], work.pushes, rows, given.levels, figures, scores)
    whiten_levels(values, inputs, figures, residual)
    for course in range(len(scores)):
        own = residual[rows.starts[course] : rows.starts[course + 1]]
        scores[course] = (
            prior.push_shares[rows.kinds[course], push] - prior.power * (scores[course] + dot(own, own)) / 2
        )


@vectorised
def push_scores(gene: int, given: Any, state: Any, prior: Any, work: Any, out: Any) -> None:
    """Fill `out`, push x course, for a gene without regulators."""
    figures, inputs, levels = work.figures[0], work.earlier[2], given.levels
    set_pushes(state.pushed[gene], prior, work)
    gains(gene, state.theta[gene], work.pushes, given.rows, levels, figures, work.logdets)
    for i in range(len(inputs)):
        inputs[i] = levels.start[gene, i] + state.levels[gene, 0] * (figures[EARLIER, i] + figures[LATER, i])
    for push in range(len(out)):
        _score_push(gene, push, levels.values[gene], inputs, given, state, prior, work)
        for course in range(len(work.logdets)):
            out[push, course] = work.logdets[course]


@vectorised
def settle(gene: int, denoise: int, given: Any, state: Any, prior: Any, work: Any, rng: Any) -> None:
    """Draw the shared course and each course's push. Denoising also tries decoys."""
    rows, levels, theta, size = given.rows, given.levels, state.theta[gene], state.sizes[gene]
    figures, white, curves, residual = work.figures[0], work.white[0], len(rows.curves), work.white[1, 0]
    set_pushes(state.pushed[gene], prior, work)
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
        whiten_levels(values, inputs, figures, residual)
        treated = work.earlier[8]
        for i in range(len(inputs)):
            treated[i] = inputs[i]
        add_treatments(residual, rows, figures, treated)
        _denoise(gene, values, treated, smoothed, denoise == OUTLIERS, given, work, rng)
        _try_decoys(gene, residual, given, state, work, rng)
    best[:] = -np.inf
    for push in range(len(prior.pushes)):
        _score_push(gene, push, values, inputs, given, state, prior, work)
        for course in range(len(best)):
            score = work.logdets[course] - math.log(rng.standard_exponential() + 1e-300)
            if score > best[course]:
                best[course], state.pushed[gene, course] = score, push


@vectorised
def sweep(
    first: int,
    last: int,
    stages: int,
    steps: int,
    denoise: int,
    menus: Any,
    given: Any,
    state: Any,
    prior: Any,
    work: Any,
    rng: Any,
) -> None:
    for gene in range(first, last):
        if stages & RULE:
            rewire(gene, steps, menus, given, state, prior, work, rng)
        if stages & REST:
            settle(gene, denoise, given, state, prior, work, rng)
