"""From an expression matrix and the cells' annotations to a Dataset."""

import math
import zlib
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from typing import Any

import numpy as np

from satgrn.errors import InputError
from satgrn.io.cells.activities import activities, trending, with_dropouts_filled
from satgrn.io.cells.annotated import annotated_matrix
from satgrn.io.cells.annotations import clusters_of, pseudotime_of
from satgrn.io.cells.asked import Asked
from satgrn.io.cells.branches import COARSE, FEWEST_CELLS, Courses, binned, ordered
from satgrn.io.cells.genes import Genes
from satgrn.io.cells.levels import Levels
from satgrn.io.cells.matrix import Matrix, text_matrix
from satgrn.io.cells.roles import has_real_times, screen_columns
from satgrn.io.cells.screens import screen_dataset
from satgrn.io.cells.summaries import named_states, series_of
from satgrn.io.cells.tables import CellTable, cell_table
from satgrn.io.names import r_key
from satgrn.io.table import is_annotated
from satgrn.model import MISSING, Dataset, Flags, Floats, Ints
from satgrn.model.cells import Cells, on_share
from satgrn.runtime.process import job
from satgrn.text import counted, option, some

MOST_A_CLUSTER = 300
"""More cells would not change a cluster's state."""
GROUP = 100
"""Cells are compared in groups of about so many that are alike."""


@job
def read_cells(source: Any, asked: Asked) -> Dataset:
    """Read an expression matrix with its cells' perturbations and times, or pseudotime and clusters."""
    given = {name: own for name in ("pseudotime", "clusters") if (own := getattr(asked, name)) is not None}
    annotated = is_annotated(source)
    notes: list[str] = []
    if asked.layer and not annotated:
        raise InputError(f"{option('layer')} picks a layer of an .h5ad file, and DATA is none. Leave it out.")
    with annotated_matrix(source, asked.layer) if annotated else nullcontext() as matrix:
        screen = asked.perturbations is not None or asked.time_column is not None
        if matrix and not (given or screen):
            own = some(list(map(str, matrix.obs.columns)), 12) or "it has none"
            raise InputError(
                f"{matrix.name} holds single cells. Give {option('perturbations')}, {option('time_column')}, "
                f"{option('pseudotime')} or {option('clusters')}: a file, or columns of obs ({own})."
            )
        obs = matrix.obs if matrix else None
        columns = {name: cell_table(own, obs, name) for name, own in given.items()}
        if screen or ("pseudotime" in columns and has_real_times(columns["pseudotime"])):
            _check_screen(asked)
            roles = screen_columns(asked, obs, notes)
            return screen_dataset(matrix or _text_matrix(source, roles.values(), asked), roles, asked, notes)
        if asked.time_unit:
            raise InputError(
                f"{option('time_unit')} is for real times, and a pseudotime has none. Leave it out."
            )
        times = pseudotime_of(columns["pseudotime"], asked.decimal, notes) if "pseudotime" in columns else {}
        labels = clusters_of(columns["clusters"], notes) if "clusters" in columns else np.zeros(0, str)
        matrix = matrix or _text_matrix(source, columns.values(), asked)
        places = {name: each.places(matrix, notes) for name, each in columns.items()}
        # Ties fall in an order that has nothing to do with the files'.
        lots = np.array([zlib.crc32(name.encode(errors="replace")) for name in matrix.cells])
        courses = ordered(times, places["pseudotime"], lots, notes) if "pseudotime" in columns else {}
        members = {name: places["clusters"][labels == name] for name in sorted(set(labels.tolist()) - {""})}
        clusters = {
            name: own[np.argsort(lots[own])]
            for name, cells in members.items()
            if len(own := cells[cells >= 0])
        }
        if "clusters" in columns and not clusters:
            raise InputError(f"{option('clusters')} gives no cell of {matrix.name} a cluster.")
        return _dataset(matrix, courses, clusters, asked, notes)


def _check_screen(asked: Asked) -> None:
    other = "clusters" if asked.clusters is not None else "pseudotime"
    if asked.clusters is not None or (asked.pseudotime is not None and asked.perturbations is not None):
        raise InputError(
            f"Cells with perturbations or real times are pooled by those, and {option(other)} would have no "
            f"use. Leave it out, and give any collection times with {option('time_column')}."
        )


