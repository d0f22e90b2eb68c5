"""Tables of mutants, and the statements that they are made of."""

from itertools import product
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import satgrn
from brute_force import NEVER
from brute_statements import StatedUniverse
from satgrn import InputError, Problem
from satgrn.constraints.system import Constraints
from satgrn.dynamics.subcubes import Logic, Subcube
from satgrn.dynamics.updating import SEMANTICS
from satgrn.io.models.reading import parse_model
from satgrn.runtime.run import Run
from satgrn.search.state_sets import StateSets
from satgrn.search.statements import _suits_sets
from strategies import stated_problems

YEAST = Path(__file__).parents[2] / "examples" / "yeast-cycle"
TABLES = {"states": YEAST / "states.csv", "mutants": YEAST / "mutants.csv"}
SWITCH = parse_model(b"A, !B\nB, !A\nC, A & !C", "m.bnet")


def spoilt():
    return parse_model((YEAST / "model.bnet").read_bytes().replace(b"FEAR & MEN", b"FEAR | MEN"), "m.bnet")


def said(*lines):
    return Problem(model=SWITCH, states={"X": "A=0,B=0,C=0"}, require=lines)


def test_a_chain_goes_through_one_state_and_other_uses_are_apart():
    problem = said("X -> [A=1] -> [a=1, C=1]", "[A=1] -/> [B=1] with C=0")
    assert [*map(str, problem.statements)] == [
        "X -> [A=1]",
        "[A=1] -> [A=1,C=1]",
        "[A=1]#2 -/> [B=1] with C=0",
    ]
    assert satgrn.score(SWITCH, require=["[A=1,B=0] -> [C=1]", "[C=1] -> [A=0,B=1]"]).others[1].met
    assert not satgrn.score(SWITCH, require=["[A=1,B=0] -> [C=1] -> [A=0,B=1]"]).others[0].met


def test_a_value_in_place_is_never_overruled():
    problem = said("steady [A=1,B=1]")
    assert satgrn.solve(problem).status == "infeasible"
    assert satgrn.solve(Problem(model=SWITCH, states={"Y": "A=1,B=1"}, require="steady Y")).mismatches == 1


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("X -> [A=*]", "Only a pattern for an attractor"),
        ("X => [A=*,A=1]", "names a gene twice"),
        ("X => [D=1]", "'D'"),
        ("X => []", "takes GENE=0 or GENE=1"),
        ("X => [A=2]", "at 0 or at 1"),
        ("X => [A=1] -> X", "is no statement"),
        ("-> X", "is no statement"),
        ("X -> X | X", "is no statement"),
    ],
)
def test_a_wrong_statement_is_refused(line, message):
    with pytest.raises(InputError, match=message):
        said(line)


def test_only_observed_allows_an_attractor_that_is_asked_for():
    assert satgrn.count(said("attractor [C=*]", "steady [B=1]", "only-observed")).count == 1
    assert satgrn.count(said("attractor [C=*] with B=0", "steady [B=1]", "only-observed")).count == 0


