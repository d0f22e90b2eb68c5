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
from satgrn.prior.usual import SIZES
from satgrn.revision.distance import share_apart
from satgrn.revision.edits import FURTHER, Edit, Editor
from satgrn.revision.patches import patched
from satgrn.revision.revising import Revising
from satgrn.runtime.run import Run

Proposals = dict[AnyRule, float]

PATCH, FRESH = -np.log([0.08, 0.07])
"""The prior's share for other outputs in some rows, and for a rule that owes nothing to the old."""
OWN = 0.25
"""The chance that a literal which an edit brings in is of one of the old regulators."""
HARD, STEPS_PER_NAT = 50.0, 4
MOST, BEAM, DEEPEST, MOST_FRESH_SETS = 24, 3, 4, 3e7


class Proposer:
    """`pulls` is state x gene, as in Editor. The `fixed` rows are added to them."""

    def __init__(
        self, constraints: Revising, states: States, pulls: np.ndarray, fixed: Evidence | None = None
    ) -> None:
        self._constraints, self._fixed = constraints, fixed or constraints.fixed_rows
        self._prior = constraints.rule_prior
        whole = (self._fixed.inputs != MISSING).all(axis=1)
        self.states = np.vstack([states, self._fixed.inputs[whole]])
        self.pulls = np.vstack([pulls, HARD * self._fixed.weights[whole]])
        self.toll = math.log(max(2, len(constraints.old)))
        """The cost of changing a gene at all: about one is expected to be wrong."""

    def loss(self, gene: int, rule: AnyRule) -> float:
        """The evidence against the rule."""
        pulls = self.pulls[:, gene]
        return float(np.abs(pulls) @ (rule.evaluate(self.states) != (pulls > 0)))

    def keeps_fixed_rows(self, gene: int, rule: AnyRule) -> bool:
        target = Target.of(self._fixed, gene, self._constraints.spaces[gene], 1, self._prior)
        return not len(self._fixed.inputs) or target.error(rule) < BROKEN

    def near(self, gene: int, old: AnyRule, margin: float) -> Proposals:
        """The best of the edits, of a few edits in a row, and of the patches.

        Those that are less probable than the old rule by more than `margin` nats are left out.
        """
        if self.loss(gene, old) + margin < self.toll:
            return {}
        editor, written = self.editor(gene, old), self._constraints.formula(gene, old)
        forms = list(dict.fromkeys([written, old.formula]))
        found = [
            edit._replace(nats=edit.nats + math.log(len(forms)))
            for formula in forms
            for edit in editor.edits(formula, MOST)
        ]
        beam = found
        for _ in range(1, DEEPEST):
            beam = [
                Edit(first.gain + edit.gain, first.nats + edit.nats + FURTHER, edit.formula)
                for first in _best((each for each in beam if each.gain > each.nats / 2), BEAM)
                for edit in editor.edits(first.formula, MOST // BEAM)
                if edit.gain > edit.nats / 2
            ]
            found += beam
        if self.loss(gene, old) > 2 * self.toll:
            found += [*editor.terms(written), *self._patches(gene, old, editor)]
        return self.priced(
            gene, old, _best((each for each in found if each.loss + self.toll < margin), 2 * MOST)
        )

    def fresh(self, genes: list[int], run: Run) -> Iterator[tuple[int, Proposals]]:
        """The best rules of up to 3 regulators. Among very many genes, of fewer."""
        own = self._constraints
        widest = max(k for k in range(4) if math.comb(len(own.spaces), k) * len(genes) <= MOST_FRESH_SETS)
        spaces = [replace(space, k=min(own.problem.k, widest)) for space in own.spaces]
        costs = RowCosts(self._evidence, spaces, UNITS_PER_NAT // STEPS_PER_NAT, self._prior)
        constant = self.toll + FRESH - math.log(SIZES[0] / 2)
        for gene, listed in zip(genes, costs.cheapest(genes, BEAM, run) if genes else (), strict=True):
            rules = (rule for _, rule in listed.candidates if self._allowed(gene, own.old[gene], rule))
            yield gene, {rule: constant + self._prior.cost(gene, rule) / UNITS_PER_NAT for rule in rules}

    def priced(self, gene: int, old: AnyRule, edits: Iterable[Edit]) -> Proposals:
        """A rule that several edits give has the sum of their chances."""
        found: Proposals = {}
        for edit in edits:
            try:
                rule = rule_of(edit.formula, "")
            except LimitError:
                continue
            if self._allowed(gene, old, rule):
                found[rule] = -float(np.logaddexp(-found.get(rule, np.inf), -edit.nats - self.toll))
        return found

    def patch_cost(self, gene: int, old: AnyRule, rule: AnyRule) -> float:
        """A price for any rule at all: of naming its new regulators, and then the rows that differ."""
        added = sorted(set(rule.regulators) - set(old.regulators))
        rows = 2 ** (len(old.regulators) + len(added))
        flips = max(1, int(share_apart(old, rule) * rows))
        share = min(flips / rows, 0.5)
        ways = min(flips * (1 - math.log(share)) - 1, rows * math.log(2))
        naming = sum(FURTHER + min(self._prior.prices(gene, source)) / UNITS_PER_NAT for source in added)
        return float(self.toll + PATCH + naming + ways + math.log(flips + 1))

    def editor(self, gene: int, old: AnyRule) -> Editor:
        pool, prior = self._constraints.spaces[gene].pool, self._prior
        chances = np.full(len(self._constraints.spaces), math.exp(-prior.unlisted[gene] / UNITS_PER_NAT))
        for source, prices in prior.listed[gene].items():
            chances[source] = math.exp(-min(prices) / UNITS_PER_NAT)
        chances *= (1 - OWN) / (chances[pool].sum() or 1)
        chances[list(old.regulators)] += OWN / max(1, len(old.regulators))
        return Editor(self.states, self.pulls[:, gene], pool, -np.log(chances[pool]))

    def _patches(self, gene: int, old: AnyRule, editor: Editor) -> Iterator[Edit]:
        """On the old regulators, and with each of the few others that best split their rows."""
        had, space = list(old.regulators), self._constraints.spaces[gene]
        if len(had) >= WIDEST_TABLE:
            return
        rows = self.states[:, had] @ (1 << np.arange(len(had)))
        by_row = (rows == np.unique(rows)[:, None]) * editor.pulls
        on = by_row @ self.states[:, editor.genes]
        splits = (abs(on) + abs(by_row.sum(axis=1, keepdims=True) - on)).sum(axis=0) / 2 - editor.prices
        target = Target.of(self._evidence, gene, space, 1, self._prior)
        others = (source for source in editor.genes[np.argsort(-splits)].tolist() if source not in had)
        for added in [[], *([source] for source in islice(others, BEAM))]:
            rule = patched(target, old, sorted(had + added))
            if rule != old:
                gain = self.loss(gene, old) - self.loss(gene, rule)
                yield Edit(gain, self.patch_cost(gene, old, rule) - self.toll, rule.formula)

    def _allowed(self, gene: int, old: AnyRule, rule: AnyRule) -> bool:
        other = rule != old and (isinstance(rule, Rule) or share_apart(old, rule) > 0)
        return other and self._constraints.spaces[gene].admits(rule) and self.keeps_fixed_rows(gene, rule)

    @cached_property
    def _evidence(self) -> Evidence:
        weights = np.rint(self.pulls * STEPS_PER_NAT).astype(np.int64)
        return Evidence(self.states, weights, np.zeros(weights.shape, dtype=bool))


def _best(edits: Iterable[Edit], count: int) -> list[Edit]:
    return sorted(edits, key=lambda edit: edit.loss)[:count]
