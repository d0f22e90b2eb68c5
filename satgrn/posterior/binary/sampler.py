"""Runs the chains of the sync and async models, for a fixed amount of seeded work."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import ceil
from typing import NamedTuple

import numpy as np

from satgrn.candidates.evidence import Evidence
from satgrn.candidates.space import RuleSpace
from satgrn.model import Floats, Rule
from satgrn.posterior.binary.chain import Chain
from satgrn.posterior.binary.initialisation import seeds
from satgrn.posterior.binary.sweep import MOST_FOR_PAIRS
from satgrn.posterior.fitted import NetworkSamples, Posterior
from satgrn.posterior.rule_choices import RuleChoices
from satgrn.posterior.timeline import Timeline
from satgrn.runtime.run import Run

EFFORT = 16.0
"""The most work for all chains together, in nominal seconds of one core."""
CHAINS, ROUNDS, FEWEST_ROUNDS = 8, 60, 15
SWEEPS = 4
TEMPERATURE = 0.15
SLICE = 0.05
PILOT_ROUNDS = 7
SLOW = 0.85
"""The update is async if the chain is sure that the update_rate is below this."""


class _Trace(NamedTuple):
    """One chain's networks, its shares of wrong values, and the sums of its states and of its outputs."""

    samples: list[NetworkSamples]
    rates: list[float]
    totals: Floats

    def add(self, chain: Chain) -> None:
        self.samples.append(chain.sample())
        self.rates.append(chain.wrong_share())
        self.totals[0] += chain.hidden.states
        self.totals[1] += chain.hidden.outputs.T


@dataclass(frozen=True, eq=False)
class Sampler:
    timeline: Timeline
    spaces: Sequence[RuleSpace]
    fixed_rows: Evidence

    choices: RuleChoices
    rate: float | None
    run: Run

    def is_slow(self) -> bool:
        """Whether genes clearly lag behind their rules."""
        rounds, sweeps = self._plan(2 * CHAINS, PILOT_ROUNDS)
        chain = self._chain(CHAINS, None, self._seeds)
        update_rates = [chain.update_rate for _ in self._rounds(chain, rounds, sweeps)]
        return len(update_rates) > 1 and bool(np.quantile(update_rates, 0.95) < SLOW)

    def posterior(self, update: str, lag: int) -> Posterior:
        chains = 2 * int(np.clip(EFFORT / self._sweep_seconds / ROUNDS / 2, 1, CHAINS // 2))
        rounds, sweeps = self._plan(chains, FEWEST_ROUNDS)
        start = self._better_seeds() if self._seeds and update == "sync" else self._seeds
        started = [self._chain(at, 1.0 if update == "sync" else None, start) for at in range(chains)]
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
        samples = NetworkSamples.joined([sample for each in traces for sample in each.samples])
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
    def _seeds(self) -> dict[int, Rule]:
        if self.choices.pool_sizes.max() <= MOST_FOR_PAIRS:
            return {}
        return seeds(
            self.timeline.evidence + self.fixed_rows,
            self.spaces,
            range(len(self.spaces)),
            self.run.share(0.6),
        )

    def _better_seeds(self) -> dict[int, Rule]:
        """Once a short chain has cleaned the inputs, search again for the genes that it fits worst."""
        chain, timeline = self._chain(CHAINS + 1, 1.0, self._seeds), self.timeline
        if not list(self._rounds(chain, PILOT_ROUNDS, 1)):
            return self._seeds
        rules = chain.sample().draw(1, chain.rng)[0]
        evidence = replace(timeline.evidence, inputs=chain.hidden.states[:-1])
        misses = (evidence.weights * (2 * chain.hidden.outputs.T[1:] - 1) < 0).sum(axis=0)
        worst = np.argsort(-misses, kind="stable")[: len(misses) // 3].tolist()
        share = self.run.share(0.4)
        found = seeds(evidence + self.fixed_rows, self.spaces, sorted(worst), share)
        return dict(enumerate(rules)) | ({} if share.expired() else found)

    def _chain(self, number: int, update_rate: float | None, start: dict[int, Rule]) -> Chain:
        rng = np.random.default_rng([self.run.seed, number])
        return Chain(self.timeline, self.choices, self.spaces, start, self.rate, update_rate, rng)

    def _rounds(self, chain: Chain, rounds: int, sweeps: int) -> Iterator[int]:
        """Cool the chain, then yield after each round."""
        genes, warm = len(self.spaces), ceil(rounds / 3)
        step, seeded = ceil(SLICE / self._sweep_seconds * genes), bool(self._seeds)
        for number in range(rounds):
            if self.run.expired():
                return
            temperature = (TEMPERATURE / 3 if seeded else TEMPERATURE) * max(
                0, 1 - number / (0.7 * warm)
            ) ** 2
            odds = chain.prepare(
                temperature, fresh=number < 1 + (not seeded), empty=number < 2 and not seeded
            )
            for first in range(0, sweeps * genes, step):
                if self.run.expired():
                    return
                chain.visit(first, min(first + step, sweeps * genes), odds)
            if number >= warm:
                yield number + 1
