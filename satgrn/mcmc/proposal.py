"""Proposes a rule near a gene's present one: drop up to two regulators, and add as many at most.

All the regulator sets within reach are weighed, each with its tables summed out. That is a Gibbs step for a
likelihood in which an output of 1 from row t has the log-odds `scratch.weights[t]`.
"""

import math
from typing import Any

import numpy as np

from satgrn.mcmc.rule_odds import describe, set_step, sign_odds
from satgrn.mcmc.table_sums import bound_tables, draw_any, draw_nested, sum_tables
from satgrn.runtime.float_lanes import LANES, add_scaled
from satgrn.runtime.jit import inlined, vectorised
from satgrn.runtime.splitmix import below, gumbel, uniform

NOBODY = -1
DRIVE = -2
HOPELESS = 14.0
"""Nats behind the best candidate at which another is not worth a random number."""
WIDEST_BY_PAIRS = 4
"""Wider rules have so many tables that summing them for each pair would take all the time."""
DROPS = np.array([[1, 0, 0], [0.35, 0.65, 0], [0.25, 0.3, 0.45]])
"""By a proposal's reach: the chances that it drops no regulator, one, or two."""
PAIR_EFFORT = 4.0
"""A proposal that may add two regulators costs about as much as one plain proposal for each gene in the pool.
It is made so rarely that it adds the cost of this many."""
MOST_FOR_PAIRS = 200
"""In a larger pool, one such proposal would take longer than a chain can give to a gene."""


@inlined
def reads(regulators: Any, size: int, source: int) -> bool:
    found = False
    for j in range(size):
        found |= regulators[j] == source
    return found


@inlined
def _row_of(states: Any, t: int, regulators: Any, size: int) -> int:
    row = 0
    for j in range(size):
        row |= states[t, np.uint64(regulators[j])] << j
    return row


@vectorised
def _tally(states: Any, pool: Any, start: int, base: Any, size: int, scratch: Any) -> None:
    """Sum the weights by row of `base`: all of them, and those in which each gene of the pool is on.

    The pool is taken from the place `start` on.
    """
    ones = scratch.ones
    totals = scratch.totals
    weights = scratch.weights
    whole = len(pool) == len(scratch.chances)
    for row in range(1 << size):
        totals[row] = 0
        for at in range(np.uint64(start), np.uint64(len(pool))):
            ones[row, at] = 0
    for t in range(len(states)):
        own = np.uint64(_row_of(states, t, base, size))
        weight = np.float32(weights[t])
        totals[own] += weight
        if whole:
            for first in range(start - start % LANES, len(pool), LANES):
                add_scaled(ones[own], states[t], weight, first)
        else:
            for at in range(start, len(pool)):
                ones[own, at] += weight * np.float32(states[t, pool[at]])


@vectorised
def _bound_all(base: int, start: int, count: int, scratch: Any) -> None:
    """For each gene in the pool: its log prior, plus the best fit of any table on the base and that gene."""
    bounds = scratch.bounds
    for at in range(np.uint64(start), np.uint64(count)):
        bounds[at] = scratch.log_chances[at]
    for row in range(1 << base):
        total = np.float32(scratch.totals[row])
        ones = scratch.ones[row]
        for at in range(np.uint64(start), np.uint64(count)):
            bounds[at] += max(total - ones[at], np.float32(0)) + max(ones[at], np.float32(0))


@inlined
def _split(at: int, base: int, scratch: Any) -> float:
    """Fill the balances of the base with one more regulator, or NOBODY. Returns the best table's fit."""
    best = 0.0
    for row in range(1 << base):
        on = scratch.ones[row, at] if at != NOBODY else 0.0
        off = scratch.totals[row] - on
        scratch.balances[row] = off
        scratch.balances[row + (1 << base)] = on
        best += max(off, 0.0) + max(on, 0.0)
    return best


@inlined
def _noise_beyond(gap: float, stream: Any) -> float:
    """Draw Gumbel noise. If it plainly falls short of the gap, return minus infinity at once."""
    point = uniform(stream)
    if gap > 0 and point * (1 + gap * (1 + gap * (1 / 2 + gap * (1 / 6 + gap / 24)))) > 1:
        return -np.inf
    return -math.log(-math.log1p(-point))


@vectorised
def _size_odds(size: int, added: int, fixed: int, reach: int, sizes: Any) -> float:
    """The log prior of a rule's size, with the chance that a proposal drops just the `added` ones."""
    free = size + added - fixed
    ways = 1 if added == 0 else free if added == 1 else free * (free - 1) // 2
    chance = DROPS[reach, added] / ways if free else 1.0
    return float(sizes[size + added] + math.log(chance))


@inlined
def _mixed(mixture: Any, size: int, sums: tuple[float, float]) -> float:
    return math.log(mixture[size, 0] * sums[0] + mixture[size, 1] * sums[1] + 1e-300)


@vectorised
def _score(width: int, bound: float, best: float, scratch: Any) -> float:
    """Add the sum over the tables to a bound, or return minus infinity if it cannot beat the best."""
    if width > 2 and bound + _mixed(scratch.mixture, width, bound_tables(scratch.balances, width)) <= best:
        return -np.inf
    sums = sum_tables(scratch.balances, width, scratch.steps, scratch.cubes)
    return bound + _mixed(scratch.mixture, width, sums)


