"""What both solvers offer. Each follows its `Cnf`: clauses added later count from the next call."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, Protocol

from satgrn_encodings.cnf import CostTerms


class UndecidedError(Exception):
    """The search was told to stop, or used up its effort, before it knew the answer."""


class Model:
    """`model[literal]` is its truth. A variable that no clause mentions is false."""

    def __init__(self, values: Sequence[int]) -> None:
        self._values = values

    def __getitem__(self, literal: int) -> bool:
        index = abs(literal) - 1
        return (index < len(self._values) and self._values[index] > 0) == (literal > 0)

    def cost(self, objective: CostTerms) -> int:
        return sum(weight for weight, literal in objective if self[literal])


class Minimum(NamedTuple):
    """No model costs less than `bound`. If `finished`, `model` is the cheapest, or there is none."""

    model: Model | None
    bound: int
    finished: bool


Accept = Callable[[Model], bool]
"""Sees each promising model. To refuse it, it adds clauses that exclude it and returns False."""


class Backend(Protocol):
    def solve(self, assumptions: Sequence[int] = ()) -> Model | None:
        """A model, or None if there is none. Raises UndecidedError when stopped."""

    def models(self, projection: Sequence[int]) -> Iterator[Model]:
        """One model for each assignment of these variables. This uses the formula up."""

    def minimise(self, objective: CostTerms, accept: Accept, below: int | None = None) -> Minimum:
        """The cheapest accepted model among those that cost less than `below`."""

    def prefer(self, literals: Sequence[int]) -> None:
        """Start the search near these values."""
