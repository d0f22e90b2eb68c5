"""The design of a screen: what was done to each cell, and when and where it was collected."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from satgrn.errors import InputError, LimitError
from satgrn.io.cells.annotations import label_of
from satgrn.io.cells.asked import Asked
from satgrn.io.cells.labels import Held, perturbations_of
from satgrn.io.cells.matrix import Matrix
from satgrn.io.cells.roles import MOST_TIMES, Columns, Role
from satgrn.io.cells.tables import CellTable
from satgrn.io.names import from_cell
from satgrn.io.series.clock import Clock
from satgrn.io.series.perturbations import Perturbations
from satgrn.io.series.samples import Label
from satgrn.io.series.times import unit_in
from satgrn.io.values import numbers
from satgrn.model import Flags, Floats, Ints
from satgrn.model.dataset import STEADY
from satgrn.text import counted, option, some

FEWEST_CELLS = 10
"""The mean of fewer cells says more of those cells than of their condition."""
MOST_PERTURBATIONS = 2000
"""Each may add a gene to the model."""


class Factor(NamedTuple):
    """Each cell has the name of its `code`."""

    names: list[str]
    codes: Ints

    @classmethod
    def of(cls, cells: Sequence[str]) -> "Factor":
        """The names are sorted, so that the order of the cells does not matter."""
        names = sorted(set(cells))
        places = {name: at for at, name in enumerate(names)}
        return cls(names, np.fromiter(map(places.__getitem__, cells), np.int64, len(cells)))

    def only(self, kept: Flags | Ints) -> "Factor":
        used, codes = np.unique(self.codes[kept], return_inverse=True)
        return Factor([self.names[at] for at in used.tolist()], codes)


@dataclass(frozen=True, eq=False)
class Design:
    """Describes these `cells` of the matrix. Each has the perturbation `held[perturbation]`.

    The controls come first. `times` rise, and have the numbers in `clock`. `depth` is each cell's total.
    """

    cells: Ints
    held: list[Held]
    perturbation: Ints
    times: Factor
    clock: Floats
    replicates: Factor
    batches: Factor
    guides: Factor
    depth: Floats | None

    @classmethod
    def of(
        cls,
        columns: Columns,
        matrix: Matrix,
        genes: Sequence[str],
        reader: Perturbations,
        asked: Asked,
        notes: list[str],
    ) -> "Design":
        rows = _rows(columns, matrix, notes)
        cells = np.flatnonzero(np.all([own >= 0 for own in rows.values()], axis=0))

        def factor(role: Role) -> Factor:
            if role not in columns:
                return Factor([""], np.zeros(len(cells), np.int64))
            given = Factor.of(columns[role].grid.columns[0])
            names = Factor.of(list(map(from_cell if role == "perturbation" else label_of, given.names)))
            return Factor(names.names, names.codes[given.codes[rows[role][cells]]]).only(cells >= 0)

        labels = factor("perturbation")
        where = (columns.get("perturbation") or columns["time"]).grid.name
        counts = Counter(dict(zip(labels.names, np.bincount(labels.codes).tolist(), strict=True)))
        read = perturbations_of(counts, genes, reader, asked, where)
        held = sorted({each for each in read.values() if each is not None}, key=lambda own: (len(own), own))
        if len(held) > MOST_PERTURBATIONS:
            raise LimitError(
                f"{where} has {len(held):,} perturbations, and the limit is {MOST_PERTURBATIONS:,}. "
                "Keep the cells of those that matter most."
            )
        places = {own: at for at, own in enumerate(held)}
        codes = np.array([-1 if (own := read[name]) is None else places[own] for name in labels.names])
        times, clock = _timeline(factor("time"), columns.get("time"), asked)
        depth = (
            numbers(columns["depth"].grid, asked.decimal)[rows["depth"][cells], 0]
            if "depth" in columns
            else None
        )
        design = cls(
            cells,
            held,
            codes[labels.codes],
            times,
            clock,
            factor("replicate"),
            factor("batch"),
            factor("guide"),
            depth,
        )
        lacking = {"label": design.perturbation < 0, "time": times.codes < 0}
        if depth is not None:
            lacking["depth above 0"] = ~(depth > 0)
        for what, flags in lacking.items():
            if flags.any():
                notes.append(f"Left out {counted(int(flags.sum()), 'cell')} with no {what}.")
        return design.only(~np.any([*lacking.values()], axis=0)).with_enough_cells(notes)

    def only(self, kept: Flags) -> "Design":
        perturbations, perturbation = np.unique(self.perturbation[kept], return_inverse=True)
        return replace(
            self,
            cells=self.cells[kept],
            held=[self.held[at] for at in perturbations.tolist()],
            perturbation=perturbation,
            times=self.times.only(kept),
            clock=self.clock[np.unique(self.times.codes[kept])],
            replicates=self.replicates.only(kept),
            batches=self.batches.only(kept),
            guides=self.guides.only(kept),
            depth=None if self.depth is None else self.depth[kept],
        )

    @property
    def condition(self) -> Ints:
        """Number each cell by its perturbation and its time."""
        return np.asarray(self.perturbation * len(self.clock) + self.times.codes)

    def with_enough_cells(self, notes: list[str]) -> "Design":
        """Leave out the conditions that have only a handful of cells."""
        sizes = np.bincount(self.condition)
        small = np.flatnonzero((sizes > 0) & (sizes < FEWEST_CELLS)).tolist()
        names = some([f"{self._name(at)} ({sizes[at]})" for at in small], 10)
        design = self.only(sizes[self.condition] >= FEWEST_CELLS)
        few = f"A condition needs {FEWEST_CELLS} cells, and these have fewer: {names}." if small else ""
        if () not in design.held:
            raise InputError(
                f"The screen has too few control cells to compare the others with. {few}".strip()
            )
        if len(design.held) == 1 and len(design.clock) == 1:
            raise InputError(
                f"The cells are all controls of one time, so there is nothing to compare. {few}".strip()
            )
        if small:
            notes.append(f"{few} They were left out.")
        return design

    def _name(self, condition: int) -> str:
        perturbation, time = divmod(condition, len(self.clock))
        name = held_text(self.held[perturbation])
        return f"{name} at {self.times.names[time]}" if len(self.clock) > 1 else name


def held_text(held: Held) -> str:
    return ";".join(f"{gene}={value}" for gene, value in held) or "control"


def _rows(columns: Columns, matrix: Matrix, notes: list[str]) -> dict[Role, Ints]:
    """Find each of the matrix's cells in each column, or -1."""
    by_table: dict[int, Ints] = {}
    said: list[str] = []
    for table in columns.values():
        if id(table.cells) not in by_table:
            places = table.places(matrix, said)
            rows = by_table[id(table.cells)] = np.full(len(matrix.cells), -1)
            rows[places[places >= 0]] = np.flatnonzero(places >= 0)
    notes += dict.fromkeys(said)
    return {role: by_table[id(table.cells)] for role, table in columns.items()}


