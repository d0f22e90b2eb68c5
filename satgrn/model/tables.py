"""Facts about one truth table, a string of outputs whose first regulator is the highest row bit."""

from enum import IntEnum
from functools import lru_cache
from typing import Literal

Sign = Literal["+", "-", "±"]
Cube = tuple[tuple[int, bool], ...]
"""Values for some of a table's regulators, each named by its position."""


class Form(IntEnum):
    """The narrowest class that a rule is in, from the most plausible to the least."""

    NESTED = 0
    UNATE = 1
    OTHER = 2


def width(table: str) -> int:
    return len(table).bit_length() - 1


def restricted(table: str, position: int, value: bool) -> str:
    """The table of the other regulators, with this one held."""
    run = len(table) >> position + 1
    return "".join(table[start : start + run] for start in range(run * value, len(table), 2 * run))


@lru_cache(maxsize=1 << 16)
def signs(table: str) -> tuple[Sign | None, ...]:
    """Each regulator's sign, or None where the table does not depend on it."""
    by_moves: dict[tuple[bool, bool], Sign] = {(True, False): "+", (False, True): "-", (True, True): "±"}
    found = []
    for position in range(width(table)):
        off, on = (int(restricted(table, position, value), 2) for value in (False, True))
        found.append(by_moves.get((bool(on & ~off), bool(off & ~on))))
    return tuple(found)


def canalizer(table: str) -> tuple[int, bool, bool] | None:
    """A position, a value of it that decides the output alone, and that output."""
    for position in range(width(table)):
        for value in (False, True):
            outputs = set(restricted(table, position, value))
            if len(outputs) == 1:
                return position, value, outputs == {"1"}
    return None


@lru_cache(maxsize=1 << 16)
def form(table: str) -> Form:
    rest = table
    while found := canalizer(rest):
        rest = restricted(rest, found[0], not found[1])
    if len(rest) == 1:
        return Form.NESTED
    return Form.OTHER if "±" in signs(table) else Form.UNATE


@lru_cache(maxsize=1 << 16)
def primes(table: str, output: bool) -> tuple[Cube, ...]:
    """Every smallest setting of regulators that forces this output, shortest first."""
    if len(set(table)) == 1:
        return ((),) if (table[0] == "1") == output else ()
    halves = [restricted(table, 0, value) for value in (False, True)]
    both = "".join(map(min if output else max, *halves))
    shared = primes(both, output)
    cubes = [tuple((position + 1, value) for position, value in cube) for cube in shared]
    for first, half in enumerate(halves):
        own = (cube for cube in primes(half, output) if cube not in shared)
        cubes += [((0, bool(first)), *((position + 1, value) for position, value in cube)) for cube in own]
    return tuple(sorted(cubes, key=lambda cube: (len(cube), cube)))


def cover(table: str, output: bool) -> list[Cube]:
    """A few primes that together hold every row with this output."""
    last = width(table) - 1
    rows = {
        cube: {row for row in range(len(table)) if all(row >> last - at & 1 == value for at, value in cube)}
        for cube in primes(table, output)
    }
    left: set[int] = set().union(*rows.values())
    chosen = []
    while left:
        chosen.append(max(rows, key=lambda cube: len(rows[cube] & left)))
        left -= rows[chosen[-1]]
    return sorted(chosen, key=lambda cube: (len(cube), cube))
