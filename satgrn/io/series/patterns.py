"""What the cells of a column show, whatever its header: a clock, labels of series, or identifiers."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from itertools import groupby, pairwise

from satgrn.io.regex import deferred
from satgrn.io.rows import Row
from satgrn.io.series.times import NO_UNIT, is_time, time_of
from satgrn.io.values import is_text, is_value

BITS = frozenset({"0", "1", "0.0", "1.0", "", "NA"})
WHOLE = deferred(r"-?\d{1,12}(?:[.,]0{0,2}|\.0+)?|NA|")


def are_bits(cells: Row) -> bool:
    return BITS.issuperset(cells)


def are_whole(cells: Sequence[str]) -> bool:
    return all(map(WHOLE.fullmatch, cells))


def are_words(cells: Row) -> bool:
    return is_text(cells) and not any(map(is_value, cells))


def are_times(cells: Row) -> bool:
    """Whether the cells say by themselves that they are times, as 4h and t2 do."""
    return is_time(cells[0]) and is_text(cells) and all(map(is_time, set(cells)))


def repeat(cells: Row) -> bool:
    return len(set(cells)) < len(cells)


def are_identifiers(cells: Row) -> bool:
    return all(map(str.isdecimal, cells)) and len(set(cells)) == len(cells) and not are_bits(cells)


def amounts(cells: Sequence[str]) -> list[float]:
    """The cells as plain numbers, without the steady ones. Empty if some cell is neither."""
    found = []
    for time in map(time_of, cells):
        if time is None or time.unit != NO_UNIT:
            return []
        found += [time.amount] * (time.kind != "steady")
    return found


def steps_evenly(numbers: Sequence[float], least: int) -> bool:
    """Whether there are at least so many distinct numbers, evenly spaced."""
    distinct = sorted(set(numbers))
    return len(distinct) >= least and len({round(b - a, 9) for a, b in pairwise(distinct)}) == 1


def rises(numbers: Sequence[float]) -> bool:
    """Whether the numbers count up, perhaps starting again from the first."""
    return len(set(numbers)) > 1 and all(a < b or b == numbers[0] != a for a, b in pairwise(numbers))


def is_counter(numbers: Sequence[float]) -> bool:
    """Whether the numbers count up in even steps from 0 or from one step, as no gene does."""
    distinct = sorted(set(numbers))
    return steps_evenly(numbers, 4) and rises(numbers) and numbers[0] in (0, distinct[1] - distinct[0])


def is_schedule(numbers: Sequence[float]) -> bool:
    """Whether the numbers, in any order, are times that a lab might choose: 0, 6, 24, 48 or 1, 2, 4, 8."""
    repeats = Counter(numbers)
    distinct = sorted(repeats)
    if len(distinct) < 3 or max(repeats.values()) > 2 * min(repeats.values()):
        return False
    from_zero = 0 in repeats
    if steps_evenly(distinct, 3):
        return rises(numbers) or distinct[0] == 0 or len(distinct) > 3
    positive = [number for number in distinct if number > 0]
    steps = [b - a for a, b in pairwise(positive)]
    widening = len(positive) > 3 and steps == sorted(steps)
    gradual = all(b <= (8 if from_zero else 4) * a for a, b in pairwise(positive))
    return (from_zero or widening) and gradual and all(map(_is_round, positive))


def _is_round(number: float) -> bool:
    """Whether the number is a whole number of quarters with no prime factor above 7."""
    quarters = 4 * number
    return quarters.is_integer() and pow(210, 40, int(quarters)) == 0


def are_serial(cells: Row) -> bool:
    """Whether a few consecutive whole numbers, other than 0 and 1 alone, each label several rows."""
    repeats = Counter(cells)
    if len(repeats) < 2 or min(repeats.values()) < 2 or are_bits(cells) or not are_whole(list(repeats)):
        return False
    numbers = sorted(amounts(list(repeats)))
    return bool(numbers) and numbers[-1] - numbers[0] == len(numbers) - 1


def come_in_runs(cells: Row) -> bool:
    """Whether equal cells stand together."""
    return 1 < len(set(cells)) == sum(1 for _ in groupby(cells))


def cross(labels: Row, times: Row) -> bool:
    """Whether there are several labels, and most have several times, as the names of series do."""
    own = defaultdict(set)
    for label, time in set(zip(labels, times, strict=True)):
        own[label].add(time)
    return len(own) > 1 and 2 * sum(len(each) > 1 for each in own.values()) > len(own)


def distinct_rows(*columns: Sequence[Hashable]) -> int:
    return len(set(zip(*columns, strict=True)))
