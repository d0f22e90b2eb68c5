"""What must hold between related problems, and the ways of counting that tiny problems do not reach."""

import threading
from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from brute_force import Universe
from satgrn.consistent import model_counting
from satgrn.constraints.system import Constraints
from satgrn.dynamics.fit import mismatches
from satgrn.evaluation.generators import random_network, random_series
from satgrn.inference.count import count
from satgrn.inference.listing import enumerate_networks
from satgrn.inference.sample import sample
from satgrn.inference.solve import solve
from satgrn.model import Dataset, Series
from satgrn.problem import Problem
from satgrn.runtime.run import Run
from satgrn.search.heuristics.annealing import annealed
from strategies import dataset, problems

FEW = settings(max_examples=30)


@FEW
@given(problems(((6, 3), (5, 2)), coupled=False, steady_states=None), st.randoms())
def test_order_changes_no_count(problem, random):
    order = random.sample(range(len(problem.genes)), len(problem.genes))
    series = [replace(each, states=each.states[:, order]) for each in problem.data.series]
    random.shuffle(series)
    shuffled = replace(problem, data=Dataset(tuple(problem.genes[gene] for gene in order), tuple(series)))
    assert count(shuffled).count == count(problem).count


@FEW
@given(st.integers(0, 9999))
def test_clean_transitions_keep_the_truth_and_never_add_networks(seed):
    truth = random_network(3, 2, seed=seed)
    data = random_series(truth, 7, 2, seed=seed)
    fewer, more = (
        {fit.network for fit in enumerate_networks(Problem(replace(data, series=data.series[:n]), k=2))}
        for n in (6, 7)
    )
    assert truth in more <= fewer


@pytest.mark.skipif(not model_counting.available(), reason="Ganak has no build for this system.")
def test_model_counting_agrees_with_brute_force():
    problem = Problem(dataset("001 0?0 110 110"), k=2, steps=(1, 2), max_mismatches=1)
    found = count(problem)
    assert (found.count, found.kind) == (len(Universe(problem).consistent()), "exact")
    assert "Model counting" in found.notes[-1]


def test_an_estimate_covers_the_true_count():
    problem = Problem(dataset("001 010"), k=2, require=("no-cycles",))
    with patch("satgrn.consistent.counting.WORTH_LISTING", 0):
        found = count(problem)
    assert found.kind == "approximate"
    assert found.interval[0] < len(Universe(problem).consistent()) < found.interval[1]


@pytest.mark.parametrize("patience", [3000, 0])
def test_samples_of_sets_too_large_to_list(patience):
    problem = Problem(dataset("001 010"), k=2, require=("no-cycles",))
    with patch("satgrn.consistent.sampling.sample_of.__defaults__", (patience,)):
        drawn = sample(problem, 40)
    assert {fit.network.rules for fit in drawn.fits} <= set(Universe(problem).consistent())
    assert len(set(drawn.fits)) > 20
    assert drawn.uniform == bool(patience) != bool(drawn.notes)


def test_a_search_that_is_cut_short_still_gives_every_gene_a_rule():
    data = Dataset(tuple(map(str, range(40))), (Series(np.random.default_rng(0).integers(0, 2, (60, 40))),))
    (stop := threading.Event()).set()
    result = solve(Problem(data, noise=0), stop=stop)
    assert result.status == "feasible"
    assert result.bound < result.cost
    assert "The proof would take" in " ".join(result.notes)


def test_annealing_finds_a_network_for_samples_several_updates_apart():
    data = random_series(random_network(6, 2, "canalizing", 2), 4, 7)
    sparse = replace(
        data, series=tuple(Series(each.states[[0, 1, 3, 4, 6]], each.name) for each in data.series)
    )
    problem = Problem(sparse, k=2, steps=(1, 2))
    networks = annealed(Constraints.of(replace(problem, steps=(1, 1))), problem.steps, Run())
    assert any(not mismatches(network, problem) for network in networks)


def test_a_gene_that_never_changes_gets_no_edge():
    result = solve(Problem(dataset("000 010 110 100 " * 3)))
    assert result.network.edges
    assert not [edge for edge in result.network.edges if "C" in edge[:2]]
    assert all(edge.support < 0.5 for edge in result.edges if edge[:2].count("C") == 1)
