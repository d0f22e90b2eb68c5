"""The options that say how single cells are read."""

from collections.abc import Sequence
from typing import NamedTuple

from satgrn.io.cells.tables import Annotation
from satgrn.io.gene_lists import Names
from satgrn.io.series.scale import ScaleOption
from satgrn.io.series.stated import ColumnNames
from satgrn.io.series.times import TimeUnit
from satgrn.io.values import Decimal


class Asked(NamedTuple):
    """Each field is the option of the same name. A model's genes are `wanted`, however little they vary."""

    pseudotime: Annotation | None
    clusters: Annotation | None
    perturbations: Annotation | None
    control: str | Sequence[str] | None
    gain: bool
    time_column: Annotation | ColumnNames | None
    time_unit: TimeUnit | None
    layer: str | None
    genes: Names | None
    top_variable: int | None
    scale: ScaleOption
    steady_last: bool | None
    sheet: str | None
    decimal: Decimal | None
    wanted: Sequence[str]
