"""A constraint that is defined outside the package, in one class, is obeyed by every search."""

from dataclasses import replace

import pytest

from brute_force import Universe
from satgrn import Problem, count, enumerate_networks, sample, solve
from satgrn.constraints.base import Constraint, Violation
from strategies import SOLVERS, dataset


class FewEdges(Constraint):
    def __init__(self, most):
        self.name, self.most = f"at most {most} edges", most

    def violations(self, case):
        return [Violation()] if len(case.network.edges) > self.most else []


FREE = Problem(dataset("001 010 110 110"), k=2, noise=0)


@pytest.mark.parametrize("solver", SOLVERS)
def test_every_search_obeys_it(solver):
    free = Problem(dataset("001 010 110 101"), k=1, noise=0, max_mismatches=2)
    everything = Universe(free).consistent()
    expected = {rules: n for rules, n in everything.items() if sum(len(r.regulators) for r in rules) <= 1}
    problem = replace(free, require=(FewEdges(1),))
    assert 0 < len(expected) < len(everything)
    assert min(expected.values()) > min(everything.values())
    best = solve(problem, solver=solver)
    assert (best.status, expected[best.network.rules]) == ("optimal", min(expected.values()))
    assert (found := count(problem, solver=solver)).count == len(expected) and found.kind == "exact"
    assert {
        fit.network.rules: fit.mismatches for fit in enumerate_networks(problem, solver=solver)
    } == expected
    assert {fit.network.rules for fit in sample(problem, 20, solver=solver).fits} <= set(expected)


def test_it_binds_under_a_noise_model_and_can_be_preferred():
    assert len(solve(replace(FREE, k=1, noise=0.1, require=(FewEdges(0),))).network.edges) == 0
    assert solve(replace(FREE, k=1, prefer=(FewEdges(0),))).preferences == {"at most 0 edges": False}


@pytest.mark.parametrize("solver", SOLVERS)
def test_it_can_be_a_member_of_a_conflict(solver):
    problem = Problem(dataset("0 1 0"), noise=0, max_mismatches=0, require=(FewEdges(0),))
    result = solve(problem, solver=solver)
    assert [member.kind for member in result.conflict] == ["observation", "observation", "require"]
    assert result.conflict[-1].text == "require='at most 0 edges'"
    lifting = next(each for each in result.repairs if each.text == "leave out require='at most 0 edges'")
    assert str(solve(lifting.problem).network) == "A = !A"
