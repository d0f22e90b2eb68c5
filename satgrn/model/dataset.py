"""Binary time series, and the measurements that they came from."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress
from typing import NamedTuple

import numpy as np

from satgrn.errors import InputError, unknown_gene
from satgrn.model.arrays import MISSING, Flags, Floats, Ints, States
from satgrn.model.cells import Cells, Pooled
from satgrn.model.scale import Scale
from satgrn.model.statements import NamedStates
from satgrn.model.states import perturbation_of, values_text
from satgrn.model.tabular import Records, Tabular

STEADY = "steady"
"""The time of a sample that is a resting state."""


@dataclass(frozen=True, eq=False)
class Series:
    """One time course. `states` is time x gene, with MISSING for an empty cell.

    `times` are labels as the user wrote them. `levels` holds the continuous values on the data's
    scale, NaN where empty, if the states were binarised from them. `clock` holds the times as numbers,
    in one unit for all series of a Dataset, and infinity for a steady sample. Left out, it is the
    `times` if they are rising numbers, and else 0, 1, 2 and so on. `batches` names each sample's batch, if
    any has one. `weights` has each sample's precision beside a usual one's, if they differ.
    `others_held` is the part of its perturbation whose genes were left out of the data.
    """

    states: States
    name: str = "1"
    times: tuple[str, ...] = ()
    perturbation: Mapping[str, int] = field(default_factory=dict)
    levels: Floats | None = None
    clock: Floats = field(default_factory=lambda: np.empty(0))
    batches: tuple[str, ...] = ()
    weights: Floats | None = None
    others_held: Mapping[str, int] = field(default_factory=dict)

    def __post_init__(self) -> None:
        given = np.asarray(self.states)
        if given.ndim != 2 or not given.size or not np.isin(given, (0, 1, MISSING)).all():
            raise InputError(f"Series {self.name!r} must be a time x gene array of 0, 1 and -1 (unknown).")
        states = given.astype(np.int8)
        states.flags.writeable = False
        object.__setattr__(self, "states", states)
        object.__setattr__(self, "times", tuple(self.times) or tuple(map(str, range(len(states)))))
        if len(self.times) != len(states):
            raise InputError(f"Series {self.name!r} has {len(states)} states but {len(self.times)} times.")
        if len(self.batches) not in (0, len(states)):
            raise InputError(f"Series {self.name!r} needs one batch for each of its states, or none.")
        object.__setattr__(self, "perturbation", perturbation_of(self.perturbation))
        if not set(self.perturbation.values()) <= {0, 1}:
            raise InputError(f"Series {self.name!r}: a perturbation holds a gene at 0 or at 1.")
        clock = np.array(self.clock, dtype=float) if np.size(self.clock) else _clock_of(self.times)
        if clock.shape != (len(states),) or not _rises(clock):
            raise InputError(f"Series {self.name!r} needs one time a state, rising, with steady ones last.")
        clock.flags.writeable = False
        object.__setattr__(self, "clock", clock)

    @property
    def steady(self) -> Flags:
        """Which samples are resting states. They come last."""
        return np.isposinf(self.clock)


def _clock_of(times: tuple[str, ...]) -> Floats:
    steady = np.array([str(time).casefold() == STEADY for time in times])
    with suppress(ValueError):
        clock = np.array(
            [np.inf if rests else float(time) for time, rests in zip(times, steady, strict=True)]
        )
        if _rises(clock):
            return clock
    return np.where(steady, np.inf, np.arange(len(times)))


def _rises(clock: Floats) -> bool:
    return bool(clock[0] > -np.inf and ((clock[:-1] < clock[1:]) | np.isposinf(clock[1:])).all())


class Transitions(NamedTuple):
    """Every pair of consecutive timed states, as transition x gene arrays, with perturbations applied."""

    before: States
    after: States
    held: Flags
    series: Ints
    time: Ints
    """The position of `before` in its series."""


class Rest(NamedTuple):
    """A steady sample, and the last timed one, its `start`, if there is one. Both rows are in `series`."""

    name: str
    start: str | None
    series: int
    row: int
    start_row: int


@dataclass(frozen=True, eq=False)
class Dataset(Tabular):
    """Series over the same genes. `thresholds` has one value a gene if the data were binarised.

    There are no series where a problem has only named states.

    `notes` say how the input was read, and `left_out` names its genes that were not chosen. The
    thresholds and the series' levels are on the `scale`. Where unmeasured genes were added, `measured` has
    the levels or cells of the others. Where the data are `cells`, each series sums up a branch.
    `clusters` are their named states. The `conditions` among the genes are off unless a series holds them.
    The samples of a screen are `pooled` cells.
    """

    genes: tuple[str, ...]
    series: tuple[Series, ...]
    thresholds: Floats | None = None
    notes: tuple[str, ...] = ()
    left_out: tuple[str, ...] = ()
    scale: Scale = field(default_factory=Scale)
    measured: "Dataset | None" = field(default=None, repr=False)
    cells: Cells | None = field(default=None, repr=False)
    clusters: NamedStates | None = None
    conditions: tuple[str, ...] = ()
    pooled: Pooled | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        if len(self.positions) != len(self.genes):
            raise InputError("Two genes have the same name.")
        for series in self.series:
            if series.states.shape[1] != len(self.genes):
                raise InputError(f"Series {series.name!r} needs one column for each of the genes.")
            for name in series.perturbation:
                self.index(name, f"The perturbation of series {series.name!r}")
        for name in self.conditions:
            self.index(name, "The conditions")
        if self.series and not (self.has_steady or any(len(series.states) > 1 for series in self.series)):
            raise InputError("The data hold no transition: a series needs at least two time points.")

    @cached_property
    def positions(self) -> dict[str, int]:
        return {name: gene for gene, name in enumerate(self.genes)}

    def index(self, name: str, where: str) -> int:
        if name not in self.positions:
            raise unknown_gene(name, self.genes, where)
        return self.positions[name]

    def check_transitions(self, job: str) -> None:
        if not len(self.transitions.before):
            raise InputError(f"{job} needs time series, and the data hold only states and steady samples.")

    def held(self, series: Series) -> Flags:
        held = np.zeros(len(self.genes), dtype=bool)
        held[[self.positions[name] for name in series.perturbation]] = True
        return held

    def states(self, series: Series) -> States:
        """A series' states with each held gene at its held value, whatever its cells say."""
        states = series.states.copy()
        for name, value in series.perturbation.items():
            states[:, self.positions[name]] = value
        return states

    @cached_property
    def transitions(self) -> Transitions:
        states = [self.states(series)[~series.steady] for series in self.series]
        counts, none = [max(0, len(each) - 1) for each in states], np.zeros((0, len(self.genes)), np.int8)
        held = np.array([self.held(series) for series in self.series], bool).reshape(-1, len(self.genes))
        series = np.repeat(np.arange(len(counts)), counts)
        return Transitions(
            before=np.concatenate([none, *(each[:-1] for each in states)]),
            after=np.concatenate([none, *(each[1:] for each in states)]),
            held=held[series],
            series=series,
            time=np.arange(len(series)) - np.searchsorted(series, series),
        )

    @cached_property
    def rests(self) -> tuple[Rest, ...]:
        """Each steady sample, with its name as a state."""
        found = []
        for number, series in enumerate(self.series):
            timed = int((~series.steady).sum())
            start = f"{series.name}@{series.times[timed - 1]}" if timed else None
            for at in range(timed, len(series.states)):
                name = f"{series.name}@{STEADY}" + f" {at - timed + 1}" * (at > timed)
                found.append(Rest(name, start, number, at, timed - 1))
        return tuple(found)

    def with_unmeasured(self, genes: Sequence[str]) -> "Dataset":
        """With more genes, unknown everywhere. Levels give way to their binary states."""
        series = (
            replace(
                each,
                states=np.pad(each.states, ((0, 0), (0, len(genes))), constant_values=MISSING),
                levels=None,
            )
            for each in self.series
        )
        measured = self if self.thresholds is not None or self.cells else self.measured
        return Dataset(
            (*self.genes, *genes),
            tuple(series),
            None,
            self.notes,
            self.left_out,
            measured=measured,
            clusters=self.clusters,
            conditions=self.conditions,
        )

    def with_inputs(self, unread: Sequence[str], conditions: Sequence[str]) -> "Dataset":
        """Add genes that have no readings, and conditions, which are off. The others keep their levels."""
        if not (unread or conditions):
            return self
        states = np.repeat([MISSING, 0], [len(unread), len(conditions)])
        levels = np.full(len(states), np.nan)

        def widened(rows: np.ndarray, added: np.ndarray) -> np.ndarray:
            return np.hstack([rows, np.tile(added, (len(rows), 1))])

        series = (
            replace(
                each,
                states=widened(each.states, states),
                levels=None if each.levels is None else widened(each.levels, levels),
            )
            for each in self.series
        )
        return replace(
            self,
            genes=(*self.genes, *unread, *conditions),
            series=tuple(series),
            thresholds=None if self.thresholds is None else np.append(self.thresholds, levels),
            conditions=(*self.conditions, *conditions),
        )

    def holding(self, perturbations: Sequence[Mapping[str, int]]) -> "Dataset":
        """Give each series all of its perturbation that there are genes for. A condition is read as set."""
        series = []
        for own, perturbation in zip(self.series, perturbations, strict=True):
            held = {gene: value for gene, value in perturbation.items() if gene in self.positions}
            others = {gene: value for gene, value in perturbation.items() if gene not in held}
            if (held, others) != (own.perturbation, own.others_held):
                states = own.states.copy()
                for name in set(held).intersection(self.conditions):
                    states[:, self.positions[name]] = held[name]
                own = replace(own, states=states, perturbation=held, others_held=others)
            series.append(own)
        return replace(self, series=tuple(series))

    @property
    def observations(self) -> int:
        """How many values a network must reproduce: those that end a transition, unless held or empty."""
        return int(((self.transitions.after != MISSING) & ~self.transitions.held).sum())

    def _records(self) -> Records:
        """The tidy form."""
        return ("series", "time", "perturbation", *self.genes), (
            (
                each.name,
                time,
                values_text(each.perturbation),
                *(None if bit == MISSING else bit for bit in state),
            )
            for each in self.series
            for time, state in zip(each.times, each.states.tolist(), strict=True)
        )

    @property
    def typical_interval(self) -> float:
        """The median, or 1 if there is none."""
        count = len(self.intervals)  # np.median would load numpy.ma, which takes longer than a small job.
        return float(np.sort(self.intervals)[[(count - 1) // 2, count // 2]].mean()) if count else 1.0

    @property
    def fates(self) -> dict[str, States]:
        """The resting ends of the cells' branches, in the genes that change or that tell them apart."""
        ends = {each.name: each.states[-1] for each in self.series if self.cells and each.steady.any()}
        if not (ends and self.cells):
            return {}
        rows, alike = np.array([*ends.values()]), dict[bytes, list[str]]()
        telling = self.cells.trending | (rows == 0).any(axis=0) & (rows == 1).any(axis=0)
        ends = {name: np.where(telling, end, MISSING).astype(np.int8) for name, end in ends.items()}
        for name, end in ends.items():
            alike.setdefault(end.tobytes(), []).append(name)
        return {" or ".join(names): ends[names[0]] for names in alike.values()}

    @property
    def has_steady(self) -> bool:
        return any(series.steady.any() for series in self.series)

    @cached_property
    def intervals(self) -> Floats:
        """Each transition's length on the clock."""
        return np.concatenate([[], *(np.diff(series.clock[~series.steady]) for series in self.series)])

    @cached_property
    def unread(self) -> frozenset[str]:
        """The genes that no series has a reading of."""
        unknown = [
            (each.states == MISSING if each.levels is None else np.isnan(each.levels)) for each in self.series
        ]
        read = {gene for rows in unknown for gene in compress(self.genes, np.asarray(~rows.all(axis=0)))}
        return frozenset(self.genes) - read

    @cached_property
    def unread_states(self) -> dict[int, int]:
        """For each gene without readings that was only ever held one way, its state when left alone."""
        ways: dict[int, set[int]] = {}
        for series in self.series:
            for name, value in series.perturbation.items():
                ways.setdefault(self.positions[name], set()).add(value)
        return {
            gene: 1 - min(values)
            for gene, values in ways.items()
            if len(values) == 1 and all((each.states[:, gene] == MISSING).all() for each in self.series)
        }

    @cached_property
    def empty_cells(self) -> int:
        return sum(int((self.states(series) == MISSING).sum()) for series in self.series)
