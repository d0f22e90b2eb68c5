"""One file's measurements, before they are put in order."""

from dataclasses import dataclass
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


def labels_of(grid: Grid, roles: Roles) -> list[Label]:
    """A label a row. An empty series cell repeats the one above, as under a merged cell."""

    def cell(role: Role, row: int) -> str | None:
        return grid.columns[roles[role][0]][row] if roles[role] else None

    labels = []
    parts = [""] * len(roles["series"])
    for row, number in enumerate(grid.row_numbers):
        parts = [grid.columns[at][row] or above for at, above in zip(roles["series"], parts, strict=True)]
        series = from_cell(" ".join(parts).strip()) if parts else None
        held = from_cell(cell("perturbation", row) or "")
        labels.append(
            Label(
                grid.row_place(row),
                cell("sample", row),
                series,
                cell("time", row),
                held,
                number in grid.breaks,
            )
        )
    return labels
