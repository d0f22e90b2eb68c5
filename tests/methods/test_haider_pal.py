from fractions import Fraction
from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given, settings

from satgrn.dynamics.basins import basins, coherency, successors
from satgrn.errors import InfeasibleError
from satgrn.evaluation.accuracy import similarity_ratio
from satgrn.evaluation.score import score
from satgrn.methods.infer import infer
from satgrn.model import Prior, PriorEdge
from worked_examples import HMEC, WITNESS, WITNESS_WIRING, chosen, dataset, network, small_datasets, wiring

WITNESS_SUCCESSORS = """
    16 24 25 25 48 56 57 57 49 57 57 57 49 57 57 57 48 56 57 57 48 56 57 57 49 57 57 57 49 57 57 57
    24 24 25 25 56 56 57 57 57 57 57 57 57 57 57 57 56 56 57 57 56 56 57 57 57 57 57 57 57 57 57 57
"""


def fitted(data, regulators=WITNESS_WIRING):
    return infer(data, "haider-pal", k=len(regulators[0]), prior=wiring(*regulators))


def test_the_witness_wiring_gives_the_papers_figures():
    found = fitted(HMEC)
    assert found.network == WITNESS
    assert successors(found.network).tolist() == list(map(int, WITNESS_SUCCESSORS.split()))
    assert set(basins(successors(found.network))) == {57}
    assert found.details == {"score": 11, "max_score": 11, "coherency": 1, "draws": 1}
    assert np.bincount([each.gene for each in found.missed], minlength=6).tolist() == [1, 1, 1, 0, 0, 0]
    assert chosen(found) == list(WITNESS_WIRING)


def test_a_closing_step_at_the_fixed_point_changes_nothing():
    assert fitted(dataset(6, [0, 0, 16, 16, 56, 57, 57])).network == WITNESS


@pytest.mark.parametrize(
    ("path", "ratio"),
    [
        ([32, 24, 49, 56, 57], 1),
        ([36, 56, 57], Fraction(59, 140)),
        ([5, 56, 57], Fraction(59, 140)),
        ([37, 56, 57], Fraction(59, 140)),
        ([56, 57], Fraction(201, 560)),
    ],
)
def test_refits_on_one_path(path, ratio):
    assert similarity_ratio(WITNESS, fitted(dataset(6, path)).network) == ratio


@pytest.mark.parametrize("start", [3, 34, 35])
def test_swapping_genes_4_and_5_gives_the_same_ratio(start):
    swapped = ("235", "134", "146", "123", "123", "234")
    refit = fitted(dataset(6, [start, 56, 57]), swapped)
    assert similarity_ratio(fitted(HMEC, swapped).network, refit.network) == Fraction(59, 140)


def test_the_tables_of_the_refits():
    assert fitted(dataset(6, [32, 24, 49, 56, 57])).network == WITNESS
    constants = [("", value) for value in "11100"]
    assert fitted(dataset(6, [36, 56, 57])).network == network(*constants, ("235", "01111111"))


def test_rewiring_gene_1_scores_4():
    found = fitted(HMEC, ("345", *WITNESS_WIRING[1:]))
    table = successors(found.network)
    assert (found.details["score"], found.details["coherency"]) == (4, pytest.approx(73 / 96))
    assert dict(zip(*np.unique(basins(table), return_counts=True), strict=True)) == {16: 2, 24: 12, 57: 50}
    assert table[[16, 24, 49, 57]].tolist() == [16, 49, 24, 57]


def test_several_series_are_pooled_and_the_longest_gives_the_defaults():
    found = fitted(dataset(2, [0, 0], [1, 2, 3, 3]), ("12", "12"))
    assert found.network == network(("12", "0111"), ("12", "0011"))


def test_of_two_equally_long_series_the_one_at_rest_gives_the_defaults():
    assert successors(fitted(dataset(2, [1, 0], [3, 3]), ("12", "12")).network).tolist() == [3, 0, 3, 3]


@pytest.mark.parametrize("seed", range(10))
def test_hmec_reaches_the_full_score_with_no_prior(seed):
    found = infer(HMEC, "haider-pal", seed=seed)
    assert (found.details["score"], found.mismatches, found.status) == (11, 3, "optimal")


def test_only_what_the_prior_leaves_open_is_drawn():
    rows = [PriorEdge("x6", "x1"), PriorEdge("x2", "x1", status="forbidden")]
    rows += [*(PriorEdge(f"x{s}", "x2") for s in "1234"), PriorEdge("x5", "x2", status="required")]
    draws = [chosen(infer(HMEC, "haider-pal", prior=Prior(tuple(rows)), draws=1, seed=s)) for s in range(40)]
    assert {each[0] for each in draws} == {"".join(more) + "6" for more in combinations("1345", 2)}
    assert {each[1] for each in draws} == {"".join(more) + "5" for more in combinations("1234", 2)}


def test_more_required_regulators_than_k_is_infeasible():
    prior = Prior(tuple(PriorEdge(f"x{s}", "x1", status="required") for s in "12"))
    with pytest.raises(InfeasibleError, match="x1"):
        infer(HMEC, "haider-pal", k=1, prior=prior)


@settings(max_examples=20)
@given(small_datasets(genes=3))
def test_a_small_space_is_searched_whole(data):
    def rank(found):
        return score(found.network, data).path.capped, -found.mismatches, coherency(successors(found.network))

    best = max((fitted(data, each) for each in product(["12", "13", "23"], repeat=3)), key=rank)
    assert infer(data, "haider-pal", k=2).edges == best.edges
