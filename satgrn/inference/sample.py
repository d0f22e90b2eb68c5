"""Random consistent networks."""

from dataclasses import replace
from typing import Unpack

from satgrn.consistent.known_set import KnownSet
from satgrn.consistent.sampling import Sample, sample_of
from satgrn.errors import LimitError, check_range
from satgrn.inference.distribution import consistent_set
from satgrn.problem import Problem
from satgrn.runtime.process import job
from satgrn.runtime.run import Run, Settings
from satgrn.text import option

MOST_RULES = 20_000_000


@job
def sample(problem: Problem, n: int, **settings: Unpack[Settings]) -> Sample:
    check_range("n", n, 1)
    if n > (most := MOST_RULES // len(problem.genes)):
        raise LimitError(f"{option('n')} is at most {most:,} here. Use several seeds for more.")
    consistent, notes = consistent_set(problem, Run.of(**settings))
    drawn = (
        consistent.sample(n) if isinstance(consistent, KnownSet) else sample_of(consistent, n, consistent.run)
    )
    return replace(drawn, notes=notes + drawn.notes)
