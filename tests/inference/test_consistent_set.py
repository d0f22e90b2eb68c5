"""count, enumerate and sample against brute force."""

from collections import Counter

import pytest
from hypothesis import assume, given, settings

from brute_force import Universe, shares
from satgrn.errors import InfeasibleError
from satgrn.inference.count import count
from satgrn.inference.listing import enumerate_networks
from satgrn.inference.sample import sample
from satgrn.problem import Problem
from strategies import SOLVERS, dataset, problems

MOST_LISTED = {"auto": 1400, "sat": 400, "cp-sat": 150}


def check_whole_set(problem, solver):
    universe = Universe(problem)
    expected = universe.consistent()
    assume(len(expected) <= MOST_LISTED[solver])
    found = count(problem, solver=solver)
    assert (found.count, found.kind, found.mismatches) == (len(expected), "exact", universe.fewest)
    if not expected:
        with pytest.raises(InfeasibleError):
            enumerate_networks(problem, solver=solver)
        return
    assert {edge[:2]: edge.share for edge in found.edges} == pytest.approx(shares(expected, problem.genes))
    listing = enumerate_networks(problem, solver=solver)
    listed = [(fit.network.rules, fit.mismatches) for fit in listing]
    assert sorted(listed) == sorted(expected.items())
    assert listing.complete
    drawn = sample(problem, 5, solver=solver)
    assert drawn.uniform
    assert [expected[fit.network.rules] for fit in drawn.fits] == [fit.mismatches for fit in drawn.fits]


@pytest.mark.parametrize("solver", SOLVERS)
@settings(max_examples=settings().max_examples // 2)
@given(problems(coupled=False))
def test_independent_genes(solver, problem):
    check_whole_set(problem, solver)


@pytest.mark.parametrize("solver", SOLVERS)
@given(problems())
def test_any_mixture_of_options(solver, problem):
    check_whole_set(problem, solver)


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize(
    ("series", "options", "expected"),
    [
        ("001 010 110 110", {}, 216),
        ("001 010 110 110", {"require": ("no-cycles",)}, 183),
        ("001 010 110 110", {"require": ("single-attractor",)}, 94),
        ("001 010 110 110", {"steps": (1, 2)}, 1208),
        ("001 0?0 110 110", {}, 270),
        ("000 001 011 111 000", {}, 12),
        ("000 001 011 111 000", {"require": ("no-cycles",)}, 42),
    ],
)
def test_worked_examples(solver, series, options, expected):
    problem = Problem(dataset(series), k=2, **options)
    listed = [fit.network.rules for fit in enumerate_networks(problem, solver=solver)]
    assert count(problem, solver=solver).count == len(listed) == expected
    assert set(listed) == set(Universe(problem).consistent())


def test_a_count_that_rose_is_explained():
    found = count(Problem(dataset("000 001 011 111 000"), k=2, require=("no-cycles",)))
    assert "require='no-cycles' raised the fewest mismatches from 0 to 1" in found.notes[0]
    assert "the 12 with 0" in found.notes[0]


@pytest.mark.parametrize(
    ("series", "options"),
    [
        ("000 001 011 111 000", {}),
        ("00 01 11 10", {"max_mismatches": 2}),
        ("00 0? 11 1? 00", {"max_mismatches": 1}),
        ("000 001 011 111 000", {"require": ("no-cycles",)}),
    ],
)
def test_samples_are_uniform(series, options):
    problem = Problem(dataset(series), k=2, **options)
    networks = Universe(problem).consistent()
    seen = Counter(fit.network.rules for fit in sample(problem, 40 * len(networks)).fits)
    chi_squared = sum((seen[network] - 40) ** 2 / 40 for network in networks)
    assert set(seen) == set(networks)
    assert chi_squared < len(networks) + 4 * (2 * len(networks)) ** 0.5
