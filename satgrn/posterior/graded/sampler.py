"""Runs the chains of the graded update, and reads Boolean rules off their regressions."""

from collections.abc import Sequence
from math import ceil

import numpy as np

from satgrn.candidates.space import RuleSpace
from satgrn.model import Floats, States
from satgrn.posterior.fitted import NetworkSamples, Posterior
from satgrn.posterior.graded.chain import GradedChain
from satgrn.posterior.graded.regression import Regression
from satgrn.posterior.rule_choices import RuleChoices
from satgrn.posterior.timeline import Timeline
from satgrn.runtime.run import Run

EFFORT = 6.0
"""The most work for all chains together, in nominal seconds of one core."""
CHAINS, SWEEPS, FEWEST_SWEEPS = 8, 120, 16
CELLS_PER_BATCH = 60_000


def graded_posterior(
    timeline: Timeline,
    regression: Regression,
    choices: RuleChoices,
    spaces: Sequence[RuleSpace],
    lag: int,
    rate: float | None,
    run: Run,
) -> Posterior:
    """`timeline` is at lag 1. A rule's output is on in the rows where its regulators push the most."""
    genes, rows = regression.later.shape
    shared = len(choices.pools) < choices.pool_sizes.sum() / 2
    size = int(np.clip(CELLS_PER_BATCH // (1 + choices.pool_sizes.max()), 1, 64 if shared else 16))
    batches = [
        (each, *choices.columns(each)) for each in np.array_split(np.arange(genes), ceil(genes / size))
    ]
    seconds = sum(
        4e-4 + allowed.size * (2e-7 + 5e-10 * rows) + len(allowed) * rows * 3e-8 for *_, allowed in batches
    )
    chains = CHAINS if seconds * CHAINS * SWEEPS / 3 <= EFFORT else 2
    sweeps = int(np.clip(EFFORT / chains / seconds, FEWEST_SWEEPS, min(SWEEPS, 15 * genes)))
    states = timeline.guess[regression.points]
    switches = _switches(regression, states)
    parts, drives, residuals = [], np.zeros((genes, rows)), regression.later
    for number in range(chains):
        chain, share = (
            GradedChain(regression, choices, spaces, np.random.default_rng([run.seed, number])),
            run.share(1 / (chains - number)),
        )
        for done in range(sweeps):
            chain.sweep(batches, share)
            run.report("Weighing regulators of the levels", number * sweeps + done, chains * sweeps)
            if (done >= sweeps // 4 and done % 2) or share.expired():
                parts.append(NetworkSamples.one(chain.regulators, chain.slopes, _tables(chain, switches)))
                drives += (chain.effects[:, None] @ regression.drivers[chain.regulators])[:, 0]
                residuals = chain.residuals
            if share.expired():
                break
        if run.expired():
            break
    samples, outputs = NetworkSamples.joined(parts), np.full(timeline.observed.shape, 0.5)
    usual = timeline.guess[regression.points + lag].mean(axis=0)
    cuts = np.sort(drives)[np.arange(genes), np.minimum(((1 - usual) * rows).astype(int), rows - 1), None]
    spread = drives.std(axis=1, keepdims=True)
    pushed = 0.5 + np.tanh((drives - (cuts + drives.mean(axis=1, keepdims=True)) / 2) / (spread + 1e-12)) / 2
    outputs[regression.points + 1] = np.where(spread > 0, pushed, usual[:, None]).T
    middle = switches.mean(axis=1, keepdims=True)
    crossed = ((regression.later > middle) != (regression.later - residuals > middle))[regression.counts > 0]
    rate = rate or float(np.clip(crossed.sum() / max(1, crossed.size), 1e-3, 0.49))
    return Posterior(
        timeline,
        rate,
        "graded",
        lag,
        samples.support,
        samples.sizes,
        timeline.guess.astype(float),
        outputs,
        samples.draw,
    )


def _switches(regression: Regression, states: States) -> Floats:
    """Each gene's mean level as a driver when it is off, and when it is on."""
    sides = np.stack([states.T == 0, states.T == 1], axis=1)
    return np.asarray((sides * regression.drivers[:-1, None]).sum(axis=2) / np.maximum(sides.sum(axis=2), 1))


def _tables(chain: GradedChain, switches: Floats) -> States:
    """A rule is on where its regulators push past halfway, or further for a gene that is seldom on."""
    slots = chain.regulators.shape[1]
    pushes = chain.effects * np.diff(switches)[chain.regulators, 0]
    drives = pushes @ ((np.arange(1 << slots) >> np.arange(slots)[:, None] & 1) - 0.5)
    shift = np.tanh(switches.mean(axis=1)) * np.abs(pushes).sum(axis=1) / 2 + 1e-9 * switches.mean(axis=1)
    return np.asarray(drives > shift[:, None], np.int8)
