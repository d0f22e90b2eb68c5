"""The expression matrix of an AnnData, in memory or in a file."""

import os
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace
from typing import Any

from satgrn.errors import InputError
from satgrn.io.cells.matrix import Matrix
from satgrn.io.files import extension, opened
from satgrn.io.names import keyword
from satgrn.text import option, some

SYMBOLS = ("genesymbol", "genesymbols", "symbol", "featurename", "genename", "genenames", "geneshortname")
"""The columns of `var` with the symbols that stand beside the genes' identifiers."""
NAMES = (*SYMBOLS, "features", "index", "gene", "genes", "name", "geneids", "geneid")
"""The columns of `var` that keep the names where a conversion, such as Seurat's, has numbered the genes."""


def require_anndata(job: str) -> Any:
    try:
        import anndata
    except ImportError:
        raise InputError(f'{job} needs anndata. In a clone of satgrn, run: pip install ".[cells]"') from None
    return anndata


@contextmanager
def annotated_matrix(source: Any, layer: str | None) -> Iterator[Matrix]:
    """Open an AnnData or its file, and give the matrix X or a `layer`."""
    if not isinstance(source, str | os.PathLike):
        yield _matrix("the AnnData", source, layer)
        return
    name = os.fspath(source)
    with ExitStack() as files:
        try:
            # anndata warns of old forms, which it reads all the same.
            with warnings.catch_warnings(action="ignore"):
                matrix = _matrix(name, _opened(name, files), layer)
        except InputError:
            raise
        except Exception as error:
            # anndata, h5py and zarr share no class of error.
            kind = "a .zarr store" if extension(name) == ".zarr" else "an .h5ad file"
            raise InputError(f"{name} is not {kind} that anndata can read: {error}") from None
        yield matrix


def _opened(name: str, files: ExitStack) -> Any:
    """Open a file with anndata, and leave as much of it on the disk as its form allows."""
    anndata = require_anndata(f"Reading {name}")
    if extension(name) == ".zarr":
        return anndata.read_zarr(name)
    import h5py

    file = files.enter_context(h5py.File(files.enter_context(opened(name))))
    if "encoding-type" not in file.attrs:
        old = anndata.read_h5ad(name, backed="r")
        files.callback(old.file.close)
        return old

    # Backed mode would load every layer, and the graphs of neighbours too.
    def lazy(stored: Any) -> Any:
        return anndata.io.sparse_dataset(stored) if isinstance(stored, h5py.Group) else stored

    raw = None
    if "raw/X" in file:
        raw = SimpleNamespace(X=lazy(file["raw/X"]), var=anndata.io.read_elem(file["raw/var"]))
    return SimpleNamespace(
        X=lazy(file.get("X")),
        layers={key: lazy(stored) for key, stored in file.get("layers", {}).items()},
        raw=raw,
        obs=anndata.io.read_elem(file["obs"]),
        var=anndata.io.read_elem(file["var"]),
    )


def _matrix(name: str, cells: Any, layer: str | None) -> Matrix:
    layers = {key: cells.layers[key] for key in cells.layers if key is not None}
    is_raw = layer == "raw" and "raw" not in layers
    if cells.raw is not None:
        layers.setdefault("raw", cells.raw.X)
    values = layers.get(layer) if layer else cells.X
    if values is None:
        fault = f"has no layer {layer!r}" if layer else "has no matrix X"
        offered = some([*layers]) or "nothing, in this file"
        raise InputError(f"{name} {fault}. {option('layer')} takes: {offered}.")
    if 0 in values.shape:
        raise InputError(f"{name} holds no cell, or no gene.")
    var = cells.raw.var if is_raw else cells.var
    genes = _gene_names(var)
    if _are_numbered(genes) and len(var) == len(cells.var):
        genes = _gene_names(cells.var)
    layers.pop(layer, None)
    return Matrix(
        name, list(map(str, cells.obs.index)), genes, values, cells.obs, _column(var, SYMBOLS), layers
    )


def _are_numbered(genes: list[str]) -> bool:
    return all(gene == str(at) for at, gene in enumerate(genes))


def _gene_names(var: Any) -> list[str]:
    genes = list(map(str, var.index))
    return (_column(var, NAMES) or genes) if _are_numbered(genes) else genes


def _column(var: Any, headers: tuple[str, ...]) -> list[str]:
    """Read the first of these columns that `var` has. A gene with no name there keeps its own."""
    columns = {keyword(str(column)): column for column in var.columns}
    for header in headers:
        if header in columns:
            pairs = zip(var[columns[header]], var.index, strict=True)
            return [name if isinstance(name, str) and name else str(gene) for name, gene in pairs]
    return []
