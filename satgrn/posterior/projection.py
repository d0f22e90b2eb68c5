"""Turns posterior rules, which may be wider than k, into networks that meet the constraints on rules."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from satgrn.candidates.costs import Costs
from satgrn.candidates.evidence import Evidence
from satgrn.candidates.space import RuleSpace
from satgrn.model import Network, Rule, States, tables
from satgrn.posterior.fitted import FittedModel
from satgrn.runtime.run import Run


@dataclass(frozen=True, eq=False)
class Projection:
    genes: tuple[str, ...]
    spaces: Sequence[RuleSpace]
    fixed_rows: Evidence
    posterior: FittedModel
    costs: Costs
    known: dict[tuple[int, Rule], Rule] = field(default_factory=dict)

    def draw(self, count: int, rng: "np.random.Generator") -> list[Network]:
        return [
            Network(self.genes, tuple(self._allowed(gene, rule) for gene, rule in enumerate(rules)))
            for rules in self.posterior.draw(count, rng)
        ]

    @cached_property
    def _states(self) -> States:
        return (self.posterior.states > 0.5).astype(np.int8)

    def _allowed(self, gene: int, drawn: Rule) -> Rule:
        """A rule that breaks a constraint even when narrowed gives way to the gene's cheapest."""
        if (gene, drawn) not in self.known:
            rule, space = drawn, self.spaces[gene]
            while len(rule.regulators) > space.k:
                rule = self._narrower(rule, space)
            if not (space.admits(rule) and self._keeps_fixed_rows(gene, rule)):
                rule = self._cheapest[gene] or rule
            self.known[gene, drawn] = rule
        return self.known[gene, drawn]

    def _narrower(self, rule: Rule, space: RuleSpace) -> Rule:
        """Hold one regulator at the value that changes the fewest outputs in the series."""
        outputs, size = np.array(list(rule.table)), len(rule.regulators)
        bits = 1 << np.arange(size)[::-1]
        rows = self._states[:, rule.regulators] @ bits
        held = np.stack([rows[:, None] & ~bits, rows[:, None] | bits], axis=2)
        changes = (outputs[held] != outputs[rows, None, None]).sum(axis=0)
        changes[[source in space.required for source in rule.regulators]] += len(rows) + 1
        at, value = divmod(int(changes.argmin()), 2)
        return Rule.reduced(
            rule.regulators[:at] + rule.regulators[at + 1 :], tables.restricted(rule.table, at, bool(value))
        )

    def _keeps_fixed_rows(self, gene: int, rule: Rule) -> bool:
        rows = self.fixed_rows.fixed[:, gene] & (self.fixed_rows.inputs[:, rule.regulators] >= 0).all(axis=1)
        return not rows.any() or bool(
            (rule.evaluate(self.fixed_rows.inputs[rows]) == (self.fixed_rows.weights[rows, gene] > 0)).all()
        )

    @cached_property
    def _cheapest(self) -> list[Rule | None]:
        lists = self.costs.cheapest(range(len(self.genes)), 1, Run(jobs=1))
        return [listed.candidates[0].rule if listed.candidates else None for listed in lists]
