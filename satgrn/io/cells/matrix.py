"""An expression matrix that is read a block at a time, so that a sparse one is never made dense."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from satgrn.errors import InputError
from satgrn.io.grid import grid_of
from satgrn.io.names import from_cell, r_key
from satgrn.io.table import TableSource, read_table
from satgrn.io.titles import below_titles
from satgrn.io.values import Decimal, is_text, numbers
from satgrn.model import Floats, Ints

VALUES_AT_ONCE = 4_000_000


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

    def entries(self) -> Iterator[tuple[Ints, Ints, Floats]]:
        """Yield the cells, genes and values that are not 0, a block at a time."""
        stored = self.values
        form = getattr(stored, "format", "dense")
        if form not in ("dense", "csr", "csc"):
            stored = stored.tocsr()
        by_gene = form == "csc"
        lines, width = stored.shape[::-1] if by_gene else stored.shape
        step = 1 + VALUES_AT_ONCE * (1 if form == "dense" else 8) // width
        for first in range(0, lines, step):
            block = stored[:, first : first + step] if by_gene else stored[first : first + step]
            if hasattr(block, "tocoo"):
                block = block.tocoo(copy=False)
                cells = block.row
                genes = block.col
                values = block.data
            else:
                block = np.asarray(block)
                cells, genes = np.nonzero(block)
                values = block[cells, genes]
            values = values.astype(np.float32, copy=False)
            yield (cells, genes + first, values) if by_gene else (cells + first, genes, values)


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
