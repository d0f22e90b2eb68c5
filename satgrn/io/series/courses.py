"""Putting samples into series, each in time order."""

import math
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from satgrn.errors import InputError
from satgrn.io.limits import check_cells
from satgrn.io.names import plain
from satgrn.io.series.clock import Clock
from satgrn.io.series.gaps import filled, usual_times
from satgrn.io.series.merging import merge_hint
from satgrn.io.series.perturbations import Perturbations
from satgrn.io.series.samples import Label
from satgrn.io.series.times import is_steady
from satgrn.model.dataset import STEADY
from satgrn.text import option


class Point(NamedTuple):
    """One time point. It has several `samples` if they are to be merged, and none if it is missing."""

    time: str
    clock: float
    samples: list[int]


class Course(NamedTuple):
    """`labelled` is whether the file gives times at all, and `real` whether they are numbers."""

    name: str | None
    file: int
    points: list[Point]
    labelled: bool
    real: bool
    perturbation: dict[str, int]

    @property
    def timed(self) -> list[Point]:
        return [point for point in self.points if point.clock < math.inf]


def courses(labels: Sequence[Label], clock: Clock, held: Perturbations, merging: bool) -> list[Course]:
    found = [
        course
        for name, file, members in _groups(labels)
        for course in _courses(name, file, {at: labels[at] for at in members}, clock, held, merging)
    ]
    return _with_missing_points(_with_missing_points(found, real=True), real=False)


def _courses(
    name: str | None, file: int, labels: dict[int, Label], clock: Clock, held: Perturbations, merging: bool
) -> Iterator[Course]:
    numbers, real = clock.order(list(labels.values()))
    order = dict(zip(labels, numbers, strict=True))
    for part in _parts(labels, order) if name is None else [list(labels)]:
        points: list[Point] = []
        for time, same in groupby(sorted(part, key=order.__getitem__), order.__getitem__):
            first, *repeats = samples = list(same)
            if time == math.inf:
                points += (Point(STEADY, time, [at]) for at in samples)
            elif repeats and not merging:
                raise InputError(
                    f"{labels[repeats[0]].place} repeats the time {labels[first].time!r} of "
                    f"{labels[first].place}. If they are replicates, combine them with {merge_hint()}, or "
                    f"tell them apart in a column `series` or one that {option('series_column')} names."
                )
            else:
                given = labels[first].time
                points.append(Point(given or str(len(points)), time if given else len(points), samples))
        perturbation = held.held_in([labels[at] for point in points for at in point.samples])
        yield Course(name, file, points, labels[points[0].samples[0]].time is not None, real, perturbation)


def _with_missing_points(found: list[Course], real: bool) -> list[Course]:
    """Real times are compared as numbers, and others as words."""

    def key(point: Point) -> float | str:
        return point.clock if real else point.time

    chosen = {
        at: each.timed for at, each in enumerate(found) if each.labelled and each.real == real and each.timed
    }
    schedules = {at: tuple(map(key, points)) for at, points in chosen.items()}
    if len(set(schedules.values())) < 2:
        return found
    usual = (
        usual_times([tuple(point.clock for point in points) for points in chosen.values()]) if real else ()
    )
    full = filled([*schedules.values(), usual])
    check_cells(
        sum(len(full[schedule]) for schedule in schedules.values()), "With its missing samples, the data"
    )
    labels = {key(point): point.time for points in chosen.values() for point in points}
    completed = list(found)
    for at, schedule in schedules.items():
        if len(full[schedule]) > len(schedule):
            samples = {key(point): point for point in chosen[at]}
            points = [
                (samples.get(time) or Point(labels[time], 0, []))._replace(
                    clock=float(time if real else place)
                )
                for place, time in enumerate(full[schedule])
            ]
            completed[at] = found[at]._replace(points=points + found[at].points[len(schedule) :])
    return completed


def _groups(labels: Sequence[Label]) -> Iterator[tuple[str | None, int, list[int]]]:
    """The name, file and samples of each named series, and of each file's unnamed rows."""
    groups: dict[tuple[int, str | None], list[int]] = {}
    for at, label in enumerate(labels):
        if label.series == "":
            raise InputError(f"{label.place} names no series. Add the name.")
        groups.setdefault((label.file, label.series), []).append(at)
    spellings: dict[tuple[int, str], list[int]] = {}
    for (file, name), members in list(groups.items()):
        # `WT` continues `wt`, unless both have the same times.
        first = spellings.setdefault((file, plain(name or "")), members)
        if first is not members and {labels[at].time for at in first}.isdisjoint(
            labels[at].time for at in members
        ):
            first += groups.pop((file, name))
    for (file, name), members in groups.items():
        held: dict[str, list[int]] = {}
        for at in members:
            held.setdefault(labels[at].perturbation, []).append(at)
        parts = {text: [labels[at] for at in part] for text, part in held.items()}
        if len(held) > 1 and _are_series(parts, named=name is not None):
            yield from ((name and f"{name} {text}".strip(), file, part) for text, part in held.items())
        else:
            yield name, file, members


def _are_series(held: dict[str, list[Label]], named: bool) -> bool:
    """Whether each perturbation has the first time and a later one, or is a resting state of its own."""
    timed = [label.time for part in held.values() for label in part if not is_steady(label.time)]
    for at, (text, part) in enumerate(held.items()):
        times = {label.time for label in part}
        if all(map(is_steady, times)):
            # After the first row of a series, an empty cell only repeats its perturbation.
            if (timed or named) and at and not text:
                return False
        elif timed[0] not in times or len(times) < 2:
            return False
    return True


def _parts(labels: dict[int, Label], order: dict[int, float]) -> list[list[int]]:
    """The series among unnamed rows. A steady row goes with the rows before it, or else with those after."""
    timed = [at for at in labels if order[at] < math.inf]
    starts = _starts([labels[at] for at in timed], [order[at] for at in timed]) if timed else []
    firsts = {timed[start] for start in starts}
    rows = list(labels)
    if timed and rows[0] != timed[0]:
        place = {at: number for number, at in enumerate(rows)}
        firsts = {rows[place[timed[start - 1]] + 1] for start in starts}
    parts: list[list[int]] = [[]]
    for at in rows:
        if at in firsts:
            parts.append([])
        parts[-1].append(at)
    return parts


def _starts(labels: Sequence[Label], order: Sequence[float]) -> list[int]:
    """Where a new series starts: where time restarts, or else at a blank row."""
    later = range(1, len(labels))
    if labels[0].time is None:
        breaks = [at for at in later if labels[at].after_break]
        return breaks if len(breaks) < len(later) else []
    falls = [at for at in later if order[at] < order[at - 1]]
    blanks = [at for at in later if labels[at].after_break and order[at] <= order[at - 1]]
    restarts = [at for at in later if order[at] == order[0] != order[at - 1]]
    distinct = len(set(order)) == len(order)
    choices = [(blanks, 2)] if distinct else [(sorted({*blanks, *restarts}), 2), (blanks, 2), (falls, 3)]
    for strict in (True, False):
        for starts, shortest in choices:
            sizes = [(len(set(order[a:b])), b - a) for a, b in pairwise([0, *starts, len(labels)])]
            if starts and all(times >= shortest and (times == rows or not strict) for times, rows in sizes):
                return starts
    return []
