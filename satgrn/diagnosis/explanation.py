"""Why no network fits: a minimal conflict, and the smallest repairs."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import NamedTuple

from satgrn.constraints.system import Constraints
from satgrn.diagnosis.conflict import minimal_conflict
from satgrn.diagnosis.members import Members
from satgrn.diagnosis.repairs import repairs_for
from satgrn.errors import InfeasibleError, StoppedError
from satgrn.problem import Problem
from satgrn.result import Member, Repair
from satgrn.runtime.budget import Explain
from satgrn.runtime.run import Run
from satgrn.text import option


class Explanation(NamedTuple):
    conflict: tuple[Member, ...]
    repairs: tuple[Repair, ...]
    notes: tuple[str, ...]


def explain(constraints: Constraints, run: Run) -> Explanation:
    """The constraints must be infeasible."""
    members, run = Members(constraints), replace(run, solver="auto")
    conflict, minimal = minimal_conflict(members, run.share(Explain.CONFLICT))
    repairs: list[Repair] = []
    with suppress(StoppedError):
        repairs.extend(repairs_for(constraints, members, conflict, replace(run, progress=None)))
    note = "Time ran out while the conflict was being narrowed, so some of its members may be needless."
    return Explanation(
        tuple(map(members.described, conflict[::-1])), tuple(repairs), () if minimal else (note,)
    )


@contextmanager
def explaining(constraints: Constraints, run: Run) -> Iterator[None]:
    """Gives an InfeasibleError its reason."""
    try:
        yield
    except InfeasibleError:
        found = explain(constraints, run)
        lines = explanation_lines(constraints.problem, found.conflict, found.repairs)
        raise InfeasibleError("\n".join([*lines, *found.notes])) from None


def explanation_lines(problem: Problem, conflict: Sequence[Member], repairs: Sequence[Repair]) -> list[str]:
    given = {"k": problem.k, "rules": problem.rules, "max_mismatches": problem.max_mismatches}
    premises = " and ".join(
        option(name, value) for name, value in given.items() if value not in ("any", None)
    )
    verdict = "this cannot hold" if len(conflict) == 1 else "these cannot all hold"
    lines = [f"No network fits. With {premises}, {verdict}:", *(f"  - {each.text}" for each in conflict)]
    if repairs:
        lines += ["Any one of these changes lets a network fit:", *(f"  - {each.text}" for each in repairs)]
    return lines
