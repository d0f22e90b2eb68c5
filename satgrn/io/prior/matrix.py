"""Adjacency matrices: a gene a row, a gene a column, and a number where they are linked."""

import re

import numpy as np

from satgrn.errors import InputError
from satgrn.io.grid import filled_width, grid_of
from satgrn.io.names import GeneMatcher
from satgrn.io.prior.edge_list import MOST_TITLES, ROWS_SEEN, EdgeList, Ends, stating
from satgrn.io.rows import Row, TextRows
from satgrn.io.table import Table
from satgrn.io.values import is_text, is_value, numbers

AXES = ("rows", "columns")
ROLE = re.compile(
    r"(regulator|source|from|tf|parent|input|kinase)s?|(target|to|regulated|child|output|substrate)s?"
)
AXIS = re.compile(r"(rows?)|(col|column)s?")


def matrix_start(table: Table, genes: GeneMatcher | None) -> int | None:
    """The row of the header, if it names the genes of the first column or of the data, above numbers."""
    rows, width = table.rows, len(table.rows[-1])
    wide = (at for at, row in enumerate(rows[:MOST_TITLES]) if filled_width(row) >= width - 1)
    start = next(wide, len(rows))
    seen = rows[start + 1 :][:ROWS_SEEN]
    if width < 3 or not seen or any(is_text(seen.column(at)) for at in range(1, min(width, 20))):
        return None
    across, down = rows[start][1 - width :], set(rows[start + 1 :].column(0))
    if _lacks_row_names(rows[start], rows[start + 1 :]):
        return start
    named = sum(name in down or bool(genes and genes.find(name)) for name in set(across))
    return start if len(down) == len(rows) - start - 1 and (named > 1 or (named and width > 6)) else None


def _lacks_row_names(header: Row, rows: TextRows) -> bool:
    """A square of numbers under names has its rows in the order of its columns."""
    square = len(rows) == len(header) == rows.widths.min() and all(header)
    return (
        bool(square)
        and not is_text(rows.column(0))
        and not any(map(is_value, header))
        and "0" in rows.column(0)
    )


def matrix_edges(table: Table, ends: Ends) -> EdgeList:
    grid = grid_of(table)
    unnamed = _lacks_row_names(table.rows[0], table.rows[1:])
    cells = grid if unnamed else grid.without([0])
    values = np.nan_to_num(numbers(cells, minus=-1))
    down, across = grid.header if unnamed else grid.columns[0], cells.header
    axis = _source_axis(
        grid.name,
        "" if unnamed else grid.header[0],
        down == across and np.array_equal(values, values.T),
        ends,
    )
    places = np.argwhere(values != 0).tolist()
    pairs = ((down[row], across[column])[:: 1 if axis == "rows" else -1] for row, column in places)
    rows = TextRows.of(
        (*pair, f"{value:.12g}") for pair, value in zip(pairs, values[values != 0].tolist(), strict=True)
    )
    flat = Table(table.name, rows, grid.row_numbers[[row for row, _ in places]])
    details = {"entries": ("the entries", rows.column(2))}
    return EdgeList(flat, rows.column(0), rows.column(1), details, taken=(f"the {axis} as the regulators",))


def _source_axis(name: str, corner: str, symmetric: bool, ends: Ends) -> str:
    if any(ends):
        said = {ends.source, {"rows": "columns", "columns": "rows"}.get(ends.target, ends.target)} - {""}
        if len(said) == 1 and said <= set(AXES):
            return said.pop()
    elif shown := _axis_in(corner):
        return shown
    elif symmetric:
        return "rows"
    raise InputError(
        f"{name} is an adjacency matrix, and does not show which way its edges run. Say where the "
        f"regulators are with {stating('source', 'rows')} or {stating('source', 'columns')}."
    )


def _axis_in(corner: str) -> str | None:
    """Where a corner such as `TF`, `target/source` or `rows: targets` puts the regulators."""
    corner = corner[:200].lower()
    words = list(re.finditer(r"[a-z]+", corner))
    roles = [(bool(found[1]), word.start()) for word in words if (found := ROLE.fullmatch(word[0]))]
    in_rows = [bool(found[1]) for word in words if (found := AXIS.fullmatch(word[0]))]
    if len({regulating for regulating, _ in roles}) != max(1, len(roles)) or len(in_rows) not in (
        0,
        len(roles),
    ):
        return None
    # The first word goes with the first axis that is named. Without one, a slash has the rows on its left.
    regulating, place = roles[0]
    of_rows = in_rows[0] if in_rows else not re.search(r"[/\\]", corner[:place])
    return AXES[regulating != of_rows]
