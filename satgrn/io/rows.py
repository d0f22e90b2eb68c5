"""Rows of text cells, stored flat so that millions of them are cheap and a column is one slice."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import chain, islice
from typing import overload

import numpy as np

from satgrn.model import Flags, Ints

Row = tuple[str, ...]
Chunk = tuple[list[int], list[str]]
"""The widths of some rows, and their cells."""

ROWS_PER_CHUNK, CHARACTERS_PER_CHUNK = 1000, 50_000
NARROW = 16


class TextRows(Sequence[Row]):
    """A slice, a mask or an array of positions gives a view of the same cells."""

    def __init__(self, cells: Row, starts: Ints, widths: Ints) -> None:
        """The last of the `cells` is empty, and stands for those that a short row lacks."""
        self._cells, self._starts, self.widths = cells, starts, widths

    @classmethod
    def of(cls, records: Iterable[Sequence[str]]) -> "TextRows":
        """The records, without the spaces around their cells."""
        remaining = iter(records)
        chunks = iter(lambda: list(islice(remaining, ROWS_PER_CHUNK)), [])
        return cls._joined(
            (list(map(len, each)), list(map(str.strip, chain.from_iterable(each)))) for each in chunks
        )

    @classmethod
    def split(cls, text: str, delimiter: str) -> "TextRows":
        """The same for text with no quotation marks. Making no list for each row is quicker."""

        def chunk(block: str) -> Chunk:
            widths = [line.count(delimiter) + 1 for line in block.split("\n")]
            cells = block.replace("\n", delimiter).split(delimiter)
            bare = block.isascii() and not any(space in block for space in " \t\v\f" if space != delimiter)
            return widths, cells if bare else list(map(str.strip, cells))

        return cls._joined(map(chunk, _blocks(text)))

    @classmethod
    def _joined(cls, chunks: Iterable[Chunk]) -> "TextRows":
        counts: list[int] = []

        def cells(chunk: Chunk) -> list[str]:
            counts.extend(chunk[0])
            return _shared(chunk[1], chunk[0][-1])

        flat = tuple(chain(chain.from_iterable(map(cells, chunks)), [""]))
        widths = np.fromiter(counts, dtype=np.int64, count=len(counts))
        return cls(flat, np.cumsum(widths) - widths, widths)

    def __len__(self) -> int:
        return len(self._starts)

    @overload
    def __getitem__(self, at: int) -> Row: ...
    @overload
    def __getitem__(self, at: slice | Ints | Flags) -> "TextRows": ...
    def __getitem__(self, at: int | slice | Ints | Flags) -> "Row | TextRows":
        if isinstance(at, slice | np.ndarray):
            return TextRows(self._cells, self._starts[at], self.widths[at])
        start = self._starts[at]
        return self._cells[start : start + self.widths[at]]

    def __iter__(self) -> Iterator[Row]:
        return map(self.__getitem__, range(len(self)))

    def column(self, at: int) -> Row:
        if at < self._even_width:
            return self._cells[self._starts[0] + at : self._starts[-1] + at + 1 : self._even_width]
        places = np.where(at < self.widths, self._starts + at, -1)
        return tuple(map(self._cells.__getitem__, places.data))

    @cached_property
    def _even_width(self) -> int:
        """The rows' one width if they also follow each other without a gap, and else 0."""
        width = int(self.widths[0]) if len(self) else 0
        return width if (self.widths == width).all() and (np.diff(self._starts) == width).all() else 0

    def sorting_before(self, text: str) -> list[int]:
        """The positions of the rows whose first cell sorts before the text."""
        firsts = self.column(0)
        return (
            [at for at, first in enumerate(firsts) if first < text]
            if min(firsts, default=text) < text
            else []
        )

    def equal_to(self, row: Row) -> Flags:
        equal, firsts, at = np.zeros(len(self), dtype=bool), self.column(0), -1
        with suppress(ValueError):
            while True:
                at = firsts.index(row[0], at + 1)
                equal[at] = self[at] == row
        return equal

    def after(self, row: Row) -> "TextRows":
        """These rows with one more in front."""
        return TextRows(
            row + self._cells, np.append(0, self._starts + len(row)), np.append(len(row), self.widths)
        )


def _blocks(text: str) -> Iterator[str]:
    """Whole lines, few enough at a time to stay in the processor's cache."""
    start = 0
    while (end := text.find("\n", start + CHARACTERS_PER_CHUNK)) > 0:
        yield text[start:end]
        start = end + 1
    yield text[start:].removesuffix("\n")


def _shared(cells: list[str], width: int) -> list[str]:
    """A long table repeats its labels in every row, so equal cells of such a column share one string."""
    for at in range(width if width < NARROW else 0):
        column = cells[at::width]
        if 2 * len(set(column[:256])) <= 256:
            known: dict[str, str] = {}
            cells[at::width] = map(known.setdefault, column, column)
    return cells
