"""What every independent component of the consistent set offers."""

from collections.abc import Iterator, Mapping, Sequence
from math import prod
from random import Random
from typing import Protocol

from satgrn.model import AnyRule

Rules = tuple[AnyRule, ...]
"""One rule for each of a component's genes."""
Odds = Sequence[Mapping[int, int]]
"""For each target, how many times a rule counts for reading a regulator. The default is once."""
Usage = tuple[list[int], dict[tuple[int, int], list[int]]]
"""Weights by excess: of all choices, and of those with each (source, target) edge."""


class Component(Protocol):
    """The choices for some genes. A choice's `excess` is its mismatches above the fewest for those genes."""

    genes: tuple[int, ...]

    def counts(self) -> list[int]:
        """By excess, from 0."""

    def usage(self, odds: Odds | None) -> Usage: ...

    def stream(self, spare: int) -> Iterator[tuple[int, Rules]]:
        """Each choice whose excess is at most `spare`, with that excess."""

    def picks(self, excesses: Sequence[int], random: Random) -> list[Rules]:
        """A uniform draw for each of these excesses."""


def weight(odds: Odds | None, gene: int, rule: AnyRule) -> int:
    return prod(odds[gene].get(source, 1) for source in rule.regulators) if odds else 1
