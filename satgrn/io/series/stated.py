"""What the user says about the layout of the tables, where the tables do not show it."""

import glob
import shlex
from collections.abc import Collection, Iterable, Sequence
from fnmatch import fnmatchcase
from typing import Any, Literal, NamedTuple

from satgrn.io.grid import Grid
from satgrn.io.values import Decimal
from satgrn.text import option, some

GenesIn = Literal["rows", "columns"]
ColumnNames = str | int | Iterable[str | int]
"""Headers, patterns such as `*_sd`, or numbers from 1, perhaps joined by commas."""

COLUMN_OPTIONS = ("time_column", "series_column", "gene_column", "value_column", "ignore_column")
MOST_CHOICES = 4
"""A question offers so many columns at most."""
FILE_ORDER = "none"
"""As `time_column`: the samples are in time order as they stand."""
ANY_TEXT = "*"
"""In a pattern. It is the only special character, since headers often have brackets."""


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

    def adding(self, keyword: str, *titles: str) -> str:
        """Name the option with these columns after those that it has. Given twice, only the last counts."""
        return naming(keyword, *self.names(keyword, ()), *titles)

    def without(self, keyword: str, used: Collection[str]) -> "Stated":
        """Take the `used` names, which are in lower case, out of an option."""
        if keyword == "time_column" and self.in_file_order:
            return self
        given = getattr(self, keyword)
        names = [] if str(given).casefold() in used else self.names(keyword, ())
        kept: Any = [name for name in names if name.casefold() not in used]
        return self if kept and kept == names else self._replace(**{keyword: kept})

    def columns(self, keyword: str, grid: Grid) -> list[int]:
        """Find those of an option's columns that the grid has. Only one of several namesakes is the time."""
        found = (find_columns(name, grid) for name in self.names(keyword, grid.header))
        most = 1 if keyword == "time_column" else None
        return list(dict.fromkeys(at for namesakes in found for at in namesakes[:most]))

    def named(self, grid: Grid) -> set[int]:
        """Find the columns that an option or the sample sheet names. No guess overrules them."""
        named = {at for keyword in COLUMN_OPTIONS for at in self.columns(keyword, grid)}
        if self.listed:
            named.update(at for at, name in enumerate(grid.header) if name in self.listed)
        return named


def find_columns(name: str, grid: Grid) -> list[int]:
    """Find columns by their header, or else that in another letter case, their number, or a pattern."""
    numbers = () if grid.turned else map(str, grid.column_numbers)
    for titles, wanted in (
        (grid.header, name),
        (map(str.casefold, grid.header), name.casefold()),
        (numbers, name),
    ):
        if found := [at for at, title in enumerate(titles) if title == wanted]:
            return found
    if ANY_TEXT not in name:
        return []
    return [at for at, title in enumerate(grid.header) if matches(name, title)]


def matches(pattern: str, name: str) -> bool:
    return fnmatchcase(name, "*".join(map(glob.escape, pattern.split(ANY_TEXT))))


def no_column(name: str, grid: Grid, keyword: str) -> str:
    return f"{grid.name} has no column {name!r}, which {option(keyword)} names."


def its_columns(grid: Grid) -> str:
    return f"Its columns are {some([name for name in grid.header if name], 10)}."


def naming(keyword: str, *titles: str) -> str:
    """The option that names these columns, ready to be typed."""
    value = ",".join(titles)
    return option(keyword, value, flag=f"{option(keyword)} {shlex.quote(value)}")
