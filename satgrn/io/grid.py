"""A rectangular table under a header, which can be turned round and still name each cell's place."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from satgrn.errors import InputError
from satgrn.io.limits import check_cells
from satgrn.io.rows import Row
from satgrn.io.table import Table
from satgrn.model import Ints
from satgrn.text import counted


@dataclass(frozen=True)
class Grid:
    """`columns` hold the cells under the `header`. The numbers are the file's own, from 1."""

    name: str
    header: Row
    columns: Sequence[Row]
    row_numbers: Ints
    column_numbers: Ints
    header_number: int
    breaks: frozenset[int] = frozenset()
    turned: bool = False

    def row_place(self, row: int) -> str:
        return f"{self.name}, {'column' if self.turned else 'row'} {self.row_numbers[row]}"

    def place(self, row: int, column: int) -> str:
        numbers = self.row_numbers[row], self.column_numbers[column]
        down, across = numbers[::-1] if self.turned else numbers
        return f"{self.name}, row {down}, column {across} ({self.header[column]})"

    def column_place(self, column: int) -> str:
        return f"{self.name}, {'row' if self.turned else 'column'} {self.column_numbers[column]}"

    def title(self, column: int) -> str:
        """What an option calls the column: its header, or else its number."""
        name = self.header[column]
        return name if name and self.header.count(name) == 1 else str(self.column_numbers[column])

    def only(self, columns: Iterable[int]) -> "Grid":
        kept = list(columns)
        return replace(
            self,
            header=tuple(self.header[at] for at in kept),
            columns=[self.columns[at] for at in kept],
            column_numbers=self.column_numbers[kept],
        )

    def without(self, columns: Iterable[int]) -> "Grid":
        dropped = set(columns)
        return self.only(at for at in range(len(self.header)) if at not in dropped) if dropped else self

    def without_rows(self, rows: Iterable[int]) -> "Grid":
        kept = np.ones(len(self.row_numbers), dtype=bool)
        kept[list(rows)] = False
        if kept.all():
            return self
        flags = kept.tolist()
        columns = [tuple(compress(cells, flags)) for cells in self.columns]
        return replace(self, columns=columns, row_numbers=self.row_numbers[kept])

    def with_column(self, at: int, name: str, cells: Row) -> "Grid":
        """The grid with one column replaced."""
        return replace(
            self,
            header=(*self.header[:at], name, *self.header[at + 1 :]),
            columns=[*self.columns[:at], cells, *self.columns[at + 1 :]],
        )

    def with_empty_rows(self, numbers: Iterable[int]) -> "Grid":
        """The grid with these rows put back, if they lie between its header and its last row."""
        added = [number for number in numbers if self.header_number < number < self.row_numbers[-1]]
        every = [*self.row_numbers, *added]
        check_cells(len(every) * len(self.columns), self.name)
        order = sorted(range(len(every)), key=every.__getitem__)
        padded = (cells + ("",) * len(added) for cells in self.columns)
        columns = [tuple(cells[at] for at in order) for cells in padded] if added else self.columns
        return replace(self, columns=columns, row_numbers=np.sort(every))

    def turn(self) -> "Grid":
        """The first column becomes the header."""
        if len(self.columns) < 2:
            raise InputError(
                f"{self.name} has no column of values. Give a header, and a number in each cell."
            )
        return Grid(
            self.name,
            header=(self.header[0], *self.columns[0]),
            columns=[self.header[1:], *zip(*self.columns[1:], strict=True)],
            row_numbers=self.column_numbers[1:],
            column_numbers=np.append(self.header_number, self.row_numbers),
            header_number=int(self.column_numbers[0]),
            turned=not self.turned,
        )


def filled_width(row: Row) -> int:
    width = len(row)
    while width and not row[width - 1]:
        width -= 1
    return width


def grid_of(table: Table) -> Grid:
    """The table's first row is the header. Empty columns and repeats of the header are dropped."""
    header = table.rows[0]
    kept = ~table.rows.equal_to(header)
    rows, numbers = table.rows[kept], table.numbers[kept]
    if not rows:
        raise InputError(f"{table.name} has a header but no rows under it.")
    width = filled_width(header)
    # R leaves out the header of its column of row names.
    short = bool(rows.widths.min() > len(header)) and any(rows.column(width))
    header = ("",) * short + header[:width]
    for at in np.flatnonzero(rows.widths != len(header)).tolist():
        if len(row := rows[at]) < len(header) or any(row[len(header) :]):
            raise InputError(
                f"{table.name}, row {numbers[at]} has {counted(len(row), 'cell')}, but the header in row "
                f"{table.numbers[0]} has {len(header)}. Give every row one cell a column, and leave an "
                "unknown value empty."
            )
    columns = list(map(rows.column, range(len(header))))
    places = np.arange(1, len(header) + 1)
    grid = Grid(table.name, header, columns, numbers, places, int(table.numbers[0]), table.breaks)
    return grid.only(at for at, name in enumerate(header) if name or any(columns[at]))