@vectorised
def _draw_additions(
    gene: int, states: Any, size: int, reach: int, drive: float, choices: Any, prior: Any, scratch: Any
) -> tuple[int, int, bool]:
    """Draw up to two places in the pool, to add to the first `size` proposed regulators.

    The second is DRIVE for the outside drive. The flag says whether any rule was possible. The largest score
    plus Gumbel noise is a draw, so bounds can dismiss most candidates unseen.
    """
    pool = choices.pools[choices.spans[gene, 0] : choices.spans[gene, 1]]
    regulators = scratch.proposed[0].regulators
    widest = choices.widest[gene]
    fixed = choices.fixed[gene]
    alone = _size_odds(size, 0, fixed, reach, prior.hyper.sizes)
    best = alone + drive + gumbel(scratch.stream) if size == 0 else -np.inf
    best_first = NOBODY
    best_second = DRIVE
    by_pairs = reach == 2 and size + 2 <= min(widest, WIDEST_BY_PAIRS)
    for first in range(NOBODY, len(pool) if by_pairs else 0):
        base = size
        grown = 0.0
        if first != NOBODY:
            if reads(regulators, size, pool[first]):
                continue
            regulators[size] = pool[first]
            set_step(scratch.steps, size, scratch.leans[pool[first]])
            base += 1
            grown = scratch.log_chances[first]
        _tally(states, pool, first + 1, regulators, base, scratch)
        if first == NOBODY:
            score = _score(
                size, alone + _split(NOBODY, size, scratch) + gumbel(scratch.stream), best, scratch
            )
            if score > best:
                best = score
                best_second = NOBODY
        if base >= widest:
            break
        grown += _size_odds(size, base + 1 - size, fixed, reach, prior.hyper.sizes)
        _bound_all(base, first + 1, len(pool), scratch)
        for second in range(first + 1, len(pool)):
            gap = best - grown - scratch.bounds[second]
            if gap > HOPELESS:
                continue
            noise = _noise_beyond(gap, scratch.stream)
            if noise <= gap or reads(regulators, size, pool[second]):
                continue
            set_step(scratch.steps, base, scratch.leans[pool[second]])
            bound = grown + scratch.log_chances[second] + _split(second, base, scratch) + noise
            score = _score(base + 1, bound, best, scratch)
            if score > best:
                best = score
                best_first = first
                best_second = second
    return best_first, best_second, best > -np.inf


@vectorised
def _draw_table(states: Any, rule: Any, scratch: Any) -> None:
    size = rule.width
    for j in range(size):
        set_step(scratch.steps, j, scratch.leans[rule.regulators[j]])
    for row in range(1 << size):
        scratch.balances[row] = 0
    for t in range(len(states)):
        scratch.balances[np.uint64(_row_of(states, t, rule.regulators, size))] += scratch.weights[t]
    nested, every = sum_tables(scratch.balances, size, scratch.steps, scratch.cubes)
    nested *= scratch.mixture[size, 0]
    every *= scratch.mixture[size, 1]
    rule.nested = uniform(scratch.stream) * (nested + every) <= nested
    if rule.nested and size:
        rule.table = draw_nested(size, scratch.steps, scratch.cubes, scratch.stream)
    else:
        rule.table = draw_any(scratch.balances, size, scratch.stream)


@vectorised
def propose(gene: int, states: Any, drive: float, choices: Any, prior: Any, scratch: Any) -> bool:
    """Change `scratch.proposed` to a rule within its reach. False if there is no move.

    The `states` are row x gene, and padded. `drive` is the log of prior times likelihood
    for an outside drive.
    """
    rule = scratch.proposed[0]
    pool = choices.pools[choices.spans[gene, 0] : choices.spans[gene, 1]]
    fixed = choices.fixed[gene]
    reach = 1
    if len(pool) <= MOST_FOR_PAIRS and uniform(scratch.stream) * (len(pool) + 10) < PAIR_EFFORT:
        reach = 2
    size = int(rule.width)
    point = uniform(scratch.stream) if size > fixed else 0.0
    drops = int(point >= DROPS[reach, 0]) + int(point >= DROPS[reach, 0] + DROPS[reach, 1])
    if drops > size - fixed or (drops == 2 and size > WIDEST_BY_PAIRS):
        return False
    for _ in range(drops):
        dropped = fixed + below(scratch.stream, size - fixed)
        size -= 1
        rule.regulators[dropped] = rule.regulators[size]
    for j in range(size):
        set_step(scratch.steps, j, scratch.leans[rule.regulators[j]])
    first, second, possible = _draw_additions(gene, states, size, reach, drive, choices, prior, scratch)
    if not possible:
        return False
    for at in (first, second):
        if at >= 0:
            rule.regulators[size] = pool[at]
            size += 1
    for last in range(fixed + 1, size):
        for j in range(last, fixed, -1):
            low = min(rule.regulators[j - 1], rule.regulators[j])
            rule.regulators[j] = max(rule.regulators[j - 1], rule.regulators[j])
            rule.regulators[j - 1] = low
    rule.width = size
    rule.driven = second == DRIVE
    rule.nested = True
    if not rule.driven:
        _draw_table(states, rule, scratch)
    describe(gene, rule, scratch)
    return True


@vectorised
def unproposed_odds(gene: int, rule: Any, choices: Any, leans: Any) -> float:
    """The part of a rule's log prior that `propose` leaves out, for the Metropolis-Hastings test."""
    odds = sign_odds(gene, rule, choices, leans)
    if rule.nested and odds > 0:
        return 0.0
    return math.log(odds)
