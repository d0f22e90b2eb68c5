"""Short runs that settle how the levels are read: their scale, outliers and delay."""

from dataclasses import dataclass, replace
from math import ceil
from typing import NamedTuple

import numpy as np

from satgrn.constraints.system import Constraints
from satgrn.model import Floats
from satgrn.posterior.graded.activities import Activities
from satgrn.posterior.graded.arrays import SHORTLIST, FixedRows, Given, all_tables
from satgrn.posterior.graded.chain import GradedChain
from satgrn.posterior.graded.courses import Courses
from satgrn.posterior.graded.kalman import NOISE, RATE
from satgrn.posterior.graded.rewiring import single_gains
from satgrn.posterior.graded.sweep import OUTLIER_VARIANCE, OUTLIERS
from satgrn.posterior.mcmc import run_chains
from satgrn.posterior.rule_choices import RuleChoices
from satgrn.runtime.run import Run

DELAYS, KEPT_EVIDENCE = (0.0, 0.02, 0.035, 0.05, 0.07, 0.1), 0.5
DENSE = 12
"""With fewer samples a course, a delay cannot be told from the target's own slowness."""
PROBED_GENES, GENES_AT_ONCE = 48, 256
PILOT_ROUNDS, PILOT_STREAM = 24, 4
RESTLESS = np.log([4, 0.15, 0.3, 0.1, 0.1])
"""Parameters to begin with, under which a gene may move as it likes."""


class Reading(NamedTuple):
    """`theta` holds each gene's parameters without regulators, to start from."""

    activities: Activities
    theta: Floats
    delay: float = 0.0


@dataclass(frozen=True)
class Pilots:
    constraints: Constraints
    choices: RuleChoices
    courses: Courses

    def given(self, reading: Reading, regulated: bool = True) -> Given:
        own, fixed = reading.activities, self.constraints.fixed_rows
        choices = self.choices._replace(
            widest=self.choices.widest * regulated, fixed=self.choices.fixed * regulated
        )
        used = slice(None if regulated else 0)
        rows = FixedRows(fixed.inputs[used].copy(), fixed.weights[used].copy())
        tables = all_tables(max(1, int(self.choices.widest.max())))
        return Given(
            self.courses.rows,
            own.levels(regulated),
            own.sensed(reading.delay),
            own.previous,
            choices,
            tables,
            rows,
        )

    def read(self, run: Run) -> Reading:
        data = self.constraints.problem.data
        reading, _ = self._unregulated(
            Reading(Activities.of(self.courses), np.tile(RESTLESS, (len(data.genes), 1))), run
        )
        activities = reading.activities
        if data.scale.kind == "linear" and activities.noise_grows:
            reading, _ = self._unregulated(reading._replace(activities=activities.with_growing_noise()), run)
            activities = reading.activities
        elif data.scale.kind != "linear" or not activities.starts_at_zero:
            activities = activities.unlogged()
        activities, width = activities.rescaled(np.exp(reading.theta[:, NOISE]))
        reading = Reading(
            activities, reading.theta - np.log(width)[:, None] * (np.arange(len(RESTLESS)) != RATE)
        )
        return reading._replace(delay=self._delay(reading, run))

    def _unregulated(self, reading: Reading, run: Run) -> tuple[Reading, GradedChain]:
        """Fit each gene on its own, which denoises it and finds its outliers."""
        given, half = self.given(reading, regulated=False), PILOT_ROUNDS // 2
        chain = GradedChain(given, reading.theta, 10, 0, np.random.default_rng([run.seed, PILOT_STREAM]))
        chain.denoise = OUTLIERS
        for first in (0, half):
            chain.work.smoothed[:] = 0
            if not run_chains([chain], range(first, first + half), 2 * half, replace(run, jobs=1)).complete:
                return reading, chain
        filtered, smoothed, outlying = chain.work.smoothed.swapaxes(1, 2) / half
        outlying = outlying * (outlying > 0.3 * OUTLIER_VARIANCE)
        denoised = replace(reading.activities, filtered=filtered, smoothed=smoothed, outlying=outlying)
        return Reading(denoised, chain.state.theta), chain

    def _delay(self, reading: Reading, run: Run) -> float:
        """Genes with a common cause move at once, so take the longest delay that keeps most evidence."""
        if (lag := self.constraints.problem.lag) or np.diff(self.courses.rows.starts).max() < DENSE:
            return ((lag or 1) - 1) * self.courses.interval
        _, chain = self._unregulated(reading, run)
        if run.expired():
            return 0.0
        genes = np.argsort(-reading.activities.acting.std(axis=0), kind="stable")[:PROBED_GENES]
        given = chain.given._replace(
            activities=np.array([reading.activities.sensed(each)[0] for each in DELAYS])
        )
        priors = chain.priors._replace(responses=np.zeros(len(DELAYS)))
        gains = np.zeros((len(genes), len(DELAYS), len(genes)))
        for at, gene in enumerate(genes.tolist()):
            single_gains(gene, genes, given, chain.state, priors, chain.work, gains[at])
            gains[at, :, at] = 0
        evidence = gains.max(axis=2).sum(axis=0)
        return (
            DELAYS[np.flatnonzero(evidence >= KEPT_EVIDENCE * evidence.max())[-1]] if evidence.any() else 0.0
        )

    def shortlists(self, reading: Reading) -> np.ndarray:
        """Each gene's first shortlist: the regulators that correlate best with where its level is heading."""
        own, gaps = reading.activities, self.courses.rows.gaps
        decay = np.exp(-np.outer(gaps, np.exp(reading.theta[:, RATE]))).clip(None, 0.8)
        heading = (own.acting - decay * np.roll(own.acting, 1, axis=0)) / (1 - decay)
        weights = own.known * (gaps > 0)[:, None]
        heading = (heading - (heading * weights).sum(axis=0) / np.maximum(weights.sum(axis=0), 1)) * weights
        sensed = own.sensed(reading.delay)[0, :, 1:]
        sensed = (sensed - sensed.mean(axis=1, keepdims=True)) / (sensed.std(axis=1, keepdims=True) + 0.05)
        shortlists = np.full((len(sensed), SHORTLIST), -1)
        for genes in np.array_split(np.arange(len(sensed)), ceil(len(sensed) / GENES_AT_ONCE)):
            columns, allowed = self.choices.columns(genes)
            fits = np.where(allowed, abs(heading[:, genes].T @ sensed[columns].T), -1)
            best = np.argsort(-fits, axis=1, kind="stable")[:, :SHORTLIST]
            shortlists[genes, : best.shape[1]] = np.where(
                np.take_along_axis(allowed, best, axis=1), columns[best], -1
            )
        return shortlists
