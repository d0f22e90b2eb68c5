"""A Markov chain over rules, true states and noise rates, for the sync and async updates."""

from collections.abc import Mapping, Sequence
from itertools import product

import numpy as np

from satgrn.candidates.space import RuleSpace
from satgrn.model import Floats, Rule
from satgrn.noise.chain_arrays import Course, Odds, Work, starting_wiring
from satgrn.noise.choices import Choices
from satgrn.noise.habits import Edges, draw_habits
from satgrn.noise.posterior import Samples
from satgrn.noise.sweep import sweep, write_outputs
from satgrn.noise.tables import WIDEST
from satgrn.noise.timeline import PINNED, RULED, Timeline

SLIPS = np.array(list(product([0.001, 0.04, 0.15, 0.5], repeat=2)))
"""The rates at which a gene may turn on, and off, against its rule. The least keeps the chain moving.

Unequal rates suit a rule that lacks one of its regulators, so they lead the chain up to wider rules.
"""
USUAL_SLIPS = np.array([10.0] + [0.1] * (len(SLIPS) - 1))
RAREST_SLIPS = 3e-3
PIN_SLIP = 1e-12
DOMINANCE = np.array([0.4, 0.9])
"""How often it is the presence, not the absence, of an activator and of an inhibitor that decides a rule."""


class Chain:
    """`rate` and `pace` stay as given, or are learnt if None."""

    def __init__(
        self,
        timeline: Timeline,
        choices: Choices,
        spaces: Sequence[RuleSpace],
        seeds: Mapping[int, Rule],
        rate: float | None,
        pace: float | None,
        rng: np.random.Generator,
    ) -> None:
        self.timeline, self.choices, self.rng = timeline, choices, rng
        self.learns_rate, self.learns_pace = rate is None, pace is None
        self.rate, self.pace = rate or 0.08, pace or 0.6
        rows, genes = timeline.observed.shape
        governed = np.ascontiguousarray(timeline.governed.T)
        self.course = Course(
            timeline.guess.copy(),
            np.zeros((genes, rows)),
            governed,
            np.zeros_like(governed),
            np.zeros(genes, np.int64),
        )
        self.wiring = starting_wiring(spaces, seeds)
        self.work = Work.sized(rows, genes, choices.pool_sizes.max())

    @property
    def edges(self) -> Edges:
        present = np.arange(WIDEST) < self.wiring.sizes[:, None]
        return Edges(self.wiring.regulators[present], np.nonzero(present)[0], self.wiring.slopes[present])

    def prepare(self, heat: float, fresh: bool, empty: bool) -> Odds:
        """Draw what all genes share, with no slip rate below `heat`.

        A `fresh` chain has no states to learn from yet, and an `empty` one no rules.
        """
        course, wiring, rng = self.course, self.wiring, self.rng
        if self.learns_rate and not fresh:
            self._draw_rate()
        if self.learns_pace and not fresh:
            self._draw_pace()
        course.readings[:] = self.timeline.readings(self.rate).T
        levels = rng.gamma(USUAL_SLIPS + np.bincount(course.levels, minlength=len(SLIPS)) * (not fresh))
        nested = np.ones(WIDEST + 1)
        wide = wiring.nested[wiring.sizes >= 3][: 0 if empty else None]
        nested[2:] = np.clip(rng.beta(4 + wide.sum(), 0.6 + (~wide).sum()), 0.01, 0.98)
        nested[2] = 1 - (1 - nested[2]) / 2
        habits = draw_habits(self.edges, self.choices, rng, usual_sizes=empty, closed=True)
        responses = _responses(np.maximum(SLIPS, heat), self.pace)
        levels = np.log(levels / levels.sum() + RAREST_SLIPS + heat)
        return Odds(habits, nested, DOMINANCE, responses, levels, self.pace < 1)

    def visit(self, first: int, last: int, odds: Odds) -> None:
        sweep(first, last, self.course, self.wiring, self.choices, odds, self.work, self.rng)

    def sample(self) -> Samples:
        """The present network. This also brings `course.outputs` up to date."""
        wiring = self.wiring
        write_outputs(self.course, wiring, self.work.outputs)
        tables = wiring.tables * (np.arange(1 << WIDEST) < 1 << wiring.sizes[:, None])
        return Samples.one(
            wiring.regulators, wiring.slopes * (np.arange(WIDEST) < wiring.sizes[:, None]), tables
        )

    def wrong_share(self) -> float:
        """The share of the values that are flipped or, under sync, that slipped from their rule."""
        timeline, states = self.timeline, self.course.states
        slipped = (timeline.governed == RULED) & (states != self.course.outputs.T) & (self.pace == 1)
        return float(
            (((timeline.observed != states) ^ slipped) & timeline.measured).sum()
            / max(1, timeline.measured.sum())
        )

    def _draw_rate(self) -> None:
        measured = self.timeline.measured
        fits = np.abs(self.timeline.leaning + self.course.states - 1)[measured]
        flipped = self.rate * (1 - fits)
        flips = (self.rng.random(len(fits)) * (flipped + (1 - self.rate) * fits) < flipped).sum()
        self.rate = float(np.clip(self.rng.beta(1.5 + flips, 20 + len(fits) - flips), 1e-3, 0.45))

    def _draw_pace(self) -> None:
        states, course = self.course.states.T, self.course
        write_outputs(course, self.wiring, self.work.outputs)
        due = (course.governed[:, 1:] == RULED) & (course.outputs[:, 1:] != states[:, :-1])
        cases = (4 * course.levels[:, None] + 2 * states[:, :-1] + states[:, 1:])[due]
        counts = np.bincount(cases, minlength=4 * len(SLIPS)).reshape(-1, 2, 2)
        paces, (up, down) = np.linspace(0.02, 0.99, 98), SLIPS.T[..., None]
        on = up + (1 - up - down) * np.stack([paces, 1 - paces], axis=1)[:, None]
        scores = (counts[..., 1] * np.log(on) + counts[..., 0] * np.log(1 - on)).sum(axis=(1, 2))
        self.pace = float(paces[np.argmax(scores + self.rng.gumbel(size=len(paces)))])


def _responses(slips: Floats, pace: float) -> Floats:
    """A gene takes its rule's value with chance `pace`, or else keeps its own, and then perhaps slips."""
    responses, (up, down) = np.full((len(slips), 3, 2, 2), 0.5), slips.T[..., None, None]
    responses[:, RULED] = up + (1 - up - down) * np.array([[0, 1 - pace], [pace, 1]])
    responses[:, PINNED] = [[PIN_SLIP], [1 - PIN_SLIP]]
    return responses
