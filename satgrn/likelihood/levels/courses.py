"""The series as rows for the filter: replicates averaged, real times, and curves that all may share."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from satgrn.likelihood.replicates import elapsed, levels_of, replicates
from satgrn.model import MISSING, Dataset, Flags, Floats, Ints, States
from satgrn.problem import Problem

MOST_CURVES = 7
"""They hold nearly all the variance of a smooth course."""
CURVE_LENGTH = 0.3
"""The share of a course over which a shared movement stays alike."""
DENSE = 12
"""The samples in a course from which on a delay or a washout can be seen."""
LONE_INTERVAL = 0.25
"""Stands in for the typical interval where all samples are steady."""
SETTLED = 3.0
"""After so many relaxations, a gene has caught up to within a twentieth."""
TIME_DIGITS = 9
"""Sums of intervals are rounded so far, so that equal times are equal."""


@dataclass(frozen=True, eq=False)
class Courses:
    """Course c has the rows from `starts[c]`. The unit of time is a typical course's length, the `span`.

    A row's gap is the time since the row before: 0 for a first row, and infinite for a steady one. `curves`
    is curve x row. With standard normal weights, they make a course that all series share. `batches`
    is batch x row.

    `levels` is row x gene, the mean of readings that are worth `counts` usual ones. `held` is 0, 1 or
    MISSING. `usual` is where a gene rests if it hardly moves: on if it was ever lowered, off if raised, and
    else at its one state or 1/2.
    `sample_rows` has each sample's row. `experiments` has a number for each row, which replicates share.
    `sampling` is each gene's variance in a usual sample that comes from its cells alone, or 0.
    """

    starts: Ints
    gaps: Floats
    span: float
    curves: Floats
    batches: Floats
    levels: Floats
    counts: Floats
    held: States
    ignored: Flags
    usual: Floats
    sample_rows: Ints
    experiments: Ints
    sampling: Floats

    @classmethod
    def of(cls, problem: Problem) -> "Courses":
        data = problem.data
        ignored = [np.zeros(series.states.shape, dtype=bool) for series in data.series]
        for at, gene in problem.ignore:
            ignored[data.transitions.series[at]][data.transitions.time[at] + 1, gene] = True
        firsts = np.cumsum([0, *(len(series.states) for series in data.series)])
        parts = [[*_courses(data, group, ignored, firsts)] for group in replicates(data)]
        groups = [group for own in parts for group in own]
        clocks = [group.clock for group in groups]
        spans = [clock[np.isfinite(clock)].max(initial=0) for clock in clocks]
        span = float(np.median([each for each in spans if each] or [1]))
        gaps = np.concatenate([np.diff(clock, prepend=0) for clock in clocks]) / span
        starts = np.cumsum([0, *map(len, clocks)])
        rows = np.concatenate([first + group.rows for group, first in zip(groups, starts, strict=False)])
        sample_rows = rows[np.argsort(np.concatenate([group.samples for group in groups]))]
        shared = _curves(np.concatenate(clocks)) if np.count_nonzero(spans) > 1 else np.zeros((0, len(gaps)))
        states = np.concatenate([data.states(series) for series in data.series])
        held = np.concatenate([group.held for group in groups])
        usual = (1.0 + (states == 1).any(axis=0) - (states == 0).any(axis=0)) / 2
        lowered = (held == 0).any(axis=0)
        raised = (held == 1).any(axis=0)
        sampling = data.pooled.sampling if data.pooled else np.zeros(0)
        return cls(
            starts,
            gaps,
            span,
            shared,
            _batch_curves(data, sample_rows),
            np.concatenate([group.levels for group in groups]),
            np.concatenate([group.counts for group in groups]),
            held,
            np.concatenate([group.ignored for group in groups]),
            np.where(lowered != raised, lowered, usual) * ~np.isin(data.genes, data.conditions),
            sample_rows,
            np.repeat(np.arange(len(parts)), [sum(len(each.clock) for each in own) for own in parts]),
            np.append(sampling, np.zeros(len(data.genes) - len(sampling))),
        )

    @cached_property
    def follows(self) -> Flags:
        """The rows that come a finite time after another."""
        return np.asarray((self.gaps > 0) & np.isfinite(self.gaps))

    @cached_property
    def perturbed(self) -> Flags:
        """The genes that are held in some row."""
        return np.asarray((self.held >= 0).any(axis=0))

    @cached_property
    def timed(self) -> bool:
        return bool(self.follows.any())

    @property
    def dense(self) -> bool:
        return bool(np.diff(self.starts).max() >= DENSE)

    @property
    def interval(self) -> float:
        """The typical time between two samples."""
        return float(np.median(self.gaps[self.follows])) if self.timed else LONE_INTERVAL

    def shows_lag(self, rate: float) -> bool:
        """Whether a gene of this rate would be seen to lag behind its regulators."""
        return self.timed and rate * self._shortest < SETTLED

    def seen_lag(self, rates: Floats) -> Floats:
        """Return the share of each gene's lag that is still left at the very next sample."""
        return np.asarray(np.exp(-rates * self._shortest)) if self.timed else np.zeros(len(rates))

    @cached_property
    def _shortest(self) -> float:
        return float(self.gaps[self.follows].min())

    @cached_property
    def times(self) -> Floats:
        """Each row's, from the start of its course."""
        times = np.concatenate([*map(np.cumsum, np.split(self.gaps, self.starts[1:-1]))])
        return np.asarray(times.round(TIME_DIGITS))

    @property
    def course(self) -> Ints:
        """Each row's."""
        return np.repeat(np.arange(len(self.starts) - 1), np.diff(self.starts))

    def treatments(self, washout: float) -> Floats:
        """Return time course x row: 1 for its intervals that end by the washout."""
        timed = np.unique(self.course[self.follows])
        return np.asarray(1.0 * ((self.course == timed[:, None]) & (self.times <= washout)))


