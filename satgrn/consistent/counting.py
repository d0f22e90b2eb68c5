"""Counting the consistent set: exactly, by estimate, or as a lower bound, whichever time allows."""

import math
from contextlib import suppress
from dataclasses import replace

from satgrn.consistent import model_counting
from satgrn.consistent.consistent_set import ConsistentSet
from satgrn.consistent.gene_component import GeneComponent
from satgrn.consistent.rejection import PILOT, RejectionSampler, rejection_sampler
from satgrn.consistent.splitting import Splitting, can_split
from satgrn.distribution import edges_of
from satgrn.errors import StoppedError
from satgrn.result import Count
from satgrn.runtime import budget
from satgrn.runtime.run import Run
from satgrn.search.heuristics.refitting import completed
from satgrn.search.objective import FEWEST
from satgrn.search.optimise import optimise
from satgrn.summary import edge_shares
from satgrn.text import option

WORTH_LISTING = 30_000
BEFORE_SPLITTING = 40
"""The most draws for each network kept, at which rejection is still the better way."""


def count_of(consistent: ConsistentSet, run: Run) -> Count:
    try:
        return _count(consistent, run)
    except StoppedError:
        return _at_least(consistent, 1)


def _exact(consistent: ConsistentSet) -> Count:
    """All components must be complete."""
    total = consistent.product.count()
    return Count(
        total,
        "exact",
        consistent.fewest,
        edges=edges_of(consistent.constraints, shares=consistent.product.shares()),
    )


def _count(consistent: ConsistentSet, run: Run) -> Count:
    constraints = consistent.constraints
    if (
        consistent.list_briefly(run.share(budget.Counting.BRIEF_LISTING))
        if run.solver == "auto"
        else consistent.extend(math.inf, run)
    ):
        return _exact(consistent)
    known = _with_one_filling(consistent, run.share(budget.Counting.ONE_FILLING))
    estimator = _estimator(consistent, run.share(budget.Counting.PILOT))
    many = estimator is not None and len(estimator.kept) > 2 and estimator.rough > WORTH_LISTING
    countable = run.solver == "auto" and not constraints.lazy
    if (
        countable
        and model_counting.available()
        and (total := model_counting.model_count(consistent, run.share(budget.Counting.MODEL_COUNTING)))
    ):
        return Count(
            total, "exact", consistent.fewest, notes=("Model counting gives no shares for the edges.",)
        )
    listing = run.share(
        budget.Counting.LISTING if estimator and (estimator.kept or isinstance(estimator, Splitting)) else 1
    )
    if not many and known < WORTH_LISTING * 100 and consistent.extend(math.inf, listing):
        return _exact(consistent)
    hint = ('With the extra, pip install ".[count]", the count may be exact.',)
    notes = hint if countable and not model_counting.available() else ()
    if estimator:
        estimator.refine(run)
    found = (
        _approximate(consistent, estimator) if estimator and estimator.ready else _at_least(consistent, known)
    )
    return replace(found, notes=found.notes + notes)


def _estimator(consistent: ConsistentSet, run: Run) -> RejectionSampler | Splitting | None:
    """After a pilot. Splitting takes over where rejection keeps too few."""
    if not (sampler := rejection_sampler(consistent)):
        return None
    splits = can_split(consistent.constraints)
    sampler.draw(
        PILOT,
        BEFORE_SPLITTING if splits else sampler.patience,
        run.share(budget.Counting.REJECTION if splits else 1),
    )
    if sampler.ready or not splits:
        return sampler
    (splitting := Splitting(sampler)).extend(2, run)
    return splitting


def _approximate(consistent: ConsistentSet, estimator: RejectionSampler | Splitting) -> Count:
    total, low, high = estimator.estimate()
    edges = edges_of(consistent.constraints, shares=edge_shares([fit.network for fit in estimator.kept]))
    note = f"{estimator.method} The count and the edges' shares are estimates from those."
    return Count(total, "approximate", consistent.fewest, (low, high), edges, (note,))


def _at_least(consistent: ConsistentSet, known: int) -> Count:
    """Every component has one choice at least, and the product of what is known of each is a lower bound."""
    counts = []
    with suppress(StoppedError):
        for part in consistent.product.components:
            counts.append(part.counted_so_far if isinstance(part, GeneComponent) else part.counts())
    note = (
        f"The count was not finished, so this is a lower bound. A longer {option('time_limit')} may raise it."
    )
    return Count(
        max(known, consistent.product.total(counts) if counts else 1),
        "at-least",
        consistent.fewest,
        notes=(note,),
    )


def _with_one_filling(consistent: ConsistentSet, run: Run) -> int:
    """The networks that fit under the best network's filling, one step an interval, are all consistent."""
    constraints = consistent.constraints
    if constraints.statements:
        return consistent.unfinished[0].variant_count(run)
    if (
        run.solver != "auto"
        or constraints.network_wide
        or constraints.problem.steps[0] > 1
        or not consistent.best.network
    ):
        return 1
    fixed = completed(constraints, consistent.best.network).but(
        max_mismatches=consistent.fewest + consistent.slack
    )
    best = optimise(fixed, FEWEST, run, keep_ties=True)
    return (ConsistentSet(fixed, best, run).quick_count() or 1) if best.proved and best.network else 1
