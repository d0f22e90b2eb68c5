"""Writing the tidy tables: series, states, priors and edges."""

import csv
from collections.abc import Iterable, Sequence
from io import StringIO

from satgrn.errors import InputError
from satgrn.io.files import PathLike, extension, write_atomically
from satgrn.io.names import as_cell
from satgrn.io.series.vocabulary import hint
from satgrn.model import Dataset, NamedStates, Prior


def delimiter_for(path: PathLike) -> str:
    if extension(path) in (".xlsx", ".xls", ".ods"):
        raise InputError(
            f"Cannot write the workbook {path}. Name a .csv or .tsv file; spreadsheets open both."
        )
    if extension(path) in (".json", ".bnet", ".aeon", ".sbml", ".xml", ".html", ".svg"):
        raise InputError(f"Cannot write a table as {path}. Name a .csv or .tsv file.")
    return "\t" if extension(path) == ".tsv" else ","


def table_text(rows: Iterable[Sequence[object]], delimiter: str = ",") -> str:
    """Cells that come from the user must have been through `as_cell`."""
    text = StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator="\n").writerows(rows)
    return text.getvalue()


def series_text(data: Dataset, delimiter: str = ",") -> str:
    # The first column of each role has that role, so with all three there no gene's name can mislead.
    perturbed = any(series.perturbation for series in data.series) or any(map(hint, data.genes))
    rows = [["series", "time", *["perturbation"] * perturbed, *map(as_cell, data.genes)]]
    for series in data.series:
        held = as_cell(";".join(f"{gene}={value}" for gene, value in series.perturbation.items()))
        for time, state in zip(series.times, series.states.tolist(), strict=True):
            when = time if time.removeprefix("-").replace(".", "").isdigit() else as_cell(time)
            rows.append(
                [as_cell(series.name), when, *[held] * perturbed, *(("0", "1", "")[bit] for bit in state)]
            )
    return table_text(rows, delimiter)


def states_text(states: NamedStates, delimiter: str = ",") -> str:
    rows = (
        [as_cell(name), *(("0", "1", "")[bit] for bit in state)]
        for name, state in zip(states.names, states.values.tolist(), strict=True)
    )
    return table_text([["state", *map(as_cell, states.genes)], *rows], delimiter)


def prior_text(prior: Prior, delimiter: str = ",") -> str:
    rows = ((as_cell(edge.source), as_cell(edge.target), *edge[2:]) for edge in prior.edges)
    return table_text([("source", "target", "sign", "weight", "status"), *rows], delimiter)


def write_series(data: Dataset, path: PathLike, inputs: Iterable[PathLike] = ()) -> None:
    """Write the binary states in the tidy form, but never over one of the `inputs`."""
    write_atomically(path, series_text(data, delimiter_for(path)), inputs)


def write_states(states: NamedStates, path: PathLike, inputs: Iterable[PathLike] = ()) -> None:
    """Write a table of named states, but never over one of the `inputs`."""
    write_atomically(path, states_text(states, delimiter_for(path)), inputs)


def write_prior(prior: Prior, path: PathLike, inputs: Iterable[PathLike] = ()) -> None:
    """Write a prior as a table of edges, but never over one of the `inputs`."""
    write_atomically(path, prior_text(prior, delimiter_for(path)), inputs)
