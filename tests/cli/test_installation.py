"""Upgrades, and systems that lack a library."""

import os
import subprocess
import sys

import pytest

KERNEL = """
from own.helper import scaled
from satgrn.runtime.compile_clock import CLOCK
from satgrn.runtime.jit import compiled

starts = []
CLOCK.on_start = lambda: starts.append(1)

@compiled
def outer(x):
    return scaled(x)

print(outer(7), "compiled" if starts else "cached")
"""
HELPER = """
from own.constants import FACTOR
from satgrn.runtime.jit import compiled

@compiled
def scaled(x):
    return FACTOR * x
"""
WITHOUT_AEON = """
import sys
sys.modules["biodivine_aeon"] = None
from satgrn_cli import app
app.main()
"""


def test_a_change_to_a_helper_or_a_constant_reaches_the_compiled_code(tmp_path):
    def run():
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        command = [sys.executable, "-B", "-c", "import own.kernel"]
        return subprocess.check_output(command, env=environment, cwd=tmp_path, text=True).strip()

    package = tmp_path / "own"
    package.mkdir()
    files = {"__init__": "", "kernel": KERNEL, "helper": HELPER, "constants": "FACTOR = 2", "other": ""}
    for name, text in files.items():
        (package / f"{name}.py").write_text(text)
    assert run() == "14 compiled"
    (package / "other.py").write_text("UNUSED = 1")
    assert run() == "14 cached"
    (package / "helper.py").write_text(HELPER.replace("*", "+"))
    assert run() == "9 compiled"
    (package / "constants.py").write_text("FACTOR = 3")
    assert run() == "10 compiled"
    assert sorted(file.suffix for file in tmp_path.rglob("*.nb?")) == [".nbc", ".nbi"]


def test_only_what_needs_aeon_fails_without_it(cli, tmp_path):
    def run(*arguments):
        command = [sys.executable, "-c", WITHOUT_AEON, *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    (tmp_path / "states.csv").write_text("state,A,B\nX,0,1\nY,1,1\n")
    (tmp_path / "model.bnet").write_text("A, !B\nB, A\n")
    (tmp_path / "data.csv").write_text("A,B\n0,0\n1,0\n1,1\n1,1\n")
    counting = ["count", "--states", "states.csv", "--require", "X => Y", "-k", "1"]
    assert run(*counting).stdout == cli(*counting, cwd=tmp_path).stdout
    revised = run(
        "revise", "model.bnet", "data.csv", "--noise", "0", "--dynamics", "async", "--report", "a.html"
    )
    assert revised.returncode == 0, revised.stderr
    refused = run("attractors", "model.bnet", "--dynamics", "async")
    assert refused.returncode == 2
    assert refused.stderr.count("\n") == 1
    assert "need biodivine-aeon" in refused.stderr


def test_a_failed_write_of_cells_is_one_message_and_leaves_no_file(cli, tmp_path):
    resource = pytest.importorskip("resource")
    done = subprocess.run(
        [cli.executable, "generate", "--cells", "300", "-o", "cells.h5ad"],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (8192, 8192)),
    )
    assert (done.returncode, done.stderr) == (2, "satgrn: Cannot write cells.h5ad: File too large.\n")
    assert not list(tmp_path.iterdir())
