"""A Metropolis sampler that redraws one component at a time. Its draws are not independent."""

from collections.abc import Iterator
from contextlib import suppress
from random import Random

from satgrn.consistent.product import weighted_index
from satgrn.consistent.rejection import RejectionSampler, consistent_fit
from satgrn.errors import StoppedError
from satgrn.result import Fit
from satgrn.runtime.run import Run

PROPOSALS_AT_ONCE = 20


def metropolis(sampler: RejectionSampler, run: Run) -> Iterator[Fit]:
    """One network for each sweep over the components, until the run ends. It tends to uniform."""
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
                    rules = tuple(chosen.get(*each) for each in enumerate(current.network.tables))
                    current = consistent_fit(consistent, rules, run) or current
                yield current
