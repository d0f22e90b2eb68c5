"""Which columns of an edge list hold the source, the target and what is known about the edge."""

import re

import numpy as np

from satgrn.errors import InputError
from satgrn.io.files import extension
from satgrn.io.names import GeneMatcher, is_word, keyword, shape
from satgrn.io.prior.edge_list import EdgeList, Ends, gene_column, stating
from satgrn.io.prior.matrix import matrix_edges, matrix_start
from satgrn.io.prior.meanings import (
    DETAILS,
    NO_DETAIL,
    RELATIONS,
    SOURCES,
    STATUSES,
    TARGETS,
    UNDIRECTED,
    WEIGHT,
    has_signs,
)
from satgrn.io.prior.sif import is_sif, sif_edges
from satgrn.io.rows import Row, Rows
from satgrn.io.table import Table
from satgrn.io.values import is_text, is_value
from satgrn.text import some

MOST_TITLES = 20
ROWS_SEEN = 200
NUMBERED = re.compile(r"(v|x|col|column)?\W?\d", re.IGNORECASE)
"""What R and pandas call columns that have no name."""


def edge_list(table: Table, genes: GeneMatcher | None, ends: Ends) -> EdgeList:
    if (start := matrix_start(table, genes)) is not None:
        return matrix_edges(table.below(start), ends)
    if headed := _under_known_header(table, ends):
        return _with_header(headed, genes, ends)
    if extension(table.name) == ".sif" and not any(ends):
        return sif_edges(table)
    first = _first_edge(table, genes)
    above, body = table.rows[first - 1] if first else (), table.below(first)
    has_header = sum(map(bool, above)) > 1 and len(above) >= len(body.rows[0]) - 1
    if has_header and (any(ends) or any(map(_end_of, above))):
        return _with_header(table.below(first - 1), genes, ends)
    if has_header and not all(map(NUMBERED.fullmatch, filter(None, above))):
        raise _which_way(table.below(first - 1))
    if not any(ends) and is_sif(body.rows[:ROWS_SEEN], genes):
        return sif_edges(body)
    return _without_header(body, genes, ends)


def _word(header: str) -> str:
    """RegulonDB numbers its headers."""
    return keyword(re.sub(r"^\d+\)", "", header))


def _matches(header: Row, names: str) -> list[int]:
    """The columns with these headers, in the order of the names."""
    words = list(map(_word, header))
    return [words.index(name) for name in names.split() if name in words]


def _end_of(header: str) -> str | None:
    """Which end a header names by itself."""
    source, target = (_word(header) in names.split() for names in (SOURCES, TARGETS))
    return None if source == target else "source" if source else "target"


def _stated(header: Row, name: str, table: Table) -> int | None:
    if not name:
        return None
    for titles in (header, list(map(str.casefold, header)), [str(at + 1) for at in range(len(header))]):
        if found := [at for at, title in enumerate(titles) if title in (name, name.casefold())]:
            return found[0]
    raise InputError(f"{table.name} has no column {name!r}. Its first row is {some(header, 10)}.")


def _under_known_header(table: Table, ends: Ends) -> Table | None:
    def is_header(row: Row) -> bool:
        if any(name and not name.isdecimal() and name.casefold() in map(str.casefold, row) for name in ends):
            return len(row) > 1
        sources, targets = _matches(row, SOURCES), _matches(row, TARGETS)
        named = bool(sources and targets) and len({*sources, *targets}) > 1
        return named and row[1].lower() not in ("activates", "inhibits", "regulates")

    for at, row in enumerate(table.rows[:MOST_TITLES]):
        if is_header(row):
            return table.below(at)
    return (
        table.under_comment()
        if len(table.comment) == len(table.rows[0]) and is_header(table.comment)
        else None
    )


def _which_way(table: Table) -> InputError:
    header = table.rows[0]
    titles = [name or str(at + 1) for at, name in enumerate(header) if name or at]
    return InputError(
        f"{table.place(0)} ({some(header, 4)}) looks like a header, and does not say which column has the "
        f"regulators. Say so, as in {stating('source', titles[0])} with {stating('target', titles[1])}, or "
        "the other way round."
    )


