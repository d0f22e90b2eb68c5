"""The compiled scan for targets that already have a rule without error, so that only such sets matter.

Here the lanes are the last regulator, c. Wherever the other regulators leave two transitions with
different outputs in one table row, c must differ between them, and must agree between those with
the same output. Each transition rules out about half of 512 candidates in one operation.
"""

from typing import Any

import numpy as np

from satgrn.candidates.kernels.scan import rarity_of
from satgrn.runtime.jit import compiled
from satgrn.runtime.simd import WIDTH, any_bit, load, lowest_bit, store

CHUNK = 8 * WIDTH


@compiled
def scan_perfect(
    columns: Any,
    states: Any,
    outputs: Any,
    prefixes: Any,
    prices: Any,
    limits: Any,
    position: Any,
    hits: Any,
    effort: int,
) -> tuple[int, int]:
    """As `kernel.scan`, for data without empty cells.

    `columns` and `outputs[lane, value]` are words over the transitions. `states[chunk, transition]`
    is a vector of bits over the columns. It is one function because a call in the loop over lanes,
    which counts references to each array, doubled the time.
    """
    genes, words, size = columns.shape[0], columns.shape[1], prefixes.shape[1] - 2
    rows, spare = np.empty((1 << size, words), np.int64), np.zeros((2, WIDTH), np.uint8)
    everyone, survivors = ~load(spare, 0), spare[1].view(np.int64)
    found = scored = 0
    while position[0] < len(prefixes):
        prefix = prefixes[position[0], 3:]
        for b in range(max(prefixes[position[0], 0], position[1]), prefixes[position[0], 1]):
            if scored >= effort or found + genes * limits.shape[1] > len(hits):
                position[1] = b
                return found, scored
            scored += genes - b - 1
            for row in range(len(rows)):
                for word in range(words):
                    rows[row, word] = columns[b, word] ^ -(row & 1)
                    for place in range(size - 1):
                        rows[row, word] &= columns[prefix[place], word] ^ -(row >> place + 1 & 1)
            for lane in range(limits.shape[1]):
                for chunk in range((b + 1) // CHUNK, len(states)):
                    alive, base = everyone, chunk * states.shape[1]
                    for row in range(len(rows)):
                        first_on = first_off = -1
                        for word in range(words - 1, -1, -1):
                            off = rows[row, word] & outputs[lane, 0, word]
                            on = rows[row, word] & outputs[lane, 1, word]
                            first_off = 64 * word + lowest_bit(off) if off else first_off
                            first_on = 64 * word + lowest_bit(on) if on else first_on
                        if first_on < 0 or first_off < 0:
                            continue
                        when_on = load(states, base + first_on)
                        alive = alive & (when_on ^ load(states, base + first_off))
                        for word in range(words):
                            off = rows[row, word] & outputs[lane, 0, word]
                            on = rows[row, word] & outputs[lane, 1, word]
                            while off:
                                alive = alive & (when_on ^ load(states, base + 64 * word + lowest_bit(off)))
                                off &= off - 1
                            while on:
                                alive = alive & ~(when_on ^ load(states, base + 64 * word + lowest_bit(on)))
                                on &= on - 1
                            if not any_bit(alive):
                                break
                        if not any_bit(alive):
                            break
                    if not any_bit(alive):
                        continue
                    store(spare, 1, alive)
                    for word in range(len(survivors)):
                        left = survivors[word]
                        while left:
                            c, left = CHUNK * chunk + 64 * word + lowest_bit(left), left & left - 1
                            if not b < c < genes:
                                continue
                            key, paid = 0, prices[b, lane] + prices[c, lane]
                            for place in range(size - 1):
                                key = key * 1_000_003 + prefix[place]
                                paid = paid + prices[prefix[place], lane]
                            rarity = rarity_of(key, b, c)
                            if paid < limits[0, lane] or (limits[1, lane] >= 0 and rarity >= limits[2, lane]):
                                hits[found, 0], hits[found, 1], hits[found, 2] = lane, 0, rarity
                                hits[found, 3], hits[found, 4], hits[found, 5] = position[0], b, c
                                found += 1
        position[0], position[1] = position[0] + 1, 0
    return found, scored
