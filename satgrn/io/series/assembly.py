"""From the samples of all files to a Dataset."""

import math
import warnings
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from satgrn.errors import InputError
from satgrn.io.gene_lists import Names, read_gene_list
from satgrn.io.limits import check_cells
from satgrn.io.names import GeneMatcher
from satgrn.io.series.binarize import Binarizer, spread, states_at
from satgrn.io.series.clock import Clock
from satgrn.io.series.courses import Course, Point, courses
from satgrn.io.series.merging import Merge, merged, stacked, with_distinct_genes, with_shared_spelling
from satgrn.io.series.notes import series_notes, summary, time_notes
from satgrn.io.series.perturbations import Perturbations
from satgrn.io.series.samples import Label, SampleTable
from satgrn.io.series.scale import ScaleOption, scaled
from satgrn.io.series.symbols import named_as_wanted
from satgrn.io.series.times import TimeUnit
from satgrn.model import MISSING, Dataset, Flags, Floats, Series, States
from satgrn.model.dataset import STEADY
from satgrn.model.scale import Scale
from satgrn.text import counted, option, some


class Preparation(NamedTuple):
    """What is done with the samples once they are read. Each field is the option of the same name."""

    genes: Names | None
    top_variable: int | None
    merge: Merge | None
    scale: ScaleOption
    time_unit: TimeUnit | None
    binarizer: Binarizer
    steady_last: bool | None
    unmeasured: Sequence[str] = ()


def assembled(files: Sequence[SampleTable], how: Preparation) -> Dataset:
    files, scale, notes = scaled(
        with_shared_spelling(files if how.genes is None else named_as_wanted(files, how.genes)), how.scale
    )
    every = tuple(dict.fromkeys(gene for file in files for gene in file.genes))
    genes = every if how.genes is None else read_gene_list(how.genes, every, option("genes")).genes
    distinct = [with_distinct_genes(file, how.merge, frozenset(genes)) for file in files]
    values, absent = stacked(distinct, genes)
    if np.isnan(values).all():
        raise InputError(f"{files[0].name} holds no value: every cell is empty or unknown.")
    labels = [label for file in files for label in file.labels]
    clock = Clock(labels, how.time_unit)
    measured = GeneMatcher(every)
    unmeasured = [gene for gene in how.unmeasured if not measured.find(gene)]
    panel = all(file.panel for file in files)
    # CellNOptR takes the mean of a panel's replicates.
    merge = how.merge or ("mean" if panel else None)
    perturbations = Perturbations(every, unmeasured)
    found = courses(labels, clock, perturbations, merge is not None)
    found = _with_steady_ends(found, how.steady_last, panel, notes)
    points = [point for course in found for point in course.points]
    if len(points) == len(found) and all(point.clock < math.inf for point in points):
        raise InputError(f"{files[0].name} holds no transition: a series needs at least two time points.")
    if how.time_unit and not clock.stated_was_used:
        notes.append(f"{option('time_unit')} changed nothing: no time lacks a unit.")
    genes_merged = any(
        len(after.notes) > len(before.notes) for before, after in zip(files, distinct, strict=True)
    )
    notes += [*absent, *_merge_notes(how.merge, points, len(found), genes_merged)]
    check_cells(len(points) * len(genes), "With its missing samples, the data")
    binary = np.concatenate([np.full(len(file.labels), file.binary) for file in files])
    binary = np.array([binary[point.samples[0]] if point.samples else binary.all() for point in points])
    values = np.array([merged(values[point.samples], merge or "first") for point in points])
    genes, values = _most_variable(genes, values, how.top_variable, notes)
    if len(genes) < len(every):
        why = ", by their variance" if how.top_variable else ""
        notes.append(f"Kept {len(genes):,} of the {len(every):,} genes{why}.")
    states, levels, thresholds = _binarized(values, binary, how.binarizer, scale, genes, notes)
    series = []
    start = 0
    chosen = set(genes)
    for course, name in zip(found, _names(found, files), strict=True):
        rows = slice(start, start := start + len(course.points))
        held = {gene: value for gene, value in course.perturbation.items() if gene in chosen}
        times, numbers, _ = zip(*course.points, strict=True)
        own = None if levels is None else levels[rows]
        series.append(
            Series(states[rows], name, times, held, own, np.array(numbers), _batches(course, labels))
        )
    left_out = tuple(gene for gene in every if gene not in chosen)
    data = Dataset(genes, tuple(series), thresholds, (), left_out, scale if levels is not None else Scale())
    first = summary([file.name for file in files], found, data, None if binary.all() else how.binarizer)
    data = replace(
        data, notes=(first, *_once(distinct), *notes, *time_notes(found, data), *series_notes(data))
    )
    return _with_held(data, found, perturbations, unmeasured)


def _batches(course: Course, labels: Sequence[Label]) -> tuple[str, ...]:
    """A time point that was merged from several batches is in a batch of just that mixture."""
    batches = tuple("+".join(sorted({labels[at].batch for at in point.samples})) for point in course.points)
    return batches if any(batches) else ()


