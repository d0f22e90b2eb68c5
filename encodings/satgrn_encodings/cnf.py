"""A growing set of clauses, with gates that fold constants and are never built twice."""

from collections.abc import Iterable, Sequence

TRUE = 1
FALSE = -1

CostTerms = list[tuple[int, int]]
"""Pairs of a weight, never negative, and the literal that costs it when true."""


def constant(value: object) -> int:
    return TRUE if value else FALSE


def signed(literal: int, value: object) -> int:
    """The literal that says `literal == value`."""
    return literal if value else -literal


class Cnf:
    """Literals are DIMACS integers, and variable 1 is always true.

    Every gate is defined in both directions, so its inputs fix its value and it adds no models.
    """

    def __init__(self) -> None:
        self.variables = 1
        self.clauses: list[list[int]] = [[TRUE]]
        self._conjunctions: dict[tuple[int, ...], int] = {}

    def new(self) -> int:
        self.variables += 1
        return self.variables

    def add(self, *literals: int) -> None:
        if TRUE not in literals:
            self.clauses.append([literal for literal in literals if literal != FALSE] or [FALSE])

    def all_of(self, literals: Iterable[int]) -> int:
        parts = set(literals) - {TRUE}
        if FALSE in parts or any(-part in parts for part in parts):
            return FALSE
        if len(parts) < 2:
            return parts.pop() if parts else TRUE
        key = tuple(sorted(parts))
        if key not in self._conjunctions:
            gate = self._conjunctions[key] = self.new()
            self.clauses += [[-gate, part] for part in key]
            self.clauses.append([gate, *(-part for part in key)])
        return self._conjunctions[key]

    def any_of(self, literals: Iterable[int]) -> int:
        return -self.all_of(-literal for literal in literals)

    def differ(self, left: int, right: int) -> int:
        return self.any_of([self.all_of([left, -right]), self.all_of([-left, right])])

    def ladder(self, choices: Sequence[int]) -> list[int]:
        """Allow at most one choice. Entry i says that it is one of choices 0 to i. 4 clauses a choice."""
        rungs: list[int] = []
        for choice in choices:
            below = rungs[-1] if rungs else FALSE
            self.add(-below, -choice)
            rungs.append(self.any_of([below, choice]))
        return rungs
