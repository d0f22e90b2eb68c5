"""The compiled scan over regulator sets, for 64 target genes at a time.

A table row's `balance` is the sum of the signed weights that fall in it, and the best table's
error is (total weight - the sum of |balance|) / 2. A set is a prefix and two more regulators, b
and c. The transitions are sorted by the prefix's row and packed into small words, and a lookup
table gives a word's balance for all targets in one load. One pass over the words, for b AND c,
then scores a set: inclusion-exclusion gives the three other rows from sums that are shared.
"""

from typing import Any

import numpy as np

from satgrn.runtime.jit import compiled, inlined
from satgrn.runtime.simd import WIDTH, at_most, load, lowest_bit, store

BITS = 7
"""Transitions in a word. More means fewer loads, but lookup tables that outgrow the cache."""
ZERO, ONE = 0, 1
SIGNED, ABSOLUTE = 0, 1


@compiled
def _pack(inputs: Any, weights: Any, prefix: Any, words: Any, lookup: Any, bounds: Any) -> None:
    """Fill `words[value, column]`, `lookup[kind]` and each prefix row's first word in `bounds`."""
    rows = np.zeros(len(inputs), np.int64)
    for t in range(len(inputs)):
        for column in prefix:
            rows[t] = -1 if rows[t] < 0 or inputs[t, column] < 0 else 2 * rows[t] + inputs[t, column]
    words[:] = 0
    word = -1
    for row in range(len(bounds) - 1):
        bounds[row], bit = word + 1, BITS
        for t in range(len(inputs)):
            if rows[t] != row:
                continue
            if bit == BITS:
                word, bit = word + 1, 0
            for column in range(inputs.shape[1]):
                words[ONE, column, word] |= (inputs[t, column] == 1) << bit
                words[ZERO, column, word] |= (inputs[t, column] == 0) << bit
            for kind in (SIGNED, ABSOLUTE):
                weight, table = load(weights, t) if kind == SIGNED else abs(load(weights, t)), lookup[kind]
                for entry in range(word << BITS, (word << BITS) + (1 << bit)):
                    store(table, entry + (1 << bit), load(table, entry) + weight)
            bit += 1
    bounds[-1] = word + 1


@compiled
def _sum(table: Any, left: Any, b: int, right: Any, c: int, first: int, last: int) -> Any:
    total = load(table, 0)
    for word in range(np.uint64(first), np.uint64(last)):
        total += load(table, np.int64(word << BITS) + (left[np.uint64(b), word] & right[np.uint64(c), word]))
    return total


@inlined
def loosest_errors(limits: Any, price: int, scratch: Any) -> Any:
    """Twice the most that a hit can have, in each lane."""
    for lane in range(WIDTH):
        loosest = max((limits[0, lane] - 1) // price, limits[1, lane]) if lane < limits.shape[1] else -1
        scratch[0, lane] = max(-1, min(2 * loosest, np.iinfo(scratch.dtype).max))
    return load(scratch, 0)


@inlined
def record(
    passing: int,
    scratch: Any,
    name: int,
    prefix: Any,
    b: int,
    c: int,
    prices: Any,
    price: int,
    limits: Any,
    hits: Any,
    found: int,
) -> int:
    """Add the hits among the `passing` lanes, whose doubled errors are `scratch[1]`, to those `found`."""
    mixed = 0
    for column in prefix:
        mixed = mixed * 1_000_003 + column
    mixed = ((mixed * 1_000_003 + b) * 1_000_003 + c) * 0x2545F4914F6CDD1D
    rarity = lowest_bit((mixed ^ mixed >> 29) * 0x2545F4914F6CDD1D >> 32 | 1 << 31)
    while passing:
        lane = lowest_bit(passing)
        passing &= passing - 1
        error, paid = scratch[1, lane] // 2, prices[b, lane] + prices[c, lane]
        for column in prefix:
            paid += prices[column, lane]
        if (error <= limits[1, lane] and rarity >= limits[2, lane]) or error * price + paid < limits[0, lane]:
            hits[found, 0], hits[found, 1], hits[found, 2] = lane, error, rarity
            hits[found, 3], hits[found, 4], hits[found, 5] = name, b, c
            found += 1
    return found


@compiled
def scan(
    inputs: Any,
    weights: Any,
    gaps: bool,
    prefixes: Any,
    prices: Any,
    price: int,
    limits: Any,
    words: Any,
    lookup: Any,
    singles: Any,
    position: Any,
    hits: Any,
    effort: int,
) -> tuple[int, int]:
    """Go on from `position` until `hits` is full or `effort` sets are scored. Returns both counts.

    `inputs` is transition x column, and its first column, all ones, stands in for an absent b. A
    row of `prefixes` is the range of b, the first column for c, then the prefix's columns.
    `limits` has three rows of one entry a target. A set is a hit if its error x `price` plus its
    regulators' `prices` is below the first; or if its error is at most the second and its rarity,
    a hash that is r or more for one set in 2^r, is at least the third.
    """
    columns, cells = inputs.shape[1], 1 << prefixes.shape[1] - 3
    bounds = np.zeros(cells + 1, np.int64)
    scratch = np.zeros((2, WIDTH), weights.dtype)
    loosest = loosest_errors(limits, price, scratch)
    signed, absolute, ones, zeros = lookup[SIGNED], lookup[ABSOLUTE], words[ONE], words[ZERO]
    found = scored = 0
    while position[0] < len(prefixes):
        first_b, last_b, first_c = prefixes[position[0], :3]
        prefix = prefixes[position[0], 3:]
        _pack(inputs, weights, prefix, words, lookup, bounds)
        for cell in range(cells):
            first, last = bounds[cell], bounds[cell + 1]
            store(singles, columns * cells + cell, _sum(absolute, ones, 0, ones, 0, first, last))
            store(singles, cell, _sum(signed, ones, 0, ones, 0, first, last))
            for c in range(first_c, columns):
                store(singles, c * cells + cell, _sum(signed, ones, c, ones, c, first, last))
        for b in range(max(first_b, position[1]), last_b):
            if scored >= effort or found + columns * limits.shape[1] > len(hits):
                position[1] = b
                return found, scored
            scored += columns - max(b + 1, first_c)
            for c in range(max(b + 1, first_c), columns):
                doubled, passing = load(signed, 0), 0
                for cell in range(cells):
                    first, last = bounds[cell], bounds[cell + 1]
                    if gaps:
                        for left in (zeros, ones):
                            for right in (zeros, ones):
                                doubled += _sum(absolute, left, b, right, c, first, last)
                                doubled -= abs(_sum(signed, left, b, right, c, first, last))
                    else:
                        both = _sum(signed, ones, b, ones, c, first, last)
                        with_b = load(singles, b * cells + cell)
                        only_c = load(singles, c * cells + cell) - both
                        neither = load(singles, cell) - with_b - only_c
                        doubled += load(singles, columns * cells + cell)
                        doubled -= abs(both) + abs(with_b - both) + (abs(only_c) + abs(neither))
                    passing = at_most(doubled, loosest)
                    if not passing:
                        break
                if passing:
                    store(scratch, 1, doubled)
                    found = record(
                        passing, scratch, position[0], prefix, b, c, prices, price, limits, hits, found
                    )
        position[0], position[1] = position[0] + 1, 0
    return found, scored
