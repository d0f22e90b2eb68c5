"""solve, count, enumerate, sample and encode as whole processes."""

import json
import signal
import subprocess
import sys

import pytest
from pysat.examples.rc2 import RC2Stratified
from pysat.formula import CNF, WCNF
from pysat.solvers import Glucose4

from satgrn.evaluation.generators import random_network, random_series
from satgrn.io import write_series

HMEC = "examples/hmec.csv"


@pytest.fixture
def toy(tmp_path):
    (path := tmp_path / "toy.csv").write_text("A,B,C\n0,0,1\n0,1,0\n1,1,0\n1,1,0\n")
    return path


@pytest.fixture
def noisy(tmp_path):
    write_series(random_series(random_network(8, 2), 6, 6, noise=0.1), path := tmp_path / "noisy.csv")
    return path


@pytest.mark.parametrize(
    "options", [(), ("--noise", 0), ("--solver", "sat"), ("--solver", "cp-sat", "-k", 2)]
)
def test_hmec_has_three_mismatches(cli, options):
    result = cli.json("solve", HMEC, *options)
    assert (result["status"], result["mismatches"], result["cost"]) == ("optimal", 3, result["bound"])
    assert result["solver"] == (options[1] if "--solver" in options else "kernel")


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (("-k", 1), "1440"),
        (("-k", 2), "2962842624"),
        ((), "1045837750026240000"),
        (("--rules", "unate"), "2302780069642752"),
        (("--rules", "canalizing"), "1211509098327528"),
        (("-k", 2, "--solver", "sat"), "2962842624"),
    ],
)
def test_hmec_counts(cli, options, expected):
    found = cli.json("count", HMEC, *options)
    assert (found["count"], found["kind"], found["mismatches"]) == (expected, "exact", 3)


def test_a_small_job_loads_neither_numba_nor_ortools(cli):
    command = [sys.executable, "-X", "importtime", cli.executable, "solve", HMEC]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "numpy" in imports
    assert "numba" not in imports
    assert "ortools" not in imports


def test_hmec_with_a_single_attractor(cli, tmp_path):
    model = tmp_path / "hmec.bnet"
    result = cli.json("solve", HMEC, "--require", "single-attractor", "--require", "steady-end", "-o", model)
    assert result["mismatches"] == 3
    assert [each["states"] for each in cli.json("attractors", model)["attractors"]] == [["111001"]]


def test_no_network_fits(cli):
    result = cli.json("solve", HMEC, "--max-mismatches", 0, code=3)
    assert result["status"] == "infeasible"
    assert [member["text"].split()[0] for member in result["conflict"]] == ["ITGA6", "ITGA6"]
    found = cli.json("count", HMEC, "--max-mismatches", 0)
    assert (found["count"], found["mismatches"]) == ("0", None)
    for command in ("enumerate", "sample"):
        assert "raise --max-mismatches to 3" in cli(command, HMEC, "--max-mismatches", 0, code=3).stderr


def test_too_many_required_rows(cli, toy, tmp_path):
    (prior := tmp_path / "prior.csv").write_text("source,target,status\nA,C,required\nB,C,required\n")
    assert "raise -k to 2" in cli("solve", toy, "--prior", prior, "-k", 1, code=3).stdout


@pytest.mark.parametrize(
    ("options", "listed", "complete"),
    [((), 100, False), (("--all",), 216, True), (("--limit", 216), 216, True)],
)
def test_enumerate(cli, toy, options, listed, complete):
    *networks, last = cli("enumerate", toy, "-k", 2, "--json", *options).stdout.splitlines()
    assert json.loads(last) == {"complete": complete, "listed": listed}
    assert len(set(networks)) == listed
    assert json.loads(networks[0])["network"]["A"].keys() == {"regulators", "table", "rule"}


def test_enumerate_ends_quietly_when_its_reader_leaves(cli):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([cli.executable, "enumerate", HMEC, "--all"], **pipes) as process:
        assert "ITGB4 = " in process.stdout.readline()
        process.stdout.close()
        assert "Error" not in process.stderr.read()
    assert process.returncode == 0


def test_the_seed_decides_the_sample(cli):
    first, again, other = (cli("sample", HMEC, "-n", 3, "--seed", seed).stdout for seed in (1, 1, 2))
    assert first == again != other


def test_a_count_can_outgrow_pythons_limit_on_digits(cli, tmp_path):
    write_series(random_series(random_network(700, 1), 1, 2), wide := tmp_path / "wide.csv")
    found = cli.json(
        "count", wide, "--regulators", ",".join(f"G{n}" for n in range(1, 90)), "--genes-in", "columns"
    )
    assert found["kind"] == "exact"
    assert found["count"].isdigit()
    assert len(found["count"]) > 4300


@pytest.mark.parametrize(
    "options", [("-k", -1), ("--noise", 2), ("--require", "calm"), ("--time-limit", 0), ("--steps", "3..1")]
)
def test_a_nonsensical_option_is_named(cli, options):
    assert options[0] in cli("solve", HMEC, *options, code=2).stderr


@pytest.mark.parametrize("solver", ["sat", "cp-sat"])
def test_ctrl_c_gives_the_best_network_so_far(cli, tmp_path, solver):
    write_series(random_series(random_network(30, 3), 8, 8, noise=0.2), hard := tmp_path / "hard.csv")
    # The first line of progress shows that the search is on, so it is asked for sooner.
    program = "from satgrn_cli import app, progress; progress.LOG_SECONDS = 0; app.main()"
    options = ["--noise", "0", "--solver", solver, "--json", "--time-limit", "200"]
    command = [sys.executable, "-c", program, "solve", hard, *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if line.startswith("Solving"))
        process.send_signal(signal.SIGINT)
        result = json.loads(process.communicate()[0])
    assert (process.returncode, result["status"], len(result["network"])) == (130, "feasible", 30)


@pytest.mark.parametrize("options", [("--noise", 0, "-k", 2), ("-k", 2), ("-k", 1, "--max-mismatches", 200)])
def test_an_outside_solver_reaches_the_same_optimum(cli, noisy, tmp_path, options):
    cli("encode", noisy, *options, "-o", path := tmp_path / "problem.wcnf")
    with RC2Stratified(WCNF(from_file=str(path))) as solver:
        solver.compute()
        assert solver.cost == cli.json("solve", noisy, *options)["cost"]


def test_the_models_of_the_cnf_are_the_consistent_networks(cli, toy, tmp_path):
    done = cli(
        "encode", toy, "-k", 2, "--format", "cnf", "--require", "no-cycles", "--map", tmp_path / "map.json"
    )
    assert "refinement: no-cycles" in done.stderr
    rules = json.loads((tmp_path / "map.json").read_text())["rules"].values()
    shown = [
        v for rule in rules for v in (*rule["table"], *(v for slot in rule["slots"] for v in slot.values()))
    ]
    with Glucose4(CNF(from_string=done.stdout)) as solver:
        assert len({tuple(model[v - 1] for v in shown) for model in solver.enum_models()}) == 216
