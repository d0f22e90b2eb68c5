"""How far a network is from the model, as a cost."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import lru_cache

import numpy as np

from satgrn.candidates.target import Target
from satgrn.model import AnyRule, Network
from satgrn.revision.revising import Revising
from satgrn.search.objective import Objective

MOST_TABULATED = 12
"""The genes up to which two rules are compared state by state, in less than a millisecond."""


@lru_cache(maxsize=1 << 14)
def share_apart(one: AnyRule, other: AnyRule) -> Fraction:
    """Return the share of all states in which the two rules give different values."""
    genes = sorted({*one.regulators, *other.regulators})
    if len(genes) > MOST_TABULATED:
        from satgrn.dynamics.aeon import differing_share

        return differing_share(one, other)
    states = np.zeros((1 << len(genes), max(genes, default=0) + 1), np.int8)
    states[:, genes] = np.arange(len(states))[:, None] >> np.arange(len(genes)) & 1
    return Fraction(int((one.evaluate(states) != other.evaluate(states)).sum()), len(states))


def edits_between(old: AnyRule | None, new: AnyRule) -> int:
    """The regulators added or dropped."""
    return len(set(old.regulators if old else ()) ^ set(new.regulators))


@dataclass(frozen=True, eq=False)
class Distance(Objective):
    """Another rule than that in `origin` costs `change`, `edit` for each regulator added or dropped, and
    `whole` times the share of the states in which it differs. The `new` genes pay only for their regulators.

    A gene in `anchors` also pays its target's price for each error there.
    """

    origin: Mapping[int, AnyRule] = field(default_factory=dict)
    new: frozenset[int] = frozenset()
    change: int = 0
    edit: int = 0
    whole: int = 1
    anchors: Mapping[int, Target] = field(default_factory=dict)
    strict: bool = False

    @classmethod
    def lexicographic(cls, constraints: Revising) -> "Distance":
        """Each price is above all that the lower ones can add up to."""
        old, whole = constraints.old, finest_share(constraints)
        edits = sum(len(rule.regulators) for rule in old.values()) + sum(s.widest for s in constraints.spaces)
        edit = whole * (len(old) + 1)
        change = edit * (edits + 1)
        prices = {"change": change, "edit": edit, "whole": whole}
        return cls(change * (len(old) + 1), origin=old, new=frozenset(constraints.new), strict=True, **prices)  # type: ignore[arg-type]

    @property
    def mismatches_first(self) -> bool:
        return self.strict

    def rule_cost(self, gene: int, rule: AnyRule) -> int:
        anchor = self.anchors.get(gene)
        return self.departure(gene, rule) + (anchor.price * anchor.error(rule) if anchor else 0)

    def departure(self, gene: int, rule: AnyRule) -> int:
        if gene in self.new:
            return self.edit * len(rule.regulators)
        old = self.origin.get(gene, rule)
        return 0 if rule == old else self.priced(edits_between(old, rule), share_apart(old, rule))

    def priced(self, edits: int, share: Fraction) -> int:
        return self.change + self.edit * edits + int(self.whole * share)

    def changed(self, network: Network) -> frozenset[int]:
        return frozenset(gene for gene, rule in self.origin.items() if rule != network.rules[gene])


def finest_share(constraints: Revising) -> int:
    """A common denominator of all shares of states in which two rules of a gene can differ."""
    widest = max((constraints.spaces[gene].widest for gene in constraints.old), default=0)
    return 1 << min(2 * widest, len(constraints.spaces))
