"""Matrices with a gene a row, as GEO, featureCounts, htseq-count, STAR and MaxQuant write them."""

import re
from itertools import chain
from typing import NamedTuple

from satgrn.errors import InputError
from satgrn.io.grid import Grid
from satgrn.io.names import keyword
from satgrn.io.rows import Row
from satgrn.io.series.columns import LABEL_ROWS, NAMES_IN_HEADER, TIMES_IN_HEADER
from satgrn.io.series.patterns import amounts, are_identifiers, are_words, is_counter
from satgrn.io.series.sample_names import short_names, time_likeness, times_in
from satgrn.io.series.stated import MOST_CHOICES, Stated, naming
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
    listed = []
    if stated.listed:
        listed = [at for at, name in enumerate(grid.header) if stated.listed.intersection(short_names(name))]
    names = _name_column(grid, stated, listed)
    others = [at for at in range(len(grid.header)) if at != names]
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
        _check_all_timed(grid, stated)
    grid = grid.turn()
    if role(grid.header[0]) not in ("time", "series") and hint(grid.header[0]) != "time":
        plain = all(map(is_time, grid.columns[0])) and times_in(grid.columns[0])
        grid = grid.with_column(0, TIMES_IN_HEADER if plain else NAMES_IN_HEADER, grid.columns[0])
    # pandas writes the header of the genes' names in a row of its own.
    empty = [at for at in range(1, min(LABEL_ROWS + 1, len(grid.header))) if not any(grid.columns[at])]
    grid = grid.without(at for at in empty if role(grid.header[at]) == "gene" and not symbols)
    return Turned(grid, symbols, notes, one_sample)


def _name_column(grid: Grid, stated: Stated, listed: list[int]) -> int:
    """Find the genes' names: in the first column, unless that is a sample or a place in the genome."""
    if named := stated.columns("gene_column", grid):
        return named[0]
    free = [at for at in range(len(grid.header)) if at not in listed]
    if not free:
        raise InputError(f"{grid.name} gives its genes no names: every column is a sample. Add the names.")
    if 0 in free and _may_name_genes(grid):
        return 0
    unknown = [
        at for at in free if not is_annotation(grid.header[at]) and not time_likeness([grid.header[at]])
    ]
    headed = (at for at in free if hint(grid.header[at]) == "gene")
    words = (at for at in unknown if is_text(grid.columns[at]))
    numbered = (at for at in unknown if are_identifiers(grid.columns[at]) and (at == 0 or len(unknown) == 1))
    found = next(chain(headed, words, numbered), None)
    if found is None:
        choices = " or ".join(
            naming("gene_column", grid.title(at)) for at in (unknown or free)[-MOST_CHOICES:]
        )
        raise InputError(
            f"{grid.name} has no column of the genes' names. Add one, or name it with {choices}."
        )
    return found


def _may_name_genes(grid: Grid) -> bool:
    """Whether the first column could name the genes. Numbers could, unless they are a sample's values."""
    header = grid.header[0]
    cells = grid.columns[0]
    if is_annotation(header) or is_time(header):
        return False
    if is_text(cells) or keyword(header) in ("", "id"):
        return True
    return are_identifiers(cells) and not is_counter(amounts(cells)) and time_likeness(grid.header[1:]) == 2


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


def _check_all_timed(grid: Grid, stated: Stated) -> None:
    odd = [at for at in range(1, len(grid.header)) if not is_time(grid.header[at])]
    if odd and 2 * len(odd) < len(grid.header) - 1:
        raise InputError(
            f"{grid.column_place(odd[0])}: {grid.header[odd[0]][:60]!r} is not a time, unlike the headers "
            f"beside it. Leave it out with {stated.adding('ignore_column', *map(grid.title, odd))}, or give "
            f"each sample its time with {option('samples', flag='--samples SHEET')}. If the headers are "
            f"genes, give {option('genes_in', 'columns')}."
        )
