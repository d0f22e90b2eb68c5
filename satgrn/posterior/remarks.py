"""What a user should know about a fitted posterior."""

import math
from collections.abc import Iterator

import numpy as np

from satgrn.candidates.default_prior import TABLES
from satgrn.constraints.system import Constraints
from satgrn.model import Flags
from satgrn.posterior.fitted import FittedModel
from satgrn.posterior.samples import Samples
from satgrn.problem import Problem
from satgrn.result import LIKELY
from satgrn.text import counted, option, plural, some

NEEDS_MORE, MOST_NAMED, MANY_DOUBTED = 0.9, 12, 1 / 3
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
        yield from _outdone_by_decoys(fitted.samples, problem)
        yield from unconverged(fitted.samples)


def _outdone_by_decoys(samples: Samples, problem: Problem) -> Iterator[str]:
    if samples.credence is None:
        return
    credence = samples.credence.tolist()
    fitted = {t for (s, t), signs in samples.support.items() if s != t and max(signs) >= LIKELY * credence[t]}
    doubted = [problem.genes[gene] for gene in sorted(fitted) if credence[gene] < LIKELY]
    if len(doubted) > max(1, MANY_DOUBTED * len(fitted)):
        yield (
            f"Levels from the wrong series fit {len(doubted):,} of the {len(fitted):,} well-fitted genes "
            f"about as well as the right ones, so their edges count for less: {some(doubted, MOST_NAMED)}. "
            "Their regulators may not have been measured. More series would tell."
        )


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


def wider_than(size: int, samples: Samples, among: Flags) -> list[int]:
    """Those of the genes that nearly always have more regulators."""
    shares = np.mean([[len(rule.regulators) > size for rule in draw.rules] for draw in samples.draws], axis=0)
    return list(np.flatnonzero(among & (shares >= NEEDS_MORE)).tolist())


def too_narrow(problem: Problem, widened: Samples, among: Flags) -> tuple[str, ...]:
    """From chains that went on with more than k regulators allowed."""
    wide = [problem.genes[gene] for gene in wider_than(problem.k, widened, among)]
    note = f"More than {counted(problem.k, 'regulator')} may be needed for {some(wide, MOST_NAMED)}."
    return (f"{note} Try {option('k', problem.k + 1)}.",) if wide else ()


def _rules(constraints: Constraints) -> int:
    """How many rules of up to 3 regulators the middle gene has."""
    space = sorted(constraints.spaces, key=lambda space: len(space.pool))[len(constraints.spaces) // 2]
    return sum(
        math.comb(len(space.pool), size) * TABLES[size][space.form]
        for size in range(min(3, space.widest) + 1)
    )
