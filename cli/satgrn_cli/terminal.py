"""Results go to standard output; notes and progress go to standard error."""

import json
import signal
import sys
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Annotated

import typer

from satgrn.runtime.compile_clock import CLOCK
from satgrn.text import Detail
from satgrn_cli.progress import ProgressDisplay

JsonFlag = Annotated[bool, typer.Option("--json", help="Print JSON instead of text.")]

BAD_INPUT, INFEASIBLE, OUT_OF_TIME, INTERRUPTED = 2, 3, 4, 130

interrupted = threading.Event()
verbose = threading.Event()
"""Set by --verbose."""


def note(*lines: str) -> None:
    # A note that nobody can read must not cost the answer.
    with suppress(OSError):
        for line in lines:
            if verbose.is_set() or not isinstance(line, Detail):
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
    display, CLOCK.on_start = ProgressDisplay(note), explain_wait
    earlier = signal.signal(signal.SIGINT, ask_to_stop)
    try:
        yield display
    finally:
        signal.signal(signal.SIGINT, earlier)
        display.close()
