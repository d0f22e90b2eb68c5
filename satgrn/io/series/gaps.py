"""Samples that a series lacks, where the other series show the times at which they were due."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from itertools import pairwise
from typing import TypeVar

import numpy as np

Key = TypeVar("Key", bound=Hashable)


def filled(schedules: Sequence[tuple[Key, ...]]) -> dict[tuple[Key, ...], tuple[Key, ...]]:
    """Each schedule with the times that another one has between two of its own neighbours.

    Series that are sampled at unrelated times share no neighbours, and stay as they are.
    """
    distinct = list(dict.fromkeys(schedules))
    positions = [{time: at for at, time in enumerate(each)} for each in distinct]
    having: defaultdict[Key, set[int]] = defaultdict(set)
    for number, schedule in enumerate(distinct):
        for time in schedule:
            having[time].add(number)
    between: dict[tuple[Key, Key], tuple[Key, ...]] = {}

    def completed(schedule: tuple[Key, ...]) -> Iterator[Key]:
        yield from schedule[:1]
        for early, late in pairwise(schedule):
            if (early, late) not in between:
                others = sorted(having[early] & having[late])
                fillings = (distinct[at][positions[at][early] + 1 : positions[at][late]] for at in others)
                between[early, late] = max(
                    (each for each in fillings if set(schedule).isdisjoint(each)), key=len
                )
            yield from between[early, late]
            yield late

    return {schedule: tuple(completed(schedule)) for schedule in distinct}


def usual_times(schedules: Sequence[tuple[float, ...]]) -> tuple[float, ...]:
    """The times that most of the series have which run past them. Every series may lack one of them."""
    having = Counter(time for schedule in schedules for time in schedule)
    times = np.array(sorted(having))
    firsts, lasts = (np.sort([schedule[end] for schedule in schedules]) for end in (0, -1))
    running = np.searchsorted(firsts, times, "right") - np.searchsorted(lasts, times, "left")
    return tuple(
        time for time, series in zip(times.tolist(), running, strict=True) if 2 * having[time] > series
    )
