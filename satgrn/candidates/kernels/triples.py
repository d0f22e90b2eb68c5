"""The compiled scan over sets of three among many regulators, for data without empty cells.

Two regulators, a and b, split the transitions into four cells. The best table gains in each the larger of the
cell's |balance| and its |contrast|: the balance where the third regulator c is on, less that where it is off.
Contrasts add up, and those for a alone and for b alone are shared by many sets. So a set costs only the
look-ups for the smallest cell, which has about a fifth of the transitions.
"""

from typing import Any, NamedTuple

import numpy as np

from satgrn.candidates.kernels.scan import loosest_errors, record
from satgrn.model import Ints
from satgrn.runtime.jit import inlined, vectorised
from satgrn.runtime.simd import aligned, at_most, larger, load, store

BITS, BLOCK = 6, 32
"""Transitions in a word; and the a that are taken together, whose contrasts must stay in the cache."""
OF_ALL, OF_BLOCK = 2, 3
FIRST_WORDS = 4
"""So many are always read, in a loop that unrolls."""


class Room(NamedTuple):
    """`contrasts` and `rows` have a row for each value of b, one for all transitions, and then a block's."""

    words: np.ndarray
    lookup: np.ndarray
    contrasts: np.ndarray
    rows: Ints
    scratch: np.ndarray
    prefix: Ints
    rarer: Ints

    @classmethod
    def sized(cls, inputs: np.ndarray, kind: np.dtype) -> "Room":
        (rows, columns), count = inputs.shape, len(inputs) // BITS + FIRST_WORDS
        return cls(
            np.empty((count, columns), np.uint8),
            aligned(count << BITS, kind),
            aligned((OF_BLOCK + BLOCK) * columns, kind).reshape(OF_BLOCK + BLOCK, -1),
            np.zeros((OF_BLOCK + BLOCK, rows + 1), np.int64),
            aligned(2, kind).reshape(2, -1),
            np.zeros(1, np.int64),
            (2 * inputs.sum(axis=0) < rows).astype(np.int64),
        )


