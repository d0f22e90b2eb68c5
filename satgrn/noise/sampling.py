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

EFFORT = 14.0
"""The most work for all chains together, in nominal seconds of one core."""
CHAINS, ROUNDS, FEWEST_ROUNDS = 8, 60, 15
SWEEPS = 4
HEAT = 0.15
SLICE = 0.05
MOST_TRIPLES = 3e13
"""Regulator sets x transitions that the kernel may score to start the chains. Beyond it, it scores pairs."""
WORTH_SEEDING = 40
SLOW = 0.85
"""The update is async if the chain is sure that the pace is below this."""


class _Trace(NamedTuple):
    """One chain's networks, and its mean states, outputs and rate of wrong values."""

    samples: Samples
    states: Floats
    outputs: Floats
    rate: float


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
        rounds, sweeps = self._plan(1, EFFORT / 8)
        chain = self._chain(CHAINS, None)
        paces = [chain.pace for _ in self._rounds(chain, rounds, ceil(sweeps / 2), self.run.share(0.2))]
        return bool(np.quantile(paces, 0.95) < SLOW)

    def posterior(self, update: str, lag: int) -> Posterior:
        chains = CHAINS if self._sweep_seconds * CHAINS * ROUNDS <= EFFORT else 2
        rounds, sweeps = self._plan(chains, EFFORT)
        started = [self._chain(at, 1.0 if update == "sync" else None) for at in range(chains)]
        done = [0] * chains

        def trace(at: int) -> _Trace | None:
            run = self.run.share(1 / ceil((chains - at) / self.run.cores))
            if at and run.expired():
                return None
            chain, parts, rates = started[at], [], []
            states, outputs = np.zeros((2, *self.timeline.observed.shape))
            for done[at] in self._rounds(chain, rounds, sweeps, run):
                parts.append(chain.sample())
                rates.append(chain.wrong_share())
                states += chain.course.states
                outputs += chain.course.outputs.T
                run.report("Weighing rules and true states", sum(done), chains * rounds)
            return _Trace(
                Samples.joined(parts), states / len(parts), outputs / len(parts), float(np.mean(rates))
            )

        traces = [each for each in self.run.map(trace, range(chains)) if each]
        samples = Samples.joined([each.samples for each in traces])
        states, outputs = np.mean([(each.states, each.outputs) for each in traces], axis=0)
        rate = self.rate or float(np.clip(np.mean([each.rate for each in traces]), 1e-3, 0.49))
        return Posterior(
            self.timeline, rate, update, lag, samples.support, samples.sizes, states, outputs, samples.draw
        )

    @cached_property
    def _sweep_seconds(self) -> float:
        rows, pools = len(self.timeline.observed), self.choices.pool_sizes
        return float((10 + 0.12 * rows + pools * (0.15 + rows / 1500)).sum()) * 1e-6

    def _plan(self, chains: int, effort: float) -> tuple[int, int]:
        """The rounds of each chain, and the sweeps of each round."""
        sweeps = effort / chains / self._sweep_seconds
        rounds = int(np.clip(sweeps, FEWEST_ROUNDS, min(ROUNDS, 10 * len(self.spaces) + 10)))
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
        costs = RowCosts(self.timeline.evidence + self.pins, spaces, mismatch_price(0.12), self.prior)
        menus = costs.menus(range(len(spaces)), 1, self.run.share(0.7))
        return [menu.candidates[0].rule if menu.candidates else None for menu in menus]

    def _chain(self, number: int, pace: float | None) -> Chain:
        rng = np.random.default_rng([self.run.seed, number])
        return Chain(self.timeline, self.choices, self.spaces, self._seeds, self.rate, pace, rng)

    def _rounds(self, chain: Chain, rounds: int, sweeps: int, run: Run) -> Iterator[int]:
        """Cool the chain, then yield after each round. If time runs out, the chain still yields once."""
        genes, warm = len(self.spaces), rounds // 3
        step, seeded = ceil(SLICE / self._sweep_seconds * genes), any(self._seeds)
        for number in range(rounds):
            heat = (HEAT / 3 if seeded else HEAT) * max(0, 1 - number / (0.7 * warm)) ** 2
            odds = chain.prepare(heat, fresh=number < 2, empty=number < 2 and not seeded)
            for first in range(0, sweeps * genes, step):
                chain.visit(first, min(first + step, sweeps * genes), odds)
                if run.expired():
                    yield rounds
                    return
            if number >= warm:
                yield number + 1
