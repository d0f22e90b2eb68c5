"""Uniform draws from the consistent set, by the first method that is quick enough."""

import math
from dataclasses import dataclass
from itertools import cycle, islice
from random import Random

from satgrn.consistent.consistent_set import ConsistentSet
from satgrn.consistent.metropolis import metropolis
from satgrn.consistent.rejection import PATIENCE, rejection_sampler
from satgrn.result import Fit
from satgrn.runtime import budget
from satgrn.runtime.run import Run


@dataclass(frozen=True)
class Sample:
    """`uniform` says whether the draws are exactly uniform and independent."""

    fits: tuple[Fit, ...]
    uniform: bool
    notes: tuple[str, ...] = ()


def sample_of(consistent: ConsistentSet, n: int, run: Run, patience: int = PATIENCE) -> Sample:
    if (
        run.solver == "auto"
        and not consistent.list_briefly(run.share(budget.Sampling.BRIEF_LISTING))
        and (sampler := rejection_sampler(consistent))
    ):
        sampler.draw(n, patience, run.share(budget.Sampling.REJECTION))
        if len(sampler.kept) == n:
            return Sample(tuple(sampler.kept), True)
        if not consistent.extend(5 * patience, run.share(budget.Sampling.LISTING)):
            fits = [*sampler.kept, *islice(metropolis(sampler, run), n - len(sampler.kept))]
            if fits:
                note = (
                    f"This sample is not exactly uniform: {len(sampler.kept):,} draws are, and the others "
                    "come from a random walk or, once time ran out, are repeats."
                )
                return Sample(tuple(islice(cycle(fits), n)), False, (note,))
    uniform = consistent.extend(math.inf, run.share(budget.Sampling.LAST_LISTING))
    fits = [consistent.fit(*drawn) for drawn in consistent.product.draws(n, Random(run.seed))]
    own = consistent.constraints
    # Under statements, each component has checked its networks with their full states.
    if not own.statements and any(len(own.verified(fit.network)) != fit.mismatches for fit in fits):
        raise AssertionError("A drawn network does not fit as the search said.")
    note = "This sample is not uniform: it is drawn from the networks that were listed in time."
    return Sample(tuple(fits), uniform, () if uniform else (note,))
