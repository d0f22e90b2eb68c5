"""Times that no cell gives alone: dates whose form the others show, and numbers beside their units."""

import re
from contextlib import suppress
from dataclasses import replace
from datetime import datetime

from satgrn.io.grid import Grid
from satgrn.io.regex import deferred
from satgrn.io.rows import Row
from satgrn.io.series.stated import Stated
from satgrn.io.series.times import UNITS
from satgrn.io.series.vocabulary import hint
from satgrn.io.values import NUMBER

NUMERIC_DATE = deferred(r"(\d\d?)[/.-](\d\d?)[/.-](\d\d(?:\d\d)?)(?:[ ,]+(\d\d?:\d\d(?::\d\d)?))?")
"""A date in numbers alone, perhaps with a time of day."""
ORDERS = ("%d %m %Y", "%m %d %Y", "%d %m %y", "%m %d %y", "%y %m %d")
"""The orders in which countries write those numbers."""
COLUMNS_SEEN = 60
"""The columns that describe the samples are among the first so many."""


def with_plain_times(grid: Grid, stated: Stated) -> Grid:
    """Rewrite the times so that each can be read without the others."""
    if stated.listed or stated.in_file_order:
        return grid
    grid = replace(grid, header=(grid.header[0], *_iso_dates(grid.header[1:])))
    hinted = [at for at, name in enumerate(grid.header[:COLUMNS_SEEN]) if hint(name) == "time"]
    timed = stated.columns("time_column", grid) or hinted
    for at in timed:
        grid = grid.with_column(at, grid.header[at], _iso_dates(grid.columns[at]))
    return _with_units_joined(grid, timed, stated)


def _iso_dates(cells: Row) -> Row:
    """Spell dates as 2024-01-31, if only one order of day and month fits them all. Other cells stay."""
    if not cells or not all(map(NUMERIC_DATE.fullmatch, cells)):
        return cells
    dates = list(dict.fromkeys(cells))
    readings = set()
    for order in ORDERS:
        with suppress(ValueError):
            readings.add(tuple(_iso_date(date, order) for date in dates))
    if len(readings) != 1:
        return cells
    spellings = dict(zip(dates, readings.pop(), strict=True))
    return tuple(spellings[cell] for cell in cells)


def _iso_date(cell: str, order: str) -> str:
    *numbers, daytime = NUMERIC_DATE.findall(cell)[0]
    day = datetime.strptime(" ".join(numbers), order)
    return f"{day:%Y-%m-%d} {daytime}".strip()


def _with_units_joined(grid: Grid, timed: list[int], stated: Stated) -> Grid:
    """Join `30` and `min`. The numbers alone would put 2 hours before 30 minutes."""
    for at, name in enumerate(grid.header[:COLUMNS_SEEN]):
        if not re.search(r"(?i)unit", name) or at in stated.named(grid):
            continue
        units = grid.columns[at]
        spellings = {unit.lower() for unit in units} - {""}
        neighbours = [each for each in (at - 1, at + 1) if each in timed]
        if neighbours and len(spellings) > 1 and spellings <= UNITS.keys():
            pairs = zip(grid.columns[neighbours[0]], units, strict=True)
            times = tuple(
                f"{time} {unit}".strip() if NUMBER.fullmatch(time) else time for time, unit in pairs
            )
            return grid.with_column(neighbours[0], grid.header[neighbours[0]], times).without([at])
    return grid
