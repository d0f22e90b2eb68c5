"""How many consistent networks there are."""

from dataclasses import replace
from typing import Unpack

from satgrn.consistent.consistent_set import ConsistentSet
from satgrn.consistent.counting import count_of
from satgrn.errors import InfeasibleError
from satgrn.inference.distribution import consistent_set
from satgrn.problem import Problem
from satgrn.result import Count, Result, problem_of, run_for
from satgrn.runtime.process import job
from satgrn.runtime.run import Settings


@job
def count(problem: Problem | Result, **settings: Unpack[Settings]) -> Count:
    """Count the consistent networks, and give the share of them that have each edge.

    The count is exact where the problem allows. Otherwise it is an estimate with its interval, or a
    lower bound.
    """
    try:
        consistent, notes = consistent_set(problem_of(problem), run_for(problem, settings))
    except InfeasibleError as reason:
        return Count(0, "exact", None, notes=(str(reason),))
    found = (
        count_of(consistent, consistent.run) if isinstance(consistent, ConsistentSet) else consistent.count()
    )
    return replace(found, notes=notes + found.notes)
