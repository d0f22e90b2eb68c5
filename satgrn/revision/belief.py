"""What each method of revision comes back with."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from satgrn.likelihood.fitted import FittedModel
from satgrn.model import AnyRule
from satgrn.search.objective import Outcome

Rules = Mapping[int, AnyRule]
"""The rules that differ from the model's."""


class Weighted(NamedTuple):
    rules: Rules
    weight: float


@dataclass(frozen=True, eq=False)
class Belief:
    """The best revision, and the probability of each rule that might replace an old one.

    `rivals` change other genes than the best does.
    """

    outcome: Outcome
    chances: Mapping[int, Mapping[AnyRule, float]] = field(default_factory=dict)
    rivals: Sequence[Weighted] = ()
    rate: float = 0
    fitted: FittedModel | None = None
    notes: tuple[str, ...] = ()
    unexplained: Sequence[int] = ()

    @cached_property
    def blame(self) -> dict[int, float]:
        """The probability that each gene's rule is wrong."""
        return {gene: min(1, sum(own.values())) for gene, own in self.chances.items()}


def marginals(revisions: Iterable[Weighted]) -> dict[int, dict[AnyRule, float]]:
    found = defaultdict[int, dict[AnyRule, float]](dict)
    for rules, weight in revisions:
        for gene, rule in rules.items():
            found[gene][rule] = found[gene].get(rule, 0) + weight
    return dict(found)
