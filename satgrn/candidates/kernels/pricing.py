"""Compiled work on one target: a search with many targets spends its time in calls this small."""

from typing import Any

import numpy as np

from satgrn.candidates.target import BROKEN
from satgrn.runtime.jit import compiled
from satgrn.runtime.simd import bit_count

OTHER_FORM = 2


@compiled
def least_errors(inputs: Any, weights: Any, stakes: Any, genes: Any, sets: Any) -> Any:
    """The error of each set's best table. `sets` holds positions in `genes`.

    Transitions are packed 64 to a word, with one pair of masks for each binary digit of the stakes.
    """
    count, size, any_stake = (len(weights) + 63) // 64, sets.shape[1], 0
    for stake in stakes:
        any_stake |= stake
    digits = np.array([digit for digit in range(63) if any_stake >> digit & 1], dtype=np.int64)
    values, masks = np.zeros((len(genes), 2, count), np.int64), np.zeros((count, len(digits), 2), np.int64)
    for t in range(len(weights)):
        for at, gene in enumerate(genes):
            if inputs[t, gene] >= 0:
                values[at, inputs[t, gene], t >> 6] |= 1 << (t & 63)
        for at, digit in enumerate(digits):
            masks[t >> 6, at, int(weights[t] < 0)] |= (stakes[t] >> digit & 1) << (t & 63)
    # Set by set is the inner loop, so that it vectorises.
    errors, members = np.zeros(len(sets), np.int64), np.empty((size, 2, count, len(sets)), np.int64)
    for place in range(size):
        for value in range(2):
            for word in range(count):
                for at in range(len(sets)):
                    members[place, value, word, at] = values[sets[at, place], value, word]
    inside, off = np.empty(len(sets), np.int64), np.empty(len(sets), np.int64)
    on = np.empty(len(sets), np.int64)
    for row in range(1 << size):
        off[:], on[:] = 0, 0
        for word in range(count):
            inside[:] = -1
            for place in range(size):
                column = members[place, row >> place & 1, word]
                for at in range(len(sets)):
                    inside[at] &= column[at]
            for layer, digit in enumerate(digits):
                wants_on, wants_off = masks[word, layer, 0], masks[word, layer, 1]
                for at in range(len(sets)):
                    off[at] += bit_count(inside[at] & wants_on) << digit
                    on[at] += bit_count(inside[at] & wants_off) << digit
        for at in range(len(sets)):
            errors[at] += min(off[at], on[at])
    return errors


@compiled
def cells(inputs: Any, weights: Any, stakes: Any, sets: Any) -> Any:
    """Output x set x table row: the error that the output makes there."""
    errors = np.zeros((2, len(sets), 1 << sets.shape[1]), np.int64)
    for t in range(len(weights)):
        state, wrong, stake = inputs[t], errors[int(weights[t] < 0)], stakes[t]
        for at in range(len(sets)):
            row = unknown = 0
            for place in range(sets.shape[1]):
                value = state[sets[at, place]]
                row, unknown = 2 * row + value, unknown | value
            if unknown >= 0:
                wrong[at, row] += stake
    return errors


@compiled
def cheapest_tables(
    inputs: Any,
    weights: Any,
    stakes: Any,
    sets: Any,
    floors: Any,
    price: int,
    shapes: Any,
    terms: Any,
    tables: Any,
    length: int,
    below: int,
) -> Any:
    """Up to `length` rows of a cost under `below`, a set and a table, cheapest first.

    `floors` bound each set's error. `terms` is as in `Target.terms`, and `tables` is a `Tabulated`.
    """
    outputs, forms, rises, falls = tables
    size, found, best = sets.shape[1], 0, np.empty((length + 1, 3), np.int64)
    own = np.empty((size, 4), np.int64)
    for at in range(len(sets)):
        if floors[at] * price + shapes[0] >= below:
            continue
        cheap = dear = 0
        for place in range(size):
            term = np.searchsorted(terms[:-1, 0], sets[at, place])
            own[place] = terms[term if terms[term, 0] == sets[at, place] else -1]
            cheap, dear = cheap + min(own[place, 1], own[place, 2]), dear + max(own[place, 1], own[place, 2])
        if floors[at] * price + shapes[0] + cheap >= below:
            continue
        errors = cells(inputs, weights, stakes, sets[at : at + 1])[:, 0]
        for table in range(len(forms)):
            error = paid = 0
            for row in range(1 << size):
                error += errors[int(outputs[table, row]), row]
            for place in range(size):
                paid += own[place, 2] if falls[table, place] else own[place, 1]
                if (own[place, 3] > 0 and falls[table, place]) or (own[place, 3] < 0 and rises[table, place]):
                    error = BROKEN
            cost = error * price + shapes[forms[table]] + (dear if forms[table] == OTHER_FORM else paid)
            if error < BROKEN and cost < below:
                rank = found
                while rank and best[rank - 1, 0] > cost:
                    best[rank], rank = best[rank - 1], rank - 1
                best[rank, 0], best[rank, 1], best[rank, 2] = cost, at, table
                found = min(found + 1, length)
                below = best[found - 1, 0] if found == length else below
    return best[:found]
