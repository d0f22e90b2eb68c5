"""REVEAL and best fit."""

from collections import Counter
from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from satgrn.candidates.scan import bound
from satgrn.dynamics.basins import successors
from satgrn.evaluation.generators import random_network, random_series
from satgrn.methods import reveal
from satgrn.methods.infer import infer
from worked_examples import HMEC, TOY, TOY_NETWORK, chosen, dataset, network, small_datasets


def errors(data, gene, sources):
    rows = list(map(bytes, data.transitions.before[:, list(sources)]))
    counts = Counter(zip(rows, data.transitions.after[:, gene].tolist(), strict=True))
    return sum(min(counts[row, 0], counts[row, 1]) for row in set(rows))


def test_reveal_on_the_toy():
    found = infer(TOY, "reveal")
    assert (found.network, found.status) == (TOY_NETWORK, "optimal")


def test_reveal_on_hmec():
    found = infer(HMEC, "reveal")
    assert found.details["unresolved"] == ["x1", "x2", "x3"]
    assert list(found.details["sets"].values()) == [[], [], [], [[]], [[]], [["x1"], ["x3"]]]
    assert str(found.network).splitlines()[3:] == ["x4 = 0", "x5 = 0", "x6 = x1"]
    assert found.status == "feasible" and "3 of 6 genes unresolved" in found.notes[0]


def test_unseen_rows_are_0_for_reveal_and_the_commoner_value_for_best_fit():
    data = dataset(2, [0, 0], [1, 2], [2, 2])
    assert infer(data, "reveal").network == network(("12", "0110"), ("", "0"))
    assert infer(data, "best-fit").network == network(("12", "0111"), ("", "0"))


def test_best_fit_on_hmec():
    assert [each.gene for each in sorted(infer(HMEC, "best-fit").missed, key=lambda m: m.gene)] == [0, 1, 2]


@pytest.mark.parametrize("worth_compiling", [bound.WORTH_COMPILING, -1], ids=["numpy", "kernel"])
@settings(max_examples=60)
@given(data=small_datasets(), k=st.integers(0, 4))
def test_both_agree_with_trying_every_set(worth_compiling, data, k):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(bound, "WORTH_COMPILING", worth_compiling)
        fit, revealed = infer(data, "best-fit", k=k, jobs=1), infer(data, "reveal", k=k, jobs=1)
    sets = [each for size in range(k + 1) for each in combinations(range(len(data.genes)), size)]
    for gene, name in enumerate(data.genes):
        best = min(sets, key=lambda each: errors(data, gene, each))
        assert chosen(fit)[gene] == "".join(str(source + 1) for source in best)
        exact = [each for each in sets if len(each) == len(best) and not errors(data, gene, each)]
        assert revealed.details["sets"][name] == [[data.genes[source] for source in each] for each in exact]


@settings(max_examples=30)
@given(st.integers(3, 6), st.integers(0, 3), st.integers(0, 1000))
def test_reveal_recovers_a_network_from_its_full_table(genes, k, seed):
    truth = random_network(genes, k, seed=seed)
    assert infer(dataset(genes, *enumerate(successors(truth))), "reveal").network.rules == truth.rules


def test_reveal_keeps_the_first_of_many_sets_and_says_so(monkeypatch):
    data = random_series(random_network(70, 3), 1, 9)
    every = infer(data, "reveal", k=2, jobs=1).details["sets"]
    monkeypatch.setattr(reveal, "MOST_SETS", 2)
    monkeypatch.setattr(bound, "WORTH_COMPILING", -1)
    found = infer(data, "reveal", k=2, jobs=1)
    assert found.details["sets"] == {name: sets[:2] for name, sets in every.items()}
    assert "only the first 2" in found.notes[-1]
