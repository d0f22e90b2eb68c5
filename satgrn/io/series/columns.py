"""A table's columns while their roles are worked out."""

from functools import cached_property

from satgrn.errors import InputError
from satgrn.io.grid import Grid
from satgrn.io.rows import Row
from satgrn.io.series.patterns import are_bits, are_whole, cross, distinct_rows
from satgrn.io.series.stated import Stated, naming
from satgrn.io.series.vocabulary import SURE, TIDY, Role, hint
from satgrn.io.values import is_text
from satgrn.text import option

Roles = dict[Role, list[int]]
"""The columns of each role. In long form `gene` has the names and `value` the measurements. Otherwise
`value` has a column for each gene."""

NARROW = 30
"""In a wider table, some gene looks like a clock by chance, so only a few of its columns are doubted."""
ROWS_SEEN = 30
LABEL_ROWS = 3
"""Where a matrix has its genes in rows, the rows that label its samples come first."""
TIMES_IN_HEADER, NAMES_IN_HEADER = "time (the header)", "sample (the header)"
"""The titles of a turned table's first column, if its corner says that all rows are genes."""


def no_roles() -> Roles:
    return {each: [] for each in SURE}


class Columns:
    """`open` holds the columns that have no role yet, and `fixed` the roles that the user gave."""

    def __init__(self, grid: Grid, stated: Stated) -> None:
        self.grid, self.stated, self.header, self.cells = grid, stated, grid.header, grid.columns
        self.roles = no_roles()
        self.open = dict.fromkeys(range(len(self.header)))
        self.fixed: set[Role] = set()
        self.notes: list[str] = []
        self.is_long = False
        seen = self.header[:LABEL_ROWS] if grid.turned else self.header
        self.hints = {at: found for at, name in enumerate(seen) if (found := hint(name))}
        if self.header[:3] == TIDY:
            # In the tidy form, a gene may have any name.
            self.hints = {
                at: each for at, each in self.hints.items() if at < 3 or not are_bits(self.cells[at])
            }

    def give(self, at: int, role: Role, taken_as: str = "") -> None:
        self.roles[role].append(at)
        self.open.pop(at, None)
        if taken_as and self.header[at]:
            self.notes.append(f"{self.place(at)} was taken as {taken_as}.")

    def place(self, at: int) -> str:
        return f"{self.grid.column_place(at)} ({self.header[at]})"

    def hinted(self, role: Role) -> list[int]:
        return [at for at, found in self.hints.items() if found == role and at in self.open]

    def of(self, role: Role) -> list[Row]:
        return [self.cells[at] for at in self.roles[role]]

    def keys(self) -> list[Row]:
        """The columns that tell the rows of one series apart."""
        return (self.of("time") or self.of("sample"))[:1] + self.of("gene") * self.is_long

    def crosses_time(self, at: int) -> bool:
        return bool(self.keys()) and cross(self.cells[at], self.keys()[0])

    def tells_apart(self, at: int) -> bool:
        """Whether the column names series: its labels each have several times, and tell repeats apart."""
        keys = [*self.of("series"), *self.keys()]
        return self.crosses_time(at) and distinct_rows(self.cells[at], *keys) > distinct_rows(*keys)

    @cached_property
    def standing_out(self) -> list[int]:
        """The few columns of whole numbers in a table of fractions, or of 0 and 1."""
        if len(self.open) > 1000:
            return []
        heads = {at: self.cells[at][:ROWS_SEEN] for at in self.open}
        whole = [at for at, cells in heads.items() if are_whole(cells) and not are_bits(cells)]
        others = sum(not is_text(cells) for cells in heads.values()) - len(whole)
        return whole if len(whole) <= min(3, others) else []

    @cached_property
    def doubted(self) -> set[int]:
        """The columns that their place alone does not make genes."""
        columns = list(self.open)
        if self.grid.turned:
            return set() if self.header[0] in (TIMES_IN_HEADER, NAMES_IN_HEADER) else set(columns[:2])
        return set(columns if len(columns) <= NARROW else [*columns[:2], columns[-1], *self.standing_out])

    def as_series(self, *more: int) -> str:
        """Name the option that adds columns to those that tell the series apart."""
        known = {*self.roles["series"], *more}
        if "series" not in self.fixed:
            known.update(filter(self.tells_apart, self.hinted("series")))
        return naming("series_column", *map(self.grid.title, sorted(known)))

    def doubt(self, at: int, what: str, gene: bool = True) -> InputError:
        """Ask what a column holds."""
        title = self.grid.title(at)
        untimed = not self.roles["time"]
        options = [self.as_series(at), self.stated.adding("ignore_column", title)]
        if untimed:
            options.insert(0, naming("time_column", title))
        if gene:
            options.append(self.stated.adding("gene_column", title))
        question = (
            f"{self.place(at)} {what}. Say what it holds with {', '.join(options[:-1])} or {options[-1]}."
        )
        if untimed and not self.grid.turned and (at == 0 or any(map(is_text, self.cells))):
            question += f" If a column names the genes, give {option('genes_in', 'rows')}."
        return InputError(question)
