"""Fits the graded model: pilots settle how the levels are read, and then the chains run."""

from collections import Counter
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from satgrn.constraints.system import Constraints
from satgrn.model import Flags, Floats
from satgrn.posterior.fitted import Denoised, FittedModel
from satgrn.posterior.graded.activities import Activities
from satgrn.posterior.graded.arrays import SHORTLIST, WIDEST, Given
from satgrn.posterior.graded.chain import GradedChain, step_seconds
from satgrn.posterior.graded.courses import Courses
from satgrn.posterior.graded.pilots import Pilots, Reading
from satgrn.posterior.graded.sweep import SMOOTH
from satgrn.posterior.hyperparameters import SCREEN
from satgrn.posterior.mcmc import Guard, SamplerParams, run_chains
from satgrn.posterior.rule_choices import RuleChoices
from satgrn.runtime.budget import Solving
from satgrn.runtime.run import Run


@dataclass(frozen=True)
class GradedParams(SamplerParams):
    steps: tuple[int, int] = (15, 40)
    """The fewest and the most Metropolis-Hastings steps in a visit. Between them, one a candidate."""
    refinements: int = 3
    """How often in the burn-in the activities are smoothed again, under the networks found so far."""


PARAMS = GradedParams(effort=30, chains=4, rounds=150, fewest_rounds=12)
LEAST_POWER, PSEUDO_DECOYS = 0.25, 30
SWING, CHANGE, OTHER_START = 0.6, 0.4, 0.15
"""Shares of a gene's range that count as moving and as changed; and of the genes, as another start."""
DELAY_SHARES = (1, 0.4)
"""Of the longest likely delay, for the chains in turn. A short one favours siblings, a long one ancestors."""
FIRST_RESCUE, STUCK_NATS = 2, 12
SWAYED_PRIOR = (4, 16)


