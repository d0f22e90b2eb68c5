"""An expression matrix that is read a block at a time, so that a sparse one is never made dense."""

import os
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from satgrn.errors import InputError
from satgrn.io.files import PathLike, opened, write_atomically
from satgrn.io.grid import filled_width, grid_of
from satgrn.io.names import from_cell, keyword
from satgrn.io.table import Table, TableSource, read_table
from satgrn.io.values import Decimal, is_text, numbers
from satgrn.model import Floats, Ints
from satgrn.text import option, some

VALUES_AT_ONCE = 4_000_000
MANGLED = str.maketrans("-: +/", ".....")
SYMBOLS = ("genesymbol", "genesymbols", "symbol", "featurename", "genename", "geneshortname")


@dataclass(frozen=True)
class Matrix:
    """`values` is cell x gene, and can be sliced. `obs` and `var` are an AnnData's tables."""

    name: str
    cells: Sequence[str]
    genes: Sequence[str]
    values: Any
    obs: Any = None
    var: Any = None

    def entries(self) -> Iterator[tuple[Ints, Ints, Floats]]:
        """The cells, genes and values that are not 0."""
        by_gene, sparse = getattr(self.values, "format", "") == "csc", hasattr(self.values, "format")
        lines, width = self.values.shape[::-1] if by_gene else self.values.shape
        step = 1 + VALUES_AT_ONCE * (8 if sparse else 1) // width
        for first in range(0, lines, step):
            block = self.values[:, first : first + step] if by_gene else self.values[first : first + step]
            if hasattr(block, "tocoo"):
                block = block.tocoo(copy=False)
                cells, genes, values = block.row, block.col, block.data
            else:
                cells, genes = np.nonzero(block := np.asarray(block))
                values = block[cells, genes]
            yield (
                cells + first * (not by_gene),
                genes + first * by_gene,
                values.astype(np.float32, copy=False),
            )

    @property
    def symbols(self) -> list[str]:
        """The genes' other names, if an AnnData has a column of them."""
        columns = (
            each for each in (() if self.var is None else self.var.columns) if keyword(str(each)) in SYMBOLS
        )
        own = next((self.var[column] for column in columns), None)
        pairs = () if own is None else zip(own, self.genes, strict=True)
        return [symbol if isinstance(symbol, str) and symbol else gene for symbol, gene in pairs]


def require_anndata(job: str) -> Any:
    try:
        import anndata
    except ImportError:
        raise InputError(f'{job} needs anndata. Install it with: pip install "satgrn[cells]"') from None
    return anndata


@contextmanager
def annotated_matrix(source: Any, layer: str | None) -> Iterator[Matrix]:
    if not isinstance(source, str | os.PathLike):
        raw = source.raw if layer == "raw" and "raw" not in source.layers else None
        _check_layer(
            "The AnnData", layer, [*source.layers, *["raw"] * (source.raw is not None)], source.X is not None
        )
        values = raw.X if raw is not None else source.layers[layer] if layer else source.X
        yield _matrix("the AnnData", values, source.obs, source.var if raw is None else raw.var)
        return
    name, anndata = os.fspath(source), require_anndata(f"Reading {source}")
    import h5py

    with opened(name) as stream:
        try:
            file = h5py.File(stream)
            layers = [*file.get("layers", ()), *["raw"] * ("raw" in file)]
            _check_layer(name, layer, layers, "X" in file)
            root = file["raw"] if layer == "raw" and "layers/raw" not in file else file
            stored = root["X"] if root is not file or not layer else file["layers"][layer]
            values = anndata.io.sparse_dataset(stored) if isinstance(stored, h5py.Group) else stored
            tables = anndata.io.read_elem(file["obs"]), anndata.io.read_elem(root["var"])
            matrix = _matrix(name, values, *tables)
        except (OSError, KeyError, AttributeError, TypeError) as error:
            raise InputError(f"{name} is not an .h5ad file that anndata can read: {error}") from None
        with file:
            yield matrix


def _check_layer(name: str, layer: str | None, layers: list[str], has_x: bool) -> None:
    if layer not in layers and (layer or not has_x):
        fault = f"has no layer {layer!r}" if layer else "has no matrix X"
        raise InputError(
            f"{name} {fault}. {option('layer')} takes: {some(layers) or 'nothing, in this file'}."
        )


def _matrix(name: str, values: Any, obs: Any, var: Any) -> Matrix:
    if 0 in values.shape:
        raise InputError(f"{name} holds no cell, or no gene.")
    if getattr(values, "format", "csr") not in ("csr", "csc"):
        values = values.tocsr()
    return Matrix(name, list(map(str, obs.index)), list(map(str, var.index)), values, obs, var)


def text_matrix(
    source: TableSource, cells: Collection[str], sheet: str | None, decimal: Decimal | None
) -> Matrix:
    """The `cells` show which way round it lies. They are as `cell_key` gives them."""
    grid = grid_of(below_titles(read_table(source, sheet)))
    if len(grid.columns) < 2:
        raise InputError(
            f"{grid.name} is no expression matrix: it needs names, and a column of values for each."
        )
    if not is_text(grid.columns[0]) and (
        named := [at for at, own in enumerate(grid.columns) if is_text(own)]
    ):
        grid = grid.only([named[0], *(at for at in range(len(grid.header)) if at != named[0])])
    if cell_key(grid.header[0]) in cells:
        raise InputError(f"{grid.name} gives its genes no names. Add a first column of them.")
    names = grid.header[1:], grid.columns[0]
    across, down = (sum(cell_key(name) in cells for name in own) for own in names)
    texts = [at for at, column in enumerate(grid.columns) if at and is_text(column)]
    values, header = numbers(grid.without([0, *texts]), decimal), grid.without([0, *texts]).header
    across_names, down_names = ([*map(from_cell, own)] for own in (header, names[1]))
    if across > down or (across == down and len(header) > len(names[1])):
        return Matrix(grid.name, across_names, down_names, values.T)
    return Matrix(grid.name, down_names, across_names, values)


def below_titles(table: Table) -> Table:
    """A title is a few words in the first column alone. R's header for one column is one word."""
    titles = takewhile(lambda row: filled_width(row) == 1 and re.search(r" |^sep=", row[0]), table.rows[:20])
    return table.below(min(len([*titles]), len(table.rows) - 1))


def cell_key(name: str) -> str:
    """The same for a name and for what R makes of it as a column's header."""
    return (name[1:] if name[:1] == "X" and name[1:2].isdigit() else name).translate(MANGLED)


def write_cells(cells: Any, path: PathLike) -> None:
    with TemporaryDirectory() as folder:
        cells.write_h5ad(draft := Path(folder, "cells.h5ad"))
        write_atomically(path, draft.read_bytes())
