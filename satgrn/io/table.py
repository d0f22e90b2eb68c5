"""Cells of text from a delimited file, a workbook or a data frame, each with its place."""

import csv
import gc
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from io import BytesIO, TextIOWrapper
from typing import Protocol, TypeVar

import numpy as np

from satgrn.errors import InputError
from satgrn.io.delimiter import delimiter_of
from satgrn.io.files import PathLike, decoded, extension, read_bytes
from satgrn.io.limits import check_cells
from satgrn.io.regex import deferred
from satgrn.io.rows import Row, TextRows
from satgrn.model import Ints

WORKBOOK_MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
GEO_MARK = deferred(r"^!(series|sample|dataset)_", re.IGNORECASE | re.MULTILINE)
SPREADSHEET_ERROR = deferred(r"#(N/A|[A-Z/0]+[!?])")


class Frame(Protocol):
    """A pandas DataFrame."""

    def to_csv(self) -> str: ...


TableSource = PathLike | Frame
Source = TypeVar("Source", bound=TableSource)


@dataclass(frozen=True)
class Table:
    """`numbers` are the rows' numbers in the file. Blank rows and comments are gone, and
    `breaks` holds the numbers of the rows that followed a blank one."""

    name: str
    rows: TextRows
    numbers: Ints
    breaks: frozenset[int] = frozenset()
    comment: Row = ()
    """The last `#` line above the rows, without the mark, since some programs put the header there."""
    hollow: tuple[int, ...] = ()
    """The numbers of the rows that have delimiters but nothing between them. They are not in `rows`."""
    from_workbook: bool = False

    def place(self, row: int) -> str:
        return f"{self.name}, row {self.numbers[row]}"

    def below(self, row: int) -> "Table":
        """The table from this row on."""
        return replace(self, rows=self.rows[row:], numbers=self.numbers[row:], comment=())

    def above(self, row: int) -> "Table":
        """The table up to this row."""
        return replace(self, rows=self.rows[:row], numbers=self.numbers[:row])

    def under_comment(self) -> "Table":
        """The table with its `comment` as the first row."""
        return replace(
            self, rows=self.rows.after(self.comment), numbers=np.append(self.numbers[0] - 1, self.numbers)
        )


@contextmanager
def collector_paused() -> Iterator[None]:
    """Rows form no cycles, and scanning millions of them for some would add half to the time."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


def is_annotated(source: object) -> bool:
    """Whether it is an AnnData, or the path of one."""
    if isinstance(source, str | os.PathLike):
        return extension(source) in (".h5ad", ".zarr")
    return hasattr(source, "obs_names")


def with_columns(source: Source) -> tuple[Source | str, str]:
    """Split `FILE:COLUMNS` into the file and the columns, which are empty if it names none."""
    if isinstance(source, str | os.PathLike) and not os.path.exists(source):
        text = str(source)
        for colon in re.finditer(":", text):
            if os.path.isfile(text[: colon.start()]):
                return text[: colon.start()], text[colon.end() :]
    return source, ""


def names_a_table(given: object) -> bool:
    """Whether an option gives a table, perhaps as `FILE:COLUMNS`, and not just the name of a column."""
    if isinstance(given, str | os.PathLike):
        return extension(with_columns(given)[0]) in (".csv", ".tsv", ".txt", ".xlsx", ".xls", ".ods")
    return hasattr(given, "to_csv")


def read_table(source: TableSource, sheet: str | None = None) -> Table:
    if not isinstance(source, str | os.PathLike):
        if not hasattr(source, "to_csv"):
            raise InputError(f"Give a path or a pandas DataFrame, not a {type(source).__name__}.")
        return _delimited("the data frame", source.to_csv(), ",")
    return parse_table(read_bytes(source), os.fspath(source), sheet)


def parse_table(content: bytes, name: str, sheet: str | None = None) -> Table:
    if content.startswith(WORKBOOK_MARKS):
        from satgrn.io.workbook import sheet_cells

        return replace(_table(name, TextRows.of(sheet_cells(content, name, sheet))), from_workbook=True)
    text = decoded(content, name)
    if GEO_MARK.search(text, 0, 10_000):
        text = re.sub(r"(?m)^[!^].*", "#", text)
    return _delimited(name, text, delimiter_of(text, name))


def _delimited(name: str, text: str, delimiter: str) -> Table:
    check_cells(text.count(delimiter) + text.count("\n"), name)
    if "#" in text:
        # A quotation mark in a comment must not open a cell.
        text = re.sub(r"(?m)^#.*", lambda comment: comment[0].replace('"', ""), text)
    if '"' not in text and delimiter != " ":
        return _table(name, TextRows.split(text, delimiter))
    lines = TextIOWrapper(BytesIO(text.encode(errors="replace")), "utf-8")
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    try:
        return _table(name, TextRows.of(reader))
    except csv.Error as error:
        raise InputError(f"{name}, row {reader.line_num}: {error}. Is a quotation mark left open?") from None


def _table(name: str, records: TextRows) -> Table:
    kept = np.ones(len(records), dtype=bool)
    blank: list[int] = []
    hollow: list[int] = []
    comment: Row = ()
    skipped = 0
    # Only a row whose first cell is empty or starts with `#` needs a look.
    for at in records.sorting_before("$"):
        row = records[at]
        if not any(row):
            (hollow if len(row) > 1 else blank).append(at + 1)
        elif row[0][:1] != "#" or SPREADSHEET_ERROR.fullmatch(row[0]):
            continue
        elif skipped == at:
            first = row[0].lstrip("# ")
            comment = (first, *row[1:]) if first else row[1:]
        kept[at] = False
        skipped += 1
    numbers = np.flatnonzero(kept) + 1
    if not len(numbers):
        raise InputError(f"{name} holds no rows of data.")
    following = np.searchsorted(numbers, blank)
    breaks = frozenset(numbers[following[following < len(numbers)]].tolist())
    return Table(name, records[kept], numbers, breaks, comment, tuple(hollow))