def _text_matrix(source: Any, tables: Collection[CellTable], asked: Asked) -> Matrix:
    names = {id(each.cells): each.cells or () for each in tables}
    known = {r_key(cell) for own in names.values() for cell in own if cell}
    count = max(len(each.grid.row_numbers) for each in tables)
    return text_matrix(source, known, count, asked.sheet, asked.decimal)


def _dataset(
    matrix: Matrix, courses: Courses, clusters: Mapping[str, Ints], asked: Asked, notes: list[str]
) -> Dataset:
    listed = Genes.of(matrix, asked, notes)
    levels = Levels.of(matrix, asked.scale, notes)
    parts = [part for course in courses.values() for part in np.array_split(course.cells, COARSE)]
    where = "along the pseudotime" if courses else "between the clusters"
    kept = listed.most_variable(levels, parts or [*clusters.values()], asked, where, notes)
    genes = kept.kept
    data = Dataset(genes, (), left_out=kept.left_out)

    samples = [course.cells[course.picks] for course in courses.values()]
    samples += [cells[:MOST_A_CLUSTER] for cells in clusters.values()]
    used, row = np.array([*dict.fromkeys(np.concatenate(samples).tolist())]), np.zeros(len(matrix.cells), int)
    row[used] = np.arange(len(used))
    rows = [row[cells] for cells in samples]
    along, within = rows[: len(courses)], rows[len(courses) :]
    values = levels.scaled(matrix.taken(used, kept.chosen), used).toarray().astype(float)
    activity, moves = _activity(levels, values, along, within, len(listed.chosen))

    count = len(np.unique(np.concatenate([*(each.cells for each in courses.values()), *clusters.values()])))
    read = [counted(len(genes), "gene"), counted(count, "cell")]
    if clusters:
        states = named_states(genes, activity, dict(zip(clusters, within, strict=True)))
        data, unknown = replace(data, clusters=states), int((states.values == MISSING).sum())
        notes.append(
            f"The clusters are named states ({some([*clusters], 10)}), "
            f"with {counted(unknown, 'doubtful value')} left unknown."
        )
    if courses:
        cells = Cells(activity, binned(courses, row, on_share(activity)[:, moves]), count, moves)
        data = replace(data, cells=cells, series=tuple(series_of(cells, asked.steady_last)))
        read.append(f"{counted(len(courses), 'branch')} ({some([*courses])})")
        notes.append(f"Clear changes along the pseudotime: {moves.sum():,} of {read[0]}.")
        notes += _fate_notes(data) if moves.any() and asked.steady_last is not False else []
    return replace(data, notes=(f"Read {matrix.name}: {', '.join(read)}; {levels.text}.", *notes))


def _fate_notes(data: Dataset) -> Iterator[str]:
    resting, moving = (
        [each.name for each in data.series if each.steady.any() == own] for own in (True, False)
    )
    if resting:
        yield f"These branches end at rest, so their ends are fates: {some(resting)}."
    if len(data.fates) < len(resting):
        yield f"Some of those ends are alike, and count as one fate: {some([*data.fates], separator='; ')}."
    if moving:
        yield (
            f"These end in cells that still change, or in a mixture, and so give no fate: {some(moving)}. "
            "If the cells branch, add the column that names their branches to the pseudotime. "
            f"{option('steady_last')} takes each end as a fate."
        )


def _activity(
    levels: Levels, values: Floats, along: Sequence[Ints], within: Sequence[Ints], tried: int
) -> tuple[Floats, Flags]:
    """And which genes trend. The rows are those `along` each branch, and `within` each cluster."""
    alike = [
        part
        for sample, most in ((along, 2 * COARSE), (within, 1))
        for own in sample
        for part in np.array_split(own, max(math.ceil(len(own) / GROUP), min(len(own) // FEWEST_CELLS, most)))
    ]
    activity = values if levels.binary else activities(values, alike, levels.counts)
    moves = trending(activity, along, tried)
    return activity if levels.binary else with_dropouts_filled(activity, values == 0, alike), moves
