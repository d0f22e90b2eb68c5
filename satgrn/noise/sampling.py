"""Runs the chains of the sync and async models, for a fixed amount of seeded work."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import ceil
from typing import NamedTuple

import numpy as np

from satgrn.candidates.evidence import Evidence
from satgrn.candidates.plausibility import Plausibility
from satgrn.candidates.row_costs import RowCosts
from satgrn.candidates.space import RuleSpace
from satgrn.model import Floats, Rule
from satgrn.noise.chain import Chain
from satgrn.noise.choices import Choices
from satgrn.noise.model import mismatch_price
from satgrn.noise.posterior import Posterior, Samples
from satgrn.noise.timeline import RULED, Timeline
from satgrn.run import Run

EFFORT = 16.0
"""The most work for all chains together, in nominal seconds of one core."""
CHAINS, ROUNDS, FEWEST_ROUNDS = 8, 60, 15
SWEEPS = 4
HEAT = 0.15
SLICE = 0.05
MOST_TRIPLES = 3e13
"""Regulator sets x transitions that the kernel may score to start the chains. Beyond it, it scores pairs."""
WORTH_SEEDING, SEED_RATE = 40, 0.12
SLOW = 0.85
"""The update is async if the chain is sure that the pace is below this."""


class _Trace(NamedTuple):
    """One chain's networks, its shares of wrong values, and the sums of its states and of its outputs."""

    samples: list[Samples]
    rates: list[float]
    totals: Floats

    def add(self, chain: Chain) -> None:
        self.samples.append(chain.sample())
        self.rates.append(chain.wrong_share())
        self.totals[0] += chain.course.states
        self.totals[1] += chain.course.outputs.T


@dataclass(frozen=True, eq=False)
class Sampler:
    timeline: Timeline
    spaces: Sequence[RuleSpace]
    pins: Evidence
    prior: Plausibility
    choices: Choices
    rate: float | None
    run: Run

    def is_slow(self) -> bool:
        """Whether genes clearly lag behind their rules."""
        rounds, sweeps = self._plan(2 * CHAINS, FEWEST_ROUNDS // 2)
        chain = self._chain(CHAINS, None)
        paces = [chain.pace for _ in self._rounds(chain, rounds, sweeps)]
        return len(paces) > 1 and bool(np.quantile(paces, 0.95) < SLOW)

    def posterior(self, update: str, lag: int) -> Posterior:
        chains = 2 * int(np.clip(EFFORT / self._sweep_seconds / ROUNDS / 2, 1, CHAINS // 2))
        rounds, sweeps = self._plan(chains, FEWEST_ROUNDS)
        started = [self._chain(at, 1.0 if update == "sync" else None) for at in range(chains)]
        done = [0] * chains

        def trace(at: int) -> _Trace:
            chain, found = started[at], _Trace([], [], np.zeros((2, *self.timeline.observed.shape)))
            for done[at] in self._rounds(chain, rounds, sweeps):
                found.add(chain)
                self.run.report("Weighing rules and true states", sum(done), chains * rounds)
            return found

        traces = list(self.run.map(trace, range(chains)))
        if not any(each.samples for each in traces):  # Time ran out, so a chain that is still warm must do.
            traces[0].add(started[0])
        samples = Samples.joined([sample for each in traces for sample in each.samples])
        states, outputs = np.sum([each.totals for each in traces], axis=0) / len(samples.tables)
        rate = self.rate or float(
            np.clip(np.mean([rate for each in traces for rate in each.rates]), 1e-3, 0.49)
        )
        return Posterior(
            self.timeline, rate, update, lag, samples.support, samples.sizes, states, outputs, samples.draw
        )

    @cached_property
    def _sweep_seconds(self) -> float:
        rows, pools = len(self.timeline.observed), self.choices.pool_sizes
        return float((15 + 0.2 * rows + np.minimum(pools, 80) + pools * (0.2 + rows / 1500)).sum()) * 1e-6

    def _plan(self, chains: int, fewest: int) -> tuple[int, int]:
        """The rounds of each chain, and the sweeps of each round."""
        sweeps = EFFORT / chains / self._sweep_seconds
        rounds = int(np.clip(sweeps, fewest, min(ROUNDS, 10 * len(self.spaces) + 10)))
        return rounds, int(np.clip(sweeps / rounds, 1, min(SWEEPS, ceil(len(self.spaces) / 3))))

    @cached_property
    def _seeds(self) -> list[Rule | None]:
        """Among many genes, adding one regulator at a time misses rules that an exhaustive pass finds."""
        if self.choices.pool_sizes.max() < WORTH_SEEDING:
            return [None] * len(self.spaces)
        triples = (
            (self.choices.pool_sizes**3.0).sum() / 6 * (self.timeline.governed == RULED).any(axis=1).sum()
        )
        widest = 3 if triples <= MOST_TRIPLES else 2 if self.choices.pool_sizes.max() < 5000 else 1
        spaces = [replace(space, k=max(min(space.k, widest), len(space.required))) for space in self.spaces]
        # The kernel's bound leaves out the regulators' prices, so it is far tighter with them in the shapes.
        shapes = self.prior.shapes + min(self.prior.unlisted) * np.arange(len(self.prior.shapes))[:, None]
        flat = Plausibility(shapes, [0] * len(spaces), [{}] * len(spaces))
        costs = RowCosts(self.timeline.evidence + self.pins, spaces, mismatch_price(SEED_RATE), flat)
        menus = costs.menus(range(len(spaces)), 1, self.run.share(0.6))
        return [menu.candidates[0].rule if menu.candidates else None for menu in menus]

    def _chain(self, number: int, pace: float | None) -> Chain:
        rng = np.random.default_rng([self.run.seed, number])
        return Chain(self.timeline, self.choices, self.spaces, self._seeds, self.rate, pace, rng)

    def _rounds(self, chain: Chain, rounds: int, sweeps: int) -> Iterator[int]:
        """Cool the chain, then yield after each round."""
        genes, warm = len(self.spaces), ceil(rounds / 3)
        step, seeded = ceil(SLICE / self._sweep_seconds * genes), any(self._seeds)
        for number in range(rounds):
            if self.run.expired():
                return
            heat = (HEAT / 3 if seeded else HEAT) * max(0, 1 - number / (0.7 * warm)) ** 2
            odds = chain.prepare(heat, fresh=number < 1 + (not seeded), empty=number < 2 and not seeded)
            for first in range(0, sweeps * genes, step):
                if self.run.expired():
                    return
                chain.visit(first, min(first + step, sweeps * genes), odds)
            if number >= warm:
                yield number + 1
