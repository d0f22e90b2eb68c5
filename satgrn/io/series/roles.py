"""The role of each column, from the surest evidence to the weakest."""

from satgrn.io.grid import Grid
from satgrn.io.names import keyword
from satgrn.io.series.columns import Columns, Roles
from satgrn.io.series.gene_columns import check_genes, check_no_p_values, check_no_twins
from satgrn.io.series.long_form import check_not_long, find_long_form, may_be_long
from satgrn.io.series.patterns import are_bits, are_whole
from satgrn.io.series.sample_names import short_names
from satgrn.io.series.series_columns import find_batches, find_labels, keep_needed_series, without_idle_series
from satgrn.io.series.stated import Stated
from satgrn.io.series.time_columns import (
    check_dates_alone,
    keep_one_time,
    time_by_count,
    time_by_hint,
    time_by_units,
)
from satgrn.io.series.vocabulary import SWITCHES, TIDY, Role, role
from satgrn.io.values import is_text


def column_roles(grid: Grid, stated: Stated) -> tuple[Roles, list[str]]:
    """Find the roles in a table with a sample a row, with notes on those that no header settled."""
    columns = _named(grid, stated)
    time_by_hint(columns)
    time_by_units(columns)
    _labelled(columns)
    check_not_long(columns)
    check_genes(columns)
    check_no_twins(columns)
    check_no_p_values(columns)
    roles = columns.roles
    roles["value"] = sorted([*roles["value"], *roles["gene"], *columns.open])
    roles["gene"] = []
    return roles, columns.notes


def sheet_roles(grid: Grid, stated: Stated, samples: int) -> Roles:
    """Find the roles in a sample sheet, whose column of `samples` is known."""
    columns = _named(grid, stated, samples)
    time_by_hint(columns)
    time_by_units(columns)
    _labelled(columns, sheet=True)
    return columns.roles


def long_roles(grid: Grid, stated: Stated) -> tuple[Roles, list[str]] | None:
    """The same for a table in long form, and None for any other."""
    if not may_be_long(grid):
        return None
    columns = _named(grid, stated)
    time_by_hint(columns, asking=False)
    time_by_units(columns)
    if not find_long_form(columns):
        return None
    _labelled(columns)
    columns.roles["remark"] += columns.open
    return columns.roles, columns.notes


def _named(grid: Grid, stated: Stated, samples: int | None = None) -> Columns:
    """Give the roles that the user, the sample sheet and the header state."""
    columns = Columns(grid, stated)
    stated_roles: tuple[Role, ...] = ("time", "series", "gene", "value")
    for each in stated_roles:
        for at in stated.columns(f"{each}_column", grid):
            # The first column of a turned table has the header of the genes' names.
            if at in columns.open and not (grid.turned and at == 0 and each in ("gene", "value")):
                columns.give(at, each)
                columns.fixed.add(each)
    if stated.listed:
        samples = _listed_column(columns)
    if samples is not None:
        columns.give(samples, "sample")
    for at in list(columns.open):
        if found := _role_by_header(columns, at):
            several = found == "series" or (found == "time" and found not in columns.fixed)
            taken = columns.roles[found] or found in columns.fixed
            columns.give(at, "remark" if taken and not several else found)
    return columns


def _listed_column(columns: Columns) -> int | None:
    """Find the column with most of the sample sheet's samples."""
    listed = columns.stated.listed
    best = None
    most = 0
    for at in (*columns.hinted("sample"), *columns.open):
        cells = columns.cells[at]
        if at == 0 or columns.hints.get(at) in ("sample", "series") or is_text(cells):
            matches = sum(not listed.isdisjoint(short_names(name)) for name in set(cells))
            if matches >= len(listed):
                return at
            if matches > most:
                best = at
                most = matches
    return best


def _role_by_header(columns: Columns, at: int) -> Role | None:
    found, cells = role(columns.header[at]), columns.cells[at]
    if found is None or (found == "remark" and any(cells) and not is_text(cells)):
        return None
    if found == "gene" and (columns.grid.turned or not (is_text(cells) or are_whole(cells))):
        return None
    # A gene may have any name. An input such as `treatment` is a gene too.
    after_labels = bool(columns.roles[found]) or (at > 2 and columns.header[:3] == TIDY)
    switch = at > 0 and keyword(columns.header[at]) in SWITCHES
    return None if (after_labels or switch) and are_bits(cells) else found


def _labelled(columns: Columns, sheet: bool = False) -> None:
    """The other columns that say when and where a sample was taken."""
    time_by_count(columns)
    find_labels(columns)
    find_batches(columns, sheet)
    check_dates_alone(columns)
    keep_one_time(columns)
    keep_needed_series(columns)
    without_idle_series(columns, sheet)
