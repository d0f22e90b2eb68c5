"""Flags packed into machine words, lowest bit first."""

import numpy as np
from numpy.typing import NDArray

from satgrn.model import Flags, States

Words = NDArray[np.uint64]
ALL = ~np.uint64(0)


def pack(flags: Flags | States, multiple: int = 64) -> Words:
    """The last axis as words, padded with zeros to a `multiple` of bits."""
    padded = np.pad(flags != 0, [(0, 0)] * (flags.ndim - 1) + [(0, -flags.shape[-1] % multiple)])
    return np.ascontiguousarray(np.packbits(padded, axis=-1, bitorder="little")).view(np.uint64)


def unpack(words: Words, count: int | None = None) -> Flags:
    """The first `count` bits of the last axis."""
    return np.unpackbits(words.view(np.uint8), axis=-1, count=count, bitorder="little").view(np.bool_)
