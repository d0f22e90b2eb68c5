"""A prior from an edge list, a database download or a model."""

import os
from collections.abc import Iterator, Sequence
from itertools import repeat
from typing import get_args

from satgrn.errors import InputError
from satgrn.io.files import read_bytes
from satgrn.io.models.reading import is_model, model_edges
from satgrn.io.names import GeneMatcher, counted, from_cell, some
from satgrn.io.prior.columns import edge_list
from satgrn.io.prior.details import Details, Meaning
from satgrn.io.table import Table, TableSource, parse_table, read_table
from satgrn.model import Dataset, Edge, Network, Prior, PriorEdge


def read_prior(
    source: TableSource | Network,
    genes: Dataset | Sequence[str] | None = None,
    *,
    column: Meaning | None = None,
) -> Prior:
    """Read a path, a pandas DataFrame or a network's signed edges.

    With `genes`, or the data that have them, edges outside them are dropped and counted.
    `column` says what a column of numbers means, where its values leave that open.
    """
    if column not in (None, *get_args(Meaning)):
        raise InputError(f"--prior-column takes {', '.join(get_args(Meaning))}, not {column!r}.")
    names = genes.genes if isinstance(genes, Dataset) else genes
    edges, origin, remarks = _rows(source, None if names is None else GeneMatcher(names), column)
    prior = Prior(edges)
    hard = [sum(edge.status == status for edge in prior.edges) for status in ("required", "forbidden")]
    used = f"Prior {origin}: {counted(len(prior.edges), 'edge')} used"
    used += f" ({hard[0]:,} required, {hard[1]:,} forbidden)" * any(hard)
    # Passing the notes to a new Prior would check and merge every edge a second time.
    object.__setattr__(prior, "notes", ("; ".join([used, *remarks]) + ".",))
    return prior


def read_edges(
    source: TableSource | Network, genes: Dataset | Sequence[str] | None = None
) -> tuple[Edge, ...]:
    """The edges of a gold standard, any other edge list, or a model. An open sign is ±."""
    edges = read_prior(source, genes).edges
    signs = {edge[:2]: edge.sign for edge in edges if edge.status != "forbidden"}
    return tuple(Edge(*pair, sign or "±") for pair, sign in signs.items())


def _table(source: TableSource | Network) -> Table:
    if isinstance(source, Network):
        name, edges = "from the network", source.edges
    elif isinstance(source, str | os.PathLike):
        name, content = os.fspath(source), read_bytes(source)
        if not is_model(content, name):
            return parse_table(content, name)
        edges = model_edges(content, name)
    else:
        return read_table(source)
    rows: list[tuple[str, ...]] = [("source", "target", "sign"), *(edge[:3] for edge in edges)]
    return Table(name, rows, list(range(len(rows))), frozenset())


def _rows(
    source: TableSource | Network, genes: GeneMatcher | None, column: Meaning | None
) -> tuple[tuple[PriorEdge, ...], str, list[str]]:
    details = Details(edge_list(_table(source), genes)).read(column)
    listed = details.edges
    names = {cell: from_cell(cell) for cell in dict.fromkeys(listed.sources + listed.targets)}
    spelled = {cell: name if genes is None else genes.find(name) for cell, name in names.items()}
    unknown = [names[cell] for cell, gene in spelled.items() if gene is None]
    edges, dropped = [], 0
    for row, (first, second, sign, weight, status, present, both_ways) in enumerate(_columns(details)):
        origin, target = spelled[first], spelled[second]
        if present and origin and target:
            edges.append(PriorEdge(origin, target, sign, weight, status))
            if both_ways:
                edges.append(PriorEdge(target, origin, sign, weight, status))
        elif present:
            dropped += 1
            if status == "required" and genes is not None:
                genes.require(
                    names[second if origin else first], f"{listed.table.place(row)}, a required edge"
                )
    if not edges and genes is not None:
        where = f"{listed.table.name} has no edge between two of the data's genes"
        for name in unknown[:1]:
            genes.require(name, f"{where}. For a start")
        raise InputError(f"{where}. A prior needs a source and a target in each row.")
    remarks = [f"{dropped:,} dropped for genes outside the data ({some(unknown, 4)})"] * bool(dropped)
    return (
        tuple(edges),
        listed.table.name,
        remarks + [f"took {', '.join(details.taken)}"] * bool(details.taken),
    )


def _columns(details: Details) -> Iterator[tuple]:  # type: ignore[type-arg]
    return zip(
        details.edges.sources,
        details.edges.targets,
        details.signs or repeat(None),
        details.weights or repeat(None),
        details.statuses or repeat("likely"),
        details.present or repeat(True),
        details.both_ways or repeat(False),
        strict=False,
    )
