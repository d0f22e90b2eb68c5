"""Fits a noise model to the data and freezes it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from satgrn.candidates.evidence import Evidence
from satgrn.candidates.row_costs import RowCosts
from satgrn.candidates.space import RuleSpace
from satgrn.model import MISSING, Dataset, Problem
from satgrn.noise.drawing import Drawing
from satgrn.noise.exact import exact_posterior, is_small
from satgrn.noise.freezing import PRICE, denoised, learnt_plausibility
from satgrn.noise.model import NoiseModel, Support
from satgrn.noise.posterior import Posterior
from satgrn.noise.prior import plausibility
from satgrn.noise.remarks import remarks
from satgrn.noise.timeline import Timeline, levels_of
from satgrn.noise.widening import WideningCosts
from satgrn.runtime.run import Run

FEWEST_TRANSITIONS = 10
"""Fewer say nothing about the rate or the update."""


def estimate(problem: Problem, spaces: Sequence[RuleSpace], pins: Evidence, run: Run) -> NoiseModel:
    """Every gene must have an allowed rule. A model comes back however soon the run expires."""
    prior, few = plausibility(problem), len(problem.data.transitions.before) < FEWEST_TRANSITIONS
    if problem.implies_sync or (few and problem.noise is None):
        problem = replace(problem, update="sync", lag=1)
    elif few:
        problem = replace(
            problem, update="sync" if problem.update == "auto" else problem.update, lag=problem.lag or 1
        )
    if few and (problem.update, problem.lag, problem.steps[0]) == ("sync", 1, 1) and is_small(spaces):
        posterior = exact_posterior(Timeline.of(problem, pins), spaces, pins, prior, problem.noise)
    else:
        posterior = _sampled(problem, spaces, pins, run)
    learnt = learnt_plausibility(posterior, problem.k)
    costs = WideningCosts(RowCosts(denoised(posterior) + pins, spaces, PRICE, learnt))
    return NoiseModel(
        posterior.rate,
        posterior.update,
        posterior.lag,
        # Where mismatches are priced beside it, the plausibility must not count the series a second time.
        prior if few or problem.implies_sync or posterior.update != "sync" or posterior.lag > 1 else learnt,
        costs,
        {**posterior.support, **_required(spaces, posterior)},
        tuple(remarks(problem, spaces, posterior, run.expired())),
        _filled(problem.data, posterior),
        Drawing(problem.genes, spaces, pins, posterior, costs).draw,
    )


def _sampled(problem: Problem, spaces: Sequence[RuleSpace], pins: Evidence, run: Run) -> Posterior:
    """Levels or states, then how fast the states follow, then after how long."""
    from satgrn.noise.choices import Choices
    from satgrn.noise.graded import graded_posterior
    from satgrn.noise.regression import scaled_levels
    from satgrn.noise.sampling import Sampler
    from satgrn.noise.tables import WIDEST
    from satgrn.noise.timing import Timing

    update, lag = problem.update, problem.lag
    choices, timeline = Choices.of(problem, spaces, WIDEST), Timeline.of(problem, pins)
    timing = Timing(problem, choices, scaled_levels(problem))
    if update == "graded" or (
        update == "auto" and levels_of(problem.data) is not None and timing.is_graded()
    ):
        lag = lag or timing.graded_lag()
        choices = choices._replace(widest=np.minimum(choices.widest, max(problem.k, 3)))
        return graded_posterior(timeline, timing.regression(lag), choices, spaces, lag, problem.noise, run)
    sampler = Sampler(
        Timeline.of(problem, pins, lag) if lag and lag > 1 else timeline,
        spaces,
        pins,
        choices,
        problem.noise,
        run,
    )
    if update == "auto":
        update = "async" if sampler.is_slow() else "sync"
    if lag is None and update == "sync" and (delay := timing.stepped_lag()) > 1:
        sampler, lag = replace(sampler, timeline=Timeline.of(problem, pins, delay)), delay
    return sampler.posterior(update, lag or 1)


def _required(spaces: Sequence[RuleSpace], posterior: Posterior) -> Support:
    return {
        (source, gene): (1.0, space.signs.get(source) or posterior.support.get((source, gene), (1, "+"))[1])
        for gene, space in enumerate(spaces)
        for source in space.required
    }


def _filled(data: Dataset, posterior: Posterior) -> Dataset:
    if not any((series.states == MISSING).any() for series in data.series):
        return data
    origin = posterior.timeline.origin
    likeliest = (posterior.states[origin >= 0] > 0.5)[np.argsort(origin[origin >= 0])]
    parts = np.split(likeliest, np.cumsum([len(series.states) for series in data.series[:-1]], dtype=int))
    filled = (
        replace(s, states=np.where(s.states == MISSING, part, s.states))
        for s, part in zip(data.series, parts, strict=True)
    )
    return replace(data, series=tuple(filled))
