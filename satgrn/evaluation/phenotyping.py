"""What a given model does under each mutant of a table, beside what was seen."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

import numpy as np

from satgrn.constraints.base import Case
from satgrn.dynamics.subcubes import Pattern, Subcube, members
from satgrn.errors import StoppedError
from satgrn.evaluation.meeting import Verdict
from satgrn.model import Network, Statement, States
from satgrn.model.multivalued import as_levels
from satgrn.model.statements import CLAIMS
from satgrn.model.states import holding
from satgrn.problem import Problem
from satgrn.runtime.run import Run

MOST_ATTRACTORS = 200
"""Of one mutant. A model with many inputs has thousands, which mostly show the same few phenotypes."""


class Mutant(NamedTuple):
    """A row of the table. The model's `ends` are `complete` if it has no attractor of another kind there."""

    name: str
    perturbation: str
    start: str | None
    claim: str
    phenotype: str
    ends: tuple[str, ...]
    complete: bool
    met: bool | None

    @property
    def ends_text(self) -> str:
        if not self.ends:
            return "not found in time"
        return " | ".join(self.ends if self.complete else (*self.ends, "perhaps others"))


def mutant_of(
    network: Network, problem: Problem, statement: Statement, verdict: Verdict, start: States | None, run: Run
) -> Mutant:
    """Without a full `start`, the empty cells of the statement's are off."""
    held = {problem.data.positions[gene]: value for gene, value in statement.held}
    origin = None
    if statement.start:
        state = np.maximum(problem.observed[statement.start], 0) if start is None else start
        origin = Subcube.of(holding(state, held)).ones
    named = [name for each in problem.statements if each.mutant for name in each.targets]
    starts = {each.start for each in problem.statements}
    named += [name for name in (problem.states.names if problem.states else ()) if name not in starts]
    names = dict.fromkeys([*statement.targets, *(name for name in named if name not in problem.written)])
    patterns = {
        name: Pattern(
            Subcube.of(holding(problem.observed[name], held)),
            sum(1 << gene for gene in problem.moving(name) if gene not in held),
        )
        for name in names
    }
    shown = 0
    for name in statement.targets:
        shown |= Subcube.of(problem.observed[name]).fixed | patterns[name].moving
    ends: dict[str, None] = {}
    complete = False
    with suppress(StoppedError):
        traps = Case(network, problem, run).moving(problem.dynamics or "permissive", held).attractors(origin)
        for trap in islice(traps, MOST_ATTRACTORS):
            name = next((name for name, own in patterns.items() if own.has(trap.cube)), "")
            ends[_unbracketed(name, problem) or _spelt(trap.cube, shown, problem.genes)] = None
        complete = next(traps, None) is None
    claim = next((word for word, kind in CLAIMS.items() if kind == statement.kind), "can")
    return Mutant(
        statement.mutant or "",
        statement.held_text or "none",
        statement.start and _unbracketed(statement.start, problem),
        claim,
        " | ".join(_unbracketed(name, problem) for name in statement.targets),
        tuple(ends),
        complete,
        verdict.met,
    )


def _unbracketed(name: str, problem: Problem) -> str:
    return name[1 : name.rindex("]")] if name in problem.written else name


def _spelt(outline: Subcube, shown: int, genes: Sequence[str]) -> str:
    fixed = outline.values()
    values = as_levels({genes[gene]: int(fixed[gene]) for gene in members(shown & outline.fixed)}, genes)
    moving = (f"{genes[gene]}=*" for gene in members(shown & ~outline.fixed))
    return ",".join([*(f"{name}={value}" for name, value in values.items()), *moving])
