"""One file's measurements, before they are put in order."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

from satgrn.io.grid import Grid
from satgrn.io.names import from_cell
from satgrn.io.series.roles import Role, Roles
from satgrn.model import Floats


class Label(NamedTuple):
    """What the file says about one sample. None stands for a column that is not there."""

    place: str
    sample: str | None = None
    series: str | None = None
    time: str | None = None
    perturbation: str = ""
    after_break: bool = False
    file: int = 0


@dataclass(frozen=True)
class Samples:
    """`values` is sample x gene. `binary` is whether all of them are 0, 1 or unknown."""

    name: str
    genes: tuple[str, ...]
    values: Floats
    labels: list[Label]
    binary: bool
    notes: tuple[str, ...] = ()


def label_columns(grid: Grid, roles: Roles) -> list[Sequence[str | None]]:
    """Each row's sample, series, time and perturbation."""

    def column(role: Role) -> Sequence[str | None]:
        return grid.columns[roles[role][0]] if roles[role] else [None] * len(grid.row_numbers)

    parts = [accumulate(grid.columns[at], _filled_down) for at in roles["series"]]
    series = list(map(" ".join, zip(*parts, strict=True))) or column("series")
    return [column("sample"), series, column("time"), column("perturbation")]


def _filled_down(above: str, cell: str) -> str:
    """An empty series cell repeats the one above, as under a merged cell."""
    return cell or above


def label_of(grid: Grid, row: int, cells: Sequence[str | None]) -> Label:
    """`cells` are the row's entries in `label_columns`."""
    sample, series, time, held = cells
    name = series and from_cell(series.strip())
    return Label(
        grid.row_place(row), sample, name, time, from_cell(held or ""), grid.row_numbers[row] in grid.breaks
    )


def labels_of(grid: Grid, roles: Roles) -> list[Label]:
    return [label_of(grid, *each) for each in enumerate(zip(*label_columns(grid, roles), strict=True))]
