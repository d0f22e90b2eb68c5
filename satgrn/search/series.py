"""The best network where there is no statement: gene by gene if that is valid, and else coupled."""

from dataclasses import replace

import numpy as np

from satgrn.constraints.system import Constraints
from satgrn.dynamics.fit import mismatches
from satgrn.model import Dataset, Network
from satgrn.runtime.run import Run
from satgrn.search.coupled import CoupledSearch
from satgrn.search.independent import gene_by_gene
from satgrn.search.objective import ANY, FEWEST, Objective, Outcome


def optimise_series(
    constraints: Constraints,
    objective: Objective,
    run: Run,
    start: Network | None = None,
    filling: Dataset | None = None,
    keep_ties: bool = False,
) -> Outcome:
    most = constraints.problem.max_mismatches
    if objective is ANY and most is not None and constraints.independent:
        objective = FEWEST
    if _separable(constraints, objective, run):
        outcome = gene_by_gene(constraints, objective, run, keep_ties)
        if outcome.network is None:
            return outcome
        if most is None or len(mismatches(outcome.network, constraints.problem)) <= most:
            missed = constraints.verified(outcome.network)
            if objective.cost(outcome.network.rules, missed) != outcome.cost:
                raise AssertionError("The search and the plain simulator disagree on a network's cost.")
            return replace(outcome, missed=missed)
        if objective.mismatches_first:
            return Outcome(outcome.bound // objective.price > most, outcome.solver, notes=outcome.notes)
    return CoupledSearch(constraints, objective, run).run(start, filling)


def _separable(constraints: Constraints, objective: Objective, run: Run) -> bool:
    if not objective.surrogate:
        return constraints.independent
    # Surrogate costs have taken the empty cells of the series into account already.
    return run.solver == "auto" and not np.any(constraints.coupling.genes)
