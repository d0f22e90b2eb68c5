"""Feeds a BoundFilter to the compiled scan, and sorts what comes back by target."""

from collections.abc import Iterator, Sequence
from itertools import combinations, islice, pairwise

import numpy as np

from satgrn.candidates.kernels.scan import BITS, scan
from satgrn.candidates.kernels.triples import BLOCK, Room, scan_triples
from satgrn.candidates.scan.hits import LANES, Hits, Round
from satgrn.candidates.target import Target
from satgrn.model import Ints
from satgrn.runtime.simd import aligned

HITS_PER_CALL, EFFORT = 1 << 15, 50_000_000
FIXED_ROW_STAKE = 3
MANY = 200
"""From this many regulators on, the scan of triples is worth compiling."""


def scan_rounds(
    targets: Sequence[Target],
    pool: Ints,
    fixed: tuple[int, ...],
    free: int,
    limits: Ints,
    shard: int,
    shards: int,
) -> Iterator[Round]:
    genes = np.concatenate([[-1], fixed, pool]).astype(np.int64)
    inputs, weights = _evidence(targets, genes)
    prices = np.stack([target.prices(genes).min(axis=1) for target in targets], axis=1)
    prices[0] = 0
    gaps, costs = bool((inputs < 0).any()), (prices, targets[0].price, limits)
    cells = 1 << len(fixed) + max(0, free - 2)
    count = len(inputs) // BITS + min(cells, len(inputs)) + 1
    hits = np.empty((HITS_PER_CALL + len(genes) * len(targets), 6), dtype=np.int64)
    if free == 3 and len(pool) >= MANY and len(inputs) and not (gaps or fixed):
        blocks, room = (
            np.arange(1, len(genes), BLOCK)[shard::shards].copy(),
            Room.sized(inputs, weights.dtype),
        )
        position, names = np.zeros(3, dtype=np.int64), np.arange(len(genes))[:, None]
        while position[0] < len(blocks):
            found, scored = scan_triples(
                inputs, weights, blocks, *costs, room, position, hits, 4 * EFFORT // count
            )
            yield Round(_by_lane(hits[:found], names, genes, free), scored)
        return
    words = np.empty((2, len(genes), count), dtype=np.uint8)
    lookup = aligned(2 * (count << BITS), weights.dtype).reshape(2, -1)
    tables = words, lookup, aligned((len(genes) + 1) * cells, weights.dtype)
    for prefixes in _prefixes(len(fixed), len(pool), free, shard, shards):
        position = np.zeros(2, dtype=np.int64)
        while position[0] < len(prefixes):
            found, scored = scan(
                inputs, weights, gaps, prefixes, *costs, *tables, position, hits, EFFORT // count
            )
            yield Round(_by_lane(hits[:found], prefixes[:, 3:], genes, free), scored)


def _evidence(targets: Sequence[Target], genes: Ints) -> tuple[np.ndarray, np.ndarray]:
    """An allowed rule meets every pin, so fixed_rows may join the lower bound at any weight."""
    weights = np.stack([np.where(t.fixed, FIXED_ROW_STAKE, 1) * t.weights for t in targets], axis=1)
    telling = weights.any(axis=1)
    inputs = np.ascontiguousarray(targets[0].inputs[:, genes][telling])
    inputs[:, 0] = 1
    lanes = np.zeros((len(inputs), LANES), np.min_scalar_type(-1 - np.abs(weights).sum(axis=0).max()))
    lanes[:, : len(targets)] = weights[telling]
    return inputs, lanes


def _prefixes(fixed: int, pool: int, free: int, shard: int, shards: int) -> Iterator[Ints]:
    start, end = fixed + 1, fixed + 1 + pool
    prefixes = islice(combinations(range(start, end - 2), max(0, free - 2)), shard, None, shards)
    while batch := list(islice(prefixes, 2000)):
        firsts = (prefix[-1] + 1 if prefix else start for prefix in batch)
        ranges = ((0, 1, first) if free == 1 else (first, end - 1, first) for first in firsts)
        yield np.array([(*b, *range(1, start), *rest) for b, rest in zip(ranges, batch, strict=True)])


def _by_lane(hits: Ints, prefixes: Ints, genes: Ints, free: int) -> list[Hits]:
    if not len(hits):
        return []
    hits = hits[np.lexsort(hits.T[[5, 4, 3, 0]])]
    sets = np.sort(genes[np.hstack([prefixes[hits[:, 3]], hits[:, 5 if free == 1 else 4 :]])])
    cuts = [0, *(np.flatnonzero(np.diff(hits[:, 0])) + 1).tolist(), len(hits)]
    return [Hits(int(hits[a, 0]), sets[a:b], hits[a:b, 1], hits[a:b, 2]) for a, b in pairwise(cuts)]
