"""A table with a row for each cell: from a file, a data frame or an AnnData's `obs`."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from satgrn.errors import InputError
from satgrn.io.cells.matrix import Matrix
from satgrn.io.gene_lists import is_file
from satgrn.io.grid import Grid, grid_of
from satgrn.io.names import from_cell, keyword, r_key
from satgrn.io.rows import Row, TextRows
from satgrn.io.series.header import under_made_header
from satgrn.io.series.patterns import are_whole, repeat
from satgrn.io.series.stated import find_columns, its_columns, naming, no_column
from satgrn.io.table import Table, TableSource, read_table, with_columns
from satgrn.io.titles import below_titles, starts_with_header
from satgrn.io.values import UNKNOWN, is_text, is_value
from satgrn.model import Ints
from satgrn.text import counted, option, some

Annotation = TableSource | Sequence[str]
"""A table, perhaps as `FILE:COLUMNS`; columns of `obs`; the cells in order; or a value for each cell."""

IN_ORDER = "pseudotime"
"""The header of the ranks that stand for a list of cells."""
NAMES = re.compile(r"|cell(s|id|name)?|barcodes?|id|x|index|name|obsnames|unnamed0")
"""The headers of a column of the cells' names."""


class CellTable(NamedTuple):
    """`cells` names each row's cell. It is None if the rows are the matrix's cells, in their order.

    `named` is whether the user chose the columns, and `from_file` whether they could.
    """

    grid: Grid
    cells: Sequence[str] | None
    named: bool = False
    from_file: bool = False

    def choices(self, option_name: str, columns: Sequence[int]) -> str:
        """Name the options that choose one of these columns."""
        titles = [self.grid.title(at) for at in columns]
        if not self.from_file:
            return f"a table of that column alone ({some(titles)})"
        return some([naming(option_name, f"{self.grid.name}:{title}") for title in titles], separator=" or ")

    def places(self, matrix: Matrix, notes: list[str]) -> Ints:
        """Find each row's cell in the matrix, or -1."""
        if self.cells is None:
            return self._in_order(matrix, notes)
        if any(name.lower() in UNKNOWN for name in self.cells):
            raise InputError(f"{self.grid.name} gives some cells no name. Its first column must name them.")
        for names, where in ((self.cells, self.grid.name), (matrix.cells, matrix.name)):
            name, count = Counter(names).most_common(1)[0]
            if count > 1:
                raise InputError(f"{where} has the cell {name!r} more than once. Give each its own name.")
        known = {r_key(name): at for at, name in enumerate(matrix.cells)}
        known |= {name: at for at, name in enumerate(matrix.cells)}
        places = np.array([known.get(name, known.get(r_key(name), -1)) for name in self.cells])
        absent = [name for name, at in zip(self.cells, places.tolist(), strict=True) if at < 0]
        if 2 * len(absent) > len(places) and 2 * (places >= 0).sum() < len(matrix.cells):
            raise InputError(
                f"{len(absent):,} of the {len(places):,} cells in {self.grid.name} are not in {matrix.name}. "
                f"The first names {some(absent, 3)}, and the second {some(matrix.cells, 3)}. "
                "Give them the same names."
            )
        unlisted = [matrix.cells[at] for at in np.setdiff1d(range(len(matrix.cells)), places).tolist()]
        parts = [
            f"{counted(len(own), 'cell')} that only {where} has ({some(own, 3)})"
            for own, where in ((unlisted, matrix.name), (absent, self.grid.name))
            if own
        ]
        if parts:
            notes.append(f"Left out {', and '.join(parts)}.")
        return places

    def _in_order(self, matrix: Matrix, notes: list[str]) -> Ints:
        rows = len(self.grid.row_numbers)
        if rows != len(matrix.cells):
            raise InputError(
                f"{self.grid.name} names no cells, and has {counted(rows, 'row')} for the "
                f"{counted(len(matrix.cells), 'cell')} of {matrix.name}. Add a first column with their names."
            )
        if self.from_file:
            notes.append(f"{self.grid.name} names no cells, so its rows were taken in the matrix's order.")
        return np.arange(rows)


