"""Whether the values are taken as they are, logged, or turned round."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from typing import Literal

import numpy as np

from satgrn.errors import InputError
from satgrn.io.series.depth import size_factors
from satgrn.io.series.merging import stacked
from satgrn.io.series.samples import SampleTable
from satgrn.model import Flags, Floats
from satgrn.model.scale import Scale
from satgrn.text import option

ScaleOption = Literal["auto", "linear", "log", "ct"]

HIGHEST_LOG = 30
GENE_SPAN, GENES_APART, TABLE_SPAN = 50, 100, 1000
"""The ratios that call for logarithms: within a tenth of the genes, between two genes, or in the table."""
FIRST_CYCLE, MOST_CYCLES, NO_CYCLE = 5, 50, 99
LAST_CYCLE = 35
"""A gene that did not amplify is put at the last cycle, or one past the highest Ct if that is later."""


def scaled(files: Sequence[SampleTable], asked: ScaleOption) -> tuple[list[SampleTable], Scale, list[str]]:
    """The files with levels for values. All genes of all measured files decide, whichever are kept."""
    measured = [file for file in files if not file.binary]
    if not measured:
        unused = f"{option('scale')} changed nothing: the values are 0 and 1 already."
        return list(files), Scale(), [unused] * (asked != "auto")
    every = tuple(dict.fromkeys(gene for file in measured for gene in file.genes))
    table = measured[0].values if len(measured) == 1 else stacked(measured, every)[0]
    names = measured[0].genes if len(measured) == 1 else every
    bits = ((table == 0) | (table == 1) | np.isnan(table)).all(axis=0)
    binary = frozenset(compress(names, bits)) - frozenset(compress(names, ~bits))
    table = table[:, ~bits]
    known = table[np.isfinite(table)]
    kind = _evident(measured, table) if asked == "auto" else asked
    may_be_counts = asked == "auto" and kind != "ct" and known.size and known.min() >= 0
    depths = size_factors(table) if may_be_counts and known.max() > HIGHEST_LOG else None
    if depths is not None:
        kind = "log"
    if kind == "log" and (known < 0).any():
        raise InputError(
            f"{option('scale', 'log')} needs values of 0 or more, not {known.min():g}. Leave it out if they "
            "are logarithms already."
        )
    scale = Scale(kind, offset=float(kind == "log" and (known == 0).any()))
    cycles = kind == "ct" and bool((known[known != 0] >= FIRST_CYCLE).all())
    if cycles:
        known = known[_amplified(known)]
    # What is too low to measure lies one doubling below the lowest level.
    floor = float(scale.levels(np.array([known.min(), known.max()] if known.size else [1]), ()).min()) - 1
    scale = replace(scale, floor=min(floor, -LAST_CYCLE) if cycles else floor, binary=binary)
    if depths is not None:
        files = _at_one_depth(files, depths, binary)
    levelled = [file if file.binary else _levelled(file, scale, cycles) for file in files]
    return levelled, scale, [*_notes(scale, known, asked), *_depth_notes(depths)]


def _at_one_depth(files: Sequence[SampleTable], depths: Floats, binary: frozenset[str]) -> list[SampleTable]:
    """`depths` has the samples of the measured files, in order."""
    corrected = []
    for file in files:
        if not file.binary:
            own, depths = np.split(depths, [len(file.values)])
            counted = [gene not in binary for gene in file.genes]
            file = replace(file, values=np.where(counted, file.values / own[:, None], file.values))
        corrected.append(file)
    return corrected


def _depth_notes(depths: Floats | None) -> list[str]:
    if depths is None:
        return []
    return [
        f"The counts were corrected for each sample's depth, which runs from {depths.min():.2f} to "
        f"{depths.max():.2f} times the usual one. {option('scale', 'log')} leaves that out."
    ]


def _amplified(cycles: Floats) -> Flags:
    """Some instruments write 0 or 999 for a gene that did not amplify."""
    return np.asarray(~((cycles == 0) | (cycles >= NO_CYCLE)))


def _levelled(file: SampleTable, scale: Scale, cycles: bool) -> SampleTable:
    values = file.values
    if cycles:
        values = np.where(_amplified(values) | np.isin(file.genes, list(scale.binary)), values, -np.inf)
    return replace(file, values=scale.levels(values, file.genes))


def _evident(files: Sequence[SampleTable], table: Floats) -> Literal["linear", "log", "ct"]:
    said = [file.name for file in files if _holds_ct(file)]
    if said and len(said) < len(files):
        other = next(file.name for file in files if not _holds_ct(file))
        raise InputError(
            f"{said[0]} holds Ct values, and nothing says so of {other}. If all are Ct values, give "
            f"{option('scale', 'ct')}."
        )
    return "ct" if said else "log" if _spans_magnitudes(table) else "linear"


def _holds_ct(file: SampleTable) -> bool:
    """A title may speak of the Ct values that the table was worked out from."""
    if file.ct in (None, "header"):
        return bool(file.ct)
    values = file.values[(file.values != 0) & (file.values != 1) & ~np.isnan(file.values)]
    cycles = bool(((values >= FIRST_CYCLE) & (values <= MOST_CYCLES)).all())
    if file.ct == "formula" or cycles != (file.ct == "title"):
        fault = f"its {file.ct} speaks of Ct values, but its header does not"
        if file.ct == "formula":
            fault = "its title says that the values were worked out from Ct values"
        raise InputError(
            f"{file.name}: {fault}. If a low value is "
            f"high expression, give {option('scale', 'ct')}, and else {option('scale', 'linear')}."
        )
    return cycles


def _spans_magnitudes(table: Floats) -> bool:
    """Whether the values are counts or intensities, and far enough apart for logarithms to matter."""
    positive = table[table > 0]
    if (table < 0).any() or not positive.size or positive.max() <= HIGHEST_LOG:
        return False
    # Up to 100 the values may be percentages, unless most of them are small.
    if positive.max() <= 100 and np.median(positive) > positive.max() / 10:
        return False
    floored = np.where(table == 0, min(positive.min(), 1), table)
    lowest, highest = np.fmin.reduce(floored), np.fmax.reduce(floored)
    return bool(
        np.mean(highest >= GENE_SPAN * lowest) >= 0.1
        or np.nanmax(highest) >= GENES_APART * np.nanmin(highest)
        or np.nanmax(highest) >= TABLE_SPAN * np.nanmin(lowest)
    )


def _notes(scale: Scale, known: Floats, asked: ScaleOption) -> list[str]:
    undo = f" {option('scale', 'linear')} takes them as they are." * (asked == "auto")
    if scale.kind == "ct":
        return [f"The values were read as Ct values: a low one is high expression.{undo}"]
    if scale.kind == "log":
        span = (
            f"run from {known.min():.3g} to {known.max():,.0f}, and " * (asked == "auto")
            if known.size
            else ""
        )
        undo = undo or f" If they are logarithms already, leave out {option('scale')}."
        return [f"The values {span}were logged, as log2({'x + 1' if scale.offset else 'x'}).{undo}"]
    if asked == "auto" and known.size and known.min() > 12 and 25 < known.max() <= 40 and (known % 1).any():
        return [f"The values lie between 12 and 40. If they are Ct values, give {option('scale', 'ct')}."]
    return []
