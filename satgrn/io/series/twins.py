"""Columns that come with each gene or sample, as statistics do, under a word that says nothing certain."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

from satgrn.io.regex import deferred
from satgrn.io.series.quantities import parts_of
from satgrn.io.series.stated import ANY_TEXT, matches
from satgrn.text import some

SEPARATOR = deferred(r"[\s_.,:(\[-]+")
LONGEST_NAME = 200
"""No header is longer, and the work on a name grows with the square of its length."""


class Twins(NamedTuple):
    """The `names` that may be statistics, and `patterns` such as `*_IQR` by which an option names them."""

    names: list[str]
    patterns: list[str]

    def question(self, subject: str) -> str:
        """Start to ask about them. The `subject` is what the other names are of."""
        return f"each {subject} has a further entry ({some(self.names, 3)})"


def twins_among(names: Collection[str]) -> Twins | None:
    """Find `A_IQR` and `B_IQR` beside `A` and `B`, or `A_mean` and `B_mean`, if there is no other name."""
    distinct = dict.fromkeys(names)
    affixed = [name for name in distinct if len(name) <= LONGEST_NAME and SEPARATOR.search(name)]
    if 2 * len(affixed) < len(distinct):
        return None
    subjects_of: defaultdict[str, list[str]] = defaultdict(list)
    for name in affixed:
        for subject, pattern in _splits(name):
            subjects_of[pattern].append(subject)
    patterns_of: defaultdict[frozenset[str], list[str]] = defaultdict(list)
    for pattern, own in subjects_of.items():
        if len(own) > 1:
            patterns_of[frozenset(own)].append(pattern)
    for subjects, patterns in patterns_of.items():
        bare = subjects <= distinct.keys()
        if len(subjects) * (len(patterns) + bare) != len(distinct):
            continue
        levels = [pattern for pattern in patterns if parts_of(pattern).kind == "level"]
        # A number after a name counts probes or replicates.
        others = [each for each in patterns if each not in levels and any(map(str.isalpha, each))]
        if others and (bare or levels):
            found = [name for name in affixed if any(matches(each, name) for each in others)]
            # In an option, a comma would end the pattern.
            return Twins(found, [each.replace(",", ANY_TEXT) for each in others])
    return None


def _splits(name: str) -> Iterator[tuple[str, str]]:
    """Yield each start or end of a name that could be its subject, with the pattern of the rest."""
    for gap in SEPARATOR.finditer(name):
        if gap.start() > 0 and gap.end() < len(name):
            yield name[: gap.start()], ANY_TEXT + name[gap.start() :]
            yield name[gap.end() :], name[: gap.end()] + ANY_TEXT
