"""The three layouts of a series table: genes in columns, genes in rows, and long form."""

import re
from dataclasses import replace

from satgrn.errors import InputError
from satgrn.io.grid import Grid
from satgrn.io.names import from_cell, keyword
from satgrn.io.series.header import GenesIn, genes_in_rows, series_grid, without_index
from satgrn.io.series.long_form import is_long, long_samples
from satgrn.io.series.roles import TIDY, column_roles, role
from satgrn.io.series.samples import Samples, labels_of
from satgrn.io.series.strays import is_binary
from satgrn.io.series.times import is_time
from satgrn.io.table import Row, Table
from satgrn.io.values import Decimal, is_text, is_value, numbers
from satgrn.text import some

SUMMARIES = ("total", "totals", "grandtotal", "sum", "mean", "average")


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
    if is_long(grid, roles):
        return long_samples(grid, roles, decimal, continuous)
    notes: list[str] = []
    if genes_in == "rows" or (genes_in is None and genes_in_rows(grid, sample_names)):
        grid, notes = _turned(grid)
        roles = column_roles(grid)
    elif not any(roles.values()):
        # With only genes to fill, a time point at which nothing was measured is a row of delimiters.
        grid = grid.with_empty_rows(table.hollow)
    if keyword(grid.header[-1]) in SUMMARIES and len(grid.header) > 3 and grid.header[:3] != TIDY:
        roles["remark"].append(len(grid.header) - 1)
    others = {at for each, columns in roles.items() for at in columns if each not in ("gene", "value")}
    genes = grid.only(at for at in range(len(grid.header)) if at not in others)
    _check_names(genes, labelled=any(map(role, grid.header)))
    notes += _about(grid, roles["remark"], "is not a gene, and was ignored")
    notes += _about(grid, [at for at in roles["time"] if not role(grid.header[at])], "was taken as the time")
    values = numbers(genes, decimal)
    names, binary = tuple(map(from_cell, genes.header)), is_binary(values, genes, continuous)
    return Samples(grid.name, names, values, labels_of(grid, roles), binary, tuple(notes))


def _about(grid: Grid, columns: list[int], text: str) -> list[str]:
    return [f"{grid.column_place(at)} ({grid.header[at]}) {text}." for at in columns if grid.header[at]]


def _turned(grid: Grid) -> tuple[Grid, list[str]]:
    def annotates(name: str, cells: Row) -> bool:
        words = not is_time(name) and not any(map(is_value, cells)) and is_text(cells)
        return words or role(name) in ("gene", "remark")

    remarks = [at for at in range(1, len(grid.header)) if annotates(grid.header[at], grid.columns[at])]
    notes = [
        f"{grid.name} has its genes in rows.",
        *_about(grid, remarks, "is not a sample, and was ignored"),
    ]
    turned = grid.only(sorted(set(range(len(grid.header))) - set(remarks))).turn()
    corner = turned.header[0] if role(turned.header[0]) in ("time", "series") else "sample"
    return replace(turned, header=(corner, *turned.header[1:])), notes


def _check_names(genes: Grid, labelled: bool) -> None:
    if not genes.header:
        raise InputError(f"{genes.name} names no gene. Give each gene a column, with its name in the header.")
    if "" in genes.header:
        place = genes.column_place(genes.header.index(""))
        raise InputError(f"{place} has values but no gene name. Add the name.")
    values = all(re.fullmatch(r"[01]|-?\d*[.,]\d+|true|false|na", name.lower()) for name in genes.header)
    if values and not labelled and any(name[-1].isdigit() for name in genes.header):
        raise InputError(
            f"{genes.name} has values ({some(genes.header, 3)}) where the gene names belong. Add a header "
            "that names the genes."
        )
