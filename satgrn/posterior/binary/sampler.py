"""Runs the chains of the sync and async models, for a fixed amount of seeded work."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from math import ceil

import numpy as np

from satgrn.candidates.evidence import Evidence
from satgrn.candidates.space import RuleSpace
from satgrn.model import Rule
from satgrn.posterior.binary.chain import Chain, Schedule
from satgrn.posterior.binary.initialisation import seeds
from satgrn.posterior.binary.sweep import MOST_FOR_PAIRS
from satgrn.posterior.fitted import FittedModel, NetworkSamples
from satgrn.posterior.mcmc import SamplerParams, run_chains
from satgrn.posterior.rule_choices import RuleChoices
from satgrn.posterior.timeline import Timeline
from satgrn.runtime.budget import Mode
from satgrn.runtime.run import Run


@dataclass(frozen=True)
class BinaryParams(SamplerParams):
    sweeps: int = 4
    """The most in a round."""
    temperature: float = 0.15
    """The least process noise at the start of the burn-in. Chains that start from good rules get a third."""
    pilot_rounds: int = 7
    slow: float = 0.85
    """The update is async if a pilot chain is sure that the update rate is below this."""


PARAMS = BinaryParams(effort=16, chains=8, rounds=60, fewest_rounds=15)
SECONDS_BETWEEN_CHECKS = 0.05


@dataclass(eq=False)
class BinaryModel:
    timeline: Timeline
    spaces: Sequence[RuleSpace]
    fixed_rows: Evidence
    choices: RuleChoices
    rate: float | None
    update: str
    lag: int
    params: BinaryParams = PARAMS
    _seeds: dict[int, Rule] | None = None

    def is_slow(self, run: Run) -> bool:
        """Whether genes clearly lag behind their rules."""
        plan = self._plan(2 * self.params.chains, self.params.pilot_rounds)
        (chain,) = self._run([self.params.chains], None, self._start(run), *plan, run)
        return len(chain.samples) > 1 and bool(np.quantile(chain.update_rates, 0.95) < self.params.slow)

    def fit(self, run: Run) -> FittedModel:
        params, sync, start = self.params, self.update == "sync", self._start(run)
        count = 2 * int(
            np.clip(params.effort / self._sweep_seconds / params.rounds / 2, 1, params.chains // 2)
        )
        start = self._better_start(start, run) if start and sync else start
        chains = self._run(
            range(count), 1.0 if sync else None, start, *self._plan(count, params.fewest_rounds), run
        )
        if not any(chain.samples for chain in chains):  # Time ran out, so the burn-in must do.
            chains[0].record()
        samples = NetworkSamples.joined([sample for chain in chains for sample in chain.samples])
        states, outputs = np.sum([chain.totals for chain in chains], axis=0) / len(samples.tables)
        rate = self.rate or float(np.clip(np.mean([r for chain in chains for r in chain.rates]), 1e-3, 0.49))
        figures = samples.support, samples.sizes, states, outputs
        return FittedModel(self.timeline, rate, self.update, self.lag, *figures, samples.draw)

    @property
    def _sweep_seconds(self) -> float:
        rows, pools = len(self.timeline.observed), self.choices.pool_sizes
        return float((15 + 0.2 * rows + np.minimum(pools, 80) + pools * (0.2 + rows / 1500)).sum()) * 1e-6

    def _plan(self, chains: int, fewest: int) -> tuple[int, int]:
        """The rounds of each chain, and the sweeps of each round."""
        params, genes = self.params, len(self.spaces)
        sweeps = params.effort / chains / self._sweep_seconds
        rounds = int(np.clip(sweeps, fewest, min(params.rounds, 10 * genes + 10)))
        return rounds, int(np.clip(sweeps / rounds, 1, min(params.sweeps, ceil(genes / 3))))

    def _start(self, run: Run) -> dict[int, Rule]:
        if self._seeds is None and self.choices.pool_sizes.max() > MOST_FOR_PAIRS:
            evidence, genes = self.timeline.evidence + self.fixed_rows, range(len(self.spaces))
            self._seeds = seeds(evidence, self.spaces, genes, run.share(Mode.INITIALISE))
        return self._seeds or {}

    def _better_start(self, start: dict[int, Rule], run: Run) -> dict[int, Rule]:
        """Once a short chain has cleaned the inputs, search again for the genes that it fits worst."""
        (chain,) = self._run([self.params.chains + 1], 1.0, start, self.params.pilot_rounds, 1, run)
        if not chain.samples:
            return start
        rules = chain.sample().draw(1, chain.rng)[0]
        evidence = replace(self.timeline.evidence, inputs=chain.hidden.states[:-1])
        misses = (evidence.weights * (2 * chain.hidden.outputs.T[1:] - 1) < 0).sum(axis=0)
        worst = np.argsort(-misses, kind="stable")[: len(misses) // 3].tolist()
        share = run.share(Mode.REINITIALISE)
        found = seeds(evidence + self.fixed_rows, self.spaces, sorted(worst), share)
        return dict(enumerate(rules)) | ({} if share.expired() else found)

    def _run(
        self,
        numbers: Iterable[int],
        update_rate: float | None,
        start: dict[int, Rule],
        rounds: int,
        sweeps: int,
        run: Run,
    ) -> list[Chain]:
        visits = ceil(SECONDS_BETWEEN_CHECKS / self._sweep_seconds * len(self.spaces))
        schedule = Schedule(
            rounds, sweeps, visits, self.params.temperature / (3 if start else 1), bool(start)
        )
        given = self.timeline, self.choices, self.spaces, start, self.rate, update_rate, schedule
        chains = [Chain(*given, np.random.default_rng([run.seed, number])) for number in numbers]
        run_chains(chains, rounds, lambda number: number >= schedule.burn_in, run)
        return chains
