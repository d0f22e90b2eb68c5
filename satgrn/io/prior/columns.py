"""Which columns of an edge list hold the source, the target and what is known about the edge."""

import re
from dataclasses import dataclass, field

import numpy as np

from satgrn.errors import InputError
from satgrn.io.files import extension
from satgrn.io.names import GeneMatcher, keyword
from satgrn.io.prior.meanings import (
    DETAILS,
    NO_DETAILS,
    RELATIONS,
    SOURCES,
    STATUSES,
    TARGETS,
    UNDIRECTED,
    has_signs,
)
from satgrn.io.rows import Row, Rows
from satgrn.io.table import Table
from satgrn.io.values import is_value


@dataclass(frozen=True)
class EdgeList:
    """Columns of equal length. `details` maps a kind to its column's title and cells."""

    table: Table
    sources: list[str]
    targets: list[str]
    details: dict[str, tuple[str, list[str]]] = field(default_factory=dict)
    undirected: bool = False


def edge_list(table: Table, genes: GeneMatcher | None) -> EdgeList:
    for at, row in enumerate(table.rows[:20]):
        if _ends(row) and row[1].lower() not in ("activates", "inhibits", "regulates"):
            return _with_header(table.below(at))
    if _ends(table.comment) and len(table.comment) == len(table.rows[0]):
        return _with_header(table.under_comment())
    if extension(table.name) == ".sif" or _is_sif(table.rows[:200], genes):
        return _sif(table)
    table = table.below(_titles(table.rows[:200], genes))
    details = {"unnamed": ("the third column", _column(table, 2))}
    for at, title in ((3, "the fourth column"), (4, "the fifth column")):
        cells = {row[at].lower() for row in table.rows if len(row) > at}
        if cells & STATUSES.keys():
            details["status"] = title, _column(table, at)
        elif at == 3 and any(re.fullmatch(r"0[.,]\d+", cell) for cell in cells):
            details["weight"] = title, _column(table, at)
    return EdgeList(table, _genes(table, 0), _genes(table, 1), details)


def _find(header: Row, names: str, but: int | None = None) -> int | None:
    words = [keyword(cell) if at != but else "" for at, cell in enumerate(header)]
    return next((words.index(name) for name in names.split() if name in words), None)


def _ends(header: Row) -> tuple[int, int] | None:
    source = _find(header, SOURCES)
    target = _find(header, TARGETS, but=source)
    return None if source is None or target is None else (source, target)


def _column(table: Table, at: int) -> list[str]:
    return list(table.rows.column(at))


def _genes(table: Table, at: int) -> list[str]:
    names = _column(table, at)
    if "" in names:
        raise InputError(
            f"{table.place(names.index(''))} needs both a source and a target, in columns of their own."
        )
    return names


def _with_header(table: Table) -> EdgeList:
    header, body = table.rows[0], table.below(1)
    if body.rows and all(len(row) == len(header) + 1 and row[0].isdecimal() for row in body.rows):
        header = ("", *header)
    for at, row in enumerate(body.rows):
        if len(row) > len(header) and any(row[len(header) :]):
            raise InputError(f"{body.place(at)} has {len(row)} cells, but the header has {len(header)}.")
    source, target = _ends(header) or (0, 1)
    found = {kind: hit for kind, names in DETAILS.items() if (hit := _find(header, names)) is not None}
    others = [at for at, name in enumerate(header) if name and at not in (source, target, *found.values())]
    others = [at for at in others if keyword(header[at]) not in NO_DETAILS]
    signed = [
        at for at in others if has_signs({row[at].lower() for row in body.rows[:1000] if at < len(row)})
    ]
    if not found.keys() & {"sign", "relation", "stimulation"} and (signed or (others and not found)):
        found["unnamed"] = (signed or others)[0]
    details = {kind: (f"the column {header[at]}", _column(body, at)) for kind, at in found.items()}
    both_ways = (
        keyword(header[source]) in UNDIRECTED
        and "weight" in found
        and not found.keys() & {"sign", "relation"}
    )
    return EdgeList(body, _genes(body, source), _genes(body, target), details, both_ways)


def _titles(rows: Rows, genes: GeneMatcher | None) -> int:
    """How many rows stand above the first edge: titles, or a header in unknown words."""

    def has_detail(row: Row) -> bool:
        return len(row) > 2 and (
            is_value(row[2]) or row[2].lower() in RELATIONS or row[2].lower() in STATUSES
        )

    detailed = 2 * sum(map(has_detail, rows)) >= len(rows)
    for at, row in enumerate(rows[:20]):
        known = genes is not None and any(map(genes.find, row[:2]))
        if all(row[:2]) and len(row) > 1 and (known or has_detail(row) or not detailed or not any(row[2:3])):
            return at
    return 0


def _is_sif(rows: Rows, genes: GeneMatcher | None) -> bool:
    middles = [row[1] for row in rows if len(row) > 2]
    if (
        genes
        and not any(map(genes.find, middles))
        and any(genes.find(row[2]) for row in rows if len(row) > 2)
    ):
        return True
    relations = [cell for cell in middles if cell.lower() in RELATIONS and not (genes and genes.find(cell))]
    return 2 * len(relations) > len(middles) > 0 and not all(is_value(row[2]) for row in rows if len(row) > 2)


def _sif(table: Table) -> EdgeList:
    """Rows of a source, a relation and any number of targets. A gene may stand alone."""
    rows, numbers = [], []
    for at, row in enumerate(table.rows):
        if any(row[1:2]) and not any(row[2:]):
            raise InputError(
                f"{table.place(at)} needs a source, a relation and a target, as in `A activates B`."
            )
        for target in filter(None, row[2:]):
            rows.append((row[0], target, row[1]))
            numbers.append(table.numbers[at])
    flat = Table(table.name, Rows.of(rows), np.array(numbers))
    return EdgeList(
        flat, _genes(flat, 0), _genes(flat, 1), {"relation": ("the middle column", _column(flat, 2))}
    )
