"""Runs the chains of the graded update, and reads Boolean rules off their regressions."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil

import numpy as np

from satgrn.candidates.space import RuleSpace
from satgrn.model import Floats, States
from satgrn.posterior.fitted import FittedModel, NetworkSamples
from satgrn.posterior.graded.chain import GradedChain
from satgrn.posterior.graded.regression import Regression
from satgrn.posterior.mcmc import SamplerParams, run_chains
from satgrn.posterior.rule_choices import RuleChoices
from satgrn.posterior.timeline import Timeline
from satgrn.runtime.run import Run

PARAMS = SamplerParams(effort=6, chains=8, rounds=120, fewest_rounds=16)
CELLS_PER_BATCH = 60_000


@dataclass(frozen=True, eq=False)
class GradedModel:
    """`timeline` is at lag 1. A rule's output is on in the rows where its regulators push the most."""

    timeline: Timeline
    regression: Regression
    choices: RuleChoices
    spaces: Sequence[RuleSpace]
    rate: float | None
    lag: int
    params: SamplerParams = PARAMS

    def fit(self, run: Run) -> FittedModel:
        timeline, regression, choices, params = self.timeline, self.regression, self.choices, self.params
        genes, rows = regression.later.shape
        shared = len(choices.pools) < choices.pool_sizes.sum() / 2
        size = int(np.clip(CELLS_PER_BATCH // (1 + choices.pool_sizes.max()), 1, 64 if shared else 16))
        batches = [
            (each, *choices.columns(each)) for each in np.array_split(np.arange(genes), ceil(genes / size))
        ]
        seconds = sum(
            4e-4 + allowed.size * (2e-7 + 5e-10 * rows) + len(allowed) * rows * 3e-8
            for *_, allowed in batches
        )
        count = params.chains if seconds * params.chains * params.rounds / 3 <= params.effort else 2
        rounds = int(
            np.clip(params.effort / count / seconds, params.fewest_rounds, min(params.rounds, 15 * genes))
        )
        switches = _switches(regression, timeline.guess[regression.points])
        given = regression, choices, self.spaces, batches, switches
        chains = [GradedChain(*given, np.random.default_rng([run.seed, number])) for number in range(count)]
        if not run_chains(chains, rounds, lambda number: number >= rounds // 4 and number % 2 > 0, run):
            chains[0].record()
        samples = NetworkSamples.joined([sample for chain in chains for sample in chain.samples])
        drives, residuals = np.sum([chain.drives for chain in chains], axis=0), chains[-1].residuals
        outputs = np.full(timeline.observed.shape, 0.5)
        usual = timeline.guess[regression.points + self.lag].mean(axis=0)
        cuts = np.sort(drives)[np.arange(genes), np.minimum(((1 - usual) * rows).astype(int), rows - 1), None]
        spread = drives.std(axis=1, keepdims=True)
        pushed = (
            0.5 + np.tanh((drives - (cuts + drives.mean(axis=1, keepdims=True)) / 2) / (spread + 1e-12)) / 2
        )
        outputs[regression.points + 1] = np.where(spread > 0, pushed, usual[:, None]).T
        middle = switches.mean(axis=1, keepdims=True)
        crossed = ((regression.later > middle) != (regression.later - residuals > middle))[
            regression.counts > 0
        ]
        rate = self.rate or float(np.clip(crossed.sum() / max(1, crossed.size), 1e-3, 0.49))
        figures = samples.support, samples.sizes, timeline.guess.astype(float), outputs
        return FittedModel(timeline, rate, "graded", self.lag, *figures, samples.draw)


def _switches(regression: Regression, states: States) -> Floats:
    """Each gene's mean level as a driver when it is off, and when it is on."""
    sides = np.stack([states.T == 0, states.T == 1], axis=1)
    return np.asarray((sides * regression.drivers[:-1, None]).sum(axis=2) / np.maximum(sides.sum(axis=2), 1))
