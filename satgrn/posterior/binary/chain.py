"""A Markov chain over rules, true states and noise rates, for the sync and async updates."""

from collections.abc import Mapping, Sequence
from itertools import product
from math import ceil
from typing import NamedTuple

import numpy as np

from satgrn.candidates.space import RuleSpace
from satgrn.model import Floats, Rule
from satgrn.posterior.binary.arrays import HiddenStates, Odds, Work, starting_rules
from satgrn.posterior.binary.sweep import sweep, write_outputs
from satgrn.posterior.binary.table_sums import WIDEST
from satgrn.posterior.fitted import NetworkSamples
from satgrn.posterior.hyperparameters import Edges, draw_hyperparameters
from satgrn.posterior.rule_choices import RuleChoices
from satgrn.posterior.timeline import FIXED, RULED, Timeline
from satgrn.runtime.run import Run

PROCESS_NOISE = np.array(list(product([0.001, 0.04, 0.15, 0.5], repeat=2)))
"""The rates at which a gene may turn on, and off, against its rule. The least keeps the chain moving.

Unequal rates suit a rule that lacks one of its regulators, so they lead the chain up to wider rules.
"""
PROCESS_NOISE_PRIOR = np.array([10.0] + [0.1] * (len(PROCESS_NOISE) - 1))
RAREST_PROCESS_NOISE = 3e-3
FIXED_ROW_NOISE = 1e-12
DOMINANCE = np.array([0.4, 0.9])
"""How often it is the presence, not the absence, of an activator and of an inhibitor that decides a rule."""


class Schedule(NamedTuple):
    """A round has `sweeps`, made `visits` genes at a time. The burn-in anneals from `temperature` to 0."""

    rounds: int
    sweeps: int
    visits: int
    temperature: float
    seeded: bool

    @property
    def burn_in(self) -> int:
        return ceil(self.rounds / 3)


