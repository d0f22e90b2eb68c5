"""What the user says about the layout of the tables, where the tables do not show it."""

import shlex
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from satgrn.io.grid import Grid
from satgrn.io.values import Decimal
from satgrn.text import option

GenesIn = Literal["rows", "columns"]
ColumnNames = str | int | Iterable[str | int]
"""Headers or numbers from 1, perhaps joined by commas."""

FILE_ORDER = "none"
"""As `time_column`: the samples are in time order as they stand."""


class Stated(NamedTuple):
    """Each field is the option of the same name. `listed` holds the samples of the sample sheet, and
    `continuous` is whether the values are said to be measurements."""

    header: bool | None = None
    genes_in: GenesIn | None = None
    time_column: ColumnNames = ()
    series_column: ColumnNames = ()
    gene_column: ColumnNames = ()
    value_column: ColumnNames = ()
    ignore_column: ColumnNames = ()
    decimal: Decimal | None = None
    listed: frozenset[str] = frozenset()
    continuous: bool = False

    @property
    def in_file_order(self) -> bool:
        return self.time_column == FILE_ORDER

    def names(self, keyword: str, known: Sequence[str]) -> list[str]:
        """The columns that an option lists. A comma splits unless it is part of a `known` header."""
        given = () if keyword == "time_column" and self.in_file_order else getattr(self, keyword)
        texts = map(str, [given] if isinstance(given, str | int) else given)
        return [name.strip() for text in texts for name in ([text] if text in known else text.split(","))]

    def columns(self, keyword: str, grid: Grid) -> list[int]:
        """Those of an option's columns that the grid has."""
        found = (find_column(name, grid) for name in self.names(keyword, grid.header))
        return list(dict.fromkeys(at for at in found if at is not None))


def find_column(name: str, grid: Grid) -> int | None:
    """By its header, or else its header in another letter case, or else its number."""
    numbers = () if grid.turned else map(str, grid.column_numbers)
    for titles, wanted in (
        (grid.header, name),
        (map(str.casefold, grid.header), name.casefold()),
        (numbers, name),
    ):
        for at, title in enumerate(titles):
            if title == wanted:
                return at
    return None


def naming(keyword: str, *titles: str) -> str:
    """The option that names these columns, ready to be typed."""
    value = ",".join(titles)
    return option(keyword, value, flag=f"{option(keyword)} {shlex.quote(value)}")
