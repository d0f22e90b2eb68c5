"""Fits the model of single cells."""

from dataclasses import replace

import numpy as np

from satgrn.candidates.evidence import Evidence
from satgrn.constraints.system import Constraints
from satgrn.likelihood.cells.chain import CellChain
from satgrn.likelihood.cells.counts import Counts
from satgrn.likelihood.cells.flux import DELAYS, Flux, flux_of
from satgrn.likelihood.fitted import Denoised, FittedModel
from satgrn.mcmc.driver import Guard
from satgrn.mcmc.stages import StagedParams, Work, burn_in, until_converged
from satgrn.mcmc.table_sums import WIDEST
from satgrn.model import MISSING
from satgrn.prior.rule_choices import RuleChoices
from satgrn.runtime.run import Run

PARAMS = StagedParams(effort=6, chains=8, rounds=140, fewest_rounds=40, sweeps=3, spare=0.6)
FATE_NATS = 4
"""The log-odds that a gene's rule keeps its value in a fate. The end of a branch is not surely at rest."""
FIXED_NATS = 50
"""The same for a row that a constraint fixes, which is as good as certain."""
MOST_STATES = 500
"""The best network is judged on so many of the commonest states."""
LAST_BINS = 3
"""A gene that is doubtful in a fate is read from so many bins at the ends."""
NO_ORDER = (
    "The order of the cells carries no signal: no gene changes along the pseudotime beyond chance. "
    "So nothing shows which way an edge goes. Either the cells are too few, or the pseudotime is not theirs."
)


class CellModel:
    def __init__(self, constraints: Constraints, params: StagedParams = PARAMS) -> None:
        problem = constraints.problem
        assert problem.data.cells
        self.constraints = constraints
        self.params = params
        self.cells = problem.data.cells
        self.spaces = [space.without_flicker(gene) for gene, space in enumerate(constraints.spaces)]
        self.choices = RuleChoices.of(problem, self.spaces, min(problem.k, WIDEST))

    def fit(self, run: Run, guard: Guard | None = None) -> FittedModel:
        flux = flux_of(self.cells)
        fates = self._fates()
        fixed = self.constraints.fixed_rows
        whole = (fixed.inputs != MISSING).all(axis=1)
        resting = replace(fates, weights=FATE_NATS * fates.weights)
        resting += Evidence(fixed.inputs[whole], FIXED_NATS * fixed.weights[whole], fixed.fixed[whole])
        counts = Counts.of(flux, resting, self.constraints.problem.genes)
        rows = len(counts.own) / len(DELAYS)
        pools = self.choices.pool_sizes
        microseconds = 4 + 0.02 * rows + pools * (0.06 + rows / 4000)
        work = Work.of(self.params, len(pools), float(microseconds.sum()) * 1e-6, guard)
        bins = float(np.mean([len(branch.bins) for branch in self.cells.branches]))
        starts = dict(enumerate(guard.start if guard else ()))
        chains = [
            CellChain(counts, bins, self.choices, self.spaces, starts, np.random.default_rng([run.seed, at]))
            for at in range(work.chains)
        ]
        burn_in(chains, work, range(work.burn_in), run, guard)
        samples = until_converged(chains, work, run, guard)
        notes = () if self.cells.trending.any() else (NO_ORDER,)
        return FittedModel.sampled("cells", 1, self._denoised(flux, counts, fates), samples, notes)

    def _fates(self) -> Evidence:
        """Return the ends of the branches that rest. A doubtful gene is as in most cells at those ends."""
        cells = self.cells
        series = self.constraints.problem.data.series
        resting = [at for at, each in enumerate(series) if each.steady.any()]
        known = np.array([series[at].states[-1] for at in resting], np.int8).reshape(-1, len(cells.trending))
        ends = [cells.course(cells.branches[at])[-LAST_BINS:].mean(axis=0) for at in resting]
        doubtful = known == MISSING
        usual = ((np.reshape(ends, known.shape) - 0.5) * doubtful).sum(axis=0) > 0
        states = np.where(doubtful, usual, known).astype(np.int8)
        return Evidence.of(states, states, np.ones(states.shape, dtype=bool))

    def _denoised(self, flux: Flux, counts: Counts, fates: Evidence) -> Denoised:
        """Return the states in which most of the time is spent."""
        acting = (flux.acting[DELAYS.index(0)] > 0.5).astype(np.int8)
        states, row = np.unique(acting, axis=0, return_inverse=True)
        log_odds = np.zeros(states.shape)
        np.add.at(
            log_odds, row.ravel(), np.dstack([flux.up - flux.down, flux.off - flux.on]) @ counts.usual[:2]
        )
        kept = np.argsort(-np.bincount(row.ravel()), kind="stable")[:MOST_STATES]
        courses = np.vstack([self.cells.course(each) for each in self.cells.branches])
        return Denoised(
            states=states[kept],
            ruled=np.ones(states[kept].shape, dtype=bool),
            varies=np.ptp(states, axis=0) > 0,
            moving=self.cells.trending & (np.ptp(courses, axis=0) > 0.5),
            filled=None,
            rate=0.0,
            pulls=log_odds[kept],
            fates=fates,
        )
