"""Why no network fits: a minimal conflict, and the smallest repairs."""

from contextlib import suppress
from dataclasses import dataclass, replace

from satgrn.constraints.system import Constraints
from satgrn.constraints.wording import explanation_lines
from satgrn.diagnosis.conflict import minimal_conflict
from satgrn.diagnosis.members import Members
from satgrn.diagnosis.repairs import repairs_for
from satgrn.errors import StoppedError
from satgrn.result import Member, Repair
from satgrn.runtime.run import Run


@dataclass(frozen=True)
class Explanation:
    conflict: tuple[Member, ...]
    repairs: tuple[Repair, ...]
    notes: tuple[str, ...]


def explain(constraints: Constraints, run: Run) -> Explanation:
    """The constraints must be infeasible."""
    members, run = Members(constraints), replace(run, solver="auto")
    conflict, minimal = minimal_conflict(members, run.share(0.7))
    repairs: list[Repair] = []
    with suppress(StoppedError):
        repairs.extend(repairs_for(constraints, members, conflict, replace(run, progress=None)))
    note = "Time ran out while the conflict was being narrowed, so some of its members may be needless."
    return Explanation(
        tuple(map(members.described, conflict[::-1])), tuple(repairs), () if minimal else (note,)
    )


def explanation_text(constraints: Constraints, run: Run) -> str:
    found = explain(constraints, run)
    return "\n".join([*explanation_lines(constraints.problem, found.conflict, found.repairs), *found.notes])
