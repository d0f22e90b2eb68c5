import subprocess
import sys
from pathlib import Path

import pytest

FUZZ = Path(__file__).parents[2] / "benchmarks" / "fuzz.py"


@pytest.mark.skipif(sys.platform == "win32", reason="The fuzzer times hangs with a POSIX timer.")
def test_a_short_seeded_run_finds_no_fault():
    done = subprocess.run([sys.executable, FUZZ, "--cases", "250"], capture_output=True, text=True)
    assert done.returncode == 0 and done.stdout.count("250 files") == 9, done.stdout + done.stderr
