"""The values of some genes in some cells, on a scale on which cells can be compared."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from satgrn.errors import InputError
from satgrn.io.cells.matrix import Matrix
from satgrn.io.series.depth import FEWEST_FOR_DEPTH, LARGEST_PANEL, STEADIER
from satgrn.io.series.scale import ScaleOption
from satgrn.io.series.stated import naming
from satgrn.model import Floats, Ints
from satgrn.text import counted, option

WIDE = 50
"""Logarithms stay below this, but for a few strays."""
BALANCED = 3
"""Values are centred if neither the positive nor the negative ones add up to this many times the others."""
NO_EXPRESSION = re.compile("unspliced|ambiguous|^M[su]$|variance")
"""These layers, which RNA velocity adds, hold something else than the genes' expression."""


class Survey(NamedTuple):
    """One pass over a matrix: each cell's total, and the sum of the `negative` values, without their sign.

    So many values are `detected`, which is not 0. Cut off at WIDE, they have this `sum`, and this sum of
    `squares`.
    """

    totals: Floats
    whole: bool
    low: float
    high: float
    negative: float
    empty: int
    detected: int
    sum: float
    squares: float

    @classmethod
    def of(cls, matrix: Matrix) -> "Survey":
        found = cls(np.zeros(matrix.values.shape[0]), True, 0, 0, 0, 0, 0, 0, 0)
        for block in matrix.blocks():
            values = block.values.data
            low = float(values.min(initial=0))
            cut = np.minimum(values, WIDE)
            found.totals[block.cells] += block.values.sum(axis=1)
            found = found._replace(
                whole=found.whole and bool((values == np.rint(values)).all()),
                low=min(found.low, low),
                high=max(found.high, float(values.max(initial=0))),
                negative=found.negative - (float(np.minimum(values, 0).sum()) if low else 0),
                empty=found.empty + block.empty,
                detected=found.detected + int(np.count_nonzero(values)),
                sum=found.sum + float(cut.sum()),
                squares=found.squares + float(cut @ cut),
            )
        return found

    @property
    def unlogged(self) -> bool:
        """Whether the values are too high or too skewed for logarithms. A few strays do not make them so."""
        mean = self.sum / self.detected
        skewed = self.squares / self.detected > 2 * mean**2
        return self.low == 0 and self.high > WIDE and bool(mean > WIDE / 2 or skewed)

    @property
    def centred(self) -> bool:
        """Whether the values lie around 0, as they do once each gene is scaled."""
        positive = float(self.totals.sum()) + self.negative
        return self.negative * BALANCED > positive > self.negative / BALANCED


