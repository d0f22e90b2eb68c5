"""Telling binary data from continuous data, and both from binary data with a slip in it."""

import numpy as np

from satgrn.errors import InputError
from satgrn.io.grid import Grid
from satgrn.model import Floats
from satgrn.text import option

FEW = 0.1


def stray(values: Floats) -> tuple[int, int] | None:
    """The row and column of the first odd value, if the rest of the table is binary."""
    ones = values == 1
    odd = ~ones & (values != 0) & ~np.isnan(values)
    # A continuous gene may stand among binary ones. Zeros tell little, since counts are full of them.
    measured = (odd & (values != np.round(values))).sum(axis=0) > np.maximum(1, ones.sum(axis=0))
    odd[:, measured] = False
    others, on = int(odd.sum()), int(ones[:, ~measured].sum())
    if not others or 2 * measured.sum() >= len(measured):
        return None
    kinds, off = len(np.unique(values[odd])), int((values[:, ~measured] == 0).sum())
    allowed = on + off if kinds == 1 and on and off else on if kinds <= 2 and off else FEW * on
    if others > max(1, allowed):
        return None
    row, column = np.argwhere(odd)[0]
    return int(row), int(column)


def all_binary(values: Floats) -> bool:
    return bool(((values == 0) | (values == 1) | np.isnan(values)).all())


def is_binary(values: Floats, cells: Grid, continuous: bool) -> bool:
    """Whether all values are 0, 1 or unknown. A slip is an error, unless they are said to be `continuous`."""
    if not continuous and (found := stray(values)):
        row, column = found
        raise InputError(
            f"{cells.place(row, column)}: {cells.columns[column][row]!r} stands among values of 0 and 1. "
            f"Correct it, leave it empty if it is unknown, or give {option('binarize', 'otsu')} if the "
            "values are measurements."
        )
    return all_binary(values)
