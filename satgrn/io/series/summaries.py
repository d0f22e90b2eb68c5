"""Rows and columns that sum up the others, or count the reads that belong to no gene."""

import re
from collections import Counter

import numpy as np

from satgrn.io.grid import Grid
from satgrn.io.regex import deferred
from satgrn.io.rows import Row
from satgrn.io.series.times import is_time
from satgrn.io.series.vocabulary import TIDY, hint, role
from satgrn.io.values import is_text
from satgrn.model import Floats
from satgrn.text import some

SUMMARY = deferred(
    r"(?:(.+) )?(?:totals?|sum|mean|average|avg|median):?"
    r"|total[ _.]?(?:reads|counts?)|lib(?:rary)?[ _.]?size",
    re.IGNORECASE,
)
SPREAD = deferred(r"sd|sem?|std|st\.? ?dev|variance|cv|min|max|count|n", re.IGNORECASE)
"""These are also genes, so they count only after a total or a mean."""
UNASSIGNED = deferred(
    r"_*(no_feature|ambiguous|too_low_aQual|not_aligned|alignment_not_unique)"
    r"|N_(unmapped|multimapping|noFeature|ambiguous)"
)
LABEL_COLUMNS, COLUMNS_SEEN, ROWS_SEEN = 3, 200, 2000


def without_summary_rows(grid: Grid) -> tuple[Grid, list[str]]:
    found = {
        row: cells[row]
        for at, (name, cells) in enumerate(zip(grid.header[:COLUMNS_SEEN], grid.columns, strict=False))
        if at < LABEL_COLUMNS or hint(name) in ("gene", "time", "series", "sample")
        for row in _summaries(name, cells)
    }
    if not found or len(found) + 1 > len(grid.row_numbers):
        return grid, []
    return grid.without_rows(found), [left_out(grid.name, [found[row] for row in sorted(found)])]


def summary_columns(grid: Grid) -> list[int]:
    header = grid.header
    # If the first sample is a mean too, as in `0h mean`, they all are samples.
    if len(header) <= 3 or header[:3] == TIDY or all(SUMMARY.fullmatch(name[:200]) for name in header[1:]):
        return []
    return _trailing(header)


def left_out(name: str, labels: list[str]) -> str:
    return f"{name}: left out, as they only sum up the data: {some(list(dict.fromkeys(labels)))}."


def _summaries(name: str, cells: Row) -> set[int]:
    # In a long column of measurements, only the last cells can be labels.
    measured = not is_text(cells) and 2 * len(set(cells[:ROWS_SEEN])) > ROWS_SEEN
    labels = set(cells[-ROWS_SEEN:] if measured else cells)
    unassigned = set(filter(UNASSIGNED.fullmatch, labels))
    named = {label: found[1] for label in labels if (found := SUMMARY.fullmatch(label[:200]))}
    if not named and not unassigned:
        return set()
    repeats = Counter(cells)
    among_times = all(
        is_time(cell) for cell in repeats if cell and not SPREAD.fullmatch(cell) and cell not in named
    )
    # A series may be called Total, and a gene Sum, so within the table it takes more than the word.
    anywhere = unassigned | {
        label
        for label, group in named.items()
        if among_times
        or (group in repeats and repeats[label] == 1)
        or (role(name) == "gene" and repeats[label] > 1)
    }
    last = [row for row in _trailing(cells) if repeats[cells[row]] == 1]
    return {row for row, cell in enumerate(cells) if cell in anywhere}.union(last)


def _trailing(labels: Row) -> list[int]:
    first = len(labels)
    for at in range(len(labels) - 1, 1, -1):
        if SUMMARY.fullmatch(labels[at][:200]):
            first = at
        elif not SPREAD.fullmatch(labels[at]):
            break
    return list(range(first, len(labels)))


def ends_in_summary(values: Floats, or_mean: bool = False) -> bool:
    """Whether the last row is the sum of the others in every column, whatever it is called."""
    if len(values) < 4 or not np.isfinite(values[-1]).all():
        return False
    others = values[:-1]
    if (np.count_nonzero(others > 0, axis=0) > 2).sum() < 2:
        return False
    sums = np.nansum(others, axis=0)
    rounded_mean = or_mean and np.allclose(sums / len(others), values[-1], rtol=0.005, atol=0)
    return bool(rounded_mean or np.allclose(sums, values[-1], rtol=0.001, atol=0))
