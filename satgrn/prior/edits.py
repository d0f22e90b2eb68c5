"""The prior over rules where a model is given: each rule is its old one, or else an edit of it.

About one of the rules that may change is wrong. A wrong rule is mended in one of these ways:

| way | share | within it |
|---|---|---|
| One edit of the formula | 0.75 | By its kind, and then each place in the formula alike |
| Several edits | The rest | Each further one costs its own price and FURTHER |
| Other outputs in some rows | 0.08 | Fewer rows are likelier |
| A fresh rule | 0.07 | As the fixed prior has it |

A gene that an edit brings in is one of the old regulators, or is chosen as the fixed prior chooses a
regulator. So the user's likely edges count here too. All costs are in nats, above that of the old rule.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from satgrn.candidates.rule_prior import UNITS_PER_NAT, RulePrior
from satgrn.model import AnyRule, Floats, Ints
from satgrn.prior.usual import SIZES

ADD = -math.log(0.25)
"""A literal is joined to some part of the formula. A missed regulator is the likeliest mistake."""
DROP = -math.log(0.15)
"""A part is left out, since its interaction does not hold in these cells."""
NEGATE = -math.log(0.12)
"""A part is negated, since its sign was wrong."""
REPLACE = -math.log(0.1)
"""One literal takes the place of another, since an effect was put down to the wrong gene."""
SWAP = -math.log(0.08)
"""`and` becomes `or`, or the reverse. The regulators were known, and how they combine was not."""
ADD_TERM = -math.log(0.05)
"""A term of several literals is added, which is a whole mechanism that was missed."""
PATCH = -math.log(0.08)
"""Other outputs in some rows. This gives every rule a chance."""
FRESH = -math.log(0.07)
"""A rule that owes nothing to the old one, for a gene whose rule was a guess."""
FURTHER = math.log(4)
"""One more edit, or one more regulator in a patch, is a quarter as likely again."""
EITHER = math.log(2)
"""A choice of two, such as a literal's sign."""
OWN_SHARE = 0.25
"""The chance that a literal which an edit brings in is of an old regulator, since those are known to act."""


@dataclass(frozen=True, eq=False)
class EditPrior:
    """The prior for a model in which so many rules are `changeable`."""

    fixed: RulePrior
    changeable: int

    @property
    def change(self) -> float:
        """The cost of changing a gene at all. The odds of a lone rule being wrong are put at a half."""
        return math.log(max(2, self.changeable))

    @property
    def by_counts(self) -> tuple[float, float]:
        """Rough costs of a changed rule, and of each regulator added or dropped, for a solver's search."""
        return self.change + ADD, FURTHER + EITHER

    def regulators(self, gene: int, old: AnyRule, pool: Ints) -> Floats:
        """Return the cost of each gene in the pool as the one that an edit brings in."""
        chances = np.full(len(self.fixed.listed), math.exp(-self.fixed.unlisted[gene] / UNITS_PER_NAT))
        for source, prices in self.fixed.listed[gene].items():
            chances[source] = math.exp(-min(prices) / UNITS_PER_NAT)
        chances *= (1 - OWN_SHARE) / (chances[pool].sum() or 1)
        chances[list(old.regulators)] += OWN_SHARE / max(1, len(old.regulators))
        return np.asarray(-np.log(chances[pool]))

    def fresh(self, gene: int, rule: AnyRule) -> float:
        """Return the cost of a rule that owes nothing to the old one."""
        # The fixed prior gives costs above that of a constant, which has half of the first share.
        constant = -math.log(SIZES[0] / 2)
        return self.change + FRESH + constant + self.fixed.cost(gene, rule) / UNITS_PER_NAT

    def patch(self, gene: int, old: AnyRule, rule: AnyRule, apart: Fraction) -> float:
        """Return the cost of naming a rule's new regulators, and the share of the rows that is `apart`."""
        added = sorted(set(rule.regulators) - set(old.regulators))
        rows = 2 ** (len(old.regulators) + len(added))
        flips = max(1, int(apart * rows))
        share = min(flips / rows, 0.5)
        ways = min(flips * (1 - math.log(share)) - 1, rows * EITHER)
        return self.change + PATCH + self._naming(gene, added) + ways + math.log(flips + 1)

    def _naming(self, gene: int, added: Sequence[int]) -> float:
        return sum(FURTHER + min(self.fixed.prices(gene, source)) / UNITS_PER_NAT for source in added)
