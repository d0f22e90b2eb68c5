"""Which rows make up a header of several rows, such as times above replicates."""

from collections.abc import Sequence
from itertools import accumulate, groupby
from operator import itemgetter
from typing import NamedTuple

from satgrn.errors import InputError
from satgrn.io.grid import filled_width
from satgrn.io.regex import deferred
from satgrn.io.rows import Row
from satgrn.io.series.patterns import amounts, are_bits, are_times, cross, distinct_rows, is_schedule, repeat
from satgrn.io.series.quantities import is_quantity, statistics_among
from satgrn.io.series.sample_names import CONDITION
from satgrn.io.series.samples import filled_on
from satgrn.io.series.times import UNITS, is_time
from satgrn.io.series.vocabulary import GENE_NAMES_TOO, hint, role
from satgrn.io.table import Table
from satgrn.io.values import UNKNOWN, is_text
from satgrn.text import some

MOST_ROWS = 4
"""A header may have a row each for the condition, the time, the replicate and the quantity."""
MOST_BETWEEN = 3
"""So many rows of remarks may stand between two rows of a header."""
COLUMNS_SEEN = 400
"""So many columns show whether a row holds labels."""
ROWS_SEEN = 8
"""So many rows show whether a column holds numbers."""
REPLICATE = deferred(
    r"(?i)(?:(?:bio\w*|tech\w*)?[ _.]?rep(?:licate)?|r|n|(?:[a-z]+:)?y|#|mouse|animal|donor|exp)?\W?_?(\d+)"
)
"""How a replicate is called. GraphPad Prism writes A:Y1, A:Y2."""
UNNAMED = deferred(r"Unnamed: \d+(?:_level_\d)?|\.\.\.\d+")
"""What pandas and R's readxl put in the empty cells of a header."""


class HeaderRows(NamedTuple):
    """The `rows` of labels with their `numbers` in the file, and the table from the last of them on."""

    rows: list[Row]
    numbers: list[int]
    body: Table


def header_rows(table: Table, body: Table, samples: frozenset[str]) -> HeaderRows:
    """Extend the header, which is the first row of the `body`, by the rows of labels below and above it."""
    rows = [body.rows[0]]
    numbers = [int(body.numbers[0])]
    if _is_tidy_turned(body):
        return HeaderRows(rows, numbers, body)
    while len(rows) < MOST_ROWS and (lower := _from_next_labels(body)):
        body = lower
        rows.append(body.rows[0])
        numbers.append(int(body.numbers[0]))
    between = 0
    for at in reversed(range(table.numbers.searchsorted(numbers[0]))):
        row = table.rows[at]
        if len(rows) == MOST_ROWS or between > MOST_BETWEEN:
            break
        if _labels_above(row, rows, body, samples, apart=between > 0):
            rows.insert(0, row)
            numbers.insert(0, int(table.numbers[at]))
        else:
            between += 1
    if len(rows) > 1 and len(body.rows) > 2 and _only_heads_times(body.rows[1]):
        body = body.below(1)
        rows[-1] = (body.rows[0][0], *rows[-1][1:])
    return HeaderRows(rows, numbers, body)


def _from_next_labels(body: Table) -> Table | None:
    """Find the next row of the header, perhaps under remarks of one cell, and give the table from it on."""
    for at in range(1, min(MOST_BETWEEN + 2, len(body.rows) - 1)):
        if filled_width(body.rows[at]) > 1:
            lower = body.below(at)
            return lower if _labels_below(body.rows[0], lower) else None
    return None


def _only_heads_times(row: Row) -> bool:
    """Whether the row has nothing but the header of the times, as pandas writes it under two rows."""
    return filled_width(row) == 1 and hint(row[0]) == "time"


def check_no_merged_cells(table: Table, body: Table, headed: bool) -> None:
    """Refuse one label for several columns with no row under it. They could be replicates or statistics."""
    at = int(table.numbers.searchsorted(body.numbers[0])) - (not headed)
    if at < 0 or all(table.rows[at][1:]):
        return
    row = table.rows[at]
    measured = _measured(table.below(at), len(row)) if at + 1 < len(table.rows) else []
    labels = [row[column] for column in measured if row[column]]
    if 1 < len(labels) <= len(measured) // 2 and row[measured[0]] and not row[measured[-1]]:
        raise InputError(
            f"{table.place(at)} has one label for several columns ({some(labels, 3)}). Add a row under it "
            "that says what each column holds, such as 1, 2, 3 for replicates, or mean and SD."
        )


def first_labelled(bottom: Row) -> int:
    """Find the first column that the upper rows may label. It is 0 only if its label comes again."""
    return 0 if bottom[0] and not is_time(bottom[0]) and bottom[0] in bottom[1:] else 1


def spread(row: Row, bottom: Row) -> Row:
    """Give each column the label of the merged cell above it, which a file has in its first column only."""
    first = first_labelled(bottom)
    padded = ["" if UNNAMED.fullmatch(label) else label for label in row[: len(bottom)]]
    while len(padded) < len(bottom):
        padded.append("")
    return (*padded[:first], *accumulate(padded[first:], filled_on))


