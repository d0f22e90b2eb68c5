"""satgrn convert"""

from pathlib import Path
from typing import Annotated

import typer

from satgrn.io import check_destination, read_model
from satgrn.io.files import extension
from satgrn.model import Rule
from satgrn.saving import FORMATS, check_format, save
from satgrn.text import counted, some
from satgrn_cli.output import note_settings
from satgrn_cli.terminal import note


def command(
    model: Annotated[
        Path,
        typer.Argument(
            help=".bnet, SBML-qual, .zginml, .bnd, .aeon, BooleanNet, Cell Collective or a .json result.",
            metavar="IN",
        ),
    ],
    destination: Annotated[Path, typer.Argument(help=f"One of {' '.join(FORMATS)}.", metavar="OUT")],
) -> None:
    """Write a model in the format that the second file's extension names."""
    check_format(destination)
    check_destination(destination, [model])
    network = read_model(model)
    save(network, destination, inputs=[model])
    note(
        f"Saved {destination}: {counted(len(network.genes), 'gene')}, {counted(len(network.edges), 'edge')}."
    )
    if extension(destination) == ".bnd":
        note_settings(destination)
    if inputs := [gene for at, gene in enumerate(network.genes) if network.rules[at] == Rule((at,), "01")]:
        note(f"Inputs, which keep their value: {some(inputs, 10)}.")
