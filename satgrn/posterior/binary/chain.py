"""A Markov chain over rules, true states and noise rates, for the sync and async updates."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from satgrn.candidates.space import RuleSpace
from satgrn.model import AnyRule, Floats, States
from satgrn.posterior.binary.arrays import HiddenStates, Odds, Work, starting_rules
from satgrn.posterior.binary.sweep import LINK, OUTPUTS, sweep
from satgrn.posterior.binary.table_sums import WIDEST
from satgrn.posterior.binary.timeline import FIXED, RULED, Timeline
from satgrn.posterior.hyperparameters import LOGICAL, Edges, Hyperparameters, draw_hyperparameters
from satgrn.posterior.rule_choices import RuleChoices
from satgrn.posterior.samples import given_rules, rules_from, with_given
from satgrn.runtime.bits import pack

PROCESS_NOISE = np.array(list(product([0.001, 0.04, 0.15, 0.5], repeat=2)))
"""The rates at which a gene may turn on, and off, against its rule. The least keeps the chain moving.

Unequal rates suit a rule that lacks one of its regulators, so they lead the chain up to wider rules.
"""
PROCESS_NOISE_PRIOR = np.array([10.0] + [0.1] * (len(PROCESS_NOISE) - 1))
RAREST_PROCESS_NOISE = 3e-3
FIXED_ROW_NOISE = 1e-12
DOMINANCE = np.array([0.4, 0.9])
"""How often it is the presence, not the absence, of an activator and of an inhibitor that decides a rule."""
STAY = 0.7
DRIVEN_PRIOR = (1, 1)
"""The beta prior on the share of driven genes among those with no regulator."""


class Schedule(NamedTuple):
    """A round has `sweeps`. The burn-in anneals from `temperature` to 0. A `seeded` chain has rules."""

    burn_in: int
    sweeps: int
    stride: int
    temperature: float
    seeded: bool


class RuleChain:
    """What all chains share whose rules the binary proposals move."""

    def __init__(
        self,
        hidden: HiddenStates,
        choices: RuleChoices,
        spaces: Sequence[RuleSpace],
        seeds: Mapping[int, AnyRule],
        rng: np.random.Generator,
    ) -> None:
        self.hidden, self.choices, self.rng, slots = hidden, choices, rng, hidden.slots.max() + 1
        self.network, self._given = starting_rules(spaces, seeds, choices, slots), given_rules(spaces)
        self.work = Work.sized(len(hidden.states), len(spaces), choices.pool_sizes.max(), slots)

    @property
    def arrays(self) -> Sequence[np.ndarray]:
        return *self.network, self.hidden.levels

    def rules(self, genes: slice = slice(None)) -> list[AnyRule]:
        regulators, sizes = self.network.regulators[genes], self.network.sizes[genes]
        tables = self.network.tables[genes]
        bits = pack((tables > 0) & (np.arange(1 << WIDEST) < 1 << sizes[:, None]))[:, 0]
        return with_given(rules_from(regulators, sizes, bits), self.network.chosen[genes], self._given)

    def hyperparameters(self, edges: Edges, empty: bool) -> Hyperparameters:
        return draw_hyperparameters(edges, self.choices, self.rng, usual_sizes=empty, hubs=LOGICAL)

    def rule_odds(self, responses: Floats, levels: Floats, slow: bool, empty: bool, stay: float) -> Odds:
        """With a draw of the prior over rules. An `empty` chain has no rules to learn from yet."""
        rules, rng = self.network, self.rng
        nested = np.ones(WIDEST + 1)
        wide = rules.nested[rules.sizes >= 3][: 0 if empty else None]
        nested[2:] = np.clip(rng.beta(4 + wide.sum(), 0.6 + (~wide).sum()), 0.01, 0.98)
        nested[2] = 1 - (1 - nested[2]) / 2
        present = np.arange(WIDEST) < rules.sizes[:, None]
        edges = Edges(rules.regulators[present], np.nonzero(present)[0], rules.slopes[present])
        hyper = self.hyperparameters(edges, empty)
        unregulated = rules.driven[(rules.sizes == 0) & self.choices.open] if not empty else rules.driven[:0]
        driven = rng.beta(DRIVEN_PRIOR[0] + unregulated.sum(), DRIVEN_PRIOR[1] + (~unregulated).sum())
        return Odds(hyper, nested, DOMINANCE, responses, levels, slow, min(driven, 0.99), stay)


class Chain(RuleChain):
    """`rate` and `update_rate` stay as given, or are learnt if None. `totals` sums the recorded states."""

    def __init__(
        self,
        timeline: Timeline,
        choices: RuleChoices,
        spaces: Sequence[RuleSpace],
        seeds: Mapping[int, AnyRule],
        rate: float | None,
        update_rate: float | None,
        schedule: Schedule,
        rng: np.random.Generator,
    ) -> None:
        self.timeline, self.schedule = timeline, schedule
        self.learns_rate, self.learns_update_rate = rate is None, update_rate is None
        self.rate, self.update_rate = rate or 0.08, update_rate or 0.6
        rows, genes = timeline.observed.shape
        self.visits, self.stride = schedule.sweeps * genes, schedule.stride
        self.totals, self.wrong_shares = np.zeros((rows, genes)), list[float]()
        self.update_rates = list[float]()
        governed, states = np.ascontiguousarray(timeline.governed.T), timeline.guess.copy()
        if len(seeds) == genes:  # Updates that were not observed begin as the seeds have them.
            for row in np.flatnonzero(timeline.ruled.any(axis=1) & ~timeline.measured.any(axis=1)).tolist():
                outputs = [seeds[gene].evaluate(states[row - 1]) for gene in range(genes)]
                states[row] = np.where(timeline.certain[row], states[row], outputs)
        by_gene = np.zeros((genes, rows)), governed, np.zeros_like(governed), np.zeros(genes, np.int64)
        super().__init__(HiddenStates(states, *by_gene, timeline.slots), choices, spaces, seeds, rng)
        self.odds = self._draw_odds(0, fresh=True, empty=True)
        self.visit(0, genes, LINK)

    def begin(self, number: int) -> None:
        burn_in, _, _, hottest, seeded = self.schedule
        temperature = hottest * max(0, 1 - number / (0.7 * burn_in)) ** 2
        self.odds = self._draw_odds(
            temperature, fresh=number < 1 + (not seeded), empty=number < 2 and not seeded
        )

    def visit(self, first: int, last: int, stages: int) -> None:
        given = self.choices.given if self._given else None
        sweep(
            first,
            last,
            stages,
            self.hidden,
            self.network,
            self.choices,
            given,
            self.odds,
            self.work,
            self.rng,
        )

    def record(self) -> Floats | None:
        """A value is wrong if it is flipped or, under sync, went against its rule."""
        timeline, states = self.timeline, self.hidden.states
        departed = timeline.ruled & (states != self.outputs) & (self.update_rate == 1)
        wrong = ((timeline.observed != states) ^ departed) & timeline.measured
        self.wrong_shares.append(wrong.sum() / max(1, timeline.measured.sum()))
        self.update_rates.append(self.update_rate)
        self.totals += states
        return np.full(states.shape[1], -np.log1p(-self.update_rate)) if self.update_rate < 1 else None

    @property
    def outputs(self) -> States:
        """Row x gene: what each rule gives from the row before."""
        self.visit(0, len(self.network.sizes), OUTPUTS)
        return self.hidden.outputs.T

    def _draw_odds(self, temperature: float, fresh: bool, empty: bool) -> Odds:
        """No process noise is below `temperature`. `fresh` has no states yet, and `empty` no rules."""
        hidden, rng = self.hidden, self.rng
        if self.learns_rate and not fresh:
            self._draw_rate()
        if self.learns_update_rate and not fresh:
            self._draw_update_rate()
        hidden.readings[:] = self.timeline.readings(self.rate).T
        levels = rng.gamma(
            PROCESS_NOISE_PRIOR + np.bincount(hidden.levels, minlength=len(PROCESS_NOISE)) * (not fresh)
        )
        responses = responses_of(
            np.maximum(PROCESS_NOISE, temperature), self.update_rate, self.timeline.lengths
        )
        levels = np.log(levels / levels.sum() + RAREST_PROCESS_NOISE + temperature)
        return self.rule_odds(responses, levels, self.update_rate < 1, empty, STAY)

    def _draw_rate(self) -> None:
        measured = self.timeline.measured
        fits = np.abs(self.timeline.leaning + self.hidden.states - 1)[measured]
        flipped = self.rate * (1 - fits)
        flips = (self.rng.random(len(fits)) * (flipped + (1 - self.rate) * fits) < flipped).sum()
        self.rate = float(np.clip(self.rng.beta(1.5 + flips, 20 + len(fits) - flips), 1e-3, 0.45))

    def _draw_update_rate(self) -> None:
        """On a grid, from the values that were due to change."""
        timeline, (before, after) = self.timeline, (self.hidden.states[:-1], self.hidden.states[1:])
        due, rates = timeline.ruled[1:] & (self.outputs[1:] != before), np.linspace(0.02, 0.99, 98)
        counts = np.zeros((len(PROCESS_NOISE), RULED + len(timeline.lengths), 2, 2))
        levels = np.broadcast_to(self.hidden.levels, due.shape)
        np.add.at(counts, (levels[due], timeline.governed[1:][due], before[due], after[due]), 1)
        on = responses_of(PROCESS_NOISE, rates, timeline.lengths)[..., [1, 0], [0, 1]]
        scores = (counts[..., 1] * np.log(on) + counts[..., 0] * np.log(1 - on)).sum(axis=(1, 2, 3))
        self.update_rate = float(rates[np.argmax(scores + self.rng.gumbel(size=len(rates)))])


def responses_of(process_noise: Floats, update_rate: Floats | float, lengths: Floats) -> Floats:
    """In a typical interval a gene takes its rule's value with chance `update_rate`. Noise follows."""
    updated = 1 - (1 - np.asarray(update_rate)[..., None, None]) ** lengths
    responses = np.full((*np.shape(update_rate), len(process_noise), RULED + len(lengths), 2, 2), 0.5)
    (up, down), ruled = process_noise.T[..., None], responses[..., RULED:, :, :]
    for (output, own), on in {(0, 0): 0, (0, 1): 1 - updated, (1, 0): updated, (1, 1): 1}.items():
        ruled[..., output, own] = up + (1 - up - down) * on
    responses[..., FIXED, :, :] = [[FIXED_ROW_NOISE], [1 - FIXED_ROW_NOISE]]
    return responses
