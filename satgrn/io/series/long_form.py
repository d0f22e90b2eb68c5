"""Whether a table is in long form: a column of gene names that repeat, and one of measurements."""

from satgrn.errors import InputError
from satgrn.io.grid import Grid
from satgrn.io.series.columns import Columns
from satgrn.io.series.gene_rows import is_maxquant
from satgrn.io.series.patterns import are_serial, are_times, are_whole, repeat
from satgrn.io.series.sample_names import time_likeness
from satgrn.io.series.stated import naming
from satgrn.io.series.vocabulary import is_ct, role
from satgrn.io.values import is_text
from satgrn.text import option

WIDEST = 60


def may_be_long(grid: Grid) -> bool:
    if not 3 <= len(grid.header) <= WIDEST or is_maxquant(grid):
        return False
    return role(grid.header[0]) == "time" or time_likeness(grid.header[1:]) < 2


def find_long_form(columns: Columns) -> bool:
    """Gives the genes and the values their roles. A known header for either of the two is evidence."""
    roles, header, cells = columns.roles, columns.header, columns.cells
    values = roles["value"] or [at for at in columns.open if is_ct(header[at])] or columns.hinted("value")
    texts = [at for at in columns.open if is_text(cells[at])]
    numeric = [at for at in columns.open if at not in texts and at not in columns.hints and any(cells[at])]
    unknown = [
        at for at in texts if at not in columns.hints and not are_times(cells[at]) and repeat(cells[at])
    ]
    hinted = [at for at in columns.hinted("gene") if at in texts or are_whole(cells[at])]
    # Numbers that only label the series are no measurements.
    numeric = [at for at in numeric if not are_serial(cells[at])] if len(numeric) > 1 else numeric
    alone = len(numeric) == 1
    if "gene" in columns.fixed and not (values or is_text(columns.of("gene")[0])):
        return False
    known = roles["gene"] or (hinted if values or alone else [])
    declared = bool(roles["value"] and roles["time"])
    names = [at for at in known if declared or repeat(cells[at])] if known else unknown if values else []
    # With no column of times or samples, names that repeat in the first one are probes in a matrix.
    if not names or not (values or roles["time"] or roles["sample"] or columns.hinted("time") or names[0]):
        return False
    if not known and len(names) > 1:
        raise _genes_or_series(columns, names[0], "the values")
    if not values and not alone:
        raise InputError(
            f"{columns.grid.name} is in long form, with a gene a row. Name its column of measurements with "
            f"{option('value_column', flag='--value-column NAME')}. If its genes are in columns instead, "
            f"give {naming('series_column', columns.grid.title(names[0]))}."
        )
    # Beside each well's Ct, an instrument writes the mean of its replicates.
    value = min(values or numeric, key=lambda at: "mean" in header[at].lower())
    roles["remark"] += [at for at in (*roles["gene"], *roles["value"]) if at not in (names[0], value)]
    roles["gene"], roles["value"], columns.is_long = [], [], True
    columns.give(names[0], "gene")
    columns.give(value, "value")
    return True


def check_not_long(columns: Columns) -> None:
    """One gene in series under an unknown header looks just like the long form."""
    genes = [*columns.open, *columns.roles["value"]]
    if len(genes) == 1 and not columns.fixed & {"series", "gene"} and not columns.grid.turned:
        for at in (*columns.roles["series"], *columns.roles["remark"]):
            unknown = columns.header[at] and columns.hints.get(at) in (None, "gene")
            if unknown and is_text(columns.cells[at]) and repeat(columns.cells[at]):
                raise _genes_or_series(columns, at, f"the gene {columns.header[genes[0]]}")


def _genes_or_series(columns: Columns, at: int, of: str) -> InputError:
    title = columns.grid.title(at)
    return InputError(
        f"{columns.place(at)} may name the genes of a table in long form, or series of {of}. Say which with "
        f"{naming('gene_column', title)} or {naming('series_column', title)}."
    )
