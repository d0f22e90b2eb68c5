"""satgrn generate"""

from pathlib import Path
from typing import Annotated, Any

import typer

from satgrn.errors import InputError
from satgrn.evaluation.cell_generator import random_cells, write_cells
from satgrn.evaluation.generators import Kind, imperfect_prior, random_network, random_series
from satgrn.evaluation.screen_generator import random_screen
from satgrn.io import check_destination, read_model, write_prior, write_series
from satgrn.io.results import network_json
from satgrn.io.tidy import delimiter_for, series_text
from satgrn.model import state_text
from satgrn.saving import check_format, save
from satgrn_cli.terminal import JsonFlag, note, print_json


def _option(panel: str, text: str, metavar: str | None, *names: str) -> Any:
    return typer.Option(*names, help=text, metavar=metavar, rich_help_panel=panel)


def command(
    model: Annotated[
        Path | None, _option("Network", "Use this model instead of a random one.", "FILE", "--model")
    ] = None,
    genes: Annotated[int | None, _option("Network", "Genes. Default: 10.", "N", "--genes", "-n")] = None,
    k: Annotated[int | None, _option("Network", "Regulators a gene. Default: 2.", "N", "-k")] = None,
    kind: Annotated[
        Kind | None,
        _option(
            "Network", "Any tables (the default), scale-free with AND and OR, or nested canalizing.", None
        ),
    ] = None,
    save_model: Annotated[
        Path | None, _option("Network", "Save it, as .bnet or another format.", "FILE")
    ] = None,
    series: Annotated[int, _option("Series", "How many, each from a random state.", "N")] = 5,
    length: Annotated[int, _option("Series", "Time points in each.", "N")] = 10,
    noise: Annotated[float, _option("Series", "The chance that a reading is flipped.", "RATE")] = 0,
    empty: Annotated[float, _option("Series", "The chance that a cell is left empty.", "RATE")] = 0,
    output: Annotated[
        Path | None, _option("Series", "Save them instead of printing them.", "FILE", "--output", "-o")
    ] = None,
    cells: Annotated[
        int | None, _option("Single cells", "Make N cells instead of series, for -o FILE.h5ad.", "N")
    ] = None,
    start: Annotated[
        str | None,
        _option(
            "Single cells",
            "Their start, as 0110 or A=1,B=1. Default: one with many fates.",
            "STATE",
            "--from",
        ),
    ] = None,
    screen: Annotated[
        bool,
        _option(
            "Single cells", "Make them a screen, in which each gene is lost or gained.", None, "--screen"
        ),
    ] = False,
    doubles: Annotated[int, _option("Single cells", "Add N random pairs of genes to the screen.", "N")] = 0,
    save_prior: Annotated[
        Path | None, _option("Prior", "Save a list of edges that is partly wrong.", "FILE")
    ] = None,
    prior_recall: Annotated[
        float, _option("Prior", "The share of the true edges that it lists.", "SHARE")
    ] = 0.7,
    prior_precision: Annotated[
        float, _option("Prior", "The share of its edges that are true.", "SHARE")
    ] = 0.7,
    seed: Annotated[int, typer.Option(metavar="N", help="The same seed gives the same files.")] = 0,
    as_json: JsonFlag = False,
) -> None:
    """Make test data with a known answer: a network, series or cells from it, and an imperfect prior."""
    if model and (genes, k, kind) != (None, None, None):
        raise InputError(
            "--genes, -k and --kind describe a random network. Leave out either them or --model."
        )
    if (screen or doubles) and (cells is None or not screen):
        raise InputError("To make a screen, give --screen, --cells N and -o FILE.h5ad.")
    _check_cells(cells, start, output, (series, length, noise, empty, as_json) != (5, 10, 0, 0, False))
    saved = _checked(model, save_model, output, save_prior)
    genes = 10 if genes is None else genes
    k = min(2, genes) if k is None else k
    network = read_model(model) if model else random_network(genes, k, kind or "fixed-k", seed)
    data = random_series(network, series, length, noise, empty, seed)
    matrix = None
    if cells is not None:
        matrix = (
            random_screen(network, cells, doubles, start, seed)
            if screen
            else random_cells(network, cells, start, seed)
        )
    prior = imperfect_prior(network, prior_recall, prior_precision, seed) if save_prior else None

    if save_model:
        save(network, save_model, options={"seed": seed})
    if output and matrix is not None:
        write_cells(matrix, output)
    elif output:
        write_series(data, output)
    if save_prior and prior:
        write_prior(prior, save_prior)
    note(*(f"Saved {path}." for path in saved))
    if as_json:
        states = {each.name: list(map(state_text, each.states)) for each in data.series}
        print_json({"genes": network.genes, "network": network_json(network), "series": states})
    elif not output:
        print(series_text(data), end="")


def _check_cells(cells: int | None, start: str | None, output: Path | None, for_series: bool) -> None:
    annotated = output is not None and output.suffix.lower() == ".h5ad"
    if (cells is not None) != annotated or (start and not annotated):
        raise InputError("To make single cells, give both --cells N and -o FILE.h5ad.")
    if annotated and for_series:
        raise InputError("--series, --length, --noise, --empty and --json are for series. Leave them out.")


def _checked(model: Path | None, network: Path | None, *tables: Path | None) -> list[Path]:
    """The files to write. One that cannot be written is refused before any is."""
    paths = [path for path in (network, *tables) if path]
    if len({path.resolve() for path in paths}) < len(paths):
        raise InputError("-o, --save-model and --save-prior each need a file of their own.")
    for path in paths:
        (check_format if path is network else delimiter_for)(path)
        check_destination(path, [model] if model else [])
    return paths
