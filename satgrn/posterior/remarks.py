"""What a user should know about a fitted noise model."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from satgrn.candidates.default_prior import TABLES
from satgrn.candidates.space import RuleSpace
from satgrn.posterior.fitted import Posterior
from satgrn.problem import Problem

MOST_NAMED = 12
LIKELY = 0.9
UPDATES = {
    "sync": "every gene takes its rule's value",
    "async": "a gene takes its rule's value only some of the time",
    "graded": "a gene's level drifts towards its rule's value",
}


def remarks(
    problem: Problem, spaces: Sequence[RuleSpace], posterior: Posterior, cut_short: bool
) -> Iterator[str]:
    update, lag = posterior.update, posterior.lag
    if (problem.update == "auto" and update != "sync") or (problem.lag is None and lag > 1):
        yield f"The evidence chose --update {update} --lag {lag}: {UPDATES[update]}."
    if update == "sync" and (rules := _rules(spaces)) >= 2.0 ** min(60, states := _distinct_states(problem)):
        yield (
            f"A perfect fit is weak evidence here: the transitions start from only {states} different "
            f"state{'s' * (states != 1)}, "
            f"so among {rules:,} rules a gene some will fit by chance."
            " Go by the support."
        )
    wide = [
        problem.genes[gene]
        for gene in np.flatnonzero(posterior.sizes[:, problem.k + 1 :].sum(axis=1) >= LIKELY)
    ]
    if wide:
        more = f" and {len(wide) - MOST_NAMED} more" * (len(wide) > MOST_NAMED)
        yield (
            f"More than {problem.k} regulator{'s seem' if problem.k != 1 else ' seems'} to be needed for "
            f"{', '.join(wide[:MOST_NAMED])}{more}. Try -k {problem.k + 1}."
        )
    if problem.steps[0] != problem.steps[1]:
        yield f"The support is estimated as if by --steps {problem.steps[0]}."
    if cut_short:
        yield "The noise model was cut short, so the support is rough. Raise --time-limit."


def _rules(spaces: Sequence[RuleSpace]) -> int:
    """How many rules of up to 3 regulators the middle gene has."""
    space = sorted(spaces, key=lambda space: len(space.pool))[len(spaces) // 2]
    return sum(
        math.comb(len(space.pool), size) * TABLES[size][space.form]
        for size in range(min(3, space.widest) + 1)
    )


def _distinct_states(problem: Problem) -> int:
    return len({state.tobytes() for state in problem.data.transitions.before})
