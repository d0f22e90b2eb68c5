"""At most so many mismatches. This makes each observation a member of conflicts."""

from collections.abc import Collection, Iterator
from dataclasses import replace

import numpy as np

from satgrn.constraints.base import Case, Constraint, Violation
from satgrn.dynamics.fit import counted, overruled, readings
from satgrn.model import MISSING, Cell, state_text
from satgrn.problem import Mismatch, Observation, Problem
from satgrn.result import Member
from satgrn.verdict import place

LONGEST_STATE = 24


class MismatchLimit(Constraint):
    """It adds no clauses: each search bounds the mismatches itself, mostly more tightly.

    It allows none in a state that is written in place.
    """

    name, lazy, remedy = "max-mismatches", False, "drop the observation that"

    def violations(self, case: Case) -> list[Violation]:
        most = case.problem.max_mismatches
        written = {name: case.states[name] for name in case.problem.written if name in case.states}
        if overruled(case.problem, written):
            return [Violation()]
        return [Violation()] if most is not None and len(case.missed) > most else []

    def members(self, problem: Problem) -> Iterator[tuple[Mismatch, int | None]]:
        if problem.max_mismatches is not None:
            for transition, gene in np.argwhere(counted(problem))[::-1].tolist():
                yield Observation(transition, gene), gene
            statements = (*problem.statements, *problem.sample_statements)
            for name, row in readings(problem, statements).items():
                yield from ((Cell(name, gene), gene) for gene in np.flatnonzero(row != MISSING).tolist())

    def describe(self, problem: Problem, key: Mismatch) -> Member:
        data, gene = problem.data, key.gene
        if isinstance(key, Cell):
            text = f"{data.genes[gene]} is {problem.observed[key.state][gene]} in {key.state}"
            return Member("cell", text, data.genes[gene])
        at = key.transition
        value, before = data.transitions.after[key], data.transitions.before[at]
        state = f"state {state_text(before)}" if len(before) <= LONGEST_STATE else "the state"
        has = "has one unknown value" if value == MISSING else f"is {value}"
        text = (
            f"{data.genes[gene]} {has} at {place(data, at)}, after {state} at {place(data, at, later=False)}"
        )
        return Member("observation", text, data.genes[gene])

    def repaired(self, problem: Problem, keys: Collection[Mismatch]) -> Problem:
        cells, observed = (
            {k for k in keys if isinstance(k, Cell)},
            {k for k in keys if isinstance(k, Observation)},
        )
        return replace(problem, ignore=problem.ignore | observed, waive=problem.waive | cells)


MISMATCH_LIMIT = MismatchLimit()
