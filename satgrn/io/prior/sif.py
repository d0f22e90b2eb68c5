"""The simple interaction format, with CellNOpt's AND nodes."""

import re
from collections import defaultdict
from dataclasses import replace

import numpy as np

from satgrn.errors import InputError
from satgrn.io.limits import check_cells
from satgrn.io.names import GeneMatcher
from satgrn.io.prior.edge_list import EdgeList, gene_column
from satgrn.io.prior.meanings import RELATIONS, sign_of
from satgrn.io.rows import TextRows
from satgrn.io.table import Table
from satgrn.io.values import is_value

GATE = re.compile(r"and_?\d+", re.IGNORECASE)

Link = tuple[str, str, str, int]
"""A source, a target, a relation and the number of their row."""


def is_sif(rows: TextRows, genes: GeneMatcher | None) -> bool:
    """Whether the middle column holds relations."""
    triples = [row for row in rows if len(row) > 2]
    middles = [row[1] for row in triples]
    if genes and not any(map(genes.find, middles)) and any(genes.find(row[2]) for row in triples):
        return True
    relations = [cell for cell in middles if cell.lower() in RELATIONS and not (genes and genes.find(cell))]
    return 2 * len(relations) > len(middles) > 0 and not all(is_value(row[2]) for row in triples)


def sif_edges(table: Table) -> EdgeList:
    """Rows of a source, a relation and any number of targets. A gene may stand alone."""
    links: list[Link] = []
    for row, number in zip(table.rows, table.numbers.tolist(), strict=True):
        if any(row[1:2]) and not any(row[2:]):
            raise InputError(
                f"{table.name}, row {number} needs a source, a relation and a target, as in `A activates B`."
            )
        links += ((row[0], target, row[1], number) for target in row[2:] if target)
    return _listed(links, table.name, "the middle column")


def without_gates(edges: EdgeList, genes: GeneMatcher | None) -> EdgeList:
    """The inputs of an AND node regulate its targets. Such a list has signs, and no other details."""
    gates = set(filter(GATE.fullmatch, set(edges.targets))) if len(edges.details) == 1 else set()
    gates = {
        gate
        for gate in gates.intersection(edges.sources if gates else ())
        if not (genes and genes.find(gate))
    }
    if not gates:
        return edges
    ((title, relations),) = edges.details.values()
    links = list(zip(edges.sources, edges.targets, relations, edges.table.numbers.tolist(), strict=True))
    taken = (*edges.taken, "the inputs of each AND node as regulators of its target")
    return replace(_listed(_through(links, gates, edges.table.name), edges.table.name, title), taken=taken)


def _listed(links: list[Link], name: str, title: str) -> EdgeList:
    flat = Table(name, TextRows.of(link[:3] for link in links), np.array([link[3] for link in links]))
    return EdgeList(
        flat, gene_column(flat, 0), gene_column(flat, 1), {"relation": (title, flat.rows.column(2))}
    )


def _through(links: list[Link], gates: set[str], name: str) -> list[Link]:
    """The links with each path through gates as one. Its sign is the product of theirs."""
    leaving = defaultdict(list)
    for link in links:
        leaving[link[0]].append(link)
    whole = []
    for first in (link for link in links if link[0] not in gates):
        waiting, seen = [first], set()
        while waiting:
            source, target, relation, number = link = waiting.pop()
            if target not in gates:
                whole.append(link)
            elif (target, sign := sign_of(relation)) not in seen:
                seen.add((target, sign))
                for _, onward, word, _ in leaving[target]:
                    product = "?" if None in (sign, sign_of(word)) else "+" if sign == sign_of(word) else "-"
                    waiting.append((source, onward, product, number))
        check_cells(10 * len(whole), f"Without its AND nodes, {name}")
    return whole
