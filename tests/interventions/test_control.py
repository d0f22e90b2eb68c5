"""Whole lists of interventions, against the definition."""

from functools import cache
from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import satgrn
from brute_force import outputs
from brute_statements import in_attractor, reachability
from satgrn import InputError, Network, Problem, Rule
from satgrn.dynamics.goal import Goal
from satgrn.dynamics.subcubes import Logic, Subcube
from satgrn.interventions import branches, judge, search
from satgrn.runtime.run import Run
from strategies import DYNAMICS, dataset, sometimes

NAMES = "ABCDEFGHIJ"


@st.composite
def rules(draw, genes):
    regulators = draw(st.lists(st.integers(0, genes - 1), min_size=1, max_size=3, unique=True))
    size = 1 << len(regulators)
    return Rule.reduced(regulators, f"{draw(st.integers(1, (1 << size) - 2)):0{size}b}")


def networks(genes):
    return st.tuples(*[rules(genes)] * genes).map(lambda own: Network(tuple(NAMES[:genes]), own))


@st.composite
def questions(draw, genes):
    names = draw(st.permutations(NAMES[:genes]))
    named = draw(sometimes(st.just(2), 1, 4))
    bit = st.integers(0, 1)
    return {
        "target": {name: draw(bit) for name in names[:named]},
        "start": draw(sometimes(st.text("01", min_size=genes, max_size=genes), one_in=2)),
        "perturbation": draw(sometimes(st.fixed_dictionaries({names[-1]: bit}), {}, 5)),
        "keep": draw(sometimes(st.just([names[-2]]), None, 5)),
        "avoid": draw(sometimes(st.just(True), False)),
    }


@cache
def graph(table, genes, dynamics):
    """Which state reaches which, and which lie in an attractor."""
    reach = reachability(np.array([table]), genes, dynamics)
    return reach, in_attractor(reach)[0]


def works(network, held, question, dynamics):
    """On the whole transition graph."""
    genes = len(network.genes)
    held = question["perturbation"] | held
    table = sum(outputs(rule, genes) << at for at, rule in enumerate(network.perturbed(held).rules))
    reach, ends = graph(tuple(table), genes, dynamics)
    states = np.arange(1 << genes)
    if question["start"]:
        values = [held.get(name, int(digit)) for name, digit in zip(NAMES, question["start"], strict=False)]
        ends = ends & reach[0, sum(value << at for at, value in enumerate(values))]
    wanted = [states >> NAMES.index(name) & 1 == value for name, value in question["target"].items()]
    inside = (~reach[0] | np.all(wanted, axis=0)).all(axis=1)[ends]
    return not inside.any() if question["avoid"] else inside.all()


def minimal_sets(genes, question, share, least=1, most=3):
    """Each with its share, where `share` gives that of a set."""
    barred = {*question["target"], *question["perturbation"], *(question["keep"] or ())}
    found = {}
    for size in range(most + 1):
        for names in combinations([name for name in genes if name not in barred], size):
            for values in product((0, 1), repeat=size):
                held = frozenset(zip(names, values, strict=True))
                if not any(smaller < held for smaller in found) and (own := share(dict(held))) >= least:
                    found[held] = own
    return found


def listed(answer):
    sizes = [len(each.perturbation) for each in answer.interventions]
    assert sizes == sorted(sizes)
    assert answer.complete and all(each.proved for each in answer.interventions)
    found = {frozenset(each.perturbation.items()): each.share for each in answer.interventions}
    assert len(found) == len(sizes)
    return found


@pytest.mark.parametrize("dynamics", DYNAMICS)
@settings(max_examples=80)
@given(data=st.data())
def test_one_model_has_the_sets_of_the_definition(dynamics, data):
    genes = 4 if dynamics == "permissive" else 5
    network = data.draw(networks(genes))
    question = data.draw(questions(genes))
    answer = satgrn.control(Problem(model=network, dynamics=dynamics), **question)
    assert answer.dynamics == dynamics
    assert listed(answer) == minimal_sets(
        network.genes, question, lambda held: works(network, held, question, dynamics)
    )


@settings(max_examples=40)
@given(networks(8), questions(8), st.sampled_from(DYNAMICS))
def test_witnesses_and_lanes_lose_no_set_of_a_larger_model(network, question, dynamics):
    logic = Logic(network.perturbed(question["perturbation"]))
    target = np.array([question["target"].get(name, -1) for name in network.genes])
    start = question["start"] and int(question["start"][::-1], 2)
    goal = Goal(Subcube.of(target), question["avoid"], dynamics, start)

    def reached(held):
        numbered = {NAMES.index(name): value for name, value in (question["perturbation"] | held).items()}
        return goal.reached(logic, numbered, Run())

    with pytest.MonkeyPatch.context() as patch:
        # So that the sets come in several parts, and the lanes are made anew.
        patch.setattr(branches, "SETS_AT_ONCE", 20)
        patch.setattr(judge, "FEWEST_REMADE", 2)
        answer = satgrn.control(Problem(model=network, dynamics=dynamics), **question)
    assert listed(answer) == minimal_sets(network.genes, question, reached)


