"""What a run says about how it read its series."""

from collections.abc import Iterator, Sequence

import numpy as np

from satgrn.io.series.binarize import Binarizer, gene_levels
from satgrn.io.series.courses import Course
from satgrn.model import MISSING, Dataset
from satgrn.text import counted, option, some


def summary(names: Sequence[str], data: Dataset, binarizer: Binarizer | None) -> str:
    points = sum(len(series.states) for series in data.series)
    values = f"binarised {binarizer}" if binarizer else "already binary"
    return (
        f"Read {some(names, 3)}: {counted(len(data.genes), 'gene')}, {len(data.series):,} series, "
        f"{counted(points, 'time point')}, {counted(data.empty_cells, 'empty cell')}; {values}."
    )


def time_notes(courses: Sequence[Course]) -> Iterator[str]:
    if any(course.points != sorted(course.points) for course in courses):
        yield "The samples were put in time order."
    uneven = (
        each
        for each in courses
        if not np.allclose(np.diff(each.clock), np.diff(each.clock[:2]), rtol=0.02, atol=0)
    )
    if course := next(uneven, None):
        yield (
            f"The times are uneven ({some(course.times)}). Each interval counts as one update, "
            f"unless {option('steps', flag='--steps A..B')} allows several."
        )


def series_notes(data: Dataset) -> Iterator[str]:
    if lone := [series.name for series in data.series if len(series.states) == 1]:
        yield f"These series have one time point, and so no transition: {some(lone)}."
    unknown = np.logical_and.reduce([(data.states(series) == MISSING).all(axis=0) for series in data.series])
    if unknown.any():
        yield f"No value at all: {some([data.genes[at] for at in np.flatnonzero(unknown)])}."
    overruled = [
        f"{gene}={value} in series {series.name}"
        for series in data.series
        for gene, value in series.perturbation.items()
        if not np.isin(series.states[:, data.positions[gene]], (value, MISSING)).all()
    ]
    if overruled:
        yield f"A held gene's cells differ from its perturbation, which counts instead: {some(overruled)}."
    if data.thresholds is not None and (unclear := np.flatnonzero(gene_levels(data).unclear).tolist()):
        yield (
            f"No two clear levels: {some([data.genes[at] for at in unclear], 10)}. `satgrn binarize` shows "
            f"each gene's levels, and {option('min_range')} holds a gene that barely moves constant."
        )
