"""Small tables whose columns are known by their headers."""

import difflib
import os
from collections.abc import Collection, Iterator

from satgrn.errors import InputError
from satgrn.io.names import from_cell, keyword
from satgrn.io.table import Table, TableSource, read_table
from satgrn.io.titles import MOST_TITLES

NEAR = 0.79
"""The likeness from which a header is a slip. Two swapped letters in five leave 0.8."""


def headed(source: TableSource, columns: Collection[str]) -> Table | None:
    """Return the table from its header on, which is the first row with any of the `columns`."""
    table = read_table(source)
    if set(map(keyword, table.comment)) & set(columns):
        table = table.under_comment()
    rows = enumerate(table.rows[:MOST_TITLES])
    first = next((at for at, row in rows if set(map(keyword, row)) & set(columns)), None)
    return None if first is None or first + 1 == len(table.rows) else table.below(first)


def source_name(source: TableSource) -> str:
    return os.fspath(source) if isinstance(source, str | os.PathLike) else "The data frame"


def header_of(table: Table) -> list[str]:
    return list(map(keyword, table.rows[0]))


def records(table: Table, columns: Collection[str], advice: str) -> Iterator[tuple[str, dict[str, str]]]:
    """Yield each row's place, and its cells by column. The `advice` is for a row that is too long.

    Other columns than these `columns` may be there, such as notes.
    """
    header = header_of(table)
    _check_spelling(table, columns)
    for at, row in enumerate(table.rows[1:], 1):
        if len(header) == 1:  # With one column, what looks like a delimiter belongs to the cell.
            row = (",".join(filter(None, row)),)
        if any(row[len(header) :]):
            raise InputError(f"{table.place(at)} has more cells than the header. {advice}")
        yield table.place(at), dict(zip(header, map(from_cell, row), strict=False))


def _check_spelling(table: Table, columns: Collection[str]) -> None:
    """An optional column that is passed over would change what each row means."""
    header = header_of(table)
    absent = [name for name in columns if name not in header]
    for key, written in zip(header, table.rows[0], strict=True):
        if key not in columns and (near := difflib.get_close_matches(key, absent, 1, NEAR)):
            raise InputError(f"{table.place(0)}: there is no column {written!r}. Did you mean `{near[0]}`?")
