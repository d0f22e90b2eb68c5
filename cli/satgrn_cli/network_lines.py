"""Prints networks one to a line, or saves them."""

import sys
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from satgrn.ensemble_files import network_lines, save_networks
from satgrn.result import Fit
from satgrn.text import counted
from satgrn_cli.terminal import note

FLUSH_SECONDS = 0.2

EnsembleFile = Annotated[
    Path | None,
    typer.Option(
        "--output",
        "-o",
        metavar="FILE",
        help="Save the networks instead of printing them, as a .zip of .bnet files or as .jsonl. "
        "--model reads either.",
    ),
]


def put_fits(fits: Iterable[Fit], as_json: bool, output: Path | None) -> None:
    if output:
        note(f"Saved {counted(save_networks(fits, output), 'network')} in {output}.")
        return
    flushed = 0.0
    for line in network_lines(fits, as_json):
        sys.stdout.write(line)
        if (now := time.monotonic()) > flushed + FLUSH_SECONDS:
            sys.stdout.flush()
            flushed = now
