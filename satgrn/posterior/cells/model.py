"""Fits the model of single cells.

The chains take the delays in turn. Half of them let a gene follow the pseudotime for reasons outside the
network, and half do not. So timing alone makes an edge likely at best, and a sure one holds in all.
"""

from dataclasses import replace
from itertools import compress
from math import ceil

import numpy as np

from satgrn.candidates.evidence import Evidence
from satgrn.constraints.system import Constraints
from satgrn.model import MISSING
from satgrn.posterior.binary.table_sums import WIDEST
from satgrn.posterior.cells.chain import AGAINST, WITH, CellChain, pulls
from satgrn.posterior.cells.flux import DELAYS, Flux, flux_of
from satgrn.posterior.fitted import Denoised, FittedModel
from satgrn.posterior.mcmc import SECONDS_BETWEEN_CHECKS, Guard, SamplerParams, run_chains
from satgrn.posterior.rule_choices import RuleChoices
from satgrn.posterior.samples import Samples
from satgrn.runtime.run import Run

STRATA = 2 * len(DELAYS)
PARAMS = SamplerParams(effort=24, chains=STRATA, rounds=150, fewest_rounds=18)
FATE_NATS, FIXED_NATS, MOST_STATES, KEEPING = 4, 50, 500, 0.3
NO_ORDER = (
    "The order of the cells carries no signal: no gene changes along the pseudotime beyond chance. "
    "So nothing shows which way an edge goes. Either the cells are too few, or the pseudotime is not theirs."
)


class CellModel:
    def __init__(self, constraints: Constraints, params: SamplerParams = PARAMS) -> None:
        self.constraints, self.params, problem = constraints, params, constraints.problem
        assert problem.data.cells
        self.cells = problem.data.cells
        # A gene that represses itself would explain any flicker.
        self.spaces = [
            space if space.given or gene in {*space.signs, *space.required} else space.signed({gene: "+"})
            for gene, space in enumerate(constraints.spaces)
        ]
        self.choices = RuleChoices.of(problem, self.spaces, min(problem.k, WIDEST))

    def fit(self, run: Run, guard: Guard | None = None) -> FittedModel:
        flux, params = flux_of(self.cells, np.random.default_rng(run.seed)), self.params
        fates, ends = self._fates()
        fixed, pools = self.constraints.fixed_rows, self.choices.pool_sizes
        whole = (fixed.inputs != MISSING).all(axis=1)
        resting = replace(fates, weights=FATE_NATS * fates.weights)
        resting += Evidence(fixed.inputs[whole], FIXED_NATS * fixed.weights[whole], fixed.fixed[whole])
        rows, bins = len(flux.slots), np.mean([len(each.bins) for each in self.cells.branches])
        seconds = float((15 + 0.1 * rows + np.minimum(pools, 80) + pools * (0.2 + rows / 1500)).sum()) * 1e-6
        stride, seconds = (
            ceil(SECONDS_BETWEEN_CHECKS / seconds * len(pools)),
            seconds + (guard.sweep_seconds if guard else 0),
        )
        rounds = int(np.clip(params.effort / STRATA / seconds, params.fewest_rounds, params.rounds))
        given = (
            (resting, [*ends, *[0] * whole.sum()]),
            self.choices,
            self.spaces,
            dict(enumerate(guard.start if guard else ())),
        )
        chains = [
            CellChain(
                flux,
                at,
                *given,
                (rounds // 3, stride, float(bins)),
                np.random.default_rng([run.seed, at]),
            )
            for at in range(STRATA)
        ]
        samples = replace(run_chains(chains, range(rounds), rounds // 3, run, guard), strata=STRATA)
        notes = () if self.cells.trending.any() else (NO_ORDER,)
        fitted = FittedModel.sampled("cells", 1, self._denoised(flux, fates), samples, notes)
        return replace(fitted, draw=fitted.given(self._with_fates(samples, fates)).draw)

    def _with_fates(self, samples: Samples, fates: Evidence) -> Samples:
        """The draws whose rules keep the fates best. A drive from outside cannot be followed."""
        networks = (self.constraints.network(draw.rules) for draw in samples.draws)
        moved = np.array(
            [(each.step(fates.inputs) != fates.inputs)[:, self.cells.trending].sum() for each in networks]
        )
        return samples.keeping([*compress(samples.draws, moved <= np.quantile(moved, KEEPING))])

    def _fates(self) -> tuple[Evidence, list[int]]:
        """And the last slot of each one's branch. A doubtful gene is as in most cells at all the ends."""
        cells, series = self.cells, self.constraints.problem.data.series
        resting = [at for at, each in enumerate(series) if each.steady.any()]
        known = np.array([series[at].states[-1] for at in resting], np.int8).reshape(-1, len(cells.trending))
        ends = np.array([cells.course(cells.branches[at])[-3:].mean(axis=0) for at in resting]).reshape(
            known.shape
        )
        doubtful = known == MISSING
        states = np.where(doubtful, ((ends - 0.5) * doubtful).sum(axis=0) > 0, known).astype(np.int8)
        lasts = np.cumsum([len(each.bins) - 1 for each in cells.branches]) - 1
        return Evidence.of(states, states, np.ones(states.shape, dtype=bool)), lasts[resting].tolist()

    def _denoised(self, flux: Flux, fates: Evidence) -> Denoised:
        """The states in which most of the time is spent."""
        states, row = np.unique(flux.acting[DELAYS.index(0)], axis=0, return_inverse=True)
        summed, rates = np.zeros(states.shape), np.array([[shape / rate] for shape, rate in (WITH, AGAINST)])
        np.add.at(summed, row.ravel(), pulls(flux, rates))
        kept = np.argsort(-np.bincount(row.ravel()), kind="stable")[:MOST_STATES]
        courses = np.vstack([self.cells.course(each) for each in self.cells.branches])
        swings, ruled = np.ptp(courses, axis=0), np.ones(states[kept].shape, dtype=bool)
        varies = np.ptp(states, axis=0) > 0
        return Denoised(
            states[kept],
            ruled,
            varies,
            self.cells.trending & (swings > 0.5),
            None,
            0.0,
            summed[kept],
            fates=fates,
        )
