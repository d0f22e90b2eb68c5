"""Counts, lists and draws the tables of a regulator set by their error."""

from collections.abc import Iterator
from itertools import combinations
from random import Random

import numpy as np

from satgrn.candidates.tables import SMALL, class_errors, class_for, sets_per_call
from satgrn.candidates.target import Cells, Target
from satgrn.model import Form, Ints
from satgrn.model.tables import signs

WIDEST_IN_A_WORD = 5
"""There are 2^32 tables of five regulators. Beyond, a count needs big integers."""
FEW_SETS = 16


def count_tables(target: Target, sets: Ints, fewest: int, slack: int, compiled: bool = False) -> np.ndarray:
    """Set x excess: how many allowed rules have just these regulators and an error of `fewest` + excess."""
    size, cells = sets.shape[1], target.cells(sets, compiled)
    if _unrestricted(target) and (size > SMALL or len(sets) > FEW_SETS):
        return closed_form(cells, fewest, slack)
    tables, step, parts = class_for(target, size), sets_per_call(size), []
    for first in range(0, len(sets), step):
        some = slice(first, first + step)
        excess = class_errors(target, sets[some], Cells(cells.off[some], cells.on[some]), tables) - fewest
        at, table = np.nonzero(excess <= slack)
        parts.append(np.bincount(at * (slack + 1) + excess[at, table], minlength=len(excess) * (slack + 1)))
    return np.concatenate(parts).reshape(len(sets), slack + 1)


def closed_form(cells: Cells, fewest: int, slack: int) -> np.ndarray:
    """The product over table rows of x^off + x^on counts all tables by error.

    Inclusion-exclusion over the regulators that a table ignores leaves those that need them all.
    """
    sets, rows = cells.off.shape
    size, least = rows.bit_length() - 1, cells.least
    width = fewest + slack + 1 - min(fewest, int(least.min()))
    kind = np.int64 if size <= WIDEST_IN_A_WORD else object
    total = np.zeros((sets, width), dtype=kind)
    both = np.stack(cells).astype(np.int64).reshape(2, sets, *(2,) * size)
    for dropped in (axes for count in range(size + 1) for axes in combinations(range(2, 2 + size), count)):
        off, on = both.sum(axis=dropped).reshape(2, sets, -1)
        gaps = np.abs(on - off)
        lowest = np.minimum(off, on).sum(axis=1) - (fewest + slack + 1 - width)
        ways = (lowest[:, None] == np.arange(width)).astype(np.int64).astype(kind)
        ways <<= (gaps == 0).sum(axis=1)[:, None].astype(kind)
        gaps[gaps == 0] = width
        for gap in gaps.T[(gaps < width).any(axis=0)]:
            source = np.arange(width) - gap[:, None]
            ways = ways + np.take_along_axis(ways, np.maximum(source, 0), axis=1) * (source >= 0)
        total += (-1) ** len(dropped) * ways
    return total[:, width - slack - 1 :]


def tables_within(target: Target, regulators: tuple[int, ...], error: int) -> Iterator[str]:
    """The allowed tables that need all of these regulators and have at most this error."""
    if _unrestricted(target) and len(regulators) > SMALL:
        return (table for table in _completions(_rows(target, regulators), error) if None not in signs(table))
    errors = _errors(target, regulators)
    return map(class_for(target, len(regulators)).table, np.flatnonzero(errors <= error).tolist())


def random_table(target: Target, regulators: tuple[int, ...], error: int, random: Random) -> str:
    """One of those with just this error, uniformly. There must be one."""
    if not _unrestricted(target) or len(regulators) <= SMALL:
        fitting = np.flatnonzero(_errors(target, regulators) == error).tolist()
        return class_for(target, len(regulators)).table(random.choice(fitting))
    rows = _rows(target, regulators)
    ways = [{0: 1}]  # By error, for the last i rows.
    for row in reversed(rows):
        sums = {rest + own for rest in ways[-1] for own in row if rest + own <= error}
        ways.append({each: sum(ways[-1].get(each - own, 0) for own in row) for each in sums})
    while True:
        table, left = "", error
        for row, later, here in zip(rows, ways[-2::-1], ways[::-1], strict=False):
            output = random.randrange(here[left]) >= later.get(left - row[0], 0)
            table, left = table + "01"[output], left - row[output]
        if None not in signs(table):
            return table


def _unrestricted(target: Target) -> bool:
    return target.space.form == Form.OTHER and not target.space.signs


def _errors(target: Target, regulators: tuple[int, ...]) -> Ints:
    sets = np.array([regulators], dtype=np.int64)
    errors: Ints = class_errors(target, sets, target.cells(sets), class_for(target, len(regulators)))[0]
    return errors


def _rows(target: Target, regulators: tuple[int, ...]) -> list[list[int]]:
    """Each row's error for the outputs 0 and 1."""
    rows: list[list[int]] = np.vstack(target.cells(np.array([regulators]))).T.astype(np.int64).tolist()
    return rows


def _completions(rows: list[list[int]], error: int) -> Iterator[str]:
    waiting = [("", error - sum(map(min, rows)))]
    while waiting:
        table, spare = waiting.pop()
        if spare < 0:
            continue
        if len(table) == len(rows):
            yield table
        else:
            row = rows[len(table)]
            waiting += [(table + "01"[output], spare - row[output] + min(row)) for output in (1, 0)]
