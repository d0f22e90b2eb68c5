"""Fits the graded model: pilots settle how the levels are read, and then the chains run."""

from collections import Counter
from dataclasses import dataclass, replace
from itertools import pairwise
from math import ceil
from typing import NamedTuple

import numpy as np

from satgrn.constraints.system import Constraints
from satgrn.model import Floats
from satgrn.posterior.fitted import Denoised, FittedModel
from satgrn.posterior.graded.activities import Activities
from satgrn.posterior.graded.arrays import SHORTLIST, WIDEST, FixedRows, Given, all_tables
from satgrn.posterior.graded.chain import GradedChain, step_seconds
from satgrn.posterior.graded.courses import Courses
from satgrn.posterior.graded.kalman import NOISE, RATE
from satgrn.posterior.graded.sweep import OUTLIER_VARIANCE, OUTLIERS, SMOOTH, single_gains
from satgrn.posterior.mcmc import Guard, SamplerParams, run_chains
from satgrn.posterior.rule_choices import RuleChoices
from satgrn.runtime.budget import Mode
from satgrn.runtime.run import Run


@dataclass(frozen=True)
class GradedParams(SamplerParams):
    steps: tuple[int, int] = (15, 40)
    """The fewest and the most Metropolis-Hastings steps in a visit. Between them, one a possible regulator."""
    pilot_rounds: int = 24
    refinements: int = 3
    """How often in the burn-in the activities are smoothed again, under the networks found so far."""


PARAMS = GradedParams(effort=30, chains=4, rounds=150, fewest_rounds=12)
DELAYS, KEPT_EVIDENCE = (0.0, 0.01, 0.02, 0.035, 0.05, 0.07), 0.5
DENSE = 12
"""With fewer samples a course, a delay cannot be told from the target's own slowness."""
PROBED_GENES, GENES_AT_ONCE = 48, 256
LEAST_POWER, PSEUDO_DECOYS = 0.25, 30
RESTLESS = np.log([4, 0.15, 0.3, 0.1, 0.1])
"""Parameters to begin with, under which a gene may move as it likes."""


class _Reading(NamedTuple):
    """`theta` holds each gene's parameters without regulators, to start from."""

    activities: Activities
    theta: Floats
    delay: float = 0.0


