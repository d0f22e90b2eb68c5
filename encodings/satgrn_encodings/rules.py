"""What every encoding of one gene's rule offers."""

from collections.abc import Mapping, Sequence
from typing import Protocol

Behaviour = Sequence[tuple[Mapping[int, bool], bool]]
"""Partial states, each with the output that a rule gives wherever it holds."""
Implicants = Sequence[Sequence[tuple[int, bool]]]
State = Sequence[int] | Mapping[int, int]
"""A literal for each gene of the pool."""
Cube = Sequence[tuple[int, int]] | Mapping[int, tuple[int, int]]
"""For each gene of the pool, the literals that say that it may be 0, and that it may be 1."""


class EncodedRule(Protocol):
    pool: Sequence[int]

    def output(self, state: State) -> int:
        """The rule's value in the state."""

    def miss(self, state: State, value: int) -> int:
        """A literal that is true if the rule does not give `value` in the state."""

    def can_give(self, cube: Cube, value: bool) -> int:
        """Whether the rule gives that value somewhere in the subcube."""

    def departures(self, behaviour: Behaviour) -> list[int]:
        """Literals of which one is true if the rule does not behave so."""
