"""What a user should know about a fitted noise model."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from satgrn.candidates.default_prior import TABLES
from satgrn.candidates.space import RuleSpace
from satgrn.posterior.fitted import FittedModel
from satgrn.problem import Problem
from satgrn.text import counted, option, plural, some

MOST_NAMED = 12
LIKELY = 0.9
UPDATES = {
    "sync": "every gene takes its rule's value",
    "async": "a gene takes its rule's value only some of the time",
    "graded": "a gene's level drifts towards its rule's value",
}


def remarks(
    problem: Problem, spaces: Sequence[RuleSpace], posterior: FittedModel, cut_short: bool
) -> Iterator[str]:
    update, lag = posterior.update, posterior.lag
    if (problem.update == "auto" and update != "sync") or (problem.lag is None and lag > 1):
        yield f"The evidence chose {option('update', update)} {option('lag', lag)}: {UPDATES[update]}."
    if update == "sync" and (rules := _rules(spaces)) >= 2.0 ** min(60, states := _distinct_states(problem)):
        yield (
            f"A perfect fit is weak evidence here: the transitions start from only {states} different "
            f"{plural(states, 'state')}, so among {rules:,} rules a gene some will fit by chance. "
            "Go by the support."
        )
    wide = [
        problem.genes[gene]
        for gene in np.flatnonzero(posterior.sizes[:, problem.k + 1 :].sum(axis=1) >= LIKELY)
    ]
    if wide:
        yield (
            f"More than {counted(problem.k, 'regulator')} {'seems' if problem.k == 1 else 'seem'} to be "
            f"needed for {some(wide, MOST_NAMED)}. Try {option('k', problem.k + 1)}."
        )
    if problem.steps[0] != problem.steps[1]:
        yield f"The support is estimated as if by {option('steps', problem.steps[0])}."
    if cut_short:
        yield f"The noise model was cut short, so the support is rough. Raise {option('time_limit')}."


def _rules(spaces: Sequence[RuleSpace]) -> int:
    """How many rules of up to 3 regulators the middle gene has."""
    space = sorted(spaces, key=lambda space: len(space.pool))[len(spaces) // 2]
    return sum(
        math.comb(len(space.pool), size) * TABLES[size][space.form]
        for size in range(min(3, space.widest) + 1)
    )


def _distinct_states(problem: Problem) -> int:
    return len({state.tobytes() for state in problem.data.transitions.before})
