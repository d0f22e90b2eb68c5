"""Tables of states: named ones, and those that must be fixed points."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from satgrn.errors import InputError
from satgrn.io.grid import Grid, grid_of
from satgrn.io.names import GeneMatcher, from_cell, keyword
from satgrn.io.series.binarize import states_at
from satgrn.io.series.vocabulary import role
from satgrn.io.table import TableSource, read_table
from satgrn.io.titles import below_titles
from satgrn.io.values import MINUS, is_text, numbers
from satgrn.model import MISSING, Dataset, NamedStates, States
from satgrn.model.multivalued import ladders
from satgrn.model.states import NO_PERTURBATION
from satgrn.text import counted, option, some

LABELS = ("", "name", "state", "steadystate", "celltype", "phenotype", "attractor")
GENE_LABELS = ("gene", "genes", "symbol", "genesymbol", "node", "protein", "marker")
ON_WORDS = ("high", "hi", "active", "present", "expressed", "positive", "pos")
OFF_WORDS = ("low", "lo", "inactive", "absent", "not expressed", "negative", "neg")
BITS = dict.fromkeys(ON_WORDS, "1") | dict.fromkeys(OFF_WORDS, "0")
"""How tables of markers spell on and off. In a table of samples, such words may be doses."""


def read_states(
    source: TableSource, data: Dataset | None = None, modelled: Sequence[str] = ()
) -> NamedStates:
    """Read a table of named states.

    It has a row for each state, with its name under `state`. An empty cell is unknown.
    With `data`, the genes take their spelling, and continuous values are binarised at their thresholds.
    A multi-valued gene among a model's genes, the `modelled`, may be given by its levels.
    """
    grid, matcher = _oriented(source, data)
    grid = _with_steps(grid, modelled)
    labels = [at for at, name in enumerate(grid.header) if _is_label(grid, at) and not matcher.find(name)]
    at = next(
        (at for at in labels if keyword(grid.header[at]) in ("state", "name")), next(iter(labels), None)
    )
    if at is None:
        raise InputError(f"{grid.name} gives its states no names. Add a first column, headed `state`.")
    names = tuple(" ".join(from_cell(cell).split()) for cell in grid.columns[at])
    for row, name in enumerate(names):
        if not name or name in names[:row]:
            fault = f"repeats the name {name!r}" if name else "has no name"
            raise InputError(f"{grid.row_place(row)} {fault}. Give each state a name of its own.")
    kept = _gene_columns(grid, matcher, data is None)
    genes, values = _states(kept, matcher, data, blank=True)
    others = [name for name in grid.without([at]).header if name and name not in kept.header]
    note = (
        f"Read {grid.name}: {counted(len(names), 'state')} ({some(names)}), {counted(len(genes), 'gene')}, "
        f"{counted(int((values == MISSING).sum()), 'empty cell')}."
    )
    if others:
        note += f" These columns are not genes of 0 and 1, and were left out: {some(others)}."
    return NamedStates(genes, names, values, (note,))


def read_steady_states(source: TableSource, data: Dataset) -> States:
    """Read states that must be fixed points, as a row x gene array over the data's genes.

    A gene that the table leaves out is unknown. Continuous values are binarised at the data's own
    thresholds.
    """
    return over(read_steady_table(source, data), data, "The steady states").values


def read_steady_table(source: TableSource, data: Dataset | None, modelled: Sequence[str] = ()) -> NamedStates:
    """The same over the table's own genes, with the rows' numbers for names."""
    grid, matcher = _oriented(source, data)
    grid = _with_steps(grid, modelled)
    genes, values = _states(_gene_columns(grid, matcher, data is None), matcher, data, blank=False)
    note = (
        f"Read {grid.name}: {counted(len(values), 'steady state')}, "
        f"{counted(int((values == MISSING).sum()), 'empty cell')}."
    )
    return NamedStates(genes, tuple(map(str, range(1, len(values) + 1))), values, (note,))


def over(states: NamedStates, data: Dataset, where: str) -> NamedStates:
    """The same states over the data's genes."""
    if states.genes == data.genes:
        return states
    matcher = GeneMatcher(data.genes, data.left_out)
    values = np.full((len(states.names), len(data.genes)), MISSING, dtype=np.int8)
    values[:, [data.positions[matcher.require(gene, where)] for gene in states.genes]] = states.values
    return NamedStates(data.genes, states.names, values, states.notes)


