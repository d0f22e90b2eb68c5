"""An integer cost for each rule of each gene, and the cheapest rules under it."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from satgrn.model import AnyRule
from satgrn.runtime.run import Run


class Candidate(NamedTuple):
    cost: int
    rule: AnyRule


class CandidateList(NamedTuple):
    """Some of a gene's allowed rules, cheapest first.

    `floor` is proved: no allowed rule outside the list costs less. It is None if there is no such
    rule. After a heuristic or unfinished search it may lie below the list's own costs.
    """

    candidates: Sequence[Candidate]
    floor: int | None

    @property
    def bound(self) -> int:
        """No rule of the gene costs less."""
        known = (self.floor, *(each.cost for each in self.candidates[:1]))
        return min((cost for cost in known if cost is not None), default=0)


class Costs(Protocol):
    def cost(self, gene: int, rule: AnyRule) -> int:
        """The cost of any allowed rule, never negative."""

    def cheapest(
        self, genes: Sequence[int], length: int, run: Run, rough: bool = False
    ) -> list[CandidateList]:
        """The `length` cheapest rules found for each of these genes, among those that it may have."""
