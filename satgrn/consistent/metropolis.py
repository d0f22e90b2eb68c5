"""Consistent networks by a random walk that redraws one part at a time. Its draws are not independent."""

from collections.abc import Iterator
from contextlib import suppress
from random import Random

from satgrn.consistent.product import weighted_index
from satgrn.consistent.rejection import RejectionSampler, consistent_fit
from satgrn.errors import StoppedError
from satgrn.inference.checking import rules_of
from satgrn.result import Fit
from satgrn.runtime.run import Run
from satgrn_encodings.backend import UndecidedError

PROPOSALS_AT_ONCE = 20


def walk(sieve: RejectionSampler, run: Run) -> Iterator[Fit]:
    """One network for each sweep over the parts, until the run ends. It tends to the uniform distribution."""
    whole, parts, random = sieve.whole, sieve.relaxed.parts, Random(run.seed)
    assert whole.best.network is not None
    current = sieve.kept[-1] if sieve.kept else Fit(whole.best.network, whole.fewest)
    with suppress(UndecidedError, StoppedError):
        while True:
            proposals = [
                part.picks([weighted_index(part.counts(), random) for _ in range(PROPOSALS_AT_ONCE)], random)
                for part in parts
            ]
            for sweep in zip(*proposals, strict=True):
                for part, proposal in zip(parts, sweep, strict=True):
                    chosen = dict(zip(part.genes, proposal, strict=True))
                    rules = tuple(chosen.get(*each) for each in enumerate(rules_of(current.network)))
                    current = consistent_fit(whole, rules, run) or current
                yield current
