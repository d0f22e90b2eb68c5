"""The series as rows for the filter: replicates averaged, real times, and curves that all may share."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from satgrn.likelihood.replicates import elapsed, levels_of, replicates
from satgrn.model import MISSING, Flags, Floats, Ints, States
from satgrn.problem import Problem

MOST_CURVES, CURVE_LENGTH = 7, 0.3


class Rows(NamedTuple):
    """Course c has the rows from `starts[c]`. Its kind is 1 if it is a lone steady sample, and else 0.

    The unit of time is a typical course's length. A row's gap is the time since the row before: 0 for a
    first row, and infinite for a steady one. `curves` is curve x row. With standard normal weights, they
    make a course that all series share. `treated` is 1 where a row's gap ends by the washout, if any.
    """

    starts: Ints
    kinds: Ints
    gaps: Floats
    curves: Floats
    treated: Floats


@dataclass(frozen=True, eq=False)
class Courses:
    """Row x gene arrays. `levels` is the mean of `counts` readings, and `held` is 0, 1 or MISSING.

    `usual` is the state of each gene that was read as constant, and 1/2 for the others.
    """

    rows: Rows
    levels: Floats
    counts: Floats
    held: States
    ignored: Flags
    usual: Floats

    @classmethod
    def of(cls, problem: Problem) -> "Courses":
        data = problem.data
        members = replicates(data)
        ignored = [np.zeros(series.states.shape, dtype=bool) for series in data.series]
        for at, gene in problem.ignore:
            ignored[data.transitions.series[at]][data.transitions.time[at] + 1, gene] = True
        levels, counts, held, skipped, clocks = [], [], [], [], []
        for group in members:
            own = [data.series[at] for at in group]
            clock, row = np.unique(np.concatenate([elapsed(series) for series in own]), return_inverse=True)
            values = np.concatenate([*map(levels_of, own)])
            into = (row == np.arange(len(clock))[:, None]).astype(np.float64)
            counts.append(into @ np.isfinite(values))
            levels.append(
                np.where(counts[-1], into @ np.nan_to_num(values) / np.maximum(counts[-1], 1), np.nan)
            )
            held.append(
                np.tile(np.where(data.held(own[0]), data.states(own[0])[0], MISSING), (len(clock), 1))
            )
            skipped.append(into @ np.concatenate([ignored[at] for at in group]) > 0)
            clocks.append(clock)
        spans = [clock[np.isfinite(clock)].max(initial=0) for clock in clocks]
        span = float(np.median([each for each in spans if each] or [1]))
        gaps = np.concatenate([np.diff(clock, prepend=0) for clock in clocks]) / span
        starts, kinds = np.cumsum([0, *map(len, clocks)]), np.array([int(clock[0] > 0) for clock in clocks])
        curves = _curves(np.concatenate(clocks)) if any(spans) else np.zeros((0, len(gaps)))
        means, readings, holds, skips = map(np.concatenate, (levels, counts, held, skipped))
        states = np.concatenate([data.states(series) for series in data.series])
        usual = (1.0 + (states == 1).any(axis=0) - (states == 0).any(axis=0)) / 2
        return cls(
            Rows(starts, kinds, gaps, curves, np.zeros(len(gaps))), means, readings, holds, skips, usual
        )

    @property
    def interval(self) -> float:
        """The typical time between two samples."""
        gaps = self.rows.gaps[(self.rows.gaps > 0) & np.isfinite(self.rows.gaps)]
        return float(np.median(gaps)) if len(gaps) else 0.25

    @property
    def unperturbed(self) -> int:
        """How many time courses hold no gene."""
        return int((self.held[self.rows.gaps == 0] == MISSING).all(axis=1).sum())

    @property
    def times(self) -> Floats:
        """Each row's, from the start of its course."""
        return np.concatenate([*map(np.cumsum, np.split(self.rows.gaps, self.rows.starts[1:-1]))])

    def treated_until(self, washout: float) -> "Courses":
        treated = (self.rows.gaps > 0) & (self.times <= washout + 1e-9)
        return replace(self, rows=self.rows._replace(treated=treated.astype(np.float64)))

    @property
    def course(self) -> Ints:
        """Each row's."""
        return np.repeat(np.arange(len(self.rows.kinds)), np.diff(self.rows.starts))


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
