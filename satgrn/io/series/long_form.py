"""Series in long form: one gene at one time a row."""

from collections import Counter

import numpy as np

from satgrn.errors import InputError
from satgrn.io.grid import Grid
from satgrn.io.limits import check_cells
from satgrn.io.names import from_cell
from satgrn.io.series.roles import Roles
from satgrn.io.series.samples import Label, Samples, labels_of
from satgrn.io.series.strays import is_binary
from satgrn.io.values import Decimal, is_text, numbers


def is_long(grid: Grid, roles: Roles) -> bool:
    if not (roles["gene"] and (roles["time"] or roles["sample"])):
        return False
    names = grid.columns[roles["gene"][0]]
    return len(set(names)) < len(names) and (is_text(names) or bool(roles["value"]))


def long_samples(grid: Grid, roles: Roles, decimal: Decimal | None, continuous: bool) -> Samples:
    cells = _measurements(grid, roles)
    flat = numbers(cells, decimal)
    # A gene's second value for one sample gets a column of its own, which --merge then resolves.
    seen: Counter[tuple[str, int]] = Counter()
    samples: dict[tuple[str | None, ...], tuple[int, Label]] = {}
    genes: dict[tuple[str, int], int] = {}
    rows, columns = [], []
    for gene, label in zip(grid.columns[roles["gene"][0]], labels_of(grid, roles), strict=True):
        if not gene:
            raise InputError(f"{label.place} names no gene. Add the name.")
        key = label.sample, label.series, label.time, label.perturbation
        rows.append(row := samples.setdefault(key, (len(samples), label))[0])
        columns.append(genes.setdefault((gene, seen[gene, row]), len(genes)))
        seen[gene, row] += 1
    check_cells(len(samples) * len(genes), grid.name)
    values = np.full((len(samples), len(genes)), np.nan)
    values[rows, columns] = flat[:, 0]
    labels = [label._replace(after_break=False) for _, label in samples.values()]
    names, binary = tuple(from_cell(gene) for gene, _ in genes), is_binary(flat, cells, continuous)
    return Samples(grid.name, names, values, labels, binary, (f"{grid.name} is in long form.",))


def _measurements(grid: Grid, roles: Roles) -> Grid:
    named = {at for columns in roles.values() for at in columns}
    rest = [at for at, cells in enumerate(grid.columns) if at not in named and not is_text(cells)]
    if len(roles["value"] or rest) != 1:
        raise InputError(
            f"{grid.name} is in long form, with a gene a row. Name its column of measurements `value`."
        )
    return grid.only(roles["value"] or rest)
