"""Feeds a BoundFilter to the compiled scan, and sorts what comes back by target."""

from collections.abc import Iterator, Sequence
from itertools import combinations, islice, pairwise

import numpy as np

from satgrn.candidates.kernels.perfect_fits import CHUNK, scan_perfect
from satgrn.candidates.kernels.scan import BITS, scan
from satgrn.candidates.scan.hits import LANES, Hits, Round
from satgrn.candidates.target import Target
from satgrn.model import Ints
from satgrn.runtime.bits import pack

HITS_PER_CALL = 1 << 15
FIXED_ROW_STAKE = 3
WIDE = 500
"""With more regulators than this, they fill the lanes better than the targets do."""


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
    cells = 1 << len(fixed) + max(0, free - 2)
    count = len(inputs) // BITS + min(cells, len(inputs)) + 1
    words = np.empty((2, len(genes), count), dtype=np.uint8)
    lookup = _aligned(2 * (count << BITS), weights.dtype).reshape(2, -1)
    singles = _aligned((len(genes) + 1) * cells, weights.dtype)
    hits = np.empty((HITS_PER_CALL + len(genes) * len(targets), 6), dtype=np.int64)
    gaps, price, effort = bool((inputs < 0).any()), targets[0].price, 50_000_000 // count
    flawless = (limits[0] <= price).all() and (limits[1] <= 0).all()
    packed = _packed(inputs, weights) if flawless and free > 2 and len(genes) > WIDE and not gaps else None
    for prefixes in _prefixes(len(fixed), len(pool), free, shard, shards):
        position = np.zeros(2, dtype=np.int64)
        while position[0] < len(prefixes):
            if packed:
                found, scored = scan_perfect(*packed, prefixes, prices, limits, position, hits, effort)
            else:
                job = inputs, weights, gaps, prefixes, prices, price, limits
                found, scored = scan(*job, words, lookup, singles, position, hits, effort)
            yield Round(_by_lane(hits[:found], prefixes, genes, free), scored)


def _packed(inputs: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The columns, the states and the outputs, as `scan_perfect` takes them."""
    chunks = -(-inputs.shape[1] // CHUNK)
    states = _aligned(chunks * len(inputs), np.dtype(np.uint8)).reshape(chunks, len(inputs), LANES)
    states[:] = pack(inputs > 0, CHUNK).view(np.uint8).reshape(len(inputs), chunks, LANES).swapaxes(0, 1)
    outputs = np.stack([weights.T < 0, weights.T > 0], axis=1)
    return pack(inputs.T > 0).view(np.int64), states, pack(outputs).view(np.int64)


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
    return [Hits(int(hits[a, 0]), sets[a:b], hits[a:b, 1], hits[a:b, 2]) for a, b in pairwise(cuts)]
