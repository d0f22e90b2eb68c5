"""Random consistent networks."""

import math
from dataclasses import dataclass, replace
from itertools import cycle, islice
from random import Random
from typing import Unpack

from satgrn.consistent.consistent_set import ConsistentSet
from satgrn.consistent.metropolis import walk
from satgrn.consistent.rejection import PATIENCE, sieve_for
from satgrn.errors import InputError, LimitError
from satgrn.inference.checking import verified
from satgrn.inference.opening import consistent_set
from satgrn.problem import Problem
from satgrn.result import Fit
from satgrn.runtime.run import Run, Settings

MOST_RULES = 20_000_000


@dataclass(frozen=True)
class Sample:
    """`uniform` says whether the draws are exactly uniform and independent."""

    fits: tuple[Fit, ...]
    uniform: bool
    notes: tuple[str, ...] = ()


def sample(problem: Problem, n: int, **settings: Unpack[Settings]) -> Sample:
    if n < 1:
        raise InputError(f"-n must be 1 or more, not {n}.")
    if n * len(problem.genes) > MOST_RULES:
        raise LimitError(
            f"-n is at most {MOST_RULES // len(problem.genes):,} here. Use several seeds for more."
        )
    whole, notes = consistent_set(problem, Run(**settings))
    drawn = sample_of(whole, n, whole.run)
    return replace(drawn, notes=notes + drawn.notes)


def sample_of(whole: ConsistentSet, n: int, run: Run, patience: int = PATIENCE) -> Sample:
    if run.solver == "auto" and not whole.list_briefly(run.share(0.2)) and (sieve := sieve_for(whole)):
        sieve.sift(n, patience, run.share(0.6))
        if len(sieve.kept) == n:
            return Sample(tuple(sieve.kept), True)
        if not whole.extend(5 * patience, run.share(0.3)):
            fits = [*sieve.kept, *islice(walk(sieve, run), n - len(sieve.kept))]
            if fits:
                note = (
                    f"This sample is not exactly uniform: {len(sieve.kept):,} draws are, and the others "
                    "come from a random walk or, once time ran out, are repeats."
                )
                return Sample(tuple(islice(cycle(fits), n)), False, (note,))
    uniform = whole.extend(math.inf, run.share(0.9))
    fits = [whole.fit(*drawn) for drawn in whole.product.draws(n, Random(run.seed))]
    if any(len(verified(whole.constraints, fit.network)) != fit.mismatches for fit in fits):
        raise AssertionError("A drawn network does not fit as the search said.")
    note = "This sample is not uniform: it is drawn from the networks that were listed in time."
    return Sample(tuple(fits), uniform, () if uniform else (note,))
