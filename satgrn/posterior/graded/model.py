"""Fits the graded model: pilots settle how the levels are read, and then the chains run."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import partial
from itertools import compress, pairwise

import numpy as np

from satgrn.constraints.system import Constraints
from satgrn.dynamics.diagrams import diagram_of
from satgrn.model import Floats, Ints
from satgrn.posterior.fitted import FittedModel
from satgrn.posterior.graded.activities import Activities
from satgrn.posterior.graded.arrays import SHORTLIST, WIDEST, Given
from satgrn.posterior.graded.chain import GradedChain, step_seconds
from satgrn.posterior.graded.courses import Courses
from satgrn.posterior.graded.denoising import denoised
from satgrn.posterior.graded.pilots import Pilots, Reading
from satgrn.posterior.graded.screen import screen_of
from satgrn.posterior.graded.shortlists import shortlists
from satgrn.posterior.graded.sweep import SMOOTH
from satgrn.posterior.hyperparameters import SCREEN
from satgrn.posterior.mcmc import Guard, SamplerParams, run_chains, until_converged
from satgrn.posterior.pools import RandomPools, needs_random_pools
from satgrn.posterior.remarks import too_narrow, wider_than
from satgrn.posterior.rule_choices import RuleChoices
from satgrn.posterior.samples import Samples
from satgrn.runtime.budget import Solving
from satgrn.runtime.run import Run


@dataclass(frozen=True)
class GradedParams(SamplerParams):
    steps: tuple[int, int] = (15, 40)
    """The fewest and the most Metropolis-Hastings steps in a visit. Between them, one a candidate."""
    refinements: int = 3
    """How often in the burn-in the activities are smoothed again, under the networks found so far."""


PARAMS = GradedParams(effort=30, chains=6, rounds=150, fewest_rounds=12)
LEAST_POWER, PSEUDO_DECOYS = 0.25, 30
FIRST_RESCUE, STUCK_NATS, IDLE_TARGETS = 2, 12, 0.3
MOST_WIDENED, WIDER_ROUNDS = 80, 24


class GradedModel:
    def __init__(self, constraints: Constraints, params: GradedParams = PARAMS) -> None:
        self.constraints, self.params, problem = constraints, params, constraints.problem
        self.choices = RuleChoices.of(problem, constraints.spaces, min(problem.k, WIDEST))
        self.pilots = Pilots(constraints, self.choices, Courses.of(problem))
        self._reading: Reading | None = None

    def fit(self, run: Run, guard: Guard | None = None) -> FittedModel:
        reading = self._reading = self._reading or self.pilots.read(run.share(Solving.PILOT))
        params, given = self.params, self.pilots.given(reading)
        seconds = (self._steps + 6) * len(reading.theta) * step_seconds(given)
        seconds += guard.sweep_seconds if guard else 0
        effort = params.effort * (1.5 if needs_random_pools(self.choices) else 1)
        plans = (params.chains, params.rounds), (4, 3 * params.fewest_rounds)
        # Among thousands of genes each chain favours hubs of its own, so many short ones show most.
        last = 4 * params.chains // 3 if effort > params.effort and not guard else 2
        count = next((count for count, rounds in plans if count * rounds * seconds <= effort), last)
        rounds = int(np.clip(effort / count / seconds, params.fewest_rounds, params.rounds))
        sensed = {delay: self._sensed(reading.activities, delay) for delay in {*reading.delays}}
        chains = [self._chain(given, reading, sensed, at, rounds // 3, run, guard) for at in range(count)]
        self._shortlist(chains, *shortlists(reading, self.choices, run))
        activities = self._burn_in(chains, reading, rounds // 3, run, guard)
        samples = run_chains(chains, range(rounds // 3, rounds), rounds // 3, run, guard)
        samples = samples if guard else until_converged(chains, samples, rounds, run)
        problem = self.constraints.problem
        data = denoised(activities)._replace(screen=screen_of(problem.data, activities))
        notes = self._too_narrow(chains[:2], samples, run) if samples.complete and not guard else ()
        return FittedModel.sampled("graded", problem.lag or 1, data, samples, notes)

    def _shortlist(self, chains: list[GradedChain], lists: Ints, targets: Floats) -> None:
        """Each gene is thought to have so many `targets`."""
        pools = (
            RandomPools(self.choices, lists, targets + IDLE_TARGETS)
            if needs_random_pools(self.choices)
            else None
        )
        for chain in chains:
            chain.state.shortlists[:], chain.pools = lists, pools

    def _too_narrow(self, chains: list[GradedChain], samples: Samples, run: Run) -> tuple[str, ...]:
        """If some gene fills its k slots, let finished chains go on with one more."""
        problem = self.constraints.problem
        widest = np.minimum(self.choices.pool_sizes, min(problem.k + 1, WIDEST))
        if (
            len(widest) > MOST_WIDENED
            or widest.max() <= problem.k
            or not wider_than(problem.k - 1, samples, self.choices.open)
        ):
            return ()
        for chain in chains:
            chain.widen(widest)
        return too_narrow(
            problem,
            run_chains(chains, range(1000, 1000 + WIDER_ROUNDS), 1000 + WIDER_ROUNDS // 2, run),
            self.choices.open,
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
                for counts, rule in compress(zip(seen, draw.rules, strict=True), self.choices.open):
                    counts.update(dict.fromkeys(rule.regulators, 1 + stage))
            best = [
                [source for source, _ in counts.most_common(SHORTLIST + 1) if source >= 0] for counts in seen
            ]
            squares, decoys = np.sum([chain.work.decoys for chain in chains], axis=0) + PSEUDO_DECOYS
            targets = np.mean([chain.state.degrees.sum(axis=1) for chain in chains], axis=0)
            self._shortlist(
                chains, np.array([(each + [-1] * SHORTLIST)[:SHORTLIST] for each in best]), targets
            )
            for chain in chains:
                chain.power = float(np.clip(decoys / squares, LEAST_POWER, 1))
            if stage >= FIRST_RESCUE and not guard:
                for delay in {chain.delay for chain in chains}:
                    _rescue([chain for chain in chains if chain.delay == delay])
            if stage and first < last:
                smoothed = np.sum([chain.work.smoothed[1] for chain in chains], axis=0).T / len(found.draws)
                activities = replace(activities, smoothed=smoothed)
                sensed = {delay: self._sensed(activities, delay) for delay in {*reading.delays}}
                for chain in chains:
                    chain.given.activities[:] = sensed[chain.delay]
        for chain in chains:
            chain.denoise = 0
        return activities

    def _sensed(self, activities: Activities, delay: float) -> Floats:
        """After the genes come the given rules, each with its output as an activity."""
        sensed, given = activities.sensed(delay), self.constraints.given
        outputs = np.zeros((len(sensed), sum(map(len, given.values())), sensed.shape[2]))
        previous = np.pad(activities.previous, ((0, 0), (1, 0)), "edge")
        for at, (gene, rule) in enumerate((gene, rule) for gene, own in given.items() for rule in own):
            outputs[:, at] = diagram_of(rule).chance(partial(_read_by, gene, sensed, previous))
        return np.concatenate([sensed, outputs], axis=1)

    @property
    def _steps(self) -> int:
        return int(np.clip(self.choices.pool_sizes.mean(), *self.params.steps))

    def _chain(
        self,
        given: Given,
        reading: Reading,
        sensed: dict[float, Floats],
        number: int,
        burn_in: int,
        run: Run,
        guard: Guard | None,
    ) -> GradedChain:
        problem, spaces = self.constraints.problem, self.constraints.spaces
        delay = reading.delays[number % 2]
        given, rng = (
            given._replace(activities=sensed[delay].copy()),
            np.random.default_rng([run.seed, number]),
        )
        chain = GradedChain(given, reading.theta, self._steps, 0.6 * burn_in, rng)
        chain.interval, chain.delay = self.pilots.courses.interval, delay
        chain.courses = self.pilots.courses.unperturbed
        if any(series.perturbation and not series.steady.all() for series in problem.data.series):
            chain.hubs = SCREEN
        if guard or self.choices.fixed.any() or self.constraints.given:
            chain.start_from(guard.start if guard else [None] * len(spaces), spaces)
        return chain


def _read_by(gene: int, sensed: Floats, previous: Floats, source: int) -> Floats:
    return np.asarray(previous[gene] if source == gene else sensed[:, source])


def _rescue(chains: list[GradedChain]) -> None:
    """A gene that is stuck far below its best in any chain goes on from there."""
    scores = np.array([chain.state.scores for chain in chains])
    for chain, own in zip(chains, scores, strict=True):
        for at, other in enumerate(chains):
            chain.adopt(other, (scores.argmax(axis=0) == at) & (scores[at] - own > STUCK_NATS))
