"""Edge lists with no header, and telling a first edge from a header in unknown words."""

import re

from satgrn.errors import InputError
from satgrn.io.names import GeneMatcher, is_word, shape
from satgrn.io.prior.edge_list import (
    MOST_TITLES,
    ROWS_SEEN,
    EdgeList,
    Ends,
    gene_column,
    stated_column,
)
from satgrn.io.prior.meanings import (
    NUMBERED,
    RELATIONS,
    STATUSES,
    end_of,
    has_signs,
)
from satgrn.io.rows import Row, TextRows
from satgrn.io.table import Table
from satgrn.io.values import is_value


def without_header(table: Table, genes: GeneMatcher | None, ends: Ends) -> EdgeList:
    source, target = (stated_column(("",) * len(table.rows[0]), name, table) for name in ends)
    if source is None:
        source = int(target == 0)
    if target is None:
        target = int(source == 0)
    if source == target:
        raise InputError(f"{table.name}: the sources and the targets need columns of their own.")
    third, *later = [at for at in range(5) if at not in (source, target)]
    details = {"unnamed": (_ordinal(third), table.rows.column(third))}
    for at in later:
        cells = set(map(str.lower, set(column := table.rows.column(at))))
        if cells & STATUSES.keys():
            details["status"] = _ordinal(at), column
        elif at == 3 and any(re.fullmatch(r"0[.,]\d+", cell) for cell in cells):
            details["weight"] = _ordinal(at), column
        elif any(ends) and has_signs(cells) and not has_signs(set(map(str.lower, details["unnamed"][1]))):
            details["unnamed"] = _ordinal(at), column
    return EdgeList(table, gene_column(table, source), gene_column(table, target), details)


def _ordinal(at: int) -> str:
    return f"the {('first', 'second', 'third', 'fourth', 'fifth')[at]} column"


def first_edge(table: Table, genes: GeneMatcher | None) -> int:
    """How many rows stand above the first edge: titles, or a header in unknown words."""
    rows = table.rows
    for at in range(min(MOST_TITLES, len(rows) - 1)):
        if _is_like(rows[at], rows[at + 1 :], genes):
            return at
    return len(rows) - 1 if len(rows) <= MOST_TITLES else 0


def _are_words(row: Row) -> bool:
    return all(is_word(name.lower() if name.isupper() else name) for name in row[:2])


def _is_like(row: Row, later: TextRows, genes: GeneMatcher | None) -> bool:
    """Whether a row shows that it is an edge like the `later` ones."""

    def is_detail(cell: str) -> bool:
        return is_value(cell) or cell.lower() in RELATIONS or cell.lower() in STATUSES

    if len(row) < 2 or not all(row[:2]):
        return False
    if genes and any(map(genes.find, row[:3])):
        return True
    seen = later[:ROWS_SEEN]
    if all(map(NUMBERED.fullmatch, row)) and row[0] not in later.column(0):
        return False
    for at in range(1, min(len(row), 5)):
        if row[at] and 2 * sum(map(is_detail, seen.column(at))) > len(seen):
            return is_detail(row[at])
    if not set(row[:2]).isdisjoint(later.column(0)) or not set(row[:2]).isdisjoint(later.column(1)):
        return True
    # With no genes to go by, a row of plain words is an edge if others are plain words too.
    words = _are_words(row) and not (genes is None and any(map(_are_words, seen)))
    paired = len(row[0]) > 3 and row[0][:-1] == row[1][:-1]  # As in Gen1 and Gen2.
    shapes = {shape(name) for at in (0, 1) for name in seen.column(at)}
    return (
        not words
        and not paired
        and not any(map(end_of, row[:2]))
        and all(shape(name) in shapes for name in row[:2])
    )
