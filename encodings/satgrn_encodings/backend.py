"""What both solvers offer. Each follows its `Cnf`: clauses added later count from the next call.

Each calls its `check` often, and lets through whatever that raises to stop it.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

from satgrn_encodings.cnf import CostTerms


class UndecidedError(Exception):
    """The solver used up the conflicts that it was allowed before it knew the answer."""


class Model:
    """`model[literal]` is its truth. A variable that no clause mentions is false."""

    def __init__(self, values: Sequence[int]) -> None:
        self._values = values

    def __getitem__(self, literal: int) -> bool:
        index = abs(literal) - 1
        return (index < len(self._values) and self._values[index] > 0) == (literal > 0)

    def digits(self, first: int, count: int) -> str:
        """The values of consecutive variables."""
        values = self._values[first - 1 : first - 1 + count]
        return "".join(["1" if value > 0 else "0" for value in values]).ljust(count, "0")

    def cost(self, objective: CostTerms) -> int:
        return sum(weight for weight, literal in objective if self[literal])


@dataclass
class Incumbent:
    """A minimisation so far: it seeks models that cost less than `below`. None costs less than `bound`."""

    below: int | None = None
    model: Model | None = None
    bound: int = 0


Accept = Callable[[Model], bool]
"""Sees each promising model. To refuse it, it adds clauses that exclude it and returns False."""


class Backend(Protocol):
    def solve(self, assumptions: Sequence[int] = ()) -> Model | None:
        """A model, or None if there is none."""

    def models(self, projection: Sequence[int], accept: Accept = ...) -> Iterator[Model | None]:
        """One accepted model for each assignment of these variables, and None for each that is refused.

        This uses the formula up.
        """

    def minimise(self, objective: CostTerms, accept: Accept, best: Incumbent) -> Model | None:
        """The cheapest accepted model, if any beats `best`. That is kept up to date, in case of a stop."""

    def prefer(self, literals: Sequence[int]) -> None:
        """Start the search near these values."""
