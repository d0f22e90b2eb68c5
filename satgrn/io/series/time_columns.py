"""The column of times, where no plain `time` settles it."""

from collections.abc import Iterable
from itertools import pairwise

from satgrn.errors import InputError
from satgrn.io.grid import Grid
from satgrn.io.names import keyword
from satgrn.io.rows import Row
from satgrn.io.series.columns import NARROW, Columns
from satgrn.io.series.gene_columns import check_genes
from satgrn.io.series.patterns import (
    amounts,
    are_bits,
    are_times,
    are_whole,
    distinct_rows,
    is_counter,
    is_schedule,
    repeat,
    rises,
)
from satgrn.io.series.stated import MOST_CHOICES, naming
from satgrn.io.series.times import DATE, is_time, time_of, unit_in
from satgrn.io.series.vocabulary import SHORT_TIMES, is_ct, role
from satgrn.io.values import is_text
from satgrn.text import option


def time_by_hint(columns: Columns, asking: bool = True) -> None:
    """Headers such as `hpi`, `Age` and `t` count where their cells agree."""
    for at in columns.hinted("time"):
        name = columns.header[at]
        cells = columns.cells[at]
        timed = bool(columns.roles["time"])
        doubt = ""
        if keyword(name) in SHORT_TIMES:
            values = is_ct(name) and (columns.roles["gene"] or columns.hinted("gene"))
            if not (timed or values or "time" in columns.fixed) and (name == "t" or _look_timed(cells)):
                columns.give(at, "time", "the time")
        elif are_bits(cells) and (timed or len(cells) > 2):
            doubt = "" if timed else "holds only 0 and 1"
        elif "time" in columns.fixed:
            columns.give(at, "remark")
        elif (
            keyword(name) == "date" and not (timed or is_text(cells) or DATE.search(cells[0])) and any(cells)
        ):
            doubt = "holds numbers, and no dates such as 2024-01-31"
        elif keyword(name) == "date" and (timed or not (are_times(cells) or DATE.search(cells[0]))):
            # A date adds to the time only if that is a time of day.
            columns.give(at, "time" if any(":" in each[0] for each in columns.of("time")) else "remark")
        elif is_text(cells) or DATE.search(cells[0]) or "time" in name.lower() or _are_round(cells):
            columns.give(at, "time", "" if timed else "the time")
        elif not timed:
            doubt = "its numbers look measured"
        if doubt and asking:
            raise columns.doubt(at, f"is named like a time, but {doubt}")


def time_by_units(columns: Columns) -> None:
    """A column such as 0h, 4h, 8h is the time under any header. One that never changes comes last."""
    if not _lacks_time(columns):
        return
    seen = sorted(columns.doubted.union(list(columns.open)[:1]).intersection(columns.open))
    timed = [at for at in seen if columns.hints.get(at) != "gene" and are_times(columns.cells[at])]
    if timed:
        columns.give(min(timed, key=lambda at: len(set(columns.cells[at])) == 1), "time", "the time")


def check_dates_alone(columns: Columns) -> None:
    """Ask about dates beside a column such as 0h, 4h. They may only say when the samples were prepared."""
    timed = columns.roles["time"]
    if len(timed) != 1 or "time" in columns.fixed or _kind(columns.cells[timed[0]]) != "date":
        return
    if role(columns.header[timed[0]]) == "time" or columns.stated.in_file_order:
        return
    title = columns.grid.title
    for at, cells in enumerate(columns.cells[:NARROW]):
        if _kind(cells) == "span" and are_times(cells) and len(set(cells)) > 1:
            raise InputError(
                f"{columns.grid.name}: the columns {title(timed[0])} and {title(at)} both look like the "
                f"time. Name one, with {naming('time_column', title(at))} or "
                f"{naming('time_column', title(timed[0]))}."
            )


def _kind(cells: Row) -> str:
    time = time_of(cells[0])
    return time.kind if time else ""


