"""Reading a sample sheet, which gives each sample its series, time and perturbation."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from satgrn.errors import InputError
from satgrn.io.grid import Grid, grid_of
from satgrn.io.names import r_key
from satgrn.io.rows import Row
from satgrn.io.series.columns import LABEL_ROWS, Roles
from satgrn.io.series.header import under_made_header, without_margins
from satgrn.io.series.inferelator import chained_labels, is_chained
from satgrn.io.series.patterns import are_times
from satgrn.io.series.quantities import parts_of
from satgrn.io.series.roles import sheet_roles
from satgrn.io.series.sample_names import short_names
from satgrn.io.series.samples import Label, LabelColumns
from satgrn.io.series.stated import Stated, find_columns, its_columns, no_column
from satgrn.io.series.time_columns import time_choices
from satgrn.io.series.time_spellings import with_plain_times
from satgrn.io.series.times import NO_UNIT, is_steady, is_time
from satgrn.io.series.vocabulary import Role, hint, role
from satgrn.io.table import Table, TableSource, read_table, with_columns
from satgrn.io.titles import below_titles
from satgrn.io.values import is_text, is_value
from satgrn.text import option, some

SHEET_FORM = "a table with the columns sample, series and time, and perhaps perturbation"
ROLE_WORDS: dict[Role, str] = {"sample": "samples", "time": "times", "series": "series"}
COLUMNS_SEEN = 60
"""A column that names the data's samples is among the first or the last so many."""
MOST_SAMPLES = 2000
"""So many names show whether an edge of the table has the samples."""
ROWS_SEEN = 20
"""So many rows show whether a column holds words."""


class Sheet(NamedTuple):
    """Each sample has one of the `labels` for each series that it is in. `stated` is for the data."""

    labels: dict[str, list[Label]]
    stated: Stated
    notes: list[str]


class DataNames(NamedTuple):
    """What the data could call their samples: in the `header` or by their files, or in a `column`.

    The names under a header for `genes` are samples only if nothing else matches.
    """

    header: set[str]
    column: set[str]
    genes: set[str]


def names_in(table: Table, paths: Sequence[str]) -> DataNames:
    """Collect the names in the data's first table, and those of all their files."""
    body = without_margins(table)
    header = body.rows[0]
    rows = body.rows[1:]
    start = int(table.numbers.searchsorted(body.numbers[0]))
    around = [*table.rows[max(0, start - LABEL_ROWS + 1) : start], *rows[: LABEL_ROWS - 1]]
    labels = {*header, *(cell for row in around if is_text(row) for cell in row), *paths}
    labels.update(parts_of(name).subject for name in header[:MOST_SAMPLES])
    width = len(body.rows[-1])
    cells: set[str] = set()
    genes: set[str] = set()
    for at in {*range(min(width, COLUMNS_SEEN)), *range(max(0, width - COLUMNS_SEEN), width)}:
        name = header[at] if len(header) == width else ""
        if role(name) == "gene":
            genes.update(rows[:MOST_SAMPLES].column(at))
        elif at == 0 or hint(name) in ("sample", "series") or is_text(rows[:ROWS_SEEN].column(at)):
            cells.update(rows.column(at))
    return DataNames(_with_short_names(labels), _with_short_names(cells), genes)


def _with_short_names(names: set[str]) -> set[str]:
    return {short for name in names for short in short_names(name)}


def read_sheet(source: TableSource, stated: Stated, names: DataNames) -> Sheet:
    """Read a sheet. The options for the time and the series name its columns, and not the data's."""
    source, asked = with_columns(source)
    table = below_titles(read_table(source))
    grid = grid_of(table) if _has_header(table, names) else under_made_header(table)
    if _has_samples_across(grid, names):
        grid = grid.turn()
    grid, rest = _without_ignored(grid, stated, names)
    _check_named(grid, stated, asked)
    if not grid.header:
        raise InputError(f"{grid.name} has no column but those of {option('ignore_column')}.")
    own = Stated(time_column=stated.time_column, series_column=stated.series_column)
    grid = with_plain_times(_without_keys(grid), own)
    at = find_columns(asked, grid)[0] if asked else _sample_column(grid, names)
    grid = grid.with_column(at, grid.header[at], _respelt(grid.columns[at], names))
    _check_once(grid, at)
    if is_chained(grid) and not stated.time_column:
        labels = chained_labels(grid, at)
        note = f"{grid.name} is the Inferelator's sheet: a sample follows its prevCol, after the time del.t."
    else:
        roles = sheet_roles(grid, own, at)
        labels = _labels(grid, roles, stated.in_file_order)
        note = _columns_note(grid, roles)
    by_sample: dict[str, list[Label]] = {}
    for label in labels:
        by_sample.setdefault(label.sample or "", []).append(label)
    rest = rest._replace(time_column=(), series_column=(), listed=frozenset(by_sample))
    return Sheet(by_sample, rest, [note])


