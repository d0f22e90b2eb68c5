"""Cells of text from a delimited file, a workbook or a data frame, each with its place."""

import csv
import gc
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from io import BytesIO, TextIOWrapper
from typing import Protocol

from satgrn.errors import InputError
from satgrn.io.delimiter import delimiter_of
from satgrn.io.files import PathLike, decoded, read_bytes
from satgrn.io.limits import check_cells

Row = tuple[str, ...]

WORKBOOK_MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
SPREADSHEET_ERROR = re.compile(r"#(N/A|[A-Z/0]+[!?])")


class Frame(Protocol):
    """A pandas DataFrame."""

    def to_csv(self) -> str: ...


TableSource = PathLike | Frame


@dataclass(frozen=True)
class Table:
    """`numbers` are the rows' numbers in the file. Blank rows and comments are gone, and
    `breaks` holds the numbers of the rows that followed a blank one."""

    name: str
    rows: list[Row]
    numbers: list[int]
    breaks: frozenset[int]
    comment: Row = ()
    """The last `#` line above the rows, without the mark, since some programs put the header there."""
    hollow: tuple[int, ...] = ()
    """The numbers of the rows that have delimiters but nothing between them. They are not in `rows`."""

    def place(self, row: int) -> str:
        return f"{self.name}, row {self.numbers[row]}"

    def below(self, row: int) -> "Table":
        """The table from this row on."""
        return replace(self, rows=self.rows[row:], numbers=self.numbers[row:], comment=())

    def under_comment(self) -> "Table":
        """The table with its `comment` as the first row."""
        return replace(self, rows=[self.comment, *self.rows], numbers=[self.numbers[0] - 1, *self.numbers])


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


def read_table(source: TableSource, sheet: str | None = None) -> Table:
    if not isinstance(source, str | os.PathLike):
        if not hasattr(source, "to_csv"):
            raise InputError(f"Give a path or a pandas DataFrame, not a {type(source).__name__}.")
        return _delimited("the data frame", source.to_csv(), ",")
    return parse_table(read_bytes(source), os.fspath(source), sheet)


def parse_table(content: bytes, name: str, sheet: str | None = None) -> Table:
    if content.startswith(WORKBOOK_MARKS):
        from satgrn.io.workbook import sheet_cells

        return _table(name, sheet_cells(content, name, sheet))
    text = decoded(content, name)
    return _delimited(name, text, delimiter_of(text, name))


def _delimited(name: str, text: str, delimiter: str) -> Table:
    check_cells(text.count(delimiter) + text.count("\n"), name)
    if "#" in text:
        # A quotation mark in a comment must not open a cell.
        text = re.sub(r"(?m)^#.*", lambda comment: comment[0].replace('"', ""), text)
    lines = TextIOWrapper(BytesIO(text.encode(errors="replace")), "utf-8")
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    try:
        return _table(name, reader)
    except csv.Error as error:
        raise InputError(f"{name}, row {reader.line_num}: {error}. Is a quotation mark left open?") from None


def _table(name: str, records: Iterable[Sequence[str]]) -> Table:
    rows: list[Row] = []
    numbers, breaks, hollow = [], set(), []
    comment: Row = ()
    after_blank = False
    for number, record in enumerate(records, 1):
        row = tuple(map(str.strip, record))
        if not any(row) and len(row) > 1:
            hollow.append(number)
        elif not any(row):
            after_blank = True
        elif row[0][:1] == "#" and not SPREADSHEET_ERROR.fullmatch(row[0]):
            if not rows:
                first = row[0].lstrip("# ")
                comment = (first, *row[1:]) if first else row[1:]
        else:
            rows.append(row)
            numbers.append(number)
            if after_blank:
                breaks.add(number)
            after_blank = False
    if not rows:
        raise InputError(f"{name} holds no rows of data.")
    return Table(name, rows, numbers, frozenset(breaks), comment, tuple(hollow))
