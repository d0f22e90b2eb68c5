"""solve against brute force."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from brute_force import NEVER, Universe, shares
from satgrn import Problem, read_series
from satgrn.constraints.system import Constraints
from satgrn.inference.solve import solve
from satgrn.runtime.run import Run
from strategies import PROPERTIES, SOLVERS, distribution_of, problems

FEW = settings(max_examples=settings().max_examples // 2)


def costs_by_brute_force(problem, universe):
    objective = distribution_of(Constraints.of(problem)).mode(Run()).objective
    return universe.costs(objective.price, objective.rule_cost)


def index_of(universe, network):
    choice = [own.index(rule) for own, rule in zip(universe.rules, network.rules, strict=True)]
    return int(np.flatnonzero((universe.choices == choice).all(axis=1))[0])


def check_best(problem, solver):
    universe, result = Universe(problem), solve(problem, solver=solver)
    if universe.fewest is None:
        assert result.status == "infeasible"
        return None
    costs, at = costs_by_brute_force(problem, universe), index_of(universe, result.network)
    assert result.status == "optimal"
    assert result.cost == result.bound == costs[at] == costs.min()
    assert result.mismatches == universe.mismatches[at]
    return universe, result


@pytest.mark.parametrize("solver", SOLVERS)
@given(problems())
def test_fewest_mismatches_then_plausibility(solver, problem):
    if checked := check_best(problem, solver):
        universe, result = checked
        assert result.mismatches == universe.fewest
        if result.support_kind == "exact":
            expected = shares(universe.consistent(), problem.genes)
            assert {edge[:2]: edge.share for edge in result.edges} == pytest.approx(expected)
            assert problem.prior.edges or all(edge.support == edge.share for edge in result.edges)


@pytest.mark.parametrize("solver", SOLVERS)
@FEW
@given(problems(noise=0.2))
def test_a_stated_noise_rate(solver, problem):
    check_best(problem, solver)


@FEW
@given(problems(noise=None))
def test_the_default_keeps_the_fewest_mismatches_on_short_data(problem):
    if checked := check_best(problem, "auto"):
        assert checked[1].mismatches == checked[0].fewest


@pytest.mark.parametrize("solver", SOLVERS[1:])
@FEW
@given(
    problems(),
    st.lists(st.sampled_from([*PROPERTIES, "coherent"]), min_size=1, max_size=2),
    st.sampled_from([0, 0.2]),
)
def test_preferences_are_met_in_order(solver, problem, names, noise):
    problem = replace(problem, noise=noise)
    plain, result = solve(problem, solver=solver), solve(replace(problem, prefer=tuple(names)), solver=solver)
    if plain.network is None or ("coherent" in names and result.status != "optimal"):
        assert (result.network is None) == (plain.network is None)
        return
    universe = Universe(replace(problem, max_mismatches=plain.mismatches))
    left = universe.mismatches < NEVER
    objective = distribution_of(Constraints.of(problem)).mode(Run()).objective
    for name in dict.fromkeys(names):
        if name == "coherent":
            left &= universe.coherency() == universe.coherency()[left].max()
            assert result.preferences[name] == (universe.coherency()[left].max() == 1)
            continue
        stricter = Universe(replace(universe.problem, require=(*universe.problem.require, name)))
        assert result.preferences[name] == (left & (stricter.mismatches < NEVER)).any()
        if result.preferences[name]:
            universe, left = stricter, left & (stricter.mismatches < NEVER)
    assert result.status == "optimal"
    assert left[index_of(universe, result.network)]
    assert result.cost == universe.costs(objective.price, objective.rule_cost)[left].min()


@pytest.mark.parametrize("solver", ["auto", "sat"])
def test_a_preferred_steady_end_binds_the_costs_of_a_noise_model(solver):
    data = read_series(np.array([[0, 0], [1, 0]]), genes=["A", "B"])
    result = solve(Problem(data, k=2, noise=0.2, prefer="steady-end"), solver=solver)
    assert result.preferences == {"steady-end": True}
    assert result.network.step(np.array([1, 0])).tolist() == [1, 0]
