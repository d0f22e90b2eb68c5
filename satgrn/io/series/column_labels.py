"""What the labels of a header of several rows mean: the statistic, the time or gene, and the series."""

from collections import Counter
from dataclasses import replace
from enum import IntEnum
from typing import NamedTuple

from satgrn.errors import InputError
from satgrn.io.grid import Grid, filled_width, grid_of
from satgrn.io.regex import deferred
from satgrn.io.rows import Row
from satgrn.io.series.header_rows import HeaderRows, are_replicates, are_series, first_labelled, spread
from satgrn.io.series.patterns import are_times, cross, repeat
from satgrn.io.series.quantities import is_quantity, is_short_word, parts_of, statistics_among
from satgrn.io.series.sample_names import CONDITION, time_likeness
from satgrn.io.series.stated import Stated, naming
from satgrn.io.series.statistics import chosen_quantity, left_out_note, no_levels
from satgrn.io.series.times import added_up, is_time, time_of, unit_in
from satgrn.io.series.vocabulary import hint, is_annotation, is_ct
from satgrn.io.values import NUMBER, is_text, number
from satgrn.text import some

LABEL_COLUMNS = 3
"""The columns that label the rows come first."""
PRISM_GROUP = deferred(r"^[A-Z]+:(?=Y\d+$)")
"""GraphPad Prism puts the letter of the group before each replicate."""


class Rank(IntEnum):
    """What a row of labels holds, from the least fit to be the header to the fittest."""

    SERIES = 0
    CONSTANT = 1
    WORDS = 2
    NUMBERS = 3
    """Dates, or 1, 2, 3: the times for want of any others."""
    TIMES = 4
    UNITS = 5
    HEADED_TIME = 6


class LabelRow(NamedTuple):
    """One row of the header. Options call it by its `corner` cell or its `title`, such as `row 1`."""

    title: str
    corner: str
    labels: Row

    def over(self, columns: list[int]) -> Row:
        return tuple(self.labels[at] for at in columns)

    def is_named(self, keyword: str, stated: Stated) -> bool:
        names = stated.names(keyword, [self.corner])
        return any(name.casefold() in (self.title, self.corner.casefold()) for name in names)


class Labelled(NamedTuple):
    """The table under a header of one row. `series` has the other labels, by the columns' numbers.

    `stated` is without the options that named rows of the header. `ct` is whether a label says Ct.
    """

    grid: Grid
    stated: Stated
    series: dict[int, str]
    notes: list[str]
    ct: bool = False


def under_one_row(header: HeaderRows, stated: Stated) -> Labelled:
    """Keep the row that names the times or genes as the header, and take the others for the series."""
    grid, rows = _grid(header)
    columns = _labelled_columns(grid, rows)
    lone = sorted(set(range(len(grid.header))).difference(columns))
    _check_aligned(grid, rows, lone, columns)
    columns, stated = _not_ignored(rows, columns, stated)
    columns, stated, notes = _levels(grid.name, rows, columns, stated)
    if not columns:
        raise no_levels(grid.name)
    ct = any(all(map(is_ct, row.over(columns))) for row in rows)
    rows = [row for row in rows if not all(map(is_quantity, row.over(columns)))] or rows
    in_rows = _has_genes_in_rows(grid, rows, columns, stated)
    titles = {f"row {place}" for place in header.numbers}
    if in_rows:
        titles.update(row.corner.casefold() for row in rows)
        rows = _with_times_added(grid.name, rows, columns, stated)
    main = _main_row(grid.name, rows, columns, stated, in_rows)
    labelled = _relabelled(grid, rows, columns, main, stated)
    names = list(labelled.grid.header)
    if in_rows and 0 in lone and hint(names[0]) in ("series", "sample", "time"):
        # The corner heads a row of labels. Above the times, it may have their unit.
        names[0] = main.corner if main and hint(main.corner) == "time" else ""
    grid = replace(grid, header=tuple(names)).only(sorted([*lone, *columns]))
    stated = stated.without("time_column", titles).without("series_column", titles)
    return Labelled(grid, stated, labelled.series, notes + labelled.notes, ct)


def _not_ignored(rows: list[LabelRow], columns: list[int], stated: Stated) -> tuple[list[int], Stated]:
    """Drop the columns with a label that the user ignores. Such a name is then used up."""
    ignored = {name.casefold() for row in rows for name in stated.names("ignore_column", row.labels)}
    labels = {label.casefold() for row in rows for label in row.over(columns)}
    kept = [at for at in columns if not any(row.labels[at].casefold() in ignored for row in rows)]
    return kept, stated.without("ignore_column", labels)


