"""Time series from files, data frames and arrays."""

import os
from collections.abc import Sequence
from typing import Any, get_args

import numpy as np
from numpy.typing import ArrayLike

from satgrn.errors import InputError
from satgrn.io.gene_lists import Names
from satgrn.io.series.arrays import array_samples
from satgrn.io.series.assembly import assembled
from satgrn.io.series.binarize import Binarizer, Method
from satgrn.io.series.header import GenesIn
from satgrn.io.series.layouts import read_samples
from satgrn.io.series.merging import Merge
from satgrn.io.series.sheet import labelled_by_name, labelled_by_sheet, read_sheet
from satgrn.io.table import TableSource, collector_paused, read_table
from satgrn.io.values import Decimal
from satgrn.model import Dataset
from satgrn.text import option


@collector_paused()
def read_series(
    source: TableSource | Sequence[TableSource] | ArrayLike,
    *,
    genes: Names | None = None,
    top_variable: int | None = None,
    samples: TableSource | None = None,
    genes_in: GenesIn | None = None,
    sheet: str | None = None,
    decimal: Decimal | None = None,
    merge: Merge | None = None,
    binarize: Method | None = None,
    threshold: float | None = None,
    margin: float = 0,
    min_range: float = 0,
) -> Dataset:
    """Read a path, a pandas DataFrame or a time x gene array, or a list of one of these kinds.

    Each keyword is the command-line option of the same name; docs/formats.md defines them.
    An array has no names to choose from, so there `genes` names its columns.
    """
    binarizer = Binarizer(binarize, threshold, margin, min_range)
    for keyword, value, kind in (
        ("genes_in", genes_in, GenesIn),
        ("decimal", decimal, Decimal),
        ("merge", merge, Merge),
    ):
        if value not in (None, *get_args(kind)):
            raise InputError(f"{option(keyword)} takes {', '.join(get_args(kind))}, not {value!r}.")
    if top_variable is not None and top_variable < 1:
        raise InputError(f"{option('top_variable')} must be 1 or more, not {top_variable}.")
    sources: list[Any] = list(source) if isinstance(source, list | tuple) else [source]
    if not sources:
        raise InputError("There is no series to read. Give at least one file.")
    if not all(isinstance(each, str | os.PathLike) or hasattr(each, "to_csv") for each in sources):
        if isinstance(genes, str | os.PathLike):
            raise InputError("For an array, `genes` is a list with one name a column.")
        file = array_samples(_arrays(source), None if genes is None else list(genes), binarizer.asked)
        return assembled([file], None, top_variable, merge, binarizer)
    listed = {} if samples is None else read_sheet(samples)
    files = [
        read_samples(read_table(each, sheet), genes_in, decimal, binarizer.asked, frozenset(listed))
        for each in sources
    ]
    files = (
        labelled_by_sheet(files, listed)
        if listed
        else [labelled_by_name(file, at) for at, file in enumerate(files)]
    )
    return assembled(files, genes, top_variable, merge, binarizer)


def _arrays(source: Any) -> list[Any]:
    """One array a series."""
    try:
        return list(source) if np.ndim(source[0]) == 2 else [source]
    except (TypeError, ValueError, LookupError):
        return [source]
