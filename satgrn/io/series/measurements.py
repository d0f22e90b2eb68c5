"""The one reader of series tables: it applies a layout."""

from collections import Counter
from dataclasses import replace

import numpy as np

from satgrn.errors import InputError
from satgrn.io.grid import Grid
from satgrn.io.limits import check_cells
from satgrn.io.names import from_cell, keyword, plain
from satgrn.io.rows import Row
from satgrn.io.series.columns import no_roles
from satgrn.io.series.layout import TableLayout
from satgrn.io.series.sample_names import short_names
from satgrn.io.series.samples import Label, LabelColumns, SampleTable, places_of
from satgrn.io.series.stated import Stated
from satgrn.io.series.strays import is_binary
from satgrn.io.series.summaries import ends_in_summary
from satgrn.io.series.time_columns import time_choices
from satgrn.io.series.times import is_steady
from satgrn.io.series.wells import with_wells_read
from satgrn.io.values import NO_CT, numbers
from satgrn.model import Floats, Ints
from satgrn.text import option


def samples_of(layout: TableLayout, stated: Stated) -> SampleTable:
    """Read the values of the chosen samples. The cells of the others may hold anything."""
    layout, unlisted = _only_listed(with_wells_read(layout), stated)
    # Signalling data are levels, though many are exactly 0.
    stated = stated._replace(continuous=stated.continuous or layout.panel)
    grid = layout.grid
    roles = layout.roles
    if not len(grid.row_numbers):
        return SampleTable(grid.name, (), np.empty((0, 0)), [], True, unlisted=unlisted)
    cells = grid.only(roles["value"])
    values = numbers(cells, stated.decimal)
    notes = list(layout.notes)
    marks = "," if stated.decimal == "point" else ",."
    if stated.decimal and not any(mark in "".join(column) for column in cells.columns for mark in marks):
        notes.append(f"{option('decimal')} changed nothing: no number in {grid.name} has a comma.")
    labels = LabelColumns(grid, roles)
    if layout.long:
        file = _spread(layout, labels, values[:, 0], is_binary(values, cells, stated.continuous))
    else:
        file = _without_sums(layout, cells, labels.labels(), values, stated, notes)
        if layout.header_series:
            file = _with_header_series(file, layout)
    own_series = bool(stated.series_column) or any(
        "series" in keyword(grid.header[at]) for at in roles["series"]
    )
    return replace(
        file,
        notes=tuple(notes),
        unlisted=unlisted,
        ct="header" if _has_no_ct(cells, values) else layout.ct,
        one_sample=layout.one_sample,
        own_series=own_series,
        panel=layout.panel,
        turned=grid.turned,
        turnable=layout.turnable,
    )


def _has_no_ct(cells: Grid, values: Floats) -> bool:
    return any(cells.columns[at][row].lower() in NO_CT for row, at in np.argwhere(np.isneginf(values))[:100])


def _with_header_series(file: SampleTable, layout: TableLayout) -> SampleTable:
    """Put the samples into the series that the header gives to the file's columns."""
    grid = layout.grid

    def within(label: Label, series: str) -> Label:
        return label._replace(series=f"{label.series or ''} {series}".strip())

    if grid.turned:
        series = [layout.header_series.get(number, "") for number in grid.row_numbers.tolist()]
        return replace(file, labels=list(map(within, file.labels, series)))
    # A gene that one series has twice keeps both columns, for merging.
    columns: dict[str, dict[tuple[str, int], int]] = {}
    repeats: Counter[tuple[str, str]] = Counter()
    shared: dict[tuple[str, int], int] = {}
    numbers = grid.column_numbers[layout.roles["value"]].tolist()
    for at, (gene, number) in enumerate(zip(file.genes, numbers, strict=False)):
        name = layout.header_series.get(number, "")
        own = columns.setdefault(name, {}) if name else shared
        own[gene, repeats[name, gene]] = at
        repeats[name, gene] += 1
    genes = list(dict.fromkeys(key for own in (shared, *columns.values()) for key in own))
    check_cells(len(genes) * len(columns) * len(file.labels), file.name)
    padded = np.column_stack([file.values, np.full(len(file.labels), np.nan)])
    blocks = [padded[:, [own.get(key, shared.get(key, -1)) for key in genes]] for own in columns.values()]
    return replace(
        file,
        genes=tuple(gene for gene, _ in genes),
        values=np.concatenate(blocks),
        labels=[within(label, name) for name in columns for label in file.labels],
    )


