"""LBF-MI, MDL, RelNet and CLR."""

from collections import Counter
from itertools import combinations
from math import log2

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from satgrn.evaluation.generators import random_network, random_series
from satgrn.io import read_series
from satgrn.methods import information
from satgrn.methods.clr import relatedness
from satgrn.methods.infer import infer
from satgrn.methods.information import remaining_entropy
from satgrn.methods.mdl import descriptions
from satgrn.methods.pairs import Pairs
from satgrn.methods.relnet import information_matrix, ranked_pairs
from worked_examples import HMEC, TOY, TOY_NETWORK, chosen, dataset, small_datasets


def about(expected):
    return pytest.approx(expected, abs=1e-6)


def gained(data, gene, sources):
    evidence = Pairs.of(data).evidence
    left = remaining_entropy(evidence, gene, ()) - remaining_entropy(evidence, gene, sources)
    return left / len(evidence.inputs)


def by_definition(data, gene, sources):
    def entropy(columns):
        counts = Counter(map(bytes, columns)).values()
        return -sum(count / len(columns) * log2(count / len(columns)) for count in counts)

    inputs, output = data.transitions.before[:, list(sources)], data.transitions.after[:, [gene]]
    return entropy(output) + entropy(inputs) - entropy(np.hstack([inputs, output]))


def subsets(data, k, smallest=0):
    return [each for size in range(smallest, k + 1) for each in combinations(range(len(data.genes)), size)]


@pytest.mark.parametrize(
    ("data", "gene", "sources", "bits"),
    [
        (TOY, 1, (0, 2), 0.811278),
        (TOY, 2, (0,), 0.1887219),
        (TOY, 2, (0, 1), 0.5),
        (TOY, 2, (0, 1, 2), 1),
        (HMEC, 0, (0, 1), 0.570951),
        (HMEC, 2, (0, 1), 0.570951),
        (HMEC, 1, (1,), 0.321928),
    ],
)
def test_worked_information(data, gene, sources, bits):
    assert gained(data, gene, sources) == about(bits)


@given(small_datasets())
def test_information_follows_its_definition_and_never_falls_as_a_set_grows(data):
    bits = {sources: gained(data, 0, sources) for sources in subsets(data, 3)}
    assert bits == about({sources: by_definition(data, 0, sources) for sources in bits})
    assert all(bits[more] >= bits[less] - 1e-9 for more in bits for less in bits if set(less) < set(more))
    assert information_matrix(Pairs.of(data))[:, 0] == about([bits[one] for one in subsets(data, 1, 1)])


def test_2_means_is_no_cut_at_the_mean():
    data = read_series(np.transpose([[0, 0, 0, 4, 4, 10], [3] * 6]), binarize="2-means")
    assert data.series[0].states.T.tolist() == [[0, 0, 0, 0, 0, 1], [0] * 6]


def test_lbf_mi_on_the_toy():
    found = infer(TOY, "lbf-mi")
    assert (found.network, found.details["phase_1"]) == (TOY_NETWORK, ["x1"])
    assert chosen(infer(TOY, "lbf-mi", k=2)) == ["2", "13", "12"]


def test_lbf_mi_finds_an_exclusive_or():
    data = dataset(3, *([state, (state >> 2) ^ (state >> 1 & 1)] for state in range(8)))
    assert (chosen(infer(data, "lbf-mi"))[2], gained(data, 2, (0, 1))) == ("12", about(1))


def test_lbf_mi_on_hmec():
    assert chosen(infer(HMEC, "lbf-mi")) == ["12", "2", "12", "", "", "1"]
    assert chosen(infer(HMEC, "lbf-mi", literal_constants=True)) == ["12", "2", "12", "4", "4", "1"]


