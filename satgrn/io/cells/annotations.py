"""The cells' pseudotime and clusters, from a table or from an AnnData's columns."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple
from unicodedata import normalize

import numpy as np

from satgrn.errors import InputError
from satgrn.io.cells.matrix import Matrix, below_titles, cell_key
from satgrn.io.gene_lists import is_file
from satgrn.io.grid import Grid, grid_of
from satgrn.io.names import from_cell, keyword
from satgrn.io.table import TableSource, read_table
from satgrn.io.values import UNKNOWN, Decimal, is_text, numbers
from satgrn.model import Floats, Ints
from satgrn.text import counted, option, some

Annotation = TableSource | Sequence[str]
"""A table; or the names of an AnnData's columns, perhaps joined by commas; or the cells in order."""

TIMES = re.compile(r".*(pseudotime|dpt|latenttime).*|(time|pt|t)\d*|(lineage|curve|branch|path)\d+")
BRANCHES = re.compile(r"(.*(branch|lineage|trajectory|fate)(es|s|id|name|label)?|state|path|segment|curve)")
CLUSTERS = re.compile(r".*(cluster|celltype|leiden|louvain|annotation|ident|label|state).*")
NAMES = re.compile(r"|cell(s|id|name)?|barcodes?|id|x|index|name|obsnames")
MOST_BRANCHES, JOINING = 30, 0.1
"""A labelled branch goes on from another that ends within this share of all the time of its start."""


class Columns(NamedTuple):
    """A row a cell. `cells` is None for an AnnData's own columns, all of which were asked for by name."""

    grid: Grid
    cells: Sequence[str] | None

    def places(self, matrix: Matrix, notes: list[str]) -> Ints:
        """Each row's cell in the matrix, or -1."""
        if self.cells is None:
            return np.arange(len(matrix.cells))
        if any(name.lower() in UNKNOWN for name in self.cells):
            raise InputError(f"{self.grid.name} gives some cells no name. Its first column must name them.")
        for names, where in ((self.cells, self.grid.name), (matrix.cells, matrix.name)):
            if (twice := Counter(names).most_common(1)[0])[1] > 1:
                raise InputError(f"{where} has the cell {twice[0]!r} more than once. Give each its own name.")
        known = {cell_key(name): at for at, name in enumerate(matrix.cells)}
        known |= {name: at for at, name in enumerate(matrix.cells)}
        places = np.array([known.get(name, known.get(cell_key(name), -1)) for name in self.cells])
        absent = [name for name, at in zip(self.cells, places.tolist(), strict=True) if at < 0]
        if 2 * len(absent) > len(places) and 2 * (places >= 0).sum() < len(matrix.cells):
            raise InputError(
                f"{len(absent):,} of the {len(places):,} cells in {self.grid.name} are not in {matrix.name}. "
                f"The first names {some(absent, 3)}, and the second {some(matrix.cells, 3)}. "
                "Give them the same names."
            )
        unlisted = [matrix.cells[at] for at in np.setdiff1d(range(len(matrix.cells)), places).tolist()]
        parts = [
            f"{counted(len(own), 'cell')} that only {where} has ({some(own, 3)})"
            for own, where in ((unlisted, matrix.name), (absent, self.grid.name))
            if own
        ]
        notes += [f"Left out {', and '.join(parts)}."] * bool(parts)
        return places


def columns_of(given: Annotation, obs: Any, name: str) -> Columns:
    """`name` is the option's."""
    listed: Any = given
    if hasattr(given, "to_frame") and not hasattr(given, "columns"):
        listed = given.to_frame(getattr(given, "name", None) or name)
    if obs is not None and np.shape(listed)[:1] == (len(obs),) and np.asarray(listed).dtype.kind == "f":
        listed = listed if hasattr(listed, "to_csv") else type(obs)(listed, obs.index).add_prefix(name)
    if obs is not None and not hasattr(listed, "to_csv") and (asked := _asked(listed, obs, name)):
        grid = grid_of(read_table(obs[asked].reset_index(drop=True)))
        return Columns(replace(grid.without([0]), name=f"the column {some(asked)}"), None)
    if not isinstance(listed, str | os.PathLike) and not hasattr(listed, "to_csv"):
        return _in_order(f"the {name}", list(map(str, listed)))
    table = read_table(listed)
    if max(map(len, table.rows[:100])) == 1:
        cells = [from_cell(row[0]) for row in table.rows]
        return _in_order(table.name, cells[bool(NAMES.fullmatch(keyword(cells[0]))) :])
    grid = grid_of(below_titles(table))
    named = [at for at, header in enumerate(grid.header) if NAMES.fullmatch(keyword(header))]
    unique = (
        at for at in (*named, *range(len(grid.header))) if len({*grid.columns[at]}) == len(grid.columns[at])
    )
    at = next((at for at in unique if is_text(grid.columns[at])), next(iter(named), 0))
    cells, rest = [*map(from_cell, grid.columns[at])], grid.without([at, *[0] * (0 in named)])
    return Columns(rest, cells) if rest.header else _in_order(table.name, cells)


def _asked(given: Any, obs: Any, name: str) -> list[str]:
    """The columns of `obs` that it names. Nothing if it is a file, or a list of cells."""
    columns = list(map(str, obs.columns))
    if isinstance(given, str | os.PathLike):
        text = os.fspath(given)
        asked = [text] if text in columns else [part.strip() for part in text.split(",")]
        if set(asked) <= set(columns) or is_file(given):
            return asked * (set(asked) <= set(columns))
        missing = next(each for each in asked if each not in columns)
        raise InputError(
            f"{option(name)}: {missing!r} is no file, and no column of obs ({some(columns, 12)})."
        )
    return list(given) * (set(given) <= set(columns))


