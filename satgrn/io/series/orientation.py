"""Which way round a table lies."""

from collections.abc import Sequence

from satgrn.errors import InputError
from satgrn.io.grid import Grid
from satgrn.io.names import keyword
from satgrn.io.regex import deferred
from satgrn.io.series.columns import LABEL_ROWS
from satgrn.io.series.gene_rows import describes_genes, is_maxquant
from satgrn.io.series.patterns import amounts, are_identifiers, are_times, is_counter, is_schedule, repeat
from satgrn.io.series.sample_names import CONDITION, short_names, time_likeness
from satgrn.io.series.stated import Stated
from satgrn.io.series.times import is_time
from satgrn.io.series.vocabulary import hint, is_annotation, role
from satgrn.io.values import is_text
from satgrn.text import option

COLUMNS_SEEN = 200
ENDS_IN_NUMBER = deferred(r".+_[\d.]+")


def without_index(grid: Grid) -> Grid:
    """Drops the row numbers that R and pandas write in front of a column of labels."""
    # After a round trip through either, they have a header, which could be a gene's.
    renamed = grid.header[0] in ("X", "Unnamed: 0", "index") and is_counter(amounts(grid.columns[0]))
    if len(grid.header) > 2 and (renamed or not grid.header[0]) and all(map(str.isdecimal, grid.columns[0])):
        labels = role(grid.header[1]) != "remark" and (role(grid.header[1]) or is_text(grid.columns[1]))
        if labels or (hint(grid.header[1]) == "gene" and are_identifiers(grid.columns[1])):
            return grid.without([0])
    return grid


def genes_in_rows(grid: Grid, stated: Stated) -> bool:
    """Whether each row is a gene, by what the user states, or else by the words and the cells."""
    if stated.genes_in:
        return stated.genes_in == "rows"
    corner = grid.header[0]
    header = grid.header[1:]
    down = grid.columns[0]
    timed = role(corner) == "time" and (are_times(down) or not is_text(down))
    if not header or timed or stated.listed.intersection(down):
        return False
    if stated.listed and any(stated.listed.intersection(short_names(name)) for name in header):
        return True
    if stated.listed and any(
        is_text(cells) and not stated.listed.isdisjoint(cells) for cells in grid.columns
    ):
        return False
    if role(corner) == "gene" or is_maxquant(grid):
        return True
    if stated.columns("time_column", grid) or stated.columns("series_column", grid):
        return False
    if named := stated.columns("gene_column", grid):
        return is_text(grid.columns[named[0]]) or bool(stated.columns("value_column", grid))
    seen = range(1, min(len(grid.header), COLUMNS_SEEN))
    if is_time(corner) and any(hint(grid.header[at]) == "gene" for at in seen):
        return True
    timeless = "time" not in map(hint, grid.header) and not any(_holds_times(grid, at) for at in (0, *seen))
    if timeless and _has_names_further_on(grid, (*seen, -1)):
        return True
    across = tuple(grid.header[at] for at in seen if not describes_genes(grid, at)) or header
    if role(corner) in ("time", "series", "sample", "perturbation") or hint(corner) == "time":
        # The tidy form, turned round.
        labelled = "time" in map(hint, down[:3]) or (
            role(corner) not in ("series", "perturbation") and time_likeness(across) > time_likeness(down)
        )
        return labelled and is_text(down) and "time" not in map(role, header)
    if {"time", "series"} & set(map(role, header)) or any(_holds_times(grid, at) for at in seen):
        return False
    if is_text(down):
        return _under_names(grid, across, stated)
    return _under_numbers(grid, across)


def _has_names_further_on(grid: Grid, columns: Sequence[int]) -> bool:
    """Whether one of these columns names the genes, though it is not the first."""
    if is_text(grid.columns[0]) and not is_annotation(grid.header[0]):
        return False
    timed = time_likeness(grid.header) == 2
    for at in columns:
        header = grid.header[at]
        cells = grid.columns[at]
        # `name` could as well head the samples, and `protein` a measurement.
        headed = hint(header) == "gene" and keyword(header) not in ("name", "names")
        if headed and is_text(cells) and (timed or not repeat(cells)):
            return True
        if are_identifiers(cells) and min(map(len, cells)) > 2:
            if headed and timed:
                return True
            odd = timed and time_likeness(grid.header[:1]) == 2 and not time_likeness([header])
            if odd or (headed and keyword(header) != "protein"):
                raise InputError(
                    f"{grid.column_place(at)} ({header}) may number the genes. Say where the genes are with "
                    f"{option('genes_in', 'rows')} or {option('genes_in', 'columns')}."
                )
    return False


def _holds_times(grid: Grid, at: int) -> bool:
    cells = grid.columns[at]
    return are_times(cells) or (hint(grid.header[at]) == "time" and all(map(is_time, cells)))


def _under_names(grid: Grid, across: tuple[str, ...], stated: Stated) -> bool:
    corner = grid.header[0]
    down = grid.columns[0]
    samples_across = time_likeness(across)
    samples_down = time_likeness(down)
    if hint(corner) == "gene" and "time" not in map(hint, across):
        return True
    if samples_down >= samples_across > 0:
        raise _doubt(grid, across)
    if samples_across or samples_down:
        return samples_across > samples_down
    # Neither edge tells a time, so this only decides what to ask next.
    labels = bool(corner) and 2 * len(set(down)) <= len(down)
    clocks = (is_schedule(amounts(cells)) for cells in grid.columns[1:LABEL_ROWS])
    if corner and not (stated.in_file_order or stated.listed) and any(clocks):
        return False
    return not labels and "time" not in map(hint, across)


def _under_numbers(grid: Grid, across: tuple[str, ...]) -> bool:
    """The first column holds times, a gene, row numbers or the numbers of genes."""
    corner, down = grid.header[0], grid.columns[0]
    samples_across = time_likeness(across)
    long_numbers = are_identifiers(down) and max(map(len, down)) > 2 and not is_schedule(amounts(down))
    measurable = keyword(corner) in ("protein", "target", "transcript", "mirna")
    if hint(corner) == "gene" and are_identifiers(down) and (samples_across or not measurable):
        return True
    numbered = all(map(ENDS_IN_NUMBER.fullmatch, across)) and not ENDS_IN_NUMBER.fullmatch(corner)
    if long_numbers and (numbered or any(map(CONDITION.match, across))):
        samples_across = max(samples_across, 1)
    if corner and time_likeness(grid.header[:1]) >= samples_across:
        return False
    if long_numbers and samples_across > bool(corner and keyword(corner) != "id"):
        return True
    if samples_across > bool(corner) or (long_numbers and (samples_across or not corner)):
        raise _doubt(grid, across)
    return False


def _doubt(grid: Grid, across: tuple[str, ...]) -> InputError:
    return InputError(
        f"{grid.name}: both the header ({across[0]}, ...) and the first column ({grid.columns[0][0]}, ...) "
        f"could name the time points. Say where the genes are with {option('genes_in', 'rows')} or "
        f"{option('genes_in', 'columns')}."
    )
