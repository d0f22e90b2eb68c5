"""From the samples of all files to a Dataset."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from satgrn.errors import InputError
from satgrn.io.gene_lists import Names, read_gene_list
from satgrn.io.names import GeneMatcher
from satgrn.io.series.binarize import Binarizer, spread, states_at
from satgrn.io.series.courses import Course, courses
from satgrn.io.series.merging import Merge, merged, stacked, with_distinct_genes, with_shared_spelling
from satgrn.io.series.notes import series_notes, summary, time_notes
from satgrn.io.series.samples import Samples
from satgrn.model import MISSING, Dataset, Flags, Floats, Series, States
from satgrn.text import counted, option


def assembled(
    files: Sequence[Samples], wanted: Names | None, top: int | None, merge: Merge | None, binarizer: Binarizer
) -> Dataset:
    files = with_shared_spelling(files)
    every = tuple(dict.fromkeys(gene for file in files for gene in file.genes))
    genes = every if wanted is None else read_gene_list(wanted, every, option("genes")).genes
    files = [with_distinct_genes(file, merge, frozenset(genes)) for file in files]
    values, notes = stacked(files, genes)
    if np.isnan(values).all():
        raise InputError(f"{files[0].name} holds no value: every cell is empty or unknown.")
    found = list(
        courses([label for file in files for label in file.labels], GeneMatcher(every), merge is not None)
    )
    points = [point for course in found for point in course.points]
    if len(points) == len(found):
        raise InputError(f"{files[0].name} holds no transition: a series needs at least two time points.")
    if len(points) < len(values):
        notes.append(
            f"{counted(len(values), 'sample')} were merged into {len(points):,} time points ({merge})."
        )
    binary = np.concatenate([np.full(len(file.labels), file.binary) for file in files])
    binary = binary[[point[0] for point in points]]
    values = np.array([merged(values[point], merge or "first") for point in points])
    if top is not None:
        kept = _most_variable(values, top)
        genes, values = tuple(genes[at] for at in kept), values[:, kept]
    if len(genes) < len(every):
        notes.append(
            f"Kept {len(genes):,} of the {len(every):,} genes{', by their variance' * (top is not None)}."
        )
    states, levels, thresholds = _binarized(values, binary, binarizer)
    if levels is not None and (held := int(((spread(levels) == 0) & (spread(values) > 0)).sum())):
        notes.append(f"{option('min_range')} holds {counted(held, 'gene')} constant.")
    series, start, chosen = [], 0, set(genes)
    for course, name in zip(found, _names(found, files), strict=True):
        rows = slice(start, start := start + len(course.points))
        perturbation = {gene: value for gene, value in course.perturbation.items() if gene in chosen}
        series.append(
            Series(states[rows], name, course.times, perturbation, None if levels is None else levels[rows])
        )
    data = Dataset(genes, tuple(series), thresholds, left_out=tuple(g for g in every if g not in chosen))
    first = summary([file.name for file in files], data, None if binary.all() else binarizer)
    read = [note for file in files for note in file.notes]
    return replace(data, notes=(first, *read, *notes, *time_notes(found), *series_notes(data)))


def _most_variable(values: Floats, count: int) -> list[int]:
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        variance = np.nanvar(values, axis=0)
    return sorted(np.argsort(-variance, kind="stable")[:count].tolist())


def _binarized(
    values: Floats, binary: Flags, binarizer: Binarizer
) -> tuple[States, Floats | None, Floats | None]:
    """Time points from binary files stay as they are; among them, a tie of merged replicates is unknown."""
    if not binary.any():
        return binarizer.apply(values)
    states = states_at(values, np.asarray(0.5))
    states[values == 0.5] = MISSING
    if (~binary).sum() > 1:
        states[~binary] = binarizer.apply(values[~binary])[0]
    else:
        states[~binary] = MISSING
    return states, None, None


def _names(found: Sequence[Course], files: Sequence[Samples]) -> list[str]:
    """Distinct names: the file's own where there is one, and else a number."""
    names = [course.name or str(at) for at, course in enumerate(found, 1)]
    if len(set(names)) < len(names):
        names = [
            f"{Path(files[course.file].name).stem} {name}" for course, name in zip(found, names, strict=True)
        ]
    return names if len(set(names)) == len(names) else [f"{name} ({at})" for at, name in enumerate(names, 1)]
