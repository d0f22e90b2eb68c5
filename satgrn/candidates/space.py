"""The rules that one gene may have, whatever the series say."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import comb

import numpy as np

from satgrn.errors import LimitError
from satgrn.model import AnyRule, Form, Ints, Sign
from satgrn.problem import Problem
from satgrn.text import option

MAX_REGULATOR_SETS = 10**15


@dataclass(frozen=True, eq=False)
class RuleSpace:
    """Rules of at most `k` regulators from `pool` (ascending), of `form` or a narrower one.

    A regulator in `signs` may be absent, but if present has that sign. If some rules are `given`, of any
    width and each with its implausibility, there are no others. The `old` rule is allowed in any case.
    """

    pool: Ints
    k: int
    form: Form = Form.OTHER
    required: frozenset[int] = frozenset()
    signs: Mapping[int, Sign] = field(default_factory=dict)
    given: Mapping[AnyRule, int] | None = None
    old: AnyRule | None = None

    @classmethod
    def only(cls, given: Mapping[AnyRule, int]) -> "RuleSpace":
        pool = sorted({source for rule in given for source in rule.regulators})
        return cls(np.array(pool, np.int64), 0, given=given)

    def signed(self, signs: Mapping[int, Sign]) -> "RuleSpace":
        """With these signs too. A regulator that would need both is out."""
        torn = [source for source, sign in signs.items() if self.signs.get(source, sign) != sign]
        pool = np.setdiff1d(self.pool, torn) if torn else self.pool
        return replace(self, pool=pool, signs={**self.signs, **signs})

    def without_flicker(self, gene: int) -> "RuleSpace":
        """Leave out the rules in which the gene represses itself, unless known: they explain any flicker."""
        known = self.given or gene in {*self.signs, *self.required}
        return self if known else self.signed({gene: "+"})

    @property
    def widest(self) -> int:
        """Of the rules that are searched for."""
        return min(self.k, len(self.pool)) if self.given is None else 0

    @property
    def certain(self) -> set[int]:
        """The regulators that all its rules have, with one sign."""
        if self.given is None:
            return {source for source in self.required if source in self.signs}
        edges = [set(zip(rule.regulators, rule.signs, strict=True)) for rule in self.given]
        return {source for source, _ in set.intersection(*edges or [set()])}

    @cached_property
    def regulator_sets(self) -> int:
        return sum(comb(len(self.pool), size) for size in range(self.widest + 1))

    def admits(self, rule: AnyRule) -> bool:
        if self.given is not None:
            return rule in self.given
        return rule == self.old or (
            len(rule.regulators) <= self.k
            and rule.form <= self.form
            and self.required <= set(rule.regulators)
            and all(source in self.pool for source in rule.regulators)
            and all(
                self.signs.get(s, sign) == sign for s, sign in zip(rule.regulators, rule.signs, strict=True)
            )
        )


def free_space(problem: Problem) -> RuleSpace:
    """Under `k` and `regulators` alone."""
    names = problem.genes if problem.regulators is None else problem.regulators
    return RuleSpace(np.array(sorted({problem.data.positions[name] for name in names}), np.int64), problem.k)


def check_search_size(spaces: Sequence[RuleSpace], widest: int | None = None) -> None:
    """Refuse a search that could not end. Sets of more than `widest` regulators are not counted."""
    shapes = Counter(
        (len(space.pool), space.k if widest is None else min(space.k, widest)) for space in spaces
    )
    sets = sum(
        genes * comb(pool, size) for (pool, k), genes in shapes.items() for size in range(min(k, pool) + 1)
    )
    if sets > MAX_REGULATOR_SETS:
        raise LimitError(
            f"{len(spaces):,} genes have {sets:.0e} regulator sets to search, and the limit is "
            f"{MAX_REGULATOR_SETS:.0e}. Choose genes with {option('genes')} or {option('top_variable')}, "
            f"name the transcription factors with {option('regulators')}, keep to a prior with "
            f"{option('only_prior')}, or lower {option('k')}."
        )
