"""From labelled or timed cells to a Dataset, in which each pool of cells is a sample."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

import numpy as np

from satgrn.io.cells.asked import Asked
from satgrn.io.cells.design import Design, held_text
from satgrn.io.cells.effects import Effects
from satgrn.io.cells.genes import Genes
from satgrn.io.cells.guides import MOVED, idle_guides
from satgrn.io.cells.levels import Levels
from satgrn.io.cells.matrix import Matrix
from satgrn.io.cells.pools import Pooling, Values
from satgrn.io.cells.roles import Columns
from satgrn.io.series.binarize import Binarizer
from satgrn.io.series.perturbations import Perturbations
from satgrn.model import Dataset, Floats, Series, States
from satgrn.model.cells import Effect, Pooled
from satgrn.model.dataset import STEADY
from satgrn.model.scale import Scale
from satgrn.text import counted, option, some


def screen_dataset(matrix: Matrix, columns: Columns, asked: Asked, notes: list[str]) -> Dataset:
    genes = Genes.of(matrix, asked, notes)
    reader = Perturbations(genes.names, asked.wanted)
    design = Design.of(columns, matrix, genes.names, reader, asked, notes)
    depth = None
    if design.depth is not None:
        depth = np.full(len(matrix.cells), np.median(design.depth))
        depth[design.cells] = design.depth
    levels = Levels.of(matrix, asked.scale, notes, depth)
    order = np.argsort(design.condition, kind="stable")
    groups = np.split(design.cells[order], np.flatnonzero(np.diff(design.condition[order])) + 1)
    genes = genes.most_variable(levels, groups, asked, "between the conditions", notes)

    places = {name: at for at, name in enumerate(genes.names)}
    aimed = {gene: places[gene] for held in design.held for gene, _ in held if gene in places}
    read = np.union1d(genes.chosen, list(aimed.values())).astype(int)
    raw = matrix.taken(design.cells, read)
    scaled = Values(levels.scaled(raw, design.cells))
    own = {gene: int(np.searchsorted(read, at)) for gene, at in aimed.items()}
    idle = idle_guides(design, scaled, own, notes)
    chosen = np.searchsorted(read, genes.chosen)
    design = design.only(~idle.cells)
    pooling = Pooling(design, levels.sizes[design.cells] * levels.usual_total)
    scaled = scaled.only(~idle.cells, chosen)
    unit = math.log(2) if levels.counts or levels.logged else 1
    if levels.counts:
        values = pooling.log_rates(Values(raw).only(~idle.cells, chosen))
    else:
        values = pooling.mean_levels(scaled) / unit
    effects = Effects.of(design, scaled, design.perturbation)
    by_held = dict(zip(map(frozenset, design.held), map(Effect, *effects), strict=True))
    covariance, freedom = pooling.covariance(scaled)
    sampling = covariance.diagonal() / unit**2 / np.median([pool.cells for pool in pooling.pools])
    pooled = Pooled(len(design.cells), covariance, freedom, sampling, by_held, idle.genes, levels.counts)
    if levels.counts:
        notes += _against_labels(design, effects, genes.kept)
    if len(design.held) > 1 and len(pooling.replicate_names) == 1:
        notes.append("Each condition is one sample. Replicates would show how much such samples vary.")
    data = _with_perturbed_genes(pooling, values, genes, reader, asked, notes)
    return replace(data, pooled=pooled, notes=(_summary(matrix, genes, pooling, levels), *notes))


def _against_labels(design: Design, effects: Effects, genes: tuple[str, ...]) -> Iterator[str]:
    """Say so if most perturbed genes moved the wrong way. One alone may, through feedback."""
    agree = {}
    for held, scores in zip(design.held, effects.scores, strict=True):
        for gene, value in held:
            if len(held) == 1 and gene in genes and abs(score := scores[genes.index(gene)]) > MOVED:
                agree[gene] = (score > 0) == value
    wrong = [gene for gene, right in agree.items() if not right]
    if len(wrong) > max(1, len(agree) / 2):
        yield (
            f"These genes' own counts moved against their labels: {some(wrong)}. If the labels are the wrong "
            f"way round, so is the sign of every edge. Bare names are lost genes, or with {option('gain')} "
            "gained ones."
        )


def _with_perturbed_genes(
    pooling: Pooling, values: Floats, genes: Genes, reader: Perturbations, asked: Asked, notes: list[str]
) -> Dataset:
    """A perturbed gene is in the model, whether or not it was measured or chosen."""
    design = pooling.design
    perturbed = dict.fromkeys(gene for held in design.held for gene, _ in held)
    conditions = tuple(name for name in reader.conditions if name in perturbed)
    kept = set(genes.kept)
    unread = [gene for gene in perturbed if gene not in kept and gene not in conditions]
    left_out = set(genes.left_out)
    notes += reader.notes()
    if unchosen := [gene for gene in unread if gene in left_out]:
        notes.append(f"Perturbed but not chosen, and so added as genes with no readings: {some(unchosen)}.")
    states, _, thresholds = Binarizer().apply(values, Scale(), genes.kept)
    courses = list(_courses(pooling, asked, notes))
    plain = Dataset(
        genes.kept,
        tuple(_series(pooling, *course, states, values) for course in courses),
        thresholds,
        left_out=tuple(gene for gene in genes.left_out if gene not in perturbed),
    )
    held = [dict(design.held[pooling.pools[rows[-1]].perturbation]) for _, rows, _ in courses]
    return plain.with_inputs(unread, conditions).holding(held)


def _courses(pooling: Pooling, asked: Asked, notes: list[str]) -> Iterator[tuple[str, list[int], Floats]]:
    """Yield each series' name, its pools and their times. A cell is seen once, so no pool follows another.

    The first replicate at each time is joined to the first at the next, and so on.
    """
    design = pooling.design
    pools = pooling.pools
    if len(design.clock) == 1 and design.clock[0] < math.inf:
        notes.append("The cells are all of one time, so they were read as at rest.")
    if len(design.clock) == 1 and asked.steady_last is not None:
        notes.append(f"{option('steady_last')} changed nothing: cells of one time are read as at rest.")
    starts = [at for at, pool in enumerate(pools) if pool.perturbation == pool.time == 0]
    for perturbation, members in groupby(range(len(pools)), lambda at: pools[at].perturbation):
        name = held_text(design.held[perturbation])
        by_time = [list(own) for _, own in groupby(members, lambda at: pools[at].time)]
        if len(design.clock) == 1:
            yield name, by_time[0], np.full(len(by_time[0]), math.inf)
            continue
        count = max(map(len, by_time))
        for rank in range(count):
            rows = [own[rank] for own in by_time if rank < len(own)]
            if pools[rows[0]].time and starts:
                # Until a perturbation begins, its cells are like the controls.
                rows.insert(0, starts[rank % len(starts)])
            clock = design.clock[[pools[at].time for at in rows]]
            if asked.steady_last:
                clock[-1] = math.inf
            yield name if count == 1 else f"{name} {rank + 1}", rows, clock


def _series(
    pooling: Pooling, name: str, rows: list[int], clock: Floats, states: States, values: Floats
) -> Series:
    pools = [pooling.pools[at] for at in rows]
    names = pooling.design.times.names
    times = tuple(
        STEADY if at == math.inf else names[pool.time] for pool, at in zip(pools, clock, strict=True)
    )
    replicates = pooling.replicate_names
    batches = tuple(replicates[pool.replicate] for pool in pools) if len(replicates) > 1 else ()
    return Series(states[rows], name, times, {}, values[rows], clock, batches, pooling.weights[rows])


def _summary(matrix: Matrix, genes: Genes, pooling: Pooling, levels: Levels) -> str:
    design = pooling.design
    parts = [counted(len(genes.chosen), "gene"), counted(len(design.cells), "cell")]
    if len(design.held) > 1:
        controls = int((design.perturbation == 0).sum())
        parts.append(
            f"{counted(len(design.held) - 1, 'perturbation')} and {counted(controls, 'control cell')}"
        )
    if len(design.clock) > 1:
        parts.append(f"{counted(len(design.clock), 'time')} ({some(design.times.names, 10)})")
    text = levels.text
    if levels.counts:
        text = "counts, as log2 counts per million" if np.ptp(levels.sizes) else "counts of a panel, as log2"
    parts.append(f"pooled into {counted(len(pooling.pools), 'sample')}")
    return f"Read {matrix.name}: {', '.join(parts)}; {text}."