def _timeline(given: Factor, table: CellTable | None, asked: Asked) -> tuple[Factor, Floats]:
    """Put the times in order. A cell that has none gets the code -1. Cells without times are at rest."""
    if table is None:
        return Factor([STEADY], given.codes), np.array([math.inf])
    grid = table.grid
    names = [name for name in given.names if name]
    if not 0 < len(names) <= MOST_TIMES:
        raise InputError(
            f"{grid.name} has {counted(len(names), 'different time')}, and cells are read at 1 to "
            f"{MOST_TIMES} collection times. For a time of each cell's own, use {option('pseudotime')}."
        )
    labels = [Label(grid.name, time=name, unit=unit_in(grid.header[0])) for name in names]
    # The clock takes the order of its labels for that of a file, so it is told the likely one.
    labels.sort(key=lambda label: (len(label.time or ""), label.time))
    order = Clock(labels, asked.time_unit).order(labels)
    if not order.real and len(names) > 1:
        raise InputError(f"{grid.name}: {some(names, 3)} are no times. Write them as 4, 4h or day 2.")
    clock, first, codes = np.unique(order.numbers, return_index=True, return_inverse=True)
    places = {label.time: code for label, code in zip(labels, codes.tolist(), strict=True)}
    recoded = np.array([places.get(name, -1) for name in given.names])
    return Factor([labels[at].time or "" for at in first.tolist()], recoded[given.codes]), clock
