"""Finds the network that minimises a goal, by the fastest valid way."""

from dataclasses import replace

from satgrn.dynamics.fit import mismatches
from satgrn.inference.checking import rules_of, verified
from satgrn.inference.constraints import Constraints
from satgrn.inference.goal import ANY, FEWEST, Goal, Outcome
from satgrn.inference.independent import gene_by_gene
from satgrn.model import Dataset, Network
from satgrn.runtime.run import Run


def optimise(
    constraints: Constraints,
    goal: Goal,
    run: Run,
    *,
    start: Network | None = None,
    filling: Dataset | None = None,
    keep_ties: bool = False,
) -> Outcome:
    """`start` is a network to beat, and `filling` a guess at the empty cells. Neither need be valid."""
    most = constraints.problem.max_mismatches
    if goal is ANY and most is not None and constraints.independent:
        goal = FEWEST
    if _separable(constraints, goal, run):
        outcome = gene_by_gene(constraints, goal, run, keep_ties)
        if outcome.network is None:
            return outcome
        if most is None or len(mismatches(outcome.network, constraints.problem)) <= most:
            missed = verified(constraints, outcome.network)
            if goal.cost(rules_of(outcome.network), len(missed)) != outcome.cost:
                raise AssertionError("The search and the plain simulator disagree on a network's cost.")
            return replace(outcome, missed=missed)
        if goal.mismatches_first:
            return Outcome(outcome.bound // goal.price > most, outcome.solver, notes=outcome.notes)
    from satgrn.inference.coupled import CoupledSearch

    return CoupledSearch(constraints, goal, run).run(start, filling)


def _separable(constraints: Constraints, goal: Goal, run: Run) -> bool:
    if not goal.frozen:
        return constraints.independent
    # Frozen costs have taken the empty cells of the series into account already.
    return run.solver == "auto" and not constraints.demand and not constraints.open_pins.any()
