"""The one description of a series table, worked out before any value is read."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from satgrn.errors import InputError
from satgrn.io.grid import Grid, grid_of
from satgrn.io.names import keyword
from satgrn.io.rows import Row
from satgrn.io.series import midas
from satgrn.io.series.columns import Roles, no_roles
from satgrn.io.series.gene_rows import turned
from satgrn.io.series.header import has_header, no_header, under_made_header, without_margins
from satgrn.io.series.orientation import genes_in_rows, without_index
from satgrn.io.series.patterns import are_times, repeat
from satgrn.io.series.roles import column_roles, long_roles
from satgrn.io.series.sample_names import time_likeness
from satgrn.io.series.stated import Stated, find_column
from satgrn.io.series.summaries import UNASSIGNED, left_out, summary_columns, without_summary_rows
from satgrn.io.series.times import is_time
from satgrn.io.series.vocabulary import CT_WORD, CtSign, are_ct, is_ct
from satgrn.io.table import Table
from satgrn.io.values import is_text
from satgrn.text import option, some

COLUMN_OPTIONS = ("time_column", "series_column", "gene_column", "value_column", "ignore_column")


class TableLayout(NamedTuple):
    """`grid` is the table, turned if need be so that a row is a sample, or in `long` form a measurement.

    `symbols` are other names for the genes, a cell for each column of values or, in long form, each row.
    A file that is `one_sample` names that sample. A `panel` is in the MIDAS format.
    """

    grid: Grid
    roles: Roles
    notes: list[str]
    long: bool = False
    symbols: Sequence[Row] = ()
    ct: CtSign = None
    one_sample: bool = False
    panel: bool = False


def layout_of(table: Table, stated: Stated, alone: bool = True) -> TableLayout:
    """Unless the table is `alone`, the user's options may name columns that only the others have."""
    body = without_margins(table)
    headed = has_header(body) if stated.header is None else stated.header
    grid = grid_of(body) if headed else under_made_header(body)
    notes = _absent_columns(grid, stated, alone)
    grid = grid.without(stated.columns("ignore_column", grid))
    if not grid.header:
        raise InputError(f"{grid.name} has no column but those of {option('ignore_column')}.")
    if midas.is_midas(grid):
        grid, read = midas.tidied(grid, stated)
        roles = no_roles()
        roles |= {"series": [0], "time": [1], "perturbation": [2], "value": list(range(3, len(grid.header)))}
        return TableLayout(grid, roles, notes + read, panel=True)
    if not headed:
        grid, stated = _without_header(grid, body, stated, notes)
    grid, summed = without_summary_rows(without_index(grid))
    layout = _oriented(grid, stated, table.hollow)
    if not (headed or layout.long or layout.grid.turned):
        layout = _with_numbered_genes(layout)
    return layout._replace(
        notes=[*notes, *summed, *layout.notes], ct=layout.ct or _ct_sign(table, body, grid)
    )


def _ct_sign(table: Table, body: Table, grid: Grid) -> CtSign:
    if (is_ct(grid.header[0]) and is_text(grid.columns[0])) or are_ct(grid.header[1:] or grid.header):
        return "header"
    titles = (table.comment, *table.rows[: len(table.rows) - len(body.rows)][:5])
    if any(CT_WORD.search(cell) for row in titles for cell in row):
        return "title"
    return "file name" if re.search(r"(?i)(?<![a-z])c[tq]s?(?![a-z\d])", Path(table.name).name) else None


def _absent_columns(grid: Grid, stated: Stated, alone: bool) -> list[str]:
    notes = []
    for each in COLUMN_OPTIONS:
        for name in stated.names(each, grid.header):
            if find_column(name, grid) is None and name not in grid.columns[0]:
                fault = f"{grid.name} has no column {name!r}, which {option(each)} names."
                if alone:
                    raise InputError(f"{fault} Its columns are {some(grid.header, 10)}.")
                notes.append(fault)
    return notes


