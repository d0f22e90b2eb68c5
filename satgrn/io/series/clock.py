"""The times of all samples as numbers in one unit."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple, get_args

from satgrn.errors import InputError
from satgrn.io.series.samples import Label
from satgrn.io.series.stated import FILE_ORDER, naming
from satgrn.io.series.times import (
    DATE,
    HOUR,
    MINUTE,
    MINUTE_OR_MONTH,
    MONTH,
    NO_UNIT,
    UNITS,
    WEEK,
    Time,
    TimeUnit,
    is_steady,
    numbered,
    time_of,
)
from satgrn.text import option

USUAL_UNITS: list[TimeUnit] = ["minute", "hour", "day"]
"""A question offers these where the order of the times points to no unit."""


class Order(NamedTuple):
    """A number to sort each sample by, infinite if it is steady. If `real`, the numbers are times."""

    numbers: list[float]
    real: bool


class Clock:
    """Times keep their unit if they all have the same one, and else they are in hours.

    `stated` is the user's unit for times that have none, or only an `m`.
    """

    def __init__(self, labels: Sequence[Label], stated: TimeUnit | None) -> None:
        self._stated = UNITS[stated or ""]
        self.stated_was_used = False
        self._units: dict[int, set[int]] = {}
        dates = []
        for label in labels:
            if time := time_of(label.time or ""):
                self._units.setdefault(label.file, set()).add(time.unit or label.unit)
                dates += [time.amount] * (time.kind == "date")
        self._first_date = min(dates, default=0)
        self._all_units = set().union(*self._units.values()) - {NO_UNIT}
        with_stated = (self._all_units | {self._stated}) - {NO_UNIT}
        self._in_hours = len(with_stated) > 1

    def order(self, labels: Sequence[Label]) -> Order:
        """`labels` are those of one series, or of a file that names none."""
        timed = [label for label in labels if not is_steady(label.time)]
        numbers, real = self._timed_order(timed) if timed else Order([], False)
        each = iter(numbers)
        return Order([math.inf if is_steady(label.time) else next(each) for label in labels], real)

    def _timed_order(self, labels: Sequence[Label]) -> Order:
        if labels[0].time is None:
            return Order(list(map(float, range(len(labels)))), False)
        words = [label.time or "" for label in labels]
        found = list(map(time_of, words))
        if not any(found) and all(words):
            return _by_words(words, labels[0].place)
        times = [time for time in found if time]
        for label, time in zip(labels, found, strict=True):
            if time is None or (time.kind == "date") != (times[0].kind == "date"):
                raise InputError(
                    f"{label.place}: {(label.time or '')[:60]!r} is not a time like the others. Write one "
                    f"such as 4, 4h, 30 min or steady, or {_keep_order()}."
                )
        if self._stated == HOUR and all(time.kind == "daytime" for time in times):
            self.stated_was_used = True
        else:
            _check_midnight(times, labels)
        pairs = list(zip(times, labels, strict=True))
        m = self._meaning_of_m(pairs)
        self._check_missing_units(pairs, m)
        return Order([self._number(*pair, m) for pair in pairs], True)

    def _check_missing_units(self, pairs: Sequence[tuple[Time, Label]], m: int) -> None:
        """Ask for a missing unit, unless the other times have just one and it keeps the file's order."""
        bare = [label for time, label in pairs if time.amount and not (time.unit or label.unit)]
        if not bare or self._stated:
            return
        rivals = self._units[bare[0].file] - {NO_UNIT} or self._all_units
        mixed = any(time.unit for time, _ in pairs)
        if len(rivals) > 1:
            fault = "the others differ in theirs"
        elif mixed and not _counts_up([self._number(*pair, m) for pair in pairs]):
            fault = "that of the others would put the samples in another order"
        else:
            return
        fitting = [unit for unit in get_args(TimeUnit) if _counts_up(_in_seconds(pairs, UNITS[unit], m))]
        # Any unit that is short enough keeps the order, so the longest of them is the likeliest.
        offered = fitting[-1:] or USUAL_UNITS
        if "year" in fitting:
            # The time comes last, so no unit is too long.
            offered = [unit for unit in USUAL_UNITS if unit in fitting] or fitting[:1]
        raise InputError(
            f"{bare[0].place}: the time {bare[0].time!r} needs a unit, since {fault}. Give it as in "
            f"{' or '.join(option('time_unit', unit) for unit in offered)}."
        )

    def _meaning_of_m(self, pairs: Sequence[tuple[Time, Label]]) -> int:
        """Among hours an `m` is a minute. It takes weeks or a capital M, and the rows' order, for a month."""
        doubtful = [label for time, label in pairs if (time.unit or label.unit) == MINUTE_OR_MONTH]
        others = self._all_units - {MINUTE_OR_MONTH}
        if doubtful and self._stated in (MINUTE, MONTH):
            self.stated_was_used = True
            return self._stated
        if not doubtful or not others:
            return MINUTE
        words = "".join(label.time or "" for _, label in pairs)
        monthly = max(others) >= WEEK or ("M" in words and not words.isupper())
        if not monthly and min(others) <= HOUR:
            return MINUTE
        if monthly and _counts_up([self._number(*pair, MONTH) for pair in pairs]):
            return MONTH
        raise InputError(
            f"{doubtful[0].place}: the time {doubtful[0].time!r} could be in minutes or in months. Say which "
            f"with {option('time_unit', 'minute')} or {option('time_unit', 'month')}."
        )

    def _number(self, time: Time, label: Label, m: int) -> float:
        amount = time.amount - self._first_date if time.kind == "date" else time.amount
        unit = time.unit or label.unit
        if amount and not unit:
            self.stated_was_used |= bool(self._stated)
            unit = self._stated or max(
                self._units[label.file] - {NO_UNIT} or self._all_units, default=NO_UNIT
            )
        scale = (m if unit == MINUTE_OR_MONTH else unit) / HOUR if self._in_hours else 1
        # Rounding makes 20 min and 0:20 the same time.
        return float(f"{amount * scale:.12g}")