class GradedModel:
    def __init__(self, constraints: Constraints, params: GradedParams = PARAMS) -> None:
        self.constraints, self.params, problem = constraints, params, constraints.problem
        self.choices = RuleChoices.of(problem, constraints.spaces, min(problem.k, WIDEST))
        self.pilots = Pilots(constraints, self.choices, Courses.of(problem))
        self._reading: Reading | None = None

    def fit(self, run: Run, guard: Guard | None = None) -> FittedModel:
        reading = self._reading = self._reading or self.pilots.read(run.share(Solving.PILOT))
        params, given = self.params, self.pilots.given(reading)
        seconds = (self._steps + 6) * len(reading.theta) * step_seconds(given) + (
            guard.sweep_seconds if guard else 0
        )
        count = params.chains if seconds * params.chains * 3 * params.fewest_rounds <= params.effort else 2
        rounds = int(np.clip(params.effort / count / seconds, params.fewest_rounds, params.rounds))
        chains = []
        for at in range(count):
            own = reading._replace(
                delay=reading.delay * (1 if self.constraints.problem.lag else DELAY_SHARES[at % 2])
            )
            sensed = given._replace(activities=own.activities.sensed(own.delay))
            chains.append(self._chain(sensed, own, rounds // 3, [run.seed, at], guard))
        shortlists = self.pilots.shortlists(reading)
        for chain in chains:
            chain.state.shortlists[:] = shortlists
        activities = self._burn_in(chains, reading, rounds // 3, run, guard)
        samples = run_chains(chains, range(rounds // 3, rounds), rounds // 3, run, guard)
        return FittedModel.sampled(
            "graded", self.constraints.problem.lag or 1, _denoised(activities), samples
        )

    def _burn_in(
        self, chains: list[GradedChain], reading: Reading, rounds: int, run: Run, guard: Guard | None
    ) -> Activities:
        """In stages, after each of which the chains pool what they found. It all stays fixed afterwards.

        The activities are smoothed again, and the regulators that turned up go on the shortlists. The
        likelihood's power is set by genomic control: decoys should gain no more than by chance.
        """
        activities = reading.activities
        seen = [Counter(each[::-1].tolist()) for each in chains[0].state.shortlists]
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
            squares, decoys = np.sum([chain.work.decoys for chain in chains], axis=0) + PSEUDO_DECOYS
            for chain in chains:
                chain.state.shortlists[:] = [(each + [-1] * SHORTLIST)[:SHORTLIST] for each in best]
                chain.power = float(np.clip(decoys / squares, LEAST_POWER, 1))
            if stage >= FIRST_RESCUE and not guard:
                for delay in {chain.delay for chain in chains}:
                    _rescue([chain for chain in chains if chain.delay == delay])
            if stage and first < last:
                smoothed = np.sum([chain.work.smoothed[1] for chain in chains], axis=0).T / len(found.draws)
                activities = replace(activities, smoothed=smoothed)
                for chain in chains:
                    chain.given.activities[:] = activities.sensed(chain.delay)
        for chain in chains:
            chain.denoise = 0
        return activities

    @property
    def _steps(self) -> int:
        return int(np.clip(self.choices.pool_sizes.mean(), *self.params.steps))

    def _chain(
        self, given: Given, reading: Reading, burn_in: int, seed: list[int], guard: Guard | None = None
    ) -> GradedChain:
        chain = GradedChain(given, reading.theta, self._steps, 0.6 * burn_in, np.random.default_rng(seed))
        chain.interval, chain.delay, spaces = (
            self.pilots.courses.interval,
            reading.delay,
            self.constraints.spaces,
        )
        if any(each.perturbation and not each.steady.all() for each in self.constraints.problem.data.series):
            chain.hubs = SCREEN
        if guard or self.choices.fixed.any():
            chain.start_from(guard.start if guard else [None] * len(spaces), spaces)
        return chain


def _rescue(chains: list[GradedChain]) -> None:
    """A gene that is stuck far below its best in any chain goes on from there."""
    scores = np.array([chain.state.scores for chain in chains])
    for chain, own in zip(chains, scores, strict=True):
        for at, other in enumerate(chains):
            chain.adopt(other, (scores.argmax(axis=0) == at) & (scores[at] - own > STUCK_NATS))


def _denoised(activities: Activities) -> Denoised:
    courses, acting, known = activities.courses, activities.acting, activities.known
    starts, levels = courses.rows.starts[:-1], np.ma.masked_invalid(courses.levels)
    swing = (np.maximum.reduceat(acting, starts) - np.minimum.reduceat(acting, starts)).max(axis=0)
    varies = (np.ma.ptp(levels, axis=0).filled(0) > 0) | (courses.held >= 0).any(axis=0)
    wrong = ((activities.values > 0.5) != (acting > 0.5))[known]
    rate = float(np.clip(wrong.sum() / max(1, wrong.size), 1e-3, 0.49))
    states, moving = (acting > 0.5).astype(np.int8), swing > SWING
    return Denoised(states, courses.held < 0, varies, moving, None, rate, _swayed(activities, moving))


def _swayed(activities: Activities, moving: Flags) -> Floats | None:
    """In a screen, most of a gene's targets show only in its own mutant. So go by what the others changed.

    A gene that moves alike whatever is held follows something outside, and is spared.
    """
    rows, held = activities.courses.rows, activities.courses.held >= 0
    starts, ends = activities.acting[rows.starts[:-1]], activities.acting[rows.starts[1:] - 1]
    free = ~held[rows.starts[:-1]]
    if not (plain := free.all(axis=1)).any():
        return None
    wild = int(np.argmax(plain))
    alike = ((abs(starts - starts[wild]) > SWING) & free).mean(axis=1) < OTHER_START
    if not (mutants := ~plain & (alike | (rows.kinds > 0))).any():
        return None
    changed = ((abs(ends - ends[wild]) > CHANGE) & free)[mutants]
    share = (changed.sum() + SWAYED_PRIOR[0]) / (free[mutants].sum() + sum(SWAYED_PRIOR))
    return np.where(moving & ~changed.any(axis=0), 0.0, share)
