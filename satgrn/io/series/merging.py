"""Repeated measurements of one gene or one time point, and several files as one table."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from satgrn.errors import InputError
from satgrn.io.limits import check_cells
from satgrn.io.names import GeneMatcher
from satgrn.io.series.samples import SampleTable
from satgrn.model import Floats
from satgrn.text import counted, option, some

Merge = Literal["mean", "median", "max", "first"]


def merge_hint() -> str:
    return f"{option('merge', 'mean')}, median, max or first"


def merged(repeats: Floats, how: Merge) -> Floats:
    """One row from several. Unknown values are passed over."""
    if not len(repeats):
        return np.full(repeats.shape[1], np.nan)
    if len(repeats) == 1:
        return np.asarray(repeats[0])
    if how == "first":
        return np.asarray(repeats[np.isnan(repeats).argmin(axis=0), np.arange(repeats.shape[1])])
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        return np.asarray(getattr(np, f"nan{how}")(repeats, axis=0))


def without_copies(files: Sequence[SampleTable]) -> list[SampleTable]:
    """A file that is given twice, under any name, is no more evidence than it is once."""
    kept: dict[object, SampleTable] = {}
    for file in files:
        labels = tuple(label[1:] for label in file.labels)
        key = (file.genes, labels, file.unlisted, file.values.tobytes() if len(files) > 1 else b"")
        if first := kept.get(key):
            same = "is given twice" if file.name == first.name else f"holds the same data as {first.name}"
            file = replace(first, notes=(*first.notes, f"{file.name} {same}, and counts once."))
        kept[key] = file
    return list(kept.values())


def with_distinct_genes(file: SampleTable, how: Merge | None, wanted: frozenset[str]) -> SampleTable:
    """The file with one column for each of its genes that is `wanted`."""
    columns: dict[str, list[int]] = {}
    for at, gene in enumerate(file.genes):
        if gene in wanted:
            columns.setdefault(gene, []).append(at)
    repeated = [gene for gene, places in columns.items() if len(places) > 1]
    values = file.values[:, [places[0] for places in columns.values()]]
    if not repeated:
        return replace(file, genes=tuple(columns), values=values)
    if how is None:
        raise InputError(
            f"{file.name} has more than one value for a gene at one time: {some(repeated)}. If they are "
            "probes "
            f"or replicates, say how to combine them with {merge_hint()}; otherwise rename them."
        )
    for at, places in enumerate(columns.values()):
        values[:, at] = merged(file.values[:, places].T, how)
    note = f"{file.name}: the repeats of {counted(len(repeated), 'gene')} were merged ({how})."
    return replace(file, genes=tuple(columns), values=values, notes=(*file.notes, note))


def with_shared_spelling(files: Sequence[SampleTable]) -> list[SampleTable]:
    """Each gene spelled as in the first file that has it."""
    known: dict[str, None] = {}
    spelled = []
    for file in files:
        own = set(file.genes)
        matcher = GeneMatcher(gene for gene in known if gene not in own)
        rivals = GeneMatcher(own - set(known))
        found = {gene: matcher.find(gene) for gene in own - set(known)} if known else {}
        renamed = {gene: match for gene, match in found.items() if match and rivals.find(match) == gene}
        spelled.append(replace(file, genes=tuple(renamed.get(gene, gene) for gene in file.genes)))
        known |= dict.fromkeys(spelled[-1].genes)
    return spelled


def stacked(files: Sequence[SampleTable], genes: Sequence[str]) -> tuple[Floats, list[str]]:
    """All samples over `genes`, matched by name, and notes on the genes that a file lacks."""
    check_cells(len(genes) * sum(len(file.labels) for file in files), "Together, the data")
    position = {gene: at for at, gene in enumerate(genes)}
    blocks, notes = [], []
    for file in files:
        if not file.labels:
            continue
        if sum(bool(each.labels) for each in files) > 1 and all(
            set(file.genes).isdisjoint(other.genes) for other in files if other is not file
        ):
            raise InputError(f"{file.name} shares no gene with the other files. Is it a series table?")
        blocks.append(np.full((len(file.labels), len(genes)), np.nan))
        blocks[-1][:, [position[gene] for gene in file.genes]] = file.values
        if absent := sorted(set(genes) - set(file.genes), key=position.__getitem__):
            notes.append(f"Absent from {file.name}, and so unknown there: {some(absent)}.")
    return np.concatenate(blocks or [np.empty((0, 0))]), notes
