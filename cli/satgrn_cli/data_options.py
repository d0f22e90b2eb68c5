"""The DATA argument, and the options that say how it is read."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated, Any

import typer

from satgrn.io import read_series
from satgrn.io.gene_lists import is_file
from satgrn.io.series.binarize import Method
from satgrn.io.series.header import GenesIn
from satgrn.io.series.merging import Merge
from satgrn.io.values import Decimal
from satgrn.model import Dataset
from satgrn_cli.terminal import note


def _option(text: str, **more: Any) -> Any:
    return typer.Option(help=text, rich_help_panel="Reading the data", show_default=False, **more)


@dataclass(frozen=True)
class DataOptions:
    data: Annotated[
        list[Path],
        typer.Argument(help="Time series: text tables or workbooks.", metavar="DATA...", show_default=False),
    ]
    genes: Annotated[
        str | None, _option("Keep only these genes: A,B,C or a file of names.", metavar="LIST")
    ] = None
    top_variable: Annotated[
        int | None, _option("Keep the N genes with the highest variance.", metavar="N")
    ] = None
    samples: Annotated[
        Path | None,
        _option("A table that gives each sample its series, time and perturbation.", metavar="SHEET"),
    ] = None
    merge: Annotated[Merge | None, _option("Combine replicates of a time point, and probes of a gene.")] = (
        None
    )
    binarize: Annotated[Method | None, _option("How to find each gene's threshold. Default: otsu.")] = None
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
    genes_in: Annotated[GenesIn | None, _option("Which way round the table lies, if it does not show.")] = (
        None
    )
    decimal: Annotated[Decimal | None, _option("The decimal mark, if the numbers do not show it.")] = None
    sheet: Annotated[str | None, _option("The workbook's sheet, if several hold tables.", metavar="NAME")] = (
        None
    )

    @property
    def inputs(self) -> list[Path]:
        """Every file that is read."""
        return [*self.data, *filter(None, [self.samples]), *list_file(self.genes)]

    def load(self) -> Dataset:
        """Read the series, and say how."""
        options = asdict(self)
        data = read_series(options.pop("data"), **options)
        note(*data.notes)
        return data


def list_file(names: str | None) -> list[Path]:
    """The file that a list of genes is in, if it is in one."""
    return [Path(names)] if names and is_file(names) else []
