"""What a noise model is frozen into: an integer cost for each rule of each gene."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from satgrn.model import Rule
from satgrn.runtime.run import Run


class Candidate(NamedTuple):
    cost: int
    rule: Rule


class CandidateList(NamedTuple):
    """Some of a gene's allowed rules, cheapest first.

    `floor` is proved: no allowed rule outside the menu costs less. It is None if there is no such
    rule. After a heuristic or unfinished search it may lie below the menu's own costs.
    """

    candidates: Sequence[Candidate]
    floor: int | None


class Costs(Protocol):
    def cost(self, gene: int, rule: Rule) -> int:
        """The cost of any allowed rule, never negative."""

    def cheapest(self, genes: Sequence[int], length: int, run: Run) -> list[CandidateList]:
        """The `length` cheapest rules found for each of these genes, among those that it may have."""
