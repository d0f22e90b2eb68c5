"""What a user should know about a fitted posterior."""

import math
from collections.abc import Iterator, Sequence

from satgrn.constraints.system import Constraints
from satgrn.likelihood.fitted import FittedModel
from satgrn.likelihood.wider_rules import MOST_NAMED
from satgrn.mcmc.samples import Samples
from satgrn.prior.usual import TABLES
from satgrn.text import counted, option, plural, some

UPDATES = {
    "sync": "every gene takes its rule's value",
    "async": "a gene takes its rule's value only some of the time",
    "graded": "a gene's level drifts towards its rule's value",
}


def remarks(constraints: Constraints, fitted: FittedModel) -> Iterator[str]:
    problem, update, lag = constraints.problem, fitted.update, fitted.lag
    if (problem.update == "auto" and update not in ("sync", "cells")) or (problem.lag is None and lag > 1):
        chosen = option("update", update)
        if lag > 1:
            chosen += f" {option('lag', lag)}"
        yield f"The evidence chose {chosen}: {UPDATES[update]}."
    yield from fitted.notes
    if fitted.samples:
        yield from unconverged(fitted.samples, problem.genes)


def weak_fit(constraints: Constraints) -> Iterator[str]:
    """For an answer that keeps the fewest mismatches."""
    states = len({state.tobytes() for state in constraints.problem.data.transitions.before})
    if (rules := _rules(constraints)) >= 2.0 ** min(60, states):
        yield (
            f"A close fit is weak evidence here: the transitions start from only {states} different "
            f"{plural(states, 'state')}, so among {rules:,} rules a gene some will fit by chance. "
            "Go by the support."
        )


def unconverged(samples: Samples, genes: Sequence[str]) -> tuple[str, ...]:
    """Say whose support is rough, and what to do."""
    convergence = samples.convergence
    if convergence.converged:
        return ()
    worth = (
        counted(convergence.effective_draws, "independent draw") if samples.settled else "less than one draw"
    )
    if not samples.complete:
        return (
            f"The chains were cut short, and are worth {worth}, so the probabilities are rough and lower than "
            f"they may be. Raise {option('time_limit')}.",
        )
    unsettled = [genes[gene] for gene in samples.unsettled_genes]
    if not unsettled:
        return (
            f"The chains are too short to be compared. They are worth {worth}, so the probabilities are rough.",
        )
    return (
        f"The chains have not converged on the regulators of {some(unsettled, MOST_NAMED)}. With another seed, "
        f"the support of such an edge may move by {min(1, max(0.1, 2 * convergence.error)):.1f}; its `error` "
        "in the JSON result says how far. More data or a prior would help.",
    )


def _rules(constraints: Constraints) -> int:
    """How many rules of up to 3 regulators the middle gene has."""
    space = sorted(constraints.spaces, key=lambda space: len(space.pool))[len(constraints.spaces) // 2]
    return sum(
        math.comb(len(space.pool), size) * TABLES[size][space.form]
        for size in range(min(3, space.widest) + 1)
    )
