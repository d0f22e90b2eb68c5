"""One file's measurements, read as its layout says, before they are put in order."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate, count
from typing import NamedTuple

import numpy as np

from satgrn.io.grid import Grid
from satgrn.io.names import from_cell, keyword
from satgrn.io.rows import Row
from satgrn.io.series.columns import Roles
from satgrn.io.series.times import NO_UNIT, added_up, unit_in
from satgrn.io.series.vocabulary import BATCH, CtSign, Role
from satgrn.model import Floats, Ints


class Label(NamedTuple):
    """What the file says about one sample. None stands for a column that is not there.

    `unit` is the one in the header of the times, in seconds.
    """

    place: str
    sample: str | None = None
    series: str | None = None
    time: str | None = None
    perturbation: str = ""
    after_break: bool = False
    file: int = 0
    unit: int = NO_UNIT
    batch: str = ""


@dataclass(frozen=True, eq=False)
class SampleTable:
    """`values` is sample x gene. `binary` is whether all of them are 0, 1 or unknown.

    Each of the `symbols` has another name for each gene. `unlisted` are the samples that the sample sheet
    left out. `ct`, `one_sample`, `panel` and `turnable` are as in the layout, and `own_series` is whether a
    column says outright that its rows are series. A `turned` file has its genes in rows.
    """

    name: str
    genes: tuple[str, ...]
    values: Floats
    labels: list[Label]
    binary: bool
    notes: tuple[str, ...] = ()
    symbols: Sequence[Row] = ()
    unlisted: tuple[str, ...] = ()
    ct: CtSign = None
    one_sample: bool = False
    own_series: bool = False
    panel: bool = False
    turned: bool = False
    turnable: bool = False


class LabelColumns:
    """Each row's sample, series, time and perturbation. A role that no column has is None."""

    def __init__(self, grid: Grid, roles: Roles) -> None:
        def first(role: Role) -> Row | None:
            return grid.columns[roles[role][0]] if roles[role] else None

        named = (grid.columns[at] for at in roles["series"])
        parts = [accumulate(cells, filled_on) if "" in cells else cells for cells in named]
        series = tuple(parts[0] if len(parts) == 1 else map(" ".join, zip(*parts, strict=True))) or None
        times = first("time")
        self._unit = NO_UNIT
        if len(roles["time"]) > 1:
            times = tuple(_added(grid, roles["time"], row) for row in range(len(grid.row_numbers)))
        elif times:
            self._unit = unit_in(grid.header[roles["time"][0]])
        batches = [at for at in (*roles["series"], *roles["remark"]) if keyword(grid.header[at]) == BATCH]
        self._batches = grid.columns[batches[0]] if batches else None
        self._grid = grid
        self._columns = (first("sample"), series, times, first("perturbation"))

    def label(self, row: int) -> Label:
        sample, series, time, held = (cells[row] if cells else None for cells in self._columns)
        name = series and from_cell(series.strip())
        after_break = self._grid.row_numbers[row] in self._grid.breaks
        batch = self._batches[row] if self._batches else ""
        place = self._grid.row_place(row)
        return Label(place, sample, name, time, from_cell(held or ""), after_break, 0, self._unit, batch)

    def labels(self) -> list[Label]:
        return list(map(self.label, range(len(self._grid.row_numbers))))

    def sample_numbers(self) -> Ints:
        """A number for each row, the same where the labels are, counting up in their first order."""
        present = [cells for cells in self._columns if cells]
        return places_of(present[0] if len(present) == 1 else zip(*present, strict=True))


def places_of(keys: Iterable[object]) -> Ints:
    """Each key's place among the distinct keys, in their first order."""
    places: defaultdict[object, int] = defaultdict(count().__next__)
    return np.fromiter(map(places.__getitem__, keys), dtype=np.int64)


def filled_on(before: str, cell: str) -> str:
    """Repeat the label before an empty cell, as within a merged cell."""
    return cell or before


def _added(grid: Grid, columns: Sequence[int], row: int) -> str:
    return added_up([(grid.columns[at][row], grid.header[at]) for at in columns], grid.row_place(row))