def _without_header(grid: Grid, table: Table, stated: Stated, notes: list[str]) -> tuple[Grid, Stated]:
    """The counts of one sample need no header. For any other table, the user must say that it has none."""
    names = grid.columns[0]
    labelled = is_text(names) and not time_likeness(names)
    counts = [at for at in range(1, len(grid.header)) if not is_text(grid.columns[at])]
    if len(counts) == 3 and names[0].startswith("N_") and UNASSIGNED.fullmatch(names[0]):
        if not stated.value_column:
            other = option("value_column", 3)
            notes.append(f"{grid.name}: took STAR's unstranded counts. {other} or 4 takes a strand's.")
        return grid, stated._replace(genes_in="rows", value_column=stated.value_column or 2)
    one_sample = len(counts) == 1 and len(grid.header) <= 3 and not any(map(are_times, grid.columns))
    if one_sample and not repeat(names) and (labelled or UNASSIGNED.fullmatch(names[-1])):
        return grid, stated._replace(
            genes_in="rows", value_column=stated.value_column or int(grid.column_numbers[counts[0]])
        )
    if stated.header is None:
        raise no_header(table)
    if stated.gene_column and stated.value_column:
        return grid, stated
    if stated.genes_in == "rows" or (stated.genes_in is None and labelled and not repeat(names)):
        header = ("gene", *(f"V{at}" for at in range(1, len(grid.header))))
        return replace(grid, header=header), stated._replace(genes_in="rows")
    if labelled and repeat(names) and not stated.series_column:
        long_form = (option(f"{each}_column", at) for at, each in enumerate(("gene", "time", "value"), 1))
        raise InputError(
            f"{grid.column_place(0)} may name series, or the genes of a table in long form. Say which with "
            f"{option('series_column', 1)}, or as in {' '.join(long_form)}."
        )
    return grid, stated._replace(genes_in="columns")


def _with_numbered_genes(layout: TableLayout) -> TableLayout:
    """Genes in columns with no header are called G1, G2 and so on, as in an array."""
    names = {at: f"G{number}" for number, at in enumerate(layout.roles["value"], 1)}
    header = tuple(names.get(at, name) for at, name in enumerate(layout.grid.header))
    return layout._replace(grid=replace(layout.grid, header=header))


def _oriented(grid: Grid, stated: Stated, hollow: tuple[int, ...]) -> TableLayout:
    if found := long_roles(grid, stated):
        roles, notes = found
        symbols = [grid.columns[at] for at in roles["remark"] if is_text(grid.columns[at])]
        notes = [f"{grid.name} is in long form.", *notes, *_ignored(grid, roles)]
        if stated.genes_in:
            notes.append(f"{option('genes_in')} changed nothing for a table in long form.")
        return TableLayout(
            grid, roles, notes, True, symbols, "header" if is_ct(grid.header[roles["value"][0]]) else None
        )
    symbols, notes, one_sample = [], [], False
    if genes_in_rows(grid, stated):
        grid, symbols, notes, one_sample = turned(grid, stated)
    sums = summary_columns(grid)
    notes += [left_out(grid.name, [grid.header[at] for at in sums])] * bool(sums)
    places = {number: at for at, number in enumerate(grid.column_numbers[1:].tolist())} if symbols else {}
    grid = grid.without([*sums, *(stated.columns("ignore_column", grid) if grid.turned else ())])
    roles, read = column_roles(grid, stated)
    if len(roles["value"]) == len(grid.header):
        # With only genes to fill, a time point at which nothing was measured is a row of delimiters.
        grid = grid.with_empty_rows(hollow)
    genes = grid.only(roles["value"])
    _check_names(genes)
    kept = [places.get(number, 0) for number in genes.column_numbers.tolist()]
    symbols = [tuple(cells[at] for at in kept) for cells in symbols]
    ct: CtSign = "header" if are_ct(genes.header) else None
    return TableLayout(grid, roles, [*notes, *read, *_ignored(grid, roles)], False, symbols, ct, one_sample)


def _ignored(grid: Grid, roles: Roles) -> list[str]:
    names = [grid.header[at] for at in sorted(roles["remark"]) if grid.header[at]]
    return [f"{grid.name}: ignored, as they hold no gene, time or series: {some(names)}."] * bool(names)


def _check_names(genes: Grid) -> None:
    timed = len(genes.header) > 1 and all(
        is_time(name) and keyword(name)[:1].isdigit() and name[-1].isalpha() for name in genes.header
    )
    if not genes.header or timed:
        raise InputError(f"{genes.name} names no gene. Give each gene a column, with its name in the header.")
    if "" in genes.header:
        place = genes.column_place(genes.header.index(""))
        raise InputError(f"{place} has values but no gene name. Add the name.")
