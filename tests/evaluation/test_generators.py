import networkx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from satgrn.errors import InputError
from satgrn.evaluation.accuracy import edge_scores
from satgrn.evaluation.generators import imperfect_prior, random_network, random_series
from satgrn.model import MISSING, Form

seeds = st.integers(0, 10**6)


def cells(data):
    return np.stack([series.states for series in data.series])


@settings(max_examples=30)
@given(st.sampled_from(["fixed-k", "canalizing"]), st.integers(0, 5), seeds)
def test_every_gene_has_k_real_regulators(kind, k, seed):
    model = random_network(6, k, kind, seed)
    assert {len(rule.regulators) for rule in model.rules} == {k}
    assert kind == "fixed-k" or {rule.form for rule in model.rules} == {Form.NESTED}
    assert model == random_network(6, k, kind, seed)


@settings(max_examples=20)
@given(st.integers(5, 60), seeds)
def test_a_scale_free_network_is_strongly_connected_with_two_edges_a_gene(genes, seed):
    model = random_network(genes, 2, "barabasi-albert", seed)
    assert len(model.edges) == 2 * genes and {edge.sign for edge in model.edges} == {"+"}
    assert networkx.is_strongly_connected(model.to_networkx())
    assert not any({"&", "|"} <= set(model.rule_text(gene)) for gene in range(genes))


def test_noise_and_empty_cells_come_at_their_rates_over_the_same_true_series():
    model = random_network(50)
    clean, spoilt = (cells(random_series(model, 20, 20, *rates)) for rates in [(0, 0), (0.1, 0.2)])
    assert (model.step(clean[:, :-1]) == clean[:, 1:]).all()
    assert np.mean(spoilt == MISSING) == pytest.approx(0.2, abs=0.01)
    assert np.mean((spoilt != clean)[spoilt != MISSING]) == pytest.approx(0.1, abs=0.01)
    assert (clean != cells(random_series(model, 20, 20, seed=1))).any()


def test_a_prior_has_the_stated_recall_and_precision():
    model = random_network(50, 2, "barabasi-albert")
    prior = imperfect_prior(model, 0.6, 0.75)
    assert (len(prior.edges), edge_scores(prior.edges, model.edges).recall) == (80, 0.6)


@pytest.mark.parametrize(
    "make",
    [
        lambda: random_network(2, 3),
        lambda: random_network(4, 2, "barabasi-albert"),
        lambda: random_network(10**6),
        lambda: random_network(5, seed=-1),
        lambda: random_series(random_network(5), length=1),
        lambda: random_series(random_network(5), noise=float("nan")),
        lambda: imperfect_prior(random_network(3), 1, 0.1),
    ],
)
def test_impossible_requests_are_refused(make):
    with pytest.raises(InputError):
        make()
