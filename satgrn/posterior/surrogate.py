"""Turns a posterior into a surrogate cost for each rule. docs/noise.md gives the formula."""

from collections import defaultdict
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
from satgrn.result import LIKELY
from satgrn.runtime.run import Run

SURE_OUTPUT = 4
"""The weight of an output that the posterior is sure of."""
EDGE_STAKE = {"sync": 0.3, "async": 0.3, "graded": 4.0, "cells": 4.0}
"""What a surely false regulator costs, as a share of getting every output wrong."""
WORTHWHILE = 0.3
"""The support above which a regulator costs less than an empty slot."""
FORM_STAKES = np.array([0, 0.1, 0.2])
UNSURE_SIGN, UNSUPPORTED, SURELY_MIXED = 0.25, 1.0, 0.6
SPARE, MARGIN = 0.5, 0.6
PRICE, FATE_STAKES = 10, 2.5
MANY_EDGES, FAINT = 50_000, 0.04


class Surrogate:
    def __init__(self, fitted: FittedModel, constraints: Constraints, run: Run) -> None:
        self._fitted, self._constraints = fitted, constraints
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
        data, outputs, own = self._fitted.data, self._fitted.outputs, self._constraints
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
        """What a network may cost above the best, without being clearly less probable.

        That is less than one sure edge in a small network. Larger ones have more doubtful parts to trade.
        """
        return round(MARGIN * self._stake * max(1, len(self.unexplained) / 10))

    @property
    def _stake(self) -> float:
        rows = max(10, int(self._fitted.data.ruled.any(axis=1).sum()))
        return EDGE_STAKE[self._fitted.update] * SURE_OUTPUT * rows * PRICE

    def rule_prior(self, all_genes: bool = False) -> RulePrior:
        """Each of a gene's k slots costs less the better its regulator and sign are supported."""
        fitted = self._fitted
        varies, stake = fitted.data.varies.tolist(), self._stake
        empty, unlisted = round(stake * (1 - WORTHWHILE)), round(stake * (1 + UNSUPPORTED))
        wanted, ranked, mixed = (
            defaultdict[int, float](lambda: SPARE),
            defaultdict[int, int](int),
            dict[int, float](),
        )
        for (_, target), signs in fitted.support.items():
            wanted[target] += sum(signs)
            if signs[2] > LIKELY:
                mixed[target] = max(mixed.get(target, 0), signs[2])
        listed: list[dict[int, tuple[int, int]]] = [{} for _ in varies]
        least = FAINT if len(fitted.support) > MANY_EDGES else 0
        notable = (item for item in fitted.support.items() if max(item[1]) >= least)
        for (source, target), signs in sorted(notable, key=lambda item: (-max(item[1]), item[0])):
            ranked[target] += 1
            price = round(stake * (1 - min(1, sum(signs) if target in mixed else max(signs))))
            # Of regulators that stand in for each other, only as many as the gene likely has earn their slot.
            idle = not (varies[source] and varies[target]) or (self.unexplained[target] and not all_genes)
            if ranked[target] > wanted[target] or idle:
                price = max(price, empty + 1 + price // 50)
            # A rule that is not unate pays the higher price, so its genes' signs can only be leaned on.
            lean = UNSURE_SIGN * abs(signs[0] - signs[1]) * (mixed.get(target, 0) < SURELY_MIXED)
            wrong = price + round(stake * lean) if target in mixed else unlisted
            listed[target][source] = (wrong, price) if signs[1] > signs[0] else (price, wrong)
        slots = min(self._constraints.problem.k, len(varies))
        shapes = empty * np.arange(slots, -1, -1)[:, None] + np.rint(stake * FORM_STAKES).astype(np.int64)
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
        data, outdone = self._fitted.data, np.zeros(len(self.unexplained), dtype=bool)
        before, after = data.states[:-1], data.states[1:]
        for gene, listed in enumerate(lists):
            if listed.candidates and set((rule := listed.candidates[0].rule).regulators) - {gene}:
                guesses = np.array(np.broadcast_arrays(rule.evaluate(before), before[:, gene], 0, 1))
                own, *rivals = ((guesses != after[:, gene]) & data.ruled[:-1, gene]).sum(axis=1)
                outdone[gene] = own > min(rivals) and data.moving[gene]
        return outdone
