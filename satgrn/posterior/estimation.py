"""Fits a noise model to the data and turns it into costs."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from satgrn.candidates.default_prior import default_prior
from satgrn.candidates.evidence import Evidence
from satgrn.candidates.row_costs import RowCosts
from satgrn.candidates.space import RuleSpace
from satgrn.model import MISSING, Dataset
from satgrn.posterior.binary.exact import exact_posterior, is_small
from satgrn.posterior.fitted import FittedModel
from satgrn.posterior.model import NoiseModel, SignedEdges
from satgrn.posterior.projection import Projection
from satgrn.posterior.remarks import remarks
from satgrn.posterior.surrogate import PRICE, denoised, learnt_prior
from satgrn.posterior.timeline import Timeline
from satgrn.posterior.widening import WideningCosts
from satgrn.problem import Problem
from satgrn.runtime.run import Run

FEWEST_TRANSITIONS = 10
"""Fewer say nothing about the rate or the update."""


def estimate(problem: Problem, spaces: Sequence[RuleSpace], fixed_rows: Evidence, run: Run) -> NoiseModel:
    """Every gene must have an allowed rule. A model comes back however soon the run expires."""
    prior, few = default_prior(problem), len(problem.data.transitions.before) < FEWEST_TRANSITIONS
    if problem.implies_sync or (few and problem.noise is None):
        problem = replace(problem, update="sync", lag=1)
    elif few:
        problem = replace(
            problem, update="sync" if problem.update == "auto" else problem.update, lag=problem.lag or 1
        )
    if few and (problem.update, problem.lag, problem.steps[0]) == ("sync", 1, 1) and is_small(spaces):
        posterior = exact_posterior(
            Timeline.of(problem, fixed_rows), spaces, fixed_rows, prior, problem.noise
        )
    else:
        from satgrn.posterior.model_selection import observation_model

        posterior = observation_model(problem, spaces, fixed_rows, run).fit(run)
    learnt = learnt_prior(posterior, problem.k)
    costs = WideningCosts(RowCosts(denoised(posterior) + fixed_rows, spaces, PRICE, learnt))
    return NoiseModel(
        posterior.rate,
        posterior.update,
        posterior.lag,
        # Where mismatches are priced beside it, the rule prior must not count the series a second time.
        prior if few or problem.implies_sync or posterior.update != "sync" or posterior.lag > 1 else learnt,
        costs,
        {**posterior.support, **_required(spaces, posterior)},
        tuple(remarks(problem, spaces, posterior, run.expired())),
        _filled(problem.data, posterior),
        Projection(problem.genes, spaces, fixed_rows, posterior, costs).draw,
    )


def _required(spaces: Sequence[RuleSpace], posterior: FittedModel) -> SignedEdges:
    return {
        (source, gene): (1.0, space.signs.get(source) or posterior.support.get((source, gene), (1, "+"))[1])
        for gene, space in enumerate(spaces)
        for source in space.required
    }


def _filled(data: Dataset, posterior: FittedModel) -> Dataset:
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
