"""The three layouts of a series table: genes in columns, genes in rows, and long form."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np

from satgrn.errors import InputError
from satgrn.io.grid import Grid
from satgrn.io.limits import check_cells
from satgrn.io.names import from_cell, some
from satgrn.io.series.header import GenesIn, genes_in_rows, series_grid, without_index
from satgrn.io.series.roles import Role, column_roles, role
from satgrn.io.series.samples import Label, Samples, labels_of
from satgrn.io.series.strays import is_binary
from satgrn.io.series.times import is_time
from satgrn.io.table import Table
from satgrn.io.values import Decimal, is_text, is_value, numbers


def read_samples(
    table: Table,
    genes_in: GenesIn | None,
    decimal: Decimal | None,
    continuous: bool,
    sample_names: frozenset[str],
) -> Samples:
    """With `continuous`, the user has said that the values are not binary."""
    grid = without_index(series_grid(table))
    roles = column_roles(grid)
    if roles["gene"] and (roles["time"] or roles["sample"]) and is_repeated(grid, roles):
        return _long(grid, roles, decimal, continuous)
    notes: list[str] = []
    if genes_in == "rows" or (genes_in is None and genes_in_rows(grid, sample_names)):
        grid, notes = _turned(grid)
        roles = column_roles(grid)
    others = {at for each, columns in roles.items() for at in columns if each not in ("gene", "value")}
    genes = grid.only(at for at in range(len(grid.header)) if at not in others)
    _check_names(genes)
    notes += [
        f"{grid.column_place(at)} ({grid.header[at]}) is not a gene, and was ignored."
        for at in roles["remark"]
        if grid.header[at]
    ]
    notes += [
        f"{grid.column_place(at)} ({grid.header[at]}) was taken as the time."
        for at in roles["time"]
        if grid.header[at] and not role(grid.header[at])
    ]
    values = numbers(genes, decimal)
    names = tuple(map(from_cell, genes.header))
    return Samples(
        grid.name, names, values, labels_of(grid, roles), is_binary(values, genes, continuous), tuple(notes)
    )


def is_repeated(grid: Grid, roles: dict[Role, list[int]]) -> bool:
    names = grid.columns[roles["gene"][0]]
    return len(set(names)) < len(names) and (is_text(names) or bool(roles["value"]))


def _turned(grid: Grid) -> tuple[Grid, list[str]]:
    remarks = [
        at
        for at in range(1, len(grid.header))
        if role(grid.header[at]) in ("gene", "remark")
        or (
            any(grid.columns[at])
            and not any(map(is_value, grid.columns[at]))
            and is_text(grid.columns[at])
            and not is_time(grid.header[at])
        )
    ]
    notes = [f"{grid.name} has its genes in rows."]
    notes += [
        f"{grid.column_place(at)} ({grid.header[at]}) is not a sample, and was ignored." for at in remarks
    ]
    if len(grid.header) - len(remarks) < 2:
        raise InputError(
            f"{grid.name} has no column of values. A series table has a header and a number in each cell."
        )
    turned = grid.only(at for at in range(len(grid.header)) if at not in remarks).turn()
    corner = turned.header[0] if role(turned.header[0]) in ("time", "series") else "sample"
    return replace(turned, header=(corner, *turned.header[1:])), notes


def _check_names(genes: Grid) -> None:
    if not genes.header:
        raise InputError(f"{genes.name} names no gene. Give each gene a column, with its name in the header.")
    if "" in genes.header:
        raise InputError(
            f"{genes.column_place(genes.header.index(''))} has values but no gene name. Add the name."
        )
    if all(re.fullmatch(r"[01]|-?\d*[.,]\d+|true|false|na", name.lower()) for name in genes.header) and any(
        name[-1].isdigit() for name in genes.header
    ):
        raise InputError(
            f"{genes.name} has values ({some(genes.header, 3)}) where the gene names belong. Add a header "
            "that names the genes."
        )


def _long(grid: Grid, roles: dict[Role, list[int]], decimal: Decimal | None, continuous: bool) -> Samples:
    named = {at for columns in roles.values() for at in columns}
    rest = roles["value"] or [
        at for at in range(len(grid.header)) if at not in named and not is_text(grid.columns[at])
    ]
    if len(rest) != 1:
        raise InputError(
            f"{grid.name} is in long form, with a gene a row. Name its column of measurements `value`."
        )
    cells = grid.only(rest)
    flat = numbers(cells, decimal)
    # A gene's second value for one sample gets a column of its own, which --merge then resolves.
    seen: Counter[tuple[str, int]] = Counter()
    samples: dict[tuple[str | None, ...], tuple[int, Label]] = {}
    genes: dict[tuple[str, int], int] = {}
    rows, columns = [], []
    for gene, label in zip(grid.columns[roles["gene"][0]], labels_of(grid, roles), strict=True):
        if not gene:
            raise InputError(f"{label.place} names no gene.")
        row = samples.setdefault(label[1:5], (len(samples), label))[0]
        rows.append(row)
        columns.append(genes.setdefault((gene, seen[gene, row]), len(genes)))
        seen[gene, row] += 1
    check_cells(len(samples) * len(genes), grid.name)
    values = np.full((len(samples), len(genes)), np.nan)
    values[rows, columns] = flat[:, 0]
    labels = [label._replace(after_break=False) for _, label in samples.values()]
    names = tuple(from_cell(gene) for gene, _ in genes)
    return Samples(
        grid.name,
        names,
        values,
        labels,
        is_binary(flat, cells, continuous),
        (f"{grid.name} is in long form.",),
    )
