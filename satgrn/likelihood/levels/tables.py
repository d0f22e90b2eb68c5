"""The Boolean tables that levels can tell apart, with their multilinear extensions."""

from functools import cache
from typing import NamedTuple

import numpy as np

from satgrn.candidates.classes import tabulated
from satgrn.model import Flags, Floats, Form, Ints

WIDEST = 5
"""Wider rules have too many tables to sum."""
EXCLUSIVE_OR = 0.07
"""The prior weight of each of its two tables, against one that is nested canalizing."""


class Tables(NamedTuple):
    """Those of one size. Of three regulators or more, they are nested canalizing.

    `outputs` is table x row, in a `Rule`'s order. `signs` is table x regulator, as places in SIGNS.
    `coefficients` is table x term, for the terms of `evidence`.
    """

    outputs: Flags
    signs: Ints
    coefficients: np.ndarray
    log_prior: Floats


@cache
def tables_of(size: int) -> Tables:
    own = tabulated(size, Form.OTHER if size < 3 else Form.NESTED)
    rows = np.arange(1 << size)
    values = 2 * (rows[:, None] >> np.arange(size)[::-1] & 1) - 1
    in_term = rows[:, None] >> np.arange(size) & 1
    terms = (values[:, None] ** in_term).prod(axis=2)
    # Each term but the first is kept at half its size, so that a lone regulator's is its centred activity.
    coefficients = (own.outputs - 0.5) @ terms / len(rows) * np.where(rows, 2, 1)
    weights = np.where(own.forms == Form.NESTED, 1, EXCLUSIVE_OR)
    return Tables(
        own.outputs > 0,
        (own.rises + 2 * own.falls - 1).astype(np.int64),
        coefficients.astype(np.float32),
        np.log(weights / weights.sum()),
    )


@cache
def without_regulator(size: int) -> Ints:
    """Table x regulator: the table that is left if that one is held where all the others still matter."""
    places = {outputs.tobytes(): at for at, outputs in enumerate(tables_of(size - 1).outputs)}
    found = np.zeros((len(tables_of(size).outputs), size), np.int64)
    for at, outputs in enumerate(tables_of(size).outputs):
        cube = outputs.reshape((2,) * size)
        for regulator in range(size):
            halves = (np.take(cube, value, regulator).tobytes() for value in (1, 0))
            found[at, regulator] = next(places[half] for half in halves if half in places)
    return found


def terms_of(activities: Floats) -> Floats:
    """Return term x row, from regulator x row of centred activities. A table is a sum of these terms."""
    terms = np.ones((1, activities.shape[1]))
    for activity in activities:
        terms = np.vstack([terms, 2 * activity * terms])
    terms[1:] /= 2
    return terms
