"""A rectangular table under a header, which can be turned round and still name each cell's place."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import compress

from satgrn.errors import InputError
from satgrn.io.limits import check_cells
from satgrn.io.table import Row, Table
from satgrn.text import counted


@dataclass(frozen=True)
class Grid:
    """`columns` hold the cells under the `header`. The numbers are the file's own, from 1."""

    name: str
    header: Row
    columns: Sequence[Row]
    row_numbers: Sequence[int]
    column_numbers: Sequence[int]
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

    def only(self, columns: Iterable[int]) -> "Grid":
        kept = list(columns)
        return replace(
            self,
            header=tuple(self.header[at] for at in kept),
            columns=[self.columns[at] for at in kept],
            column_numbers=[self.column_numbers[at] for at in kept],
        )

    def with_empty_rows(self, numbers: Iterable[int]) -> "Grid":
        """The grid with these rows put back, if they lie between its header and its last row."""
        added = [number for number in numbers if self.header_number < number < self.row_numbers[-1]]
        every = [*self.row_numbers, *added]
        check_cells(len(every) * len(self.columns), self.name)
        order = sorted(range(len(every)), key=every.__getitem__)
        padded = (cells + ("",) * len(added) for cells in self.columns)
        columns = [tuple(cells[at] for at in order) for cells in padded] if added else self.columns
        return replace(self, columns=columns, row_numbers=sorted(every))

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
            column_numbers=[self.header_number, *self.row_numbers],
            header_number=self.column_numbers[0],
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
    kept = [row != header for row in table.rows]
    rows, numbers = list(compress(table.rows, kept)), list(compress(table.numbers, kept))
    if not rows:
        raise InputError(f"{table.name} has a header but no rows under it.")
    width, lengths = filled_width(header), set(map(len, rows))
    # R leaves out the header of its column of row names.
    short = min(lengths) > len(header) and any(row[width] for row in rows)
    header = ("",) * short + header[:width]
    for number, row in zip(numbers, rows, strict=True) if lengths != {len(header)} else ():
        if len(row) < len(header) or any(row[len(header) :]):
            raise InputError(
                f"{table.name}, row {number} has {counted(len(row), 'cell')}, but the header in row "
                f"{table.numbers[0]} has {len(header)}. Give every row one cell a column, and leave an "
                "unknown value empty."
            )
    columns = list(zip(*rows, strict=False))
    grid = Grid(
        table.name, header, columns, numbers, range(1, len(header) + 1), table.numbers[0], table.breaks
    )
    return grid.only(at for at, name in enumerate(header) if name or any(columns[at]))
