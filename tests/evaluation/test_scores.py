from collections import Counter
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from satgrn.dynamics.basins import states_of, successors
from satgrn.errors import InputError
from satgrn.evaluation.accuracy import accuracy, edge_scores, next_state_accuracy, similarity_ratio
from satgrn.evaluation.generators import random_network, random_series
from satgrn.evaluation.score import score
from satgrn.evaluation.similarity import StateGraph
from satgrn.model import Dataset, Edge, Network, Prior, PriorEdge, Rule, Series
from worked_examples import HMEC, TOY, TOY_NETWORK, WITNESS, dataset, from_successors, successor_tables

pairs_of_tables = st.integers(1, 4).flatmap(lambda genes: st.tuples(*[successor_tables(genes)] * 2))


def orbit(table, state):
    path = []
    while state not in path:
        path.append(state)
        state = table[state]
    return path


def algorithm_1(table, path):
    return sum(len(set(orbit(table, table[state])) & set(path[at + 1 :])) for at, state in enumerate(path))


def algorithm_2(first, second):
    paths = [orbit(first, state) for state in range(len(first)) if state not in first]
    terms = [(algorithm_1(second, path), len(path) * (len(path) - 1) // 2) for path in paths]
    credit = sum(Fraction(got, 1 if got == most else 4) for got, most in terms)
    return credit / sum(most for _, most in terms) if paths else None


def reversed_genes(network):
    last = len(network.genes) - 1
    rules = [
        Rule.reduced([last - source for source in rule.regulators], rule.table) for rule in network.rules
    ]
    return Network(network.genes[::-1], tuple(rules[::-1]))


def test_hmec_scores_11_of_11_with_3_of_30_inconsistent():
    found = score(WITNESS, HMEC)
    assert (found.path.score, found.path.max_score, found.coherency) == (11, 11, 1)
    assert (found.mismatches, found.observations, found.inconsistency) == (3, 30, 0.1)
    assert list(found.consistency.values()) == [0.8, 0.8, 0.8, 1, 1, 1]


def test_a_cycle_scores_above_the_maximum_unless_capped():
    table = [{0: 16, 16: 56, 56: 57}.get(state, 0) for state in range(64)]
    assert score(from_successors(table), HMEC).path == (13, 11, 11, True)


@pytest.mark.parametrize(("table", "coherency"), [([0, 0, 0, 3], 0.5), ([0, 1, 2, 3], 0)])
def test_coherency(table, coherency):
    assert score(from_successors(table), dataset(2, [0, 0])).coherency == coherency


@given(successor_tables(3), st.lists(st.lists(st.integers(0, 7), min_size=2), min_size=1, max_size=3))
def test_the_score_follows_algorithm_1(table, paths):
    found = score(from_successors(table), dataset(3, *paths)).path
    assert found.score == sum(algorithm_1(table, path) for path in paths)
    assert found.max_score == sum(len(set(p[at:]) - {state}) for p in paths for at, state in enumerate(p))


def test_a_held_gene_stays_held_and_is_not_judged():
    states = TOY_NETWORK.perturbed({"x2": 0}).step(states_of([5], 3))
    series = Series(np.vstack([states_of([5], 3), states]), perturbation={"x2": 0})
    found = score(TOY_NETWORK, Dataset(TOY.genes, (series,)))
    assert (found.path.score, found.mismatches, found.consistency["x2"]) == (1, 0, None)


def test_genes_are_matched_by_name():
    found = score(reversed_genes(TOY_NETWORK), TOY, TOY_NETWORK)
    assert (found.mismatches, found.accuracy.similarity, found.accuracy.next_state) == (0, 1, 1)
    assert any("unmeasured" in note and "x4" in note for note in score(WITNESS, TOY).notes)


def test_a_large_chaotic_model_is_scored_as_far_as_can_be(monkeypatch):
    monkeypatch.setattr("satgrn.methods.path_score.MAX_UPDATES", 50)
    model = random_network(60, 5)
    found = score(model, random_series(model, 1, 5), model)
    assert (found.path, found.coherency, found.accuracy.similarity) == ((10, 10, 10, False), None, None)
    assert found.accuracy.next_state == 1 and len(found.notes) == 3


@pytest.mark.parametrize(
    ("other", "ratio"),
    [
        ([1, 2, 3, 2], 1),
        ([1, 2, 3, 3], 1),
        ([1, 3, 3, 2], 1),
        ([2, 2, 3, 2], Fraction(5, 24)),
        ([0, 1, 2, 3], 0),
    ],
)
def test_worked_similarity_ratios(other, ratio):
    assert similarity_ratio(from_successors([1, 2, 3, 2]), from_successors(other)) == ratio


def test_the_witness_has_57_paths():
    graph = StateGraph(successors(WITNESS))
    paths = [graph.path(start) for start in graph.gardens_of_eden]
    assert Counter(len(path) - 1 for path in paths) == {1: 37, 2: 11, 3: 5, 4: 4}
    assert sum(len(path) * (len(path) - 1) // 2 for path in paths) == 140
    refit = [56 if state & 0b011010 == 0 else 57 for state in range(64)]
    scores = Counter((len(path) - 1, algorithm_1(refit, path)) for path in paths)
    assert scores == {(1, 1): 37, (2, 3): 3, (2, 2): 8, (3, 3): 4, (3, 4): 1, (4, 5): 4}


@given(pairs_of_tables)
def test_similarity_and_next_state_accuracy_follow_their_definitions(tables):
    first, second = map(from_successors, tables)
    alike = np.mean(states_of(tables[0], len(first.genes)) == states_of(tables[1], len(first.genes)))
    for other in (second, reversed_genes(second)):
        assert similarity_ratio(first, other) == algorithm_2(*tables)
        assert next_state_accuracy(first, other) == pytest.approx(alike)


@given(st.integers(1, 4).flatmap(successor_tables))
def test_a_network_is_wholly_similar_to_itself_unless_it_is_a_permutation(table):
    found = accuracy(from_successors(table), from_successors(table))
    permutation = len(set(table)) == len(table)
    assert (found.similarity, bool(found.notes)) == ((None, True) if permutation else (1, False))


@pytest.mark.parametrize(
    ("right", "wrong", "missed", "expected"),
    [
        (9, 12, 0, (0.4286, 1, 0.6)),
        (9, 21, 0, (0.3, 1, 0.4615)),
        (7, 3, 3, (0.7, 0.7, 0.7)),
        (6, 2, 4, (0.75, 0.6, 0.6667)),
        (5, 4, 5, (0.5556, 0.5, 0.5263)),
        (0, 0, 0, (0, 0, 0)),
    ],
)
def test_edge_scores_leave_out_self_edges(right, wrong, missed, expected):
    edges = [Edge("hub", str(at), "+") for at in range(right + wrong + missed)]
    found = edge_scores([*edges[: right + wrong], Edge("hub", "hub", "+")], edges[wrong:])
    assert (found.precision, found.recall, found.f) == pytest.approx(expected, abs=1e-4)


def test_an_edge_list_is_true_but_for_its_forbidden_rows():
    truth = Prior((PriorEdge("x2", "x1"), PriorEdge("x1", "x2", status="forbidden"), PriorEdge("x3", "x1")))
    assert accuracy(TOY_NETWORK, truth).edges == (1, 4, 1)
    with pytest.raises(InputError, match="No edge of the truth"):
        accuracy(TOY_NETWORK, Prior((PriorEdge("A", "B"),)))


def test_a_wrong_sign_is_a_wrong_signed_edge():
    flipped = [edge._replace(sign="+" if edge.sign == "-" else "-") for edge in TOY_NETWORK.edges]
    crossing = [at for at, edge in enumerate(flipped) if edge.source != edge.target]
    truth = [flipped[at] if at == crossing[0] else edge for at, edge in enumerate(TOY_NETWORK.edges)]
    found = accuracy(TOY_NETWORK, truth)
    assert (found.edges, found.signed, found.signs_right) == ((5, 0, 0), (4, 1, 1), 0.8)