def test_a_table_makes_the_statements_that_its_claims_name():
    rows = [
        ["wt", "X", "A=1;C=* | [B=1]", ""],
        ["A=0", "", "B=1", "Can"],
        ["B=0;C=1", "A=0", "A=0", "never"],
        ["", "", "X", "never"],
    ]
    table = pd.DataFrame(rows, columns=["Perturbation", "start", "phenotype", "claim"])
    problem = Problem(model=SWITCH, states={"X": "A=0,B=0,C=0"}, mutants=table)
    assert [*map(str, problem.statements)] == [
        "X => [A=1,C=*] | [B=1]",
        "attractor [B=1] with A=0",
        "[A=0] ~/> [A=0] with B=0;C=1",
        "~/> X",
    ]
    assert satgrn.count(problem).count == 1


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("perturbation,start\nA=0,X\n", "needs the header perturbation,phenotype"),
        ("perturbation,phenotype\nA=0,\n", "row 2 lacks a phenotype"),
        ("perturbation,phenotype\nA=0,B=1,C=0\n", "row 2 has more cells.*A=0;B=1"),
        ("perturbation,phenotype\nA,B=1\n", "row 2: the perturbation takes GENE=0"),
        ("perturbation,phenotype\nA=0,dead\n", "row 2: there is no state 'dead'"),
        ("perturbation,phenotype,claim\nA=0,B=1,maybe\n", "always, can, never"),
    ],
)
def test_a_wrong_table_is_refused(tmp_path, text, message):
    (tmp_path / "mutants.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        Problem(model=SWITCH, mutants=tmp_path / "mutants.csv")


def test_a_prior_may_name_the_genes(cli, tmp_path):
    (tmp_path / "prior.sif").write_text("A activates B\nB activates A\n")
    (tmp_path / "mutants.csv").write_text("perturbation,phenotype\nA=0,B=0\nA=1,B=1\n")
    found = cli.json(
        "solve", "--prior", tmp_path / "prior.sif", "--only-prior", "--mutants", tmp_path / "mutants.csv"
    )
    assert found["network"]["B"]["rule"] == "A"


@pytest.mark.parametrize("dynamics", ["async", "permissive"])
def test_one_wrong_operator_is_shown_and_mended(dynamics):
    scores = satgrn.score(spoilt(), dynamics=dynamics, **TABLES)
    assert [(row.name, row.ends) for row in scores.mutants if not row.met] == [
        ("MEN=0", ("M=*,FEAR=*,CD=*",))
    ]
    assert "M=*,FEAR=*,CD=*" in satgrn.score_report(scores)
    problem = Problem(model=spoilt(), dynamics=dynamics, **TABLES)
    found = satgrn.revise(problem, time_limit=None)
    assert [(each.gene, each.support) for each in found.changed] == [("Cdc14", 1)] and found.needed == 1
    assert all(row.met for row in satgrn.score(found, dynamics=dynamics, **TABLES).mutants)


def test_a_phenotype_that_keeps_moving_is_a_fate():
    problem = said("X ~> [C=*]", "X ~> [B=1]")
    for held, reachable in (({}, [1, 1]), ({"B": 0}, [1, 1]), ({"A": 0}, [0, 1])):
        fates = satgrn.predict(problem, perturbation=held).fates
        assert [fate.reachable for fate in fates] == pytest.approx(reachable, abs=0.01)
    assert satgrn.predict_each(problem, ["A=1", "A=0"]).chances[:, 0] == pytest.approx([1, 0], abs=0.01)


def test_every_gene_that_would_do_alone_is_listed():
    chain = "G0, 1\n" + "".join(f"G{at + 1}, G{at}\n" for at in range(15))
    for noise in (0, None):
        found = satgrn.revise(
            Problem(model=parse_model(chain.encode(), "m.bnet"), require="=> [G15=0]", noise=noise)
        )
        sets = [{each.gene for each in found.changed}, *({*each.changed} for each in found.alternatives)]
        assert sorted(map(sorted, sets)) == sorted([f"G{at}"] for at in range(16))


def test_must_is_said_only_of_what_is_proved(cli, tmp_path):
    (tmp_path / "m.bnet").write_text("A, 1\nB, 1\n")
    asked = ["revise", tmp_path / "m.bnet", "--require", "=> [A=0,B=0]"]
    assert "2 rules of the model must change" in cli(*asked, "--noise", 0).stdout
    assert "It is not proved that fewer would not do" in cli(*asked).stdout


def test_a_new_rule_has_no_idle_part():
    found = satgrn.revise(
        Problem(
            model=spoilt(),
            states=TABLES["states"],
            require="G1 => telophase arrest with MEN=0",
            change="Cdc14",
            noise=0,
        )
    )
    assert all(
        text.count("FEAR") < 2 and text.count("MEN") < 2
        for text in (found.changed[0].after, *found.changed[0].others)
    )


@settings(max_examples=150)
@given(stated_problems(shapes=[(3, 1)], dynamics="async"), st.integers(0, 1000))
def test_sets_of_states_find_the_fewest_overruled_cells(problem, seed):
    network = satgrn.Network(problem.genes, satgrn.random_network(3, 2, seed=seed).rules)
    own = Problem(
        model=network,
        states=problem.states,
        require=problem.statements,
        dynamics="async",
        max_mismatches=problem.max_mismatches,
    )
    constraints = Constraints.of(own)
    if _suits_sets(constraints):
        (expected,) = StatedUniverse(own, [[rule] for rule in network.rules]).mismatches
        case = StateSets(constraints, network, Run()).best()
        assert (len(case.missed) if case else NEVER) == expected
        assert case is None or constraints.admits(case)


@given(st.integers(0, 10_000), st.sampled_from(["sync", "async", "permissive"]))
def test_a_cycle_of_arrows_with_open_cells(seed, dynamics):
    network = satgrn.random_network(4, 2, seed=seed)
    states = {"on": "G1=1", "off": "G1=0"}
    found = satgrn.score(
        network, states=states, require=["[G2=0] -> on -> off -> on"], dynamics=dynamics
    ).others[0]
    moves = SEMANTICS[dynamics](Logic(network), Run())

    def reaches(start, end):
        return moves.reaches(start, Subcube.at(end, 4)).holds

    cycles = (
        on for on, off in product(range(1, 16, 2), range(0, 16, 2)) if reaches(on, off) and reaches(off, on)
    )
    assert found.met == any(reaches(start, on) for on in cycles for start in range(16) if not start & 2)
