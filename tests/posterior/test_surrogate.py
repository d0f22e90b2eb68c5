"""Whatever the options, a noise model's lists, draws and supports keep to the rules that are allowed."""

import subprocess
import sys
import threading
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from brute_force import allowed_rules
from satgrn import Problem, random_network, random_series, solve
from satgrn.constraints.system import Constraints
from satgrn.posterior.surrogate import Surrogate
from satgrn.runtime.run import Run
from satgrn.search.independent import has_rules
from strategies import dataset, distribution_of, fitted_model, problems


def costs_of(problem, run):
    return Surrogate(fitted_model(problem, run), Constraints.of(problem), run).costs


def draws(problem, count):
    return distribution_of(Constraints.of(problem)).draw(count, Run(jobs=1)).networks


@settings(max_examples=25)
@given(
    problems(noise=0.1, steady_states=None, require=(), max_mismatches=None, steps=(1, 1)),
    st.sampled_from(["auto", "async", "graded"]),
    st.sampled_from([1, 3]),
    st.integers(1, 30),
)
def test_menus_are_the_cheapest_allowed_rules(problem, update, copies, length):
    problem = replace(problem, update=update, data=replace(problem.data, series=problem.data.series * copies))
    assume(has_rules(Constraints.of(problem), Run(jobs=1)))
    constraints, run = Constraints.of(problem), Run(jobs=1)
    posterior = distribution_of(constraints)
    networks, fitted = posterior.draw(20, run).networks, posterior._fitted
    surrogate = Surrogate(fitted, constraints, run).costs
    for gene, (candidates, floor) in enumerate(surrogate.cheapest(constraints.genes, length, run)):
        rules = allowed_rules(problem, gene)
        costs = {rule: surrogate.cost(gene, rule) for rule in rules}
        assert [cost for cost, _ in candidates] == sorted(costs.values())[:length]
        assert all(costs.pop(rule) == cost >= 0 for cost, rule in candidates)
        assert (
            not costs if floor is None else candidates[0].cost <= floor <= min(costs.values(), default=floor)
        )
        assert {network.rules[gene] for network in networks} <= set(rules)
    spaces, support = constraints.spaces, posterior.edge_support(posterior.mode(run), run)
    for (source, target), chance in support.chances.items():
        assert 0 <= chance <= 1 and source in spaces[target].pool
        assert support.signs[source, target] == spaces[target].signs.get(
            source, support.signs[source, target]
        )
        assert chance == 1 or source not in spaces[target].required & set(spaces[target].signs)
    assert 0 < fitted.data.rate < 0.5


@pytest.mark.parametrize("k", [4, 5])
def test_a_narrow_search_finds_what_the_whole_one_does(k):
    data = random_series(random_network(9, 4, "canalizing"), 8, 5, noise=0.05)
    costs = costs_of(Problem(data, k=k), Run(jobs=1))
    narrow, whole = (each.cheapest(range(9), 2, Run(jobs=1)) for each in (costs, costs.whole))
    assert [[c.cost for c in menu.candidates] for menu in narrow] == [
        [c.cost for c in menu.candidates] for menu in whole
    ]
    assert all(menu.floor >= menu.candidates[0].cost for menu in narrow)


@pytest.mark.parametrize("update", ["sync", "async", "graded"])
def test_draws_keep_steady_states(update):
    data, steady = random_series(random_network(4), 4, 5, noise=0.1), np.array([[1, 0, 1, 1]], np.int8)
    problem = Problem(data, k=2, steady_states=steady, update=update)
    assert all((each.step(steady) == steady).all() for each in draws(problem, 50))


def test_rows_never_observed_stay_open():
    networks = draws(Problem(dataset(*["00 00 00", "10 11 11"] * 6)), 400)
    after = np.mean([each.step(np.array([[0, 1], [1, 0]], np.int8)) for each in networks], axis=0)
    assert 0.03 < after[0, 1] < 0.9
    assert after[1, 1] > 0.97


def test_the_cores_do_not_change_the_answer():
    problem = Problem(random_series(random_network(5), 4, 6, noise=0.1))
    assert solve(problem, jobs=1, seed=3) == solve(problem, jobs=2, seed=3)


@pytest.mark.parametrize("update", ["auto", "graded"])
def test_a_stopped_run_still_gives_a_model(update):
    (stop := threading.Event()).set()
    problem = Problem(random_series(random_network(5), 4, 6, noise=0.1), update=update)
    assert all(
        menu.candidates for menu in costs_of(problem, Run(stop=stop)).cheapest(range(5), 1, Run(stop=stop))
    )
    drawn = distribution_of(Constraints.of(problem)).draw(5, Run(stop=stop))
    assert not drawn.convergence.converged and "cut short" in drawn.notes[-1]


def test_a_few_transitions_need_no_compiler():
    script = (
        "import sys, satgrn as s; r = s.solve(s.Problem(s.random_series(s.random_network(6), 1, 6)));"
        "print('numba' in sys.modules, *r.notes)"
    )
    printed = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stdout
    assert printed.startswith("False") and "weak evidence" in printed
