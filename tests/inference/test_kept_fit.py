"""A result of `solve` stands in for its problem, and is not fitted again."""

import pickle
from collections import Counter

import numpy as np
import pytest

import satgrn
from satgrn import InputError, Problem

NETWORK = satgrn.random_network(4, 2, seed=1)
SERIES = Problem(satgrn.random_series(NETWORK, 4, 8, 0.1), k=2)
STATES = Problem(states={"X": "A=0,B=1,C=1", "Y": "A=1,B=1,C=0"}, require=("X -> Y", "steady Y"), k=2)
EXACT = Problem(satgrn.random_series(NETWORK, 2, 5), k=2, noise=0)


@pytest.mark.parametrize("problem", [SERIES, STATES, EXACT], ids=["series", "states", "exact"])
def test_a_result_gives_the_problems_answers_without_a_fit(problem):
    result = satgrn.solve(problem, seed=3)
    labels = set()
    watched = {"progress": lambda label, *_: labels.add(label)}
    held = {problem.genes[0]: 1}
    expected = satgrn.predict(problem, perturbation=held, seed=3)
    np.testing.assert_equal(vars(satgrn.predict(result, perturbation=held, **watched)), vars(expected))
    assert satgrn.suggest(result, **watched) == satgrn.suggest(problem, seed=3)
    assert satgrn.reach(result, held, **watched) == satgrn.reach(problem, held, seed=3)
    drawn = satgrn.sample(result, 5, plausible=True, **watched)
    assert drawn == satgrn.sample(problem, 5, plausible=True, seed=3)
    assert "Weighing rules" not in labels
    copy = pickle.loads(pickle.dumps(result))
    assert satgrn.result.result_json(copy) == satgrn.result.result_json(result)
    np.testing.assert_equal(vars(satgrn.predict(copy, perturbation=held)), vars(expected))


def test_another_seed_draws_anew_from_the_same_fit():
    result = satgrn.solve(SERIES)
    count = result.convergence.draws
    usual, other = (
        [fit.network for fit in satgrn.sample(result, count, plausible=True, **seed).fits]
        for seed in ({}, {"seed": 5})
    )
    assert usual != other
    assert Counter(usual) == Counter(other)


@pytest.mark.parametrize("problem", [SERIES, STATES], ids=["series", "states"])
def test_plausible_networks_are_the_draws_behind_the_support(problem):
    result = satgrn.solve(problem)
    fits = satgrn.sample(result, result.convergence.draws, plausible=True).fits
    having = Counter(edge[:3] for fit in fits for edge in fit.network.edges)
    between = [edge for edge in result.edges if edge.source != edge.target]
    shrinking = 1 / (result.convergence.effective_draws + 1)
    shares = [having[edge[:3]] / len(fits) for edge in between]
    assert [edge.support for edge in between] == pytest.approx(shares, abs=shrinking + 1e-6)


def test_a_result_stands_in_for_its_problem_or_its_network():
    result = satgrn.solve(EXACT)
    assert result == satgrn.solve(EXACT) == pickle.loads(pickle.dumps(result))
    assert satgrn.count(result) == satgrn.count(EXACT)
    assert list(satgrn.enumerate_networks(result, 3)) == list(satgrn.enumerate_networks(EXACT, 3))
    assert satgrn.validate(result) == satgrn.validate(EXACT)
    assert satgrn.solve_report(result) == satgrn.solve_report(result, EXACT)
    assert satgrn.attractors(result) == satgrn.attractors(result.network)
    assert (satgrn.simulate(result, "0110", 3) == satgrn.simulate(result.network, "0110", 3)).all()
    assert satgrn.score(result, truth=NETWORK) == satgrn.score(result.network, truth=NETWORK)
    assert satgrn.network_svg(result) == satgrn.network_svg(result.network, result.edges)


def test_a_result_without_a_fit_is_refused_in_words():
    infeasible = satgrn.solve(Problem(SERIES.data, k=0, max_mismatches=0))
    assert satgrn.count(infeasible).count == 0
    for ask in (satgrn.predict, satgrn.suggest, satgrn.attractors):
        with pytest.raises(InputError, match="no network, since its status is infeasible"):
            ask(infeasible)
    with pytest.raises(InputError, match="not a Network"):
        satgrn.predict(NETWORK)
