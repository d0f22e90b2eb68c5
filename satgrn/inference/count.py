"""How many consistent networks there are."""

import math
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from typing import Unpack

from satgrn.consistent import model_counting
from satgrn.consistent.consistent_set import ConsistentSet
from satgrn.consistent.gene_component import GeneComponent
from satgrn.consistent.rejection import PATIENCE, RejectionSampler, sieve_for
from satgrn.errors import InfeasibleError, StoppedError
from satgrn.inference.edges import edges_of
from satgrn.inference.opening import consistent_set
from satgrn.problem import Problem
from satgrn.result import Count
from satgrn.runtime.run import Run, Settings
from satgrn.search.heuristics.refitting import completed
from satgrn.search.objective import FEWEST
from satgrn.search.optimise import optimise
from satgrn.text import amount

WORTH_LISTING = 30_000
PILOT, PRECISE = 30, 1000
"""Networks kept for a rough estimate and for the final one."""


def count(problem: Problem, **settings: Unpack[Settings]) -> Count:
    """Exact where the problem allows. Otherwise an estimate with its interval, or a lower bound."""
    run = Run(**settings)
    try:
        whole, notes = consistent_set(problem, run)
    except InfeasibleError as reason:
        return Count(0, "exact", None, notes=(str(reason),))
    try:
        found = _count(whole, run)
    except StoppedError:
        found = _at_least(whole, 1)
    return replace(found, notes=notes + found.notes)


def exact_count(whole: ConsistentSet) -> Count:
    """All parts must be complete."""
    total = whole.product.count()
    return Count(
        total, "exact", whole.fewest, edges=edges_of(whole.constraints, shares=whole.product.shares())
    )


def _count(whole: ConsistentSet, run: Run) -> Count:
    if whole.list_briefly(run.share(0.3)) if run.solver == "auto" else whole.extend(math.inf, run):
        return exact_count(whole)
    known = _with_one_filling(whole, run.share(0.2))
    if sieve := sieve_for(whole):
        sieve.sift(PILOT, PATIENCE, run.share(0.3))
    many = sieve is not None and len(sieve.kept) >= PILOT // 3 and sieve.estimate()[0] > WORTH_LISTING
    countable = run.solver == "auto" and not whole.constraints.demand
    if (
        countable
        and model_counting.available()
        and (total := model_counting.model_count(whole, run.share(0.5)))
    ):
        return Count(total, "exact", whole.fewest, notes=("Model counting gives no shares for the edges.",))
    if (
        not many
        and known < WORTH_LISTING * 100
        and whole.extend(math.inf, run.share(0.7 if sieve and sieve.kept else 1))
    ):
        return exact_count(whole)
    hint = ('With the extra, pip install ".[count]", the count may be exact.',)
    notes = hint if countable and not model_counting.available() else ()
    if sieve:
        sieve.sift(PRECISE, PATIENCE, run)
    found = _approximate(whole, sieve) if sieve and len(sieve.kept) >= PILOT // 3 else _at_least(whole, known)
    return replace(found, notes=found.notes + notes)


def _approximate(whole: ConsistentSet, sieve: RejectionSampler) -> Count:
    total, low, high = sieve.estimate()
    networks = (enumerate(fit.network.rules) for fit in sieve.kept)
    seen = Counter((source, gene) for rules in networks for gene, rule in rules for source in rule.regulators)
    edges = edges_of(
        whole.constraints, shares={edge: times / len(sieve.kept) for edge, times in seen.items()}
    )
    note = (
        f"{len(sieve.kept):,} of {sieve.tried:,} uniform draws from a set of {amount(sieve.relaxed.count())} "
        "networks were consistent. The count and the edges' shares are estimates from those."
    )
    return Count(total, "approximate", whole.fewest, (low, high), edges, (note,))


def _at_least(whole: ConsistentSet, known: int) -> Count:
    """Every part has one choice at least, and the product of what is known of each is a lower bound."""
    counts = []
    with suppress(StoppedError):
        for part in whole.product.parts:
            counts.append(part.counted_so_far if isinstance(part, GeneComponent) else part.counts())
    note = "The count was not finished, so this is a lower bound. A longer --time-limit may raise it."
    return Count(
        max(known, whole.product.total(counts) if counts else 1), "at-least", whole.fewest, notes=(note,)
    )


def _with_one_filling(whole: ConsistentSet, run: Run) -> int:
    """The networks that fit under the best network's filling, one step an interval, are all consistent."""
    constraints = whole.constraints
    if (
        run.solver != "auto"
        or constraints.demand
        or constraints.problem.steps[0] > 1
        or not whole.best.network
    ):
        return 1
    fixed = completed(constraints, whole.best.network).but(max_mismatches=whole.fewest + whole.slack)
    best = optimise(fixed, FEWEST, run, keep_ties=True)
    with suppress(StoppedError):
        return ConsistentSet(fixed, best, run).product.count() if best.finished and best.network else 1
    return 1
