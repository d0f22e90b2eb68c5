"""The values of some genes in some cells, on a scale on which cells can be compared."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from satgrn.errors import InputError
from satgrn.io.cells.matrix import Matrix
from satgrn.io.series.scale import ScaleOption
from satgrn.model import Floats, Ints
from satgrn.text import counted, option

WIDE = 50
"""A largest value past which levels cannot be logarithms."""


@dataclass(frozen=True, eq=False)
class Levels:
    """Each cell's values are divided by its `sizes`, and then `logged`. `text` says so."""

    matrix: Matrix
    sizes: Floats
    logged: bool
    binary: bool
    text: str

    @classmethod
    def of(cls, matrix: Matrix, scale: ScaleOption, notes: list[str]) -> "Levels":
        totals, whole, low, high, empty = np.zeros(len(matrix.cells)), True, 0.0, 0.0, 0
        for cells, _, values in matrix.entries():
            known = np.isfinite(values)
            values, empty = np.where(known, values, 0), empty + int((~known).sum())
            totals += np.bincount(cells, values, len(totals))
            whole = whole and bool((values == np.rint(values)).all())
            low, high = min(low, float(values.min(initial=0))), max(high, float(values.max(initial=0)))
        if low == high:
            raise InputError(f"{matrix.name} holds no value but 0.")
        if scale == "ct" or (scale == "log" and low < 0):
            raise InputError(
                f"{option('scale', scale)} does not suit these cells. "
                "Give counts, or levels that rise with expression."
            )
        if empty:
            notes.append(f"Read {counted(empty, 'empty value')} in {matrix.name} as not detected.")
        same = np.ones(len(totals))
        if whole and (low, high) == (0, 1):
            return cls(matrix, same, False, True, "already binary")
        if whole and low == 0 and scale != "linear":
            sizes = np.where(totals > 0, totals / np.median(totals[totals > 0]), 1)
            return cls(matrix, sizes, True, False, "counts, normalised for library size and logged")
        logged = scale == "log" or (scale == "auto" and low == 0 and high > WIDE)
        return cls(matrix, same, logged, False, "levels, logged" if logged else "levels, taken as normalised")

    def spread(self, parts: Sequence[Ints]) -> Floats:
        """Each gene's variance between groups of cells. Noise within them hardly counts."""
        groups, count, genes = np.full(len(self.matrix.cells), -1), len(parts) + 1, len(self.matrix.genes)
        for at, cells in enumerate(parts):
            groups[cells] = at
        sums = np.zeros(count * genes)
        for cells, columns, values in self.matrix.entries():
            sums += np.bincount((groups[cells] + 1) * genes + columns, self._scaled(cells, values), len(sums))
        sizes = np.bincount(groups + 1, minlength=count)[1:, None]
        means = sums.reshape(count, genes)[1:] / np.maximum(sizes, 1)
        return np.asarray((sizes * (means - (sizes * means).sum(axis=0) / sizes.sum()) ** 2).sum(axis=0))

    def taken(self, cells: Ints, genes: Ints) -> Floats:
        """Cell x gene."""
        rows, columns = np.full(len(self.matrix.cells), -1), np.full(len(self.matrix.genes), -1)
        rows[cells], columns[genes] = np.arange(len(cells)), np.arange(len(genes))
        found = np.zeros((len(cells), len(genes)))
        for own, sources, values in self.matrix.entries():
            wanted = np.flatnonzero((columns >= 0)[sources])
            wanted = wanted[rows[own[wanted]] >= 0]
            found[rows[own[wanted]], columns[sources[wanted]]] = self._scaled(own[wanted], values[wanted])
        return found

    def _scaled(self, cells: Ints, values: Floats) -> Floats:
        values = np.where(np.isfinite(values), values, 0) / self.sizes.astype(np.float32)[cells]
        return np.log1p(values) if self.logged else values
