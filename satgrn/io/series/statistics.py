"""Statistics that stand beside the levels. A p-value or a standard error is never a level."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from satgrn.errors import InputError
from satgrn.io.grid import Grid
from satgrn.io.names import keyword
from satgrn.io.rows import Row
from satgrn.io.series.columns import NARROW
from satgrn.io.series.patterns import are_bits, are_words
from satgrn.io.series.quantities import is_quantity, is_short_word, parts_of, statistics_among
from satgrn.io.series.stated import Stated, naming
from satgrn.io.series.times import is_time
from satgrn.io.series.vocabulary import RELATIVE, TIDY, hint, is_ct
from satgrn.io.values import is_text
from satgrn.text import some

SEEN = 50
"""So many rows or columns at each end of a table show whether it has statistics."""
FEW = 0.2
"""Statistics come with each gene or sample. A smaller share of such headers in a wide table are genes."""
MOST_QUANTITIES = 8
"""A column that labels statistics has no more labels than this."""


def statistic_columns(grid: Grid, stated: Stated) -> list[int]:
    """Find the columns that a header such as `padj_4h`, or `A_sd` beside `A`, shows to hold statistics."""
    width = len(grid.header)
    kinds = {at: parts_of(grid.header[at]).kind for at in _ends(width)}
    suspects = [at for at, kind in kinds.items() if kind not in ("", "level")]
    if width > NARROW and len(suspects) < FEW * len(kinds):
        found = [at for at in suspects if kinds[at] == "sure"]
    else:
        found = _beside_levels(grid.header) if suspects else []
    named = stated.named(grid) if found else ()
    # In the tidy form, a gene may have any name.
    tidy = grid.header[:2] == TIDY[:2]
    return [at for at in found if at not in named and not (tidy and are_bits(grid.columns[at]))]


def _ends(count: int) -> list[int]:
    return [*range(min(count, SEEN)), *range(max(SEEN, count - SEEN), count)]


def _beside_levels(header: Row) -> list[int]:
    """Find the headers whose word is sure, or which the other headers show to be statistics."""
    # R and pandas number a header that repeats.
    unnumbered = (re.sub(r"[._]+\d+$", "", name) for name in header)
    parts = [
        parts_of(stem if is_short_word(stem) else name) for stem, name in zip(unnumbered, header, strict=True)
    ]
    levels = {keyword(own.subject) for own in parts if own.kind == "level"}
    headers = set(map(keyword, header))
    bare = Counter(own.word for own in parts if not own.subject)
    # Probes of one gene stand together, and each statistic beside its own levels.
    together = {first.word for first, second in pairwise(parts) if first == second}
    described = Counter(keyword(own.subject) for own in parts if own.kind not in ("", "level"))
    subjects = {own.subject for own in parts if own.kind}
    has_spread = any(own.kind in ("sure", "short") for own in parts)

    def is_statistic(name: str, subject: str, word: str, kind: str) -> bool:
        if kind not in ("short", "faint"):
            return kind == "sure"
        if subject:
            # ERK_p beside ERK may be a protein's form, unless it is one of several statistics of ERK.
            among_others = described[keyword(subject)] > 1 and name not in subjects
            plain = kind == "short" or among_others or (is_time(subject) and word in ("p", "P"))
            return keyword(subject) in levels or (plain and keyword(subject) in headers)
        if "" in levels and has_spread and not hint(word):
            return True
        return word in ("SD", "SEM") or (bare[word] > 1 and word not in together)

    return [at for at, own in enumerate(parts) if is_statistic(header[at], *own)]


class Levels(NamedTuple):
    """A table without its statistics. `ct` is whether a label that is gone called the levels Ct values."""

    grid: Grid
    stated: Stated
    notes: list[str]
    ct: bool = False


def without_statistics(grid: Grid, stated: Stated) -> Levels:
    """Drop the columns of statistics, and call the levels beside them by their subject: `A_mean` is A."""
    dropped = [at for at in statistic_columns(grid, stated) if at or not is_text(grid.columns[0])]
    if not dropped:
        return Levels(grid, stated, [])
    notes = [left_out_note(grid.name, [grid.header[at] for at in dropped])]
    subjects = {keyword(parts_of(grid.header[at]).subject) for at in dropped} - {""}
    grid = grid.without(dropped)
    if all(
        hint(name) == "time" or is_text(cells) for name, cells in zip(grid.header, grid.columns, strict=True)
    ):
        raise no_levels(grid.name)
    named = stated.named(grid)
    parts = {
        at: own
        for at, own in enumerate(map(parts_of, grid.header))
        if own.kind == "level" and own.subject and at not in named and not is_text(grid.columns[at])
    }
    # A column such as `cell count` has a word for levels, but no statistic of its own.
    words = [own.word for own in parts.values() if keyword(own.subject) in subjects]
    spellings = set(words)
    parts = {at: own for at, own in parts.items() if own.word in spellings}
    if not words:
        return Levels(grid, stated, notes)
    word, stated = chosen_quantity(words, grid.name, stated)
    header = list(grid.header)
    taken = set(header)
    rivals = []
    for at, own in parts.items():
        if own.word.casefold() != word.casefold() or own.subject in taken:
            rivals.append(at)
        else:
            header[at] = own.subject
    relative = all(re.search(RELATIVE, own.subject, re.IGNORECASE) for own in parts.values())
    grid = replace(grid, header=tuple(header)).without(rivals)
    return Levels(grid, stated, notes, is_ct(word) and not relative)


def without_statistic_rows(grid: Grid, stated: Stated) -> Levels:
    """Drop the rows that a column calls a statistic, such as `sd` beside `mean`, and that column."""
    named = stated.named(grid)
    for at, cells in enumerate(grid.columns[:NARROW]):
        seen = tuple(cells[row] for row in _ends(len(cells)))
        if at in named or len(set(seen)) > min(MOST_QUANTITIES, len(seen) // 2) or not are_words(seen):
            continue
        labels = list(dict.fromkeys(cells)) if statistics_among(set(seen)) else []
        statistics = statistics_among(labels)
        rest = [label for label in labels if label not in statistics]
        if statistics and rest and all(map(is_quantity, rest)):
            quantity, stated = chosen_quantity(rest, grid.name, stated)
            rows = [row for row, cell in enumerate(cells) if cell.casefold() != quantity.casefold()]
            note = left_out_note(grid.name, sorted(statistics))
            return Levels(grid.without_rows(rows).without([at]), stated, [note], is_ct(quantity))
    return Levels(grid, stated, [])


def without_statistic_blocks(grid: Grid) -> tuple[Grid, list[str]]:
    """Drop a table of statistics that stands under the levels, with a heading such as `p-value`."""
    names = grid.columns[0]
    if len(grid.columns) < 2 or "" not in grid.columns[1]:
        return grid, []
    gaps = [row for row, cell in enumerate(grid.columns[1]) if not cell]
    headings = [row for row in gaps if not any(cells[row] for cells in grid.columns[2:NARROW])]
    rows: list[int] = []
    labels = []
    for start, end in pairwise([*headings, len(names)]):
        named = parts_of(names[start]).kind in ("sure", "short")
        # A gene with no values may have such a name too, but the rows under it are new ones.
        if named and start + 1 < end and names[start + 1] in names[:start]:
            rows += range(start, end)
            labels.append(names[start])
    return grid.without_rows(rows), [left_out_note(grid.name, labels)] if labels else []


def chosen_quantity(words: Sequence[str], name: str, stated: Stated) -> tuple[str, Stated]:
    """Pick the quantity to read. The option that names it is then used up."""
    spellings = {word.casefold(): word for word in words}
    for asked in stated.names("value_column", words):
        if asked.casefold() in spellings:
            return spellings[asked.casefold()], stated._replace(value_column=())
    if len(spellings) > 1:
        choices = " or ".join(naming("value_column", word) for word in spellings.values())
        raise InputError(f"{name} gives several quantities for each measurement. Choose one with {choices}.")
    return words[0], stated


def no_levels(name: str) -> InputError:
    return InputError(
        f"{name} has no column of levels. Statistics, such as p-values, are not read in their place."
    )


def left_out_note(name: str, labels: Sequence[str]) -> str:
    return f"{name}: left out, as they are statistics and no levels: {some(list(dict.fromkeys(labels)))}."
