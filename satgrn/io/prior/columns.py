"""Which form a prior has, and so where its sources, targets and details are."""

from satgrn.io.files import extension
from satgrn.io.names import GeneMatcher
from satgrn.io.prior.edge_list import ROWS_SEEN, EdgeList, Ends
from satgrn.io.prior.headed import under_known_header, which_way, with_header
from satgrn.io.prior.headless import first_edge, without_header
from satgrn.io.prior.matrix import matrix_edges, matrix_start
from satgrn.io.prior.meanings import NUMBERED, end_of
from satgrn.io.prior.sif import is_sif, sif_edges
from satgrn.io.table import Table


def edge_list(table: Table, genes: GeneMatcher | None, ends: Ends) -> EdgeList:
    if (start := matrix_start(table, genes)) is not None:
        return matrix_edges(table.below(start), ends)
    if headed := under_known_header(table, ends):
        return with_header(headed, genes, ends)
    if extension(table.name) == ".sif" and not any(ends):
        return sif_edges(table)
    first = first_edge(table, genes)
    above, body = table.rows[first - 1] if first else (), table.below(first)
    has_header = sum(map(bool, above)) > 1 and len(above) >= len(body.rows[0]) - 1
    if has_header and (any(ends) or any(map(end_of, above))):
        return with_header(table.below(first - 1), genes, ends)
    if has_header and not all(map(NUMBERED.fullmatch, filter(None, above))):
        raise which_way(table.below(first - 1))
    if not any(ends) and is_sif(body.rows[:ROWS_SEEN], genes):
        return sif_edges(body)
    return without_header(body, genes, ends)
