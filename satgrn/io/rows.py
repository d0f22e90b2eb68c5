"""Rows of text cells, stored flat so that millions of them are cheap and a column is one slice."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import overload

import numpy as np
from numpy.typing import NDArray

from satgrn.model import Flags, Ints

Row = tuple[str, ...]

ROWS_PER_CHUNK = 2000


class Rows(Sequence[Row]):
    """A slice, a mask or an array of positions gives a view of the same cells."""

    def __init__(self, cells: NDArray[np.object_], starts: Ints, widths: Ints) -> None:
        """The last of the `cells` is empty, and stands for those that a short row lacks."""
        self._cells, self._starts, self.widths = cells, starts, widths

    @classmethod
    def of(cls, records: Iterable[Sequence[str]]) -> "Rows":
        """The records, without the spaces around their cells."""
        cells: list[str] = []
        counts: list[int] = []
        remaining = iter(records)
        while chunk := list(islice(remaining, ROWS_PER_CHUNK)):
            counts += map(len, chunk)
            texts = list(map(str.strip, chain.from_iterable(chunk)))
            # A long table repeats its labels in every row, so equal cells share one string.
            shared: dict[str, str] = {}
            cells += map(shared.setdefault, texts, texts) if len(chunk[-1]) < 16 else texts
        cells.append("")
        widths = np.array(counts, dtype=np.int64)
        return cls(np.fromiter(cells, dtype=object, count=len(cells)), np.cumsum(widths) - widths, widths)

    def __len__(self) -> int:
        return len(self._starts)

    @overload
    def __getitem__(self, at: int) -> Row: ...
    @overload
    def __getitem__(self, at: slice | Ints | Flags) -> "Rows": ...
    def __getitem__(self, at: int | slice | Ints | Flags) -> "Row | Rows":
        if isinstance(at, slice | np.ndarray):
            return Rows(self._cells, self._starts[at], self.widths[at])
        start = self._starts[at]
        return tuple(self._cells[start : start + self.widths[at]].tolist())

    def __iter__(self) -> Iterator[Row]:
        return map(self.__getitem__, range(len(self)))

    def column(self, at: int) -> Row:
        return tuple(self._column(at).tolist())

    def sorting_before(self, text: str) -> Ints:
        """The positions of the rows whose first cell sorts before the text."""
        return np.flatnonzero(self._column(0) < text)

    def equal_to(self, row: Row) -> Flags:
        equal = np.asarray(self._column(0) == row[0])
        equal[equal] = [each == row for each in self[equal]]
        return equal

    def after(self, row: Row) -> "Rows":
        """These rows with one more in front."""
        cells = np.concatenate([np.array(row, dtype=object), self._cells])
        return Rows(cells, np.append(0, self._starts + len(row)), np.append(len(row), self.widths))

    def _column(self, at: int) -> NDArray[np.object_]:
        return np.asarray(self._cells[np.where(at < self.widths, self._starts + at, -1)])
