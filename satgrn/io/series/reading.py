"""Time series from files, data frames and arrays."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, cast, get_args

import numpy as np
from numpy.typing import ArrayLike

from satgrn.errors import InputError
from satgrn.io.gene_lists import Names
from satgrn.io.other_formats import check_format
from satgrn.io.series.arrays import array_samples
from satgrn.io.series.assembly import Preparation, assembled
from satgrn.io.series.binarize import Binarizer, Method
from satgrn.io.series.labelling import labelled_by_name, labelled_by_sheet
from satgrn.io.series.layout import layout_of
from satgrn.io.series.measurements import samples_of
from satgrn.io.series.merging import Merge, without_copies
from satgrn.io.series.samples import SampleTable
from satgrn.io.series.scale import ScaleOption
from satgrn.io.series.sheet import names_in, read_sheet
from satgrn.io.series.stated import ColumnNames, GenesIn, Stated
from satgrn.io.series.times import TimeUnit
from satgrn.io.table import TableSource, collector_paused, is_annotated, names_a_table, read_table
from satgrn.io.values import Decimal
from satgrn.model import Dataset
from satgrn.text import option

if TYPE_CHECKING:
    from satgrn.io.cells.tables import Annotation


@collector_paused()
def read_series(
    source: TableSource | Sequence[TableSource] | ArrayLike,
    *,
    genes: Names | None = None,
    top_variable: int | None = None,
    samples: TableSource | None = None,
    merge: Merge | None = None,
    scale: ScaleOption = "auto",
    binarize: Method | None = None,
    threshold: float | None = None,
    margin: float = 0,
    min_range: float = 0,
    header: bool | None = None,
    genes_in: GenesIn | None = None,
    time_column: "ColumnNames | Annotation | None" = None,
    series_column: ColumnNames | None = None,
    gene_column: ColumnNames | None = None,
    value_column: ColumnNames | None = None,
    ignore_column: ColumnNames | None = None,
    time_unit: TimeUnit | None = None,
    decimal: Decimal | None = None,
    sheet: str | None = None,
    steady_last: bool | None = None,
    pseudotime: "Annotation | None" = None,
    clusters: "Annotation | None" = None,
    perturbations: "Annotation | None" = None,
    control: str | Sequence[str] | None = None,
    gain: bool = False,
    layer: str | None = None,
    unmeasured: Sequence[str] = (),
) -> Dataset:
    """Read a path, a pandas DataFrame or a time x gene array, or a list of one of these kinds.

    With `perturbations`, a `pseudotime` or `clusters`, it reads single cells: a path, a DataFrame or an
    AnnData. It does so too if `time_column` is a table of cells.

    Each keyword is the command-line option of the same name; docs/reference/formats.md defines them.
    An array has no names to choose from, so there `genes` names its columns. A series may hold
    the `unmeasured` genes, such as a model's, though it has no values for them.
    """
    binarizer = Binarizer(binarize, threshold, margin, min_range)
    for keyword, value, kind in (
        ("genes_in", genes_in, GenesIn),
        ("decimal", decimal, Decimal),
        ("merge", merge, Merge),
        ("scale", scale, ScaleOption),
        ("time_unit", time_unit, TimeUnit),
    ):
        if value not in (None, *get_args(kind)):
            raise InputError(f"{option(keyword)} takes {', '.join(get_args(kind))}, not {value!r}.")
    if top_variable is not None and top_variable < 1:
        raise InputError(f"{option('top_variable')} must be 1 or more, not {top_variable}.")
    if not isinstance(genes, str | os.PathLike | None):
        genes = list(genes)
    how = Preparation(
        genes, top_variable, merge, scale or "auto", time_unit, binarizer, steady_last, unmeasured
    )
    sources: list[Any] = list(source) if isinstance(source, list | tuple) else [source]
    if not sources:
        raise InputError("There is no series to read. Give at least one file.")
    for each in sources:
        check_format(each)
    if perturbations is None and (control is not None or gain):
        raise InputError(
            f"{option('gain' if gain else 'control')} says how to read the labels of "
            f"{option('perturbations')}. Give those too, or leave it out."
        )
    annotations = (pseudotime, clusters, perturbations, layer or None)
    if (
        any(each is not None for each in annotations)
        or any(map(is_annotated, sources))
        or names_a_table(time_column)
    ):
        from satgrn.io.cells.asked import Asked
        from satgrn.io.cells.reading import read_cells

        layout: dict[str, object] = {
            "samples": samples,
            "merge": merge,
            "header": header,
            "genes_in": genes_in,
            "series_column": series_column,
            "gene_column": gene_column,
            "value_column": value_column,
            "ignore_column": ignore_column,
        }
        _check_cells(sources, [*binarizer.given, *(name for name, own in layout.items() if own is not None)])
        asked = Asked(
            pseudotime=pseudotime,
            clusters=clusters,
            perturbations=perturbations,
            control=control,
            gain=gain,
            time_column=time_column,
            time_unit=time_unit,
            layer=layer,
            genes=genes,
            top_variable=top_variable,
            scale=scale or "auto",
            steady_last=steady_last,
            sheet=sheet,
            decimal=decimal,
            wanted=unmeasured,
        )
        return read_cells(sources[0], asked)
    if not all(isinstance(each, str | os.PathLike) or hasattr(each, "to_csv") for each in sources):
        if isinstance(genes, str | os.PathLike):
            raise InputError("For an array, `genes` is a list with one name a column.")
        return assembled([array_samples(_arrays(source), genes, binarizer.asked)], how._replace(genes=None))
    stated = Stated(
        header=header,
        genes_in=genes_in,
        time_column=cast(ColumnNames, time_column or ()),
        series_column=series_column or (),
        gene_column=gene_column or (),
        value_column=value_column or (),
        ignore_column=ignore_column or (),
        decimal=decimal,
        continuous=binarizer.asked or scale in ("log", "ct"),
    )
    return assembled(_labelled_files(sources, samples, sheet, stated), how)


def _labelled_files(
    sources: Sequence[TableSource], samples: TableSource | None, sheet: str | None, stated: Stated
) -> list[SampleTable]:
    """Read the files one at a time, and give each sample its series and time."""
    listing = None
    files = []
    for source in sources:
        table = read_table(source, sheet)
        if samples is not None and listing is None:
            paths = [os.fspath(each) for each in sources if isinstance(each, str | os.PathLike)]
            listing = read_sheet(samples, stated, names_in(table, paths))
            stated = listing.stated
        layout = layout_of(table, stated, alone=len(sources) == 1)
        if sheet is not None and not table.from_workbook:
            layout.notes.append(f"{option('sheet')} changed nothing: {table.name} is not a workbook.")
        del table  # The layout has every cell that is still needed.
        files.append(samples_of(layout, stated))
        del layout
    files = without_copies(files)
    return labelled_by_sheet(files, listing) if listing else labelled_by_name(files, stated)


def _check_cells(sources: Sequence[object], idle: Sequence[str]) -> None:
    if len(sources) > 1:
        raise InputError("Single cells come in one matrix. Give one file.")
    if idle:
        raise InputError(f"{option(idle[0])} is for time series, and these are single cells. Leave it out.")


def _arrays(source: Any) -> list[Any]:
    """One array a series."""
    try:
        return list(source) if np.ndim(source[0]) == 2 else [source]
    except (TypeError, ValueError, LookupError):
        return [source]