def cell_table(given: Annotation, obs: Any, name: str) -> CellTable:
    """Read what the option of this `name` gives. `obs` is None unless the matrix is an AnnData."""
    source: Any = given
    if hasattr(given, "to_frame") and not hasattr(given, "columns"):
        source = given.to_frame(getattr(given, "name", None) or name)
    if hasattr(source, "to_csv"):
        return _with_names(grid_of(read_table(source)))
    if obs is not None and (asked := _columns_of_obs(source, obs, name)):
        grid = grid_of(read_table(obs[asked].reset_index(drop=True))).without([0])
        return CellTable(replace(grid, name=f"the column {some(list(map(str, asked)))}"), None, named=True)
    if not isinstance(source, str | os.PathLike):
        return _listed(np.asarray(source), name)
    path, columns = with_columns(source)
    table = below_titles(read_table(path))
    if table.rows.widths.max() == 1:
        found = _one_column(table)
    elif starts_with_header(table):
        found = _with_names(grid_of(table), columns, name)
    else:
        found = _with_names(under_made_header(table), columns, name)
        if found.cells is None:
            # One column with decimal commas looks the same.
            raise InputError(
                f"{table.name} has no header, and names no cells. Add a first column of their names."
            )
    return found._replace(from_file=True)


def _columns_of_obs(given: Any, obs: Any, name: str) -> list[Any]:
    """Find the columns of `obs` that an option names. There are none if it gives a file or a list."""
    columns = {str(column): column for column in obs.columns}
    if not isinstance(given, str | os.PathLike):
        absent = [each for each in given if not (isinstance(each, str) and each in columns)]
        if absent and len(absent) < len(given) <= len(columns):
            raise InputError(f"{option(name)}: {absent[0]!r} is no column of obs ({some([*columns], 12)}).")
        return [] if absent else [columns[each] for each in given]
    text = os.fspath(given)
    asked = [text] if text in columns else [part.strip() for part in text.split(",")]
    missing = [each for each in asked if each not in columns]
    if not missing:
        return [columns[each] for each in asked]
    if is_file(given) or with_columns(text)[1]:
        return []
    raise InputError(
        f"{option(name)}: {missing[0]!r} is no file, and no column of obs ({some([*columns], 12)})."
    )


def _listed(values: np.ndarray, name: str) -> CellTable:
    """Take a list or an array: the cells in order, or a value for each cell."""
    if not values.size:
        raise InputError(f"{option(name)} names no cell.")
    rows = values.reshape(len(values), -1).astype(str).tolist()
    header = [f"{name}{at}" for at in range(len(rows[0]))]
    grid = grid_of(Table(f"the {name}", TextRows.of([header, *rows]), np.arange(len(rows) + 1)))
    return _with_names(grid) if len(header) == 1 else CellTable(grid, None)


def _one_column(table: Table) -> CellTable:
    """Take a file of one column: the cells in order, or a value for each cell."""
    first, *rest = table.rows.column(0)
    if not rest:
        raise InputError(f"{table.name} has only one row. Give a row for each cell.")
    if not is_text(rest):
        headed = not is_value(first) and first.lower() not in (*UNKNOWN, "inf")
    elif repeat(tuple(rest)):
        headed = first not in rest
    else:
        headed = bool(NAMES.fullmatch(keyword(first)))
    return _with_names(grid_of(table) if headed else under_made_header(table))


def _with_names(grid: Grid, asked: str = "", option_name: str = "") -> CellTable:
    """Take the cells' names out of the table, and keep the other columns or the `asked` ones."""
    chosen = _asked_columns(grid, asked, option_name) if asked else []
    at = _name_column(grid, chosen)
    if at is None:
        return CellTable(grid.only(chosen) if chosen else grid, None, bool(chosen))
    cells = list(map(from_cell, grid.columns[at]))
    if chosen:
        return CellTable(grid.only(chosen), cells, named=True)
    # A first column of row numbers says nothing.
    rest = grid.without([at, 0] if _heads_names(grid.header[0]) else [at])
    if rest.header:
        return CellTable(rest, cells)
    ranks: Row = tuple(map(str, range(len(cells))))
    return CellTable(replace(grid.only([at]), header=(IN_ORDER,), columns=[ranks]), cells)


def _asked_columns(grid: Grid, asked: str, option_name: str) -> list[int]:
    names = [asked] if asked in grid.header else [name.strip() for name in asked.split(",")]
    for name in names:
        if not find_columns(name, grid):
            raise InputError(f"{no_column(name, grid, option_name)} {its_columns(grid)}")
    return [find_columns(name, grid)[0] for name in names]


def _heads_names(header: str) -> bool:
    return bool(NAMES.fullmatch(keyword(header)))


def _name_column(grid: Grid, chosen: Sequence[int]) -> int | None:
    """Find the cells' names: words that differ in every row, or else whole numbers that do."""
    free = [at for at in range(len(grid.header)) if at not in chosen]
    headed = [at for at in free if _heads_names(grid.header[at])]
    for at in (*headed, *free):
        if is_text(grid.columns[at]) and not repeat(grid.columns[at]):
            return at
    for at in (*headed, *free[:1]):
        cells = grid.columns[at]
        mostly_distinct = 2 * len(set(cells)) > len(cells)
        if mostly_distinct and (is_text(cells) or are_whole(cells)):
            return at
    return None