def _with_header(table: Table, genes: GeneMatcher | None, ends: Ends) -> EdgeList:
    header, body = table.rows[0], table.below(1)
    if (
        body.rows
        and (body.rows.widths == len(header) + 1).all()
        and all(map(str.isdecimal, body.rows.column(0)))
    ):
        header = ("", *header)
    for at in np.flatnonzero(body.rows.widths > len(header)).tolist():
        if any((row := body.rows[at])[len(header) :]):
            raise InputError(f"{body.place(at)} has {len(row)} cells, but the header has {len(header)}.")
    source, target = _end_columns(table, header, genes, ends)
    found = _detail_columns(
        tuple("" if at in (source, target) else name for at, name in enumerate(header)), body.rows[:1000]
    )
    details = {kind: (f"the column {header[at]}", body.rows.column(at)) for kind, at in found.items()}
    both_ways = (
        _word(header[source]) in UNDIRECTED and "weight" in found and not found.keys() & {"sign", "relation"}
    )
    plain = (_word(header[source]), _word(header[target])) == ("source", "target")
    taken = (f"{header[source] or source + 1} as the regulator of {header[target] or target + 1}",) * (
        not plain and not both_ways
    )
    return EdgeList(
        body,
        gene_column(body, source),
        gene_column(body, target),
        details,
        both_ways and not any(ends),
        taken,
    )


def _detail_columns(header: Row, rows: Rows) -> dict[str, int]:
    """The column of each kind of detail. The `header` is blank over the genes."""
    found = {kind: hits[0] for kind, names in DETAILS.items() if (hits := _matches(header, names))}
    others = [
        at
        for at, name in enumerate(header)
        if name and at not in found.values() and not NO_DETAIL.fullmatch(_word(name))
    ]
    words = {at: set(map(str.lower, rows.column(at))) for at in others}
    signed = [at for at in others if has_signs(words[at]) or {"-1"} <= words[at] <= {"-1", "0", "1", ""}]
    numeric = [at for at in others if not is_text(rows.column(at)) and any(words[at])]
    for kind, pattern in (("rank", "rank"), ("weight", WEIGHT)):
        worded = [at for at in numeric if re.search(pattern, _word(header[at]))]
        if worded and not found.keys() & {"rank", "weight"}:
            found[kind] = worded[0]
    unnamed = [at for at in signed or ([] if found else others) if at not in found.values()]
    if unnamed and not found.keys() & {"sign", "relation", "stimulation"}:
        found["unnamed"] = unnamed[0]
    spare = [at for at in numeric if at not in found.values()]
    if len(spare) == 1 and not found.keys() & {"rank", "weight"}:
        found["spare"] = spare[0]
    return found


def _end_columns(table: Table, header: Row, genes: GeneMatcher | None, ends: Ends) -> tuple[int, int]:
    """Where several columns name one end, the one that names most of the data's genes counts."""
    body = table.rows[1:]

    def best(columns: list[int], but: int | None) -> int | None:
        columns = [at for at in columns if at != but]
        if genes is None or len(columns) < 2:
            return next(iter(columns), None)
        sample = body[:: len(body) // 20_000 + 1]
        return max(columns, key=lambda at: sum(map(bool, map(genes.find, sample.column(at)))))

    source, target = (_stated(header, name, table) for name in ends)
    sources, targets = _matches(header, SOURCES), _matches(header, TARGETS)
    if source is None:
        # `gene` is the source only if another column is the target.
        source = best([at for at in sources if at not in targets] or sources, target)
    if target is None:
        target = best(targets, source)
    # One known end is enough if only one other column can hold genes.
    free = [
        at
        for at, name in enumerate(header)
        if name and at not in (source, target) and _holds_names(body[:ROWS_SEEN].column(at), genes)
    ]
    if len(free) == 1 and (source, target).count(None) == 1:
        source, target = (free[0] if end is None else end for end in (source, target))
    if source is None or target is None or source == target:
        raise _which_way(table)
    return source, target


def _holds_names(cells: Row, genes: GeneMatcher | None) -> bool:
    if genes and any(map(genes.find, cells)):
        return True
    return is_text(cells) and not any(cell.lower() in RELATIONS or cell.lower() in STATUSES for cell in cells)


def _without_header(table: Table, genes: GeneMatcher | None, ends: Ends) -> EdgeList:
    source, target = (_stated(("",) * len(table.rows[0]), name, table) for name in ends)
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


def _first_edge(table: Table, genes: GeneMatcher | None) -> int:
    """How many rows stand above the first edge: titles, or a header in unknown words."""
    rows = table.rows
    for at in range(min(MOST_TITLES, len(rows) - 1)):
        if _is_like(rows[at], rows[at + 1 :], genes):
            return at
    return len(rows) - 1 if len(rows) <= MOST_TITLES else 0


def _is_like(row: Row, later: Rows, genes: GeneMatcher | None) -> bool:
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
    words = all(is_word(name.lower() if name.isupper() else name) for name in row[:2])
    paired = len(row[0]) > 3 and row[0][:-1] == row[1][:-1]  # As in Gen1 and Gen2.
    shapes = {shape(name) for at in (0, 1) for name in seen.column(at)}
    return (
        not words
        and not paired
        and not any(map(_end_of, row[:2]))
        and all(shape(name) in shapes for name in row[:2])
    )
