"""The rules of one gene that is independent of the others, in closed form."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from random import Random

import numpy as np

from satgrn.candidates.counting import count_tables, random_table, tables_within
from satgrn.candidates.scan.bound import own_filter, within
from satgrn.candidates.scan.exhaustive import Scan
from satgrn.consistent.component import Odds, Rules, Usage
from satgrn.model import Ints, Rule
from satgrn.runtime.run import Run

CELLS_PER_BATCH = 1_000_000


class GeneComponent:
    """Uses the regulator sets that the scan kept if those are all, and otherwise scans again.

    With `sampled` it takes the kept sets as a sample of all, and its figures are estimates.
    """

    def __init__(self, scan: Scan, gene: int, slack: int, run: Run, sampled: bool = False) -> None:
        target, found = scan.targets[gene], scan.shortlists[gene]
        self.genes: tuple[int, ...] = (gene,)
        self.fewest = found.candidates[0].cost // target.price
        thinned = found.thinned_at <= self.fewest
        self._target, self._symmetry, self._compiled = target, scan.symmetry[gene], scan.compiled
        self._run = run
        self._slack = min(slack, target.total - self.fewest)
        self._ties = (
            found.ties
            if found.room and not self._slack and ((sampled and not found.dropped) or not thinned)
            else None
        )
        self.estimated = thinned and self._ties is not None
        self._plain: Usage | None = None

    @property
    def counted_so_far(self) -> list[int]:
        return self._plain[0] if self._plain else [1]

    def counts(self) -> list[int]:
        return self.usage(None)[0]

    def usage(self, odds: Odds | None) -> Usage:
        gene = self._target.gene
        if odds and odds[gene]:
            return self._usage(np.vectorize(lambda source: odds[gene].get(source, 1), otypes=[object]))
        self._plain = self._plain or self._usage(None)
        return self._plain

    def stream(self, spare: int) -> Iterator[tuple[int, Rules]]:
        most = self.fewest + min(spare, self._slack)
        for sets, _ in self._tallies(min(spare, self._slack)):
            for regulators in (real for each in sets.tolist() for real in self._symmetry.expand(each)):
                for table in tables_within(self._target, regulators, most):
                    rule = Rule(regulators, table)
                    if not self.fewest <= (error := self._target.error(rule)) <= most:
                        raise AssertionError("A listed rule does not fit as the kernel said.")
                    yield error - self.fewest, (rule,)

    def picks(self, excesses: Sequence[int], random: Random) -> list[Rules]:
        """Each draw is a place in the list of all rules. One pass over the sets finds them all."""
        counts, picked = self.counts(), [(Rule.constant(0),)] * len(excesses)
        waiting = defaultdict(list)
        for place, at in sorted(
            ((random.randrange(counts[e]), at) for at, e in enumerate(excesses)), reverse=True
        ):
            waiting[excesses[at]].append((place, at))
        passed = dict.fromkeys(waiting, 0)
        for sets, ways in self._tallies(self._slack):
            for excess, places in waiting.items():
                ends = list(accumulate(ways[:, excess].tolist(), initial=passed[excess]))
                while places and places[-1][0] < ends[-1]:
                    place, at = places.pop()
                    regulators = self._symmetry.pick(sets[bisect_right(ends, place) - 1].tolist(), random)
                    table = random_table(self._target, regulators, self.fewest + excess, random)
                    picked[at] = (Rule(regulators, table),)
                passed[excess] = ends[-1]
        return list(picked)

    def _usage(self, odds_of: np.vectorize | None) -> Usage:
        totals = np.zeros(self._slack + 1, dtype=object)
        by_family: dict[int, np.ndarray] = {}
        for sets, ways in self._tallies(self._slack):
            if odds_of is not None and sets.size:
                ways = ways * odds_of(sets).prod(axis=1)[:, None]
            totals += ways.sum(axis=0).astype(object)
            for source, row in _by_regulator(sets, ways):
                first = self._symmetry.families.get(source, [source])[0]
                by_family[first] = by_family[first] + row if first in by_family else row
        families = ((self._symmetry.families.get(first, [first]), row) for first, row in by_family.items())
        gene = self._target.gene
        return totals.tolist(), {
            (s, gene): (row // len(symmetry)).tolist() for symmetry, row in families for s in symmetry
        }

    def _tallies(self, slack: int) -> Iterator[tuple[Ints, np.ndarray]]:
        """Sets that have rules, and set x excess: how many, with those of the sets that it stands for."""
        step = 1 + CELLS_PER_BATCH // (len(self._target.weights) + 16 * (slack + 1))
        for found, thinning in self._sets(slack):
            for first in range(0, len(found), step):
                self._run.check()
                sets = found[first : first + step]
                if self._symmetry.families and not len(sets := sets[self._symmetry.canonical(sets)]):
                    continue
                ways = count_tables(self._target, sets, self.fewest, slack, self._compiled)
                if (some := ways.any(axis=1)).any():
                    sets, ways = sets[some], ways[some] * thinning
                    yield (
                        sets,
                        ways * self._symmetry.multiplicities(sets)[:, None]
                        if self._symmetry.families
                        else ways,
                    )

    def _sets(self, slack: int) -> Iterator[tuple[Ints, int]]:
        if self._ties is not None:
            alike = defaultdict(list)
            for sets, errors, thinning in self._ties:
                alike[sets.shape[1], thinning].append(sets[errors <= self.fewest])
            yield from ((np.concatenate(sets), thinning) for (_, thinning), sets in alike.items())
            return
        pool = np.intersect1d(self._symmetry.pool, self._target.space.pool, assume_unique=True)
        screen = own_filter(self._target, pool, self._compiled)
        for size in self._target.sizes:
            yield from ((sets, 1) for sets in within(screen, size, self.fewest + slack, self._run))


def _by_regulator(sets: Ints, ways: np.ndarray) -> Iterable[tuple[int, np.ndarray]]:
    """Each regulator with the ways of the sets that hold it, as big integers."""
    if len(sets) == 1:
        return ((source, ways[0].astype(object)) for source in sets[0].tolist())
    sources, at = np.unique(sets, return_inverse=True)
    sums = np.zeros((len(sources), ways.shape[1]), dtype=ways.dtype)
    np.add.at(sums, at.reshape(sets.shape), ways[:, None])
    return zip(sources.tolist(), sums.astype(object), strict=True)
