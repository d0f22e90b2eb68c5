"""The --report option."""

import shlex
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import typer

from satgrn.io import check_destination, write_atomically
from satgrn.saving import check_format
from satgrn_cli.terminal import note


@dataclass(frozen=True)
class ReportOption:
    report: Annotated[
        Path | None, typer.Option(metavar="FILE.html", help="Write a page of figures that works offline.")
    ] = None

    def check(self, inputs: Iterable[Path]) -> None:
        if self.report:
            check_format(self.report, (".html", ".htm"))
            check_destination(self.report, inputs)

    def write(self, page: Callable[[str], str]) -> None:
        """`page` makes the text, given the command line."""
        if self.report:
            write_atomically(self.report, page(shlex.join(["satgrn", *sys.argv[1:]])))
            note(f"Saved {self.report}.")
