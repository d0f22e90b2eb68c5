"""Putting samples into series, each in time order."""

import unicodedata
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from satgrn.errors import InputError
from satgrn.io.names import GeneMatcher
from satgrn.io.series.merging import merge_hint
from satgrn.io.series.perturbations import perturbation_of
from satgrn.io.series.samples import Label
from satgrn.io.series.times import read_times


class Course(NamedTuple):
    """`points` lists the samples of each time point. `clock` is empty if the times are not numbers."""

    name: str | None
    file: int
    points: list[list[int]]
    times: tuple[str, ...]
    clock: list[float]
    perturbation: dict[str, int]


def courses(labels: Sequence[Label], genes: GeneMatcher, merging: bool) -> Iterator[Course]:
    for name, file, members in _groups(labels):
        own = [labels[at] for at in members]
        order, clock = _order(own)
        for part in _parts(own, order) if name is None else [range(len(own))]:
            points = [
                list(same) for _, same in groupby(sorted(part, key=order.__getitem__), order.__getitem__)
            ]
            for first, *repeats in points:
                if repeats and not merging:
                    raise InputError(
                        f"{own[repeats[0]].place} repeats the time {own[first].time!r} of "
                        f"{own[first].place}. If they are replicates, combine them with {merge_hint()}, "
                        "or tell them apart in a column `series`."
                    )
            yield Course(
                name,
                file,
                points=[[members[at] for at in point] for point in points],
                times=tuple(own[point[0]].time or str(at) for at, point in enumerate(points)),
                clock=[order[point[0]] for point in points] if clock else [],
                perturbation=perturbation_of([own[at] for point in points for at in point], genes),
            )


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
        plain = unicodedata.normalize("NFKC", name or "").casefold().rstrip(".")
        first = spellings.setdefault((file, plain), members)
        if first is not members and {labels[at].time for at in first}.isdisjoint(
            labels[at].time for at in members
        ):
            first += groups.pop((file, name))
    for (file, name), members in groups.items():
        held: dict[str, list[int]] = {}
        for at in members:
            held.setdefault(labels[at].perturbation, []).append(at)
        start = labels[members[0]].time
        # Perturbations that each have the first time and a later one are series of their own.
        times = [{labels[at].time for at in part} for part in held.values()]
        if len(held) > 1 and all(start in each and len(each) > 1 for each in times):
            yield from ((name and f"{name} {text}".strip(), file, part) for text, part in held.items())
        else:
            yield name, file, members


def _order(labels: Sequence[Label]) -> tuple[list[float], bool]:
    """A number for each sample to sort by, and whether it is a time."""
    if labels[0].time is None:
        return list(map(float, range(len(labels)))), False
    words = [label.time or "" for label in labels]
    if times := read_times(words, lambda at: labels[at].place):
        return times, True
    ranks = {word: float(rank) for rank, word in enumerate(dict.fromkeys(words))}
    return [ranks[word] for word in words], False


def _parts(labels: Sequence[Label], order: Sequence[float]) -> list[range]:
    """The series among unnamed rows: a new one starts where time restarts, or else at a blank row."""

    def cut(starts: list[int]) -> list[range]:
        return [range(start, end) for start, end in pairwise([0, *starts, len(labels)])]

    later = range(1, len(labels))
    if labels[0].time is None:
        parts = cut([at for at in later if labels[at].after_break])
        return parts if len(parts) < len(labels) else cut([])
    falls = [at for at in later if order[at] < order[at - 1]]
    blanks = [at for at in later if labels[at].after_break and order[at] <= order[at - 1]]
    restarts = [at for at in later if order[at] == order[0] != order[at - 1]]
    distinct = len(set(order)) == len(order)
    choices = [(blanks, 2)] if distinct else [(sorted({*blanks, *restarts}), 2), (blanks, 2), (falls, 3)]
    for strict in (True, False):
        for starts, shortest in choices:
            sizes = [(len({order[at] for at in part}), len(part)) for part in cut(starts)]
            if starts and all(times >= shortest and (times == rows or not strict) for times, rows in sizes):
                return cut(starts)
    return cut([])
