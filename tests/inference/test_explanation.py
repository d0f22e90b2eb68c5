"""Conflicts and repairs against brute force."""

from dataclasses import replace

import numpy as np
from hypothesis import assume, given
from hypothesis import strategies as st

from brute_force import Universe, allowed_rules
from satgrn.constraints.system import Constraints
from satgrn.diagnosis.members import Members
from satgrn.inference.solve import solve
from satgrn.problem import Observation
from strategies import problems

MOST_NETWORKS = 100_000


def can_hold(problem, members, items):
    """Whether some network meets these members, with all others lifted."""

    def keys(*kinds):
        return [item.key for item in items if members.described(item).kind in kinds]

    everything = {Observation(*each) for each in np.ndindex(problem.data.transitions.held.shape)}
    steady = None if problem.steady_states is None else problem.steady_states[keys("steady-state")]
    kept = replace(
        problem,
        ignore=frozenset(everything - set(keys("observation"))),
        steady_states=steady,
        require=tuple(keys("require")),
    )
    hard, limited = keys("required", "forbidden"), keys("only-prior")
    rules = [allowed_rules(problem, gene, hard, limited) for gene in range(len(problem.genes))]
    return Universe(kept, rules, Universe(problem).observed).fewest is not None


@given(st.sampled_from([0, 0, 1, None]).flatmap(lambda most: problems(max_mismatches=most)))
def test_conflicts_are_minimal_and_repairs_work(problem):
    assume(Universe(problem).fewest is None)
    result, members = solve(problem), Members(Constraints.of(problem))
    items = [item for item in members.items if members.described(item) in result.conflict]
    assert result.status == "infeasible"
    assert len(items) == len(result.conflict)
    assert not can_hold(problem, members, items)
    assert all(can_hold(problem, members, [other for other in items if other != item]) for item in items)
    assert all(member.gene in member.text for member in result.conflict if member.gene)
    assert result.repairs
    for repair in result.repairs:
        genes = range(len(problem.genes))
        if (
            np.prod([len(allowed_rules(repair.problem, gene)) for gene in genes], dtype=float)
            <= MOST_NETWORKS
        ):
            assert Universe(repair.problem).fewest is not None, repair.text
        else:
            assert solve(repair.problem).network, repair.text
