"""What a run says about how it read its series."""

from collections.abc import Iterator, Sequence

import numpy as np

from satgrn.io.series.binarize import Binarizer, gene_levels
from satgrn.io.series.courses import Course
from satgrn.model import MISSING, Dataset
from satgrn.text import counted, option, some


def summary(
    names: Sequence[str], courses: Sequence[Course], data: Dataset, binarizer: Binarizer | None
) -> str:
    """Count what the files hold, without the times at which only other series have a sample."""
    lacking = sum(not point.samples for course in courses for point in course.points)
    points = sum(len(series.states) for series in data.series) - lacking
    empty = sum(
        int((data.states(series)[[bool(point.samples) for point in course.points]] == MISSING).sum())
        for course, series in zip(courses, data.series, strict=True)
    )
    steady = sum(int(series.steady.sum()) for series in data.series)
    values = f"binarised {binarizer}" if binarizer else "already binary"
    return (
        f"Read {some(names, 3)}: {counted(len(data.genes), 'gene')}, {len(data.series):,} series, "
        f"{counted(points, 'time point')}{f' ({steady:,} steady)' * bool(steady)}, "
        f"{counted(empty, 'empty cell')}; {values}."
    )


def time_notes(courses: Sequence[Course], data: Dataset) -> Iterator[str]:
    orders = ([point.samples for point in course.timed if point.samples] for course in courses)
    if any(order != sorted(order) for order in orders):
        yield "The samples were put in time order."
    missing = [
        f"{point.time} in series {series.name}"
        for course, series in zip(courses, data.series, strict=True)
        for point in course.points
        if not point.samples
    ]
    if missing:
        yield f"Other series have samples at these times, which are unknown here: {some(missing, 4)}."
    for course in courses:
        steps = np.diff([point.clock for point in course.timed])
        if course.real and not np.allclose(steps, steps[:1], rtol=0.02, atol=0):
            uneven = f"The times are uneven ({some([point.time for point in course.timed])})."
            counting = (
                f"Mismatches count one update an interval, unless {option('steps', flag='--steps A..B')} "
                "allows several."
            )
            if data.thresholds is not None:
                counting = "The model of levels allows for that. Exact answers count one update an interval."
            yield f"{uneven} {counting}"
            return


def series_notes(data: Dataset) -> Iterator[str]:
    if lone := [series.name for series in data.series if len(series.states) == 1 and not series.steady[0]]:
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
    batches = sorted({name for series in data.series for name in series.batches} - {""})
    if len(batches) > 1 and data.thresholds is not None:
        yield f"The samples are in the batches {some(batches)}. The model of levels allows for that."
    if data.thresholds is not None and (unclear := np.flatnonzero(gene_levels(data).unclear).tolist()):
        yield (
            f"No two clear levels: {some([data.genes[at] for at in unclear], 10)}. The table of `binarize` "
            f"shows each gene's levels, and {option('min_range')} holds a gene that barely moves constant."
        )
