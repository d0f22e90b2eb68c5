"""The list of commands, and the exit codes."""

import gc
import io
import os
import sys
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib import import_module
from typing import Annotated, Any

import typer

from satgrn.errors import InfeasibleError, ReadingNote, SatgrnError, StoppedError
from satgrn.text import name_flags
from satgrn_cli.grouping import flattened
from satgrn_cli.terminal import BAD_INPUT, INFEASIBLE, INTERRUPTED, OUT_OF_TIME, interrupted, note

# Each is the function `command` in the module of its name.
COMMANDS = {
    "Infer networks": ("solve", "count", "enumerate", "sample", "validate"),
    "Decide what to do next": ("predict", "control", "suggest"),
    "Work with a model": ("revise", "attractors", "simulate", "score", "convert"),
    "Compare with published methods": ("infer", "compare", "search-space"),
    "Prepare data": ("binarize", "generate", "encode"),
}
# The options that most people need. The help of each command shows them before the others.
KINDS_OF_DATA = ("genes", "top_variable", "perturbations", "pseudotime")
KNOWLEDGE = ("prior", "regulators", "states", "behaviour")
USUAL = (*KINDS_OF_DATA, *KNOWLEDGE, "time_limit")
FIRST = {
    "predict": ("model", "perturbations", "pseudotime", "prior", "states", "behaviour"),
    "control": ("model", "states", "dynamics", "time_limit"),
    "revise": ("states", "behaviour", "mutants", "dynamics", "change", "noise", "time_limit"),
    "score": ("states", "behaviour", "mutants", "dynamics"),
    "generate": (),
}


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"satgrn {version('satgrn')}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version.")
    ] = False,
) -> None:
    """Infer Boolean gene regulatory networks from experiments and prior knowledge."""


def build(asked: str | None = None) -> typer.Typer:
    """The application. Naming the command that was asked for saves loading the others."""
    app = typer.Typer(
        callback=_root, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False
    )
    panels = {name: panel for panel, names in COMMANDS.items() for name in names}
    for name in [asked] if asked in panels else panels:
        module = import_module(f"satgrn_cli.commands.{name.replace('-', '_')}")
        app.command(name, rich_help_panel=panels[name])(flattened(module.command, FIRST.get(name, USUAL)))
    return app


def main() -> None:
    # The matrices here are small, so BLAS threads would only fight the kernel's for the cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    name_flags()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    warnings.showwarning = partial(_show_warning, warnings.showwarning)
    try:
        code = _exit_code()
    finally:
        gc.freeze()  # Python's last collection would walk all of numba for nothing.
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:
            # Python would try again as it ends, with a message and an exit code of its own.
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    sys.exit(INTERRUPTED if interrupted.is_set() else code)


def _exit_code() -> int | str | None:
    try:
        code = _run()
        with suppress(BrokenPipeError):
            print(end="", flush=True)
        return code
    except SatgrnError as error:
        stopped = interrupted.is_set() and isinstance(error, StoppedError)
        note(f"satgrn: {'Interrupted before any answer.' if stopped else error}")
        return {InfeasibleError: INFEASIBLE, StoppedError: OUT_OF_TIME}.get(type(error), BAD_INPUT)
    except KeyboardInterrupt:
        return INTERRUPTED
    except OSError as error:
        what = f"use {error.filename}" if error.filename else "write the output"
        note(f"satgrn: Cannot {what}: {error.strerror or error}.")
        return BAD_INPUT


def _run() -> int | str | None:
    try:
        build(sys.argv[1] if sys.argv[1:] else None)(prog_name="satgrn")
    except SystemExit as ending:
        # The reader of a pipe may leave when it has seen enough, which is no fault.
        return 0 if isinstance(ending.__context__, BrokenPipeError) else ending.code
    return 0


def _show_warning(
    usual: Callable[..., None], message: Warning | str, category: type, *more: Any, **named: Any
) -> None:
    if issubclass(category, ReadingNote):
        note(str(message))
    else:
        usual(message, category, *more, **named)
