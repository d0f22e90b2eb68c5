"""Finds the regulator sets that are worth an exact look, on the kernel or, for small jobs, in numpy."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations, islice
from math import comb

import numpy as np

from satgrn.candidates.scan.hits import Hits, Round
from satgrn.candidates.target import Target, least_errors_together
from satgrn.model import Ints
from satgrn.runtime.run import Run

WORTH_COMPILING = 4e7
"""Regulator sets x transitions, over all targets, that numpy scores in the time that numba takes to load."""
MOST_KERNEL_ROWS = 50_000
CELLS_PER_CALL = 400_000
FEW_SETS = 50_000


def worth_compiling(targets: Sequence[Target]) -> bool:
    work = sum(target.space.regulator_sets * (len(target.weights) + 20) for target in targets)
    return work > WORTH_COMPILING and len(targets[0].weights) <= MOST_KERNEL_ROWS


@dataclass(frozen=True, eq=False)
class BoundFilter:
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
        if self.compiled and not few:
            from satgrn.candidates.kernels.dispatch import scan_rounds

            rounds = scan_rounds(self.targets, self.pool, self.fixed, free, limits, shard, shards)
        else:
            rounds = self._one_by_one(free, limits, shard, shards)
        for found, scored in rounds:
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
            found, together = [], not self.compiled and 4 * len(self.targets) > 1 << chosen.shape[1]
            least = (
                least_errors_together(self.targets, genes[chosen])
                if together
                else [self._least_errors(target, genes, chosen) for target in self.targets]
            )
            for lane, (target, errors) in enumerate(zip(self.targets, least, strict=True)):
                loosest = max((int(limits[0, lane]) - 1) // target.price, int(limits[1, lane]))
                keep = np.flatnonzero(errors <= min(loosest, target.total))
                sets = genes[chosen[keep]]
                found.append(Hits(lane, np.sort(sets) if self.fixed else sets, errors[keep], None))
            yield Round(found, len(chosen))

    def _least_errors(self, target: Target, genes: Ints, chosen: Ints) -> Ints:
        if not self.compiled:
            return target.cells(genes[chosen]).least
        from satgrn.candidates.kernels.pricing import least_errors

        # With no free regulator, only the fixed ones need packing.
        errors: Ints = least_errors(
            *target.rows, genes if len(chosen) > 1 else genes[: chosen.max(initial=0) + 1], chosen
        )
        return errors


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


def own_filter(target: Target, pool: Ints, compiled: bool) -> BoundFilter:
    required = tuple(sorted(target.space.required))
    return BoundFilter([target], pool[~np.isin(pool, required)] if required else pool, required, compiled)


def within(bound: BoundFilter, size: int, error: int, run: Run) -> Iterator[Ints]:
    """The sets of a one-target filter whose best table has at most this error."""
    for found, _ in bound.rounds(size, np.array([[0], [error], [0]])):
        run.check()
        for hits in found:
            yield hits.sets
