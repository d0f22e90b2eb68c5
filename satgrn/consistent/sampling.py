"""Uniform draws from the consistent set, by the first method that is quick enough."""

import math
from dataclasses import dataclass
from itertools import cycle, islice
from random import Random

from satgrn.consistent.consistent_set import ConsistentSet
from satgrn.consistent.metropolis import metropolis, walk_fits
from satgrn.consistent.rejection import PATIENCE, PATIENCE_WITH_STATES, rejection_sampler
from satgrn.result import Fit
from satgrn.runtime import budget
from satgrn.runtime.run import Run
from satgrn.search.statements import can_walk


@dataclass(frozen=True)
class Sample:
    """`uniform` says whether the draws are exactly uniform and independent.

    If the run was `cut_short`, they are fewer than were asked for, or come from unfinished chains.
    """

    fits: tuple[Fit, ...]
    uniform: bool
    notes: tuple[str, ...] = ()
    fewest_proved: bool = True
    cut_short: bool = False


def sample_of(consistent: ConsistentSet, n: int, run: Run, patience: int = PATIENCE) -> Sample:
    if run.solver == "auto" and not consistent.list_briefly(run.share(budget.Sampling.BRIEF_LISTING)):
        walking, kept = can_walk(consistent.constraints), list[Fit]()
        patience = min(patience, PATIENCE_WITH_STATES) if walking else patience
        if sampler := rejection_sampler(consistent):
            sampler.draw(n, patience, run.share(budget.Sampling.REJECTION))
            if len(kept := sampler.kept) == n:
                return Sample(tuple(kept), True)
        if (sampler or walking) and not consistent.extend(5 * patience, run.share(budget.Sampling.LISTING)):
            more = (
                metropolis(sampler, run)
                if sampler and not walking
                else walk_fits(consistent, n - len(kept), run)
            )
            if fits := [*kept, *islice(more, n - len(kept))]:
                note = (
                    f"This sample is not exactly uniform: {len(kept):,} draws are, and the others "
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
    return Sample(tuple(fits), uniform, () if uniform else (note,), cut_short=len(fits) < n)
