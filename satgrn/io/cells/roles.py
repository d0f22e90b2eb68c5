"""Finds the columns that describe a screen's cells: their labels, replicates, batches, guides and times."""

import re
from typing import Any, Literal

from satgrn.errors import InputError
from satgrn.io.cells.asked import Asked
from satgrn.io.cells.tables import IN_ORDER, CellTable, cell_table
from satgrn.io.names import keyword
from satgrn.io.series.stated import FILE_ORDER, find_columns, its_columns, no_column
from satgrn.io.series.times import time_of
from satgrn.io.table import names_a_table, with_columns
from satgrn.io.values import UNKNOWN, is_text
from satgrn.text import option, some

Role = Literal["perturbation", "replicate", "batch", "guide", "depth", "time"]
Columns = dict[Role, CellTable]
"""A table of one column for each role that is given."""

HEADERS: dict[Role, tuple[str, ...]] = {
    "perturbation": ("perturbations?", "(gene)?target(gene)?", "condition|treatment|label|gene"),
    "replicate": ("replicates?|rep",),
    "batch": ("batch(es)?",),
    "guide": ("guides?(id|name)?|s?grnas?",),
    "depth": ("depth", "totalcounts|ncounts|ncountrna"),
    "time": ("(collection)?time(point)?s?",),
}
"""The headers that show each role, with the surest first."""
MOST_TIMES = 100
"""With more different times, they are a pseudotime."""


def has_real_times(table: CellTable) -> bool:
    """Whether what was given as a pseudotime has no numbers, but times such as `12h`."""
    columns = table.grid.columns
    return all(map(is_text, columns)) and any(map(_are_times, columns))


def screen_columns(asked: Asked, obs: Any, notes: list[str]) -> Columns:
    """Take the columns that the options name, and beside them those whose headers show their roles."""
    name = next(
        each for each in ("perturbations", "pseudotime", "time_column") if getattr(asked, each) is not None
    )
    source = getattr(asked, name)
    main = cell_table(source, obs, name)
    whole = _with_other_columns(main, source, obs, name)
    shown = {role: _only(whole, at) for role in HEADERS if (at := _headed(whole, role)) is not None}
    shown.pop("perturbation", None)
    if "time" in shown and not _are_times(shown["time"].grid.columns[0]):
        del shown["time"]
    stated: Columns = {}
    if isinstance(asked.time_column, str) and asked.time_column == FILE_ORDER:
        shown.pop("time", None)
    elif asked.time_column is not None and name != "time_column":
        stated["time"] = _stated_times(asked.time_column, whole, obs)
    elif name != "perturbations":
        stated["time"] = _time_column(main, name)
    if name == "perturbations" and (labels := _label_column(main, shown | stated)):
        stated["perturbation"] = labels
    named = {table.grid.header for table in stated.values()}
    shown = {role: own for role, own in shown.items() if role not in stated and own.grid.header not in named}
    if shown:
        notes.append(f"Also read the cells' {some([own.grid.header[0] for own in shown.values()])}.")
    return shown | stated


def _with_other_columns(main: CellTable, source: Any, obs: Any, name: str) -> CellTable:
    """Return the table from which the option has named a column."""
    if main.from_file:
        return cell_table(with_columns(source)[0], obs, name) if main.named else main
    if not main.named:
        return main
    patterns = "|".join(pattern for own in HEADERS.values() for pattern in own)
    others = [str(column) for column in obs.columns if re.fullmatch(patterns, keyword(str(column)))]
    return cell_table(others, obs, name) if others else main


def _headed(table: CellTable, role: Role) -> int | None:
    keys = list(map(keyword, table.grid.header))
    places = (at for pattern in HEADERS[role] for at, key in enumerate(keys) if re.fullmatch(pattern, key))
    return next(places, None)


def _only(table: CellTable, column: int) -> CellTable:
    return table._replace(grid=table.grid.only([column]))


def _are_times(cells: tuple[str, ...]) -> bool:
    given = {cell for cell in set(cells) if cell.lower() not in UNKNOWN}
    return 0 < len(given) <= MOST_TIMES and all(map(time_of, given))


def _stated_times(given: Any, whole: CellTable, obs: Any) -> CellTable:
    if not isinstance(given, str | int) or names_a_table(given):
        return _time_column(cell_table(given, obs, "time_column"), "time_column")
    if found := find_columns(str(given), whole.grid):
        return _only(whole, found[0])
    if obs is None:
        raise InputError(f"{no_column(str(given), whole.grid, 'time_column')} {its_columns(whole.grid)}")
    return _time_column(cell_table(str(given), obs, "time_column"), "time_column")


def _time_column(table: CellTable, name: str) -> CellTable:
    grid = table.grid
    if grid.header == (IN_ORDER,) and not table.named:
        raise InputError(f"{grid.name} must have two columns: the cells, and their times.")
    headed = _headed(table, "time")
    timed = [at for at, cells in enumerate(grid.columns) if len(grid.header) == 1 or _are_times(cells)]
    if headed is None and len(timed) != 1:
        choices = table.choices(name, timed or range(len(grid.header)))
        raise InputError(f"{grid.name} does not show which column holds the times. Name it with {choices}.")
    return _only(table, timed[0] if headed is None else headed)


def _label_column(table: CellTable, others: Columns) -> CellTable | None:
    """Cells that have times need no labels."""
    grid = table.grid
    if grid.header == (IN_ORDER,):
        raise InputError(f"{grid.name} must have two columns: the cells, and their perturbations.")
    if table.named:
        if len(grid.header) > 1:
            raise InputError(f"{option('perturbations')} takes one column, not {some(grid.header)}.")
        return table
    if (at := _headed(table, "perturbation")) is not None:
        return _only(table, at)
    taken = {each.grid.header[0] for each in others.values()}
    free = [at for at, header in enumerate(grid.header) if header not in taken]
    if not free and "time" in others:
        return None
    if len(free) != 1:
        raise InputError(
            f"{grid.name} has no column `perturbation`. Name the column of the labels with "
            f"{table.choices('perturbations', free or range(len(grid.header)))}."
        )
    return _only(table, free[0])