@dataclass(frozen=True, eq=False)
class Levels:
    """Each cell's values are divided by its `sizes`, and then `logged`. `text` says so.

    A cell of size 1 has the `usual_total` of counts, where that is known.
    """

    matrix: Matrix
    sizes: Floats
    text: str
    logged: bool = False
    binary: bool = False
    counts: bool = False
    usual_total: float = 1

    @classmethod
    def of(
        cls, matrix: Matrix, scale: ScaleOption, notes: list[str], depths: Floats | None = None
    ) -> "Levels":
        """`depths` are the cells' totals over all genes, where the matrix may have only some."""
        survey = Survey.of(matrix)
        if survey.low == survey.high:
            raise InputError(f"{matrix.name} holds no value but 0.")
        if scale == "ct" or (scale == "log" and survey.low < 0):
            raise InputError(
                f"{option('scale', scale)} does not suit these cells. "
                "Give counts, or levels that rise with expression."
            )
        if survey.empty:
            notes.append(f"Read {counted(survey.empty, 'empty value')} in {matrix.name} as not detected.")
        same = np.ones(len(survey.totals))
        if survey.centred and scale != "linear":
            raise _scaled_error(matrix)
        if survey.whole and (survey.low, survey.high) == (0, 1):
            return cls(matrix, same, "already binary", binary=True)
        if survey.whole and survey.low == 0 and scale != "linear":
            return cls._of_counts(matrix, _depths(matrix, survey.totals) if depths is None else depths)
        if scale == "log" or (scale == "auto" and survey.unlogged):
            return cls(matrix, same, "levels, logged", logged=True)
        return cls(matrix, same, "levels, taken as normalised")

    @classmethod
    def _of_counts(cls, matrix: Matrix, depths: Floats | None) -> "Levels":
        if depths is None:
            text = "counts, logged, of a panel whose total is no library size"
            return cls(matrix, np.ones(len(matrix.cells)), text, logged=True, counts=True)
        usual = float(np.median(depths[depths > 0]))
        text = "counts, normalised for library size and logged"
        return cls(matrix, np.where(depths > 0, depths / usual, 1), text, True, False, True, usual)

    def spread(self, parts: Sequence[Ints]) -> Floats:
        """Return each gene's sum of squares between groups of cells, beyond what their noise gives."""
        from scipy.sparse import csc_array

        cells, genes = self.matrix.values.shape
        groups = np.full(cells, -1)
        for at, own in enumerate(parts):
            groups[own] = at
        used = np.flatnonzero(groups >= 0)
        members = csc_array((np.ones(len(used), np.float32), (groups[used], used)), (len(parts), cells))
        sums = np.zeros((len(parts), genes))
        squares = np.zeros(genes)
        for block in self.matrix.blocks():
            values = self.scaled(block.values, block.cells)
            sums[:, block.genes] += (members[:, block.cells].tocsr() @ values).toarray()
            values.data = values.data**2
            squares[block.genes] += (groups[block.cells] >= 0).astype(np.float32) @ values
        sizes = np.bincount(groups[used], minlength=len(parts))
        explained = (sums**2 / np.maximum(sizes, 1)[:, None]).sum(axis=0)
        count = np.count_nonzero(sizes)
        noise = (squares - explained) / max(len(used) - count, 1)
        return np.asarray(explained - sums.sum(axis=0) ** 2 / len(used) - (count - 1) * noise)

    def scaled(self, values: Any, cells: Ints | slice) -> Any:
        """Put the sparse cell x gene `values` of these cells on the scale."""
        levels = values.data / self.sizes[cells].astype(np.float32).repeat(np.diff(values.indptr))
        if self.logged:
            np.log1p(levels, out=levels)
        return type(values)((levels, values.indices, values.indptr), values.shape)


def _scaled_error(matrix: Matrix) -> InputError:
    fault = (
        f"{matrix.name} holds scaled values: they lie around 0, as after scanpy's scale or Seurat's "
        "ScaleData, and no longer show where a gene is off."
    )
    for layer, values in matrix.layers.items():
        survey = Survey.of(replace(matrix, values=values))
        if survey.low == 0 < survey.high and not NO_EXPRESSION.search(layer):
            return InputError(f"{fault} Take the values from before that step with {naming('layer', layer)}.")
    return InputError(
        f"{fault} Give the counts or the normalised values. If these were never scaled, as log ratios are "
        f"not, give {option('scale', 'linear')}."
    )


def _depths(matrix: Matrix, totals: Floats) -> Floats | None:
    """Give each cell's total, or None if that is no measure of its depth."""
    genes = len(matrix.genes)
    if genes < FEWEST_FOR_DEPTH or (genes <= LARGEST_PANEL and _has_steadier_gene(matrix, totals)):
        return None
    return totals


def _has_steadier_gene(matrix: Matrix, totals: Floats) -> bool:
    """Whether some gene varies far less than the total. Depth would move every gene as much as the total."""
    sums = np.zeros(len(matrix.genes))
    squares = np.zeros(len(matrix.genes))
    for block in matrix.blocks():
        values = block.values.astype(float)
        sums[block.genes] += values.sum(axis=0)
        squares[block.genes] += values.power(2).sum(axis=0)
    seen = sums > 0
    relative_variances = len(totals) * squares[seen] / sums[seen] ** 2 - 1
    return bool(STEADIER * relative_variances.min() < totals.var() / totals.mean() ** 2)
