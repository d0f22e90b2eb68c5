"""Proposes a new rule for one gene: drop a regulator or none, then add any one or none, with any table."""

import math
from typing import Any

import numpy as np

from satgrn.candidates.jit import compiled
from satgrn.noise.tables import FALLING, RISING, draw_any, draw_nested, slope, sum_tables

HOPELESS = 14.0
"""Nats behind the best candidate at which another is not worth a random number."""
KEEP_ALL = 0.35
"""The chance that no regulator is dropped."""


@compiled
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


@compiled
def _set_step(steps: Any, j: int, lean: float, dominance: Any) -> None:
    steps[j, 1, 1], steps[j, 0, 0] = lean * dominance[0], lean * (1 - dominance[0])
    steps[j, 1, 0], steps[j, 0, 1] = (1 - lean) * dominance[1], (1 - lean) * (1 - dominance[1])


@compiled
def _split(totals: Any, ones: Any, at: int, size: int, balances: Any) -> float:
    """Fill the balances of the base with one more regulator, or none if `at` is -1. Returns the best fit."""
    best = 0.0
    for row in range(1 << size):
        on = ones[row, at] if at >= 0 else 0.0
        balances[row], balances[row + (1 << size)] = totals[row] - on, on
        best += max(totals[row] - on, 0.0) + max(on, 0.0)
    return best


@compiled
def propose(
    states: Any, pool: Any, size: int, widest: int, fixed: int, odds: Any, work: Any, rng: Any
) -> tuple[int, bool]:
    """Change `work.regulators` and `work.table`. Returns the size, and whether the draw was a nested one.

    This is a Gibbs step for the likelihood in which the rule's output into time t has the
    log-odds `work.weights[t]`. The first `fixed` regulators stay.
    """
    regulators, steps, balances, cubes = work.regulators, work.steps, work.balances, work.cubes
    totals, ones, chances, leans, mixture = work.totals, work.ones, work.chances, work.leans, work.mixture
    dominance = odds.dominance
    if size > fixed and rng.random() >= KEEP_ALL:
        dropped = fixed + int(rng.random() * (size - fixed))
        size -= 1
        regulators[dropped] = regulators[size]
    _tally(states, work.weights, pool, regulators, size, totals, ones)
    for j in range(size):
        _set_step(steps, j, leans[regulators[j]], dominance)
    grown = odds.habits.sizes[size + 1] + math.log((1 - KEEP_ALL) / (size + 1 - fixed))
    kept = odds.habits.sizes[size] + (math.log(KEEP_ALL) if size > fixed else 0.0)
    # The largest score plus Gumbel noise is a draw, so a bound can dismiss most candidates unseen.
    best, chosen = -np.inf, -1
    for at in range(-1, len(pool) if size < widest else 0):
        bound = _split(totals, ones, at, size, balances) + (kept if at < 0 else grown + chances[pool[at]])
        if bound < best - HOPELESS:
            continue
        bound -= math.log(rng.standard_exponential() + 1e-300)
        for j in range(size if at >= 0 else 0):
            if regulators[j] == pool[at]:
                bound = -np.inf
        if bound <= best:
            continue
        if at >= 0:
            _set_step(steps, size, leans[pool[at]], dominance)
        width = size + (at >= 0)
        nested, every = sum_tables(balances, width, steps, cubes)
        score = bound + math.log(mixture[width, 0] * nested + mixture[width, 1] * every + 1e-300)
        if score > best:
            best, chosen = score, at
    _split(totals, ones, chosen, size, balances)
    if chosen >= 0:
        regulators[size] = pool[chosen]
        _set_step(steps, size, leans[pool[chosen]], dominance)
        size += 1
    nested, every = sum_tables(balances, size, steps, cubes)
    nested, every = mixture[size, 0] * nested, mixture[size, 1] * every
    is_nested = rng.random() * (nested + every) <= nested
    if is_nested and size:
        draw_nested(size, steps, cubes, work.table, rng)
    else:
        draw_any(balances, size, work.table, rng)
    return size, is_nested


@compiled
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
