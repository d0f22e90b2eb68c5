"""The constraints that a conflict can be made of, each of which can be lifted on its own."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from satgrn.candidates.space import (
    WIDEST_FORM,
    RuleSpace,
    listed_signs,
    narrowed,
    regulator_pool,
    rows_by_target,
)
from satgrn.constraints.system import Constraints
from satgrn.constraints.wording import observation_text
from satgrn.model import Prior, PriorEdge, state_text
from satgrn.problem import Observation, Problem
from satgrn.result import Member


class Liftable(NamedTuple):
    """`key` is the observation, the prior row, the steady state's number, the property or the gene."""

    kind: str
    key: Observation | PriorEdge | int | str
    gene: int | None = None


class Members:
    def __init__(self, constraints: Constraints) -> None:
        self._constraints, problem = constraints, constraints.problem
        self._rows = rows_by_target(problem)
        self._free = RuleSpace(regulator_pool(problem), problem.k, WIDEST_FORM[problem.rules])
        self.items = list(self._items())

    def keeping(self, items: Collection[Liftable]) -> Constraints:
        """The constraints with all other members lifted."""
        problem, kept = self._constraints.problem, defaultdict(list)
        for item in items:
            kept[item.kind].append(item.key)
        hard = defaultdict(list)
        for item in items:
            if isinstance(item.key, PriorEdge):
                hard[item.gene].append(item.key)
        limited = set(kept["only-prior"])
        spaces = tuple(
            narrowed(
                self._free,
                problem,
                hard[gene],
                listed_signs(problem, gene, self._rows[gene]) if gene in limited else None,
            )
            for gene in self._constraints.genes
        )
        observations = {item.key for item in self.items if isinstance(item.key, Observation)}
        lifted = self._constraints.but(
            ignore=problem.ignore | (observations - set(kept["observation"])),
            steady_states=self._constraints.steady_states[np.array(kept["steady-state"], dtype=int)],
            require=tuple(kept["require"]),
        )
        return replace(lifted, spaces=spaces)

    def without(self, items: Collection[Liftable]) -> Problem:
        """The problem that a user gets by giving these up. A required row becomes a likely one."""
        problem, keys = self._constraints.problem, {(item.kind, item.key) for item in items}
        freed = [name for gene, name in enumerate(problem.genes) if ("only-prior", gene) in keys]
        rows = [
            row._replace(status="likely") if (row.status, row) in keys else row
            for row in problem.prior.edges
            if ("forbidden", row) not in keys
        ]
        rows = [
            row._replace(sign=None) if row.target in freed and row.status == "likely" else row for row in rows
        ]
        rows += [PriorEdge(source, target, weight=0) for target in freed for source in problem.genes]
        steady = [("steady-state", at) not in keys for at in range(len(self._constraints.steady_states))]
        return replace(
            problem,
            prior=Prior(
                tuple(rows or [PriorEdge(problem.genes[0], problem.genes[0], "+")] * problem.only_prior)
            ),
            steady_states=self._constraints.steady_states[np.array(steady, dtype=bool)],
            require=tuple(name for name in problem.require if ("require", name) not in keys),
            ignore=problem.ignore | {key for _, key in keys if isinstance(key, Observation)},
        )

    def described(self, item: Liftable) -> Member:
        problem, key = self._constraints.problem, item.key
        gene = None if item.gene is None else problem.genes[item.gene]
        if isinstance(key, Observation):
            return Member("observation", observation_text(problem.data, key), gene)
        if isinstance(key, PriorEdge) and key.status == "required":
            sign = f" with sign {key.sign}" if key.sign else ""
            return Member("required", f"the prior requires {key.source} -> {key.target}{sign}", gene)
        if isinstance(key, PriorEdge):
            return Member("forbidden", f"the prior forbids {key.source} -> {key.target}", gene)
        if isinstance(key, str):
            return Member("require", f"--require {key}")
        if item.kind == "steady-state":
            row = state_text(self._constraints.steady_states[key])
            return Member("steady-state", f"steady state {key + 1} ({row}) is a fixed point")
        listed = listed_signs(problem, key, self._rows[key])
        names = ", ".join(
            problem.genes[source] + (f" ({sign})" if sign else "") for source, sign in listed.items()
        )
        return Member("only-prior", f"--only-prior limits the regulators of {gene} to {names}", gene)

    def _items(self) -> Iterator[Liftable]:
        """Those that are hardest to reason about come first, and so are the first to be lifted."""
        constraints, problem = self._constraints, self._constraints.problem
        yield from (Liftable("require", name) for name in problem.require)
        yield from (Liftable("steady-state", at) for at in range(len(constraints.steady_states)))
        for gene in reversed(constraints.genes):
            if problem.only_prior:
                yield Liftable("only-prior", gene, gene)
            yield from (Liftable(row.status, row, gene) for row in self._rows[gene] if row.status != "likely")
            if problem.max_mismatches is not None:
                transitions = np.flatnonzero(constraints.counted[:, gene]).tolist()
                yield from (
                    Liftable("observation", Observation(at, gene), gene) for at in reversed(transitions)
                )
