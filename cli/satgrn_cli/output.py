"""The -o option: saving the answer in the formats that the extensions name."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated, Any

import typer

from satgrn.io import check_destination, write_atomically
from satgrn.io.files import extension
from satgrn.model import Network, Prior
from satgrn.result import Result
from satgrn.saving import FORMATS, check_format, save
from satgrn_cli.terminal import note

HELP = (
    "Save the answer; repeatable. The extension names the format: .json (the whole result), .bnet, .sbml, "
    ".aeon (rules), .sif, .graphml, .dot, .csv, .tsv (edges), .svg (a drawing)."
)


def note_settings(model: Path) -> None:
    from satgrn.saving import settings_path

    note(f"Saved {settings_path(model)}, which has the rates and MaBoSS's settings.")


@dataclass(frozen=True)
class OutputOptions:
    output: Annotated[list[Path] | None, typer.Option("--output", "-o", help=HELP, metavar="FILE")] = None

    def check(self, inputs: Iterable[Path], also: Sequence[str] = ()) -> None:
        """Call this before the search. `also` lists the extensions that the command writes itself."""
        inputs = tuple(inputs)
        for path in self.output or ():
            check_format(path, (*FORMATS, *also))
            check_destination(path, inputs)

    def save(
        self,
        answer: Network | Result,
        *groups: Any,
        prior: Prior | None = None,
        options: Mapping[str, object] | None = None,
        extra: dict[str, Any] | None = None,
        pages: Mapping[str, Callable[[], str]] | None = None,
    ) -> None:
        """A .json file records the option `groups`, their inputs, further `options` and `extra` keys.

        `pages` makes the text for the extensions that the command writes itself.
        """
        inputs = [path for group in groups for path in getattr(group, "inputs", ())]
        recorded = {name: value for group in groups for name, value in asdict(group).items()} | dict(
            options or {}
        )
        for path in self.output or ():
            if pages and extension(path) in pages:
                write_atomically(path, pages[extension(path)](), inputs)
            elif isinstance(answer, Result) and not (
                answer.network or answer.edges or extension(path) == ".json"
            ):
                note(f"There is no network to save in {path}.")
                continue
            else:
                save(answer, path, prior=prior, options=recorded, inputs=inputs, extra=extra)
            empty = isinstance(answer, Result) and not (answer.network or answer.edges)
            note(
                f"There is no network: {path} holds only the record of the run."
                if empty
                else f"Saved {path}."
            )
            if extension(path) == ".bnd":
                note_settings(path)