def _only_listed(layout: TableLayout, stated: Stated) -> tuple[TableLayout, tuple[str, ...]]:
    """The layout with the samples that the sample sheet lists, under its names for them, and the others."""
    grid = layout.grid
    roles = layout.roles
    if not stated.listed:
        return layout, ()
    if not (roles["sample"] or roles["time"]):
        raise InputError(f"{grid.name} has none of the sample sheet's samples, in its header or in a column.")
    at = (roles["sample"] or roles["time"])[0]
    names = grid.columns[at]
    known = {
        name: next(filter(stated.listed.__contains__, short_names(name)), "") for name in dict.fromkeys(names)
    }
    grid = grid.with_column(at, grid.header[at], tuple(map(known.__getitem__, names)))
    unlisted = tuple(name for name, listed in known.items() if not listed)
    rows = [row for row, name in enumerate(names) if not known[name]] if unlisted else []
    labels = no_roles()
    labels["sample"] = [at]
    labels["gene"] = roles["gene"]
    labels["value"] = roles["value"]
    return layout._replace(grid=grid, roles=labels).without_rows(rows), unlisted


def _without_sums(
    layout: TableLayout, cells: Grid, labels: list[Label], values: Floats, stated: Stated, notes: list[str]
) -> SampleTable:
    genes, symbols = tuple(map(from_cell, cells.header)), layout.symbols
    last = labels[-1]
    apart = not is_steady(last.time) and all(label.series != last.series for label in labels[:-1])
    # What a sample sheet lists is a sample, whatever its values.
    while not stated.listed and ends_in_summary(values, or_mean=apart):
        notes.append(f"{cells.row_place(len(values) - 1)} only sums up the others, and was left out.")
        values, labels, apart = values[:-1], labels[:-1], False
    if ends_in_summary(values.T) and not stated.gene_column:
        notes.append(f"{cells.column_place(len(genes) - 1)} only sums up the others, and was left out.")
        values, genes, symbols = values[:, :-1], genes[:-1], [names[:-1] for names in symbols]
    return SampleTable(
        cells.name, genes, values, labels, is_binary(values, cells, stated.continuous), symbols=symbols
    )


def _spread(layout: TableLayout, columns: LabelColumns, flat: Floats, binary: bool) -> SampleTable:
    """From long form to a sample a row."""
    grid = layout.grid
    names = grid.columns[layout.roles["gene"][0]]
    if "" in names:
        raise InputError(f"{grid.row_place(names.index(''))} names no gene. Add the name.")
    if not (layout.roles["time"] or layout.roles["sample"]):
        raise InputError(
            f"{grid.name} is in long form, and no column is called time or sample. Name the one with the "
            f"times by {time_choices(grid, layout.roles['remark'] + layout.roles['series'])}."
        )
    samples = columns.sample_numbers()
    genes = _one_spelling(names, places_of(names), samples)
    repeats = _earlier_equals(genes * len(samples) + samples)
    if repeats.any():
        # A second value at rest is another sample. Any other gets a column of its own, for merging.
        labels = map(columns.label, _firsts(samples))
        steady = np.array([is_steady(each.time or each.sample) for each in labels])[samples]
        samples = places_of((samples * len(samples) + repeats * steady).tolist())
        genes = places_of((genes * len(genes) + repeats * ~steady).tolist())
    sample_rows, gene_rows = _firsts(samples), _firsts(genes)
    check_cells(len(sample_rows) * len(gene_rows), grid.name)
    values = np.full((len(sample_rows), len(gene_rows)), np.nan)
    values[samples, genes] = flat
    return SampleTable(
        grid.name,
        tuple(from_cell(names[row]) for row in gene_rows),
        values,
        [columns.label(row)._replace(after_break=False) for row in sample_rows],
        binary,
        symbols=[tuple(cells[row] for row in gene_rows) for cells in layout.symbols],
    )


def _one_spelling(names: Row, genes: Ints, samples: Ints) -> Ints:
    """The `genes` renumbered so that `GATA1` continues `Gata1`, unless some sample has both."""
    folded = places_of(plain(names[row]) for row in _firsts(genes))
    if folded.max() == genes.max():
        return genes
    pairs = np.unique(np.column_stack([folded[genes], samples, genes]), axis=0)
    clashing = pairs[1:, 0][(pairs[1:, :2] == pairs[:-1, :2]).all(axis=1)]
    return places_of(np.where(np.isin(folded[genes], clashing), -1 - genes, folded[genes]).tolist())


def _firsts(places: Ints) -> list[int]:
    """Where each of the `places_of` some keys first occurs."""
    return list(np.flatnonzero(np.diff(np.maximum.accumulate(places), prepend=-1)).tolist())


def _earlier_equals(keys: Ints) -> Ints:
    order = np.argsort(keys, kind="stable")
    ordered, counts = keys[order], np.zeros_like(keys)
    if (ordered[1:] == ordered[:-1]).any():
        counts[order] = np.arange(len(keys)) - np.searchsorted(ordered, ordered)
    return counts