class Chain:
    """`rate` and `update_rate` stay as given, or are learnt if None. `totals` sums states and outputs."""

    def __init__(
        self,
        timeline: Timeline,
        choices: RuleChoices,
        spaces: Sequence[RuleSpace],
        seeds: Mapping[int, Rule],
        rate: float | None,
        update_rate: float | None,
        schedule: Schedule,
        rng: np.random.Generator,
    ) -> None:
        self.schedule, self.samples = schedule, list[NetworkSamples]()
        self.rates, self.update_rates = list[float](), list[float]()
        self.totals = np.zeros((2, *timeline.observed.shape))
        self.timeline, self.choices, self.rng = timeline, choices, rng
        self.learns_rate, self.learns_update_rate = rate is None, update_rate is None
        self.rate, self.update_rate = rate or 0.08, update_rate or 0.6
        rows, genes = timeline.observed.shape
        governed = np.ascontiguousarray(timeline.governed.T)
        self.hidden = HiddenStates(
            timeline.guess.copy(),
            np.zeros((genes, rows)),
            governed,
            np.zeros_like(governed),
            np.zeros(genes, np.int64),
        )
        self.rules = starting_rules(spaces, seeds)
        self.work = Work.sized(rows, genes, choices.pool_sizes.max())

    @property
    def edges(self) -> Edges:
        present = np.arange(WIDEST) < self.rules.sizes[:, None]
        return Edges(self.rules.regulators[present], np.nonzero(present)[0], self.rules.slopes[present])

    def prepare(self, temperature: float, fresh: bool, empty: bool) -> Odds:
        """Draw what all genes share, with no process noise below `temperature`.

        A `fresh` chain has no states to learn from yet, and an `empty` one no rules.
        """
        hidden, rules, rng = self.hidden, self.rules, self.rng
        if self.learns_rate and not fresh:
            self._draw_rate()
        if self.learns_update_rate and not fresh:
            self._draw_update_rate()
        hidden.readings[:] = self.timeline.readings(self.rate).T
        levels = rng.gamma(
            PROCESS_NOISE_PRIOR + np.bincount(hidden.levels, minlength=len(PROCESS_NOISE)) * (not fresh)
        )
        nested = np.ones(WIDEST + 1)
        wide = rules.nested[rules.sizes >= 3][: 0 if empty else None]
        nested[2:] = np.clip(rng.beta(4 + wide.sum(), 0.6 + (~wide).sum()), 0.01, 0.98)
        nested[2] = 1 - (1 - nested[2]) / 2
        hyper = draw_hyperparameters(self.edges, self.choices, rng, usual_sizes=empty, closed=True)
        responses = _responses(np.maximum(PROCESS_NOISE, temperature), self.update_rate)
        levels = np.log(levels / levels.sum() + RAREST_PROCESS_NOISE + temperature)
        return Odds(hyper, nested, DOMINANCE, responses, levels, self.update_rate < 1)

    def step(self, number: int, run: Run) -> None:
        _, sweeps, visits, hottest, seeded = self.schedule
        temperature = hottest * max(0, 1 - number / (0.7 * self.schedule.burn_in)) ** 2
        odds = self.prepare(temperature, fresh=number < 1 + (not seeded), empty=number < 2 and not seeded)
        for first in range(0, total := sweeps * len(self.rules.sizes), visits):
            run.check()
            last = min(first + visits, total)
            sweep(first, last, self.hidden, self.rules, self.choices, odds, self.work, self.rng)

    def record(self) -> None:
        self.samples.append(self.sample())
        self.rates.append(self.wrong_share())
        self.update_rates.append(self.update_rate)
        self.totals += self.hidden.states, self.hidden.outputs.T

    def sample(self) -> NetworkSamples:
        """The present network. This also brings `hidden.outputs` up to date."""
        rules = self.rules
        write_outputs(self.hidden, rules, self.work.outputs)
        tables = rules.tables * (np.arange(1 << WIDEST) < 1 << rules.sizes[:, None])
        return NetworkSamples.one(
            rules.regulators, rules.slopes * (np.arange(WIDEST) < rules.sizes[:, None]), tables
        )

    def wrong_share(self) -> float:
        """The share of the values that are flipped or, under sync, that departed from their rule."""
        timeline, states = self.timeline, self.hidden.states
        departed = (timeline.governed == RULED) & (states != self.hidden.outputs.T) & (self.update_rate == 1)
        return float(
            (((timeline.observed != states) ^ departed) & timeline.measured).sum()
            / max(1, timeline.measured.sum())
        )

    def _draw_rate(self) -> None:
        measured = self.timeline.measured
        fits = np.abs(self.timeline.leaning + self.hidden.states - 1)[measured]
        flipped = self.rate * (1 - fits)
        flips = (self.rng.random(len(fits)) * (flipped + (1 - self.rate) * fits) < flipped).sum()
        self.rate = float(np.clip(self.rng.beta(1.5 + flips, 20 + len(fits) - flips), 1e-3, 0.45))

    def _draw_update_rate(self) -> None:
        states, hidden = self.hidden.states.T, self.hidden
        write_outputs(hidden, self.rules, self.work.outputs)
        due = (hidden.governed[:, 1:] == RULED) & (hidden.outputs[:, 1:] != states[:, :-1])
        cases = (4 * hidden.levels[:, None] + 2 * states[:, :-1] + states[:, 1:])[due]
        counts = np.bincount(cases, minlength=4 * len(PROCESS_NOISE)).reshape(-1, 2, 2)
        update_rates, (up, down) = np.linspace(0.02, 0.99, 98), PROCESS_NOISE.T[..., None]
        on = up + (1 - up - down) * np.stack([update_rates, 1 - update_rates], axis=1)[:, None]
        scores = (counts[..., 1] * np.log(on) + counts[..., 0] * np.log(1 - on)).sum(axis=(1, 2))
        self.update_rate = float(update_rates[np.argmax(scores + self.rng.gumbel(size=len(update_rates)))])


def _responses(process_noise: Floats, update_rate: float) -> Floats:
    """A gene takes its rule's value with chance `update_rate`, or keeps its own. Process noise follows."""
    responses, (up, down) = np.full((len(process_noise), 3, 2, 2), 0.5), process_noise.T[..., None, None]
    responses[:, RULED] = up + (1 - up - down) * np.array([[0, 1 - update_rate], [update_rate, 1]])
    responses[:, FIXED] = [[FIXED_ROW_NOISE], [1 - FIXED_ROW_NOISE]]
    return responses
