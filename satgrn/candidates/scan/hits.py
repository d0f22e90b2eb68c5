"""What a search of regulator sets hands back."""

from typing import NamedTuple

from satgrn.model import Ints

LANES = 64
"""The most targets that are searched together."""
NEVER = 1 << 60


class Hits(NamedTuple):
    """Regulator sets of one target in lexicographic order, with a lower bound on each one's error."""

    lane: int
    sets: Ints
    errors: Ints
    rarity: Ints | None
    """As in `kernel.scan`, or None if the sets come from a search that is quick to repeat."""


class Round(NamedTuple):
    hits: list[Hits]
    scored: int
