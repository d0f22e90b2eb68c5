"""A Markov chain over rules, and over each gene's rates of switching with its rule and against it."""

from collections.abc import Mapping, Sequence

import numpy as np

from satgrn.candidates.evidence import Evidence
from satgrn.candidates.space import RuleSpace
from satgrn.model import AnyRule, Floats
from satgrn.posterior.binary.arrays import HiddenStates
from satgrn.posterior.binary.chain import RuleChain
from satgrn.posterior.binary.sweep import LINK, weighed_sweep
from satgrn.posterior.cells.flux import Flux
from satgrn.posterior.hyperparameters import Edges, Hyperparameters, usual_hyperparameters
from satgrn.posterior.rule_choices import RuleChoices

WITH, AGAINST = (2.0, 0.2), (1.0, 5.0)
"""The shape and rate of the gamma priors on switches, in the length of a branch."""
SWITCHES = 0.1
"""The prior weight of each switch of a drive from outside. It may come at any time."""
OUTSIDE_NATS, DRIVEN = 3, 0.9
"""What favours that drive, so that it can beat a regulator which only switches at the right time."""
COLDEST_START = 0.3


class CellChain(RuleChain):
    """Row t + 1 has the log-odds of the outputs in the state of row t. The `resting` rows come last.

    The `stratum` picks the delay, and whether a gene may be driven from outside.
    """

    def __init__(
        self,
        flux: Flux,
        stratum: int,
        resting: tuple[Evidence, Sequence[int]],
        choices: RuleChoices,
        spaces: Sequence[RuleSpace],
        start: Mapping[int, AnyRule],
        plan: tuple[int, int, float],
        rng: np.random.Generator,
    ) -> None:
        self.flux, (self._resting, ends), (self._burn_in, self.stride, self._bins) = flux, resting, plan
        self._closed, delay = divmod(stratum, len(flux.acting))
        states = np.vstack([flux.acting[delay], self._resting.inputs, flux.acting[delay][:1]])
        (rows, genes), slots = states.shape, np.concatenate([[0], flux.slots, ends]).astype(np.int64)
        own = np.vstack([flux.own, states[len(flux.own) :]]).T.copy()
        hidden = HiddenStates(
            states, np.zeros((genes, rows)), own, np.zeros_like(own), np.zeros(genes, np.int64), slots
        )
        super().__init__(hidden, choices, spaces, start, rng)
        self.visits, self.rates = genes, np.zeros((2, genes))
        self.begin(0)
        self.visit(0, genes, LINK)

    def hyperparameters(self, edges: Edges, empty: bool) -> Hyperparameters:
        """One trajectory cannot show which genes are hubs, or how many regulators are usual."""
        hyper = usual_hyperparameters(edges, self.choices, self.rng)
        hyper.sizes[0] += OUTSIDE_NATS * (not self._closed)
        return hyper

    def begin(self, number: int) -> None:
        flux, rng = self.flux, self.rng
        outputs = self.hidden.outputs[:, 1 : 1 + len(flux.slots)].T * 1.0
        agreeing = [
            (rising * outputs + falling * (1 - outputs)).sum(axis=0)
            for rising, falling in ((flux.up, flux.down), (flux.off, flux.on))
        ]
        others = (
            (flux.up + flux.down).sum(axis=0) - agreeing[0],
            (flux.off + flux.on).sum(axis=0) - agreeing[1],
        )
        for rates, (shape, rate), (switches, time) in zip(
            self.rates, (WITH, AGAINST), (agreeing, others), strict=True
        ):
            rates[:] = (
                rng.gamma(shape + np.maximum(switches, 0), 1 / (rate + time)) if number > 1 else shape / rate
            )
        self.rates[1].clip(1e-3, self.rates[0], out=self.rates[1])
        warmth = min(1, COLDEST_START + number / max(1, 0.6 * self._burn_in))
        self.hidden.readings[:, 1:] = np.vstack([warmth * pulls(flux, self.rates), self._resting.weights]).T
        self.odds = self.rule_odds(
            np.zeros((1, 1, 2, 2)), np.zeros(1), False, True, 1 - SWITCHES / self._bins
        )
        self.odds = self.odds._replace(driven=0.0 if self._closed else DRIVEN)

    def visit(self, first: int, last: int, stages: int) -> None:
        arrays = self.hidden, self.network, self.choices, self.odds, self.work
        weighed_sweep(first, last, stages, *arrays, self.rng)

    def record(self) -> Floats:
        return np.asarray(self.rates[0] / self._bins)


def pulls(flux: Flux, rates: Floats) -> Floats:
    """Row x gene: the log-odds of an output of 1."""
    return np.asarray(
        (flux.up - flux.down) * np.log(rates[0] / rates[1]) - (flux.off - flux.on) * (rates[0] - rates[1])
    )
