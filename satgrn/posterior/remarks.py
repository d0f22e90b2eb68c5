"""What a user should know about a fitted posterior."""

import math
from collections.abc import Iterator

from satgrn.constraints.system import Constraints
from satgrn.likelihood.fitted import FittedModel
from satgrn.mcmc.samples import Samples
from satgrn.prior.usual import TABLES
from satgrn.text import counted, option, plural

UPDATES = {
    "sync": "every gene takes its rule's value",
    "async": "a gene takes its rule's value only some of the time",
    "graded": "a gene's level drifts towards its rule's value",
}


def remarks(constraints: Constraints, fitted: FittedModel) -> Iterator[str]:
    problem, update, lag = constraints.problem, fitted.update, fitted.lag
    if (problem.update == "auto" and update not in ("sync", "cells")) or (problem.lag is None and lag > 1):
        chosen = " ".join([option("update", update), *[option("lag", lag)] * (lag > 1)])
        yield f"The evidence chose {chosen}: {UPDATES[update]}."
    yield from fitted.notes
    if fitted.samples:
        yield from unconverged(fitted.samples)


def weak_fit(constraints: Constraints) -> Iterator[str]:
    """For an answer that keeps the fewest mismatches."""
    states = len({state.tobytes() for state in constraints.problem.data.transitions.before})
    if (rules := _rules(constraints)) >= 2.0 ** min(60, states):
        yield (
            f"A close fit is weak evidence here: the transitions start from only {states} different "
            f"{plural(states, 'state')}, so among {rules:,} rules a gene some will fit by chance. "
            "Go by the support."
        )


def unconverged(samples: Samples) -> tuple[str, ...]:
    convergence, complete = samples.convergence, samples.complete
    if convergence.converged:
        return ()
    worth = counted(convergence.effective_draws, "independent draw")
    cause = "have not converged" if complete else "were cut short"
    remedy = "More data or a prior would help." if complete else f"Raise {option('time_limit')}."
    error = max(2 * convergence.error, 0.1)
    doubt = f"one may be off by {error:.1f}" if error < 0.5 else "say little"
    return (
        f"The chains {cause}, and are worth {worth}. The probabilities are widened for that, "
        f"and {doubt}. {remedy}",
    )


def _rules(constraints: Constraints) -> int:
    """How many rules of up to 3 regulators the middle gene has."""
    space = sorted(constraints.spaces, key=lambda space: len(space.pool))[len(constraints.spaces) // 2]
    return sum(
        math.comb(len(space.pool), size) * TABLES[size][space.form]
        for size in range(min(3, space.widest) + 1)
    )
