"""States that must be fixed points."""

from collections.abc import Sequence

import numpy as np

from satgrn.errors import InputError
from satgrn.io.grid import Grid, grid_of
from satgrn.io.names import GeneMatcher, from_cell, keyword
from satgrn.io.series.binarize import states_at
from satgrn.io.series.vocabulary import NO_PERTURBATION, role
from satgrn.io.table import TableSource, read_table
from satgrn.io.values import is_text, numbers
from satgrn.model import MISSING, Dataset, States

LABELS = ("", "name", "state", "steadystate", "celltype", "phenotype", "attractor")


def read_steady_states(source: TableSource, data: Dataset) -> States:
    """A row x gene array over the data's genes. A gene that the table leaves out is unknown.

    Continuous values are binarised at the data's own thresholds.
    """
    matcher = GeneMatcher((*data.genes, *data.left_out))
    grid = _gene_columns(_oriented(source, matcher), matcher)
    genes = [matcher.require(from_cell(name), grid.column_place(at)) for at, name in enumerate(grid.header)]
    chosen = [at for at, gene in enumerate(genes) if gene in data.positions]
    grid, genes = grid.only(chosen), [genes[at] for at in chosen]
    positions = [data.positions[gene] for gene in genes]
    if not genes or len(set(genes)) < len(genes):
        raise InputError(f"{grid.name} must name one or more of the data's genes, each once.")
    values = numbers(grid)
    if empty := np.flatnonzero(np.isnan(values).all(axis=1)).tolist():
        raise InputError(
            f"{grid.row_place(empty[0])} gives no gene a value, so any state would match it. Write 0 and 1, "
            "or + and -, or remove it. A dash is off only in a table that has a + too."
        )
    odd = np.argwhere((values != 0) & (values != 1) & ~np.isnan(values))
    if len(odd) and data.thresholds is None:
        row, column = odd[0]
        raise InputError(f"{grid.place(row, column)}: {grid.columns[column][row]!r} is not 0, 1 or empty.")
    states = np.full((len(values), len(data.genes)), MISSING, dtype=np.int8)
    if data.thresholds is not None and len(odd):
        states[:, positions] = states_at(data.scale.levels(values, genes), data.thresholds[positions])
    else:
        states[:, positions] = states_at(values, np.asarray(0.5))
    return states


def _oriented(source: TableSource, matcher: GeneMatcher) -> Grid:
    def hits(cells: Sequence[str]) -> int:
        return sum(matcher.find(from_cell(cell)) is not None for cell in cells)

    table = read_table(source)
    across = [hits(row) for row in table.rows[:20]]
    if hits([row[0] for row in table.rows]) > max(across):
        first = next(at for at, row in enumerate(table.rows) if hits(row[:1]))
        return grid_of(table.below(max(0, first - 1))).turn()
    return grid_of(table.below(across.index(max(across))))


def _gene_columns(grid: Grid, matcher: GeneMatcher) -> Grid:
    kept = []
    for at, (name, cells) in enumerate(zip(grid.header, grid.columns, strict=True)):
        if matcher.find(from_cell(name)):
            kept.append(at)
        elif role(name) == "perturbation" and any(cell.lower() not in NO_PERTURBATION for cell in cells):
            raise InputError(
                f"{grid.column_place(at)}: steady states are those of the unperturbed network. "
                "Give a perturbed one as a series of two equal rows."
            )
        elif not (role(name) or keyword(name) in LABELS or is_text(cells) or (grid.turned and at == 0)):
            kept.append(at)
    return grid.only(kept)
