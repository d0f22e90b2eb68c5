import json

import pytest

import satgrn
from satgrn import InputError, Problem

BNET = """# Ours, 2011
targets, factors
v_Pu_1, (v_Pu_1 | v_Stim) & !(v_Gata1)   # see the paper
v_Gata1, (v_Gata1 & v_Pu_1)  # doubtful
"""
AEON = "A -> B\nA -| C\nB ->? C\nC -?? C\n$B: (A)\n#position:A:1,2\n"
DATA = "series,time,PU.1,gata1,Stim\na,0,0,1,0\na,1,0,1,0\nb,0,1,1,0\nb,1,0,0,0\nc,0,1,0,1\nc,1,1,0,1\n"


@pytest.fixture
def folder(tmp_path):
    for name, text in {"model.bnet": BNET, "model.aeon": AEON, "data.csv": DATA}.items():
        (tmp_path / name).write_text(text)
    return tmp_path


def test_only_the_changed_line_is_rewritten(cli, folder):
    saved = ("-o", "new.bnet", "-o", "new.sbml", "-o", "new.json", "--report", "new.html")
    done = cli("revise", "model.bnet", "data.csv", "--noise", "0", *saved, cwd=folder)
    assert "v_Pu_1 is PU.1" in done.stderr and "after:  gata1 & !PU.1" in done.stdout
    assert "mends 2 mismatches: gata1 at time 1 of series a" in done.stdout
    assert (folder / "new.bnet").read_text() == BNET.replace(
        "(v_Gata1 & v_Pu_1)  # doubtful", "v_Gata1 & !v_Pu_1  # doubtful"
    )
    stored = json.loads((folder / "new.json").read_text())
    assert [(c["gene"], c["before"], c["after"]) for c in stored["changed"]] == [
        ("gata1", "gata1 & PU.1", "gata1 & !PU.1")
    ]
    assert (
        satgrn.read_sketch(folder / "new.sbml").rule_text(0)
        == stored["network"]["PU.1"]["rule"]
        == "(PU.1 | Stim) & !gata1"
    )
    page = (folder / "new.html").read_text()
    assert "<del>PU.1</del>" in page and "<ins>!PU.1</ins>" in page and 'class="turned"' in page
    assert cli.json("revise", "new.json", "data.csv", cwd=folder)["changed"] == []
    assert (
        cli.json("revise", "model.bnet", "data.csv", "--noise", "0", "--keep", "v_Gata1", cwd=folder)[
            "mismatches"
        ]
        == 2
    )


def test_an_aeon_file_may_leave_rules_open(folder):
    problem = Problem(model=folder / "model.aeon", k=2, noise=0)
    rules = {fit.network.rule_text(2) for fit in satgrn.enumerate_networks(problem)}
    assert rules == {"!A", "B & !A", "B | !A", "!A & C", "!A | C", "!A & !C", "!A | !C"}
    found = satgrn.solve(problem)
    satgrn.save(found, folder / "new.aeon")
    assert (folder / "new.aeon").read_text() == "A -> B\nA -| C\n$C: !A\n$B: (A)\n#position:A:1,2\n"


def test_a_kept_rule_can_be_a_member_of_a_conflict(folder):
    problem = Problem(satgrn.read_series(folder / "data.csv"), model=folder / "model.bnet", max_mismatches=0)
    found = satgrn.solve(problem)
    assert [(each.kind, each.gene) for each in found.conflict if each.kind == "model"] == [("model", "gata1")]
    assert ("gata1",) in [each.problem.change for each in found.repairs]


def test_a_series_may_hold_a_gene_that_only_the_model_has(cli, folder):
    (folder / "held.csv").write_text(
        "series,time,perturbation,B\na,0,A=1,0\na,1,A=1,1\nb,0,A=0,0\nb,1,A=0,1\n"
    )
    (folder / "small.bnet").write_text("B, A\n")
    assert cli.json("score", "small.bnet", "held.csv", cwd=folder)["mismatches"] == 1


def test_score_says_which_statements_hold(folder):
    network = satgrn.read_model(folder / "model.bnet")
    states = {"rest": "100", "both": "110", "off": "000"}
    asked = ("steady rest", "steady both", "both -> off", "rest -/> rest", "no-cycles")
    found = satgrn.score(network, states=states, require=asked)
    assert [(each.met, len(each.overruled)) for each in found.verdicts] == [
        (True, 0),
        (False, 1),
        (True, 0),
        (False, 0),
        (True, 0),
    ]
    assert satgrn.score(network, states=states, require=asked[:2]).mismatches == 1


@pytest.mark.parametrize(
    ("options", "keep", "message"),
    [
        ({"change": "Gata2"}, None, "no gene 'Gata2'"),
        ({"change": "Stim"}, "gata1", "not both"),
        ({"model": None}, None, "no model"),
        ({"model": None, "change": "Stim"}, None, "names rules of a model"),
        ({"model": satgrn.random_network(3, 1)}, None, "share no gene"),
        ({"data": None}, None, "nothing to revise"),
    ],
)
def test_bad_input_is_named(folder, options, keep, message):
    given = {"data": satgrn.read_series(folder / "data.csv"), "model": folder / "model.bnet"}
    with pytest.raises(InputError, match=message):
        satgrn.revise(Problem(**given | options), keep)


def test_sbml_keeps_the_ids_of_its_species(tmp_path):
    (tmp_path / "model.bnet").write_text("A, A\nB, A\n")
    satgrn.save(satgrn.read_model(tmp_path / "model.bnet"), path := tmp_path / "model.sbml")
    text = path.read_text().replace('"B"', '"s_2"').replace('name="s_2"', 'name="B"')
    path.write_text(text)
    found = satgrn.revise(Problem(model=path, states={"rest": "A=1,B=0"}, require=("steady rest",), noise=0))
    satgrn.save(found, saved := tmp_path / "revised.sbml")
    assert found.changed and 'qual:id="s_2" qual:name="B"' in saved.read_text()
