"""Runs the command as a whole process, and prints Markdown tables."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

COMMAND = Path(sys.executable).with_name("satgrn")


def timed(command, folder=None, stderr=subprocess.DEVNULL):
    """The output, the seconds and the peak megabytes."""
    began = time.perf_counter()
    with tempfile.TemporaryFile("w+") as printed:
        process = subprocess.Popen([*map(str, command)], cwd=folder, stdout=printed, stderr=stderr)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - began
        if code := os.waitstatus_to_exitcode(status):
            raise subprocess.CalledProcessError(code, command)
        printed.seek(0)
        return printed.read(), seconds, usage.ru_maxrss // 1024


def header(*names):
    print(f"\n| {' | '.join(names)} |\n{'|---' * len(names)}|")


def row(*cells):
    print(f"| {' | '.join(f'{c:.2f}' if isinstance(c, float) else str(c) for c in cells)} |", flush=True)
