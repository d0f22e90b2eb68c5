"""Matrices with a gene a row, as GEO, featureCounts, htseq-count, STAR and MaxQuant write them."""

import re
from typing import NamedTuple

from satgrn.errors import InputError
from satgrn.io.grid import Grid
from satgrn.io.names import keyword
from satgrn.io.rows import Row
from satgrn.io.series.columns import NAMES_IN_HEADER, TIMES_IN_HEADER
from satgrn.io.series.patterns import are_words
from satgrn.io.series.sample_names import short_names, times_in
from satgrn.io.series.stated import Stated, naming
from satgrn.io.series.summaries import left_out, summary_columns
from satgrn.io.series.times import is_time
from satgrn.io.series.vocabulary import hint, is_annotation, is_ct, role
from satgrn.io.values import UNKNOWN, is_text
from satgrn.text import counted, option, some

INTENSITIES = ("LFQ intensity ", "Reporter intensity corrected ", "Intensity ", "iBAQ ")
"""MaxQuant's columns for each sample, from the best to compare between samples."""
DECOYS = ("reverse", "potentialcontaminant", "contaminant", "onlyidentifiedbysite")


class Turned(NamedTuple):
    """`grid` has a sample a row. `symbols` are the other columns of names, each with a cell a gene."""

    grid: Grid
    symbols: list[Row]
    notes: list[str]
    one_sample: bool


def describes_genes(grid: Grid, at: int) -> bool:
    name, cells = grid.header[at], grid.columns[at]
    return is_annotation(name) or (not is_time(name) and are_words(cells[:200]))


def is_maxquant(grid: Grid) -> bool:
    return hint(grid.header[0]) == "gene" and any(name.startswith(INTENSITIES) for name in grid.header)


def turned(grid: Grid, stated: Stated) -> Turned:
    notes = [f"{grid.name} has its genes in rows."]
    names = _name_column(grid, stated)
    others = [at for at in range(len(grid.header)) if at != names]
    listed = [at for at in others if stated.listed.intersection(short_names(grid.header[at]))]
    samples = stated.columns("value_column", grid) or listed
    if is_maxquant(grid):
        grid, samples = _intensities(grid, samples, notes)
    elif not stated.columns("value_column", grid):
        if sums := [at for at in summary_columns(grid) if at not in listed]:
            notes.append(left_out(grid.name, [grid.header[at] for at in sums]))
        samples = [at for at in others if at in listed or not (at in sums or describes_genes(grid, at))]
        if remarks := [grid.header[at] for at in others if at not in {*samples, *sums} and grid.header[at]]:
            notes.append(f"{grid.name}: ignored, as they are not samples: {some(remarks)}.")
    symbols = [
        grid.columns[at]
        for at in others
        if at not in samples and (hint(grid.header[at]) == "gene" or is_text(grid.columns[at]))
    ]
    grid = grid.with_column(names, grid.header[names], _filled_from_first(grid, names)).only(
        [names, *samples]
    )
    one_sample = len(samples) == 1 and not listed and _is_quantity(grid.header[1], stated)
    if one_sample:
        grid = grid.with_column(1, grid.name, grid.columns[1])
    elif not stated.listed and not stated.in_file_order:
        _check_all_timed(grid)
    grid = grid.turn()
    if role(grid.header[0]) not in ("time", "series") and hint(grid.header[0]) != "time":
        plain = all(map(is_time, grid.columns[0])) and times_in(grid.columns[0])
        grid = grid.with_column(0, TIMES_IN_HEADER if plain else NAMES_IN_HEADER, grid.columns[0])
    return Turned(grid, symbols, notes, one_sample)


def _name_column(grid: Grid, stated: Stated) -> int:
    """The first column, unless that is a sample, a place in the genome or the like."""
    named = (at for at, name in enumerate(grid.header) if hint(name) == "gene")
    first = next(named, 0) if is_annotation(grid.header[0]) or is_time(grid.header[0]) else 0
    return next(iter(stated.columns("gene_column", grid)), first)


def _filled_from_first(grid: Grid, names: int) -> Row:
    """A gene with no symbol keeps its identifier."""
    pairs = zip(grid.columns[names], grid.columns[0], strict=True)
    stand_in = hint(grid.header[0]) == "gene" or keyword(grid.header[0]) in ("", "id")
    return tuple(first if stand_in and name.lower() in UNKNOWN else name for name, first in pairs)


def _is_quantity(header: str, stated: Stated) -> bool:
    """Whether a lone column is called after what it measures, so that only the file names the sample."""
    return (
        bool(stated.value_column) or hint(header) == "value" or is_ct(header) or header.startswith("column ")
    )


def _intensities(grid: Grid, chosen: list[int], notes: list[str]) -> tuple[Grid, list[int]]:
    """The grid without decoys and contaminants, and the columns of one kind of intensity."""
    flags = [cells for name, cells in zip(grid.header, grid.columns, strict=True) if keyword(name) in DECOYS]
    if decoys := {row for cells in flags for row, cell in enumerate(cells) if cell == "+"}:
        notes.append(f"{grid.name}: left out {counted(len(decoys), 'row')} of decoys and contaminants.")
    grid = grid.without_rows(decoys)
    if chosen:
        return grid, chosen
    prefix = next(each for each in INTENSITIES if any(name.startswith(each) for name in grid.header))
    chosen = [at for at, name in enumerate(grid.header) if re.match(f"{prefix}(?!peptides)", name)]
    for at in chosen:
        grid = grid.with_column(at, grid.header[at].removeprefix(prefix), grid.columns[at])
    notes.append(f"{grid.name}: took the columns of {prefix.strip()} as the samples.")
    return grid, chosen


def _check_all_timed(grid: Grid) -> None:
    odd = [at for at in range(1, len(grid.header)) if not is_time(grid.header[at])]
    if odd and 2 * len(odd) < len(grid.header) - 1:
        raise InputError(
            f"{grid.column_place(odd[0])}: {grid.header[odd[0]][:60]!r} is not a time, unlike the headers "
            f"beside it. Leave it out with {naming('ignore_column', *map(grid.title, odd))}, or give each "
            f"sample its time with {option('samples', flag='--samples SHEET')}."
        )
