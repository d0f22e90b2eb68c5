"""Whether a table is in long form: a column of gene names that repeat, and one of measurements."""

from collections import Counter
from collections.abc import Iterable

from satgrn.errors import InputError
from satgrn.io.grid import Grid
from satgrn.io.rows import Row
from satgrn.io.series.columns import Columns
from satgrn.io.series.gene_rows import is_maxquant
from satgrn.io.series.patterns import (
    amounts,
    are_bits,
    are_serial,
    are_times,
    are_whole,
    distinct_rows,
    is_schedule,
    repeat,
)
from satgrn.io.series.quantities import is_short_word
from satgrn.io.series.sample_names import time_likeness
from satgrn.io.series.stated import MOST_CHOICES, naming
from satgrn.io.series.statistics import no_levels, statistic_columns
from satgrn.io.series.vocabulary import is_ct, role
from satgrn.io.values import is_text
from satgrn.text import option

WIDEST = 60
ROWS_SEEN = 500
"""So many rows show whether a column holds times."""


def may_be_long(grid: Grid) -> bool:
    if not 3 <= len(grid.header) <= WIDEST or is_maxquant(grid):
        return False
    return role(grid.header[0]) == "time" or time_likeness(grid.header[1:]) < 2


def find_long_form(columns: Columns) -> bool:
    """Give the genes and the values their roles. A known header for either of the two is evidence."""
    roles = columns.roles
    header = columns.header
    values = roles["value"] or [at for at in columns.open if is_ct(header[at])] or columns.hinted("value")
    numeric = _measured(columns)
    clocked = not roles["time"] and any(_is_clock(columns.cells[at]) for at in columns.open)
    known = _known_genes(columns, bool(values), likely=len(numeric) == 1 or clocked)
    if known:
        declared = bool(roles["value"] and roles["time"])
        names = [at for at in known if declared or repeat(columns.cells[at])]
    else:
        names = _unknown_labels(columns, columns.open) if values and "gene" not in columns.fixed else []
    # With no column of times or samples, names that repeat in the first one are probes in a matrix.
    if not names or not (values or clocked or columns.keys() or columns.hinted("time") or names[0]):
        return False
    if not known and len(names) > 1:
        raise _genes_or_series(columns, names, "the values")
    if not (values or numeric) and statistic_columns(columns.grid, columns.stated):
        raise no_levels(columns.grid.name)
    if not values and len(numeric) != 1:
        choices = " or ".join(naming("value_column", columns.grid.title(at)) for at in numeric[:MOST_CHOICES])
        raise InputError(
            f"{columns.grid.name} is in long form, with a gene a row. Name its column of measurements with "
            f"{choices or option('value_column', flag='--value-column NAME')}. If its genes are in columns "
            f"instead, give {columns.as_series(names[0])}."
        )
    # Beside each well's Ct, an instrument writes the mean of its replicates.
    value = min(values or numeric, key=lambda at: "mean" in header[at].lower())
    roles["remark"] += [at for at in (*roles["gene"], *roles["value"]) if at not in (names[0], value)]
    roles["gene"] = []
    roles["value"] = []
    columns.is_long = True
    columns.give(names[0], "gene")
    columns.give(value, "value")
    return True


def _is_clock(cells: Row) -> bool:
    """Whether the same few times come again and again."""
    times = Counter(cells[:ROWS_SEEN])
    return min(times.values()) > 1 and not are_bits(cells) and is_schedule(amounts(list(times)))


def _measured(columns: Columns) -> list[int]:
    """Find the columns of numbers under unknown headers that could hold the measurements."""
    cells = columns.cells
    others = {*columns.hints, *statistic_columns(columns.grid, columns.stated)}
    numeric = [at for at in columns.open if at not in others and not is_text(cells[at]) and any(cells[at])]
    # Numbers that only label the series are no measurements.
    return [at for at in numeric if not are_serial(cells[at])] if len(numeric) > 1 else numeric


def _known_genes(columns: Columns, has_values: bool, likely: bool) -> list[int]:
    """Find the genes' names, by an option or a header. The cells may make the long form `likely`."""
    named = columns.roles["gene"]
    if "gene" in columns.fixed:
        # The same option says that a column of numbers is a gene.
        is_names = is_text(columns.cells[named[0]]) or _numbers_genes(columns, named[0])
        return named if is_names or has_values else []
    if named or not (has_values or likely):
        return named
    return [at for at in columns.hinted("gene") if is_text(columns.cells[at]) or are_whole(columns.cells[at])]


def _numbers_genes(columns: Columns, at: int) -> bool:
    """Whether a column has identifiers, such as Entrez's, that each come again with the times."""
    cells = columns.cells[at]
    if not all(cell.isdecimal() and len(cell) > 2 for cell in cells) or 2 * len(set(cells)) > len(cells):
        return False
    return columns.tells_apart(at) if columns.keys() else len(set(Counter(cells).values())) == 1


def _unknown_labels(columns: Columns, among: Iterable[int]) -> list[int]:
    """Find the columns under unknown headers that could name the genes."""
    found = []
    for at in among:
        cells = columns.cells[at]
        if columns.hints.get(at) not in (None, "gene") or are_times(cells):
            continue
        if repeat(cells) if is_text(cells) else _numbers_genes(columns, at):
            found.append(at)
    if len(found) < 2 or not columns.keys():
        return found
    # A gene is measured at several times, and a library or a tube at one.
    times = columns.keys()[0]
    return [at for at in found if distinct_rows(columns.cells[at], times) > len(set(columns.cells[at]))]


def check_not_long(columns: Columns) -> None:
    """Ask about one gene in series under an unknown header, which looks just like the long form."""
    if columns.fixed & {"series", "gene"} or columns.grid.turned or len(columns.open) > WIDEST:
        return
    labels = (*columns.roles["series"], *columns.roles["remark"], *columns.open)
    names = _unknown_labels(columns, [at for at in sorted(labels) if columns.header[at]])
    genes = [at for at in (*columns.open, *columns.roles["value"]) if at not in names]
    genes = [at for at in genes if not is_text(columns.cells[at])]
    # Beside a single column of numbers, `sd` is more likely their spread than the fly's gene.
    genes = [at for at in genes if not is_short_word(columns.header[at])]
    if names and len(genes) == 1:
        raise _genes_or_series(columns, names, f"the gene {columns.header[genes[0]]}")


def _genes_or_series(columns: Columns, names: list[int], of: str) -> InputError:
    choices = [naming("gene_column", columns.grid.title(at)) for at in names[:MOST_CHOICES]]
    return InputError(
        f"{columns.place(names[0])} may name the genes of a table in long form, or series of {of}. Name the "
        f"column of the genes with {' or '.join(choices)}, or give {columns.as_series(*names)}."
    )
