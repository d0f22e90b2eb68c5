"""satgrn binarize"""

import math
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer

from satgrn.io import check_destination, write_series, write_states
from satgrn.io.series.binarize import gene_levels
from satgrn.io.tidy import series_text, states_text
from satgrn.model import Dataset, state_text
from satgrn_cli.data_options import DataOptions
from satgrn_cli.terminal import JsonFlag, note, print_json, print_table

LONGEST_SHOWN = 60


def command(
    reading: DataOptions,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            help="Save the binary series, or the states of --clusters, as .csv or .tsv; - prints them.",
            metavar="FILE",
        ),
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Show how the data are read: each gene's threshold, how clear its two levels are, and its states.

    Clarity is the share of a gene's variance that lies between its two levels. Below 0.8 they are unclear.
    """
    printed = output == Path("-")
    if output and not printed:
        check_destination(output, reading.inputs)
    data = reading.load()
    if output and not printed:
        if data.clusters:
            write_states(data.clusters, output, reading.inputs)
        else:
            write_series(data, output, reading.inputs)
        note(f"Saved {output}.")
    if printed:
        print(states_text(data.clusters) if data.clusters else series_text(data), end="")
    elif as_json:
        series = [
            {
                "name": each.name,
                "times": each.times,
                "perturbation": dict(each.perturbation),
                "states": list(map(state_text, each.states)),
            }
            for each in data.series
        ]
        levels = {} if data.cells or data.clusters else _levels(data)
        named = {"states": data.clusters.texts} if data.clusters else {}
        print_json({"genes": data.genes, "levels": levels, "series": series, **named, "notes": data.notes})
    elif data.cells or data.clusters:
        _show_cells(data)
    else:
        _show(data)


def _levels(data: Dataset) -> dict[str, dict[str, Any]]:
    levels = gene_levels(data)
    thresholds = np.full(len(data.genes), np.nan) if data.thresholds is None else data.thresholds
    scaled = {"threshold": thresholds, "low": levels.low, "high": levels.high}
    figures = {name: data.scale.values(each, data.genes) for name, each in scaled.items()}
    figures["clarity"] = levels.clarity
    return {
        gene: {
            name: None if math.isnan(values[at]) else float(values[at]) for name, values in figures.items()
        }
        | {
            "levels": "constant"
            if math.isnan(levels.clarity[at])
            else "unclear"
            if levels.unclear[at]
            else "clear"
        }
        for at, gene in enumerate(data.genes)
    }


def _show(data: Dataset) -> None:
    rows = []
    for at, (gene, levels) in enumerate(_levels(data).items()):
        *figures, verdict = levels.values()
        states = " ".join(state_text(each.states[:, at]) for each in data.series)
        shown = states if len(states) <= LONGEST_SHOWN else states[: LONGEST_SHOWN - 3] + "..."
        cells = (
            "-" if figure is None else f"{figure:{form}}"
            for figure, form in zip(figures, (".5g", ".5g", ".5g", ".2f"), strict=True)
        )
        rows.append([gene, *cells, verdict, shown])
    print_table(["gene", "threshold", "low", "high", "clarity", "levels", "states"], rows)


def _show_cells(data: Dataset) -> None:
    """A column for each branch, with a digit for each of its bins, and one for each cluster."""
    columns = [(each.name, data.cells.states(each)) for each in data.cells.branches] if data.cells else []
    columns += zip(data.clusters.names, data.clusters.values[:, None], strict=True) if data.clusters else ()
    rows = ([gene, *(state_text(own[:, at]) for _, own in columns)] for at, gene in enumerate(data.genes))
    print_table(["gene", *(name for name, _ in columns)], rows)