def _relabelled(
    grid: Grid, rows: list[LabelRow], columns: list[int], main: LabelRow | None, stated: Stated
) -> Labelled:
    """Head the columns with their labels in the `main` row or, with none, with all their labels."""
    naming_rows = [main] if main else rows
    others = [row for row in rows if row not in naming_rows]
    series_rows = _series_rows(others, main.over(columns), columns, stated) if main else []
    names = list(grid.header)
    series = {}
    for at in columns:
        names[at] = "_".join(row.labels[at] for row in naming_rows)
        if series_rows:
            series[int(grid.column_numbers[at])] = " ".join(row.labels[at] for row in series_rows)
    note = f"{grid.name}: took the header from {' and '.join(row.title for row in naming_rows)}"
    if series_rows:
        note += f", and the series from {' and '.join(row.title for row in series_rows)}"
    return Labelled(replace(grid, header=tuple(names)), stated, series, [f"{note}."])


def _grid(header: HeaderRows) -> tuple[Grid, list[LabelRow]]:
    """Make the table, with each column's own label for its header, and the header's rows over its columns."""
    width = max(map(filled_width, header.rows))
    padded = [(*row, *[""] * width)[:width] for row in header.rows]
    made = tuple(f"column {at + 1}" for at in range(width))
    grid = grid_of(replace(header.body.below(1), comment=made).under_comment())
    own = [_own_label([row[at] for row in padded if row[at]]) for at in range(width)]
    if len(grid.header) > width:
        raise InputError(f"{grid.name} has more columns than its header. Give each column a label.")
    kept = [at for at in range(width) if own[at] or any(grid.columns[at])]
    rows = []
    for row, place in zip(padded, header.numbers, strict=True):
        labels = _plain_replicates(row if row is padded[-1] else spread(row, padded[-1]))
        corner = row[0] if first_labelled(padded[-1]) else ""
        rows.append(LabelRow(f"row {place}", corner, tuple(labels[at] for at in kept)))
    return replace(grid, header=tuple(own)).only(kept), rows


def _plain_replicates(labels: Row) -> Row:
    """Give a replicate one label in all groups: `1` for `1.0` beside it, and `Y1` for Prism's `B:Y1`."""
    counts = {number(label): label for label in labels if label.isdecimal()}
    plain = []
    for label in labels:
        respelt = NUMBER.fullmatch(label) and not label.isdecimal()
        plain.append(counts.get(number(label), label) if respelt else PRISM_GROUP.sub("", label))
    return tuple(plain)


def _own_label(labels: list[str]) -> str:
    """Choose the header of a column that labels the rows. A unit under `time` is added to it."""
    if len(labels) > 1 and hint(labels[0]) == "time" and unit_in(labels[-1]):
        return f"{labels[0]} ({labels[-1].strip('()[]')})"
    known = [label for label in labels if hint(label) == "gene"] or [*filter(hint, labels)]
    return (known or labels or [""])[-1]


def _labelled_columns(grid: Grid, rows: list[LabelRow]) -> list[int]:
    """Find the columns of numbers with a label in every row."""
    bottom = rows[-1].labels
    uses = Counter(bottom)
    # A length, say, may stand under the last merged cell without belonging to it.
    annotations = {
        label for label in uses if uses[label] == 1 and is_annotation(label) and not parts_of(label).kind
    }
    return [
        at
        for at in range(0 if bottom[0] and not rows[-1].corner else 1, len(grid.header))
        if all(row.labels[at] for row in rows)
        and bottom[at] not in annotations
        and not is_text(grid.columns[at])
    ]


def _check_aligned(grid: Grid, rows: list[LabelRow], lone: list[int], columns: list[int]) -> None:
    lower = set(rows[-1].over(columns))
    for at in lone:
        if rows[-1].labels[at] in lower and not is_text(grid.columns[at]):
            raise InputError(
                f"{grid.column_place(at)} has no label in {rows[0].title}. Write each label of that row "
                "above the first of its columns, or above all of them."
            )


def _levels(
    name: str, rows: list[LabelRow], columns: list[int], stated: Stated
) -> tuple[list[int], Stated, list[str]]:
    """Keep the columns of one quantity, without the statistics and the means of replicates beside them."""
    dropped: list[str] = []
    for row in rows:
        labels = list(dict.fromkeys(row.over(columns)))
        kept = labels
        if not row.is_named("series_column", stated):
            kept, stated = _level_labels(name, row, row.over(columns), stated)
        wanted = set(kept)
        dropped += [label for label in labels if label not in wanted]
        columns = [at for at in columns if row.labels[at] in wanted]
    return columns, stated, [left_out_note(name, dropped)] if dropped else []


