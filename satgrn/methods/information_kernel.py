"""The compiled search for informative regulator sets. Importing this loads numba."""

import numpy as np

from satgrn.model import Floats, Ints
from satgrn.runtime.bits import Words
from satgrn.runtime.jit import compiled
from satgrn.runtime.simd import bit_count


@compiled
def score_extensions(
    inputs: Words, outputs: Words, logs: Floats, tolerance: float, prefixes: Ints
) -> tuple[Floats, Ints, int]:
    """Extend each prefix by each later gene. Returns, for each target, the least entropy left and the
    first set that leaves it; and the number of sets.

    `inputs` is gene x word. `outputs` is word x (each target's zeros, then each target's ones), so that
    the loops over targets vectorise. `logs[c]` is c log2 c. The last gene splits each row of the
    prefix's table in two: one half is counted, and the other is the rest.
    """
    genes, words = inputs.shape
    targets, depth = outputs.shape[1] // 2, prefixes.shape[1]
    least, best = np.full(targets, np.inf), np.zeros((targets, depth + 1), dtype=np.int64)
    members = np.empty((1 << depth, words), dtype=np.uint64)
    whole = np.empty((1 << depth, 2 * targets), dtype=np.uint64)
    half, left = np.empty(2 * targets, dtype=np.uint64), np.empty(targets)
    scored = 0
    for prefix in prefixes:
        rows = 0
        for row in range(1 << depth):
            seen = np.uint64(0)
            for word in range(words):
                bits = ~np.uint64(0)
                for at in range(depth):
                    bits &= inputs[prefix[at], word] if row >> at & 1 else ~inputs[prefix[at], word]
                members[rows, word] = bits
                seen |= bits
            if seen:
                _count(members[rows], members[rows], outputs, whole[rows])
                rows += 1
        for last in range(prefix[depth - 1] + 1 if depth else 0, genes):
            for target in range(targets):
                left[target] = 0
            for row in range(rows):
                _count(members[row], inputs[last], outputs, half)
                _add_entropy(whole[row], half, logs, left)
            for target in range(targets):
                if left[target] < least[target] - tolerance:
                    least[target], best[target, depth] = left[target], last
                    for at in range(depth):
                        best[target, at] = prefix[at]
            scored += 1
    return least, best, scored


@compiled
def _count(members: Words, on: Words, outputs: Words, counts: Words) -> None:
    for column in range(len(counts)):
        counts[column] = 0
    for word in range(len(members)):
        bits = members[word] & on[word]
        for column in range(len(counts)):
            counts[column] += np.uint64(bit_count(np.int64(bits & outputs[word, column])))


@compiled
def _add_entropy(whole: Words, half: Words, logs: Floats, left: Floats) -> None:
    targets = np.uint64(len(left))
    for target in range(targets):
        zeros, ones = half[target], half[targets + target]
        other_zeros, other_ones = whole[target] - zeros, whole[targets + target] - ones
        left[target] += (logs[zeros + ones] - logs[zeros] - logs[ones]) + (
            logs[other_zeros + other_ones] - logs[other_zeros] - logs[other_ones]
        )
