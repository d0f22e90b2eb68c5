"""A failure never exits 0, and a fault that costs nothing is passed over."""

import os
import subprocess
import sys

import pytest
from pysat.formula import CNF
from pysat.solvers import Cadical195

import satgrn
from io_helpers import CASES

KERNEL = """
from satgrn.runtime.compile_clock import CLOCK
from satgrn.runtime.jit import compiled

starts = []
CLOCK.on_start = lambda: starts.append(1)

@compiled
def double(x):
    return 2 * x

print(double(21), int(not starts))
"""
ABORTING = """
import sys
from satgrn_cli import app, data_options

def fail(*_, **__):
    raise EOFError

data_options.read_series = fail
sys.argv[1:] = ["binarize", "data.csv"]
app.main()
"""


def test_a_damaged_or_unwritable_cache_is_passed_over(tmp_path):
    def run():
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        return subprocess.check_output([sys.executable, script], env=environment, text=True).split()

    (script := tmp_path / "kernel.py").write_text(KERNEL)
    run()
    (index,) = tmp_path.rglob("*.nbi")
    index.write_bytes(b"")
    assert [run(), run()] == [["42", "0"], ["42", "1"]]
    index.unlink()
    index.mkdir()
    assert run() == ["42", "0"]


def test_an_aborted_command_is_no_success():
    assert subprocess.run([sys.executable, "-c", ABORTING], capture_output=True).returncode == 1


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="There is no device that is always full.")
@pytest.mark.parametrize("length", [3, 20_000])
def test_a_full_disk_is_one_message(cli, length):
    command = [
        cli.executable,
        "simulate",
        CASES / "models/header-comma.bnet",
        "--from",
        "01",
        "--steps",
        str(length),
    ]
    with open("/dev/full", "w") as full:
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr) == (
        2,
        "satgrn: Cannot write the output: No space left on device.\n",
    )


def test_a_closed_pipe_is_no_fault_and_costs_no_file(cli, tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    command = [cli.executable, "binarize", CASES / "raw-counts.csv", "-o", tmp_path / "binary.csv"]
    code = subprocess.run(command, stdout=writer, stderr=writer).returncode
    os.close(writer)
    assert code == 0 and (tmp_path / "binary.csv").exists()


def test_a_result_with_no_network_is_not_called_saved(cli, tmp_path):
    (data := tmp_path / "data.csv").write_text("A\n0\n0\n1\n")
    done = cli("solve", data, "--max-mismatches", 0, "-o", tmp_path / "out.json", code=3)
    assert "Saved" not in done.stderr and "There is no network" in done.stderr


def test_an_outside_counter_gets_the_count_from_the_projection_line():
    problem = satgrn.Problem(satgrn.read_series(CASES / "projection.csv"), k=1)
    lines = list(satgrn.encode(problem).lines())
    shown = [int(each) for line in lines if line.startswith("c p show ") for each in line.split()[3:-1]]
    models = Cadical195(bootstrap_with=CNF(from_string="\n".join(lines)).clauses).enum_models()
    projected = {tuple(model[each - 1] for each in shown) for model in models}
    assert len(projected) == satgrn.count(problem).count == 64


def test_a_second_file_for_one_option_is_not_dropped(cli, tmp_path):
    command = [cli.executable, "count", "--states", tmp_path / "a.csv", "--states", tmp_path / "b.csv"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 2 and "takes only one" in done.stderr
