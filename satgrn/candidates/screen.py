"""Finds the regulator sets that are worth an exact look, on the kernel or, for small jobs, in numpy."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations, islice
from math import comb
from typing import NamedTuple

import numpy as np

from satgrn.candidates.evidence import Evidence
from satgrn.candidates.plausibility import Plausibility
from satgrn.candidates.space import RuleSpace
from satgrn.candidates.target import Target
from satgrn.model import Ints
from satgrn.run import Run

LANES = 64
NEVER = 1 << 60
WORTH_COMPILING = 4e7
"""Regulator sets x transitions, over all targets, that numpy scores in the time that numba takes to load."""
MOST_KERNEL_ROWS = 50_000
CELLS_PER_CALL = 400_000
FEW_SETS = 50_000
HITS_PER_CALL = 1 << 15
PIN_STAKE = 3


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


def worth_compiling(targets: Sequence[Target]) -> bool:
    work = sum(target.space.regulator_sets * (len(target.weights) + 20) for target in targets)
    return work > WORTH_COMPILING and len(targets[0].weights) <= MOST_KERNEL_ROWS


@dataclass(frozen=True, eq=False)
class Screen:
    """The sets made of all of `fixed` and some of `pool`, for up to LANES targets."""

    targets: Sequence[Target]
    pool: Ints
    fixed: tuple[int, ...]
    compiled: bool
    narrower: frozenset[int] = frozenset()
    """The lanes whose targets may not have every regulator of the pool."""

    def sets(self, size: int) -> int:
        return comb(len(self.pool), size - len(self.fixed)) if size >= len(self.fixed) else 0

    def rounds(self, size: int, limits: Ints, shard: int = 0, shards: int = 1) -> Iterator[Round]:
        """Short rounds of work. `limits` is as in `kernel.scan`, and may be tightened between rounds."""
        if not self.sets(size):
            return
        free = size - len(self.fixed)
        few = free == 0 or (len(self.targets) == 1 and self.sets(size) <= FEW_SETS)
        search = self._on_kernel if self.compiled and not few else self._one_by_one
        for found, scored in search(free, limits, shard, shards):
            yield Round([each for each in map(self._allowed, found) if len(each.sets)], scored)

    def _allowed(self, hits: Hits) -> Hits:
        if hits.lane not in self.narrower:
            return hits
        keep = np.isin(hits.sets, self.targets[hits.lane].space.pool, kind="table").all(axis=1)
        return Hits(
            hits.lane, hits.sets[keep], hits.errors[keep], None if hits.rarity is None else hits.rarity[keep]
        )

    def _one_by_one(self, free: int, limits: Ints, shard: int, shards: int) -> Iterator[Round]:
        genes = np.concatenate([self.fixed, self.pool]).astype(np.int64) if self.fixed else self.pool
        rows = len(self.targets[0].weights) + (1 << free + len(self.fixed))
        places = _places(
            len(self.fixed), len(self.pool), free, 1 + CELLS_PER_CALL * (4 if self.compiled else 1) // rows
        )
        for chosen in islice(places, shard, None, shards):
            found = []
            for lane, target in enumerate(self.targets):
                errors = self._least_errors(target, genes, chosen)
                loosest = max((int(limits[0, lane]) - 1) // target.price, int(limits[1, lane]))
                keep = np.flatnonzero(errors <= min(loosest, target.total))
                sets = genes[chosen[keep]]
                found.append(Hits(lane, np.sort(sets) if self.fixed else sets, errors[keep], None))
            yield Round(found, len(chosen))

    def _least_errors(self, target: Target, genes: Ints, chosen: Ints) -> Ints:
        if not self.compiled:
            return target.cells(genes[chosen]).least
        from satgrn.candidates.pricing import least_errors

        # With no free regulator, only the fixed ones need packing.
        errors: Ints = least_errors(
            *target.rows, genes if len(chosen) > 1 else genes[: chosen.max(initial=0) + 1], chosen
        )
        return errors

    def _on_kernel(self, free: int, limits: Ints, shard: int, shards: int) -> Iterator[Round]:
        from satgrn.candidates.kernel import BITS, scan

        genes = np.concatenate([[-1], self.fixed, self.pool]).astype(np.int64)
        inputs, weights = self._evidence(genes)
        prices = np.stack([target.prices(genes).min(axis=1) for target in self.targets], axis=1)
        prices[0] = 0
        cells = 1 << len(self.fixed) + max(0, free - 2)
        count = len(inputs) // BITS + min(cells, len(inputs)) + 1
        words = np.empty((2, len(genes), count), dtype=np.uint8)
        lookup = _aligned(2 * (count << BITS), weights.dtype).reshape(2, -1)
        singles = _aligned((len(genes) + 1) * cells, weights.dtype)
        hits = np.empty((HITS_PER_CALL + len(genes) * len(self.targets), 6), dtype=np.int64)
        job = inputs, weights, bool((inputs < 0).any())
        for prefixes in self._prefixes(free, shard, shards):
            position = np.zeros(2, dtype=np.int64)
            while position[0] < len(prefixes):
                costs, effort = (prices, self.targets[0].price, limits), 50_000_000 // count
                found, scored = scan(*job, prefixes, *costs, words, lookup, singles, position, hits, effort)
                yield Round(_by_lane(hits[:found], prefixes, genes, free), scored)

    def _evidence(self, genes: Ints) -> tuple[np.ndarray, np.ndarray]:
        """An allowed rule meets every pin, so pins may join the lower bound at any weight."""
        weights = np.stack([np.where(t.pinned, PIN_STAKE, 1) * t.weights for t in self.targets], axis=1)
        telling = weights.any(axis=1)
        inputs = np.ascontiguousarray(self.targets[0].inputs[:, genes][telling])
        inputs[:, 0] = 1
        lanes = np.zeros((len(inputs), LANES), np.min_scalar_type(-1 - np.abs(weights).sum(axis=0).max()))
        lanes[:, : len(self.targets)] = weights[telling]
        return inputs, lanes

    def _prefixes(self, free: int, shard: int, shards: int) -> Iterator[Ints]:
        start, end = len(self.fixed) + 1, len(self.fixed) + 1 + len(self.pool)
        prefixes = islice(combinations(range(start, end - 2), max(0, free - 2)), shard, None, shards)
        while batch := list(islice(prefixes, 2000)):
            firsts = (prefix[-1] + 1 if prefix else start for prefix in batch)
            ranges = ((0, 1, first) if free == 1 else (first, end - 1, first) for first in firsts)
            yield np.array([(*b, *range(1, start), *rest) for b, rest in zip(ranges, batch, strict=True)])


def _places(fixed: int, pool: int, free: int, batch: int) -> Iterable[Ints]:
    """Batches of sets, as positions among the fixed regulators and then the pool."""
    return (_remembered if comb(pool, free) <= FEW_SETS else _batches)(fixed, pool, free, batch)


def _batches(fixed: int, pool: int, free: int, batch: int) -> Iterator[Ints]:
    sets = ((*range(fixed), *each) for each in combinations(range(fixed, fixed + pool), free))
    while some := list(islice(sets, batch)):
        yield np.array(some, dtype=np.int64)


@lru_cache(maxsize=256)
def _remembered(fixed: int, pool: int, free: int, batch: int) -> list[Ints]:
    return list(_batches(fixed, pool, free, batch))


def _aligned(vectors: int, kind: np.dtype) -> np.ndarray:
    """Zeros that start on a cache line: a load across two lines takes twice as long."""
    spare = np.zeros((vectors + 1) * LANES, kind)
    return spare[-spare.ctypes.data % 64 // kind.itemsize :][: vectors * LANES]


def _by_lane(hits: Ints, prefixes: Ints, genes: Ints, free: int) -> list[Hits]:
    if not len(hits):
        return []
    hits = hits[np.argsort(hits[:, 0], kind="stable")]
    sets = np.sort(genes[np.hstack([prefixes[hits[:, 3], 3:], hits[:, 5 if free == 1 else 4 :]])])
    cuts = [0, *(np.flatnonzero(np.diff(hits[:, 0])) + 1).tolist(), len(hits)]
    return [
        Hits(int(hits[a, 0]), sets[a:b], hits[a:b, 1], hits[a:b, 2])
        for a, b in zip(cuts, cuts[1:], strict=False)
    ]


def own_screen(target: Target, pool: Ints, compiled: bool) -> Screen:
    required = tuple(sorted(target.space.required))
    return Screen([target], pool[~np.isin(pool, required)] if required else pool, required, compiled)


def within(screen: Screen, size: int, error: int, run: Run) -> Iterator[Ints]:
    """The sets of a one-target screen whose best table has at most this error."""
    for found, _ in screen.rounds(size, np.array([[0], [error], [0]])):
        run.check()
        for hits in found:
            yield hits.sets


def sets_within(
    evidence: Evidence, gene: int, space: RuleSpace, size: int, error: int, run: Run
) -> Iterator[Ints]:
    """Stream the gene's regulator sets of this size whose best table, of any form, has at most this error."""
    target = Target.of(evidence, gene, space, 1, Plausibility.flat(evidence.weights.shape[1], space.k))
    return within(own_screen(target, space.pool, worth_compiling([target])), size, error, run)
