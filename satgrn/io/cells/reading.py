"""From an expression matrix and the cells' annotations to a Dataset."""

import math
import re
import zlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from satgrn.errors import InputError, LimitError
from satgrn.io.cells.activities import activities, trending, with_dropouts_filled
from satgrn.io.cells.annotated import annotated_matrix
from satgrn.io.cells.annotations import clusters_of, pseudotime_of
from satgrn.io.cells.branches import COARSE, FEWEST_CELLS, Courses, binned, ordered
from satgrn.io.cells.levels import Levels
from satgrn.io.cells.matrix import Matrix, text_matrix
from satgrn.io.cells.summaries import named_states, series_of
from satgrn.io.cells.tables import Annotation, cell_table
from satgrn.io.gene_lists import Names, listed_names, read_gene_list
from satgrn.io.names import GeneMatcher, r_key
from satgrn.io.series.scale import ScaleOption
from satgrn.io.table import is_annotated
from satgrn.io.values import Decimal
from satgrn.model import MISSING, Dataset, Flags, Floats, Ints
from satgrn.model.cells import Cells, on_share
from satgrn.runtime.process import job
from satgrn.text import counted, option, some

MOST_GENES, MOST_A_CLUSTER, GROUP = 2000, 300, 100
ENSEMBL = re.compile(r"ENS[A-Z]*G\d+")


class Asked(NamedTuple):
    """Each field is the option of the same name. A model's genes are `wanted`, however little they vary."""

    pseudotime: Annotation | None
    clusters: Annotation | None
    layer: str | None
    genes: Names | None
    top_variable: int | None
    scale: ScaleOption
    steady_last: bool | None
    sheet: str | None
    decimal: Decimal | None
    wanted: Sequence[str]


@job
def read_cells(source: Any, asked: Asked) -> Dataset:
    """Read an expression matrix with the cells' pseudotime, their clusters, or both."""
    given = {name: own for name in ("pseudotime", "clusters") if (own := getattr(asked, name)) is not None}
    annotated = is_annotated(source)
    notes: list[str] = []
    if asked.layer and not annotated:
        raise InputError(f"{option('layer')} picks a layer of an .h5ad file, and DATA is none. Leave it out.")
    with annotated_matrix(source, asked.layer) if annotated else nullcontext() as matrix:
        if matrix and not given:
            own = some(list(map(str, matrix.obs.columns)), 12) or "it has none"
            raise InputError(
                f"{matrix.name} holds single cells. Give {option('pseudotime')} or {option('clusters')}: "
                f"a file, or columns of obs ({own})."
            )
        obs = matrix.obs if matrix else None
        columns = {name: cell_table(own, obs, name) for name, own in given.items()}
        times = pseudotime_of(columns["pseudotime"], asked.decimal, notes) if "pseudotime" in columns else {}
        labels = clusters_of(columns["clusters"], notes) if "clusters" in columns else np.zeros(0, str)
        known = {r_key(cell) for each in columns.values() for cell in each.cells or () if cell}
        count = max(len(each.grid.row_numbers) for each in columns.values())
        matrix = matrix or text_matrix(source, known, count, asked.sheet, asked.decimal)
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


def _dataset(
    matrix: Matrix, courses: Courses, clusters: Mapping[str, Ints], asked: Asked, notes: list[str]
) -> Dataset:
    names, chosen = _named_genes(matrix, asked, notes)
    levels, tried = Levels.of(matrix, asked.scale, notes), len(chosen)
    if asked.top_variable and asked.top_variable < len(chosen):
        parts = [part for course in courses.values() for part in np.array_split(course.cells, COARSE)]
        spread = levels.spread(parts or [*clusters.values()])[chosen]
        own = {*map(GeneMatcher(names).find, asked.wanted)} if asked.wanted else ()
        kept = [at for at in chosen.tolist() if names[at] in own]
        chosen = np.union1d(chosen[np.argsort(-spread, kind="stable")[: asked.top_variable]], kept).astype(
            int
        )
        where = "along the pseudotime" if courses else "between the clusters"
        more = ", and the model's" * (len(chosen) > asked.top_variable)
        notes.append(f"Kept the {asked.top_variable:,} of {len(names):,} genes that vary most {where}{more}.")
    genes, left_out = tuple(names[at] for at in chosen.tolist()), np.delete(np.array(names, object), chosen)
    data = Dataset(genes, (), left_out=tuple(left_out))

    samples = [course.cells[course.picks] for course in courses.values()]
    samples += [cells[:MOST_A_CLUSTER] for cells in clusters.values()]
    used, row = np.array([*dict.fromkeys(np.concatenate(samples).tolist())]), np.zeros(len(matrix.cells), int)
    row[used] = np.arange(len(used))
    rows = [row[cells] for cells in samples]
    along, within = rows[: len(courses)], rows[len(courses) :]
    activity, moves = _activity(levels, levels.taken(used, chosen), along, within, tried)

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
            f"{option('steady_last')} takes each end as one."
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


def _made_distinct(names: list[str], notes: list[str]) -> list[str]:
    """Number the later genes of one name, passing over the numbers that other genes have already."""
    taken = set(names)
    if len(taken) == len(names):
        return names
    copies: Counter[str] = Counter()
    distinct = []
    for name in names:
        own = name
        while copies[name] and own in taken:
            own = f"{name}-{copies[name]}"
            copies[name] += 1
        copies[name] = copies[name] or 1
        taken.add(own)
        distinct.append(own)
    if twice := [name for name, count in copies.items() if count > 1]:
        notes.append(f"Some names occur twice, and the later genes got a number: {some(twice)}.")
    return distinct


def _named_genes(matrix: Matrix, asked: Asked, notes: list[str]) -> tuple[list[str], Ints]:
    """All genes' names, and those to choose from. A list may name them by their symbols."""
    names = list(matrix.genes)
    if symbols := matrix.symbols:
        own = GeneMatcher(names)
        wanted = asked.wanted if asked.genes is None else listed_names(asked.genes, own)
        if not all(map(own.find, wanted)) if wanted else ENSEMBL.match(names[0]):
            names = list(symbols)
            notes.append("The genes go by their symbols in var.")
    names = _made_distinct(names, notes)
    listed = names if asked.genes is None else read_gene_list(asked.genes, names, option("genes")).genes
    if min(len(listed), asked.top_variable or len(listed)) > MOST_GENES:
        raise LimitError(
            f"{matrix.name} has {len(names):,} genes, and a model of cells takes at most {MOST_GENES:,}. "
            f"Choose some with {option('genes')} or {option('top_variable')}."
        )
    place = {name: at for at, name in enumerate(names)}
    return names, np.array([place[name] for name in listed])
