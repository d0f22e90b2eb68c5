"""From measurements to 0 and 1, one threshold a gene."""

import math
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, get_args

import numpy as np

from satgrn.errors import InputError
from satgrn.model import MISSING, Dataset, Flags, Floats, States
from satgrn.model.scale import Scale
from satgrn.text import option

Method = Literal["otsu", "2-means", "median"]

CLEAR = 0.8
"""The best cut explains 0.64 of the variance of one normal population, and 0.75 of a uniform one."""
FLAT = 0.1
ENOUGH_FOR_OUTLIERS, MOST_OUTLIERS = 12, 3


@dataclass(frozen=True)
class Binarizer:
    """Each field is the command-line option of the same name; `method` is --binarize."""

    method: Method | None = None
    threshold: float | None = None
    margin: float = 0
    min_range: float = 0

    def __post_init__(self) -> None:
        if self.method not in (None, *get_args(Method)):
            raise InputError(f"{option('binarize')} is otsu, 2-means or median, not {self.method!r}.")
        if self.threshold is not None and (self.method or not math.isfinite(self.threshold)):
            raise InputError(
                f"{option('threshold')} takes a finite number, and replaces {option('binarize')}. "
                "Give one of the two."
            )
        if not 0 <= self.margin < 0.5:
            raise InputError(
                f"{option('margin')} is a share of a gene's range, from 0 to below 0.5, not {self.margin}."
            )
        if not self.min_range >= 0:
            raise InputError(f"{option('min_range')} must be 0 or more, not {self.min_range}.")

    @property
    def asked(self) -> bool:
        return self.method is not None or self.threshold is not None

    @property
    def given(self) -> list[str]:
        """The options that differ from their defaults."""
        given = {"binarize": self.method, "margin": self.margin, "min_range": self.min_range}
        return [name for name, value in given.items() if value] + ["threshold"] * (self.threshold is not None)

    def __str__(self) -> str:
        if self.threshold is not None:
            return f"at {self.threshold:g}"
        return {"2-means": "per gene by 2-means", "median": "at each gene's median"}.get(
            self.method or "", "per gene by Otsu's threshold"
        )

    def apply(self, levels: Floats, scale: Scale, genes: Sequence[str]) -> tuple[States, Floats, Floats]:
        """The states, the levels and the thresholds. A gene under `min_range` has one level throughout.

        `threshold` and `min_range` are in the file's unit, and all else is on the `scale`.
        """
        known = ~np.isnan(levels)
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
            binary = ((levels == 0) | (levels == 1) | ~known).all(axis=0)
            if scale.kind != "linear":
                binary &= [gene in scale.binary for gene in genes]
            if self.min_range:
                ends = scale.values(np.array([np.fmin.reduce(levels), np.fmax.reduce(levels)]), genes)
                flat = (
                    np.round(spread(ends), 9) < self.min_range
                    if scale.kind == "log"
                    else spread(ends) < self.min_range
                )
                levels = np.where(known & flat, np.nanmean(levels, axis=0), levels)
            if self.threshold is not None:
                thresholds = scale.levels(np.full(len(genes), float(self.threshold)), genes)
            else:
                thresholds = np.where(
                    binary, 0.5, _median(levels) if self.method == "median" else _robust_otsu(levels)
                )
        states = states_at(levels, thresholds)
        states[np.abs(levels - thresholds) < self.margin * spread(levels)] = MISSING
        return states, levels, thresholds


def states_at(levels: Floats, thresholds: Floats) -> States:
    """A gene is on where it lies above its threshold."""
    return np.where(np.isnan(levels), MISSING, levels > thresholds).astype(np.int8)


def spread(levels: Floats) -> Floats:
    return np.asarray(np.nan_to_num(np.fmax.reduce(levels) - np.fmin.reduce(levels)))


def _median(levels: Floats) -> Floats:
    """Where the median is the highest value, the cut goes just below it, so that the gene still changes."""
    median, top = np.nanmedian(levels, axis=0), np.fmax.reduce(levels)
    below = np.fmax.reduce(np.where(levels < top, levels, np.nan))
    return np.where((median == top) & ~np.isnan(below), (below + top) / 2, median)


