"""The truth tables of each rule class, for up to WIDEST_TABULATED regulators."""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from satgrn.model import Flags, Form, Ints

WIDEST_OF_ANY_FORM = 4


class Tabulated(NamedTuple):
    """One row for each table that depends on all of its regulators, in the order of their strings."""

    outputs: NDArray[np.float64]
    """Table x row, 0 or 1."""
    forms: Ints
    rises: Flags
    """Table x regulator: whether the output rises with that regulator somewhere."""
    falls: Flags

    def table(self, index: int) -> str:
        return bytes(self.outputs[index].astype(np.uint8) + ord("0")).decode()


@cache
def tabulated(size: int, form: Form) -> Tabulated:
    """The tables of this form or a narrower one. OTHER goes up to WIDEST_OF_ANY_FORM regulators."""
    if form == Form.OTHER:
        codes = np.arange(1 << (1 << size), dtype=np.int64)
    else:
        codes = _nested(size) if form == Form.NESTED else _unate(size)
    outputs = _outputs(codes, size)
    slopes = [np.diff(outputs, axis=1 + at).reshape(len(codes), -1) for at in range(size)]
    rises, falls = (
        np.array([(slope == way).any(axis=1) for slope in slopes], dtype=bool).reshape(size, len(codes)).T
        for way in (1, -1)
    )
    forms = np.where(
        np.isin(codes, _nested(size), assume_unique=True),
        Form.NESTED,
        Form.UNATE + (rises & falls).any(axis=1),
    )
    real = (rises | falls).all(axis=1)
    return Tabulated(
        outputs.reshape(len(codes), -1)[real].astype(float),
        forms[real],
        rises[real].copy(),
        falls[real].copy(),
    )


def _outputs(codes: Ints, size: int) -> NDArray[np.int8]:
    """Tables from their numbers, with an axis for each regulator."""
    bits = codes[:, None] >> np.arange(1 << size)[::-1] & 1
    return bits.astype(np.int8).reshape(len(codes), *(2,) * size)


def _codes(outputs: NDArray[np.int8]) -> Ints:
    rows = outputs.reshape(len(outputs), -1)
    codes: Ints = np.sort(rows @ (1 << np.arange(rows.shape[1])[::-1]))
    return codes[np.diff(codes, prepend=-1) > 0]


@cache
def _nested(size: int) -> Ints:
    if size == 0:
        return np.arange(2)
    rest = _outputs(_nested(size - 1), size - 1)
    pairs = [pair for flat in (rest * 0, rest * 0 + 1) for pair in ((flat, rest), (rest, flat))]
    return _codes(np.concatenate([np.stack(pair, axis=1 + at) for pair in pairs for at in range(size)]))


def _unate(size: int) -> Ints:
    monotone = np.arange(2)
    for done in range(size):
        low, high = np.nonzero(monotone[:, None] & ~monotone == 0)
        monotone = monotone[low] << (1 << done) | monotone[high]
    outputs = _outputs(monotone, size)
    for at in range(size):
        outputs = np.concatenate([outputs, np.flip(outputs, axis=1 + at)])
    return _codes(outputs)
