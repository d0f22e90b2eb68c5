"""What holds for every method."""

import threading
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from satgrn.errors import InputError
from satgrn.evaluation.generators import random_network, random_series
from satgrn.inference.solve import solve
from satgrn.methods.infer import METHODS, infer, options_of
from satgrn.model import Dataset, Series
from satgrn.model.filling import carried_forward
from satgrn.problem import Problem
from worked_examples import HMEC, TOY, small_datasets, wiring

every_method = pytest.mark.parametrize("method", METHODS)


def briefly(data, method, k=3, **more):
    options = {name: value for name, value in [("k", k), ("draws", 20)] if name in options_of(method)}
    return infer(data, method, jobs=1, **options, **more)


@settings(max_examples=50)
@given(small_datasets(), st.integers(0, 3))
def test_no_method_fits_better_than_solve_and_best_fit_fits_as_well(data, k):
    fewest = solve(Problem(data, k=k, noise=0), jobs=1).mismatches
    for method in METHODS:
        found = briefly(data, method, k)
        narrow = all(len(rule.regulators) <= k for rule in found.network.rules)
        assert found.mismatches >= fewest if narrow else "k" not in options_of(method)
        assert found.mismatches == fewest or method != "best-fit"
        assert {edge[:3] for edge in found.network.edges} <= {edge[:3] for edge in found.edges}


@every_method
@settings(max_examples=10)
@given(data=small_datasets(), seed=st.integers(0, 100))
def test_the_same_seed_gives_the_same_result(method, data, seed):
    assert briefly(data, method, seed=seed) == briefly(data, method, seed=seed)


@every_method
def test_a_method_says_what_it_could_not_use(method):
    held = Series(np.array([[0, 1, -1], [1, -1, 0]]), perturbation={"x1": 1})
    notes = " ".join(infer(replace(TOY, series=(*TOY.series, held)), method, prior=wiring("2")).notes)
    assert "empty cells (2 here)" in notes and "perturbations" in notes
    assert ("no use for prior" in notes) == (method != "haider-pal")


@every_method
def test_a_held_series_says_nothing_of_the_held_genes_rule(method):
    held = [Series(np.array([[0, 1], [0, 0]]), perturbation={"A": 0})] * 9
    free = [Series(np.array([[a, b], [b, 0]])) for a in (0, 1) for b in (0, 1)]
    assert infer(Dataset(("A", "B"), (*free, *held)), method).network.rule_text(0) == "B"


@every_method
def test_a_gene_that_is_always_held_or_never_read_gets_a_rule(method):
    series = Series(np.array([[0, -1, 1], [0, -1, 0], [0, -1, 1]]), perturbation={"A": 1})
    assert str(infer(Dataset(("A", "B", "C"), (series,)), method).network).splitlines()[1] == "B = 0"


def test_empty_cells_take_the_previous_reading():
    data = Dataset(("A", "B"), (Series(np.array([[-1, -1], [1, -1], [-1, -1], [0, -1], [-1, -1]])),))
    assert carried_forward(data).series[0].states.T.tolist() == [[1, 1, 1, 0, 0], [0] * 5]


@pytest.mark.parametrize("method", ["haider-pal", "lbf-mi", "reveal", "mdl", "best-fit"])
def test_a_stopped_method_answers_with_what_it_has_and_says_so(method):
    stop = threading.Event()
    stop.set()
    found = infer(random_series(random_network(12, 3)), method, stop=stop, jobs=1)
    assert found.status == "feasible"
    assert any("stopped" in note or "so far" in note for note in found.notes)


@pytest.mark.parametrize(
    ("method", "options", "named"),
    [
        ("aracne", {}, "no method"),
        ("lbf-mi", {"k": -1}, "k must"),
        ("haider-pal", {"draws": 0}, "draws"),
        ("haider-pal", {"prior": wiring("9")}, "x9"),
        ("mdl", {"gamma": float("nan")}, "gamma"),
        ("mdl", {"table_bits": 0}, "table_bits"),
        ("relnet", {"top": 0}, "top"),
        ("clr", {"min_score": -1}, "min_score"),
        ("clr", {"min_score": 1, "top": 1}, "not both"),
    ],
)
def test_a_bad_option_is_named(method, options, named):
    with pytest.raises(InputError, match=named):
        infer(HMEC, method, **options)