def _oriented(source: TableSource, data: Dataset | None) -> tuple[Grid, GeneMatcher]:
    """Read the table with a state in each row."""
    matcher = GeneMatcher((*data.genes, *data.left_out) if data else ())
    table = read_table(source)
    if data is None:
        grid = grid_of(below_titles(table))
        return _with_bits(grid.turn() if keyword(grid.header[0]) in GENE_LABELS else grid), matcher

    def hits(cells: Sequence[str]) -> int:
        return sum(matcher.find(from_cell(cell)) is not None for cell in cells)

    if hits(table.comment) and len(table.comment) == len(table.rows[0]) and not hits(table.rows[0]):
        table = table.under_comment()
    across = [hits(row) for row in table.rows[:20]]
    if hits([row[0] for row in table.rows]) > max(across):
        first = next(at for at, row in enumerate(table.rows) if hits(row[:1]))
        return _with_bits(grid_of(table.below(max(0, first - 1))).turn()), matcher
    return _with_bits(grid_of(table.below(across.index(max(across))))), matcher


def _with_bits(grid: Grid) -> Grid:
    """Write 1 and 0 for words such as high and low, except among the states' names."""
    columns = list(grid.columns)
    for at, cells in enumerate(columns):
        names = keyword(grid.header[at]) in LABELS or (grid.turned and at == 0)
        if not names and any(cell.lower() in BITS for cell in cells):
            columns[at] = tuple(BITS.get(cell.lower(), cell) for cell in cells)
    return replace(grid, columns=columns)


def _with_steps(grid: Grid, modelled: Sequence[str]) -> Grid:
    """Put a column for each of its Boolean genes in the place of a multi-valued one's."""
    known = ladders(tuple(modelled))
    matcher = GeneMatcher(known)
    for at in reversed(range(len(grid.header) if known else 0)):
        if grid.header[at] in modelled or not (name := matcher.find(from_cell(grid.header[at]))):
            continue
        steps = known[name]
        levels = numbers(grid.only([at]))[:, 0]
        for row in np.flatnonzero(~np.isnan(levels) & ~np.isin(levels, range(len(steps) + 1))).tolist():
            raise InputError(f"{grid.place(row, at)}: {name} has the levels 0 to {len(steps)}.")
        grid = grid.only([*range(at), *[at] * len(steps), *range(at + 1, len(grid.header))])
        for below, step in enumerate(steps):
            cells = tuple("" if np.isnan(level) else str(int(level > below)) for level in levels)
            grid = grid.with_column(at + below, step, cells)
    return grid


def _is_label(grid: Grid, at: int) -> bool:
    return keyword(grid.header[at]) in LABELS or is_text(grid.columns[at]) or (grid.turned and at == 0)


def _gene_columns(grid: Grid, matcher: GeneMatcher, alone: bool) -> Grid:
    """With no data to name the genes, a column of 0 and 1 is one, whatever it is called."""
    kept = []
    for at, (name, cells) in enumerate(zip(grid.header, grid.columns, strict=True)):
        if matcher.find(from_cell(name)) or (
            alone and keyword(name) not in LABELS and {*cells} <= {"0", "1", ""}
        ):
            kept.append(at)
        elif role(name) == "perturbation" and any(cell.lower() not in NO_PERTURBATION for cell in cells):
            raise InputError(
                f"{grid.column_place(at)}: these states are unperturbed. Name a perturbed one in "
                f"{option('states')}, and hold genes in its statement, as in `steady X with A=0`."
            )
        elif not (role(name) or _is_label(grid, at)):
            kept.append(at)
    return grid.only(kept)


def _states(
    grid: Grid, matcher: GeneMatcher, data: Dataset | None, blank: bool
) -> tuple[tuple[str, ...], States]:
    """The genes that were not left out of the data, and their values. A row may be `blank`."""
    genes = [matcher.find(name) or name for name in map(from_cell, grid.header)]
    left_out = set(data.left_out if data else ())
    chosen = [at for at, gene in enumerate(genes) if gene not in left_out]
    grid, genes = grid.only(chosen), [genes[at] for at in chosen]
    if not genes or len(set(genes)) < len(genes):
        raise InputError(f"{grid.name} must name one or more of the data's genes, each once.")
    values = numbers(grid)
    for row in np.flatnonzero(np.isnan(values).all(axis=1)).tolist():
        if not blank or any(cells[row] in MINUS for cells in grid.columns):
            raise InputError(
                f"{grid.row_place(row)} gives no gene a value, so any state would match it. Write 0 and 1, "
                "or + and -, or remove it. A dash is off only in a table that has a + too."
            )
    odd = np.argwhere((values != 0) & (values != 1) & ~np.isnan(values))
    if not len(odd):
        return tuple(genes), states_at(values, np.asarray(0.5))
    if data is None or data.thresholds is None:
        row, column = odd[0]
        raise InputError(f"{grid.place(row, column)}: {grid.columns[column][row]!r} is not 0, 1 or empty.")
    positions = [data.index(gene, grid.column_place(at)) for at, gene in enumerate(genes)]
    return tuple(genes), states_at(data.scale.levels(values, genes), data.thresholds[positions])
