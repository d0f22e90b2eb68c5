"""Python takes what the command takes, and its answers show in a notebook."""

import pickle
from dataclasses import replace

import pandas as pd
import pytest

import satgrn
from satgrn import InputError, Network, PriorEdge, Problem, Rule

DATA = satgrn.read_series([[0, 0, 1], [0, 1, 0], [1, 1, 0], [1, 1, 0]], genes=["Gata1", "B", "<i>$C"])
TOY = Problem(DATA, k=1, noise=0)
RING = Network(DATA.genes, (Rule((1,), "01"), Rule((2,), "10"), Rule((0,), "01")))


def test_a_prior_may_be_a_path_a_data_frame_or_a_network(tmp_path):
    frame = pd.DataFrame({"TF": ["b", "Other"], "target": ["Gata1", "B"]})
    frame.to_csv(path := tmp_path / "prior.csv", index=False)
    for given in (frame, path, str(path)):
        problem = Problem(DATA, prior=given, only_prior=True)
        assert problem.prior.edges == (PriorEdge("B", "Gata1"),) and "1 dropped" in problem.prior.notes[0]
    assert pickle.loads(pickle.dumps(replace(problem, k=1))).prior == problem.prior
    assert len(Problem(DATA, prior=RING).prior.edges) == 3
    assert satgrn.infer(DATA, "haider-pal", k=1, prior=frame).network.rules[0].regulators == (1,)
    with pytest.raises(InputError, match="path or a pandas DataFrame"):
        Problem(DATA, prior=3)


def test_the_other_fields_take_the_command_s_text():
    problem = Problem(DATA, regulators="B,gata1", steps="1..3", noise="auto")
    assert (problem.regulators, problem.steps, problem.noise) == (("B", "Gata1"), (1, 3), None)
    for given in ("Gata1=0", "0??", {"Gata1": 0}, ["Gata1=0"], [0, -1, -1], pd.DataFrame({"Gata1": [0]})):
        assert Problem(DATA, steady_states=given).steady_states.tolist() == [[0, -1, -1]]
    with pytest.raises(InputError, match=r"steps=\(1, 3\)"):
        Problem(DATA, steps="many")


@pytest.mark.parametrize("held", ["Gata1=0", ["Gata1=0"], {"Gata1": 0}])
def test_a_perturbation_may_be_text(held):
    assert satgrn.simulate(RING, "B=1", 2, held).tolist() == [[0, 1, 0]] * 3
    assert satgrn.attractors(RING, held).attractors[0].states == ("010",)
    assert RING.perturbed(held).rules[0] == Rule.constant(0)
    assert satgrn.Series([[0, 1, 0]], perturbation=held).perturbation == {"Gata1": 0}
    assert satgrn.predict(TOY, "B=1", held).perturbation == {"Gata1": 0}
    assert satgrn.reach(TOY, "B=0", perturbation=held).baseline >= 0
    listed = satgrn.suggest(Problem(DATA, k=2, noise=0), candidates=[held], starts="<i>$C=1,B=1").experiments
    assert [(each.start, each.perturbation) for each in listed] == [("011", {"Gata1": 0})]


@pytest.mark.parametrize("held", ["Gata1", "Gata1=2", 3, "Gata2=0"])
def test_a_bad_perturbation_is_an_input_error(held):
    with pytest.raises(InputError, match="The perturbation"):
        satgrn.simulate(RING, "010", 1, held)


def test_answers_show_as_tables_with_names_as_text_and_convert_to_data_frames():
    result = satgrn.solve(TOY)
    columns = [
        (result, "support"),
        (RING, "rule"),
        (DATA, "time"),
        (Problem(DATA, prior=RING).prior, "weight"),
        (satgrn.count(TOY), "share"),
        (satgrn.predict(TOY), "ends_on"),
        (satgrn.reach(TOY, "Gata1=0"), "probability"),
        (satgrn.suggest(Problem(DATA, k=2, noise=0)), "bits"),
        (satgrn.attractors(RING), "basin"),
        (satgrn.infer(DATA, "best-fit"), "sign"),
    ]
    for answer, column in columns:
        page = answer._repr_html_()
        assert len(answer.to_frame()[column]) and f"<th>{column}</th>" in page and "<i>" not in page
    assert "<svg" in result._repr_html_() and "<svg" in RING._repr_svg_()
    own = result.to_frame().query("in_network")
    assert set(zip(own.source, own.target, strict=True)) == {edge[:2] for edge in result.network.edges}
    assert satgrn.read_series(DATA.to_frame()).series[0].states.tolist() == DATA.series[0].states.tolist()


def test_empty_and_held_cells_are_no_observations():
    series = satgrn.Series([[0, 0, 1], [0, -1, 0], [1, 1, -1]], perturbation="Gata1=0")
    data = satgrn.Dataset(DATA.genes, (series,))
    assert data.observations == satgrn.score(RING, data).observations == 2
