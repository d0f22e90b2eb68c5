"""Short runs that settle how the levels are read: their scale, outliers and delay."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from satgrn.constraints.system import Constraints
from satgrn.likelihood.levels.activities import CLEAR_NATS, Activities
from satgrn.likelihood.levels.arrays import FixedRows, Given, all_tables
from satgrn.likelihood.levels.chain import PUSH_PRIOR, PUSHES, GradedChain
from satgrn.likelihood.levels.courses import Courses
from satgrn.likelihood.levels.kalman import NOISE, RATE
from satgrn.likelihood.levels.rewiring import single_gains
from satgrn.likelihood.levels.sweep import OUTLIER_VARIANCE, OUTLIERS, push_scores
from satgrn.mcmc.driver import run_chains
from satgrn.model import MISSING, Floats, Ints
from satgrn.prior.rule_choices import RuleChoices
from satgrn.runtime.run import Run

DELAYS, KEPT_EVIDENCE = (0.0, 0.02, 0.035, 0.05, 0.07, 0.1, 0.2, 0.3), 0.5
USUAL_DELAY, TIED_NATS, SHORTER = 0.1, 1.0, 0.4
DENSE, SPARSE_DELAYS = 12, (0.0, 0.02)
"""With fewer samples a course, a delay cannot be told from the target's own slowness."""
PROBED_GENES, MOST_WASHOUTS = 48, 100
PILOT_ROUNDS, PILOT_STREAM, MANY_GENES = 24, 4, 1000
RESTLESS = np.log([4, 0.15, 0.3, 0.1, 0.1])
"""Parameters to begin with, under which a gene may move as it likes."""


class Reading(NamedTuple):
    """`theta` holds each gene's parameters without regulators, to start from.

    Each regulator acts after one of the `delays`. A short one favours siblings, and a long one ancestors.
    """

    activities: Activities
    theta: Floats
    delays: tuple[float, float] = (0.0, 0.0)


@dataclass(frozen=True)
class Pilots:
    constraints: Constraints
    choices: RuleChoices
    courses: Courses

    def given(self, reading: Reading, regulated: bool = True) -> Given:
        own, fixed = reading.activities, self.constraints.fixed_rows
        choices = self.choices._replace(
            widest=self.choices.widest * regulated,
            fixed=self.choices.fixed * regulated,
            open=self.choices.open | (not regulated),
        )
        used = slice(None if regulated else 0)
        inputs = np.pad(fixed.inputs[used], ((0, 0), (0, len(choices.nats))), constant_values=MISSING)
        rows = FixedRows(inputs, fixed.weights[used].copy())
        tables = all_tables(max(1, int(self.choices.widest.max())))
        return Given(
            own.courses.rows,
            own.levels(regulated),
            own.sensed(reading.delays[0]),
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
        lag, dense = self.constraints.problem.lag, np.diff(self.courses.rows.starts).max() >= DENSE
        delays = ((lag - 1) * self.courses.interval,) * 2 if lag else SPARSE_DELAYS
        if dense:
            reading, chain = self._with_washout(reading, run)
            if not lag and not run.expired():
                delays = (longest := self._delay(reading, chain)), SHORTER * longest
        return reading._replace(delays=delays)

    def _with_washout(self, reading: Reading, run: Run) -> tuple[Reading, GradedChain]:
        """If there is one, the levels are smoothed again. What a gene reads of itself must not look ahead."""
        own, (_, chain) = reading.activities, self._unregulated(reading, run)
        if run.expired() or not (washout := self._washout(reading, chain)):
            return reading, chain
        own = replace(own, courses=self.courses.treated_until(washout))
        found, chain = self._unregulated(reading._replace(activities=own), run)
        return found._replace(activities=replace(own, smoothed=found.activities.smoothed)), chain

    def _unregulated(self, reading: Reading, run: Run) -> tuple[Reading, GradedChain]:
        """Fit each gene on its own, which denoises it and finds its outliers."""
        given = self.given(reading, regulated=False)
        half = PILOT_ROUNDS // (2 if len(reading.theta) < MANY_GENES else 4)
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

    def _washout(self, reading: Reading, chain: GradedChain) -> float:
        """The time at which many genes turn back at once, as when a treatment ends. 0 if none stands out."""
        times = np.unique(self.courses.times[np.isfinite(self.courses.times)].round(9))
        times = times[np.unique(np.linspace(0, len(times) - 1, MOST_WASHOUTS).round().astype(int))]
        shares = np.log(PUSH_PRIOR / PUSH_PRIOR.sum())
        priors = chain.priors._replace(pushes=PUSHES, push_shares=np.array([shares, shares]))
        scores, evidence = np.zeros((len(PUSHES), len(self.courses.rows.kinds))), np.zeros(len(times))
        for at, time in enumerate(times.tolist()):
            given = chain.given._replace(rows=self.courses.treated_until(time).rows)
            for gene in _probed(reading).tolist():
                push_scores(gene, given, chain.state, priors, chain.work, scores)
                evidence[at] += np.logaddexp.reduce(scores).sum()
        clear = evidence.max() > max(evidence[0], evidence[-1]) + CLEAR_NATS
        return float(times[evidence.argmax()]) if clear else 0.0

    def _delay(self, reading: Reading, chain: GradedChain) -> float:
        """Genes with a common cause move at once, so take the longest delay that keeps most evidence.

        An unusually long one must fit as well as any. Otherwise a slow edge goes to a quicker sibling.
        """
        genes = _probed(reading)
        given = chain.given._replace(
            activities=np.array([reading.activities.sensed(each)[0] for each in DELAYS])
        )
        priors = chain.priors._replace(responses=np.zeros(len(DELAYS)))
        gains = np.zeros((len(genes), len(DELAYS), len(genes)))
        for at, gene in enumerate(genes.tolist()):
            single_gains(gene, genes, given, chain.state, priors, chain.work, gains[at])
            gains[at, :, at] = 0
        evidence = gains.max(axis=2).sum(axis=0)
        kept = (evidence >= KEPT_EVIDENCE * evidence.max()) & (np.array(DELAYS) <= USUAL_DELAY)
        return (
            DELAYS[np.flatnonzero(kept | (evidence > evidence.max() - TIED_NATS))[-1]]
            if evidence.any()
            else 0.0
        )


def _probed(reading: Reading) -> Ints:
    """The genes that move most."""
    return np.argsort(-reading.activities.acting.std(axis=0), kind="stable")[:PROBED_GENES]
