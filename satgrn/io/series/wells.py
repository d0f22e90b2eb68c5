"""A qPCR export, which has a row for every well of the plate."""

import re

from satgrn.io.names import keyword
from satgrn.io.series.layout import TableLayout
from satgrn.io.values import NO_CT
from satgrn.text import counted

NO_TEMPLATE = frozenset({"ntc", "nrt", "-rt", "no template", "h2o", "water", "blank"})
"""The names of samples that are controls."""
WELL_COLUMNS = frozenset({"well", "wellposition", "position", "pos"})
INSTRUMENT_COLUMNS = frozenset({"fluor", "content", "reporter", "task", "color"})
"""Beside the wells, these show that an instrument wrote the table."""
NO_SAMPLE = r"(?i)ntc|nrt|std|standard|(neg|pos) ctrl"
"""How the columns `Content` and `Task` start for a well that is a control or a standard."""
NO_CURVE = ("nan", "n/a", "-", "")
"""What Bio-Rad's and Roche's software write for a well that did not amplify."""
OMITTED = ("true", "yes", "1")
"""What the column `Omit` holds for a well that the user has excluded."""


def with_wells_read(layout: TableLayout) -> TableLayout:
    """Drop the empty wells and controls, mark the wells that did not amplify, and blank the omitted."""
    if not layout.long:
        return layout
    rows = _rows_without_sample(layout) if layout.roles["sample"] else []
    if rows and len(rows) < len(layout.grid.row_numbers):
        note = f"{layout.grid.name}: left out {counted(len(rows), 'well')} with no sample or no template."
        layout = layout.without_rows(rows)._replace(notes=[*layout.notes, note])
    omitted = _omitted_rows(layout)
    if omitted:
        # The rows stay, so that a time at which every well was omitted is still a time point.
        note = f"left out {counted(len(omitted), 'well')} marked Omit."
        layout = _with_values(layout, omitted, "", note)
    headers = set(map(keyword, layout.grid.header))
    if layout.ct == "header" and headers & WELL_COLUMNS and headers & INSTRUMENT_COLUMNS:
        return _with_failures_marked(layout, omitted)
    return layout


def _rows_without_sample(layout: TableLayout) -> list[int]:
    grid = layout.grid
    names = grid.columns[layout.roles["sample"][0]]
    genes = grid.columns[layout.roles["gene"][0]]
    is_qpcr = layout.ct == "header"
    controls = {name for name in set(names) if name.lower() in NO_TEMPLATE or (not name and is_qpcr)}
    rows = set()
    if controls or "" in genes:
        rows = {row for row, name in enumerate(names) if name in controls or not (name or genes[row])}
    for header, cells in zip(grid.header, grid.columns, strict=True):
        if is_qpcr and keyword(header) in ("content", "task"):
            rows.update(row for row, cell in enumerate(cells) if re.match(NO_SAMPLE, cell))
    return sorted(rows)


def _omitted_rows(layout: TableLayout) -> set[int]:
    grid = layout.grid
    return {
        row
        for header, cells in zip(grid.header, grid.columns, strict=True)
        if keyword(header) == "omit"
        for row, cell in enumerate(cells)
        if cell.lower() in OMITTED
    }


def _with_failures_marked(layout: TableLayout, omitted: set[int]) -> TableLayout:
    """Take a well that was run and has no Ct for one that did not amplify, unless the user omitted it."""
    grid = layout.grid
    at = layout.roles["value"][0]
    failed = {row for row, cell in enumerate(grid.columns[at]) if cell.lower() in NO_CURVE} - omitted
    if not failed:
        return layout
    note = f"took {counted(len(failed), 'well')} with no {grid.header[at]} as not amplified."
    return _with_values(layout, failed, NO_CT[0], note)


def _with_values(layout: TableLayout, rows: set[int], value: str, note: str) -> TableLayout:
    """Give these rows another value, and say so."""
    grid = layout.grid
    at = layout.roles["value"][0]
    cells = tuple(value if row in rows else cell for row, cell in enumerate(grid.columns[at]))
    grid = grid.with_column(at, grid.header[at], cells)
    return layout._replace(grid=grid, notes=[*layout.notes, f"{grid.name}: {note}"])
