"""The allowed tables of given regulator sets, with their errors and costs."""

import heapq
from collections.abc import Iterator
from itertools import islice

import numpy as np

from satgrn.candidates.classes import WIDEST_OF_ANY_FORM, Tabulated, tabulated
from satgrn.candidates.costs import Candidate
from satgrn.candidates.rule_prior import WIDEST_TABULATED
from satgrn.candidates.space import RuleSpace
from satgrn.candidates.target import BROKEN, Cells, Target
from satgrn.model import Floats, Form, Ints, Rule
from satgrn.model.tables import signs

SMALL = 3
"""Up to this many regulators, pricing every table is quicker than picking the few good ones."""


def tabulable(space: RuleSpace) -> bool:
    """Whether the kernel's way covers every rule of the space. If not, the encoding does."""
    if space.form == Form.OTHER and not space.signs:
        return True
    unate = space.form != Form.OTHER or all(source in space.signs for source in space.pool.tolist())
    return space.widest <= (WIDEST_TABULATED if unate else WIDEST_OF_ANY_FORM)


def class_for(target: Target, size: int) -> Tabulated:
    """The widest tabulated class that the space allows at this size."""
    return tabulated(size, min(target.space.form, Form.OTHER if size <= WIDEST_OF_ANY_FORM else Form.UNATE))


def class_errors(target: Target, sets: Ints, cells: Cells, tables: Tabulated) -> Ints:
    """Set x table, and BROKEN or more where the table is not allowed."""
    errors = cells.errors(tables.outputs)
    if target.space.signs:
        bound = target.bound_signs(sets)
        errors[((bound > 0) @ tables.falls.T) | ((bound < 0) @ tables.rises.T)] = BROKEN
    return errors


def by_error(off: Floats, on: Floats) -> Iterator[tuple[int, str]]:
    """One set's tables that depend on every regulator, of any form, from the least error up."""
    best, extra = (on < off).tolist(), np.abs(on - off).astype(int).tolist()
    order = sorted(range(len(best)), key=extra.__getitem__)
    heap: list[tuple[int, tuple[int, ...]]] = [(int(np.minimum(off, on).sum()), ())]
    while heap and heap[0][0] < BROKEN:
        error, flips = heapq.heappop(heap)
        outputs = best.copy()
        for flip in flips:
            outputs[order[flip]] ^= True
        if None not in signs(table := "".join(["01"[output] for output in outputs])):
            yield error, table
        # Each set of flips has one parent: itself without its last flip, or with that one a place earlier.
        if (later := flips[-1] + 1 if flips else 0) < len(order):
            heapq.heappush(heap, (error + extra[order[later]], (*flips, later)))
            if flips:
                heapq.heappush(
                    heap, (error + extra[order[later]] - extra[order[later - 1]], (*flips[:-1], later))
                )


def cheapest(target: Target, sets: Ints, length: int, below: int) -> list[Candidate]:
    """At least the `length` cheapest allowed rules on these sets, of those that cost less than `below`."""
    size, cells, prices = sets.shape[1], target.cells(sets), target.prices(sets)
    dearest = prices.max(axis=2).sum(axis=1)
    signed = bool(target.space.signs) and size <= WIDEST_OF_ANY_FORM
    found = []
    if size <= WIDEST_TABULATED:
        whole = size <= SMALL or signed
        tables = class_for(target, size) if whole else tabulated(size, min(target.space.form, Form.UNATE))
        errors = class_errors(target, sets, cells, tables)
        paid = prices[..., 0].sum(axis=1)[:, None]
        if (prices[..., 0] != prices[..., 1]).any():
            paid = paid + (prices[..., 1] - prices[..., 0]) @ tables.falls.T
            paid = np.where(tables.forms == Form.OTHER, dearest[:, None], paid)
        costs = (
            np.minimum(errors, target.total) * target.price + target.shapes[size][tables.forms] + paid
        ).ravel()
        fitting = np.flatnonzero((costs < below) & (errors.ravel() < BROKEN))
        # Ties go to the first set in lexicographic order, which `sets` need not be in.
        order = np.lexsort([fitting, *sets[fitting // len(tables.forms)].T[::-1], costs[fitting]])
        for index in fitting[order[:length]].tolist():
            at, table = divmod(index, len(tables.forms))
            found.append(Candidate(int(costs[index]), Rule(tuple(sets[at].tolist()), tables.table(table))))
        if whole:
            return found
    if target.space.form == Form.OTHER:
        for regulators, off, on, price in zip(sets.tolist(), *cells, dearest.tolist(), strict=True):
            for error, text in islice(by_error(off, on), length):
                cost = error * target.price + int(target.shapes[size, Form.OTHER]) + price
                if cost >= below:
                    break
                rule = Rule(tuple(regulators), text)
                if (size > WIDEST_TABULATED or rule.form == Form.OTHER) and target.space.admits(rule):
                    found.append(Candidate(cost, rule))
    return found


def cheapest_compiled(target: Target, sets: Ints, floors: Ints, length: int, below: int) -> list[Candidate]:
    """The same for sets of up to SMALL regulators, in lexicographic order, given bounds on their errors."""
    from satgrn.candidates.kernels.pricing import cheapest_tables

    size, tables = sets.shape[1], class_for(target, sets.shape[1])
    job = np.ascontiguousarray(sets), np.minimum(floors, target.total), target.price
    best = cheapest_tables(
        *target.rows, *job, target.shapes[size], target.terms, tuple(tables), length, below
    )
    return [
        Candidate(cost, Rule(tuple(sets[at].tolist()), tables.table(table)))
        for cost, at, table in best.tolist()
    ]


def sets_per_call(size: int) -> int:
    """How many sets' tables fit in the cache together."""
    return 256 if size <= SMALL else 16 if size == WIDEST_OF_ANY_FORM else 4
