"""Finding a series table's header under its titles, and which way round the table lies."""

from itertools import pairwise
from typing import Literal

from satgrn.errors import InputError
from satgrn.io.grid import Grid, filled_width, grid_of
from satgrn.io.names import keyword
from satgrn.io.series.roles import role
from satgrn.io.series.times import HOLDS_TIME, is_time, numbered
from satgrn.io.table import Row, Table
from satgrn.io.values import is_text, is_value
from satgrn.text import option

GenesIn = Literal["rows", "columns"]

MOST_TITLES = 20
SAMPLE_STEMS = ("v", "s", "sample", "array", "state")


def series_grid(table: Table) -> Grid:
    """The table from its header to its last row of data."""
    rows = table.rows
    widths = sorted(map(filled_width, rows[len(rows) // 2 :][:200]))
    width = widths[len(widths) // 2]
    if any(map(role, table.comment[:3])) and len(table.comment) == len(rows[0]) and not is_text(rows[0]):
        return grid_of(table.under_comment())
    head = rows[:MOST_TITLES]
    for at, (row, following) in enumerate(pairwise(head)):
        if _names_roles(row) and width <= filled_width(row) <= len(following) and not _names_roles(following):
            return grid_of(table.below(at))
        if len(row) == len(following) and filled_width(row) >= width and not is_text(row[1:]):
            break
    first = 0
    while first < len(head) - 2 and _is_title(rows[first], rows[first + 1], width):
        first += 1
    return grid_of(table.below(first))


def _names_roles(row: Row) -> bool:
    return any(map(role, row[:3])) and not any(map(is_value, row[:3]))


def _is_title(row: Row, following: Row, width: int) -> bool:
    """`width` is that of a usual row. R's header lacks one cell of it."""
    filled = filled_width(row)
    if filled < width - 1 or (sum(map(bool, row)) == 1 and filled_width(following) > 2):
        return True
    if filled < width and (not following[0] or role(following[0]) == "gene"):
        return True
    words = not any(map(is_value, following)) and is_text(following[1:] or following)
    prose = " " in "".join(row) and " " not in "".join(following)
    return words and (prose or filled != filled_width(following))


def genes_in_rows(grid: Grid, sample_names: frozenset[str] = frozenset()) -> bool:
    """`sample_names` are those of the sample sheet, which settle the matter."""
    corner, across, down = grid.header[0], grid.header[1:], grid.columns[0]
    if not across or sample_names.intersection(down):
        return False
    if role(corner) == "gene" or sample_names.intersection(across):
        return True
    if role(corner) in ("time", "series", "sample", "perturbation") or corner == "t":
        labelled = "time" in map(role, down[:3]) or (
            role(corner) not in ("series", "perturbation") and _likeness(across) > _likeness(down)
        )
        return labelled and is_text(down) and "time" not in map(role, across)
    if {"time", "series"} & set(map(role, across)) or (corner and not is_text(down)):
        return False
    if _is_index(down) and down[0] not in ("0", "1") and max(map(len, down)) > 2 and _likeness(across):
        return True  # Entrez ids
    vague = _is_index(down) and (_likeness(across) == 1 or min(map(len, down)) > 2)
    if vague or _likeness(down) >= _likeness(across) > 0:
        raise InputError(
            f"{grid.name}: both the header ({across[0]}, ...) and the first column ({down[0]}, ...) could "
            f"name the time points. Say where the genes are with {option('genes_in', 'rows')} or "
            f"{option('genes_in', 'columns')}."
        )
    repeats = bool(corner) and 2 * len(set(down)) <= len(down) and not _likeness(across)
    return _likeness(down) <= _likeness(across) and not repeats


def without_index(grid: Grid) -> Grid:
    """Drops the row numbers that R and pandas write in front of a column of names."""
    numbered_rows = len(grid.header) > 2 and not grid.header[0] and _is_index(grid.columns[0])
    if numbered_rows and (role(grid.header[1]) or is_text(grid.columns[1])):
        return grid.only(range(1, len(grid.header)))
    return grid


def _is_index(cells: Row) -> bool:
    return all(map(str.isdecimal, cells))


def _likeness(labels: Row) -> int:
    """How much the labels look like time points: 2 for times, 1 for numbered samples, else 0."""
    labels = labels[:500]
    if all(is_time(label) or HOLDS_TIME.search(label) for label in labels):
        return 2
    return int(bool(numbered(labels)) and keyword(labels[0]).rstrip("0123456789") in SAMPLE_STEMS)
