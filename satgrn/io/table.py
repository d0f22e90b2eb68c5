"""Cells of text from a delimited file, a workbook or a data frame, each with its place."""

import csv
import gc
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from io import BytesIO, TextIOWrapper
from itertools import islice
from typing import Protocol

from satgrn.errors import InputError
from satgrn.io.files import PathLike, decoded, read_bytes
from satgrn.io.limits import check_cells

Row = tuple[str, ...]

WORKBOOK_MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
SPREADSHEET_ERROR = re.compile(r"#(N/A|[A-Z/0]+[!?])")
SAMPLE_LINES, SAMPLE_CHARACTERS = 40, 20_000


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
    return _delimited(name, text, _delimiter(text))


def _delimiter(text: str) -> str:
    lines = (found[0] for found in re.finditer(r"^[^#\n].*", text, re.MULTILINE))
    head = [line[:SAMPLE_CHARACTERS].strip(" ") for line in islice(lines, SAMPLE_LINES)]
    # The first lines may be titles, in prose.
    body = head[len(head) // 2 :] if len(head) > 3 else head[-2:]
    seen = [mark for mark in "\t;, " if 2 * sum(mark in line for line in body) >= len(body)]
    if len(seen) < 2 or "\t" in seen:
        return seen[0] if seen else ","
    # Decimal commas split the rows evenly too, but only the delimiter splits the header like them.
    even = {mark: _most_alike(head, mark) for mark in seen}
    tied = [mark for mark in seen if even[mark] == max(even.values())]
    if len(tied) == 1:
        return tied[0]
    # Loading the detector takes longer than solving a small problem, so only a real choice pays for it.
    from clevercsv import Detector

    dialect = Detector().detect("\n".join(head)[:SAMPLE_CHARACTERS], delimiters=tied)
    return str((dialect and dialect.delimiter) or tied[0])


def _most_alike(lines: list[str], delimiter: str) -> int:
    """The most lines that have the same number of cells."""
    widths = Counter(
        len(next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))) for line in lines
    )
    return max((count for width, count in widths.items() if width > 1), default=0)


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
    numbers, breaks = [], set()
    comment: Row = ()
    after_blank = False
    for number, record in enumerate(records, 1):
        row = tuple(map(str.strip, record))
        if not any(row):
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
    return Table(name, rows, numbers, frozenset(breaks), comment)
