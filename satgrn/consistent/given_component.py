"""A gene whose rule is kept."""

from collections.abc import Iterator, Sequence
from random import Random

from satgrn.consistent.component import Odds, Rules, Usage
from satgrn.model import AnyRule


class GivenComponent:
    def __init__(self, gene: int, rule: AnyRule) -> None:
        self.genes: tuple[int, ...] = (gene,)
        self._rule = rule

    def counts(self) -> list[int]:
        return [1]

    def usage(self, odds: Odds | None) -> Usage:
        return [1], {(source, self.genes[0]): [1] for source in self._rule.regulators}

    def stream(self, spare: int) -> Iterator[tuple[int, Rules]]:
        yield 0, (self._rule,)

    def picks(self, excesses: Sequence[int], random: Random) -> list[Rules]:
        return [(self._rule,)] * len(excesses)
