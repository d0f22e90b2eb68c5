"""One gene as the target of a search: its rule space, its evidence and its prices."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from satgrn.candidates.costs import Candidate
from satgrn.candidates.evidence import Evidence
from satgrn.candidates.rule_prior import RulePrior
from satgrn.candidates.space import RuleSpace
from satgrn.model import AnyRule, Flags, Floats, Ints, States

BROKEN = 1 << 30
"""The error of contradicting a fixed row. No allowed rule comes near it."""
UNKNOWN_INPUT = -(1 << 12)
SIGNS = {"+": 1, "-": -1, None: 0}


class Cells(NamedTuple):
    """Set x table row: the error that an output of 0 makes there, and that of an output of 1."""

    off: Floats
    on: Floats

    @property
    def least(self) -> Ints:
        least: Ints = np.minimum(self.off, self.on).sum(axis=1).astype(np.int64)
        return least

    def errors(self, outputs: Floats) -> Ints:
        """Set x table."""
        errors: Ints = (self.off.sum(axis=1)[:, None] + (self.on - self.off) @ outputs.T).astype(np.int64)
        return errors


@dataclass(frozen=True, eq=False)
class Target:
    """Holds all that a worker needs; `inputs` is shared between the targets."""

    gene: int
    space: RuleSpace
    inputs: States
    weights: Ints
    fixed: Flags
    price: int
    shapes: Ints
    unlisted: int
    listed: Mapping[int, tuple[int, int]]

    @classmethod
    def of(cls, evidence: Evidence, gene: int, space: RuleSpace, price: int, prior: RulePrior) -> "Target":
        observed = evidence.inputs, evidence.weights[:, gene], evidence.fixed[:, gene]
        return cls(gene, space, *observed, price, prior.shapes, prior.unlisted[gene], prior.listed[gene])

    @cached_property
    def sizes(self) -> range:
        """The numbers of regulators that are searched."""
        possible = self.space.given is None and all(s in self.space.pool for s in self.space.required)
        return range(len(self.space.required), self.space.widest + 1 if possible else 0)

    @cached_property
    def total(self) -> int:
        """The largest error that an allowed rule can have."""
        return int(np.abs(self.weights[~self.fixed]).sum())

    @cached_property
    def stakes(self) -> Ints:
        return np.where(self.fixed, BROKEN, np.abs(self.weights))

    @cached_property
    def rows(self) -> tuple[States, Ints, Ints]:
        """The evidence as the compiled functions take it."""
        return np.ascontiguousarray(self.inputs), np.ascontiguousarray(self.weights), self.stakes

    def cells(self, sets: Ints, compiled: bool = False) -> Cells:
        """Tally the evidence by table row, for each regulator set."""
        if compiled:
            from satgrn.candidates.kernels.pricing import cells

            return Cells(*cells(*self.rows, np.ascontiguousarray(sets)).astype(float))
        rows = 1 << sets.shape[1]
        code = self.table_rows(sets) + (rows + 1) * np.arange(len(sets))[:, None]
        stakes = np.broadcast_to(self.stakes, code.shape).ravel()
        tally = np.bincount((2 * code + (self.weights < 0)).ravel(), stakes, 2 * (rows + 1) * len(sets))
        tally = tally.reshape(len(sets), rows + 1, 2)
        return Cells(tally[:, :rows, 0].astype(float), tally[:, :rows, 1].astype(float))

    def table_rows(self, sets: Ints) -> Ints:
        """Set x transition. A spare row after the last takes those in which an input is unknown."""
        code = np.zeros((len(sets), len(self.weights)), dtype=np.int64)
        for column in sets.T:
            values = self.inputs.T[column].astype(np.int64)
            code = 2 * code + np.where(values < 0, UNKNOWN_INPUT, values)
        return np.where(code < 0, 1 << sets.shape[1], code)

    def error(self, rule: AnyRule) -> int:
        known = (self.inputs[:, rule.regulators] >= 0).all(axis=1)
        return int(self.stakes[known] @ (rule.evaluate(self.inputs)[known] != (self.weights[known] > 0)))

    @cached_property
    def given(self) -> list[Candidate]:
        """The space's given rules that keep the fixed rows. Only their errors cost anything."""
        errors = ((self.error(rule), rule) for rule in self.space.given or ())
        return [Candidate(self.price * error, rule) for error, rule in errors if error < BROKEN]

    def prices(self, sources: Ints) -> Ints:
        """The prices of these regulators, with a last axis for the signs + and -."""
        return self._terms_of(sources)[..., 1:3]

    def bound_signs(self, sets: Ints) -> Ints:
        """1 or -1 where a regulator's sign binds, and otherwise 0."""
        return self._terms_of(sets)[..., 3]

    @cached_property
    def terms(self) -> Ints:
        """Rows of a regulator, its prices for + and -, and its bound sign. The last is for all others."""
        signs, unlisted = self.space.signs, (self.unlisted, self.unlisted)
        sources = (*sorted({*self.listed, *signs}), -1)
        return np.array([(s, *self.listed.get(s, unlisted), SIGNS[signs.get(s)]) for s in sources])

    @cached_property
    def cheapest_regulator(self) -> int:
        return int(self.terms[:, 1:3].min())

    def _terms_of(self, sources: Ints) -> Ints:
        at = np.searchsorted(self.terms[:-1, 0], sources)
        found: Ints = self.terms[np.where(self.terms[at, 0] == sources, at, -1)]
        return found


def targets_of(evidence: Evidence, spaces: Sequence[RuleSpace], price: int, prior: RulePrior) -> list[Target]:
    return [Target.of(evidence, gene, space, price, prior) for gene, space in enumerate(spaces)]


def least_errors_together(targets: Sequence[Target], sets: Ints) -> Ints:
    """Target x set. One matrix product tallies the evidence of all targets that share their inputs."""
    stakes = [each.stakes * wrong for each in targets for wrong in (each.weights > 0, each.weights < 0)]
    code, matrix = targets[0].table_rows(sets).T, np.array(stakes, dtype=float)
    least = np.zeros((len(targets), len(sets)))
    for row in range(1 << sets.shape[1]):
        tally = matrix @ (code == row).astype(float)
        least += np.minimum(tally[::2], tally[1::2])
    return least.astype(np.int64)