@settings(max_examples=30)
@given(
    st.lists(networks(4), min_size=2, max_size=5),
    questions(4),
    st.sampled_from(DYNAMICS),
    st.sampled_from([0.4, 0.6, 1]),
)
def test_a_set_must_work_in_its_share_of_the_given_networks(given_networks, question, dynamics, least):
    answer = satgrn.control(Problem(model=given_networks, dynamics=dynamics), **question, min_share=least)

    def share(held):
        return np.mean([works(network, held, question, dynamics) for network in given_networks])

    assert listed(answer) == pytest.approx(minimal_sets("ABCD", question, share, least))


@settings(max_examples=30)
@given(networks(4), questions(4), st.sampled_from(DYNAMICS), st.sampled_from([0.5, 0.9, 1]))
def test_an_open_rule_takes_each_of_its_forms(network, question, dynamics, least):
    (opened, *_) = question["target"]
    problem = Problem(model=network, change=[opened], k=1, dynamics=dynamics, noise=0)
    forms = [Rule.constant(0), Rule.constant(1)]
    forms += [Rule((source,), table) for source in range(4) for table in ("01", "10")]
    every = [network.replacing({NAMES.index(opened): rule}) for rule in forms]
    answer = satgrn.control(problem, **question, min_share=least)

    def share(held):
        return np.mean([works(each, held, question, dynamics) for each in every])

    assert answer.basis.networks == len(every)
    assert listed(answer) == pytest.approx(minimal_sets("ABCD", question, share, least))


@pytest.fixture
def model(tmp_path):
    """Death needs both branches. The loop through Survival keeps itself on."""
    path = tmp_path / "tumour.bnet"
    path.write_text(
        "Signal, Signal\nSurvival, Signal | Survival\nDamage, Damage\nP53, Damage\nDeath, P53 & !Survival\n"
    )
    return path


def test_the_command_lists_the_sets_smallest_first(cli, model):
    found = cli.json("control", "--model", model, "--target", "Death=1", "--perturb", "Damage=1")
    assert found["interventions"] == [{"perturbation": {"Survival": 0}, "share": 1, "proved": True}]
    assert (found["complete"], found["dynamics"]) == (True, "permissive")
    text = cli("control", "--model", model, "--target", "Death=1", "--keep", "Damage").stdout
    assert "2      Survival=0,P53=1" in text and "1 minimal intervention of up to 3 genes" in text
    found = cli.json("control", "--model", model, "--target", "Death=1", "--from", "Damage=1")
    assert [each["perturbation"] for each in found["interventions"]] == [{}]


def test_wide_rules_are_controlled_too(tmp_path):
    inputs = [f"I{at}" for at in range(12)]
    path = tmp_path / "wide.bnet"
    path.write_text(f"Out, ({' | '.join(inputs)}) & (I0 | !I0) & Loop\nLoop, !Loop | Stop\n")
    found = listed(satgrn.control(Problem(model=path), "Out=1", max_size=2))
    assert set(found) == {frozenset({(name, 1), (other, 1)}) for name in inputs for other in ("Loop", "Stop")}


def test_shares_of_drawn_networks_are_never_called_proved():
    data = satgrn.random_series(satgrn.random_network(6, 2, "canalizing", 3), 6, 6, noise=0.05, seed=1)
    answer = satgrn.control(Problem(data, k=2), "G1=1", draws=100, min_share=0.5)
    assert answer.interventions and not answer.complete
    assert not any(each.proved for each in answer.interventions)
    assert "rests on drawn networks" in answer.verdict


def test_a_size_that_cannot_finish_gives_what_was_found(model, monkeypatch):
    monkeypatch.setattr(search, "MOST_BYTES", 4)
    answer = satgrn.control(Problem(model=model), "Death=1")
    assert (answer.complete, answer.searched_size) == (False, 1)
    assert "The list has all those of up to 1 gene" in answer.verdict
    assert "The sets of 2 genes are too many" in answer.notes[-1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target": "Deth=1"}, "Death"),
        ({"target": "Death=1", "keep": ["Damag"]}, "Damage"),
        ({"target": "Death=1", "perturbation": "Death=0"}, "held at 0"),
        ({"target": "Death=1", "min_share": 90}, "share above 0"),
        ({"target": "Death=1", "max_size": -1}, "max_size"),
    ],
)
def test_a_wrong_question_is_refused(model, options, message):
    with pytest.raises(InputError, match=message):
        satgrn.control(Problem(model=model), **options)


def test_series_narrow_the_networks_down():
    problem = Problem(dataset("001 010 110 110", "100 110"), k=2, noise=0, dynamics="sync")
    every = [fit.network for fit in satgrn.enumerate_networks(problem)]
    question = {"target": {"A": 1}, "start": None, "perturbation": {}, "keep": None, "avoid": False}

    def share(held):
        return np.mean([works(each, held, question, "sync") for each in every])

    assert len(every) > 10
    answer = satgrn.control(problem, **question, min_share=0.7)
    assert listed(answer) == pytest.approx(minimal_sets("ABC", question, share, 0.7))
