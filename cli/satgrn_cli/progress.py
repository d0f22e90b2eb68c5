"""One progress bar for a whole run."""

import sys
import threading
from collections.abc import Callable
from typing import Any, NamedTuple

from satgrn.runtime.compile_clock import CLOCK

QUIET_SECONDS = 1.5
"""A run that ends sooner shows no progress."""
LOG_SECONDS = 10
"""Between two lines, where there is no terminal."""
MEASURING_SECONDS = 0.3
"""A step shows its pace only after so long. Until then, the estimate of the step before it runs on."""


class _Step(NamedTuple):
    label: str
    total: float | None
    began: float
    done_before: float


class Estimate:
    """How far a run is. The `share` that is done never falls, whatever its steps report."""

    def __init__(self, now: float) -> None:
        self.share = 0.0
        self._seen = now
        self._end = now
        self._step = _Step("", None, now, 0)
        self._done = 0.0

    def update(self, now: float, label: str, done: float, total: float | None) -> None:
        """Take a step's report. Its `total` allows for the steps that are still to come."""
        if (label, total) != self._step[:2] or done < self._done:
            self._step = _Step(label, total, now, done)
        self._done = done
        seconds = now - self._step.began
        work = done - self._step.done_before
        if total and work and seconds >= MEASURING_SECONDS:
            self._end = now + seconds * (total - done) / work
        if self._end > now:
            # The rest of the bar spans the rest of the time, so a new estimate only changes its pace.
            self.share += (1 - self.share) * (now - self._seen) / (self._end - self._seen)
            self._seen = now

    def left(self, now: float) -> float | None:
        """Return the seconds until the run ends, or None in a search whose length nobody knows."""
        return self._end - now if self._end > now else None


class ProgressDisplay:
    """A bar on a terminal, and in a log an occasional line, which goes to `note`."""

    def __init__(self, note: Callable[[str], None]) -> None:
        self._note = note
        self._bar: Any = None
        self._opened = CLOCK.now()
        self._logged = self._opened
        self._estimate = Estimate(self._opened)
        self._lock = threading.Lock()

    def __call__(self, label: str, done: float, total: float | None) -> None:
        with self._lock:
            now = CLOCK.now()
            self._estimate.update(now, label, done, total)
            if now - self._opened < QUIET_SECONDS:
                return
            text = f"{label}: {done:,.0f}" if done and not total else label
            if left := self._estimate.left(now):
                text += f". The run has about {left:,.0f} s left"
            if sys.stderr.isatty():
                self._draw(text)
            elif now - self._logged >= LOG_SECONDS:
                self._logged = now
                self._note(text)

    def _draw(self, text: str) -> None:
        if self._bar is None:
            from rich.console import Console
            from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

            columns = BarColumn(20), TextColumn("{task.description}", markup=False), TimeElapsedColumn()
            self._bar = Progress(
                *columns, console=Console(stderr=True), transient=True, redirect_stdout=False
            )
            self._bar.add_task("", total=None)
            self._bar.start()
        share = self._estimate.share
        self._bar.update(self._bar.task_ids[0], description=text, completed=share, total=1 if share else None)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.stop()