class _Averaged(NamedTuple):
    """Replicates as one course. It has these `samples`, numbered through all series, in these `rows`."""

    clock: Floats
    levels: Floats
    counts: Floats
    held: States
    ignored: Flags
    samples: Ints
    rows: Ints


def _courses(data: Dataset, group: list[int], ignored: list[Flags], firsts: Ints) -> Iterator[_Averaged]:
    """Average a group of series. `firsts` has the number of each series' first sample.

    Samples that are all steady stay apart, since nothing else shows their noise.
    """
    own = [data.series[at] for at in group]
    times = np.concatenate([elapsed(series) for series in own])
    values = np.concatenate([*map(levels_of, own)])
    left_out = np.concatenate([ignored[at] for at in group])
    samples = np.concatenate([np.arange(firsts[at], firsts[at + 1]) for at in group])
    weights = np.concatenate(
        [np.ones(len(each.times)) if each.weights is None else each.weights for each in own]
    )
    held = np.where(data.held(own[0]), data.states(own[0])[0], MISSING)
    held[[data.positions[gene] for gene in data.pooled.idle] if data.pooled else []] = MISSING
    everything = np.arange(len(times))
    for part in everything[:, None] if np.isinf(times).all() else everything[None]:
        clock, rows = np.unique(times[part], return_inverse=True)
        into = (rows == np.arange(len(clock))[:, None]).astype(np.float64)
        counts = into * weights[part] @ np.isfinite(values[part])
        sums = into * weights[part] @ np.nan_to_num(values[part])
        yield _Averaged(
            clock,
            sums / np.where(counts, counts, np.nan),
            counts,
            np.tile(held, (len(clock), 1)),
            into @ left_out[part] > 0,
            samples[part],
            rows,
        )


def _batch_curves(data: Dataset, sample_rows: Ints) -> Floats:
    """Return batch x row: the share of the row's samples that are in it. One batch alone explains nothing."""
    batches = np.array([name for each in data.series for name in each.batches or [""] * len(each.times)])
    names, counts = np.unique(batches, return_counts=True)
    shared = names[(names != "") & (counts > 1) & (counts < len(batches))]
    sizes = np.bincount(sample_rows)
    curves = [np.bincount(sample_rows, batches == name) / sizes for name in shared]
    return np.reshape(curves, (len(curves), len(sizes)))


def _curves(clock: Floats) -> Floats:
    """The leading eigenfunctions of a Matérn process that starts at 0.

    Its clock lies halfway between the times and their ranks, as labs sample densely where things move.
    """
    times, row = np.unique(clock, return_inverse=True)
    timed = times[np.isfinite(times)]
    warped = (timed / timed[-1] + np.linspace(0, 1, len(timed))) / 2
    distance = np.sqrt(3) * abs(warped[:, None] - warped) / CURVE_LENGTH
    covariance = (1 + distance) * np.exp(-distance)
    values, vectors = np.linalg.eigh(covariance - covariance[0] - covariance[:, :1] + 1)
    count = min(MOST_CURVES, len(timed) - 1)
    curves = vectors[:, -count:] * np.sqrt(values[-count:])
    return np.ascontiguousarray(np.vstack([curves, curves[-1:]])[row].T * (np.isfinite(clock)))
