"""The graded update: a Markov chain over which regulators drive each gene's level.

A gene may be pushed in one series by something unrecorded, so each series has its own noise level.
"""

from collections.abc import Sequence

import numpy as np

from satgrn.candidates.space import RuleSpace
from satgrn.model import Floats, Ints
from satgrn.posterior.binary.proposal import KEEP_ALL
from satgrn.posterior.binary.table_sums import FALLING, RISING
from satgrn.posterior.fitted import NetworkSamples
from satgrn.posterior.graded.regression import OWN_TERMS, Regression
from satgrn.posterior.hyperparameters import Edges, Hyperparameters, draw_hyperparameters
from satgrn.posterior.regulator_odds import batch_odds
from satgrn.posterior.rule_choices import RuleChoices
from satgrn.runtime.run import Run

TAILS = 2.0
"""The degrees of freedom of the noise levels across a gene's series."""
LEAST_NOISE = 0.02


class GradedChain:
    def __init__(
        self,
        regression: Regression,
        choices: RuleChoices,
        spaces: Sequence[RuleSpace],
        batches: list[tuple[Ints, Ints, np.ndarray]],
        switches: Floats,
        rng: np.random.Generator,
    ) -> None:
        self.batches, self.switches, self.samples = batches, switches, list[NetworkSamples]()
        self.regression, self.choices, self.rng = regression, choices, rng
        genes, slots = len(spaces), max(1, choices.widest.max())
        self.regulators = np.array([(sorted(space.required) + [-1] * slots)[:slots] for space in spaces])
        self.slopes = np.where(self.regulators < 0, 0, RISING)
        self.effects = np.zeros((genes, slots))
        self.by_series = np.eye(regression.series.max() + 1, dtype=np.float32)[regression.series]
        self.precisions, self.noise = np.ones((genes, self.by_series.shape[1])), np.full(genes, 0.3)
        self.chances, self.leans = np.zeros((2, min(genes, 64), genes + 1))
        self.residuals, self.drives = np.zeros_like(regression.later), np.zeros(regression.later.shape)

    def step(self, number: int, run: Run) -> None:
        present = self.slopes > 0
        edges = Edges(self.regulators[present], np.nonzero(present)[0], self.slopes[present])
        # Levels say too little about each edge for the sizes of rules to be learnt from them.
        hyper = draw_hyperparameters(edges, self.choices, self.rng, usual_sizes=True, closed=False)
        degrees = np.zeros((len(present), 4), np.int64)
        np.add.at(degrees, (edges.sources, edges.slopes), edges.sources != edges.targets)
        for genes, columns, allowed in self.batches:
            run.check()
            self._rewire(genes, columns, allowed, hyper, degrees)
            self._draw_noise(genes)

    def record(self) -> None:
        """A rule is on where its regulators push past halfway, or further for a gene that is seldom on."""
        slots, middle = self.regulators.shape[1], self.switches.mean(axis=1)
        pushes = self.effects * np.diff(self.switches)[self.regulators, 0]
        drives = pushes @ ((np.arange(1 << slots) >> np.arange(slots)[:, None] & 1) - 0.5)
        shift = np.tanh(middle) * np.abs(pushes).sum(axis=1) / 2 + 1e-9 * middle
        self.samples.append(
            NetworkSamples.one(self.regulators, self.slopes, np.int8(1) * (drives > shift[:, None]))
        )
        self.drives += (self.effects[:, None] @ self.regression.drivers[self.regulators])[:, 0]

    def _rewire(
        self, genes: Ints, columns: Ints, allowed: np.ndarray, hyper: Hyperparameters, degrees: Ints
    ) -> None:
        """Each gene drops a regulator or none, and then adds any one or none."""
        rng, regression, at, fixed = (
            self.rng,
            self.regression,
            np.arange(len(genes)),
            self.choices.fixed[genes],
        )
        regulators, slopes = self.regulators[genes], self.slopes[genes]
        batch_odds(genes, regulators, slopes, self.choices, hyper, degrees, self.chances, self.leans)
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
            hyper.sizes[sizes + 1]
            - hyper.sizes[sizes]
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
