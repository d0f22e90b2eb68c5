"""The one description of a series table, worked out before any value is read."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

from satgrn.errors import InputError
from satgrn.io.grid import Grid, grid_of
from satgrn.io.names import keyword
from satgrn.io.rows import Row
from satgrn.io.series import midas
from satgrn.io.series.column_labels import Labelled, under_one_row
from satgrn.io.series.columns import TIMES_IN_HEADER, Roles, no_roles
from satgrn.io.series.gene_rows import turned
from satgrn.io.series.header import has_header, no_header, under_made_header, without_margins
from satgrn.io.series.header_rows import check_no_merged_cells, header_rows
from satgrn.io.series.orientation import genes_in_rows, without_index
from satgrn.io.series.patterns import are_times, repeat
from satgrn.io.series.quantities import is_quantity, parts_of
from satgrn.io.series.roles import column_roles, long_roles
from satgrn.io.series.sample_names import time_likeness
from satgrn.io.series.stated import (
    ANY_TEXT,
    COLUMN_OPTIONS,
    Stated,
    find_columns,
    its_columns,
    matches,
    no_column,
)
from satgrn.io.series.statistics import without_statistic_blocks, without_statistic_rows, without_statistics
from satgrn.io.series.summaries import UNASSIGNED, left_out, summary_columns, without_summary_rows
from satgrn.io.series.time_spellings import with_plain_times
from satgrn.io.series.times import is_time
from satgrn.io.series.vocabulary import BATCH, CT_FORMULA, CT_WORD, SUBTRACTED_CT, CtSign, are_ct, is_ct, role
from satgrn.io.table import Table
from satgrn.io.values import is_text
from satgrn.text import option, some


class TableLayout(NamedTuple):
    """`grid` is the table, turned if need be so that a row is a sample, or in `long` form a measurement.

    `symbols` are other names for the genes, a cell for each column of values or, in long form, each row.
    A file that is `one_sample` names that sample. A `panel` is in the MIDAS format. `header_series` has the
    series that a second row of the header gives to the file's columns, by their numbers. A table is
    `turnable` if neither the user nor a header says where its genes are.
    """

    grid: Grid
    roles: Roles
    notes: list[str]
    long: bool = False
    symbols: Sequence[Row] = ()
    ct: CtSign = None
    one_sample: bool = False
    panel: bool = False
    header_series: Mapping[int, str] = MappingProxyType({})
    turnable: bool = False

    def without_rows(self, rows: list[int]) -> "TableLayout":
        symbols = self.symbols
        if self.long and rows:
            dropped = set(rows)
            symbols = [tuple(cell for row, cell in enumerate(own) if row not in dropped) for own in symbols]
        return self._replace(grid=self.grid.without_rows(rows), symbols=symbols)


def layout_of(table: Table, stated: Stated, alone: bool = True) -> TableLayout:
    """Describe a table. Unless it is `alone`, the options may name columns that only the others have."""
    body = without_margins(table, stated.header)
    header = header_rows(table, body, stated.listed)
    headed = stated.header is not False
    if headed and len(header.rows) > 1:
        labelled = under_one_row(header, stated)
    else:
        headed = has_header(body) if stated.header is None else stated.header
        if stated.header is not False:
            check_no_merged_cells(table, body, headed)
        labelled = Labelled(grid_of(body) if headed else under_made_header(body), stated, {}, [])
    grid = labelled.grid
    stated = labelled.stated
    notes = labelled.notes + _absent_columns(grid, stated, alone)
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
    grid = with_plain_times(grid, stated)
    if 0 not in stated.named(grid):
        grid = without_index(grid)
    grid, blocks = without_statistic_blocks(grid)
    grid, stated, dropped, rows_say_ct = without_statistic_rows(grid, stated)
    grid, summed = without_summary_rows(grid)
    layout = _long(grid, stated) or _wide(grid, stated, table.hollow)
    if not (headed or layout.long or layout.grid.turned):
        layout = _with_numbered_genes(layout)
    ct = _ct_sign(table, body, grid, labelled.ct or rows_say_ct or layout.ct == "header")
    return layout._replace(
        notes=[*notes, *blocks, *dropped, *summed, *layout.notes], ct=ct, header_series=labelled.series
    )


def _ct_sign(table: Table, body: Table, grid: Grid, headed: bool) -> CtSign:
    """Find what calls the values Ct. They are `headed` so if a label of their own does."""
    in_corner = is_ct(grid.header[0]) and is_text(grid.columns[0])
    headed = headed or in_corner or are_ct(grid.header[1:] or grid.header)
    titles = (table.comment, *table.rows[: table.numbers.searchsorted(body.numbers[0])][:5])
    title = "\n".join(" ".join(row).strip() for row in titles).strip()
    file = Path(table.name).name
    if title and SUBTRACTED_CT.search(title):
        return "formula" if headed else None
    if headed:
        return "header"
    if title and CT_WORD.search(title):
        return "formula" if CT_FORMULA.search(title) else "title"
    return "file name" if re.search(r"(?i)(?<![a-z])c[tq]s?(?![a-z\d])", file) else None


def _absent_columns(grid: Grid, stated: Stated, alone: bool) -> list[str]:
    notes = []
    for each in COLUMN_OPTIONS:
        for name in stated.names(each, grid.header):
            if not (find_columns(name, grid) or _is_label(name, grid) or _is_part_of_header(name, grid)):
                fault = no_column(name, grid, each)
                if alone:
                    raise InputError(f"{fault} {its_columns(grid)}")
                notes.append(fault)
    return notes


def _is_label(name: str, grid: Grid) -> bool:
    """Whether the name labels rows: it is a gene, or a quantity such as `mean`."""
    if ANY_TEXT in name:
        return any(matches(name, cell) for cell in grid.columns[0])
    return name in grid.columns[0] or (is_quantity(name) and any(name in cells for cells in grid.columns))


def _is_part_of_header(name: str, grid: Grid) -> bool:
    """Whether the name is the `A` or the `mean` of a header such as `A_mean`."""
    parts = (parts_of(header) for header in grid.header)
    return any(
        name.casefold() in (own.subject.casefold(), own.word.casefold())
        for own in parts
        if own.kind == "level"
    )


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


def _long(grid: Grid, stated: Stated) -> TableLayout | None:
    """Describe a table in long form. Any other gives None."""
    found = long_roles(grid, stated)
    if not found:
        return None
    roles, notes = found
    symbols = [grid.columns[at] for at in roles["remark"] if is_text(grid.columns[at])]
    notes = [f"{grid.name} is in long form.", *notes, *_ignored(grid, roles)]
    if stated.genes_in:
        notes.append(f"{option('genes_in')} changed nothing for a table in long form.")
    ct: CtSign = "header" if is_ct(grid.header[roles["value"][0]]) else None
    return TableLayout(grid, roles, notes, True, symbols, ct)


def _wide(grid: Grid, stated: Stated, hollow: tuple[int, ...]) -> TableLayout:
    """Describe a table that has a column, or a row, for each gene."""
    grid, stated, notes, says_ct = without_statistics(grid, stated)
    symbols: list[Row] = []
    one_sample = False
    places = {}
    turnable = not stated.genes_in and role(grid.header[0]) != "gene"
    if genes_in_rows(grid, stated):
        grid, symbols, read, one_sample = turned(grid, stated)
        if symbols:
            places = {number: at for at, number in enumerate(grid.column_numbers[1:].tolist())}
        grid, stated, dropped, _ = without_statistics(grid, stated)
        notes += read + dropped
    # A gene may only now have a column, or the name that the option calls it by.
    grid = grid.without(stated.columns("ignore_column", grid))
    named = stated.named(grid)
    if sums := [at for at in summary_columns(grid) if at not in named]:
        notes.append(left_out(grid.name, [grid.header[at] for at in sums]))
        grid = grid.without(sums)
    roles, read = column_roles(grid, stated)
    notes += [*read, *_ignored(grid, roles), *_numbered_samples(grid, roles, stated)]
    if len(roles["value"]) == len(grid.header):
        # With only genes to fill, a time point at which nothing was measured is a row of delimiters.
        grid = grid.with_empty_rows(hollow)
    genes = grid.only(roles["value"])
    _check_names(genes)
    kept = [places.get(number, 0) for number in genes.column_numbers.tolist()]
    symbols = [tuple(cells[at] for at in kept) for cells in symbols]
    ct: CtSign = "header" if says_ct or are_ct(genes.header) else None
    return TableLayout(grid, roles, notes, False, symbols, ct, one_sample, turnable=turnable)


def _numbered_samples(grid: Grid, roles: Roles, stated: Stated) -> list[str]:
    """Say so if 1, 2, 3 are taken for times, though no header calls them that."""
    if not roles["time"] or stated.time_column or stated.listed:
        return []
    at = roles["time"][0]
    cells = grid.columns[at]
    counted = cells == tuple(str(number) for number in range(1, len(cells) + 1))
    if not counted or grid.header[at] not in ("", TIMES_IN_HEADER):
        return []
    return [
        f"{grid.name}: the samples are only numbered, from 1 to {len(cells):,}, and were taken as one time "
        f"course in that order. If they are replicates or conditions, give each its series and time with "
        f"{option('samples', flag='--samples SHEET')}."
    ]


def _ignored(grid: Grid, roles: Roles) -> list[str]:
    names = [grid.header[at] for at in sorted(roles["remark"]) if grid.header[at]]
    names = [name for name in names if keyword(name) != BATCH]
    return [f"{grid.name}: ignored, as they hold no gene, time or series: {some(names)}."] if names else []


def _check_names(genes: Grid) -> None:
    timed = len(genes.header) > 1 and all(
        is_time(name) and keyword(name)[:1].isdigit() and name[-1].isalpha() for name in genes.header
    )
    if not genes.header or timed:
        raise InputError(f"{genes.name} names no gene. Give each gene a column, with its name in the header.")
    if "" in genes.header:
        place = genes.column_place(genes.header.index(""))
        raise InputError(f"{place} has values but no gene name. Add the name.")