@vectorised
def _tabulate(inputs: Any, weights: Any, rows: Any, first: int, words: Any, lookup: Any) -> int:
    """Pack these transitions into words, for the columns from `first`. Returns the number of words."""
    count = max(FIRST_WORDS, (len(rows) + BITS - 1) // BITS)
    for word in range(count):
        own, base, packed = rows[word * BITS : (word + 1) * BITS], word << BITS, words[word, first:]
        lowest = load(weights, 0) - load(weights, 0)
        for t in own:
            lowest -= load(weights, t)
        store(lookup, base, lowest)
        for c in range(len(packed)):
            packed[c] = 0
        for bit in range(len(own)):
            twice, state = load(weights, own[bit]) + load(weights, own[bit]), inputs[own[bit], first:]
            for entry in range(base, base + (1 << bit)):
                store(lookup, entry + (1 << bit), load(lookup, entry) + twice)
            for c in range(len(packed)):
                packed[c] += np.uint8(-state[c] & 1 << bit)
    return count


@inlined
def _contrast(words: Any, count: int, c: int, lookup: Any) -> Any:
    total = load(lookup, np.int64(words[0, np.uint64(c)]))
    for word in range(np.uint64(1), np.uint64(FIRST_WORDS)):
        total += load(lookup, np.int64(word << BITS) + words[word, np.uint64(c)])
    for word in range(np.uint64(FIRST_WORDS), np.uint64(count)):
        total += load(lookup, np.int64(word << BITS) + words[word, np.uint64(c)])
    return total


@inlined
def _balance(count: int, lookup: Any) -> Any:
    total = load(lookup, 0) - load(lookup, 0)
    for word in range(count):
        total -= load(lookup, word << BITS)
    return total


@vectorised
def _contrasts(inputs: Any, weights: Any, column: int, value: int, rows: Any, room: Any, out: Any) -> None:
    """List the `rows` in which the column has the value, up to a -1.

    Their balance goes to the head of `out`, and each later column's contrast to its own place.
    """
    words, lookup, count = room.words, room.lookup, 0
    for t in range(len(inputs)):
        rows[count] = t
        count += inputs[t, column] == value
    rows[count], count = -1, _tabulate(inputs, weights, rows[:count], column + 1, words, lookup)
    store(out, 0, _balance(count, lookup))
    for c in range(column + 1, inputs.shape[1]):
        store(out, c, _contrast(words, count, c, lookup))


@vectorised
def _split(inputs: Any, weights: Any, among: Any, b: int, room: Any) -> tuple[int, int]:
    """Tabulate the smaller of b's two cells `among` some rows. Returns b's value, and the number of words."""
    rows, off, on = room.rows, 0, 0
    while among[off + on] >= 0:
        rows[0, off] = rows[1, on] = t = among[off + on]
        off, on = off + 1 - inputs[t, b], on + inputs[t, b]
    side = int(on < off)
    return side, _tabulate(inputs, weights, rows[side, : min(on, off)], b + 1, room.words, room.lookup)


@vectorised
def scan_triples(
    inputs: Any,
    weights: Any,
    blocks: Any,
    prices: Any,
    price: int,
    limits: Any,
    room: Any,
    position: Any,
    hits: Any,
    effort: int,
) -> tuple[int, int]:
    """As `scan`, with the first a of each block in place of the prefixes. A hit names its a."""
    words, lookup, contrasts, scratch, prefix = (
        room.words,
        room.lookup,
        room.contrasts,
        room.scratch,
        room.prefix,
    )
    columns, loosest, whole = inputs.shape[1], loosest_errors(limits, price, scratch), abs(load(weights, 0))
    for t in range(1, len(inputs)):
        whole += abs(load(weights, t))
    _contrasts(inputs, weights, 0, 1, room.rows[0], room, contrasts[OF_ALL])
    found = scored = 0
    while position[0] < len(blocks):
        first = blocks[position[0]]
        for a in range(first, min(first + BLOCK, columns)):
            at = OF_BLOCK + a - first
            _contrasts(inputs, weights, a, room.rarer[a], room.rows[at], room, contrasts[at])
        for b in range(max(first + 1, position[1]), columns - 1):
            of_b, of_rest = contrasts[room.rarer[b]], contrasts[1 - room.rarer[b]]
            _contrasts(inputs, weights, b, room.rarer[b], room.rows[0], room, of_b)
            store(of_rest, 0, load(contrasts[OF_ALL], 0) - load(of_b, 0))
            for c in range(b + 1, columns):
                store(of_rest, c, load(contrasts[OF_ALL], c) - load(of_b, c))
            for a in range(max(first, position[2]), min(first + BLOCK, b)):
                if scored >= effort or found + columns * limits.shape[1] > len(hits):
                    position[1], position[2] = b, a
                    return found, scored
                side, count = _split(inputs, weights, room.rows[OF_BLOCK + a - first], b, room)
                of_a, of_b, of_rest = contrasts[OF_BLOCK + a - first], contrasts[side], contrasts[1 - side]
                own = _balance(count, lookup)
                beside = load(of_a, 0) - own
                both, only_a = abs(own), abs(beside)
                only_b, neither = abs(load(of_b, 0) - own), abs(load(of_rest, 0) - beside)
                scored, prefix[0] = scored + columns - b - 1, a
                for c in range(b + 1, columns):
                    own = _contrast(words, count, c, lookup)
                    beside = load(of_a, c) - own
                    gain = larger(both, abs(own)) + larger(only_a, abs(beside))
                    gain += larger(only_b, abs(load(of_b, c) - own))
                    gain += larger(neither, abs(load(of_rest, c) - beside))
                    passing = at_most(whole - gain, loosest)
                    if passing:
                        store(scratch, 1, whole - gain)
                        found = record(passing, scratch, a, prefix, b, c, prices, price, limits, hits, found)
            position[2] = 0
        position[0], position[1] = position[0] + 1, 0
    return found, scored
