"""Turns a posterior into a surrogate cost for each rule. docs/models/noise.md gives the formula."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from satgrn.candidates.costs import CandidateList
from satgrn.candidates.evidence import Evidence
from satgrn.candidates.row_costs import RowCosts
from satgrn.candidates.rule_prior import RulePrior
from satgrn.constraints.system import Constraints
from satgrn.likelihood.fitted import FittedModel
from satgrn.model import Flags
from satgrn.posterior.widening import WideningCosts
from satgrn.prior.fixed import Rows
from satgrn.prior.usual import TRUST
from satgrn.result import LIKELY
from satgrn.runtime.run import Run

SURE_OUTPUT = 4
"""The weight of an output that the posterior is sure of."""
EDGE_STAKE = {"sync": 0.3, "async": 0.3, "graded": 4.0, "cells": 4.0}
"""The stake is what a surely false regulator costs, given as a share of getting every output wrong."""
WORTHWHILE = 0.3
"""The support above which a regulator costs less than an empty slot."""
UNOPPOSED = 0.1
"""The same for an edge of the prior into a gene that is never seen to change. There the prior stands."""
FORM_COSTS = np.array([0, 1, 1])
"""Where the outputs leave a rule open, a nested canalizing one is preferred. Any wrong output costs more."""
UNSUPPORTED = 2
"""What a regulator that no draw has costs, in stakes. It is more than any outputs could make up for."""
ROUNDING = 0.5
"""A gene may have its expected number of regulators, rounded to the nearest."""
MARGIN = 0.6
"""In stakes. A sure edge is worth a little more than this against an empty slot."""
GENES_A_MARGIN = 10
"""Larger networks have more doubtful parts to trade, so the margin grows with each so many genes."""
PRICE = 10
"""Of an output of weight 1. Costs are whole numbers, and this leaves room below it for breaking ties."""
FATE_STAKES = 2.5
"""Resting in a fate is worth a few doubtful edges."""
FEWEST_ROWS = 10
"""With fewer states, a stake would be too coarse to tell one support from another."""
RANK_KEEPING = 50
"""A regulator that earns no slot keeps this part of its price, so that the better supported comes first."""
MANY_EDGES = 50_000
"""Above this, pricing every edge that a draw has takes seconds."""
FAINT = 0.04
"""The support that an edge then needs to get a price of its own."""


class Surrogate:
    def __init__(self, fitted: FittedModel, constraints: Constraints, run: Run) -> None:
        self._fitted = fitted
        self._constraints = constraints
        self.unexplained: Flags = fitted.data.moving & ~self._supported
        self._known: dict[int, CandidateList] = {}
        free = [not space.required and space.given is None for space in constraints.spaces]
        self.unexplained &= free
        if fitted.update == "sync":
            lists = self.costs.cheapest(constraints.genes, 1, run)
            outdone = self._outdone(lists) & free
            self.unexplained |= outdone
            self._known = {} if run.expired() else {g: own for g, own in enumerate(lists) if not outdone[g]}

    @property
    def costs(self) -> WideningCosts:
        """The likeliest true states, with each output weighted by how sure the posterior is of it."""
        data = self._fitted.data
        outputs = self._fitted.outputs
        own = self._constraints
        usual = (outputs * data.ruled).sum(axis=0) / np.maximum(data.ruled.sum(axis=0), 1)
        weights = (
            np.rint(SURE_OUTPUT * (2 * np.where(self.unexplained, usual, outputs) - 1)).astype(np.int64)
            * data.ruled
        )
        rows = weights.any(axis=1)
        evidence = Evidence(data.states[rows], weights[rows], np.zeros(weights[rows].shape, dtype=bool))
        if fates := data.fates:
            evidence += replace(fates, weights=round(FATE_STAKES * self._stake / PRICE) * fates.weights)
        return WideningCosts(
            RowCosts(evidence + own.fixed_rows, own.spaces, PRICE, self.rule_prior()), self._known
        )

    @property
    def margin(self) -> int:
        """What a network may cost above the best, without being clearly less probable."""
        return round(MARGIN * self._stake * max(1, len(self.unexplained) / GENES_A_MARGIN))

    @property
    def _stake(self) -> float:
        rows = max(FEWEST_ROWS, int(self._fitted.data.ruled.any(axis=1).sum()))
        return EDGE_STAKE[self._fitted.update] * SURE_OUTPUT * rows * PRICE

    def rule_prior(self, all_genes: bool = False) -> RulePrior:
        """Each of a gene's k slots costs less the better its regulator and sign are supported."""
        support = self._fitted.support
        varies = self._fitted.data.varies.tolist()
        stake = self._stake
        empty = round(stake * (1 - WORTHWHILE))
        unlisted = round(stake * UNSUPPORTED)
        slots_left = [ROUNDING] * len(varies)
        for (_, target), signs in support.items():
            slots_left[target] += sum(signs)
        not_unate = {target for (_, target), (*_, both_ways) in support.items() if both_ways > LIKELY}
        listed: list[dict[int, tuple[int, int]]] = [{} for _ in varies]
        advice = Rows.of(self._constraints.problem)
        advised = set(zip(advice.source.tolist(), advice.target.tolist(), strict=True))
        least = FAINT if len(support) > MANY_EDGES else 0
        notable = (item for item in support.items() if max(item[1]) >= least)
        for (source, target), signs in sorted(notable, key=lambda item: (-max(item[1]), item[0])):
            slots_left[target] -= 1
            price = round(stake * (1 - min(1, sum(signs) if target in not_unate else max(signs))))
            # Of regulators that stand in for each other, only as many as the gene likely has earn their slot.
            idle = not (varies[source] and varies[target]) or (self.unexplained[target] and not all_genes)
            if slots_left[target] < 0 or idle:
                price = max(price, empty + 1 + price // RANK_KEEPING)
            if not varies[target] and (source, target) in advised and max(signs) >= UNOPPOSED:
                price = min(price, round(stake * (1 - TRUST)))
            # A rule that is not unate pays the higher price, so its signs are left to the outputs.
            other_sign = price if target in not_unate else unlisted
            listed[target][source] = (other_sign, price) if signs[1] > signs[0] else (price, other_sign)
        slots = min(self._constraints.problem.k, len(varies))
        shapes = empty * np.arange(slots, -1, -1)[:, None] + FORM_COSTS
        return RulePrior(shapes, [unlisted] * len(varies), listed, self._constraints.given)

    @cached_property
    def _supported(self) -> Flags:
        """Whether a gene has a worthwhile regulator. Keeping its value does not explain its moves."""
        supported = np.zeros(len(self._constraints.spaces), dtype=bool)
        for (source, target), signs in self._fitted.support.items():
            supported[target] |= max(signs[source == target :]) > WORTHWHILE
        return supported

    def _outdone(self, lists: Sequence[CandidateList]) -> Flags:
        """The genes whose cheapest rule predicts their true states worse than a constant or "no change"."""
        data = self._fitted.data
        outdone = np.zeros(len(self.unexplained), dtype=bool)
        before = data.states[:-1]
        after = data.states[1:]
        for gene, listed in enumerate(lists):
            if listed.candidates and set((rule := listed.candidates[0].rule).regulators) - {gene}:
                guesses = np.array(np.broadcast_arrays(rule.evaluate(before), before[:, gene], 0, 1))
                own, *rivals = ((guesses != after[:, gene]) & data.ruled[:-1, gene]).sum(axis=1)
                outdone[gene] = own > min(rivals) and data.moving[gene]
        return outdone