def _in_order(name: str, cells: list[str]) -> Columns:
    if not cells:
        raise InputError(f"{name} names no cell.")
    ranks, numbers = tuple(map(str, range(len(cells)))), np.arange(1, len(cells) + 1)
    return Columns(Grid(name, ("pseudotime",), [ranks], numbers, numbers[:1], 0), cells)


def pseudotime_of(columns: Columns, decimal: Decimal | None, notes: list[str]) -> dict[str, Floats]:
    """Each branch's time for each row, and NaN off the branch."""
    grid = columns.grid
    keys, every = [*map(keyword, grid.header)], range(len(grid.header))
    filled = [
        tuple("" if cell.lower() in ("inf", "+inf") else cell for cell in cells) for cells in grid.columns
    ]
    texts, grid = [at for at in every if is_text(filled[at])], replace(grid, columns=filled)
    labels = [at for at in every if BRANCHES.fullmatch(keys[at]) and _is_labels(filled[at])] or texts
    labels = labels or [
        at for at in every[1:] if len(every) == 2 and not TIMES.fullmatch(keys[at]) and _is_labels(filled[at])
    ]
    numeric = [at for at in every if at not in texts and at not in labels[:1]]
    timed = (columns.cells is not None and [at for at in numeric if TIMES.fullmatch(keys[at])]) or numeric
    if not timed:
        raise InputError(f"{grid.name} has no column of numbers. Give each cell's pseudotime.")
    branching = len(timed) == 1 and labels and (len(every) == 2 or BRANCHES.fullmatch(keys[labels[0]]))
    labels = labels[: bool(branching)]
    if unused := [grid.header[at] for at in every if at not in (*timed, *labels)]:
        taken = [grid.header[at] for at in (*timed, *labels)]
        notes.append(f"{grid.name}: took {some(taken)}, and left out {some(unused)}.")
    times = numbers(grid.only(timed), decimal)
    if not np.isfinite(times).any():
        raise InputError(f"{grid.name} gives no cell a pseudotime: every value is empty or NA.")
    times[~np.isfinite(times)] = np.nan
    if clusters := [
        grid.header[at] for at in timed if CLUSTERS.fullmatch(keys[at]) and _is_labels(filled[at])
    ]:
        raise InputError(f"{grid.name}: {clusters[0]} holds clusters. Name a column of times before it.")
    if labels:
        return _lineages(
            times[:, 0], np.array([_label(cell) for cell in filled[labels[0]]]), grid.name, notes
        )
    _check_branches(len(timed), grid.name)
    return {grid.title(at): own for at, own in zip(timed, times.T, strict=True)}


def _is_labels(cells: Sequence[str]) -> bool:
    kinds = set(map(_label, cells)) - {""}
    return is_text(cells) or (
        0 < len(kinds) <= MOST_BRANCHES and all(re.fullmatch(r"-?\d+(\.0)?", each) for each in kinds)
    )


def _label(cell: str) -> str:
    return "" if cell.lower() in UNKNOWN else " ".join(normalize("NFKC", from_cell(cell)).split())


def _check_branches(count: int, name: str) -> None:
    if count > MOST_BRANCHES:
        raise InputError(
            f"{name} has {count:,} branches, and the limit is {MOST_BRANCHES}. Is it a pseudotime?"
        )


def _lineages(times: Floats, labels: np.ndarray, name: str, notes: list[str]) -> dict[str, Floats]:
    """A label may be a whole branch, or a segment. A segment goes on from the one that ends where it begins.

    Cells with a time and no label are a segment too.
    """
    timed = np.isfinite(times)
    kinds = sorted(set(labels[timed].tolist()))
    _check_branches(len(kinds), name)
    spans = {kind: np.quantile(times[timed & (labels == kind)], [0.01, 0.99]) for kind in kinds}
    slack, parents = JOINING * np.ptp(times[timed]), {}
    for kind, (start, end) in spans.items():
        earlier = [
            other
            for other, (first, last) in spans.items()
            if first < start - slack / 2 and last < end and abs(last - start) <= slack
        ]
        if earlier:
            parents[kind] = min(earlier, key=lambda other: abs(spans[other][1] - start))
    found, joined = {}, []
    for kind in (each for each in kinds if each not in parents.values() and (each or len(kinds) == 1)):
        path = [kind]
        while path[-1] in parents:
            path.append(parents[path[-1]])
        found[kind or "1"] = np.where(np.isin(labels, path), times, np.nan)
        joined += [" > ".join(each or "no label" for each in path[::-1])] * (len(path) > 1)
    notes += [f"Joined the segments into branches: {some(joined, separator='; ')}."] * bool(joined)
    return found


def clusters_of(columns: Columns) -> np.ndarray:
    """Each row's label, which is empty for none."""
    grid = columns.grid
    named = [at for at, header in enumerate(grid.header) if CLUSTERS.fullmatch(keyword(header))]
    if not grid.header_number or (len(grid.header) > 1 and len(named) != 1):
        raise InputError(f"{grid.name} must have two columns: the cells, and their clusters.")
    given, spelt = [*map(_label, grid.columns[named[0] if named else 0])], dict[str, str]()
    usual = {name: spelt.setdefault(name.casefold(), name) for name, _ in Counter(given).most_common()}
    labels = np.array([usual[name] for name in given])
    if not (kinds := len(set(labels.tolist()) - {""})) or kinds > max(len(labels) // 3, 10):
        raise InputError(
            f"{grid.name} names {counted(kinds, 'cluster')} for {counted(len(labels), 'cell')}. "
            "Give each cell its cluster's name."
        )
    return labels