def _robust_otsu(levels: Floats) -> Floats:
    """Otsu's cut, found again without a reading that stands alone if the others show a pattern of their own.

    If they are mere noise, the lone reading is all that the gene does, and a cut among them would be chance.
    """
    cuts = _otsu(levels)
    genes = np.flatnonzero((~np.isnan(levels)).sum(axis=0) >= ENOUGH_FOR_OUTLIERS)
    rest, trial = levels[:, genes], cuts[genes]
    for _ in range(MOST_OUTLIERS):
        lone = _outliers(rest, trial)
        again = lone.any(axis=0)
        if not again.any():
            break
        genes, rest = genes[again], np.where(lone, np.nan, rest)[:, again]
        trial = _otsu(rest)
        better = _has_pattern(rest, trial)
        cuts[genes[better]] = trial[better]
    return cuts


def _outliers(levels: Floats, cuts: Floats) -> Flags:
    """The readings that are alone on their side of the cut, or further from the rest than those spread."""
    lone = np.zeros(levels.shape, dtype=bool)
    for signed, side in ((levels, levels > cuts), (-levels, levels <= cuts)):
        top = signed == np.fmax.reduce(signed)
        others = np.where(top, np.nan, signed)
        far = np.fmax.reduce(signed) - np.fmax.reduce(others) > spread(others)
        lone |= top & (top.sum(axis=0) == 1) & (far | (side.sum(axis=0) == 1))
    return lone


def _has_pattern(levels: Floats, cuts: Floats) -> Flags:
    """Whether two levels are clearer, or neighbouring samples more alike, than noise readily gives."""
    root = np.sqrt((~np.isnan(levels)).sum(axis=0))
    centred = levels - np.nanmean(levels, axis=0)
    autocorrelation = np.nansum(centred[1:] * centred[:-1], axis=0) / np.nansum(centred**2, axis=0)
    split = np.minimum((levels > cuts).sum(axis=0), (levels <= cuts).sum(axis=0)) > 1
    return np.asarray(
        split & ((_two_levels(levels, cuts)[2] > 0.64 + 0.85 / root) | (autocorrelation > 1.8 / root))
    )


def _two_levels(levels: Floats, cuts: Floats) -> tuple[Floats, Floats, Floats]:
    """The means below and above the cut, and the share of the variance that lies between them."""
    low, high = (
        np.nanmean(np.where(side, levels, np.nan), axis=0) for side in (levels <= cuts, levels > cuts)
    )
    on = (levels > cuts).sum(axis=0) / (~np.isnan(levels)).sum(axis=0)
    return low, high, on * (1 - on) * (high - low) ** 2 / np.nanvar(levels, axis=0)


def _otsu(levels: Floats) -> Floats:
    """The cut with the most variance between the two levels, which is also the exact 2-means optimum."""
    if len(levels) == 1:
        return np.array(levels[0])
    ordered = np.sort(levels, axis=0)
    total = (~np.isnan(levels)).sum(axis=0)
    low = np.arange(1, len(levels))[:, None]
    scaled = (ordered - np.nanmean(levels, axis=0)) / spread(levels)
    between = np.cumsum(scaled, axis=0)[:-1] ** 2 / (low * (total - low))
    between = np.where(ordered[:-1] < ordered[1:], between, -1)
    # Of cuts that differ only by rounding, take the lowest, whatever the values' unit.
    best = (between >= between.max(axis=0) * (1 - 1e-9)).argmax(axis=0)
    genes = np.arange(levels.shape[1])
    below, above = ordered[best, genes], ordered[best + 1, genes]
    middle = (below + above) / 2
    return np.asarray(np.where(middle < above, middle, below))


class GeneLevels(NamedTuple):
    """One value a gene. `clarity` is the share of its variance that lies between its two levels."""

    low: Floats
    high: Floats
    clarity: Floats
    unclear: Flags


def gene_levels(data: Dataset) -> GeneLevels:
    """The mean level of each gene when off and when on, and how clearly the two differ."""
    levels = np.concatenate(
        [
            np.where(each.states == MISSING, np.nan, each.states) if each.levels is None else each.levels
            for each in data.series
        ]
    )
    cuts = np.asarray(0.5) if data.thresholds is None else data.thresholds
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        low, high, clarity = _two_levels(levels, cuts)
    # A few readings of a flat gene often fall into two groups by chance, so their distance counts too.
    widths = spread(levels)
    # np.quantile gives the same, but importing its masked arrays takes longer than reading a small table.
    upper_quartile = np.interp(0.75, np.linspace(0, 1, len(widths)), np.sort(widths))
    flat = (widths < FLAT * upper_quartile) & (high - low < 2 * FLAT * np.maximum(np.abs(high), 1))
    return GeneLevels(low, high, clarity, (clarity < CLEAR) | flat)
