"""An expression matrix that is read a block at a time, so that a sparse one is never made dense."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from satgrn.errors import InputError
from satgrn.io.grid import grid_of
from satgrn.io.names import from_cell, r_key
from satgrn.io.table import TableSource, read_table
from satgrn.io.titles import below_titles
from satgrn.io.values import Decimal, is_text, numbers
from satgrn.model import Ints

VALUES_AT_ONCE = 4_000_000
SPARSER = 8
"""A block of a sparse matrix covers so many times more, since most of its values are 0."""


class Block(NamedTuple):
    """The sparse `values` of some `cells` and `genes`. So many were `empty`, and are given as 0."""

    cells: slice
    genes: slice
    values: Any
    empty: int


@dataclass(frozen=True)
class Matrix:
    """`values` is cell x gene, and can be sliced.

    An AnnData also has `obs`, perhaps `symbols` as other names of the genes, and its other `layers`.
    """

    name: str
    cells: Sequence[str]
    genes: Sequence[str]
    values: Any
    obs: Any = None
    symbols: Sequence[str] = ()
    layers: Mapping[str, Any] = field(default_factory=dict)

    def blocks(self) -> Iterator[Block]:
        """Yield the matrix in parts, each of some cells or of some genes, as it is stored."""
        from scipy.sparse import csc_array, csr_array

        stored = self.values
        form = getattr(stored, "format", "dense")
        if form not in ("dense", "csr", "csc"):
            stored = stored.tocsr()
        by_gene = form == "csc"
        lines, width = stored.shape[::-1] if by_gene else stored.shape
        step = 1 + VALUES_AT_ONCE * (1 if form == "dense" else SPARSER) // width
        for first in range(0, lines, step):
            some = slice(first, min(first + step, lines))
            part = stored[:, some] if by_gene else stored[some]
            if form == "dense":
                part = np.asarray(part, np.float32)
            values = (csc_array(part).tocsr() if by_gene else csr_array(part)).astype(np.float32, copy=False)
            known = np.isfinite(values.data)
            if not known.all():
                values.data = np.where(known, values.data, 0)
            cells, genes = (slice(0, width), some) if by_gene else (some, slice(0, width))
            yield Block(cells, genes, values, len(known) - int(np.count_nonzero(known)))

    def taken(self, cells: Ints, genes: Ints) -> Any:
        """Return a sparse cell x gene array of these."""
        from scipy.sparse import hstack, vstack

        order = np.sort(genes)
        parts = []
        for block in self.blocks():
            first, last = np.searchsorted(order, [block.genes.start, block.genes.stop])
            parts.append(block.values[:, order[first:last] - block.genes.start])
        by_gene = getattr(self.values, "format", "dense") == "csc"
        whole = (hstack if by_gene else vstack)(parts, format="csr")
        del parts
        return whole[cells][:, np.searchsorted(order, genes)]


def text_matrix(
    source: TableSource, cells: Collection[str], count: int, sheet: str | None, decimal: Decimal | None
) -> Matrix:
    """Read a table. The keys of the `cells`, or else their `count`, show which way round it lies."""
    grid = grid_of(below_titles(read_table(source, sheet)))
    if len(grid.columns) < 2:
        raise InputError(
            f"{grid.name} is no expression matrix: it needs names, and a column of values for each."
        )
    texts = [at for at, column in enumerate(grid.columns) if is_text(column)]
    names = texts[0] if texts else 0
    if r_key(grid.header[names]) in cells:
        raise InputError(f"{grid.name} gives its genes no names. Add a first column of them.")
    measured = grid.without([names, *texts])
    across = list(map(from_cell, measured.header))
    down = list(map(from_cell, grid.columns[names]))
    values = numbers(measured, decimal)

    def claim(edge: list[str]) -> tuple[int, bool, int]:
        return sum(r_key(name) in cells for name in edge), len(edge) == count, len(edge)

    if claim(across) > claim(down):
        return Matrix(grid.name, across, down, values.T)
    return Matrix(grid.name, down, across, values)
