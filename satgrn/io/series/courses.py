"""Putting samples into series, each in time order."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from satgrn.errors import InputError
from satgrn.io.names import GeneMatcher
from satgrn.io.series.merging import MERGE_HINT
from satgrn.io.series.roles import NO_PERTURBATION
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
    groups: dict[tuple[int, str | None], list[int]] = {}
    for at, label in enumerate(labels):
        groups.setdefault((label.file, label.series), []).append(at)
    for (file, name), members in groups.items():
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
                        f"{own[first].place}. If they are "
                        f"replicates, combine them with {MERGE_HINT}, or tell them apart in a column "
                        "`series`."
                    )
            yield Course(
                name,
                file,
                points=[[members[at] for at in point] for point in points],
                times=tuple(own[point[0]].time or str(at) for at, point in enumerate(points)),
                clock=[order[point[0]] for point in points] if clock else [],
                perturbation=_perturbation([own[at] for point in points for at in point], genes),
            )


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
        parts = cut(
            [
                at
                for at in later
                if labels[at].after_break or labels[at].perturbation not in ("", labels[at - 1].perturbation)
            ]
        )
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


def _perturbation(labels: Sequence[Label], genes: GeneMatcher) -> dict[str, int]:
    held = _held(labels[0], genes)
    for label in labels[1:]:
        if label.perturbation not in ("", labels[0].perturbation) and _held(label, genes) != held:
            raise InputError(
                f"{label.place}: the perturbation {label.perturbation!r} differs from that at the series' "
                "first "
                "time point. A perturbation holds for a whole series, so start a new series here."
            )
    return held


def _held(label: Label, genes: GeneMatcher) -> dict[str, int]:
    held: dict[str, int] = {}
    text = "" if label.perturbation.lower() in NO_PERTURBATION else label.perturbation
    for part in filter(None, re.split(r"(?<=[01])\s?[;,](?:\s*|$)", text)):
        name, _, value = map(str.strip, part.rpartition("="))
        if not name or value not in ("0", "1"):
            raise InputError(
                f"{label.place}: write the perturbation {text[:60]!r} as GENE=0 or GENE=1, as in A=0;C=1."
            )
        if held.setdefault(genes.require(name, f"{label.place}, perturbation"), int(value)) != int(value):
            raise InputError(f"{label.place}: the perturbation holds {name} at both 0 and 1. Keep one.")
    return held
