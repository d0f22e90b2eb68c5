"""How a search runs: its solver, seed, cores and stopping rule."""

import math
import os
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Literal, TypedDict, TypeVar, Unpack

from satgrn.errors import InputError, StoppedError, check_choice, check_range
from satgrn.runtime.compile_clock import CLOCK
from satgrn.text import option

Solver = Literal["auto", "sat", "cp-sat"]
Progress = Callable[[str, float, float | None], None]
"""Called with a step's label, its work done, and the work in all (None where that is unknown).

The work in all allows for the steps that are still to come.
"""

DEFAULT_SECONDS = 60
"""For searches and proofs, which may never end, where the user gives no limit."""

Task = TypeVar("Task")
Answer = TypeVar("Answer")


class Settings(TypedDict, total=False):
    """The keyword arguments that every search takes."""

    solver: Solver
    time_limit: float | None
    seed: int
    jobs: int | None
    scheduler: str | None
    progress: Progress | None
    stop: threading.Event


class Stopwatch:
    """The seconds that count towards a time limit. A run and all its shares have one between them."""

    def __init__(self) -> None:
        self._started = CLOCK.now()

    @property
    def elapsed(self) -> float:
        return CLOCK.now() - self._started

    def leave_out(self, seconds: float) -> None:
        self._started += seconds


@dataclass(frozen=True)
class Run:
    """One search in progress. Its clock starts when it is made; setting `stop` ends it early.

    Unless `limit_given`, the time limit is the default one, which does not hold for estimates.
    """

    solver: Solver = "auto"
    time_limit: float | None = DEFAULT_SECONDS
    seed: int = 0
    jobs: int | None = None
    scheduler: str | None = None
    progress: Progress | None = None
    stop: threading.Event = field(default_factory=threading.Event)
    limit_given: bool = True
    stopwatch: Stopwatch = field(default_factory=Stopwatch)
    part: float = 1
    """This phase's share of all the work that was left when it began."""

    @classmethod
    def of(cls, **settings: Unpack[Settings]) -> "Run":
        """Start the run that a caller's keyword arguments ask for."""
        return cls(**settings, limit_given="time_limit" in settings)

    def __post_init__(self) -> None:
        check_choice("solver", self.solver, Solver)
        if self.time_limit is not None and not self.time_limit > 0:
            raise InputError(
                f"{option('time_limit')} must be a positive number of seconds, not {self.time_limit}."
            )
        check_range("seed", self.seed, 0)
        check_range("jobs", self.jobs, 1)

    @property
    def elapsed(self) -> float:
        return self.stopwatch.elapsed

    @property
    def remaining(self) -> float:
        return math.inf if self.time_limit is None else self.time_limit - self.elapsed

    @property
    def cores(self) -> int:
        return self.jobs or (len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1)

    def expired(self) -> bool:
        return self.stop.is_set() or self.remaining <= 0

    def check(self) -> None:
        """Out of time is always a StoppedError. Whoever catches it marks its answer so far as unproved."""
        if self.stop.is_set():
            raise StoppedError("Interrupted before any answer.")
        if self.expired():
            raise StoppedError(f"Time ran out before any answer. Raise {option('time_limit')}.")

    def share(self, fraction: float) -> "Run":
        """The same run with part of the time that is left, so that later phases get theirs. See `budget`."""
        limit = None if self.time_limit is None else self.elapsed + max(0, self.remaining) * fraction
        return replace(self, time_limit=limit, part=self.part * fraction)

    def expecting(self, fraction: float) -> "Run":
        """The same run, for a phase that is this part of the work that is left. It keeps all the time."""
        return replace(self, part=self.part * fraction)

    @contextmanager
    def estimating(self, fraction: float = 1) -> Iterator["Run"]:
        """Give the run for an estimate: work whose amount is set by the size of the problem.

        Under a limit that the user gave, it gets this share of the time. Otherwise only `stop` ends it, and
        its time does not count, so that a slow or busy machine gives the same answer.
        """
        if self.limit_given:
            yield self.share(fraction)
            return
        inner = replace(self, time_limit=None, stopwatch=Stopwatch(), part=self.part * fraction)
        try:
            yield inner
        finally:
            self.stopwatch.leave_out(inner.elapsed)

    def estimates_stopped(self) -> bool:
        """Return whether an estimate that began now would be stopped at once."""
        return self.expired() if self.limit_given else self.stop.is_set()

    def for_proof(self) -> "Run":
        """Return the run for one search or proof. Inside an estimate, each gets the default limit."""
        if self.limit_given or self.time_limit is not None:
            return self
        return replace(self, time_limit=DEFAULT_SECONDS, stopwatch=Stopwatch())

    def report(self, label: str, done: float, total: float | None = None) -> None:
        if self.progress:
            self.progress(label, done, total / self.part if total and self.part else total)

    def map(self, work: Callable[[Task], Answer], tasks: Iterable[Task]) -> Iterator[Answer]:
        """Do the tasks on all cores and yield their answers in order.

        The workers are threads, so `work` gains only where it releases the GIL.
        """
        if self.cores == 1:
            return map(work, tasks)
        return _in_threads(work, tasks, self.cores)


def _in_threads(work: Callable[[Task], Answer], tasks: Iterable[Task], count: int) -> Iterator[Answer]:
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(count) as pool:
        yield from pool.map(work, tasks)
