"""Exact projected model counting with Ganak, if the `count` extra is installed.

Ganak has no time limit and ignores Ctrl-C, so it runs in a process of its own.
"""

import json
import subprocess
import sys
from contextlib import suppress
from importlib.util import find_spec
from itertools import pairwise
from tempfile import TemporaryFile

from satgrn.consistent.consistent_set import ConsistentSet
from satgrn.consistent.listed_component import ListedComponent
from satgrn.errors import StoppedError
from satgrn.runtime.run import Run
from satgrn.search.formulation import Formulation
from satgrn_encodings import ganak

POLL_SECONDS = 0.05


def available() -> bool:
    return find_spec("pyganak") is not None


def model_count(consistent: ConsistentSet, run: Run) -> int | None:
    """None if time runs out. Lazy constraints are not in the clauses, so there must be none."""
    unfinished = consistent.unfinished
    with suppress(StoppedError):
        counts = [
            _by_excess(consistent, component, run)
            if isinstance(component, ListedComponent) and component in unfinished
            else component.counts()
            for component in consistent.product.components
        ]
        return consistent.product.total(counts)
    return None


def _by_excess(consistent: ConsistentSet, component: ListedComponent, run: Run) -> list[int]:
    totals = [0]
    for most in range(component.fewest, component.fewest + component.slack + 1):
        run.report("Counting models", 0)
        formulation = Formulation(consistent.constraints, component.genes, run)
        formulation.limit_mismatches(most)
        totals.append(
            _count([formulation.cnf.variables, formulation.cnf.clauses, formulation.variables], run)
        )
    return [more - fewer for fewer, more in pairwise(totals)]


def _count(job: object, run: Run) -> int:
    with TemporaryFile("w+") as given, TemporaryFile("w+") as printed:
        json.dump(job, given)
        given.seek(0)
        command = [sys.executable, "-P", ganak.__file__]
        with subprocess.Popen(command, stdin=given, stdout=printed, stderr=subprocess.DEVNULL) as process:
            try:
                while process.poll() is None and not run.expired():
                    run.stop.wait(POLL_SECONDS)
            finally:
                process.kill()
        if process.returncode:
            raise StoppedError
        printed.seek(0)
        return int(printed.read().rpartition(ganak.MARK)[2].split()[0], 16)
