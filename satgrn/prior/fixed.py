"""The prior over rules with its figures fixed at the usual ones, as whole-number costs for the searches."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from satgrn.candidates.rule_prior import UNITS_PER_NAT, WIDEST_TABULATED, RulePrior
from satgrn.candidates.space import free_space
from satgrn.model import Floats, Form, Ints
from satgrn.prior.usual import NESTED_SHARE, RIGHT_SIGN, SIZES, TABLES, TRUST
from satgrn.problem import Problem

UNWEIGHTED = 0.8
"""The weight of a row that gives none."""
LISTED_DISCOUNT = 150
"""About what `shapes` adds to a rule of one or two regulators, to keep it above a constant."""
STANDING = 0.5
"""A row with less weight is more likely false than true, so it needs the data to earn its place."""


class Rows(NamedTuple):
    """The likely and required rows, ordered by target. `sign` is 1, -1, or 0 where none is given."""

    source: Ints
    target: Ints
    sign: Ints
    weight: Floats

    @classmethod
    def of(cls, problem: Problem) -> "Rows":
        position = problem.data.positions
        rows = {
            (position[edge.target], position[edge.source]): (
                {"+": 1, "-": -1, None: 0}[edge.sign],
                1.0 if status == "required" else UNWEIGHTED if edge.weight is None else edge.weight,
            )
            for status in ("likely", "required")
            for edge in problem.prior.edges
            if edge.status == status
        }
        pairs = np.array(list(rows), dtype=np.int64).reshape(-1, 2)
        values = np.array(list(rows.values()), dtype=np.float64).reshape(-1, 2)
        order = np.lexsort(pairs.T[::-1])
        return cls(pairs[order, 1], pairs[order, 0], values[order, 0].astype(np.int64), values[order, 1])


def units(nats: Floats) -> Ints:
    return np.rint(UNITS_PER_NAT * nats).astype(np.int64)


def shapes(widest: int, sizes: Floats = SIZES, nested: float = NESTED_SHARE) -> Ints:
    """The cost of each size and form, above that of a constant."""
    nats = np.zeros((widest + 1, 3))
    for size in range(widest + 1):
        nats[size] = -math.log(sizes[size] * math.factorial(size))
        if size > WIDEST_TABULATED:
            nats[size] += 2**size * math.log(2) - math.log(1 - nested)
            continue
        canalizing, unate, every = TABLES[size]
        arbitrary = (1 - nested) / 2 / every
        monotone = arbitrary + (1 - nested) / 2 / unate
        nats[size] -= np.log([monotone + nested / canalizing, monotone, arbitrary])
    return units(np.maximum.accumulate(np.maximum(nats - nats[0, 0], 0), axis=0))


def default_prior(problem: Problem, trust: float = TRUST) -> RulePrior:
    """Few regulators, nested canalizing forms first, and the user's edges by sign and weight."""
    genes, pool = len(problem.genes), max(2, len(free_space(problem).pool))
    rows = Rows.of(problem)
    totals = np.bincount(rows.target, rows.weight, genes)
    unlisted = np.full(genes, (1 - trust) / pool if len(rows.source) else 1 / pool)
    chance = trust * rows.weight / np.maximum(totals, 2)[rows.target]
    lean = rows.sign * (2 * RIGHT_SIGN - 1)
    prices = [_prices(unlisted[rows.target] + chance * (1 + way * lean)) for way in (1, -1)]
    listed: list[dict[int, tuple[int, int]]] = [{} for _ in range(genes)]
    for source, target, plus, minus in zip(rows.source.tolist(), rows.target.tolist(), *prices, strict=True):
        listed[target][source] = (plus, minus)
    return RulePrior(shapes(min(problem.k, genes)), _prices(unlisted), listed, problem.kept)


def standing_prior(problem: Problem) -> RulePrior:
    """For draws that the data hardly constrain. There a listed edge must be about as likely as not.

    The default costs deny that, since the searches need every rule to cost more than a constant.
    """
    return _repriced(default_prior(problem), problem, lambda price, _: price - LISTED_DISCOUNT)


def keeping_listed(problem: Problem) -> RulePrior:
    """For the best of such networks, which has each listed edge that nothing speaks against.

    Each empty slot is charged more than a listed edge's larger rule may cost. Other edges cost as before.
    """
    prior = default_prior(problem)
    if not len(Rows.of(problem).source):
        return prior
    empty = int(np.diff(prior.shapes[:, Form.NESTED]).max(initial=0)) + UNITS_PER_NAT
    charged = RulePrior(
        prior.shapes + empty * np.arange(len(prior.shapes))[::-1, None],
        [price + empty for price in prior.unlisted],
        [
            {source: (plus + empty, minus + empty) for source, (plus, minus) in own.items()}
            for own in prior.listed
        ],
        prior.kept,
    )
    return _repriced(charged, problem, lambda _, weight: round(UNITS_PER_NAT * (1 - weight)))


def _repriced(prior: RulePrior, problem: Problem, price: Callable[[int, float], int]) -> RulePrior:
    """Give the rows that stand a new `price`, from their old one and their weight, with their own sign."""
    listed = [dict(own) for own in prior.listed]
    for source, target, sign, weight in zip(*(column.tolist() for column in Rows.of(problem)), strict=True):
        if weight >= STANDING:
            plus, minus = listed[target][source]
            listed[target][source] = (
                plus if sign < 0 else price(plus, weight),
                minus if sign > 0 else price(minus, weight),
            )
    return replace(prior, listed=listed)


def _prices(chances: Floats) -> Sequence[int]:
    """No regulator is free, so none is added without a reason in the data."""
    prices: list[int] = np.maximum(1, units(-np.log(chances))).tolist()
    return prices
