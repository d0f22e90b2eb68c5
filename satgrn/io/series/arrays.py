"""Measurements that are given as arrays."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from satgrn.errors import InputError
from satgrn.io.series.samples import Label, SampleTable
from satgrn.io.series.strays import all_binary, stray
from satgrn.model import MISSING, Floats


def array_samples(arrays: Sequence[ArrayLike], genes: Sequence[str] | None, continuous: bool) -> SampleTable:
    """One time x gene array a series. NaN is unknown, and so is -1 among values of 0 and 1."""
    try:
        blocks: list[Floats] = [np.ma.filled(np.ma.asarray(each, dtype=float), np.nan) for each in arrays]
        values = np.concatenate(blocks)
    except (ValueError, TypeError):
        values = np.empty(0)
    if values.ndim != 2 or not values.size or np.isinf(values).any():
        raise InputError(
            "Each series must be a time x gene array of finite numbers, all over the same genes."
        )
    names = tuple(f"G{at + 1}" for at in range(values.shape[1])) if genes is None else tuple(map(str, genes))
    if len(names) != values.shape[1]:
        raise InputError(
            f"The array has {values.shape[1]} columns, one a gene, but {len(names)} genes are named."
        )
    labels = [
        Label(f"series {number}, row {row}", series=str(number))
        for number, block in enumerate(blocks, 1)
        for row in range(len(block))
    ]
    marked = np.where(values == MISSING, np.nan, values)
    if not continuous and all_binary(marked) and (values == 0).any():
        values = marked
    if not continuous and (found := stray(values)):
        raise InputError(
            f"The array, {labels[found[0]].place}, gene {names[found[1]]}: {values[found]:g} stands among "
            "values "
            "of 0 and 1. Correct it, or pass binarize='otsu' if the values are measurements."
        )
    return SampleTable("the array", names, values, labels, all_binary(values))
