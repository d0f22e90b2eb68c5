"""The DATA argument, and the options that say how it is read."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Annotated, Any

import typer

from satgrn.errors import InputError
from satgrn.io import read_series
from satgrn.io.files import extension
from satgrn.io.gene_lists import is_file
from satgrn.io.series.binarize import Method
from satgrn.io.series.merging import Merge
from satgrn.io.series.scale import ScaleOption
from satgrn.io.series.stated import GenesIn
from satgrn.io.series.times import TimeUnit
from satgrn.io.table import with_columns
from satgrn.io.values import Decimal
from satgrn.model import Dataset
from satgrn.text import option
from satgrn_cli.terminal import note

MODELS = (".bnet", ".aeon", ".sbml", ".json", ".jsonl", ".bnd", ".zginml", ".ginml")
"""The extensions that no table of measurements has."""


def _option(text: str, *names: str, **more: Any) -> Any:
    return typer.Option(*names, help=text, rich_help_panel="Reading the data", show_default=False, **more)


def _cells(text: str, *names: str, **more: Any) -> Any:
    return typer.Option(*names, help=text, rich_help_panel="Single cells", show_default=False, **more)


def _layout(text: str, *names: str, **more: Any) -> Any:
    panel = "The layout of a table, where it does not show"
    return typer.Option(*names, help=text, rich_help_panel=panel, show_default=False, **more)


@dataclass(frozen=True)
class DataOptions:
    data: Annotated[
        list[Path] | None,
        typer.Argument(
            help="Time series: text tables or workbooks. Or single cells: a matrix or an .h5ad file.",
            metavar="DATA...",
            show_default=False,
        ),
    ] = None
    genes: Annotated[
        str | None, _option("Keep only these genes: A,B,C or a file of names.", metavar="LIST")
    ] = None
    top_variable: Annotated[int | None, _option("Keep the N genes that vary most.", metavar="N")] = None
    samples: Annotated[
        Path | None,
        _option("A table that gives each sample its series, time and perturbation.", metavar="SHEET"),
    ] = None
    merge: Annotated[
        Merge | None,
        _option(
            "Combine replicates of a time point, and probes of a gene: mean, median, max or first.",
            metavar="HOW",
        ),
    ] = None
    scale: Annotated[
        ScaleOption,
        _option(
            "log takes logarithms, linear leaves the values as they are, and ct turns Ct values round.",
            metavar="SCALE",
        ),
    ] = "auto"
    binarize: Annotated[
        Method | None,
        _option("How to find each gene's threshold: otsu (the default), 2-means or median.", metavar="HOW"),
    ] = None
    threshold: Annotated[
        float | None, _option("One fixed threshold: a gene is on above it.", metavar="X")
    ] = None
    margin: Annotated[
        float,
        _option(
            "Leave a value unknown within this share of its gene's range from the threshold.", metavar="SHARE"
        ),
    ] = 0
    min_range: Annotated[
        float, _option("Hold a gene constant if it moves by less than this.", metavar="X")
    ] = 0
    steady_last: Annotated[
        bool | None,
        _layout(
            "Read each series' last sample as a resting state. Default: only in a MIDAS panel of two times.",
            "--steady-last/--no-steady-last",
        ),
    ] = None
    perturbations: Annotated[
        str | None,
        _cells(
            "For a screen: the cells' labels, as FILE, FILE:COLUMN or a column of obs.",
            metavar="SOURCE",
        ),
    ] = None
    control: Annotated[
        str | None,
        _cells(
            "The controls' labels. The others are then genes that were lost, as A or A+B.", metavar="LABELS"
        ),
    ] = None
    gain: Annotated[bool, _cells("The genes in the labels were activated, not lost.", "--gain")] = False
    pseudotime: Annotated[
        str | None,
        _cells(
            "For differentiating cells: their pseudotime, as FILE, FILE:COLUMNS or columns of obs.",
            metavar="SOURCE",
        ),
    ] = None
    clusters: Annotated[
        str | None,
        _cells("Make each cluster a named state: FILE, FILE:COLUMN or a column of obs.", metavar="SOURCE"),
    ] = None
    layer: Annotated[str | None, _cells("The .h5ad file's layer, or raw. Default: X.", metavar="NAME")] = None
    header: Annotated[
        bool | None, _layout("Whether the first row names the columns.", "--header/--no-header")
    ] = None
    genes_in: Annotated[GenesIn | None, _layout("Which way round the table lies.")] = None
    time_column: Annotated[
        str | None,
        _layout(
            "The column of times, by header or number; none keeps the file's order. "
            "For cells, also FILE:COLUMN or a column of obs.",
            metavar="NAME",
        ),
    ] = None
    series_column: Annotated[str | None, _layout("The columns that tell series apart.", metavar="NAMES")] = (
        None
    )
    gene_column: Annotated[
        str | None, _layout("The column of gene names, or columns that are genes.", metavar="NAMES")
    ] = None
    value_column: Annotated[
        str | None, _layout("The measurements, in long form or in a file of one sample.", metavar="NAME")
    ] = None
    ignore_column: Annotated[str | None, _layout("Columns to leave out.", metavar="NAMES")] = None
    time_unit: Annotated[
        TimeUnit | None,
        _layout("The unit of times that have none, or only an m: hour, day, month...", metavar="UNIT"),
    ] = None
    decimal: Annotated[Decimal | None, _layout("The decimal mark.")] = None
    sheet: Annotated[str | None, _layout("The workbook's sheet, if several hold tables.", metavar="NAME")] = (
        None
    )

    @property
    def inputs(self) -> list[Path]:
        """Every file that is read."""
        return [
            *(self.data or ()),
            *table_file(self.samples),
            *list_file(self.genes),
            *table_file(self.perturbations),
            *table_file(self.time_column),
            *table_file(self.pseudotime),
            *table_file(self.clusters),
        ]

    def given(self, unmeasured: Sequence[str] = ()) -> Dataset | None:
        """The series, if there is any DATA."""
        if self.data:
            return self.load(unmeasured)
        if given := [each.name for each in fields(self)[1:] if getattr(self, each.name) != each.default]:
            raise InputError(f"{option(given[0])} says how to read DATA, and none is given. Leave it out.")
        return None

    def load(self, unmeasured: Sequence[str] = ()) -> Dataset:
        """Read the series, and say how."""
        for path in (each for each in self.data or () if extension(each) in MODELS):
            raise InputError(f"{path} is a model, and DATA are measurements. Give a model with --model.")
        options = asdict(self)
        data = read_series(options.pop("data") or (), unmeasured=unmeasured, **options)
        note(*data.notes)
        return data


def list_file(names: str | None) -> list[Path]:
    """The file that a list of genes is in, if it is in one."""
    return [Path(names)] if names and is_file(names) else []


def table_file(source: str | Path | None) -> list[Path]:
    """Find the file that an option names, perhaps as FILE:COLUMNS. Columns of obs are in no file."""
    path = with_columns(source)[0] if source else ""
    return [Path(path)] if path and is_file(path) else []
