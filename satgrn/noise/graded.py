"""The graded update: a Markov chain over which regulators drive each gene's level.

A gene may be pushed in one series by something unrecorded, so each series has its own noise level.
"""

from collections.abc import Sequence
from math import ceil

import numpy as np

from satgrn.candidates.space import RuleSpace
from satgrn.model import Floats, Ints, States
from satgrn.noise.choices import Choices
from satgrn.noise.habits import FALLING, RISING, Edges, Habits, draw_habits
from satgrn.noise.posterior import Posterior, Samples
from satgrn.noise.regression import OWN_TERMS, Regression
from satgrn.noise.regulator_odds import batch_odds
from satgrn.noise.rewiring import KEEP_ALL
from satgrn.noise.timeline import Timeline
from satgrn.run import Run

EFFORT = 6.0
"""The most work for all chains together, in nominal seconds of one core."""
CHAINS, SWEEPS, FEWEST_SWEEPS = 8, 120, 16
TAILS = 2.0
"""The degrees of freedom of the noise levels across a gene's series."""
LEAST_NOISE = 0.02
CELLS_PER_BATCH = 60_000


class _Chain:
    def __init__(
        self, regression: Regression, choices: Choices, spaces: Sequence[RuleSpace], rng: np.random.Generator
    ) -> None:
        self.regression, self.choices, self.rng = regression, choices, rng
        genes, slots = len(spaces), max(1, choices.widest.max())
        self.regulators = np.array([(sorted(space.required) + [-1] * slots)[:slots] for space in spaces])
        self.slopes = np.where(self.regulators < 0, 0, RISING)
        self.effects = np.zeros((genes, slots))
        self.by_series = np.eye(regression.series.max() + 1, dtype=np.float32)[regression.series]
        self.precisions, self.noise = np.ones((genes, self.by_series.shape[1])), np.full(genes, 0.3)
        self.chances, self.leans = np.zeros((2, min(genes, 64), genes + 1))
        self.residuals = np.zeros_like(regression.later)

    def sweep(self, batches: list[tuple[Ints, Ints, np.ndarray]], run: Run) -> None:
        present = self.slopes > 0
        edges = Edges(self.regulators[present], np.nonzero(present)[0], self.slopes[present])
        # Levels say too little about each edge for the sizes of rules to be learnt from them.
        habits = draw_habits(edges, self.choices, self.rng, usual_sizes=True, closed=False)
        degrees = np.zeros((len(present), 4), np.int64)
        np.add.at(degrees, (edges.sources, edges.slopes), edges.sources != edges.targets)
        for genes, columns, allowed in batches:
            if not run.expired():
                self._rewire(genes, columns, allowed, habits, degrees)
                self._draw_noise(genes)

    def _rewire(self, genes: Ints, columns: Ints, allowed: np.ndarray, habits: Habits, degrees: Ints) -> None:
        """Each gene drops a regulator or none, and then adds any one or none."""
        rng, regression, at, fixed = (
            self.rng,
            self.regression,
            np.arange(len(genes)),
            self.choices.fixed[genes],
        )
        regulators, slopes = self.regulators[genes], self.slopes[genes]
        batch_odds(genes, regulators, slopes, self.choices, habits, degrees, self.chances, self.leans)
        sizes = (slopes > 0).sum(axis=1)
        rows = at[(sizes > fixed) & (rng.random(len(genes)) >= KEEP_ALL)]
        dropped = rng.integers(fixed[rows], sizes[rows])
        sizes[rows] -= 1
        for slots, absent in ((regulators, -1), (slopes, 0)):
            slots[rows, dropped] = slots[rows, sizes[rows]]
            slots[rows, sizes[rows]] = absent
        weights = (
            regression.counts[genes]
            * (self.precisions[genes] / self.noise[genes, None])[:, regression.series]
        )
        step, leans = regression.step(genes, regulators, columns, weights), self.leans[at][:, columns]
        rising = 0.5 + 0.5 * np.tanh(0.85 * step.effects / step.errors) * (1 - 1e-9)
        signed = leans * rising + (1 - leans) * (1 - rising)
        growth = (
            habits.sizes[sizes + 1]
            - habits.sizes[sizes]
            + np.log((1 - KEEP_ALL) / (sizes + 1 - fixed) / np.where(sizes > fixed, KEEP_ALL, 1))
        )
        scores = step.gains + self.chances[at][:, columns] + np.log(2 * signed) + growth[:, None]
        taken = (columns == regulators[..., None]).any(axis=1) | (columns == genes[:, None])
        scores[~allowed | taken | (sizes >= self.choices.widest[genes])[:, None]] = -np.inf
        scores[:, -1] = 0
        chosen = (scores + rng.gumbel(size=scores.shape)).argmax(axis=1)
        coefficients = step.fitted - step.effects[at, chosen, None] * step.shifts[at, :, chosen]
        new = at[columns[chosen] >= 0], chosen[columns[chosen] >= 0]
        slot = new[0], sizes[new[0]]
        regulators[slot], coefficients[:, OWN_TERMS:][slot] = columns[new[1]], step.effects[new]
        slopes[slot] = np.where(
            rng.random(len(new[0])) * signed[new] < leans[new] * rising[new], RISING, FALLING
        )
        required = np.arange(slopes.shape[1]) < fixed[:, None]
        bound = self.leans[at[:, None], regulators]
        slopes[required] = np.where(
            np.where(bound % 1 == 0, bound > 0, coefficients[:, OWN_TERMS:] > 0), RISING, FALLING
        )[required]
        self.regulators[genes], self.slopes[genes] = regulators, slopes
        self.effects[genes] = np.abs(coefficients[:, OWN_TERMS:]) * np.where(slopes == FALLING, -1, 1)
        self.residuals[genes] = regression.residuals(genes, regulators, coefficients)

    def _draw_noise(self, genes: Ints) -> None:
        counts = self.regression.counts[genes]
        rows, squares = counts @ self.by_series, (counts * self.residuals[genes] ** 2) @ self.by_series
        self.precisions[genes] = self.rng.gamma(
            (TAILS + rows) / 2, 2 / (TAILS + squares / self.noise[genes, None])
        )
        self.noise[genes] = (
            ((squares * self.precisions[genes]).sum(axis=1) + LEAST_NOISE)
            / 2
            / self.rng.gamma(rows.sum(axis=1) / 2 + 1)
        )


