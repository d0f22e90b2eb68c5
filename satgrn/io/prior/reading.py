"""A prior from an edge list, a database download or a model."""

import os
from collections.abc import Sequence
from functools import cache
from itertools import compress, repeat
from typing import get_args

import numpy as np

from satgrn.errors import InputError
from satgrn.io.files import read_bytes
from satgrn.io.models.reading import is_model, model_edges
from satgrn.io.names import GeneMatcher, from_cell
from satgrn.io.prior.columns import edge_list
from satgrn.io.prior.details import Details, column_option
from satgrn.io.prior.edge_list import Ends, stating
from satgrn.io.prior.meanings import Meaning
from satgrn.io.prior.sif import without_gates
from satgrn.io.rows import TextRows
from satgrn.io.table import Table, TableSource, collector_paused, parse_table, read_table
from satgrn.model import Dataset, Edge, Flags, Network, Prior, PriorEdge
from satgrn.text import counted, option, some


@collector_paused()
def read_prior(
    source: TableSource | Network,
    genes: Dataset | Sequence[str] | None = None,
    *,
    column: Meaning | None = None,
    source_column: str | int | None = None,
    target_column: str | int | None = None,
    unmeasured: bool = False,
) -> Prior:
    """Read a path, a pandas DataFrame or a network's signed edges.

    With `genes`, or the data that have them, edges outside them are dropped and counted, unless
    `unmeasured` keeps them. `column` says what a column of numbers means, where its values leave that open.
    `source_column` and `target_column` give a header or a number from 1, or `rows` or `columns` for a matrix.
    """
    if column not in (None, *get_args(Meaning)):
        raise InputError(f"{column_option()} takes {', '.join(get_args(Meaning))}, not {column!r}.")
    names, left_out = (genes.genes, genes.left_out) if isinstance(genes, Dataset) else (genes, ())
    matcher = None if names is None else GeneMatcher(names, left_out)
    ends = Ends(str(source_column or ""), str(target_column or ""))
    edges, origin, remarks = _rows(source, matcher, column, ends, frozenset(left_out) if unmeasured else None)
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
    """Read the edges of a gold standard, any other edge list, or a model. An open sign is ±."""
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
    return Table(name, TextRows.of(rows), np.arange(len(rows)))


def _rows(
    source: TableSource | Network,
    genes: GeneMatcher | None,
    column: Meaning | None,
    stated: Ends,
    only_without: frozenset[str] | None,
) -> tuple[tuple[PriorEdge, ...], str, list[str]]:
    """With `only_without`, those are the only genes that are dropped."""
    details = Details(without_gates(edge_list(_table(source), genes, stated), genes)).read(column)
    listed = details.edges
    unknown: list[str] = []
    spellings: dict[str, str] = {}

    @cache
    def gene(cell: str) -> str | None:
        found = from_cell(cell) if genes is None else genes.find(from_cell(cell))
        if found is None and only_without is not None and from_cell(cell) not in only_without:
            found = spellings.setdefault(cell.casefold(), from_cell(cell)) or None
        unknown.extend([from_cell(cell)] * (found is None))
        return found

    # A million rows are normal, so the loops stay inside map, zip and compress.
    ends = list(map(gene, listed.sources)), list(map(gene, listed.targets))
    present = np.array(details.present or True) & np.ones(len(listed.sources), dtype=bool)
    kept = present & np.fromiter(map(all, zip(*ends, strict=True)), dtype=bool)
    dropped = np.flatnonzero(present & ~kept).tolist()
    for row in dropped if "required" in details.statuses else ():
        if genes and details.statuses[row] == "required":
            for name in (listed.sources[row], listed.targets[row]):
                genes.require(from_cell(name), f"{listed.table.place(row)}, a required edge")
    edges = _edges(*ends, details, kept)
    if details.both_ways:
        edges += _edges(*ends[::-1], details, kept & details.both_ways)
    if not edges and genes is not None:
        where = f"{listed.table.name} has no edge between two of the data's genes"
        remedy = (
            f"If other columns have the genes, give {stating('source', 'N')} and {stating('target', 'N')}. "
            f"To add the prior's genes to the data, give {option('unmeasured', True)}."
        )
        try:
            for name in unknown[:1]:
                genes.require(name, f"{where}. For a start")
        except InputError as error:
            raise InputError(f"{error} {remedy}") from None
        raise InputError(f"{where}. A prior needs a source and a target in each row.")
    remarks = [f"{len(dropped):,} dropped for genes outside the data ({some(unknown, 4)})"] * bool(dropped)
    remarks += [f"took {', '.join(details.taken)}"] * bool(details.taken)
    return edges, listed.table.name, remarks


def _edges(
    sources: list[str | None], targets: list[str | None], details: Details, kept: Flags
) -> tuple[PriorEdge, ...]:
    rest = (
        details.signs or repeat(None),
        details.weights or repeat(None),
        details.statuses or repeat("likely"),
    )
    return tuple(map(PriorEdge._make, compress(zip(sources, targets, *rest, strict=False), kept.tolist())))
