"""The rules that a gene might have in place of its old one, each with its prior cost in nats."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import islice

import numpy as np

from satgrn.candidates.evidence import Evidence
from satgrn.candidates.row_costs import RowCosts
from satgrn.candidates.rule_prior import UNITS_PER_NAT
from satgrn.candidates.target import BROKEN, Target
from satgrn.errors import LimitError
from satgrn.io.models.rules import WIDEST_TABLE, rule_of
from satgrn.model import MISSING, AnyRule, Rule, States
from satgrn.prior.edits import FURTHER
from satgrn.revision.distance import share_apart
from satgrn.revision.edits import Edit, Editor
from satgrn.revision.patches import patched
from satgrn.revision.revising import Revising
from satgrn.runtime.run import Run

Proposals = dict[AnyRule, float]

HARD = 50.0
"""The log-odds of an output that is certain. No edit costs as much."""
STEPS_PER_NAT = 4
"""The kernels take evidence in whole numbers, and this is fine enough to rank rules."""
MOST_EDITS = 24
"""Of one formula. The rest hold little of the probability."""
BEAM = 3
"""How many of the best edits are edited again, and how many rules each costlier search adds."""
DEEPEST = 4
"""After more edits in a row, a fresh rule is the likelier."""
MOST_FRESH_SETS = 3e7
"""Sets of regulators that a search for fresh rules may score, which takes a second or so."""


def together(proposals: Proposals) -> float:
    """Return the cost of having any one of these rules."""
    return -float(np.logaddexp.reduce([-math.inf, *(-nats for nats in proposals.values())]))


class Proposer:
    """`log_odds` is state x gene, as in Editor. The `fixed` rows are added to them."""

    def __init__(
        self, constraints: Revising, states: States, log_odds: np.ndarray, fixed: Evidence | None = None
    ) -> None:
        self._constraints = constraints
        self._fixed = fixed or constraints.fixed_rows
        self._prior = constraints.edit_prior
        whole = (self._fixed.inputs != MISSING).all(axis=1)
        self.states = np.vstack([states, self._fixed.inputs[whole]])
        self.log_odds = np.vstack([log_odds, HARD * self._fixed.weights[whole]])

    def loss(self, gene: int, rule: AnyRule) -> float:
        """Return the evidence against the rule."""
        log_odds = self.log_odds[:, gene]
        return float(np.abs(log_odds) @ (rule.evaluate(self.states) != (log_odds > 0)))

    def keeps_fixed_rows(self, gene: int, rule: AnyRule) -> bool:
        target = Target.of(self._fixed, gene, self._constraints.spaces[gene], 1, self._prior.fixed)
        return not len(self._fixed.inputs) or target.error(rule) < BROKEN

    def near(self, gene: int, old: AnyRule, margin: float) -> Proposals:
        """Return the best of the edits, of a few edits in a row, and of the patches.

        Those that are less probable than the old rule by more than `margin` nats are left out.
        """
        if self.loss(gene, old) + margin < self._prior.change:
            return {}
        editor = self.editor(gene, old)
        written = self._constraints.formula(gene, old)
        forms = list(dict.fromkeys([written, old.formula]))
        found = [
            edit._replace(nats=edit.nats + math.log(len(forms)))
            for formula in forms
            for edit in editor.edits(formula, MOST_EDITS)
        ]
        beam = found
        for _ in range(1, DEEPEST):
            beam = [
                Edit(first.gain + edit.gain, first.nats + edit.nats + FURTHER, edit.formula)
                for first in _best((each for each in beam if each.gain > each.nats / 2), BEAM)
                for edit in editor.edits(first.formula, MOST_EDITS // BEAM)
                if edit.gain > edit.nats / 2
            ]
            found += beam
        if self.loss(gene, old) > 2 * self._prior.change:
            found += [*editor.terms(written), *self._patches(gene, old, editor)]
        return self.priced(
            gene,
            old,
            _best((each for each in found if each.loss + self._prior.change < margin), 2 * MOST_EDITS),
        )

    def in_place(self, gene: int, old: AnyRule) -> Proposals:
        """Return all single edits of the formula, as it was written, that bring in no gene."""
        model = self._constraints.model
        written = model.written.get(gene) if old == model.rules.get(gene) else None
        return self.priced(gene, old, self.editor(gene, old).in_place(written or old.formula))

    def fresh(self, genes: list[int], run: Run) -> Iterator[tuple[int, Proposals]]:
        """Yield each gene's best rules of up to 3 regulators. Among very many genes, of fewer."""
        if not genes:
            return
        own = self._constraints
        widest = max(k for k in range(4) if math.comb(len(own.spaces), k) * len(genes) <= MOST_FRESH_SETS)
        spaces = [replace(space, k=min(own.problem.k, widest)) for space in own.spaces]
        costs = RowCosts(self._evidence, spaces, UNITS_PER_NAT // STEPS_PER_NAT, self._prior.fixed)
        for gene, listed in zip(genes, costs.cheapest(genes, BEAM, run), strict=True):
            rules = (rule for _, rule in listed.candidates if self._allowed(gene, own.old[gene], rule))
            yield gene, {rule: self._prior.fresh(gene, rule) for rule in rules}

    def priced(self, gene: int, old: AnyRule, edits: Iterable[Edit]) -> Proposals:
        """Return the edits' rules. One that several edits give has the sum of their chances."""
        found: Proposals = {}
        for edit in edits:
            try:
                rule = rule_of(edit.formula, "")
            except LimitError:
                continue
            if self._allowed(gene, old, rule):
                found[rule] = -float(np.logaddexp(-found.get(rule, np.inf), -edit.nats - self._prior.change))
        return found

    def patch_cost(self, gene: int, old: AnyRule, rule: AnyRule) -> float:
        """Return a prior cost for any rule at all."""
        return self._prior.patch(gene, old, rule, share_apart(old, rule))

    def editor(self, gene: int, old: AnyRule) -> Editor:
        pool = self._constraints.spaces[gene].pool
        return Editor(self.states, self.log_odds[:, gene], pool, self._prior.regulators(gene, old, pool))

    def _patches(self, gene: int, old: AnyRule, editor: Editor) -> Iterator[Edit]:
        """Yield patches on the old regulators, and with each of the few others that best split their rows."""
        had = list(old.regulators)
        space = self._constraints.spaces[gene]
        if len(had) >= WIDEST_TABLE:
            return
        rows = self.states[:, had] @ (1 << np.arange(len(had)))
        by_row = (rows == np.unique(rows)[:, None]) * editor.log_odds
        on = by_row @ self.states[:, editor.genes]
        splits = (abs(on) + abs(by_row.sum(axis=1, keepdims=True) - on)).sum(axis=0) / 2 - editor.prices
        target = Target.of(self._evidence, gene, space, 1, self._prior.fixed)
        others = (source for source in editor.genes[np.argsort(-splits)].tolist() if source not in had)
        for added in [[], *([source] for source in islice(others, BEAM))]:
            rule = patched(target, old, sorted(had + added))
            if rule != old:
                gain = self.loss(gene, old) - self.loss(gene, rule)
                yield Edit(gain, self.patch_cost(gene, old, rule) - self._prior.change, rule.formula)

    def _allowed(self, gene: int, old: AnyRule, rule: AnyRule) -> bool:
        other = rule != old and (isinstance(rule, Rule) or share_apart(old, rule) > 0)
        return other and self._constraints.spaces[gene].admits(rule) and self.keeps_fixed_rows(gene, rule)

    @cached_property
    def _evidence(self) -> Evidence:
        weights = np.rint(self.log_odds * STEPS_PER_NAT).astype(np.int64)
        return Evidence(self.states, weights, np.zeros(weights.shape, dtype=bool))


def _best(edits: Iterable[Edit], count: int) -> list[Edit]:
    return sorted(edits, key=lambda edit: edit.loss)[:count]
