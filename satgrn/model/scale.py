"""How the values in a file became levels, on which more is higher and equal steps count alike."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from satgrn.model.arrays import Floats


@dataclass(frozen=True)
class Scale:
    """A level is the value, log2(value + `offset`) under `log`, or minus the value under `ct`.

    A value too low to measure, given as minus infinity, gets the level `floor`. The genes in `binary`
    came as 0 and 1, and stay so.
    """

    kind: Literal["linear", "log", "ct"] = "linear"
    offset: float = 0
    floor: float = -math.inf
    binary: frozenset[str] = frozenset()

    def levels(self, values: Floats, genes: Sequence[str]) -> Floats:
        """The last axis runs over the `genes`."""
        levels = values
        if self.kind == "log":
            with np.errstate(divide="ignore"):
                levels = self._sparing(values, np.log2(np.maximum(values + self.offset, 0)), genes)
        elif self.kind == "ct":
            levels = self._sparing(values, np.where(np.isneginf(values), values, -values), genes)
        return np.where(np.isneginf(levels), self.floor, levels)

    def values(self, levels: Floats, genes: Sequence[str]) -> Floats:
        """Levels in the file's own unit."""
        if self.kind == "linear":
            return levels
        return self._sparing(levels, np.exp2(levels) - self.offset if self.kind == "log" else -levels, genes)

    def _sparing(self, before: Floats, after: Floats, genes: Sequence[str]) -> Floats:
        return np.where([gene in self.binary for gene in genes], before, after) if self.binary else after
