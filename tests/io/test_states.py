import numpy as np
import pytest

import satgrn
from satgrn import InputError, Problem, Statement

STATES = "state,A,B,C\nstem,1,0,0\nred,,1,0\nwhite,NA,0,1\n"
BASE = "# Two fates.\nsteady red  # Erythroid.\nSteady WHITE\n\nstem->red\nstem → white\n"


@pytest.fixture
def file(tmp_path):
    def write(name, text):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write


@pytest.mark.parametrize(
    "text",
    [
        STATES,
        "Cell types\n\nname;A;B;C\nstem;on;off;off\nred;;on;off\nwhite;?;off;on\n",
        "gene\tstem\tred\twhite\nA\t1\t\t\nB\t0\t1\t0\nC\t0\t0\t1\n",
        '"","A","B","C"\n"stem",TRUE,FALSE,FALSE\n"red",NA,TRUE,FALSE\n"white",NA,FALSE,TRUE\n',
    ],
)
def test_states_as_people_save_them(file, text):
    states = satgrn.read_states(file("states.csv", text))
    assert (states.genes, states.names) == (("A", "B", "C"), ("stem", "red", "white"))
    assert states.values.tolist() == [[1, 0, 0], [-1, 1, 0], [-1, 0, 1]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("A,B\n1,0\n", "gives its states no names"),
        ("state,A\nx,1\nx,0\n", "row 3 repeats the name 'x'"),
        ("state,A,B\nx,1,0\n,0,1\n", "row 3 has no name"),
        ("state,A,B\nx,1,2\n", "'2' is not 0, 1 or empty"),
        ("state,A,B\nx,1,1\ny,-,-\n", "row 3 gives no gene a value"),
        ("state,perturbation,A\nx,A=0,0\n", "steady X with A=0"),
    ],
)
def test_a_bad_table_of_states(file, text, message):
    with pytest.raises(InputError, match=message):
        satgrn.read_states(file("states.csv", text))


def test_statements_in_their_own_spelling(file):
    states = {"CD34+ cell": "Gata1=1", "T with help": "Gata1=0", "CD8-": "Spi1=1"}
    lines = ["cd34+ cell=>CD8- | 'T with help' with gata1=0; SPI1=1", "CD8--/> T with help", "attractor CD8-"]
    assert Problem(states=states, require=lines).require == (
        Statement("=>", "CD34+ cell", ("CD8-", "T with help"), (("Gata1", 0), ("Spi1", 1))),
        Statement("-/>", "CD8-", ("T with help",)),
        Statement("attractor", None, ("CD8-",)),
    )


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("stem -> blue", "line 7: there is no state 'blue'. The states are stem, red, white"),
        ("stem -> red | white", "is no statement"),
        ("stem -> red ->", "line 7"),
        ("steady red with D=0", "line 7: there is no gene 'D'"),
        ("steady red with A", "takes GENE=0 or GENE=1"),
        ("stable red", "line 7 takes steady-end"),
        ("max-cycle=2", "speaks of synchronous updates"),
    ],
)
def test_a_bad_statement(file, line, message):
    with pytest.raises(InputError, match=message):
        Problem(states=file("states.csv", STATES), behaviour=file("fates.txt", BASE + line))


