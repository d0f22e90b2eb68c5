"""A gene has only the regulators that the prior lists for it, with their signs."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace

import numpy as np

from satgrn.constraints.base import Case, Constraint, Spaces, Violation
from satgrn.model import Prior, PriorEdge, Sign
from satgrn.problem import Problem
from satgrn.result import Member
from satgrn.text import option


class OnlyPrior(Constraint):
    """`listed[target][source]` is the sign, if one binds. A gene with no row may keep its own value."""

    name, lazy, remedy = "only-prior", False, "lift the constraint that"

    def __init__(self, listed: Mapping[int, Mapping[int, Sign | None]]) -> None:
        self.listed = listed

    @classmethod
    def of(cls, problem: Problem) -> "OnlyPrior | None":
        if not problem.only_prior:
            return None
        at, listed = problem.data.positions, defaultdict[int, dict[int, Sign | None]](dict)
        for row in problem.prior.edges:
            if row.status != "forbidden":
                own, source = listed[at[row.target]], at[row.source]
                own[source] = (
                    None if {own.get(source), row.sign} == {"+", "-"} else own.get(source) or row.sign
                )
        for gene in set(at.values()) - set(listed):
            listed[gene][gene] = "+"
        return cls({gene: own for gene, own in listed.items() if gene not in problem.kept})

    @property
    def label(self) -> str:
        return option("only_prior", True)

    def violations(self, case: Case) -> Iterator[Violation]:
        for gene, listed in self.listed.items():
            rule = case.network.rules[gene]
            for source, sign in zip(rule.regulators, rule.signs, strict=True):
                if source not in listed or listed[source] not in (None, sign):
                    yield Violation()

    def narrow(self, spaces: Spaces) -> Spaces:
        narrowed = list(spaces)
        for gene, listed in self.listed.items():
            space, pool = spaces[gene], np.array(sorted(listed), dtype=np.int64)
            allowed = np.searchsorted(space.pool, pool) < np.searchsorted(space.pool, pool, "right")
            signs = {source: sign for source, sign in listed.items() if sign}
            narrowed[gene] = replace(space, pool=pool[allowed]).signed(signs)
        return tuple(narrowed)

    def members(self, problem: Problem) -> Iterator[tuple[int, int]]:
        return ((gene, gene) for gene in self.listed)

    def describe(self, problem: Problem, key: int) -> Member:
        genes, listed = problem.genes, self.listed[key].items()
        names = ", ".join(genes[source] + (f" ({sign})" if sign else "") for source, sign in listed)
        return Member(
            "only-prior", f"{self.label} limits the regulators of {genes[key]} to {names}", genes[key]
        )

    def without(self, keys: Collection[int]) -> "OnlyPrior":
        return OnlyPrior({gene: listed for gene, listed in self.listed.items() if gene not in keys})

    def repaired(self, problem: Problem, keys: Collection[int]) -> Problem:
        """The genes' likely rows lose their signs, and every other regulator is listed with no weight."""
        freed = [problem.genes[gene] for gene in sorted(keys)]
        rows = [
            row._replace(sign=None) if row.target in freed and row.status == "likely" else row
            for row in problem.prior.edges
        ]
        rows += [PriorEdge(source, target, weight=0) for target in freed for source in problem.genes]
        return replace(problem, prior=Prior(tuple(rows)))