def graded_posterior(
    timeline: Timeline,
    regression: Regression,
    choices: Choices,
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
            _Chain(regression, choices, spaces, np.random.default_rng([run.seed, number])),
            run.share(1 / (chains - number)),
        )
        for done in range(sweeps):
            chain.sweep(batches, share)
            run.report("Weighing regulators of the levels", number * sweeps + done, chains * sweeps)
            if (done >= sweeps // 4 and done % 2) or share.expired():
                parts.append(Samples.one(chain.regulators, chain.slopes, _tables(chain, switches)))
                drives += (chain.effects[:, None] @ regression.drivers[chain.regulators])[:, 0]
                residuals = chain.residuals
            if share.expired():
                break
        if run.expired():
            break
    samples, outputs = Samples.joined(parts), np.full(timeline.observed.shape, 0.5)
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


def _tables(chain: _Chain, switches: Floats) -> States:
    """A rule is on where its regulators push past halfway, or further for a gene that is seldom on."""
    slots = chain.regulators.shape[1]
    pushes = chain.effects * np.diff(switches)[chain.regulators, 0]
    drives = pushes @ ((np.arange(1 << slots) >> np.arange(slots)[:, None] & 1) - 0.5)
    shift = np.tanh(switches.mean(axis=1)) * np.abs(pushes).sum(axis=1) / 2 + 1e-9 * switches.mean(axis=1)
    return np.asarray(drives > shift[:, None], np.int8)
