"""Observations and figures in the user's terms."""

from collections.abc import Sequence

from satgrn.model import MISSING, Dataset, state_text
from satgrn.problem import Observation, Problem
from satgrn.result import Member, Repair

LONGEST_STATE = 24
MOST_NAMED = 8


def place(data: Dataset, transition: int, later: bool) -> str:
    series = data.series[data.transitions.series[transition]]
    time = f"time {series.times[data.transitions.time[transition] + later]}"
    return f"{time} of series {series.name}" if len(data.series) > 1 and later else time


def observation_text(data: Dataset, observation: Observation) -> str:
    transition, gene = observation
    value, before = data.transitions.after[observation], data.transitions.before[transition]
    state = f"state {state_text(before)}" if len(before) <= LONGEST_STATE else "the state"
    has = "has one unknown value" if value == MISSING else f"is {value}"
    return (
        f"{data.genes[gene]} {has} at {place(data, transition, True)}, "
        f"after {state} at {place(data, transition, False)}"
    )


def observations_text(data: Dataset, observations: Sequence[Observation]) -> str:
    named = [f"{data.genes[gene]} at {place(data, at, True)}" for at, gene in observations[:MOST_NAMED]]
    rest = len(observations) - len(named)
    return "; ".join(named) + (f"; and {rest} more" if rest else "")


def explanation_lines(problem: Problem, conflict: Sequence[Member], repairs: Sequence[Repair]) -> list[str]:
    fixed = [f"-k {problem.k}"]
    if problem.rules != "any":
        fixed.append(f"--rules {problem.rules}")
    if problem.max_mismatches is not None:
        fixed.append(f"--max-mismatches {problem.max_mismatches}")
    verdict = "this cannot hold" if len(conflict) == 1 else "these cannot all hold"
    lines = [
        f"No network fits. With {' and '.join(fixed)}, {verdict}:",
        *(f"  - {each.text}" for each in conflict),
    ]
    if repairs:
        lines += ["Any one of these changes lets a network fit:", *(f"  - {each.text}" for each in repairs)]
    return lines
