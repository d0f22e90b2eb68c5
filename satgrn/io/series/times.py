"""Time labels such as `4`, `4h`, `30 min`, `t4`, `day 2` and `01:30`, as numbers that sort."""

import re
from collections.abc import Callable, Sequence
from datetime import UTC, datetime

from satgrn.errors import InputError

SECONDS = {
    1: "s sec secs second seconds",
    60: "m min mins minute minutes '",
    3600: "h hr hrs hour hours hpi hpf",
    86400: "d day days dpi dpf",
    604800: "w wk week weeks",
}
UNITS = {"": 0} | {unit: size for size, units in SECONDS.items() for unit in units.split()}
PREFIXES = ("t", "tp", "time", "timepoint", "step", "zt", "ct")
AMOUNT = r"(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[+-]?\d{1,2})?"
LABEL = re.compile(rf"(?:([a-z]+)[ _.=-]*)?(-?{AMOUNT})[ _.]?([a-z']*)")
HOLDS_TIME = re.compile(r"(?:^|[_ .])t?\d{1,4} ?(?:h|hr|min)(?:$|[_ .])")
CLOCK = re.compile(r"(\d+)[:h] ?(\d\d)(?::(\d\d)| ?min)?")


def _reading(label: str) -> tuple[float, int] | None:
    """An amount, and the seconds in its unit, or 0 if it has none."""
    label = label.lower().replace("−", "-").replace("\xa0", " ").removeprefix("'")
    if len(label) > 40:
        return None
    if clock := CLOCK.fullmatch(label):
        return int(clock[1]) * 3600 + int(clock[2]) * 60 + int(clock[3] or 0), 1
    if (found := LABEL.fullmatch(label)) and found[3] in UNITS:
        prefix, amount = found[1] or "", float(found[2].replace(",", "."))
        # R puts an X before a header that starts with a digit.
        if prefix in PREFIXES or prefix in ("", "d", "day", "hour", "week") or (prefix == "x" and found[3]):
            return amount, UNITS[found[3]] or UNITS.get(prefix, 0)
    try:
        moment = datetime.fromisoformat(label.upper())
    except ValueError:
        return None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp(), 1


def is_time(label: str) -> bool:
    return _reading(label) is not None


def numbered(labels: Sequence[str]) -> list[str] | None:
    """The one number in which the labels differ, as in V1, V2 or wt_0h, wt_4h."""
    parts = [re.fullmatch(r"(.*?)(\d{1,4}(?:\.\d+)?)(\D*)", label[:200]) for label in labels]
    if not all(parts) or len({(part[1], part[3]) for part in parts if part}) > 1:
        return None
    return [part[2] for part in parts if part]


def read_times(labels: Sequence[str], place: Callable[[int], str]) -> list[float] | None:
    """The times on one scale, or None if the labels are all words and only their order tells."""
    readings = [_reading(label) for label in labels]
    if not any(readings) and all(labels):
        if any(re.search(r"\d[/.-]\d+[/.-]\d", label) for label in labels):
            raise InputError(
                f"{place(0)}: the date {labels[0]!r} can be read in more than one way. "
                "Write dates as 2024-01-31, or give the time since the start."
            )
        return [float(each) for each in numbered(labels) or ()] or None
    units = {reading[1] for reading in readings if reading} - {0}
    times = []
    for at, reading in enumerate(readings):
        if reading is None:
            raise InputError(
                f"{place(at)}: {labels[at][:60]!r} is not a time. Write one such as 4, 4h or 30 min."
            )
        if reading[0] and not reading[1] and len(units) > 1:
            raise InputError(
                f"{place(at)}: the time {labels[at]!r} needs a unit, since the others differ in theirs."
            )
        times.append(reading[0] * (reading[1] or max(units, default=1)))
    return times
