"""Chooses how a posterior takes steady samples: as statements, or as noisy levels at rest."""

import numpy as np

from satgrn.constraints.system import Constraints
from satgrn.model import Rule
from satgrn.posterior.states import StatePosterior
from satgrn.runtime.budget import Solving
from satgrn.runtime.run import Run
from satgrn.search.objective import Objective

SCREEN, NOISY = 10, 1 / 3
"""From so many steady samples on, they are noisy if that share of the genes has no rule that fits them."""


def reads_as_levels(constraints: Constraints, run: Run) -> bool:
    """Statements must hold exactly but for a few cells, which suits curated states and not a noisy screen."""
    problem, data = constraints.problem, constraints.problem.data
    if not problem.sample_statements or problem.implies_sync:
        return False
    if problem.update == "graded" or any(series.levels is not None for series in data.series):
        return True
    if problem.unmeasured or len(data.rests) < SCREEN:
        return False
    trusting = constraints.trusting()
    rows, genes = trusting.fixed_rows, list(constraints.genes)
    varying = [gene for gene in genes if {-1, 1} <= set(np.sign(rows.weights[:, gene]).tolist())]
    costs = Objective(1, StatePosterior(constraints).prior).row_costs(trusting, rows)
    lists = costs.cheapest(varying, 1, run.share(Solving.ALLOWED_RULES))
    unfit = sum(
        not listed.candidates or listed.candidates[0].rule == Rule((gene,), "01")
        for gene, listed in zip(varying, lists, strict=True)
    )
    return unfit > NOISY * len(varying)