class GradedModel:
    def __init__(self, constraints: Constraints, params: GradedParams = PARAMS) -> None:
        self.constraints, self.params, problem = constraints, params, constraints.problem
        self.choices = RuleChoices.of(problem, constraints.spaces, min(problem.k, WIDEST))
        self.courses = Courses.of(problem)
        self._reading: _Reading | None = None

    def fit(self, run: Run, guard: Guard | None = None) -> FittedModel:
        reading = self._reading = self._reading or self._read(run.share(Mode.PILOT))
        params, given = self.params, self._given(reading)
        seconds = (self._steps + 6) * len(reading.theta) * step_seconds(given) + (
            guard.sweep_seconds if guard else 0
        )
        count = params.chains if seconds * params.chains * 3 * params.fewest_rounds <= params.effort else 2
        rounds = int(np.clip(params.effort / count / seconds, params.fewest_rounds, params.rounds))
        chains = [self._chain(given, reading, rounds // 3, [run.seed, at], guard) for at in range(count)]
        shortlists = self._screen(reading)
        for chain in chains:
            chain.state.shortlists[:] = shortlists
        activities = self._burn_in(chains, reading, rounds // 3, run, guard)
        samples = run_chains(chains, range(rounds // 3, rounds), rounds // 3, run, guard)
        return FittedModel.sampled(
            "graded", self.constraints.problem.lag or 1, _denoised(activities), samples
        )

    def _burn_in(
        self, chains: list[GradedChain], reading: _Reading, rounds: int, run: Run, guard: Guard | None
    ) -> Activities:
        """In stages, after each of which the chains pool what they found. It all stays fixed afterwards.

        The activities are smoothed again, and the regulators that turned up go on the shortlists. The
        likelihood's power is set by genomic control: genes that are no regulators should gain no more than chance.
        """
        activities, seen = (
            reading.activities,
            [Counter(each[::-1].tolist()) for each in chains[0].state.shortlists],
        )
        stages = np.linspace(0, rounds, self.params.refinements + 2).round().astype(int).tolist()
        for stage, (first, last) in enumerate(pairwise(stages)):
            for chain in chains:
                chain.denoise, chain.work.smoothed[:], chain.work.decoys[:] = SMOOTH * (stage > 0), 0, 0
            found = run_chains(chains, range(first, last), first, run, guard)
            if not found.complete:
                break
            for draw in found.draws:
                for counts, rule in zip(seen, draw.rules, strict=True):
                    counts.update(dict.fromkeys(rule.regulators, 1 + stage))
            best = [
                [source for source, _ in counts.most_common(SHORTLIST + 1) if source >= 0] for counts in seen
            ]
            squares, decoys = sum(chain.work.decoys for chain in chains) + PSEUDO_DECOYS
            for chain in chains:
                chain.state.shortlists[:] = [(each + [-1] * SHORTLIST)[:SHORTLIST] for each in best]
                chain.power = float(np.clip(decoys / squares, LEAST_POWER, 1))
            if stage and first < last:
                smoothed = sum(chain.work.smoothed[1] for chain in chains).T / len(found.draws)
                activities = replace(activities, smoothed=smoothed)
                chains[0].given.activities[:] = activities.sensed(reading.delay)
        for chain in chains:
            chain.denoise = 0
        return activities

    @property
    def _steps(self) -> int:
        return int(np.clip(self.choices.pool_sizes.mean(), *self.params.steps))

    def _given(self, reading: _Reading, regulated: bool = True) -> Given:
        own, fixed = reading.activities, self.constraints.fixed_rows
        choices = self.choices._replace(
            widest=self.choices.widest * regulated, fixed=self.choices.fixed * regulated
        )
        rows = FixedRows(*(each[: None if regulated else 0].copy() for each in (fixed.inputs, fixed.weights)))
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

    def _chain(
        self, given: Given, reading: _Reading, burn_in: int, seed: list[int], guard: Guard | None = None
    ) -> GradedChain:
        chain = GradedChain(given, reading.theta, self._steps, 0.6 * burn_in, np.random.default_rng(seed))
        chain.interval, spaces = self.courses.interval, self.constraints.spaces
        if guard or self.choices.fixed.any():
            chain.start_from(guard.start if guard else [None] * len(spaces), spaces)
        return chain

    def _read(self, run: Run) -> _Reading:
        data = self.constraints.problem.data
        reading, _ = self._unregulated(
            _Reading(Activities.of(self.courses), np.tile(RESTLESS, (len(data.genes), 1))), run
        )
        activities = reading.activities
        if data.scale.kind == "linear" and activities.noise_grows:
            reading, _ = self._unregulated(reading._replace(activities=activities.with_growing_noise()), run)
            activities = reading.activities
        elif data.scale.kind != "linear" or not activities.starts_at_zero:
            activities = activities.unlogged()
        activities, width = activities.rescaled(np.exp(reading.theta[:, NOISE]))
        reading = _Reading(
            activities, reading.theta - np.log(width)[:, None] * (np.arange(len(RESTLESS)) != RATE)
        )
        return reading._replace(delay=self._delay(reading, run))

    def _unregulated(self, reading: _Reading, run: Run) -> tuple[_Reading, GradedChain]:
        """Fit each gene on its own, which denoises it and finds its outliers."""
        given, half = self._given(reading, regulated=False), self.params.pilot_rounds // 2
        chain = GradedChain(
            given, reading.theta, 10, 0, np.random.default_rng([run.seed, self.params.chains])
        )
        chain.denoise = OUTLIERS
        for first in (0, half):
            chain.work.smoothed[:] = 0
            if not run_chains([chain], range(first, first + half), 2 * half, replace(run, jobs=1)).complete:
                return reading, chain
        filtered, smoothed, outlying = chain.work.smoothed.swapaxes(1, 2) / half
        outlying = outlying * (outlying > 0.3 * OUTLIER_VARIANCE)
        denoised = replace(reading.activities, filtered=filtered, smoothed=smoothed, outlying=outlying)
        return _Reading(denoised, chain.state.theta), chain

    def _delay(self, reading: _Reading, run: Run) -> float:
        """Genes with a common cause move together at once, so take the longest delay that keeps most evidence."""
        if (lag := self.constraints.problem.lag) or np.diff(self.courses.rows.starts).max() < DENSE:
            return ((lag or 1) - 1) * self.courses.interval
        _, chain = self._unregulated(reading, run)
        if run.expired():
            return 0.0
        genes = np.argsort(-reading.activities.acting.std(axis=0), kind="stable")[:PROBED_GENES]
        given = chain.given._replace(
            activities=np.array([reading.activities.sensed(each)[0] for each in DELAYS])
        )
        priors, gains = (
            chain.priors._replace(responses=np.zeros(len(DELAYS))),
            np.zeros((len(genes), len(DELAYS), len(genes))),
        )
        for at, gene in enumerate(genes.tolist()):
            single_gains(gene, genes, given, chain.state, priors, chain.work, gains[at])
            gains[at, :, at] = 0
        evidence = gains.max(axis=2).sum(axis=0)
        return (
            DELAYS[np.flatnonzero(evidence >= KEPT_EVIDENCE * evidence.max())[-1]] if evidence.any() else 0.0
        )

    def _screen(self, reading: _Reading) -> np.ndarray:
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


def _denoised(activities: Activities) -> Denoised:
    courses, acting, known = activities.courses, activities.acting, activities.known
    starts, levels = courses.rows.starts[:-1], np.ma.masked_invalid(courses.levels)
    swing = (np.maximum.reduceat(acting, starts) - np.minimum.reduceat(acting, starts)).max(axis=0)
    varies = (np.ma.ptp(levels, axis=0).filled(0) > 0) | (courses.held >= 0).any(axis=0)
    wrong = ((activities.values > 0.5) != (acting > 0.5))[known]
    rate = float(np.clip(wrong.sum() / max(1, wrong.size), 1e-3, 0.49))
    return Denoised((acting > 0.5).astype(np.int8), courses.held < 0, varies, swing > 0.6, None, rate)
