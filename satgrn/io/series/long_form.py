"""Series in long form: one gene at one time a row."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import count
from typing import TypeVar

import numpy as np

from satgrn.errors import InputError
from satgrn.io.grid import Grid
from satgrn.io.limits import check_cells
from satgrn.io.names import from_cell
from satgrn.io.series.roles import Roles
from satgrn.io.series.samples import Samples, label_columns, label_of
from satgrn.io.series.strays import is_binary
from satgrn.io.values import Decimal, is_text, numbers
from satgrn.model import Ints

Key = TypeVar("Key")


def is_long(grid: Grid, roles: Roles) -> bool:
    if not (roles["gene"] and (roles["time"] or roles["sample"])):
        return False
    names = grid.columns[roles["gene"][0]]
    return len(set(names)) < len(names) and (is_text(names) or bool(roles["value"]))


def long_samples(grid: Grid, roles: Roles, decimal: Decimal | None, continuous: bool) -> Samples:
    cells = _measurements(grid, roles)
    flat = numbers(cells, decimal)
    names = grid.columns[roles["gene"][0]]
    if "" in names:
        raise InputError(f"{grid.row_place(names.index(''))} names no gene. Add the name.")
    samples, rows = _numbered(zip(*label_columns(grid, roles), strict=True))
    genes, gene_numbers = _numbered(names)
    # A gene's second value for one sample gets a column of its own, which --merge then resolves.
    pairs = gene_numbers * len(samples) + rows
    order = np.argsort(pairs, kind="stable")
    repeats = np.empty_like(pairs)
    repeats[order] = np.arange(len(pairs)) - np.searchsorted(pairs[order], pairs[order])
    kinds, columns = np.unique(repeats * len(genes) + gene_numbers, return_inverse=True)
    check_cells(len(samples) * len(kinds), grid.name)
    values = np.full((len(samples), len(kinds)), np.nan)
    values[rows, columns] = flat[:, 0]
    firsts = np.unique(rows, return_index=True)[1].tolist()
    labels = [label_of(grid, *each)._replace(after_break=False) for each in zip(firsts, samples, strict=True)]
    names = tuple(from_cell(genes[kind % len(genes)]) for kind in kinds.tolist())
    binary = is_binary(flat, cells, continuous)
    return Samples(grid.name, names, values, labels, binary, (f"{grid.name} is in long form.",))


def _numbered(keys: Iterable[Key]) -> tuple[list[Key], Ints]:
    """The distinct keys in their first order, and each key's place among them."""
    places: defaultdict[Key, int] = defaultdict(count().__next__)
    found = np.fromiter(map(places.__getitem__, keys), dtype=np.int64)
    return list(places), found


def _measurements(grid: Grid, roles: Roles) -> Grid:
    named = {at for columns in roles.values() for at in columns}
    rest = [at for at, cells in enumerate(grid.columns) if at not in named and not is_text(cells)]
    if len(roles["value"] or rest) != 1:
        raise InputError(
            f"{grid.name} is in long form, with a gene a row. Name its column of measurements `value`."
        )
    return grid.only(roles["value"] or rest)
