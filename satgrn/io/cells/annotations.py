"""The cells' pseudotime and clusters, from the columns of a table of cells."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from unicodedata import normalize

import numpy as np

from satgrn.errors import InputError
from satgrn.io.cells.tables import IN_ORDER, CellTable
from satgrn.io.grid import Grid
from satgrn.io.names import from_cell, keyword
from satgrn.io.series.patterns import are_whole
from satgrn.io.series.times import numbered
from satgrn.io.values import UNKNOWN, Decimal, is_text, numbers
from satgrn.model import Floats
from satgrn.text import counted, option, some

TIMES = re.compile(r".*(pseudotime|latenttime).*|(time|d?pt|t)\d*|(lineage|curve|branch|path)\d+")
BRANCHES = re.compile(
    r".*(branch|lineage|trajectory|fate)(es|s|id|name|label)?|state|path|segment|curve|dptgroups"
)
CLUSTERS = re.compile(
    r"(?!origident).*(cluster|celltype|leiden|louvain|annotation|ident|label|state|snnres).*"
)
"""Seurat's `orig.ident` names the run that a cell came from."""
MOST_BRANCHES = 30
JOINING = 0.1
"""A labelled branch goes on from another that ends within this share of all the time of its start."""


def pseudotime_of(table: CellTable, decimal: Decimal | None, notes: list[str]) -> dict[str, Floats]:
    """Give each branch's time for each row, and NaN off the branch."""
    # scanpy gives an infinite time to a cell that cannot be reached.
    finite = [
        tuple("" if cell.lower() in ("inf", "+inf") else cell for cell in own) for own in table.grid.columns
    ]
    grid = replace(table.grid, columns=finite)
    labels = _branch_column(grid)
    timed = _time_columns(table._replace(grid=grid), labels)
    taken = [*timed, labels] if labels is not None and len(timed) == 1 else timed
    if unused := [name for at, name in enumerate(grid.header) if at not in taken]:
        if table.named:
            raise InputError(
                f"{grid.name}: {unused[0]} has no use here. Name columns of times, one for each branch, or "
                "one column of times and then one of branches."
            )
        notes.append(
            f"{grid.name}: took {some([grid.header[at] for at in taken])}, and left out {some(unused)}."
        )
    times = numbers(grid.only(timed), decimal)
    if not np.isfinite(times).any():
        raise InputError(f"{grid.name} gives no cell a pseudotime: every value is empty or NA.")
    times[~np.isfinite(times)] = np.nan
    if len(taken) > len(timed):
        return _lineages(
            times[:, 0], np.array(list(map(label_of, grid.columns[taken[-1]]))), grid.name, notes
        )
    _check_branches(len(timed), grid.name)
    if len(timed) == 1 and grid.header[timed[0]].startswith("column "):
        return {"pseudotime": times[:, 0]}
    return {grid.title(at): own for at, own in zip(timed, times.T, strict=True)}


def _branch_column(grid: Grid) -> int | None:
    """Find the labels of the branches: by their header, or as the one column beside the times."""
    keys = list(map(keyword, grid.header))
    for at, key in enumerate(keys):
        if len(keys) > 1 and BRANCHES.fullmatch(key) and _is_labels(grid.columns[at]):
            return at
    if len(keys) == 2:
        for at in (1, 0):
            if is_text(grid.columns[at]) or (not TIMES.fullmatch(keys[at]) and _is_labels(grid.columns[at])):
                return at
    return None


def _time_columns(table: CellTable, labels: int | None) -> list[int]:
    grid = table.grid
    keys = list(map(keyword, grid.header))
    timed = [at for at, cells in enumerate(grid.columns) if at != labels and not is_text(cells)]
    if not table.named:
        timed = [at for at in timed if TIMES.fullmatch(keys[at])] or timed
    if not timed:
        raise InputError(f"{grid.name} has no column of numbers. Give each cell's pseudotime.")
    if len(timed) > 1 and table.from_file and not table.named and not _are_branches(grid.only(timed)):
        raise InputError(
            f"{grid.name} has several columns that could be the pseudotime. Name one, or several that are "
            f"branches, as in {table.choices('pseudotime', timed)}."
        )
    for at in timed:
        if CLUSTERS.fullmatch(keys[at]) and are_whole(grid.columns[at]) and not TIMES.fullmatch(keys[at]):
            raise InputError(
                f"{grid.name}: {grid.header[at]} holds clusters. Name a column of times before it."
            )
    return timed


def _are_branches(times: Grid) -> bool:
    """Whether the columns are numbered, or share out the cells. Others are rival times, or none."""
    return bool(numbered(times.header)) or any(
        cell.lower() in UNKNOWN for own in times.columns for cell in own
    )


def _is_labels(cells: Sequence[str]) -> bool:
    kinds = set(map(label_of, set(cells))) - {""}
    return is_text(cells) or (0 < len(kinds) <= MOST_BRANCHES and are_whole(list(kinds)))


def label_of(cell: str) -> str:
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
    slack = JOINING * np.ptp(times[timed])
    parents = {}
    for kind, (start, end) in spans.items():
        earlier = [
            other
            for other, (first, last) in spans.items()
            if first < start - slack / 2 and last < end and abs(last - start) <= slack
        ]
        # Cells with no label may be a trunk, but end no branch.
        if earlier and kind:
            parents[kind] = min(earlier, key=lambda other: abs(spans[other][1] - start))
    found = {}
    joined = []
    for kind in (each for each in kinds if each not in parents.values() and (each or len(kinds) == 1)):
        path = [kind]
        while path[-1] in parents:
            path.append(parents[path[-1]])
        found[kind or "1"] = np.where(np.isin(labels, path), times, np.nan)
        if len(path) > 1:
            joined.append(" > ".join(each or "no label" for each in path[::-1]))
    if joined:
        notes.append(f"Joined the segments into branches: {some(joined, separator='; ')}.")
    return found


def clusters_of(table: CellTable, notes: list[str]) -> np.ndarray:
    """Give each row's label, which is empty for none."""
    grid = table.grid
    if grid.header == (IN_ORDER,):
        raise InputError(f"{grid.name} must have two columns: the cells, and their clusters.")
    given = list(map(label_of, grid.columns[_cluster_column(table, notes)]))
    spellings: dict[str, str] = {}
    usual = {name: spellings.setdefault(name.casefold(), name) for name, _ in Counter(given).most_common()}
    labels = np.array([usual[name] for name in given])
    kinds = len(set(spellings) - {""})
    if not kinds or kinds > _most_clusters(len(labels)):
        raise InputError(
            f"{grid.name} names {counted(kinds, 'cluster')} for {counted(len(labels), 'cell')}. "
            "Give each cell its cluster's name."
        )
    return labels


def _most_clusters(cells: int) -> int:
    return max(cells // 3, 10)


def _cluster_column(table: CellTable, notes: list[str]) -> int:
    grid = table.grid
    if len(grid.header) == 1:
        return 0
    if table.named:
        raise InputError(f"{option('clusters')} takes one column, not {some(grid.header)}.")
    labels = [
        at
        for at, cells in enumerate(grid.columns)
        if len(set(cells)) <= _most_clusters(len(cells)) and (is_text(cells) or are_whole(cells))
    ]
    headed = [at for at in labels if CLUSTERS.fullmatch(keyword(grid.header[at]))]
    if len(headed) != 1:
        raise InputError(
            f"{grid.name} has several columns, and does not show which holds the clusters. Name it with "
            f"{table.choices('clusters', headed or labels or range(len(grid.header)))}."
        )
    notes.append(f"{grid.name}: took the clusters from {grid.header[headed[0]]}.")
    return headed[0]
