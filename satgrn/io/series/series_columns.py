"""The columns that name the series or the samples, or only describe them."""

from satgrn.io.names import keyword
from satgrn.io.series.columns import LABEL_ROWS, Columns
from satgrn.io.series.patterns import (
    are_bits,
    are_serial,
    are_whole,
    are_words,
    come_in_runs,
    distinct_rows,
    repeat,
)
from satgrn.io.series.times import is_steady
from satgrn.io.series.vocabulary import BATCH, GENE_NAMES_TOO, hint
from satgrn.io.values import is_text

HANDLING = (BATCH, "run")
"""These name series only where they tell repeated times apart."""


def find_batches(columns: Columns, sheet: bool) -> None:
    """A column `batch` is no gene, whatever its labels. Only among binary genes may it be one of them."""
    if not columns.roles["time"] or columns.grid.turned or columns.is_long:
        return
    for at in [at for at in columns.open if columns.header[at].casefold() == BATCH]:
        if sheet or not all(are_bits(columns.cells[other]) for other in columns.open):
            columns.give(at, "series" if columns.tells_apart(at) else "remark")


def find_labels(columns: Columns) -> None:
    times = columns.roles["time"]
    # A column with a known header has the first claim to tell the series apart.
    order = sorted(columns.open, key=lambda at: columns.hints.get(at) != "series")
    for at in (at for at in order if at < LABEL_ROWS or not columns.grid.turned):
        cells, hinted = columns.cells[at], columns.hints.get(at)
        in_front = at < times[0] if times else at == 0
        if columns.is_long:
            if (hinted == "series" or is_text(cells) or are_serial(cells)) and columns.tells_apart(at):
                columns.give(at, "series", "" if hinted else "the series")
        elif hinted == "remark" and not are_bits(cells):
            columns.give(at, "series" if in_front and columns.tells_apart(at) else "remark")
        elif (in_front and not columns.header[at]) or ((in_front or hinted) and is_text(cells)):
            columns.give(at, "series" if repeat(cells) else "remark" if columns.roles["sample"] else "sample")
        elif hinted == "series":
            _numbered_label(columns, at)
        elif (
            times
            and at in columns.doubted
            and (are_serial(cells) or are_words(cells))
            and columns.tells_apart(at)
        ):
            columns.give(at, "series", "the series")


def _numbered_label(columns: Columns, at: int) -> None:
    """Numbers under a header such as `mouse`, `dose` or `rep`."""
    cells, word = columns.cells[at], keyword(columns.header[at])
    gene_name, dosed = word in GENE_NAMES_TOO, word in ("dose", "concentration")
    if are_bits(cells):
        if set(cells) == {"1"} and not dosed and (word == "rep" or not gene_name):
            columns.give(at, "remark")
        elif not dosed and come_in_runs(cells) and columns.tells_apart(at):
            columns.give(at, "series")
        return
    few = 2 * len(set(cells)) <= len(cells) + 1 and (are_whole(cells) or not gene_name)
    if few and (columns.tells_apart(at) if columns.roles["time"] else come_in_runs(cells)):
        columns.give(at, "series")
    elif not gene_name or are_serial(cells):
        columns.give(at, "remark")


def keep_needed_series(columns: Columns) -> None:
    """Keep the columns that name the series, and take those that only describe them for remarks."""
    roles = columns.roles
    needed = columns.stated.columns("series_column", columns.grid)
    if "series" not in columns.fixed:
        needed = _needed(columns) if roles["time"] else roles["series"]
    roles["remark"] += [at for at in roles["series"] if at not in needed]
    roles["series"] = sorted(at for at in roles["series"] if at in needed)


def without_idle_series(columns: Columns, sheet: bool) -> None:
    """A batch cuts no course in two. Nor does what else a `sheet` says of the handling, as a flow cell."""
    roles = columns.roles
    if "series" in columns.fixed or not roles["time"]:
        return
    # Of two columns that would each do, the one with fewer labels makes the longer courses.
    for at in sorted(roles["series"], key=lambda at: -len(set(columns.cells[at]))):
        header = columns.header[at]
        handling = hint(header) != "series" or keyword(header) in HANDLING
        if not (handling if sheet else keyword(header) == BATCH):
            continue
        others = [columns.cells[other] for other in (*roles["series"], *roles["time"]) if other != at]
        if distinct_rows(columns.cells[at], *others) == distinct_rows(*others):
            roles["series"].remove(at)
            roles["remark"].append(at)


def _needed(columns: Columns) -> list[int]:
    found = columns.roles["series"]
    own = [at for at in found if keyword(columns.header[at]) == "series"]
    if own and len(own) < len(found):
        keys = [*(columns.cells[at] for at in own), *columns.keys()]
        if distinct_rows(*keys) == len(keys[0]):
            return own
    return [at for at in found if at in own or not _restates_time(columns, at)]


def _restates_time(columns: Columns, at: int) -> bool:
    """Whether a column, like DESeq2's `group` of `wt_2h`, only joins the time to the other labels."""
    cells = columns.cells[at]
    times = columns.of("time")[0]
    time_of_label: dict[str, str] = {}
    if any(time_of_label.setdefault(label, time) != time for label, time in zip(cells, times, strict=True)):
        return False
    if len(set(times)) < 2 or any(map(is_steady, set(times))):
        return False
    others = [columns.cells[other] for other in columns.roles["series"] if other != at]
    return distinct_rows(cells, times, *others) == distinct_rows(times, *others)
