"""Metropolis samplers, whose draws are not independent."""

from collections.abc import Iterator
from contextlib import suppress
from random import Random

import numpy as np

from satgrn.consistent.consistent_set import ConsistentSet
from satgrn.consistent.product import weighted_index
from satgrn.consistent.rejection import RejectionSampler, consistent_fit
from satgrn.constraints.base import Case
from satgrn.errors import StoppedError
from satgrn.result import Fit
from satgrn.runtime.budget import Sampling
from satgrn.runtime.run import Run
from satgrn.search.statements import best_case

PROPOSALS_AT_ONCE = 20


def metropolis(sampler: RejectionSampler, run: Run) -> Iterator[Fit]:
    """Redraws one component at a time, with a network for each sweep, until the run ends."""
    consistent, components, random = sampler.consistent, sampler.relaxed.components, Random(run.seed)
    assert consistent.best.network is not None
    current = sampler.kept[-1] if sampler.kept else Fit(consistent.best.network, consistent.fewest)
    with suppress(StoppedError):
        while True:
            proposals = [
                component.picks(
                    [weighted_index(component.counts(), random) for _ in range(PROPOSALS_AT_ONCE)], random
                )
                for component in components
            ]
            for sweep in zip(*proposals, strict=True):
                for component, proposal in zip(components, sweep, strict=True):
                    chosen = dict(zip(component.genes, proposal, strict=True))
                    rules = tuple(chosen.get(*each) for each in enumerate(current.network.rules))
                    current = consistent_fit(consistent, rules, run) or current
                yield current


def walk_fits(consistent: ConsistentSet, count: int, run: Run) -> Iterator[Fit]:
    """Where there are no transitions. A network weighs as many choices of full states as it has."""
    from satgrn.search.walk.chain import Walk
    from satgrn.search.walk.sampling import walked

    constraints, best = consistent.constraints, consistent.best
    assert best.network is not None
    states = best.states if constraints.statements else {}
    walk = Walk(constraints, Case(best.network, constraints.problem, run, states=states), None)
    costs = walk.costs(np.zeros(consistent.fewest + consistent.slack + 1))
    with suppress(StoppedError):
        for cases in zip(*walked(constraints, walk, costs, count, run.share(Sampling.WALK)), strict=False):
            for case in cases:
                least = best_case(constraints, case.network, run, case.states) if consistent.slack else case
                yield Fit(case.network, len((least or case).missed), (least or case).states)
