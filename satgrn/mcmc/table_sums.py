"""Sums over all tables of one regulator set, and draws from them, without listing the tables.

A table is a word with a bit for each row, and regulator j is bit j of a row's number.
A row's `balance` is the log-likelihood of output 1
against output 0. A nested canalizing table is a list of steps "if this regulator has this value,
give this output", so its sum runs over subcubes: numbers in base 3, with 2 for a free regulator.
"""

import math
from typing import Any

import numpy as np

from satgrn.prior.edges import FALLING, RISING
from satgrn.runtime.jit import inlined, vectorised
from satgrn.runtime.splitmix import uniform

WIDEST = 6
"""A table of this many regulators just fills a word."""
POWERS = 3 ** np.arange(WIDEST + 1)
_DIGITS = np.arange(POWERS[-1])[:, None] // POWERS[:-1] % 3
FREE_COUNT = (_DIGITS == 2).sum(axis=1)
FREE = np.ascontiguousarray(np.argsort(_DIGITS != 2, axis=1, kind="stable"))
ROW = (_DIGITS == 1) @ (1 << np.arange(WIDEST))
ANY_NESTED = 2
_ROWS = np.arange(1 << WIDEST)
ROWS_WITH = np.array([((_ROWS >> j & 1) << _ROWS).sum() for j in range(WIDEST)])
"""For each regulator, a bit for each row in which it is on."""
ALL_ROWS = np.array([(1 << _ROWS[: 1 << size]).sum() for size in range(WIDEST + 1)])
"""For each size, a bit for each row that its tables have."""


@vectorised
def sum_tables(balances: Any, size: int, steps: Any, cubes: Any) -> tuple[float, float]:
    """The likelihood of nested tables under their prior, and its sum over all tables.

    Both are relative to the best table. `steps[j, value, output]` is the prior of a step. This
    fills `cubes[:, output]` with each subcube's likelihood if flat, and `cubes[:, ANY_NESTED]` if nested.
    """
    every = 1.0
    for cube in range(POWERS[size]):
        free = FREE_COUNT[cube]
        if free == 0:
            balance = balances[ROW[cube]]
            worse = math.exp(-abs(balance))
            cubes[cube, 0], cubes[cube, 1] = (worse, 1.0) if balance > 0 else (1.0, worse)
            every *= 1 + worse
            continue
        total, on, off = 0.0, 0, 0
        for at in range(free):
            j = FREE[cube, at]
            on, off = cube - POWERS[j], cube - 2 * POWERS[j]
            if free == 1:
                total += (steps[j, 1, 1] + steps[j, 0, 0]) * cubes[on, 1] * cubes[off, 0]
                total += (steps[j, 1, 0] + steps[j, 0, 1]) * cubes[on, 0] * cubes[off, 1]
            else:
                total += (steps[j, 1, 0] * cubes[on, 0] + steps[j, 1, 1] * cubes[on, 1]) * cubes[
                    off, ANY_NESTED
                ]
                total += (steps[j, 0, 0] * cubes[off, 0] + steps[j, 0, 1] * cubes[off, 1]) * cubes[
                    on, ANY_NESTED
                ]
        cubes[cube, 0], cubes[cube, 1] = cubes[on, 0] * cubes[off, 0], cubes[on, 1] * cubes[off, 1]
        cubes[cube, ANY_NESTED] = total / free
    return (cubes[POWERS[size] - 1, ANY_NESTED] if size else every / 2), every


@vectorised
def bound_tables(balances: Any, size: int) -> tuple[float, float]:
    """Quick upper bounds on `sum_tables`: a nested table is flat on some half of its rows."""
    every, least = 1.0, np.inf
    for row in range(1 << size):
        gap = abs(balances[row])
        every *= 1 + 1 / (1 + gap * (1 + gap / 2))
    for j in range(size):
        off_0 = off_1 = on_0 = on_1 = 0.0
        for half in range(1 << size - 1):
            row = half + (half >> j << j)
            off, on = balances[row], balances[row + (1 << j)]
            off_0, off_1 = off_0 + max(off, 0.0), off_1 + max(-off, 0.0)
            on_0, on_1 = on_0 + max(on, 0.0), on_1 + max(-on, 0.0)
        least = min(least, off_0, off_1, on_0, on_1)
    return (math.exp(-least) if size else 1.0), every


@vectorised
def draw_nested(size: int, steps: Any, cubes: Any, stream: Any) -> int:
    """Draw a nested table, after `sum_tables` has filled `cubes`."""
    cube = POWERS[size] - 1
    table = 0
    decided = 0
    for free in range(size, 0, -1):
        total = 0.0
        chosen = 0
        rest = cube - POWERS[FREE[cube, 0]]
        for step in range(4 * free):
            j = FREE[cube, step >> 2]
            value = step >> 1 & 1
            output = step & 1
            flat = cube - (2 - value) * POWERS[j]
            other = cube - (1 + value) * POWERS[j]
            onward = cubes[other, ANY_NESTED if free > 1 else 1 - output]
            weight = steps[j, value, output] * cubes[flat, output] * onward
            total += weight
            if uniform(stream) * total <= weight:
                chosen = step
                rest = other
        rows = ROWS_WITH[FREE[cube, chosen >> 2]]
        if not chosen >> 1 & 1:
            rows = ~rows
        if chosen & 1:
            table |= rows & ~decided
        elif free == 1:
            table |= ~(rows | decided)
        decided |= rows
        cube = rest
    return int(table & ALL_ROWS[size])


@vectorised
def draw_any(balances: Any, size: int, stream: Any) -> int:
    """Draw a table of any form, a row at a time."""
    table = 0
    for row in range(1 << size):
        if math.log(1 / uniform(stream) - 1) < balances[row]:
            table |= 1 << row
    return table


@inlined
def slope(table: int, j: int) -> int:
    """RISING, FALLING, their sum if the output does both, or 0 if it does not depend on regulator j."""
    when_on = table >> (1 << j) & ~ROWS_WITH[j]
    when_off = table & ~ROWS_WITH[j]
    found = 0
    if when_on & ~when_off:
        found += RISING
    if when_off & ~when_on:
        found += FALLING
    return found
