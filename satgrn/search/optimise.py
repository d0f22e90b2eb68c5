"""Finds the network that minimises an objective, by the fastest valid way."""

from satgrn.constraints.system import Constraints
from satgrn.model import Dataset, Network
from satgrn.runtime.run import Run
from satgrn.search.objective import Objective, Outcome
from satgrn.search.series import optimise_series
from satgrn.search.statements import StatementSearch


def optimise(
    constraints: Constraints,
    objective: Objective,
    run: Run,
    *,
    start: Network | None = None,
    filling: Dataset | None = None,
    keep_ties: bool = False,
) -> Outcome:
    """`start` is a network to beat, and `filling` a guess at the empty cells. Neither need be valid."""
    if constraints.statements:
        return StatementSearch(constraints, objective, run).run(start, filling)
    return optimise_series(constraints, objective, run, start, filling, keep_ties)
