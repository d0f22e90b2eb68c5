"""Proposes a new rule for one gene: drop up to two regulators, then add as many at most, with any table."""

import math
from typing import Any

import numpy as np

from satgrn.posterior.binary.table_sums import bound_tables, draw_any, draw_nested, slope, sum_tables
from satgrn.posterior.hyperparameters import FALLING, RISING
from satgrn.runtime.jit import vectorised

VOID, DRIVEN = -1, -2
HOPELESS = 14.0
"""Nats behind the best candidate at which another is not worth a random number."""
WIDEST_BY_PAIRS = 4
KEEP_ALL = 0.35
DROPS = np.array([[1, 0, 0], [KEEP_ALL, 1 - KEEP_ALL, 0], [0.25, 0.3, 0.45]])
"""By a proposal's reach: the chances that it drops no regulator, one, or two."""


@vectorised
def _tally(states: Any, weights: Any, pool: Any, base: Any, size: int, totals: Any, ones: Any) -> None:
    """Sum the weights by row of `base`: all of them, and those in which each gene of the pool is on."""
    for row in range(1 << size):
        totals[row] = 0
        for at in range(len(pool)):
            ones[row, at] = 0
    for t in range(1, len(states)):
        row, weight = 0, np.float32(weights[t])
        for j in range(size):
            row |= states[t - 1, base[j]] << j
        totals[row] += weight
        if len(pool) == states.shape[1]:
            for at in range(len(pool)):
                ones[row, at] += weight * np.float32(states[t - 1, at])
        else:
            for at in range(len(pool)):
                ones[row, at] += weight * np.float32(states[t - 1, pool[at]])


@vectorised
def _set_step(steps: Any, j: int, lean: float, dominance: Any) -> None:
    steps[j, 1, 1], steps[j, 0, 0] = lean * dominance[0], lean * (1 - dominance[0])
    steps[j, 1, 0], steps[j, 0, 1] = (1 - lean) * dominance[1], (1 - lean) * (1 - dominance[1])


@vectorised
def _split(totals: Any, ones: Any, at: int, size: int, balances: Any) -> float:
    """Fill the balances of the base with one more regulator, or none if `at` is -1. Returns the best fit."""
    best = 0.0
    for row in range(1 << size):
        on = ones[row, at] if at >= 0 else 0.0
        balances[row], balances[row + (1 << size)] = totals[row] - on, on
        best += max(totals[row] - on, 0.0) + max(on, 0.0)
    return best


@vectorised
def _aim(size: int, added: int, fixed: int, reach: int, sizes: Any) -> float:
    """The log prior of a rule's size, with the chance that a proposal drops just the `added` ones."""
    free, chance = size + added - fixed, DROPS[reach, added]
    ways = 1 if added == 0 else free if added == 1 else free * (free - 1) // 2
    return float(sizes[size + added] + math.log((1.0 if free == 0 else chance) / ways))


@vectorised
def propose(
    states: Any,
    pool: Any,
    size: int,
    widest: int,
    fixed: int,
    reach: int,
    rival: float,
    odds: Any,
    work: Any,
    rng: Any,
) -> tuple[int, bool]:
    """Change `work.regulators` and `work.table`. Returns the size, and whether it was drawn nested.

    This is a Gibbs step for the likelihood in which the rule's output into time t has the
    log-odds `work.weights[t]`. The first `fixed` regulators stay; up to `reach` others go and come.
    The size is VOID for no move, and DRIVEN for the outside drive, whose log weight is `rival`.
    """
    regulators, steps, balances, cubes = work.regulators, work.steps, work.balances, work.cubes
    totals, ones, chances, leans, mixture = work.totals, work.ones, work.chances, work.leans, work.mixture
    dominance, weights, sizes = odds.dominance, work.weights, odds.hyper.sizes
    luck = rng.random() if size > fixed else 0.0
    drops = int(luck >= DROPS[reach, 0]) + int(luck >= DROPS[reach, 0] + DROPS[reach, 1])
    if drops > size - fixed or (drops == 2 and size > WIDEST_BY_PAIRS):
        return VOID, False
    for _ in range(drops):
        dropped = fixed + int(rng.random() * (size - fixed))
        size -= 1
        regulators[dropped] = regulators[size]
    for j in range(size):
        _set_step(steps, j, leans[regulators[j]], dominance)
    # The largest score plus Gumbel noise is a draw, so a bound can dismiss most candidates unseen.
    best, best_first, best_second = -np.inf, -1, DRIVEN
    if size == 0:
        best = rival + _aim(0, 0, fixed, reach, sizes) - math.log(rng.standard_exponential() + 1e-300)
    for first in range(-1, len(pool) if reach == 2 and size + 2 <= min(widest, WIDEST_BY_PAIRS) else 0):
        base, paid = size + (first >= 0), 0.0
        if first >= 0:
            if has(regulators, size, pool[first]):
                continue
            regulators[size], paid = pool[first], chances[pool[first]]
            _set_step(steps, size, leans[pool[first]], dominance)
        _tally(states, weights, pool, regulators, base, totals, ones)
        grown = paid + _aim(size, base + 1 - size, fixed, reach, sizes)
        for at in range(first + (first >= 0), len(pool) if base < widest else 0):
            bound = _split(totals, ones, at, base, balances)
            bound += _aim(size, 0, fixed, reach, sizes) if at < 0 else grown + chances[pool[at]]
            if bound < best - HOPELESS or (at >= 0 and has(regulators, size, pool[at])):
                continue
            bound -= math.log(rng.standard_exponential() + 1e-300)
            if bound <= best:
                continue
            if at >= 0:
                _set_step(steps, base, leans[pool[at]], dominance)
            width = base + (at >= 0)
            if width > 2:
                nested, every = bound_tables(balances, width)
                if bound + math.log(mixture[width, 0] * nested + mixture[width, 1] * every + 1e-300) <= best:
                    continue
            nested, every = sum_tables(balances, width, steps, cubes)
            score = bound + math.log(mixture[width, 0] * nested + mixture[width, 1] * every + 1e-300)
            if score > best:
                best, best_first, best_second = score, first, at
    if best_second == DRIVEN:
        return DRIVEN if best > -np.inf else VOID, False
    for at in (best_first, best_second):
        if at >= 0:
            regulators[size] = pool[at]
            _set_step(steps, size, leans[pool[at]], dominance)
            size += 1
    _tally(states, weights, pool[:0], regulators, size, balances, ones)
    nested, every = sum_tables(balances, size, steps, cubes)
    nested, every = mixture[size, 0] * nested, mixture[size, 1] * every
    is_nested = rng.random() * (nested + every) <= nested
    if is_nested and size:
        draw_nested(size, steps, cubes, work.table, rng)
    else:
        draw_any(balances, size, work.table, rng)
    return size, is_nested


@vectorised
def has(regulators: Any, size: int, source: int) -> bool:
    found = False
    for j in range(size):
        found |= regulators[j] == source
    return found


@vectorised
def sign_odds(regulators: Any, size: int, table: Any, nested: bool, leans: Any, unate: bool) -> float:
    """The part of a table's log prior that `propose` leaves out: -inf if the table is not allowed."""
    odds = 1.0
    for j in range(size):
        way, lean = slope(table, size, j), leans[regulators[j]]
        if way in (RISING, FALLING):
            chance = lean if way == RISING else 1 - lean
            odds *= (chance > 0) * 1.0 if nested else 2 * chance
        else:
            odds *= 0.0 if way == 0 or unate else 4 * lean * (1 - lean)
    return math.log(odds) if odds > 0 else -np.inf
