"""A Markov chain over each gene's rule and delay."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from satgrn.candidates.space import RuleSpace
from satgrn.likelihood.cells.counts import SWITCHES, WAITING, WITH, Counts
from satgrn.likelihood.cells.sweep import sweep
from satgrn.mcmc.rule_chain import DESCRIBE, FRESH_ROUNDS, RuleChain
from satgrn.mcmc.rules import PriorDraw
from satgrn.model import AnyRule, Floats, Ints, States
from satgrn.prior.learnt import nested_shares, usual_hyperparameters
from satgrn.prior.rule_choices import RuleChoices
from satgrn.runtime.float_lanes import padded

DRIVE_SWITCHES = 0.1
"""How often a drive from outside is expected to switch along a branch. It may do so at any time."""
OUTSIDE_NATS = 2.0
"""What favours having no regulator, so that a drive can beat a gene which only switches at the right time."""
DRIVEN = 0.9
"""The share of the genes without a regulator that follow such a drive. The others never change."""


class Position(NamedTuple):
    """Each gene's rule, and its counts summed over the rows in which that rule gives 1."""

    rules: np.ndarray
    sums: Floats


class Work(NamedTuple):
    """Room for the kernels. `states` is row x gene, and lends a gene's column to its `own` value."""

    states: States
    own: States
    outputs: States
    sums: Floats
    log_odds: Floats
    slots: Ints
    slot_weights: Floats
    drive: States


class CellChain(RuleChain):
    """A branch has so many `bins` on average."""

    def __init__(
        self,
        counts: Counts,
        bins: float,
        choices: RuleChoices,
        spaces: Sequence[RuleSpace],
        starts: Mapping[int, AnyRule],
        rng: np.random.Generator,
    ) -> None:
        genes, slots, kinds = counts.by_slot.shape
        rows = len(counts.own)
        super().__init__(choices, spaces, starts, rows, slots, rng)
        self.records["variant"] = rng.integers(len(counts.first) - 1, size=genes)
        self._counts = counts
        self._bins = bins
        self._position: Position = Position(self.records, np.zeros((genes, kinds)))
        self._work = Work(
            states=padded(counts.columns.T),
            own=counts.own.copy(),
            outputs=np.zeros(rows, np.int8),
            sums=np.zeros(kinds),
            log_odds=np.zeros(kinds),
            slots=np.arange(slots),
            slot_weights=np.zeros(slots),
            drive=np.zeros(slots, np.int8),
        )
        self._draw_shared(0)
        self.visit(0, 0, DESCRIBE)

    def _draw_shared(self, number: int) -> None:
        self._fresh = number < FRESH_ROUNDS
        self._draw_prior()

    def _draw_prior(self) -> None:
        """One trajectory cannot show which genes are hubs, or how many regulators are usual."""
        hyper = usual_hyperparameters(self.edges, self.choices, self.rng)
        hyper.sizes[0] += OUTSIDE_NATS
        self._prior = PriorDraw(hyper, nested_shares(), DRIVEN, 1 - DRIVE_SWITCHES / self._bins)

    def visit(self, first: int, last: int, stages: int) -> None:
        sweep(
            self.schedule.order[first:last],
            stages,
            self._fresh,
            self.schedule.menus,
            self._counts,
            self._position,
            self.choices,
            self._prior,
            self._work,
            self.scratch,
        )

    def record(self) -> Floats:
        """Draw each gene's rate of following its rule, in switches a bin."""
        agreeing = np.maximum(self._counts.if_off + self._position.sums[:, [SWITCHES, WAITING]], 0)
        rates = self.rng.gamma(WITH[0] + agreeing[:, SWITCHES], 1 / (WITH[1] + agreeing[:, WAITING]))
        return np.asarray(rates / self._bins)
