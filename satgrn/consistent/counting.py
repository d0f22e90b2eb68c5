"""Counting the consistent set: exactly, by estimate, or as a lower bound, whichever time allows."""

import math
from contextlib import suppress
from dataclasses import replace

from satgrn.consistent import model_counting
from satgrn.consistent.consistent_set import ConsistentSet
from satgrn.consistent.gene_component import GeneComponent
from satgrn.consistent.rejection import PATIENCE, PATIENCE_WITH_STATES, RejectionSampler, rejection_sampler
from satgrn.distribution import edge_frequencies, edges_of
from satgrn.errors import StoppedError
from satgrn.result import Count
from satgrn.runtime import budget
from satgrn.runtime.run import Run
from satgrn.search.heuristics.refitting import completed
from satgrn.search.objective import FEWEST
from satgrn.search.optimise import optimise
from satgrn.text import amount, option

WORTH_LISTING = 30_000
PILOT, PRECISE = 30, 1000
"""Networks kept for a rough estimate and for the final one."""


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
    if (
        consistent.list_briefly(run.share(budget.Counting.BRIEF_LISTING))
        if run.solver == "auto"
        else consistent.extend(math.inf, run)
    ):
        return _exact(consistent)
    known = _with_one_filling(consistent, run.share(budget.Counting.ONE_FILLING))
    patience = 5 * PATIENCE_WITH_STATES if consistent.constraints.statements else PATIENCE
    if sampler := rejection_sampler(consistent):
        sampler.draw(PILOT, patience, run.share(budget.Counting.PILOT))
    many = sampler is not None and len(sampler.kept) >= PILOT // 3 and sampler.estimate()[0] > WORTH_LISTING
    countable = run.solver == "auto" and not consistent.constraints.lazy
    if (
        countable
        and model_counting.available()
        and (total := model_counting.model_count(consistent, run.share(budget.Counting.MODEL_COUNTING)))
    ):
        return Count(
            total, "exact", consistent.fewest, notes=("Model counting gives no shares for the edges.",)
        )
    if (
        not many
        and known < WORTH_LISTING * 100
        and consistent.extend(math.inf, run.share(budget.Counting.LISTING if sampler and sampler.kept else 1))
    ):
        return _exact(consistent)
    hint = ('With the extra, pip install ".[count]", the count may be exact.',)
    notes = hint if countable and not model_counting.available() else ()
    if sampler:
        sampler.draw(PRECISE, patience, run)
    found = (
        _approximate(consistent, sampler)
        if sampler and len(sampler.kept) >= PILOT // 3
        else _at_least(consistent, known)
    )
    return replace(found, notes=found.notes + notes)


def _approximate(consistent: ConsistentSet, sampler: RejectionSampler) -> Count:
    total, low, high = sampler.estimate()
    edges = edges_of(consistent.constraints, shares=edge_frequencies([fit.network for fit in sampler.kept]))
    note = (
        f"{len(sampler.kept):,} of {sampler.tried:,} uniform draws from a set of "
        f"{amount(sampler.relaxed.count())} networks were consistent. "
        "The count and the edges' shares are estimates from those."
    )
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