def _in_seconds(pairs: Sequence[tuple[Time, Label]], missing: int, m: int) -> list[float]:
    """Convert the times, with these meanings for a `missing` unit and for `m`."""
    units = (time.unit or label.unit or missing for time, label in pairs)
    return [
        time.amount * (m if unit == MINUTE_OR_MONTH else unit)
        for (time, _), unit in zip(pairs, units, strict=True)
    ]


def _keep_order() -> str:
    return f"keep the file's order with {naming('time_column', FILE_ORDER)}"


def _counts_up(numbers: list[float]) -> bool:
    return all(a <= b or b == numbers[0] for a, b in pairwise(numbers))


def _by_words(words: list[str], place: str) -> Order:
    """Words keep the file's order, unless they differ only in a number."""
    if any(map(DATE.search, words)):
        raise InputError(
            f"{place}: the date {words[0]!r} can be read in more than one way. Write dates as 2024-01-31, or "
            f"{_keep_order()}."
        )
    if numbers := numbered(words):
        lowest = min(numbers)
        return Order([number - lowest for number in numbers], False)
    ranks = {word: float(rank) for rank, word in enumerate(dict.fromkeys(words))}
    return Order([ranks[word] for word in words], False)


def _check_midnight(times: Sequence[Time], labels: Sequence[Label]) -> None:
    hours = list(dict.fromkeys(time.amount for time in times))
    falls = [later for earlier, later in pairwise(hours) if later < earlier]
    daytimes = all(time.kind == "daytime" for time in times)
    if daytimes and len(hours) > 2 and len(falls) == 1 and hours[-1] < hours[0] and max(hours) <= 24:
        label = next(label for time, label in zip(times, labels, strict=True) if time.amount == falls[0])
        raise InputError(
            f"{label.place}: {label.time!r} may be on the next day. Count the hours on past 24, or "
            f"{_keep_order()}. If all are hours from one start, give {option('time_unit', 'hour')}."
        )
