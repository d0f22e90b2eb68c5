"""Time labels such as `4`, `4h`, `30 min`, `t4`, `day 2`, `01:30` and `steady`."""

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from typing import Literal, NamedTuple

from satgrn.errors import InputError
from satgrn.io.regex import deferred

TimeUnit = Literal["second", "minute", "hour", "day", "week", "month", "year"]

NO_UNIT, MINUTE_OR_MONTH = 0, -1
MINUTE, HOUR, DAY, WEEK, MONTH = 60, 3600, 86_400, 604_800, 2_629_800
SPELLINGS = {
    1: "s sec secs second seconds",
    MINUTE: "min mins minute minutes mpi '",
    HOUR: "h hr hrs hour hours hpi hpf hpa hpt",
    DAY: "d day days dpi dpf dpa dpc dpt div",
    WEEK: "w wk wks week weeks wpi",
    MONTH: "mo month months",
    12 * MONTH: "y yr yrs year years",
    MINUTE_OR_MONTH: "m",
}
UNITS = {"": NO_UNIT} | {unit: seconds for seconds, units in SPELLINGS.items() for unit in units.split()}
"""The seconds in each unit."""
PREFIXES = dict.fromkeys(("", "t", "tp", "time", "timepoint", "step"), NO_UNIT) | {
    unit: UNITS[unit] for unit in ("d", "day", "div", "dpi", "hour", "hpi", "week", "wk", "month")
}
CIRCADIAN = ("zt", "ct")
STAGES = deferred(
    "baseline|before|pre|start|initial|early|mid|middle|intermediate|late|after|post|end|final", re.I
)

AMOUNT = r"(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[+-]?\d{1,2})?"
LABEL = deferred(rf"(?:([a-z]+)[ _.=-]*?)?(-?{AMOUNT})[ _.]?([a-z']*)")
CLOCK = deferred(r"(-?)(\d+)[:h] ?(\d\d)(?::(\d\d)| ?min)?")
INTERVAL = deferred(rf"({AMOUNT}) ?[-–] ?{AMOUNT} ?([a-z]+)")
DAYS_AND_REST = deferred(r"(\d+) ?(?:d|days?),? ?(\d.*)")
DATE = deferred(r"\d[/.-]\d+[/.-]\d")
DATE_FORMS = ("%Y %m %d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d %b %y")
"""The spellings of a date that can be read in one way only, with spaces for their punctuation."""
STEADY_LABEL = deferred(r"steady([ _-]?state)?(\.\d+)?")


class Time(NamedTuple):
    """`unit` is in seconds, or NO_UNIT or MINUTE_OR_MONTH. A `daytime` may start again at midnight."""

    amount: float
    unit: int = NO_UNIT
    kind: Literal["span", "daytime", "date", "steady"] = "span"


@lru_cache(4096)
def time_of(label: str) -> Time | None:
    label = label.lower().replace("−", "-").replace("\xa0", " ").removeprefix("'")
    if len(label) > 40:
        return None
    if STEADY_LABEL.fullmatch(label):
        return Time(math.inf, kind="steady")
    if clock := CLOCK.fullmatch(label):
        hours = int(clock[2]) + int(clock[3]) / 60 + int(clock[4] or 0) / HOUR
        return Time(-hours if clock[1] else hours, HOUR, "daytime")
    if (found := LABEL.fullmatch(label)) and found[3] in UNITS:
        prefix, amount, unit = found[1] or "", float(found[2].replace(",", ".")), UNITS[found[3]]
        # After a word, a dash is a hyphen unless it touches only the number, as in `day -1`.
        amount = abs(amount) if label.startswith(f"{prefix}-") and prefix else amount
        if prefix in CIRCADIAN:
            return Time(amount, unit or HOUR, "daytime")
        # R puts an X before a header that starts with a digit.
        if prefix in PREFIXES or (prefix == "x" and unit):
            return Time(amount, unit or PREFIXES[prefix])
    if (ends := INTERVAL.fullmatch(label)) and UNITS.get(ends[2]):
        return time_of(ends[1] + ends[2])
    if (parts := DAYS_AND_REST.fullmatch(label)) and (rest := time_of(parts[2])) and rest.unit == HOUR:
        return Time(24 * int(parts[1]) + rest.amount, HOUR)
    moment = _moment(label)
    if moment is None:
        return None
    return Time(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() / HOUR, HOUR, "date")


def _moment(label: str) -> datetime | None:
    """Read a date, perhaps with a time of day."""
    with suppress(ValueError):
        return datetime.fromisoformat(label.upper())
    if found := re.fullmatch(r"(\w+)[ ./-]+(\w+)[ ,./-]+(\d+)(?:[ ,]+(\d+:\d\d(?::\d\d)?))?", label):
        hours = time_of(found[4] or "0") or Time(0)
        for form in DATE_FORMS:
            with suppress(ValueError, OverflowError):
                return datetime.strptime(" ".join(found.groups()[:3]), form) + timedelta(hours=hours.amount)
    return None


def is_time(label: str) -> bool:
    return time_of(label) is not None


def is_steady(label: str | None) -> bool:
    return bool(label and STEADY_LABEL.fullmatch(label.lower()))


def unit_in(header: str) -> int:
    """The unit that a header such as `Time (h)`, `time_min` or `dpi` names."""
    words = re.findall(r"[a-z]+", re.sub(r"(?i)^time(in)?", "", header[:100]).lower())
    return next((UNITS[word] for word in words if word in UNITS), NO_UNIT)


def added_up(parts: Sequence[tuple[str, str]], place: str) -> str:
    """Add up a time that comes in parts, such as a day and an hour. Each is a label and its header."""
    hours = 0.0
    for label, header in parts:
        time = time_of(label)
        if time and time.kind == "steady":
            return label
        if time is None or (unit := time.unit or unit_in(header)) <= NO_UNIT:
            raise InputError(
                f"{place}: times that are added up each need a unit, as in 2d or 4h, unlike {label!r}."
            )
        hours += time.amount * unit / HOUR
    return f"{hours:.12g}h"


def numbered(labels: Sequence[str]) -> list[float] | None:
    """The one number in which the labels differ, as in V1, V2 or E10.5, E12.5."""
    parts = [re.fullmatch(r"(.*?)(\d{1,4}(?:\.\d+)?)(\D*)", label[:200]) for label in labels]
    if not all(parts) or len({(part[1], part[3]) for part in parts if part}) > 1:
        return None
    return [float(part[2]) for part in parts if part]
