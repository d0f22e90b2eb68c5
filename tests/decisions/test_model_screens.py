"""Many experiments on given models."""

import json
import re
from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import satgrn
from satgrn import Experiment, InputError, Problem

# Either branch keeps the cell growing, so only the loss of both stops it.
MODEL = "Signal, Signal\nErk, Signal\nAkt, Signal\nGrowth, Erk | Akt\nDeath, !Growth\n"
STATES = {"fed": "Signal=1,Erk=1,Akt=1,Growth=1,Death=0", "growing": "Growth=1", "dying": "Death=1"}
DRUGS = "name,perturbation\nMEKi,Erk=0\nPI3Ki,Akt=0;Pten=1\nboth,Erk=0;Akt=0\n"


@pytest.fixture
def model(tmp_path):
    path = tmp_path / "tumour.bnet"
    path.write_text(MODEL)
    return path


def attractor(network, start, held):
    network = network.perturbed(held)
    state = np.array([held.get(gene, own) for gene, own in zip(network.genes, start, strict=True)])
    seen = []
    while state.tolist() not in seen:
        seen.append(state.tolist())
        state = network.step(state)
    return np.array(seen[seen.index(state.tolist()) :])


@given(st.integers(0, 1000), st.lists(st.integers(0, 1), min_size=4, max_size=4))
def test_each_pair_ends_as_the_plain_simulator_says(seed, start):
    network = satgrn.random_network(4, 2, seed=seed)
    genes = network.genes
    answer = satgrn.predict_each(
        Problem(model=network), each=2, start=start, readout={genes[0]: 1, genes[1]: -2}, target="??10"
    )
    holds = [
        dict(zip(some, values, strict=True))
        for size in (1, 2)
        for some in combinations(genes, size)
        for values in product((0, 1), repeat=size)
    ]
    assert sorted(map(str, answer.perturbations)) == sorted(map(str, holds))

    def score(held):
        states = attractor(network, start, held)
        return (states.min(axis=0) + states.max(axis=0))[:2] @ [0.5, -1]

    for at, held in enumerate(answer.perturbations):
        states = attractor(network, start, held)
        assert answer.ends_on[at].tolist() == states.all(axis=0).tolist()
        assert answer.chances[at].tolist() == [(states[:, 2:] == [1, 0]).all()]
        assert answer.score[at] == score(held)
        singles = [score({gene: value}) for gene, value in held.items()]
        beyond = max(score(held) - max(singles), 0) + min(score(held) - min(singles), 0)
        assert answer.synergy[at] == beyond if len(held) == 2 else np.isnan(answer.synergy[at])


@pytest.mark.parametrize("dynamics", ["sync", "async", "permissive"])
def test_ends_are_named_by_the_users_patterns(model, dynamics):
    problem = Problem(model=model, states=STATES, dynamics=dynamics)
    answer = satgrn.predict_each(problem, ["Erk=0", "Erk=0,Akt=0"], start="fed")
    assert answer.fates == ("growing", "dying")
    assert answer.chances == pytest.approx(np.eye(2), abs=0.01)


def test_drug_pairs_are_ranked_by_their_synergy(cli, model, tmp_path):
    (tmp_path / "drugs.csv").write_text(DRUGS)
    (tmp_path / "readout.csv").write_text("gene,weight\nGrowth,1\nDeath,-1\n")
    asked = ["predict", "--model", model, "--from", STATES["fed"], "--experiments", tmp_path / "drugs.csv"]
    asked += ["--readout", tmp_path / "readout.csv"]
    done = cli(*asked, "--each", 2, "--report", tmp_path / "pairs.html")
    assert "were left out: Pten" in done.stderr
    names = re.findall(r"^(\w+(?: \+ \w+)?) +-?\d", done.stdout, re.MULTILINE)
    assert names == ["MEKi", "PI3Ki", "both", "MEKi + PI3Ki", "MEKi + both", "PI3Ki + both"]
    page = (tmp_path / "pairs.html").read_text()
    assert "<h2>Pairs</h2>" in page and page.count("<svg") >= 2
    lines = map(json.loads, cli(*asked, "--json").stdout.splitlines())
    assert [(line["score"], line["synergy"]) for line in lines] == [(1, None), (1, None), (-1, -2)]


def test_kept_genes_are_never_held(model):
    problem = Problem(model=model)
    answer = satgrn.predict_each(problem, each=1, start=STATES["fed"], keep="Signal,Growth,Death")
    assert answer.names == ("Erk=0", "Erk=1", "Akt=0", "Akt=1")
    with pytest.raises(InputError, match="No experiment is left"):
        satgrn.predict_each(problem, [Experiment("Erk=0")], each=2, start=STATES["fed"], keep="Erk")


@pytest.mark.parametrize("dynamics", ["sync", "async", "permissive"])
def test_a_route_of_one_model_is_proved(model, dynamics):
    problem = Problem(model=model, dynamics=dynamics)
    answer = satgrn.reach(problem, "Death=1", STATES["fed"], keep="Signal,Growth")
    assert answer.routes == (({"Erk": 0, "Akt": 0}, 1, True),)
    assert answer.basis.dynamics == dynamics


def test_a_route_that_only_a_rare_order_misses_is_not_proved(tmp_path):
    """Lock catches on only if the whole chain runs before Window closes."""
    chain = "".join(f"C{at + 1}, C{at} & Window\n" for at in range(16))
    path = tmp_path / "race.bnet"
    path.write_text(f"Drug, Drug\nWindow, 0\nC0, 1\n{chain}Lock, Lock | C16\nDeath, Drug & !Lock\n")
    answer = satgrn.reach(Problem(model=path, dynamics="async"), "Death=1", "Window=1,C0=1", count=1000)
    assert [route[1:] for route in answer.routes if route.perturbation == {"Drug": 1}] == [(1, False)]