def _level_labels(name: str, row: LabelRow, labels: Row, stated: Stated) -> tuple[list[str], Stated]:
    """Find the labels of one row under which there are levels."""
    distinct = list(dict.fromkeys(labels))
    values = {each.casefold() for each in stated.names("value_column", distinct)}
    if chosen := [label for label in distinct if label.casefold() in values]:
        return chosen, stated.without("value_column", values)
    genes = stated.names("gene_column", distinct)
    statistics = statistics_among(distinct).difference(genes)
    rest = [label for label in distinct if label not in statistics]
    quantities = [label for label in rest if is_quantity(label) and label not in genes]
    if quantities and quantities == rest:
        quantity, stated = chosen_quantity(rest, name, stated)
        return [label for label in rest if label.casefold() == quantity.casefold()], stated
    others = tuple(label for label in rest if label not in quantities)
    if quantities and not (are_series(others) or all(map(is_time, others))):
        raise InputError(
            f"{name}, {row.title} has {quantities[0]!r} beside {some(list(map(repr, others)), 2)}. If the "
            f"levels are under {quantities[0]!r}, give {naming('value_column', quantities[0])}. If they are "
            f"under {others[0]!r}, which is then no p-value or other statistic, give "
            f"{stated.adding('ignore_column', *quantities)}."
        )
    for label in others:
        if repeat(labels) and label not in genes and (is_short_word(label) or label in ("p", "P")):
            raise InputError(
                f"{name}, {row.title}: {label} may be a statistic. If so, give "
                f"{stated.adding('ignore_column', label)}. If it is a series or a gene, give "
                f"{naming('series_column', row.title)} or {stated.adding('gene_column', label)}."
            )
    return list(others), stated


def _has_genes_in_rows(grid: Grid, rows: list[LabelRow], columns: list[int], stated: Stated) -> bool:
    if stated.genes_in:
        return stated.genes_in == "rows"
    for at in range(min(LABEL_COLUMNS, columns[0])):
        cells = grid.columns[at]
        timed = hint(grid.header[at]) == "time" and all(map(is_time, cells))
        if timed or are_times(cells) or not stated.listed.isdisjoint(cells):
            return False
    if is_text(grid.columns[0]) or "gene" in map(hint, grid.header):
        return True
    return any(are_times(row.over(columns)) for row in rows)


def _main_row(
    name: str, rows: list[LabelRow], columns: list[int], stated: Stated, in_rows: bool
) -> LabelRow | None:
    """Find the row of the genes or, with the genes `in_rows`, of the times. None if no row has times."""
    if len(rows) == 1:
        return rows[0]
    for row in rows if in_rows else ():
        if row.is_named("time_column", stated) or not stated.listed.isdisjoint(row.labels):
            return row
    free = [row for row in rows if not row.is_named("series_column", stated)] or rows
    counting = [
        row for row in free if are_replicates(row.over(columns)) and row.labels[columns[0]].isdecimal()
    ]
    ranks = [_rank(row, row.over(columns), in_rows, row is free[0] or free[0] in counting) for row in free]
    if in_rows and (stated.listed or max(ranks) < Rank.NUMBERS):
        return None
    best = [row for row, rank in zip(free, ranks, strict=True) if rank == max(ranks)]
    distinct = [row for row in best if not repeat(row.over(columns))]
    if distinct or len(best) == 1:
        return (distinct or best)[0]
    if in_rows:
        choices = " or ".join(naming("time_column", row.title) for row in best)
        question = f"{name}: two rows of the header could hold the times. Say which with {choices}."
        if max(ranks) == Rank.UNITS:
            question += f" {naming('time_column', *(row.title for row in best))} adds them up."
        raise InputError(question)
    choices = " or ".join(
        f"{naming('series_column', row.title)} ({some(list(dict.fromkeys(row.over(columns))), 2)})"
        for row in best
    )
    raise InputError(f"{name}: two rows of the header could name the genes. Name the other with {choices}.")


def _rank(row: LabelRow, labels: Row, in_rows: bool, may_count_time: bool) -> Rank:
    """Judge how well a row would do as the header. Replicates are numbered under their groups, not above."""
    if in_rows and hint(row.corner) in ("time", "series"):
        return Rank.HEADED_TIME if hint(row.corner) == "time" else Rank.SERIES
    if are_replicates(labels):
        return Rank.NUMBERS if in_rows and may_count_time and labels[0].isdecimal() else Rank.SERIES
    if in_rows and are_times(labels):
        time = time_of(labels[0])
        return Rank.NUMBERS if time and time.kind == "date" else Rank.UNITS
    if in_rows and time_likeness(labels) == 2:
        return Rank.TIMES
    if any(map(CONDITION.match, labels)):
        return Rank.SERIES
    return Rank.CONSTANT if len(set(labels)) == 1 else Rank.WORDS


def _with_times_added(name: str, rows: list[LabelRow], columns: list[int], stated: Stated) -> list[LabelRow]:
    """Make one row of the rows that the user names as the time, such as days above hours."""
    timed = [row for row in rows if row.is_named("time_column", stated)]
    if len(timed) < 2:
        return rows
    labels = list(timed[0].labels)
    for at in columns:
        labels[at] = added_up([(row.labels[at], row.corner) for row in timed], f"{name}, {timed[0].title}")
    return [timed[0]._replace(labels=tuple(labels)), *(row for row in rows if row not in timed)]


def _series_rows(others: list[LabelRow], main: Row, columns: list[int], stated: Stated) -> list[LabelRow]:
    """Find the rows that tell apart the columns with one time or gene. The samples' own names do not."""
    if named := [row for row in others if row.is_named("series_column", stated)]:
        return named
    if not repeat(main):
        return []
    return [row for row in others if cross(row.over(columns), main) or len(set(main)) == 1]