def are_replicates(labels: Sequence[str]) -> bool:
    """Whether the labels count 1, 2, 3, or are called as `rep1` and `R2` are."""
    found = [REPLICATE.fullmatch(label[:40]) for label in set(labels)]
    if not all(found):
        return False
    numbers = {int(each[1]) for each in found if each}
    return numbers == set(range(1, len(numbers) + 1)) or not all(map(str.isdecimal, labels))


def _is_tidy_turned(body: Table) -> bool:
    """Whether the first column heads rows of labels with no gaps, which become columns as they are."""
    if len(body.rows) < 2 or not all(body.rows[0]):
        return False
    headed = all(hint(row[0]) in ("series", "time", "sample", "perturbation") for row in body.rows[:2])
    return headed and is_text(body.rows[2 : 2 + ROWS_SEEN].column(0)) and not is_time(body.rows[-1][0])


def _measured(body: Table, width: int) -> list[int]:
    """Find the columns with numbers under the first row."""
    rows = body.rows[1 : 1 + ROWS_SEEN]
    columns = range(first_labelled(body.rows[0]), min(width, COLUMNS_SEEN))
    return [at for at in columns if any(cells := rows.column(at)) and not is_text(cells)]


def _labels_below(above: Row, body: Table) -> bool:
    """Whether the first row, like the one `above` it, holds labels and no measurements."""
    row = body.rows[0]
    if len(above) < len(row) and all(above):
        return False
    columns = [at for at in _measured(body, len(row)) if row[at].lower() not in UNKNOWN]
    upper = spread(above, row)
    groups = tuple(upper[at] for at in columns)
    labels = tuple(row[at] for at in columns)
    corner = row[0]
    if not labels or is_time(corner):
        return False
    headed = _heads_labels(corner, above[0], body)
    if is_text(labels):
        return headed or repeat(groups) or _are_quantities(groups) or _are_quantities(labels)
    if headed and role(corner) == "gene":
        return True
    return (headed or not above[0]) and _number_groups(labels, groups, headed)


def _heads_labels(corner: str, above: str, body: Table) -> bool:
    """Whether a row's first cell is empty or a header, and so is no gene's name."""
    if not corner or (hint(above) == "time" and corner.strip("()[]") in UNITS and _has_times_under(body)):
        return True
    if not above and _has_times_under(body):
        return True
    return (
        hint(corner) is not None
        and corner not in GENE_NAMES_TOO
        and not hint(corner) == hint(above) == "gene"
    )


def _number_groups(labels: Row, groups: Row, headed: bool) -> bool:
    """Whether numbers count within the `groups` above them, or come again in each as no measurements do."""
    if not repeat(groups) or are_bits(labels):
        return False
    runs = groupby(zip(groups, labels, strict=True), itemgetter(0))
    within = [tuple(label for _, label in own) for _, own in runs]
    if all(own == tuple(str(number) for number in range(1, len(own) + 1)) for own in within):
        return True
    if len(within) == 1 and _are_quantities(groups):
        return headed or is_schedule(amounts(labels))
    if len(within) == 1:
        return headed and are_replicates(labels)
    periodic = len(set(within)) == 1 and len(set(within[0])) == len(within[0]) > 2
    return periodic or (headed and repeat(labels) and cross(groups, labels))


def _labels_above(row: Row, below: Sequence[Row], body: Table, samples: frozenset[str], apart: bool) -> bool:
    """Whether a row above the header says something about its columns, as no title does.

    A row that stands `apart` from the header counts only if it tells columns with one label apart.
    """
    bottom = below[-1]
    if filled_width(row) < 2 or filled_width(row) > len(bottom):
        return False
    upper = spread(row, bottom)
    columns = [at for at in _measured(body, len(bottom)) if upper[at] and bottom[at]]
    if not columns:
        return False
    labels = tuple(upper[at] for at in columns)
    lower = [tuple(cells[at] for at in columns) for cells in (spread(each, bottom) for each in below)]
    if repeat(labels) and distinct_rows(labels, *lower) > distinct_rows(*lower) and cross(labels, lower[-1]):
        return True
    if apart or (row[0] and bottom[0] and not hint(row[0])):
        return False
    if not samples.isdisjoint(labels) or any(map(_are_quantities, lower)):
        return True
    # The header of the first column may stand in the upper row. A title such as `Date,2024-01-31` has none.
    heads_first = role(row[0]) in ("time", "gene") and len(set(labels)) > 1
    if not bottom[0] and (heads_first or _are_quantities(labels)):
        return True
    if len(set(labels)) == 1:
        # One label above all columns is a gene only if they are its series, and the rows its times.
        return _has_times_under(body) and hint(bottom[0]) != "gene" and any(map(are_series, lower))
    if are_times(labels) or statistics_among(set(labels)):
        return True
    return any(map(are_replicates, lower)) or (are_series(labels) and repeat(lower[-1]))


def _has_times_under(body: Table) -> bool:
    """Whether the first column could hold the times."""
    return all(map(is_time, body.rows[1 : 1 + ROWS_SEEN].column(0)))


def are_series(labels: Row) -> bool:
    """Whether the labels are those of replicates, or of conditions such as WT and KO."""
    return are_replicates(labels) or all(map(CONDITION.match, labels))


def _are_quantities(labels: Row) -> bool:
    """Whether the labels only say what was measured or worked out, as `mean` and `sd` do."""
    levels = set(labels) - statistics_among(set(labels))
    return bool(levels) and all(map(is_quantity, levels))
