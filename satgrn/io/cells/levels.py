"""The values of some genes in some cells, on a scale on which cells can be compared."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from satgrn.errors import InputError
from satgrn.io.cells.matrix import Matrix
from satgrn.io.series.depth import FEWEST_FOR_DEPTH, LARGEST_PANEL, STEADIER
from satgrn.io.series.scale import ScaleOption
from satgrn.io.series.stated import naming
from satgrn.model import Floats, Ints
from satgrn.text import counted, option

WIDE = 50
"""A largest value past which levels cannot be logarithms."""
BALANCED = 3
"""Values are centred if neither the positive nor the negative ones add up to this many times the others."""
NO_EXPRESSION = re.compile("unspliced|ambiguous|^M[su]$|variance")
"""These layers, which RNA velocity adds, hold something else than the genes' expression."""


class Survey(NamedTuple):
    """One pass over a matrix: each cell's total, and the sum of the `negative` values, without their sign."""

    totals: Floats
    whole: bool
    low: float
    high: float
    negative: float
    empty: int

    @classmethod
    def of(cls, matrix: Matrix) -> "Survey":
        found = cls(np.zeros(matrix.values.shape[0]), True, 0, 0, 0, 0)
        for cells, _, values in matrix.entries():
            known = np.isfinite(values)
            values = np.where(known, values, 0)
            low = float(values.min(initial=0))
            found = cls(
                totals=found.totals + np.bincount(cells, values, len(found.totals)),
                whole=found.whole and bool((values == np.rint(values)).all()),
                low=min(found.low, low),
                high=max(found.high, float(values.max(initial=0))),
                negative=found.negative - (float(np.minimum(values, 0).sum()) if low else 0),
                empty=found.empty + int((~known).sum()),
            )
        return found

    @property
    def centred(self) -> bool:
        """Whether the values lie around 0, as they do once each gene is scaled."""
        positive = float(self.totals.sum()) + self.negative
        return self.negative * BALANCED > positive > self.negative / BALANCED


@dataclass(frozen=True, eq=False)
class Levels:
    """Each cell's values are divided by its `sizes`, and then `logged`. `text` says so."""

    matrix: Matrix
    sizes: Floats
    text: str
    logged: bool = False
    binary: bool = False
    counts: bool = False

    @classmethod
    def of(cls, matrix: Matrix, scale: ScaleOption, notes: list[str]) -> "Levels":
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
            sizes = _library_sizes(matrix, survey.totals)
            if sizes is None:
                text = "counts, logged, of a panel whose total is no library size"
                return cls(matrix, same, text, logged=True, counts=True)
            return cls(
                matrix, sizes, "counts, normalised for library size and logged", logged=True, counts=True
            )
        if scale == "log" or (scale == "auto" and survey.low == 0 and survey.high > WIDE):
            return cls(matrix, same, "levels, logged", logged=True)
        return cls(matrix, same, "levels, taken as normalised")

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


def _library_sizes(matrix: Matrix, totals: Floats) -> Floats | None:
    """Give each cell's total beside the usual one, or None if that is no measure of its depth."""
    genes = len(matrix.genes)
    if genes < FEWEST_FOR_DEPTH or (genes <= LARGEST_PANEL and _has_steadier_gene(matrix, totals)):
        return None
    return np.where(totals > 0, totals / np.median(totals[totals > 0]), 1)


def _has_steadier_gene(matrix: Matrix, totals: Floats) -> bool:
    """Whether some gene varies far less than the total. Depth would move every gene as much as the total."""
    sums = np.zeros(len(matrix.genes))
    squares = np.zeros(len(matrix.genes))
    for _, genes, values in matrix.entries():
        values = np.where(np.isfinite(values), values, 0).astype(float)
        sums += np.bincount(genes, values, len(sums))
        squares += np.bincount(genes, values**2, len(sums))
    seen = sums > 0
    relative_variances = len(totals) * squares[seen] / sums[seen] ** 2 - 1
    return bool(STEADIER * relative_variances.min() < totals.var() / totals.mean() ** 2)
