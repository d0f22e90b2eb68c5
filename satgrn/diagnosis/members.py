"""The parts of the constraints that a conflict can be made of, each of which can be lifted on its own."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from typing import Any, NamedTuple

from satgrn.constraints.base import Constraint
from satgrn.constraints.mismatch_limit import MISMATCH_LIMIT
from satgrn.constraints.system import Constraints
from satgrn.problem import Problem
from satgrn.result import Member


class Liftable(NamedTuple):
    constraint: Constraint
    key: Hashable
    gene: int | None


class Members:
    """`items` begins with those that are hardest to reason about, which are thus the first to be lifted."""

    def __init__(self, constraints: Constraints) -> None:
        self._constraints, self._problem = constraints, constraints.problem
        owners = (*constraints.properties, *reversed(constraints.options), MISMATCH_LIMIT)
        items = (Liftable(owner, *member) for owner in owners for member in owner.members(self._problem))
        self.items = sorted(items, key=lambda item: (item.gene is not None, -(item.gene or 0)))

    def keeping(self, items: Iterable[Liftable]) -> Constraints:
        """The constraints with all other members lifted."""
        lifted = _by_constraint(set(self.items) - set(items))
        options, properties = (
            [left for each in group if (left := each.without(lifted[each]) if lifted[each] else each)]
            for group in (self._constraints.options, self._constraints.properties)
        )
        return Constraints.made(
            MISMATCH_LIMIT.repaired(self._problem, lifted[MISMATCH_LIMIT]), options, properties
        )

    def without(self, items: Iterable[Liftable]) -> Problem:
        """The problem that a user gets by giving these up."""
        problem, lifted = self._problem, _by_constraint(items)
        for each in (*self._constraints.options, *self._constraints.properties, MISMATCH_LIMIT):
            problem = each.repaired(problem, lifted[each]) if lifted[each] else problem
        return problem

    def described(self, item: Liftable) -> Member:
        return item.constraint.describe(self._problem, item.key)


def _by_constraint(items: Iterable[Liftable]) -> dict[Constraint, set[Any]]:
    keys = defaultdict(set)
    for item in items:
        keys[item.constraint].add(item.key)
    return keys
