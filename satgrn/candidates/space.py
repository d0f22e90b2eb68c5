"""The rules that one gene may have, whatever the series say."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from math import comb

import numpy as np

from satgrn.errors import LimitError
from satgrn.model import Form, Ints, PriorEdge, Rule, Sign
from satgrn.problem import Problem

MAX_REGULATOR_SETS = 10**15
WIDEST_FORM = {"any": Form.OTHER, "unate": Form.UNATE, "canalizing": Form.NESTED}


@dataclass(frozen=True, eq=False)
class RuleSpace:
    """Rules of at most `k` regulators from `pool` (ascending), of `form` or a narrower one.

    A regulator in `signs` may be absent, but if present has that sign.
    """

    pool: Ints
    k: int
    form: Form = Form.OTHER
    required: frozenset[int] = frozenset()
    signs: Mapping[int, Sign] = field(default_factory=dict)

    @property
    def widest(self) -> int:
        return min(self.k, len(self.pool))

    @cached_property
    def regulator_sets(self) -> int:
        return sum(comb(len(self.pool), size) for size in range(self.widest + 1))

    def admits(self, rule: Rule) -> bool:
        return (
            len(rule.regulators) <= self.k
            and rule.form <= self.form
            and self.required <= set(rule.regulators)
            and all(source in self.pool for source in rule.regulators)
            and all(
                self.signs.get(s, sign) == sign for s, sign in zip(rule.regulators, rule.signs, strict=True)
            )
        )


def rows_by_target(problem: Problem) -> Mapping[int, list[PriorEdge]]:
    rows = defaultdict(list)
    for edge in problem.prior.edges:
        rows[problem.data.positions[edge.target]].append(edge)
    return rows


def regulator_pool(problem: Problem) -> Ints:
    names = problem.genes if problem.regulators is None else problem.regulators
    return np.array(sorted({problem.data.positions[name] for name in names}), dtype=np.int64)


def rule_spaces(problem: Problem) -> tuple[RuleSpace, ...]:
    """Each gene's space under -k, --rules, --regulators, --only-prior and the prior's hard rows."""
    rows, pool = rows_by_target(problem), regulator_pool(problem)
    free = RuleSpace(pool, problem.k, WIDEST_FORM[problem.rules])
    spaces = []
    for gene in range(len(problem.genes)):
        hard = [row for row in rows[gene] if row.status != "likely"]
        listed = listed_signs(problem, gene, rows[gene]) if problem.only_prior else None
        spaces.append(narrowed(free, problem, hard, listed) if hard or listed else free)
    return tuple(spaces)


def listed_signs(problem: Problem, gene: int, rows: Sequence[PriorEdge]) -> dict[int, Sign | None]:
    """The regulators that --only-prior leaves a gene. With no row, it may keep its own value."""
    listed: dict[int, Sign | None] = {}
    for row in rows:
        if row.status != "forbidden":
            source = problem.data.positions[row.source]
            earlier = listed.get(source)
            listed[source] = None if {earlier, row.sign} == {"+", "-"} else earlier or row.sign
    return listed or {gene: "+"}


def narrowed(
    free: RuleSpace, problem: Problem, hard: Sequence[PriorEdge], listed: Mapping[int, Sign | None] | None
) -> RuleSpace:
    """A free space under some required and forbidden rows, and perhaps --only-prior."""
    position = problem.data.positions
    pool = free.pool
    if listed is not None:
        pool = np.array(sorted(listed), dtype=np.int64)
        if len(free.pool) < len(position):
            pool = np.intersect1d(pool, free.pool, assume_unique=True)
    if forbidden := [position[row.source] for row in hard if row.status == "forbidden"]:
        pool = pool[~np.isin(pool, forbidden)]
    required = {position[row.source]: row.sign for row in hard if row.status == "required"}
    signs = {source: sign for rows in (listed or {}, required) for source, sign in rows.items() if sign}
    return RuleSpace(pool, free.k, free.form, frozenset(required), signs)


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
            f"{MAX_REGULATOR_SETS:.0e}. Choose genes with --genes or --top-variable N, name the "
            "transcription factors with --regulators, keep to a prior with --only-prior, or lower -k."
        )
