"""Hard EM for data with empty cells: fill them, fit the genes one by one, and repeat."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from satgrn.candidates.evidence import Evidence
from satgrn.constraints.system import Constraints
from satgrn.dynamics.fit import ends, filled, fixed_point
from satgrn.model import MISSING, Dataset, Network, Rule
from satgrn.runtime.run import Run
from satgrn.search.objective import Objective

MOST_ROUNDS = 8


def completed(constraints: Constraints, network: Network, data: Dataset | None = None) -> Constraints:
    """The one-step problem in which each empty cell has the value that suits the network."""
    problem = replace(constraints.problem, steps=(1, 1))
    rows = constraints.states.copy()
    for at, row in enumerate(rows):
        fixed = fixed_point(network, row)
        rows[at] = np.where(row == MISSING, network.step(np.maximum(row, 0)), row) if fixed is None else fixed
    data = data or (filled(network, problem) if problem.data.empty_cells else problem.data)
    return constraints.but(steps=(1, 1)).filled(data, rows)


def trajectories(constraints: Constraints, network: Network) -> Evidence:
    """The data as the network fills and follows them. The updates within an interval are fixed rows."""
    problem, (fewest, most) = constraints.problem, constraints.problem.steps
    complete = completed(constraints, network, filled(network, problem) if problem.data.empty_cells else None)
    before, after, held, *_ = complete.problem.data.transitions
    paths = ends(network, before, held, (0, most))
    steps = fewest + ((paths[fewest:] != after) & constraints.counted).sum(axis=2).argmin(axis=0)
    evidence = Evidence.of(paths[steps - 1, np.arange(len(steps))], after, constraints.counted)
    for step in range(1, most):
        own = step < steps
        evidence += Evidence.of(paths[step - 1, own], paths[step, own], ~held[own], fixed=True)
    return evidence + complete.fixed_rows


def refitted(
    constraints: Constraints, objective: Objective, network: Network, run: Run, guess: Dataset | None = None
) -> Iterator[Network]:
    """Networks that get better until a round gains nothing. `guess` is a filling to start from."""
    lowest = None
    for _ in range(MOST_ROUNDS):
        evidence = completed(constraints, network, guess).evidence
        lists = objective.row_costs(constraints, evidence).cheapest(constraints.genes, 1, run)
        if run.expired() or not all(listed.candidates for listed in lists):
            return
        cost = sum(listed.candidates[0].cost for listed in lists)
        if lowest is not None and cost >= lowest:
            return
        network, lowest, guess = constraints.network([m.candidates[0].rule for m in lists]), cost, None
        yield network


def constant_network(constraints: Constraints, objective: Objective) -> Network | None:
    """The best network without edges: a poor answer, but one that is there at once and has one attractor."""
    if constraints.given or any(space.required for space in constraints.spaces):
        return None
    errors = objective.row_costs(constraints, constraints.evidence).constant_errors
    return constraints.network([*map(Rule.constant, errors.argmin(axis=0).tolist())])
