"""Networks as one choice from each component, with the excesses adding up to at most the slack."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, chain
from math import prod
from operator import itemgetter
from random import Random

from satgrn.consistent.component import Component, Odds, Rules
from satgrn.runtime.run import Run

MOST_REMEMBERED = 30_000


@dataclass(frozen=True)
class Product:
    components: Sequence[Component]
    slack: int
    run: Run

    def count(self) -> int:
        return self.total(self._all_counts())

    def total(self, counts: Sequence[list[int]]) -> int:
        """The number of networks, given each component's counts by excess."""
        return sum(self._tails(counts)[0]) if self.slack else prod(each[0] for each in counts)

    def shares(self, odds: Odds | None = None) -> dict[tuple[int, int], float]:
        """Each (source, target) edge's part of the networks, if it has any."""
        usages = [component.usage(odds) for component in self.components]
        tails = self._tails([totals for totals, _ in usages]) if self.slack else [[1]] * (len(usages) + 1)
        shares: dict[tuple[int, int], float] = {}
        head = [1]
        for (totals, edges), tail in zip(usages, tails[1:], strict=True):
            rest = list(accumulate(self._times(head, tail)))
            room = [rest[min(self.slack - excess, len(rest) - 1)] for excess in range(len(totals))]
            whole = sum(map(int.__mul__, totals, room))
            shares |= {
                edge: own / whole for edge, row in edges.items() if (own := sum(map(int.__mul__, row, room)))
            }
            head = self._times(head, totals) if self.slack else head
        return shares

    def stream(self) -> Iterator[tuple[int, Rules]]:
        """An odometer whose last component turns fastest. Memory does not grow with the networks listed."""
        memory: dict[tuple[int, int], list[tuple[int, Rules]]] = {}
        order, last = self.order, len(self.components) - 1

        def choices(at: int, spare: int) -> Iterator[tuple[int, Rules]]:
            seen: list[tuple[int, Rules]] = []
            for choice in self.components[at].stream(spare):
                if len(seen) <= MOST_REMEMBERED:
                    seen.append(choice)
                yield choice
            if len(seen) <= MOST_REMEMBERED:
                memory[at, spare] = seen

        wheels, spent, chosen = [choices(0, self.slack)], [0], list[Rules]()
        while wheels:
            at = len(wheels) - 1
            if at == last:
                earlier = tuple(chain.from_iterable(chosen))
                yield from ((spent[-1] + excess, order(earlier + rules)) for excess, rules in wheels[-1])
            if turned := next(wheels[-1], None):
                spent.append(spent[-1] + turned[0])
                chosen.append(turned[1])
                key = at + 1, self.slack - spent[-1]
                wheels.append(iter(memory[key]) if key in memory else choices(*key))
            else:
                del wheels[-1], spent[-1], chosen[-1:]

    def draws(self, count: int, random: Random) -> list[tuple[int, Rules]]:
        """Draw exactly uniformly. A component that runs out of time makes the draws fewer."""
        excesses, order = self.excesses(count, random), self.order
        columns = [each.picks(own, random) for each, own in zip(self.components, excesses, strict=True)]
        spent = map(sum, zip(*excesses, strict=True))
        return [(used, order(tuple(chain(*row)))) for used, *row in zip(spent, *columns, strict=False)]

    def excesses(self, count: int, random: Random) -> list[list[int]]:
        """Component x draw. Each is drawn in proportion to the networks that it leads to."""
        counts, spent = self._all_counts(), [0] * count
        found, tails = [[0] * count for _ in counts], self._tails(counts)[1:] if self.slack else []
        for excesses, own, tail in zip(found, counts, tails, strict=False):
            rest = list(accumulate(tail))
            for draw, used in enumerate(spent):
                left = range(self.slack - used, -1, -1)
                ways = [
                    each * rest[min(spare, len(rest) - 1)] for each, spare in zip(own, left, strict=False)
                ]
                excesses[draw] = weighted_index(ways, random)
                spent[draw] += excesses[draw]
        return found

    def _all_counts(self) -> list[list[int]]:
        counts: list[list[int]] = []
        for component in self.components:
            self.run.report("Counting", len(counts), len(self.components))
            counts.append(component.counts())
        return counts

    @cached_property
    def order(self) -> Callable[[Rules], Rules]:
        """From the order of the components to that of the genes."""
        genes = [gene for component in self.components for gene in component.genes]
        return (
            tuple if genes == sorted(genes) else itemgetter(*sorted(range(len(genes)), key=genes.__getitem__))
        )

    def _tails(self, counts: Sequence[list[int]]) -> list[list[int]]:
        """Entry i counts the choices of the components from i on, by their total excess."""
        return list(accumulate(reversed(counts), self._times, initial=[1]))[::-1]

    def _times(self, left: list[int], right: list[int]) -> list[int]:
        product = [0] * min(len(left) + len(right) - 1, self.slack + 1)
        for shift, factor in enumerate(right[: len(product)]):
            for excess, ways in enumerate(left[: len(product) - shift] if factor else (), shift):
                product[excess] += factor * ways
        return product


def weighted_index(weights: Sequence[int], random: Random) -> int:
    """`random.choices` rounds its weights to floats, which these outgrow."""
    ends = list(accumulate(weights))
    return bisect_right(ends, random.randrange(ends[-1]))
