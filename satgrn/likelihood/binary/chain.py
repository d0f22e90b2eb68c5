"""A Markov chain over rules, true states and noise rates, for the sync and async updates."""

from collections.abc import Mapping, Sequence

import numpy as np

from satgrn.candidates.space import RuleSpace
from satgrn.likelihood.binary.arrays import Position, Readings, Work
from satgrn.likelihood.binary.noise import (
    LEVEL_PRIOR,
    UPDATE_RATES,
    Rates,
    noise_scores,
    responses_of,
    update_scores,
)
from satgrn.likelihood.binary.sweep import COUNT, sweep
from satgrn.likelihood.binary.timeline import Timeline
from satgrn.mcmc.rule_chain import DESCRIBE, FRESH_ROUNDS, RuleChain
from satgrn.mcmc.rules import PriorDraw
from satgrn.model import AnyRule, Floats, Ints, States
from satgrn.prior import noise
from satgrn.prior.learnt import draw_driven_share, draw_hyperparameters, draw_nested_shares, drawn_by
from satgrn.prior.rule_choices import RuleChoices

STAY = 0.7
"""A drive's chance of keeping its value from one time to the next."""
FIRST_RATES = Rates(noise=0.1, update=0.6)
"""To begin with. Both are on the cautious side, so that the first rules do not lock in the states."""
HOTTEST = 0.4
"""The noise rate from which the burn-in of a chain without rules cools down."""
HOTTEST_IF_STARTED = 0.12
"""More heat would melt the rules that it was started from."""


class Chain(RuleChain):
    """The noise rate stays as `stated`, or is learnt if that is None. So is the update rate, while `slow`.

    Over the first `annealing` rounds the chain cools down. `totals` sums the recorded states.
    """

    def __init__(
        self,
        timeline: Timeline,
        choices: RuleChoices,
        spaces: Sequence[RuleSpace],
        starts: Mapping[int, AnyRule],
        stated: float | None,
        slow: bool,
        annealing: int,
        rng: np.random.Generator,
    ) -> None:
        self._slots = np.roll(timeline.slots, -1)
        super().__init__(choices, spaces, starts, len(self._slots), self._slots.max() + 1, rng)
        self.timeline = timeline
        self.slow = slow
        self.rates = Rates(stated or FIRST_RATES.noise, FIRST_RATES.update if slow else 1.0)
        self.totals = np.zeros(timeline.observed.shape)
        self.wrong_shares: list[float] = []
        self.update_chances: list[Floats] = []
        """In each round: the posterior of the UPDATE_RATES, given the states."""
        self._position: Position = Position.of(
            self.records, _first_states(timeline, starts), timeline.slots.max() + 1
        )
        self._learns_noise = stated is None
        self._annealing = annealing
        self._hottest = HOTTEST_IF_STARTED if starts else HOTTEST
        self._governed = np.ascontiguousarray(timeline.governed.T)
        self._draw_shared(0)
        self._work = Work.sized(self._position, self._readings.responses.shape, len(choices.given.nodes))
        self.visit(0, 0, DESCRIBE)

    def _draw_shared(self, number: int) -> None:
        """The rates and the prior take turns, since in a small network they cost more than the visits."""
        fresh = number < FRESH_ROUNDS
        if not fresh and number % 2 == 0:
            self._draw_rates()
        if number <= self._annealing or number % 2 == 0:
            self._readings = self._read(heat=self._hottest * max(0, 1 - number / self._annealing) ** 2)
        if fresh or number % 2 == 1:
            self._prior = self._draw_prior(fresh)

    def _read(self, heat: float) -> Readings:
        return Readings(
            leaning=np.ascontiguousarray(self.timeline.readings(self.rates.misreading).T),
            governed=self._governed,
            slots=self._slots,
            responses=responses_of(max(self.rates.noise, heat), self.rates.update, self.timeline.lengths),
            level_prior=LEVEL_PRIOR + heat * len(self.records),
            slow=self.rates.update < 1,
        )

    def _draw_prior(self, fresh: bool) -> PriorDraw:
        records = self.records[self.choices.open & (not fresh)]
        return PriorDraw(
            draw_hyperparameters(self.edges, self.choices, self.rng, usual_sizes=fresh),
            draw_nested_shares(records["width"], records["nested"], self.rng),
            draw_driven_share(records["driven"][records["width"] == 0], self.rng),
            STAY,
        )

    def visit(self, first: int, last: int, stages: int) -> None:
        sweep(
            self.schedule.order[first:last],
            stages,
            self.schedule.menus,
            self._readings,
            self._position,
            self.choices,
            self._prior,
            self._work,
            self.scratch,
        )

    def record(self) -> Floats | None:
        """A value is wrong if it is misread or, under sync, went against its rule."""
        timeline = self.timeline
        states = self.states
        wrong = timeline.observed != states
        if not self.slow:
            wrong ^= timeline.ruled & (states != self.outputs)
        self.wrong_shares.append((wrong & timeline.measured).sum() / max(1, timeline.measured.sum()))
        self.totals += states
        return np.full(states.shape[1], -np.log1p(-self.rates.update)) if self.slow else None

    def widen(self, widest: Ints) -> None:
        """Let each gene have so many regulators from now on."""
        self.choices = self.choices._replace(widest=widest)
        self._prior = self._draw_prior(fresh=False)

    def forget_records(self) -> None:
        self.totals[:] = 0
        self.wrong_shares.clear()

    @property
    def states(self) -> States:
        return self._position.states[:, : len(self.records)]

    @property
    def outputs(self) -> States:
        """Row x gene: what each rule gives from the row before."""
        self.visit(0, 0, COUNT)
        return self._work.ruled_outputs

    def _draw_rates(self) -> None:
        self.visit(0, 0, COUNT)
        outcomes = self._work.outcomes
        rates = self.rates if self.slow else self.rates._replace(update=1.0)
        if self._learns_noise:
            scores = noise_scores(rates, self.timeline, self.states, outcomes, self.rng)
            rates = rates._replace(noise=float(noise.RATES[drawn_by(scores, self.rng)]))
        if self.slow:
            scores = update_scores(rates, self.timeline, outcomes)
            self.update_chances.append(np.exp(scores - np.logaddexp.reduce(scores)))
            rates = rates._replace(update=float(UPDATE_RATES[drawn_by(scores, self.rng)]))
        self.rates = rates


def _first_states(timeline: Timeline, starts: Mapping[int, AnyRule]) -> States:
    """The readings. Updates that were not observed begin as the starting rules have them."""
    states = timeline.guess.copy()
    genes = states.shape[1]
    if len(starts) == genes:
        for row in np.flatnonzero(timeline.ruled.any(axis=1) & ~timeline.measured.any(axis=1)).tolist():
            outputs = [starts[gene].evaluate(states[row - 1]) for gene in range(genes)]
            states[row] = np.where(timeline.certain[row], states[row], outputs)
    return states
