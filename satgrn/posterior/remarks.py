"""What a user should know about a fitted posterior."""

import math
from collections.abc import Iterator, Sequence

from satgrn.constraints.system import Constraints
from satgrn.likelihood.fitted import FittedModel
from satgrn.likelihood.wider_rules import MOST_NAMED
from satgrn.mcmc.samples import Samples
from satgrn.prior.usual import TABLES
from satgrn.text import Detail, counted, option, plural, some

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
        yield Detail(f"The evidence chose {chosen}: {UPDATES[update]}.")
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
    worth = counted(convergence.effective_draws, "independent draw")
    if not samples.settled:
        worth = "less than one draw"
    if not samples.complete:
        return (
            f"The chains were cut short, and are worth {worth}. So the probabilities are rough, and further "
            f"from certainty than they may be. Raise {option('time_limit')}.",
        )
    unsettled = some([genes[gene] for gene in samples.unsettled_genes], MOST_NAMED)
    if not unsettled:
        return (f"The chains have not converged. They are worth only {worth}, so support is rough.",)
    move = min(1, max(0.1, 2 * convergence.error))
    return (
        f"The chains have not converged on the regulators of {unsettled}. With another seed, the support of "
        f"such an edge may move by {move:.1f}. Each edge's own error is in the JSON result. "
        "More data or a prior would help.",
    )


def _rules(constraints: Constraints) -> int:
    """How many rules of up to 3 regulators the middle gene has."""
    space = sorted(constraints.spaces, key=lambda space: len(space.pool))[len(constraints.spaces) // 2]
    return sum(
        math.comb(len(space.pool), size) * TABLES[size][space.form]
        for size in range(min(3, space.widest) + 1)
    )
