"""One gene's rules with the fewest errors; then fewest regulators added or dropped; then least change."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import combinations
from typing import NamedTuple

import numpy as np

from satgrn.candidates.classes import WIDEST_OF_ANY_FORM
from satgrn.candidates.evidence import Evidence
from satgrn.candidates.rule_prior import WIDEST_TABULATED, RulePrior
from satgrn.candidates.scan.bound import BoundFilter, within, worth_compiling
from satgrn.candidates.scan.exhaustive import exhaustive_search
from satgrn.candidates.tables import by_error, class_errors, class_for, tabulable
from satgrn.candidates.target import BROKEN, Cells, Target
from satgrn.dynamics.basins import states_of
from satgrn.dynamics.diagrams import diagram_of
from satgrn.errors import StoppedError
from satgrn.io.models.rules import WIDEST_TABLE
from satgrn.model import AnyRule, Floats, Form, Rule
from satgrn.revision.distance import edits_between, share_apart
from satgrn.revision.patches import least_errors, patched
from satgrn.revision.revising import Revising
from satgrn.runtime.run import Run

MOST_TIES, MOST_TABLES = 200, 3000


class Gap(NamedTuple):
    errors: int
    edits: int
    share: Fraction


class Nearest:
    """Iterative deepening on the regulators added or dropped. `rules` all lie at the best `gap` so far.

    No allowed rule has fewer errors than `floor`.
    """

    def __init__(self, target: Target, old: AnyRule) -> None:
        self._target, self._old, self._edits, self._exact = target, old, 0, True
        self.gap, self.rules = Gap(BROKEN, 0, Fraction(0)), list[AnyRule]()
        if target.space.old:
            self._offer(Gap(target.error(old), 0, Fraction(0)), old)
        self.floor = self.gap.errors and least_errors(target, target.space.pool.tolist())
        self._witness: AnyRule | None = None

    @classmethod
    def of(cls, constraints: Revising, evidence: Evidence, gene: int, old: AnyRule) -> "Nearest":
        return cls(Target.of(evidence, gene, constraints.spaces[gene], 1, constraints.rule_prior), old)

    @property
    def finished(self) -> bool:
        return self.gap.errors <= self.floor or self._edits > self._most_edits

    @property
    def proved(self) -> bool:
        whole = self._edits > self._most_edits and not self._wide
        return self._exact and (self.gap.errors <= self.floor or whole or self.floor >= BROKEN)

    @property
    def best(self) -> AnyRule | None:
        """A search that was cut short may know a better rule than those that it reached."""
        witness = self._witness
        return (
            witness
            if witness and self._target.error(witness) < self.gap.errors
            else next(iter(self.rules), None)
        )

    def deepen(self, edits: int, run: Run) -> None:
        """Until the answer is known, or so many edits are tried, or the run expires."""
        with suppress(StoppedError):
            while not self.finished and self.floor < BROKEN and self._edits <= edits:
                if self._edits == 2 and self._witness is None:
                    self._scan(run.share(0.5))
                    if self.finished:
                        return
                before = self.gap, self.rules.copy()
                try:
                    self._level(run)
                except StoppedError:
                    self._witness, (self.gap, self.rules) = self.best, before
                    raise
                self._edits += 1
                self.rules.sort(key=self._oddity)

    def _oddity(self, rule: AnyRule) -> tuple[int, int, int]:
        """Among rules that are as near, those come first that keep the signs, and have a usual form."""
        old, new = (set(zip(each.regulators, each.signs, strict=True)) for each in (self._old, rule))
        prices = self._target.prices(np.array(rule.regulators, np.int64))
        return len(old - new), rule.form, int(prices.min(axis=1).sum())

    @property
    def _wide(self) -> bool:
        return self._target.space.widest > WIDEST_TABLE

    @property
    def _most_edits(self) -> int:
        return 1 if self._wide else len(self._old.regulators) + self._target.space.widest

    def _scan(self, run: Run) -> None:
        """The kernel finds the fewest errors far sooner than it takes to reach them edit by edit."""
        space = self._target.space
        flat = RulePrior.flat(self._target.inputs.shape[1], space.k)
        target = replace(self._target, price=flat.ceiling, shapes=flat.shapes, unlisted=1, listed={})
        found = exhaustive_search([target], 1, replace(run, progress=None, scheduler=None))
        self._witness = next((rule for _, rule in found.shortlists[0].candidates), None)
        if found.complete and tabulable(space):
            self.floor = min([self.gap.errors, *map(target.error, filter(None, [self._witness]))])

    def _level(self, run: Run) -> None:
        target, had = self._target, self._old.regulators
        space, most = target.space, self.gap.errors - 1
        most = min(most, target.error(self._witness)) if self._witness else most
        others, compiled = np.setdiff1d(space.pool, had), self._edits > 1 and worth_compiling([target])
        if self._wide:
            self._exact &= self._patch(
                [(gene,) for gene in others.tolist()] if self._edits else [()], most, run
            )
            return
        for dropped in range(min(self._edits, len(had)) + 1):
            size = len(had) + self._edits - 2 * dropped
            for base in combinations(had, len(had) - dropped) if size <= space.k else ():
                run.check()
                if not np.isin(base, space.pool).all():
                    continue
                for sets in within(BoundFilter([target], others, base, compiled), size, most, run):
                    for regulators, *cells in zip(sets.tolist(), *target.cells(sets), strict=True):
                        run.check()
                        if space.required <= set(regulators):
                            self._tables(tuple(regulators), Cells(*cells), min(most, self.gap.errors))

    def _tables(self, regulators: tuple[int, ...], cells: Cells, most: int) -> None:
        size, had = len(regulators), len(self._old.regulators)
        rows = dict(zip(regulators, states_of(np.arange(1 << size), size).T, strict=True))
        chances = diagram_of(self._old).chance(lambda gene: rows.get(gene, 0.5)) + np.zeros(1 << size)
        tables = self._by_gap(regulators, cells, chances * (1 << had), most)
        for (errors, differing), table in tables:
            gap = Gap(errors, self._edits, Fraction(differing, 1 << had + size))
            if errors > most or gap > self.gap or (gap == self.gap and len(self.rules) == MOST_TIES):
                return
            self._offer(gap, Rule(regulators, table))

    def _by_gap(
        self, regulators: tuple[int, ...], cells: Cells, ones: Floats, most: int
    ) -> Iterator[tuple[tuple[int, int], str]]:
        """The allowed tables by their errors, and then by the states in which they differ from the old rule.

        Of the old rule's states that agree with each row, `ones` have the output 1.
        """
        target, size, every = self._target, len(regulators), 1 << len(self._old.regulators)
        space, least, step = target.space, int(np.minimum(*cells).sum()), (every << size) + 1
        if least > most:
            return
        restricted = space.form != Form.OTHER or not space.signs.keys().isdisjoint(regulators)
        if restricted and size <= (WIDEST_OF_ANY_FORM if space.form == Form.OTHER else WIDEST_TABULATED):
            tables, sets = class_for(target, size), np.array([regulators], np.int64)
            errors = class_errors(target, sets, Cells(cells.off[None], cells.on[None]), tables)[0]
            differing = Cells(ones[None], every - ones[None]).errors(tables.outputs)[0]
            for at in np.lexsort([differing, errors])[:MOST_TIES].tolist():
                yield (int(errors[at]), int(differing[at])), tables.table(at)
            return
        extra = np.minimum(np.array(cells) - np.minimum(*cells), min(most - least + 1, BROKEN // step))
        off, on = np.where(np.array(cells) >= BROKEN, BROKEN, extra * step + [ones, every - ones])
        for tried, (cost, table) in enumerate(by_error(off, on)):
            if tried > MOST_TABLES or (gap := (least + cost // step, cost % step))[0] > most:
                self._exact &= tried <= MOST_TABLES
                return
            if not restricted or space.admits(Rule(regulators, table)):
                yield gap, table

    def _patch(self, additions: list[tuple[int, ...]], most: int, run: Run) -> bool:
        """A rule too wide for a table changes only in observed rows. Returns whether that is best."""
        target, old, exact = self._target, self._old, True
        for added in additions:
            run.check()
            if least_errors(target, regulators := sorted({*old.regulators, *added})) <= min(
                most, self.gap.errors
            ):
                rule = patched(target, old, regulators)
                exact &= rule.regulators == tuple(regulators) and target.space.admits(rule)
                if target.space.admits(rule):
                    self._offer(
                        Gap(target.error(rule), edits_between(old, rule), share_apart(old, rule)), rule
                    )
        return exact

    def _offer(self, gap: Gap, rule: AnyRule) -> None:
        if gap.errors < BROKEN and gap < self.gap:
            self.gap, self.rules = gap, []
        if gap.errors < BROKEN and gap == self.gap and len(self.rules) < MOST_TIES:
            self.rules.append(rule)