def test_every_command_takes_statements(cli, file, tmp_path):
    given = ("--states", file("states.csv", STATES), "--behaviour", file("fates.txt", BASE), "-k", 2)
    assert cli.json("count", *given, "--dynamics", "async")["count"] == "829"
    assert len(cli("enumerate", *given, "--all").stdout.splitlines()) == 923
    assert len(cli("sample", *given, "-n", 7).stdout.splitlines()) == 7
    assert "c p show" in cli("encode", *given, "--format", "cnf").stdout
    assert "p wcnf" in cli("encode", *given).stdout
    assert cli.json("suggest", *given, "--noise", 0)["experiments"][0]["origin"] == "stem"
    saved = tmp_path / "best.json"
    result = cli.json("solve", *given, "--noise", 0, "--require", "stem -/> red with B=0", "-o", saved)
    assert result["dynamics"] == "permissive" and [*result["missed"][0]] == ["state", "gene"]
    fates = cli.json("simulate", saved, "--dynamics", "permissive", "--from", "100")["series"][0]["fates"]
    assert {result["states"]["red"], result["states"]["white"]} <= {
        each["states"][0] for each in fates if "states" in each
    }
    assert "Nothing is said of the states" in cli("count", *given[:2], code=2).stderr
    assert "none is given" in cli("count", *given, "--genes", "A", code=2).stderr
    assert "There are no data" in cli("count", code=2).stderr


def test_steady_states_need_no_series(cli, file):
    steady = ("--steady-states", file("steady.csv", "A,B\n1,0\n0,1\n"), "-k", 1)
    assert cli.json("count", *steady)["count"] == "4"
    assert cli.json("count", *steady, "--require", "only-observed", "--dynamics", "async")["count"] == "3"
    assert cli.json("solve", *steady)["status"] == "optimal"
    assert cli.json("predict", *steady, "--perturb", "A=0")["start"] == "00"


def test_a_steady_sample_is_a_statement(file):
    rows = "series,time,perturbation,A,B,C\nx,0,C=1,1,0,1\nx,{},C=1,,1,1\n"
    said = Problem(
        states={"s": "A=1,B=0,C=1", "e": "B=1"}, require=("steady e with C=1", "s -> e with C=1"), k=2
    )
    marked = satgrn.read_series(file("marked.csv", rows.format("steady")))
    last = satgrn.read_series(file("last.csv", rows.format(30)), steady_last=True)
    assert len({satgrn.count(each).count for each in (said, Problem(marked, k=2), Problem(last, k=2))}) == 1


def test_a_panel_with_unmeasured_genes(cli, file):
    rows = [
        (0, 0, 0, 0.0),
        (1, 0, 0, 0.0),
        (1, 1, 0, 0.0),
        (0, 0, 30, 0.1),
        (1, 0, 30, 0.9),
        (1, 1, 30, 0.05),
    ]
    panel = file(
        "panel.csv", "TR:egf,TR:meki,DA:ALL,DV:erk\n" + "\n".join(",".join(map(str, r)) for r in rows)
    )
    prior = ("--prior", file("pkn.sif", "egf 1 ras\nras 1 mek\nmek 1 erk\nras 1 erk\n"), "--only-prior")
    result = cli.json("solve", panel, *prior, "--unmeasured")
    assert (result["status"], result["mismatches"]) == ("optimal", 0)
    assert [result["network"][gene]["rule"] for gene in ("ras", "mek", "erk")] == ["egf", "ras", "mek & ras"]
    assert np.isposinf(satgrn.read_series(panel).series[0].clock[-1])
    assert not satgrn.read_series(panel, steady_last=False).has_steady
    assert "needs a prior" in cli("count", panel, "--unmeasured", code=2).stderr


def test_no_column_of_a_table_of_states_is_lost_in_silence(file):
    states = satgrn.read_states(file("states.csv", "state,Treatment,A,source\nx,1,0,blood\ny,0,1,marrow\n"))
    assert states.genes == ("Treatment", "A") and "were left out: source" in states.notes[0]
    with pytest.raises(InputError, match="holds no statement"):
        Problem(states=states, behaviour=file("fates.txt", "# To do.\n"))


@pytest.mark.parametrize("slip", ["claims", "strat"])
def test_a_slip_in_the_header_of_mutants_is_refused(slip, tmp_path):
    (path := tmp_path / "mutants.csv").write_text(f"perturbation,phenotype,{slip},note\nA=0,B=1,never,seen\n")
    with pytest.raises(InputError, match=f"no column '{slip}'. Did you mean"):
        Problem(states={"X": "A=1,B=0"}, mutants=path)