@pytest.mark.parametrize("small_job", [information.SMALL_JOB, 0], ids=["numpy", "kernel"])
@given(data=small_datasets(), k=st.integers(1, 4))
def test_lbf_mi_takes_the_first_most_informative_set(small_job, data, k):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(information, "SMALL_JOB", small_job)
        found = chosen(infer(data, "lbf-mi", k=k, jobs=1))
    for gene, sources in enumerate(found):
        best = max(subsets(data, k, 1), key=lambda each: round(by_definition(data, gene, each), 9))
        varies = np.ptp(data.transitions.after[:, gene])
        assert sources == "".join(str(source + 1) for source in best if varies)


def test_the_kernel_agrees_with_numpy_over_several_words_batches_and_cores(monkeypatch):
    data = random_series(random_network(12, 3), 20, 9, noise=0.1, empty=0.01)
    expected = infer(data, "lbf-mi", jobs=1)
    monkeypatch.setattr(information, "SMALL_JOB", 0)
    monkeypatch.setattr(information, "CELLS_A_CALL", 10_000)
    assert infer(data, "lbf-mi", jobs=2) == expected


def test_mdl_lengths_on_hmec():
    found = list(descriptions(Pairs.of(HMEC)))
    assert [each.threshold for each in found] == about(
        [None, 0.721928, 0.419973, 0.321928, 0.170951, 0.072906]
    )
    assert [each.model_bits for each in found] == [18, 33, 45, 99, 114, 138]
    assert [each.data_bits for each in found] == about([16.928787, 13.319146, 9.119415, 6, 6, 6])
    assert list(map(sorted, found[3].parents)) == [[0, 1, 2], [1], [0, 1, 2], [], [], [0, 2]]
    best = infer(HMEC, "mdl")
    assert chosen(best) == ["2", "", "2", "", "", "13"]
    assert best.details == about({"threshold": 0.419973, "description_length": 18.119415})


def test_mdl_lengths_on_the_toy():
    totals = [0.2 * each.model_bits + each.data_bits for each in descriptions(Pairs.of(TOY))]
    assert totals == about([24.890225, 18.090225, 14.8, 13.6])
    best = infer(TOY, "mdl")
    assert (best.network, best.details["threshold"]) == (TOY_NETWORK, about(0.188722))


def test_dear_tables_make_mdl_sparse():
    assert chosen(infer(HMEC, "mdl", table_bits=32)) == [""] * 6
    assert chosen(infer(TOY, "mdl", table_bits=32)) == ["2", "", ""]


def test_relnet_on_the_toy():
    expected = [[0, 0.311278, 0.188722], [1, 0, 0.188722], [0, 0.311278, 0.188722]]
    assert information_matrix(Pairs.of(TOY)) == about(np.array(expected))
    assert chosen(infer(TOY, "relnet", min_score=0.3)) == ["2", "13", ""]
    assert chosen(infer(TOY, "relnet", top=1)) == ["2", "", ""]
    assert infer(TOY, "relnet").network == TOY_NETWORK


def test_pairs_are_ranked_as_one_stable_sort_would():
    scores = np.random.default_rng(0).integers(0, 9, (90, 90)) / 8
    expected = sorted(map(tuple, np.argwhere(scores).tolist()), key=lambda pair: -scores[pair])
    assert list(ranked_pairs(scores)) == expected


def test_same_time_information_lists_a_pair_both_ways():
    assert chosen(infer(dataset(3, [0, 6, 1, 7]), "relnet", same_time=True)) == ["2", "1", ""]


def test_clr_on_the_toy():
    expected = [[0, 1.332575, 0.172263], [1.984167, 0, 0], [0, 1.332575, 0.172263]]
    assert relatedness(information_matrix(Pairs.of(TOY))) == about(np.array(expected))
    assert chosen(infer(TOY, "clr", min_score=1)) == ["2", "13", ""]


def test_clr_on_a_symmetric_matrix():
    upper, matrix = np.triu_indices(4, 1), np.zeros((4, 4))
    matrix[upper] = [0.9, 0.2, 0.1, 0.5, 0.3, 0.6]
    assert relatedness(matrix + matrix.T)[upper] == about([2.234079, 0, 0, 0.768826, 0.218218, 1.913898])
