"""A gene that a network leaves without a regulator has one all the same. Any perturbation may reach it."""

import numpy as np

from satgrn.ensemble import Ensemble, Surprises
from satgrn.model import MISSING, Rule, States
from satgrn.problem import Problem
from satgrn.responses.forecast import USUAL_REACH

UNEXPLAINED = (
    "The data do not show what regulates some genes. A perturbation that no series has is taken to switch "
    f"each of those {USUAL_REACH:.0%} of the time."
)


def surprises_of(ensemble: Ensemble, problem: Problem, start: States, seed: int) -> Surprises | None:
    """Pick the genes that an untried perturbation switches in each network. There may be none to pick."""
    data = problem.data
    open_genes = ~np.isin(problem.genes, data.conditions)
    open_genes[list(problem.kept)] = False
    others = np.full(len(ensemble.rules), MISSING, np.int8)
    for gene in np.flatnonzero(open_genes).tolist():
        lone = {Rule.constant(0): 1, Rule.constant(1): 0, Rule((gene,), "01"): 1 - start[gene]}
        span = ensemble.spans[gene]
        others[span] = [
            lone.get(rule, MISSING) if isinstance(rule, Rule) else MISSING for rule in ensemble.rules[span]
        ]
    if (others == MISSING).all():
        return None
    reached = np.random.default_rng([seed, 1]).random(ensemble.choices.shape) < USUAL_REACH
    untried = np.ones((2, len(problem.genes)), dtype=bool)
    for series in data.series:
        for name, value in series.perturbation.items():
            untried[value, data.positions[name]] = False
    untried[0, [data.positions[name] for name in data.conditions]] = False
    return Surprises(np.where(reached, others[ensemble.choices], MISSING).astype(np.int8), untried)
