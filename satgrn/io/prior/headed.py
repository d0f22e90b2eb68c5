"""Edge lists under a header."""

import re

import numpy as np

from satgrn.errors import InputError
from satgrn.io.names import GeneMatcher
from satgrn.io.prior.edge_list import (
    MOST_TITLES,
    ROWS_SEEN,
    EdgeList,
    Ends,
    gene_column,
    stated_column,
    stating,
)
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
    header_word,
    matches,
)
from satgrn.io.rows import Row, TextRows
from satgrn.io.table import Table
from satgrn.io.values import is_text
from satgrn.text import some


def under_known_header(table: Table, ends: Ends) -> Table | None:
    def is_header(row: Row) -> bool:
        if any(name and not name.isdecimal() and name.casefold() in map(str.casefold, row) for name in ends):
            return len(row) > 1
        sources, targets = matches(row, SOURCES), matches(row, TARGETS)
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


def which_way(table: Table) -> InputError:
    header = table.rows[0]
    titles = [name or str(at + 1) for at, name in enumerate(header) if name or at]
    if len(titles) == 2 and "sign" in map(str.lower, titles):
        return InputError(
            f"{table.place(0)} ({some(header)}) has one column of genes. A prior needs `source` and `target`."
        )
    return InputError(
        f"{table.place(0)} ({some(header, 4)}) looks like a header, and does not say which column has the "
        f"regulators. Say so, as in {stating('source', titles[0])} with {stating('target', titles[1])}, or "
        "the other way round."
    )


def with_header(table: Table, genes: GeneMatcher | None, ends: Ends) -> EdgeList:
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
        header_word(header[source]) in UNDIRECTED
        and "weight" in found
        and not found.keys() & {"sign", "relation"}
    )
    plain = (header_word(header[source]), header_word(header[target])) == ("source", "target")
    both_ways &= not any(ends)
    direction = f"{header[source] or source + 1} as the regulator of {header[target] or target + 1}"
    taken = () if plain or both_ways else (direction,)
    return EdgeList(body, gene_column(body, source), gene_column(body, target), details, both_ways, taken)


def _detail_columns(header: Row, rows: TextRows) -> dict[str, int]:
    """The column of each kind of detail. The `header` is blank over the genes."""
    found = {kind: hits[0] for kind, names in DETAILS.items() if (hits := matches(header, names))}
    others = [
        at
        for at, name in enumerate(header)
        if name and at not in found.values() and not NO_DETAIL.fullmatch(header_word(name))
    ]
    words = {at: set(map(str.lower, rows.column(at))) for at in others}
    signed = [at for at in others if has_signs(words[at]) or {"-1"} <= words[at] <= {"-1", "0", "1", ""}]
    numeric = [at for at in others if not is_text(rows.column(at)) and any(words[at])]
    for kind, pattern in (("rank", "rank"), ("weight", WEIGHT)):
        worded = [at for at in numeric if re.search(pattern, header_word(header[at]))]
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

    source, target = (stated_column(header, name, table) for name in ends)
    sources, targets = matches(header, SOURCES), matches(header, TARGETS)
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
        raise which_way(table)
    return source, target


def _holds_names(cells: Row, genes: GeneMatcher | None) -> bool:
    if genes and any(map(genes.find, cells)):
        return True
    return is_text(cells) and not any(cell.lower() in RELATIONS or cell.lower() in STATUSES for cell in cells)