def _with_held(
    data: Dataset, found: Sequence[Course], perturbations: Perturbations, expected: Sequence[str]
) -> Dataset:
    """Add what the series hold though it was not measured. That may be a model's `expected` genes."""
    given = [course.perturbation for course in found]
    whole = data.with_inputs(perturbations.unmeasured, [*perturbations.conditions]).holding(given)
    notes = (*data.notes, *perturbations.notes())
    perturbed = dict.fromkeys(gene for course in found for gene in course.perturbation)
    if dropped := [gene for gene in perturbed if gene not in whole.positions and gene not in expected]:
        notes += (
            f"Perturbed but left out, so that no edge can start there: {some(dropped)}. To keep them, list "
            f"all the genes that you want in {option('genes')}.",
        )
    lacking = (gene for gene in expected if gene not in whole.positions)
    if held := [gene for gene in lacking if any(gene in course.perturbation for course in found)]:
        whole = whole.with_unmeasured(held).holding(given)
        notes += (f"Held, but not measured: {some(held)}.",)
    return replace(whole, notes=notes)


def _with_steady_ends(found: list[Course], asked: bool | None, panel: bool, notes: list[str]) -> list[Course]:
    """A panel of two times gives the response at its end, however many updates that took."""
    times = {point.clock for course in found for point in course.points}
    if asked is None and panel and len(times) == 2 and math.inf not in times:
        off = option("steady_last", False, flag="--no-steady-last")
        notes.append(f"The panel has two times, so the later is read as steady. {off} makes it one update.")
    elif not asked:
        return found
    return [
        course._replace(points=[*course.points[:-1], Point(STEADY, math.inf, course.points[-1].samples)])
        if asked or course.points[-1].clock == max(times)
        else course
        for course in found
    ]


def _once(files: Sequence[SampleTable]) -> list[str]:
    """The files' notes. Where each file is one sample, the first speaks for all."""
    speaking = [
        file
        for at, file in enumerate(files)
        if not (at and file.one_sample and files[at - 1].one_sample and file.labels)
    ]
    return [note for file in speaking for note in file.notes]


def _merge_notes(merge: Merge | None, points: list[Point], series: int, genes_merged: bool) -> list[str]:
    sizes = [len(point.samples) for point in points if point.samples]
    if sum(sizes) > len(sizes):
        how = merge or "mean"
        return [f"{counted(sum(sizes), 'sample')} were merged into {len(sizes):,} time points ({how})."]
    if merge is None or genes_merged:
        return []
    apart = " Replicates that a column or a restart of time tells apart stay series of their own."
    unused = f"{option('merge')} changed nothing: no gene has two values at one time of one series."
    return [unused + apart if series > 1 else unused]


def _most_variable(
    genes: tuple[str, ...], values: Floats, count: int | None, notes: list[str]
) -> tuple[tuple[str, ...], Floats]:
    if count is None:
        return genes, values
    if count >= len(genes):
        notes.append(
            f"{option('top_variable')} changed nothing: there are only {counted(len(genes), 'gene')}."
        )
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        variance = np.nanvar(values, axis=0)
    kept = sorted(np.argsort(-variance, kind="stable")[:count].tolist())
    return tuple(genes[at] for at in kept), values[:, kept]


def _binarized(
    values: Floats, binary: Flags, binarizer: Binarizer, scale: Scale, genes: Sequence[str], notes: list[str]
) -> tuple[States, Floats | None, Floats | None]:
    """Time points from binary files stay as they are; among them, a tie of merged replicates is unknown."""
    if not binary.any():
        states, levels, thresholds = binarizer.apply(values, scale, genes)
        if held := int(((spread(levels) == 0) & (spread(values) > 0)).sum()):
            notes.append(f"{option('min_range')} holds {counted(held, 'gene')} constant.")
        elif binarizer.min_range:
            notes.append(f"{option('min_range')} changed nothing: every gene that moves does so by more.")
        return states, levels, thresholds
    states = states_at(values, np.asarray(0.5))
    states[values == 0.5] = MISSING
    if binary.all():
        notes += (
            f"{option(each)} changed nothing: the values are 0 and 1 already." for each in binarizer.given
        )
    elif (~binary).sum() > 1:
        states[~binary] = binarizer.apply(values[~binary], scale, genes)[0]
    else:
        states[~binary] = MISSING
    return states, None, None


def _names(found: Sequence[Course], files: Sequence[SampleTable]) -> list[str]:
    """Distinct names: the file's own where there is one, and else a number."""
    names = [course.name or str(at) for at, course in enumerate(found, 1)]
    if len(set(names)) < len(names):
        names = [
            f"{Path(files[course.file].name).stem} {name}" for course, name in zip(found, names, strict=True)
        ]
    return names if len(set(names)) == len(names) else [f"{name} ({at})" for at, name in enumerate(names, 1)]