def _has_samples_across(grid: Grid, names: DataNames) -> bool:
    """Whether the sheet has a column for each sample, as the matrix does."""
    across = grid.header[1:]
    listed = len(across) > 1 and names.header.issuperset(across) and not any(map(hint, across))
    return listed and names.header.isdisjoint(grid.columns[0])


def _without_keys(grid: Grid) -> Grid:
    """Take the key out of each of GEO's characteristics, such as `time: 4h`."""
    for at, name in enumerate(grid.header):
        if "characteristics_ch" in name.lower():
            grid = grid.with_column(at, name, tuple(cell.split(": ", 1)[-1] for cell in grid.columns[at]))
    return grid


def _without_ignored(grid: Grid, stated: Stated, names: DataNames) -> tuple[Grid, Stated]:
    """Drop the columns that the user ignores by their header. Those that the data lack are then used up."""
    asked = {name.casefold() for name in stated.names("ignore_column", grid.header)}
    ignored = [at for at, name in enumerate(grid.header) if name.casefold() in asked]
    only_here = {grid.header[at].casefold() for at in ignored if grid.header[at] not in names.header}
    return grid.without(ignored), stated.without("ignore_column", only_here)


def _has_header(table: Table, names: DataNames) -> bool:
    """Whether the first row is more than one more sample, with its name and its time."""
    first = table.rows[0]
    sample = any(cell in names.header or cell in names.column for cell in first if not is_value(cell))
    return not sample or not any(map(is_time, first)) or any(map(role, first))


def _check_named(grid: Grid, stated: Stated, asked: str) -> None:
    named = [
        (name, each) for each in ("time_column", "series_column") for name in stated.names(each, grid.header)
    ]
    if asked:
        named.append((asked, "samples"))
    for name, keyword in named:
        if not find_columns(name, grid):
            raise InputError(f"{no_column(name, grid, keyword)} {its_columns(grid)}")


def _key(name: str) -> str:
    return r_key(name).casefold()


def _sample_column(grid: Grid, names: DataNames) -> int:
    """Find the column that names most of the data's samples. Among equals, its header decides."""
    known = set(map(_key, names.header | names.column))
    if not any(_key(cell) in known for cells in grid.columns if is_text(cells) for cell in cells):
        known.update(map(_key, names.genes))

    def claim(at: int) -> tuple[bool, int, bool, bool, bool]:
        cells = set(grid.columns[at])
        headed = role(grid.header[at]) == "sample"
        timed = hint(grid.header[at]) == "time"
        # A column with repeats, such as the genotype, may match a label in the data and still name no sample.
        distinct = len(cells) == len(grid.columns[at])
        matches = sum(_key(cell) in known for cell in cells) if headed or distinct else 0
        # Numbers match row numbers and times by chance.
        names_samples = headed or (is_text(grid.columns[at]) and not timed)
        return bool(matches) and names_samples, matches, headed, distinct and names_samples, not timed

    return max(range(len(grid.header)), key=claim)


def _respelt(cells: Sequence[str], names: DataNames) -> tuple[str, ...]:
    """Spell the samples as the data do, where only their letter case or R's rewriting differs."""
    known = names.header | names.column
    if known.issuperset(cells):
        return tuple(cells)
    free = known.difference(cells)
    counts = Counter(map(_key, free))
    spellings = {_key(name): name for name in free if counts[_key(name)] == 1}
    return tuple(cell if cell in known else spellings.get(_key(cell), cell) for cell in cells)


def _check_once(grid: Grid, at: int) -> None:
    seen = set()
    for row, sample in enumerate(grid.columns[at]):
        if sample in seen:
            raise InputError(
                f"{grid.row_place(row)} lists the sample {sample!r} again. List each sample once."
            )
        seen.add(sample)


def _labels(grid: Grid, roles: Roles, in_file_order: bool) -> list[Label]:
    if not roles["time"] and not in_file_order:
        others = [at for at in range(len(grid.header)) if at not in roles["sample"]]
        raise InputError(
            f"{grid.name} has no column `time`. A sample sheet is {SHEET_FORM}. If the times have another "
            f"header, name it with {time_choices(grid, others)}."
        )
    labels = []
    earlier: Counter[str | None] = Counter()
    for label in LabelColumns(grid, roles).labels():
        if in_file_order and not is_steady(label.time):
            label = label._replace(time=str(earlier[label.series]), unit=NO_UNIT)
            earlier[label.series] += 1
        labels.append(label._replace(after_break=False))
    return labels


def _columns_note(grid: Grid, roles: Roles) -> str:
    taken = [
        f"the {word} from {some([grid.header[at] or f'column {grid.title(at)}' for at in roles[each]])}"
        for each, word in ROLE_WORDS.items()
        if roles[each]
    ]
    note = f"{grid.name}: took {'; '.join(taken)}."
    if unused := [grid.title(at) for at in sorted(roles["remark"]) if _groups_samples(grid.columns[at])]:
        note += f" No series come from {some(unused)}, unless {option('series_column')} says so."
    return note


def _groups_samples(cells: Row) -> bool:
    return is_text(cells) and 1 < len(set(cells)) < len(cells) and not are_times(cells)
