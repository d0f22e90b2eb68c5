from dataclasses import replace

import numpy as np
import pytest

from satgrn.decisions.experiments import Experiment, read_experiments
from satgrn.decisions.predict import predict
from satgrn.decisions.reach import reach
from satgrn.decisions.suggest import suggest
from satgrn.dynamics.simulate import simulate
from satgrn.errors import InfeasibleError, InputError
from satgrn.evaluation.generators import random_network, random_series
from satgrn.io import read_series
from satgrn.model import Network, Rule
from satgrn.problem import Problem
from strategies import dataset

HMEC = "examples/hmec.csv"
SMALL = Problem(dataset("001 010 110 110", "1?0 110"), k=2, noise=0)


@pytest.fixture
def model(tmp_path):
    path = tmp_path / "switch.bnet"
    path.write_text("targets, factors\nA, !B\nB, !A\nC, A\n")
    return path


def test_attractors_lists_cycles_and_basins(cli, model):
    found = cli.json("attractors", model)
    assert (found["genes"], found["complete"]) == (["A", "B", "C"], True)
    basins = {tuple(each["states"]): each["basin"] for each in found["attractors"]}
    assert basins == {("001", "110"): 4, ("010",): 2, ("101",): 2}
    assert "1  fixed point  4 (100.0%)  010" in cli("attractors", model, "--perturb", "A=0").stdout


def test_simulate_prints_a_tidy_table_and_never_overwrites_its_model(cli, model):
    printed = cli("simulate", model, "--from", "A=1,C=1", "--perturb", "A=0", "--steps", 1).stdout
    assert printed == "series,time,perturbation,A,B,C\ns1,0,A=0,0,0,1\ns1,1,A=0,0,1,0\n"
    assert len(cli.json("simulate", model, "--from", "111", "--random", 2)["series"]) == 3
    before = model.read_text()
    assert "Name a .csv" in cli("simulate", model, "-o", model, code=2).stderr
    assert model.read_text() == before
    assert "both to 0 and to 1" in cli("simulate", model, "--perturb", "A=0,A=1", code=2).stderr


def test_predict_tells_proofs_from_estimates(cli):
    found = cli.json("predict", HMEC, "--from", "1@18h", "--horizon", 2, "--draws", 300)
    assert found["proved"] == ["111000", "111001", "??????"]
    assert found["basis"] == {
        "over": "plausible",
        "networks": 300,
        "exact": False,
        "dynamics": "sync",
        "convergence": None,
    }
    text = cli("predict", HMEC, "--perturb", "ITGA6=0", "--draws", 300).stdout
    assert "[off]" in text and "Estimated from 300 draws" in text
    assert "ITGA6=1" in cli("predict", HMEC, "--target", "ITGB4=1", "--top", 99, "--draws", 300).stdout


def test_suggest_keeps_to_the_listed_experiments(cli, tmp_path):
    listed = tmp_path / "possible.csv"
    listed.write_text("perturbation,start\nITGA3=1;CD151=0,1@8h\nnone,111111\n")
    found = cli.json("suggest", HMEC, "--experiments", listed, "--candidate", "YWHAQ=1", "--draws", 300)
    chosen = {each["start"]: (each["origin"], each["perturbation"]) for each in found["experiments"]}
    assert chosen == {
        "011000": ("1@8h", {"ITGA3": 1, "CD151": 0}),
        "111111": (None, {}),
        "000100": ("1@1h", {"YWHAQ": 1}),
    }
    assert "adds to those above" in cli("suggest", HMEC, "--batch", 2, "--draws", 300).stdout


def test_ample_data_predict_an_unseen_knock_out():
    network = random_network(8, 2, "canalizing", seed=3)
    found = predict(Problem(random_series(network, 30, 4), k=2), "10110010", {"G2": 0}, draws=200)
    assert found.on == pytest.approx(simulate(network, "10110010", 5, {"G2": 0}), abs=0.1)


def test_draws_meet_a_whole_network_constraint():
    problem = Problem(dataset("000 001 011 111 000"), k=2)
    assert predict(problem, draws=200).oscillates.max() > 0.2
    calm = predict(Problem(problem.data, k=2, require=("no-cycles",)), draws=50)
    assert calm.oscillates.max() == pytest.approx(1 / 3 / (50 + 1)), "No draw does: this is the widening."
    assert "raised the fewest mismatches" in calm.notes[0]


def test_a_free_start_tells_more_and_the_seed_fixes_the_answer():
    problem = Problem(random_series(random_network(12, 2, "canalizing"), 2, 4), k=2)
    free, again = (suggest(problem, any_start=True, draws=100) for _ in range(2))
    assert free == again
    assert free.experiments[0].bits > suggest(problem, draws=100).experiments[0].bits


def test_neither_a_repeat_nor_an_unexplained_gene_counts_as_information():
    problem = Problem(read_series("examples/yeast.csv"))
    assert all(each.perturbation for each in suggest(problem, count=9, draws=200).experiments)
    assert not suggest(problem, candidates=[Experiment({}, "1@V7")], length=5, draws=200).experiments
    assert not suggest(replace(problem, k=0), any_start=True, draws=200).experiments


def test_a_series_tells_something_new_once_it_outlasts_the_observed_one():
    problem = Problem(random_series(random_network(8, 2, seed=1), 1, 3), noise=0.05)
    same, longer = (suggest(problem, candidates=[{}], length=length, draws=200) for length in (3, 6))
    assert not same.experiments and longer.experiments[0].bits > 1


def test_an_observed_start_with_an_empty_cell_is_filled_in_the_open():
    found = predict(SMALL, "2")
    assert found.start == "110" and "2@0 has empty cells" in found.notes[-1]


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda: predict(SMALL, "wt"), "such as 1@3"),
        (lambda: predict(SMALL, "01"), "each of the 3 genes"),
        (lambda: predict(SMALL, "0?1"), "left open"),
        (lambda: predict(SMALL, perturbation={"Z": 0}), "'Z'"),
        (lambda: predict(SMALL, draws=0), "draws"),
        (lambda: suggest(SMALL, length=1), "length"),
        (lambda: suggest(SMALL, any_start=True, candidates=[Experiment({}, "000")]), "any_start"),
    ],
)
def test_bad_requests_are_refused(ask, message):
    with pytest.raises(InputError, match=message):
        ask()


def test_a_pair_split_over_two_cells_is_refused(tmp_path):
    (tmp_path / "list.csv").write_text("start,perturbation\n000,A=0,B=1\n")
    with pytest.raises(InputError, match="row 2"):
        read_experiments(tmp_path / "list.csv")


@pytest.mark.parametrize("noise", [None, 0])
def test_no_network_means_no_prediction(noise):
    steady = np.array([[0, 0], [1, 1]])
    with pytest.raises(InfeasibleError):
        predict(Problem(dataset("00 01"), steady_states=steady, require=("single-attractor",), noise=noise))


def test_screening_the_pairs_keeps_the_one_that_works(monkeypatch):
    copies = tuple(Rule((gene,), "01") for gene in range(5))
    network = Network(tuple("ABCDEF"), (*copies, Rule((1, 3), "0010")))
    monkeypatch.setattr("satgrn.decisions.pool.FOLLOWED_WORDS", 600)
    monkeypatch.setattr("satgrn.decisions.pool.FEWEST_FOLLOWED", 16)
    found = reach(Problem(random_series(network, 40, 2), k=2), "F=1", "D=1", count=1, draws=100)
    assert found.routes[0].perturbation == {"B": 1, "D": 0}
    assert found.routes[0].probability > 0.9 > 0.1 > found.baseline
