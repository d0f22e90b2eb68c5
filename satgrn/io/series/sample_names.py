"""What the names of samples say about time. A number in a name is no time unless it is marked as one."""

import re
from collections import defaultdict
from collections.abc import Sequence

from satgrn.io.regex import deferred
from satgrn.io.series.times import STAGES, is_steady, is_time, numbered

TIME_IN_NAME = deferred(
    r"(?<![a-z\d])(?:\d+:\d\d|(?:tp?|time|day|week|zt)[_ ]?\d+(?:\.\d+)?|\d+(?:\.\d+)?(?=[_ ]?[a-z]))"
    r"(?:[_ ]?(?:s|sec|m|min|h|hrs?|hours?|hp[if]|d|days?|dp[if]|w|wk|weeks?|mo))?(?![a-z\d])",
    re.IGNORECASE,
)
STEPS = deferred(r"(?:V|X|state|stage)[_ ]?\d.*", re.IGNORECASE)
"""R's names for columns that have none or a number, and the words for the states of a run."""
SAMPLE = deferred(r"(?:s|sample|array|gsm|[sed]rr|.*rep(?:licate)?)[\W_]?\d+", re.IGNORECASE)
CONDITION = deferred(r"(wt|ko|ctrl|control|mock|(un)?treated|mutant)(?![a-z\d])", re.IGNORECASE)
FILE_NAME = deferred(r"[/\\]|\.[A-Za-z]")
"""A folder or an extension shows that a sample is named after its file."""


def times_in(names: Sequence[str]) -> list[str] | None:
    """The time of each name, if the names tell their times and nothing else, such as a replicate."""
    timed = [name for name in names if not is_steady(name)]
    if has_copies(timed):
        return None
    numbers = numbered(timed) or []
    if all(map(is_time, timed)):
        # D1, D2 and CT1, CT2 may as well be donors and controls.
        counted = numbers == list(range(1, len(timed) + 1)) and re.fullmatch(
            r"(?i)(d|ct)\W?1", timed[0] if timed else ""
        )
        # So may 101, 102 and 103 be the numbers of animals.
        coded = [int(name) for name in timed if name.isdecimal()]
        far_from_zero = len(coded) == len(timed) > 1 and min(coded) > max(99, 3 * (max(coded) - min(coded)))
        return None if counted or far_from_zero else list(names)
    if (numbers and STEPS.fullmatch(timed[0])) or all(STAGES.fullmatch(name) for name in timed):
        return list(names)
    found = {name: hit for name in timed if (hit := TIME_IN_NAME.search(name[:200])) and is_time(hit[0])}
    stems = {(name[: hit.start()], name[hit.end() :]) for name, hit in found.items()}
    if len(found) < len(set(timed)) or len(stems) > 1:
        return None
    return [found[name][0] if name in found else name for name in names]


def share_a_time(names: Sequence[str]) -> bool:
    """Whether two of the names tell the same time, so that they cannot follow each other in one series."""
    told = (tuple(filter(is_time, TIME_IN_NAME.findall(name[:200]))) for name in names)
    times = [each for each in told if each]
    return len(set(times)) < len(times)


def has_copies(labels: Sequence[str]) -> bool:
    """Whether .1, .2 and so on tell replicates apart, as R and pandas do with a repeated header."""
    suffixes = defaultdict(set)
    for label in labels:
        stem, dot, suffix = label.rpartition(".")
        if dot and suffix.isdecimal():
            suffixes[stem].add(suffix)
    counting = all(each == set("12345678"[: len(each)]) for each in suffixes.values())
    return counting and len(suffixes) > 1


def time_likeness(labels: Sequence[str]) -> int:
    """2 if most of the labels hold times, 1 if they are named as samples are, and else 0."""
    labels = labels[:500]
    timed = sum(is_time(label) or bool(STAGES.fullmatch(label)) or _holds_time(label) for label in labels)
    if timed == len(labels) or (timed > 1 and 2 * timed > len(labels)):
        return 2
    return int(all(STEPS.fullmatch(label) or SAMPLE.fullmatch(label[:200]) for label in labels))


def _holds_time(name: str) -> bool:
    found = TIME_IN_NAME.search(name[:200])
    return bool(found and is_time(found[0]))


def short_names(name: str, folder: bool = True) -> list[str]:
    """What a sample sheet may call a sample that is named after its file, longest first."""
    if name and not FILE_NAME.search(name):
        return [name]
    parent, _, file = name.replace("\\", "/").rpartition("/")
    stem = re.sub(r"[_.]?(ReadsPerGene|Aligned)\..*", "", file)
    names = [name, file, stem]
    while (shorter := re.sub(r"\.[A-Za-z]+$", "", stem)) != stem:
        names.append(stem := shorter)
    if folder:
        names.append(parent.rpartition("/")[2])
    return [each for each in names if each]
