"""The prior's required and forbidden edges."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace

import numpy as np

from satgrn.candidates.space import RuleSpace
from satgrn.constraints.base import Case, Constraint, Spaces, Violation
from satgrn.model import AnyRule, Prior, PriorEdge
from satgrn.problem import Problem
from satgrn.result import Member
from satgrn.text import option


class PriorRows(Constraint):
    """`rows` gives each row's source and target as gene numbers."""

    name, lazy, remedy = "prior", False, "lift the constraint that"

    def __init__(self, rows: Mapping[PriorEdge, tuple[int, int]]) -> None:
        self.rows = rows

    @classmethod
    def of(cls, problem: Problem) -> "PriorRows | None":
        at, hard = problem.data.positions, [row for row in problem.prior.edges if row.status != "likely"]
        return cls({row: (at[row.source], at[row.target]) for row in hard}) if hard else None

    @property
    def label(self) -> str:
        return f"{option('prior')} (its required and forbidden rows)"

    def violations(self, case: Case) -> Iterator[Violation]:
        rules = case.network.rules
        return (Violation() for row, (s, target) in self.rows.items() if _breaks(rules[target], row, s))

    def narrow(self, spaces: Spaces) -> Spaces:
        narrowed, forbidden = list(spaces), defaultdict(list)
        for row, (source, target) in self.rows.items():
            if (given := narrowed[target].given) is not None:
                narrowed[target] = RuleSpace.only(
                    {r: c for r, c in given.items() if not _breaks(r, row, source)}
                )
            elif row.status == "forbidden":
                forbidden[target].append(source)
            else:
                space, sign = narrowed[target], {source: row.sign} if row.sign else {}
                narrowed[target] = replace(space, required=space.required | {source}).signed(sign)
        for target, sources in forbidden.items():
            pool = narrowed[target].pool
            narrowed[target] = replace(narrowed[target], pool=pool[~np.isin(pool, sources)])
        return tuple(narrowed)

    def members(self, problem: Problem) -> Iterator[tuple[PriorEdge, int]]:
        return ((row, target) for row, (_, target) in self.rows.items())

    def describe(self, problem: Problem, key: PriorEdge) -> Member:
        edge, sign = f"{key.source} -> {key.target}", f" with sign {key.sign}" if key.sign else ""
        if key.status == "required":
            return Member("required", f"the prior requires {edge}{sign}", key.target)
        return Member("forbidden", f"the prior forbids {edge}", key.target)

    def without(self, keys: Collection[PriorEdge]) -> "PriorRows":
        return PriorRows({row: genes for row, genes in self.rows.items() if row not in keys})

    def repaired(self, problem: Problem, keys: Collection[PriorEdge]) -> Problem:
        """A required row becomes a likely one. `only_prior` needs a row, so a void one may stand in."""
        kept = (row for row in problem.prior.edges if row not in keys or row.status == "required")
        rows = [row._replace(status="likely") if row in keys else row for row in kept]
        void = [PriorEdge(problem.genes[0], problem.genes[0], "+")] * problem.only_prior
        return replace(problem, prior=Prior(tuple(rows or void)))


def _breaks(rule: AnyRule, row: PriorEdge, source: int) -> bool:
    sign = dict(zip(rule.regulators, rule.signs, strict=True)).get(source)
    return bool(sign if row.status == "forbidden" else not sign or row.sign not in (None, sign))
