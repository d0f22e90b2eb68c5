"""Formats of measurements that are not read, each with the way to convert it."""

import os
from pathlib import Path

from satgrn.errors import InputError
from satgrn.io.files import extension

TO_H5AD = "Convert it in Python with %s.write_h5ad('cells.h5ad')."
FROM_R = "In R, save its matrix and its table of cells or samples with write.csv."
FORMATS = {
    ".h5": (
        "an HDF5 file, such as 10x Genomics' Cell Ranger writes",
        TO_H5AD % "scanpy.read_10x_h5({path!r})" + " If it holds an AnnData, name it .h5ad.",
    ),
    ".mtx": (
        "a Matrix Market file, as in 10x Genomics' folders",
        TO_H5AD % "scanpy.read_10x_mtx({folder!r})",
    ),
    ".loom": ("a Loom file", TO_H5AD % "anndata.io.read_loom({path!r})"),
    ".h5mu": ("a MuData file", TO_H5AD % "mudata.read_h5mu({path!r})['rna']"),
    ".h5seurat": ("a Seurat file", "Convert it in R with SeuratDisk::Convert({path!r}, dest = 'h5ad')."),
    ".rds": ("an R object, such as Seurat's", FROM_R),
    ".rdata": ("an R workspace", FROM_R),
    ".rda": ("an R workspace", FROM_R),
    ".parquet": (
        "a Parquet table",
        "Convert it in Python with pandas.read_parquet({path!r}).to_csv('data.csv').",
    ),
}
"""By extension: what the file is, and how to convert it."""


def check_format(source: object) -> None:
    """Refuse a path in one of the FORMATS, or a folder that holds a Matrix Market file."""
    if not isinstance(source, str | os.PathLike) or not os.path.exists(source):
        return
    path = Path(source)
    kind = extension(path)
    if path.is_dir() and any(path.glob("*.mtx*")):
        what = "a folder of Matrix Market files, as 10x Genomics' Cell Ranger writes it"
        remedy = FORMATS[".mtx"][1].format(folder=str(path))
    elif kind in FORMATS:
        what = FORMATS[kind][0]
        remedy = FORMATS[kind][1].format(path=str(path), folder=str(path.parent))
    elif kind == ".h5ad" and path.suffix.lower() == ".gz":
        what = "a gzipped .h5ad file"
        remedy = "Unpack it with gunzip."
    else:
        return
    raise InputError(f"{path} is {what}, which satgrn does not read. {remedy}")