def time_by_count(columns: Columns) -> None:
    """Plain numbers in one of the first columns are the time if they count up evenly from the start."""
    if not _lacks_time(columns):
        return
    leading = list(columns.open)[: None if columns.is_long else 2]
    for at in sorted(leading, key=lambda at: not columns.header[at]):
        cells, named = columns.cells[at], bool(columns.header[at])
        if columns.is_long:
            # Times come again for each gene, and row numbers do not.
            genes = columns.of("gene")[0]
            own = [cell for cell, gene in zip(cells, genes, strict=True) if gene == genes[0]]
            if repeat(cells) and len(set(own)) == len(set(cells)) and is_counter(amounts(own)):
                return columns.give(at, "time", "the time")
        elif named:
            unknown = at not in columns.hints and at in columns.doubted and len(columns.open) > 1
            if unknown and are_whole(cells) and is_counter(amounts(cells)):
                return _unless_numbering(columns, at, "the time")
        elif all(map(is_time, cells)):
            return _unless_numbering(columns, at, "")


def _unless_numbering(columns: Columns, at: int, taken_as: str) -> None:
    """Numbers that never restart may only number the rows, so they are the time for want of any other."""
    del columns.open[at]
    if not repeat(columns.cells[at]):
        check_genes(columns, words=False)
    columns.give(at, "time", taken_as)


def _lacks_time(columns: Columns) -> bool:
    by_sheet = columns.stated.listed and columns.roles["sample"]
    return not (columns.roles["time"] or columns.stated.in_file_order or by_sheet)


def keep_one_time(columns: Columns) -> None:
    """Of several columns of times, the finest counts if the others only repeat it."""
    if len(columns.roles["time"]) < 2 or "time" in columns.fixed:
        return
    series = columns.of("series")
    title = columns.grid.title
    finest, *others = sorted(
        columns.roles["time"],
        key=lambda at: (-distinct_rows(columns.cells[at], *series), not unit_in(columns.header[at])),
    )
    for at in others:
        if not columns.stated.in_file_order and not _follows(
            columns.cells[at], columns.cells[finest], series
        ):
            first, second = map(title, sorted((finest, at)))
            raise InputError(
                f"{columns.grid.name}: the columns {first} and {second} both look like the time, and they "
                f"disagree. Name one, as in {naming('time_column', title(finest))}, with "
                f"{columns.as_series(at)} if the other tells series apart. "
                f"{naming('time_column', first, second)} adds them up."
            )
    columns.roles["time"] = [finest]
    columns.roles["remark"] += others


def time_choices(grid: Grid, among: Iterable[int]) -> str:
    """Name the options that take one of these columns for the time, the likeliest first."""
    possible = [at for at in among if all(map(is_time, set(grid.columns[at])))]
    possible.sort(key=lambda at: not is_schedule(amounts(grid.columns[at])))
    choices = [naming("time_column", grid.title(at)) for at in possible[:MOST_CHOICES]]
    return " or ".join(choices) or option("time_column", flag="--time-column NAME")


def _look_timed(cells: Row) -> bool:
    numbers = amounts(cells)
    from_start = bool(numbers) and numbers[0] in (0, 1) and not are_bits(cells)
    return (from_start and (are_whole(cells) or rises(numbers))) or is_schedule(numbers) or are_times(cells)


def _are_round(cells: Row) -> bool:
    numbers = amounts(cells)
    return all((4 * number).is_integer() for number in numbers) or rises(numbers)


def _follows(coarse: Row, fine: Row, series: list[Row]) -> bool:
    """Whether, in each series, the fine time fixes the coarse one and never runs against it."""
    rows = set(zip(fine, coarse, *series, strict=True))
    if len(rows) > distinct_rows(fine, *series):
        return False
    times = [(names, time_of(first), time_of(second)) for first, second, *names in rows]
    known = [(names, first, second) for names, first, second in times if first and second]
    if len({(first.unit, second.unit) for _, first, second in known}) > 1:
        return True
    return all(early[0] != late[0] or early[2] <= late[2] for early, late in pairwise(sorted(known)))
