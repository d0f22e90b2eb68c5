"""How implausible a rule is before the series are seen, in hundredths of a nat."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from satgrn.model import AnyRule, Form, Ints

UNITS_PER_NAT = 100
WIDEST_TABULATED = 5


@dataclass(frozen=True, eq=False)
class RulePrior:
    """A rule costs `shapes[size, form]` plus a price for each regulator.

    A regulator's price is `listed[target][source]`, a pair for the signs + and -, or else
    `unlisted[target]`. A rule that is not unate pays the higher of the pair. A rule of more than
    WIDEST_TABULATED regulators is priced as not unate. The searches rely on this: no figure is
    negative, and `shapes` never falls from one form to the next. The genes that have a `kept` rule
    cost nothing.
    """

    shapes: Ints
    unlisted: Sequence[int]
    listed: Sequence[Mapping[int, tuple[int, int]]]
    kept: Collection[int] = ()

    @classmethod
    def flat(cls, genes: int, k: int) -> "RulePrior":
        """Fewer regulators are better, and nothing else matters."""
        return cls(np.zeros((min(k, genes) + 1, len(Form)), dtype=np.int64), [1] * genes, [{}] * genes)

    def prices(self, target: int, source: int) -> tuple[int, int]:
        return self.listed[target].get(source) or (self.unlisted[target],) * 2

    def cost(self, target: int, rule: AnyRule) -> int:
        if target in self.kept:
            return 0
        size = len(rule.regulators)
        form = rule.form if size <= WIDEST_TABULATED else Form.OTHER
        cost = int(self.shapes[size, form])
        for source, sign in zip(rule.regulators, rule.signs, strict=True):
            prices = self.prices(target, source)
            cost += max(prices) if form == Form.OTHER else prices[sign == "-"]
        return cost

    @cached_property
    def ceiling(self) -> int:
        """More than any network's implausibility: at this price, mismatches come first."""
        dearest = sum(
            max([unlisted, *map(max, listed.values())])
            for unlisted, listed in zip(self.unlisted, self.listed, strict=True)
        )
        return 1 + len(self.listed) * int(self.shapes.max()) + (len(self.shapes) - 1) * dearest


def mismatch_price(rate: float) -> int:
    """The log-odds against one wrong value."""
    rate = max(rate, 1e-9)
    return max(1, round(UNITS_PER_NAT * math.log((1 - rate) / rate)))
