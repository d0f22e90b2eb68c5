"""Results go to standard output; notes and progress go to standard error."""

import json
import signal
import sys
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Annotated, Any

import typer

from satgrn.runtime.compile_clock import CLOCK

JsonFlag = Annotated[bool, typer.Option("--json", help="Print JSON instead of text.")]

BAD_INPUT, INFEASIBLE, OUT_OF_TIME, INTERRUPTED = 2, 3, 4, 130
QUIET_SECONDS = 1.5
LOG_SECONDS = 10

interrupted = threading.Event()


def note(*lines: str) -> None:
    # A note that nobody can read must not cost the answer.
    with suppress(OSError):
        for line in lines:
            print(line, file=sys.stderr)


def print_json(value: object) -> None:
    print(json.dumps(value, ensure_ascii=False))


def print_json_lines(values: Iterable[object]) -> None:
    """For values that hold numpy arrays, of which there may be gigabytes. NaN is written as null."""
    import orjson

    for value in values:
        print(orjson.dumps(value, lambda array: array.tolist(), orjson.OPT_SERIALIZE_NUMPY).decode())


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Plain aligned columns, so that gene names are never read as markup or wrapped."""
    cells = [list(header), *([str(cell) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        print("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())


class ProgressDisplay:
    """A bar on a terminal and an occasional line in a log. Short work shows neither."""

    def __init__(self) -> None:
        self._bar: Any = None
        self._work: tuple[str, float | None] = ("", None)
        self._opened = self._logged = self._began = time.monotonic()
        self._lock = threading.Lock()

    def __call__(self, label: str, done: float, total: float | None) -> None:
        with self._lock:
            now = time.monotonic()
            if (label, total) != self._work:
                self._work, self._began = (label, total), now
            if now - self._opened < QUIET_SECONDS:
                return
            text = f"{label}: {done:,.0f}" if done else label
            if total and done:
                left = (now - self._began) * (total - done) / done
                text = f"{label}: {done / total:.0%}, about {left:,.0f} s left"
            if sys.stderr.isatty():
                self._draw(text, done, total)
            elif now - self._logged >= LOG_SECONDS:
                self._logged = now
                note(text)

    def _draw(self, text: str, done: float, total: float | None) -> None:
        if self._bar is None:
            from rich.console import Console
            from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

            columns = BarColumn(), TextColumn("{task.description}", markup=False), TimeElapsedColumn()
            self._bar = Progress(
                *columns, console=Console(stderr=True), transient=True, redirect_stdout=False
            )
            self._bar.add_task("", total=None)
            self._bar.start()
        self._bar.tasks[0].total = total
        self._bar.update(self._bar.task_ids[0], description=text, completed=done, total=total)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.stop()


@contextmanager
def watching() -> Iterator[ProgressDisplay]:
    """Show progress, and let the first Ctrl-C ask the search to stop with what it has."""

    def ask_to_stop(*_: object) -> None:
        interrupted.set()
        signal.signal(signal.SIGINT, signal.default_int_handler)
        if CLOCK.running:  # The compiler would not look at the flag for many seconds.
            raise KeyboardInterrupt

    def explain_wait() -> None:
        note("Compiling the kernels for this machine. That happens once, and is not part of --time-limit.")
        CLOCK.on_start = None

    def report_unless_interrupt(unraisable: "sys.UnraisableHookArgs") -> None:
        # An interrupt that lands in one of LLVM's callbacks is lost, and the flag then stops the search.
        if unraisable.exc_type is not KeyboardInterrupt:
            sys.__unraisablehook__(unraisable)

    sys.unraisablehook = report_unless_interrupt
    display, CLOCK.on_start = ProgressDisplay(), explain_wait
    earlier = signal.signal(signal.SIGINT, ask_to_stop)
    try:
        yield display
    finally:
        signal.signal(signal.SIGINT, earlier)
        display.close()
