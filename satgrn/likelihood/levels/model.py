"""Fits the graded model: pilots settle how the levels are read, and then the chains run."""

from collections import Counter
from dataclasses import dataclass, replace
from itertools import compress, pairwise
from math import ceil

import numpy as np

from satgrn.constraints.system import Constraints
from satgrn.likelihood.fitted import FittedModel
from satgrn.likelihood.levels import decoys
from satgrn.likelihood.levels.activities import Activities
from satgrn.likelihood.levels.arrays import SHORTLIST, WIDEST
from satgrn.likelihood.levels.chain import GradedChain, step_seconds
from satgrn.likelihood.levels.courses import Courses
from satgrn.likelihood.levels.denoising import denoised
from satgrn.likelihood.levels.menus import Menus
from satgrn.likelihood.levels.pairs import PairSearch, is_worthwhile
from satgrn.likelihood.levels.pilots import Pilots, Reading
from satgrn.likelihood.levels.screen import screen_of
from satgrn.likelihood.levels.starting import Starter
from satgrn.likelihood.levels.sweep import SMOOTH
from satgrn.likelihood.wider_rules import too_narrow
from satgrn.mcmc.driver import Guard, SamplerParams, run_chains
from satgrn.mcmc.samples import Draw, Samples
from satgrn.model import Floats
from satgrn.prior.rule_choices import RuleChoices
from satgrn.runtime.budget import Solving
from satgrn.runtime.run import Run

Fit = tuple[list[GradedChain], Activities, Samples]


@dataclass(frozen=True)
class GradedParams(SamplerParams):
    steps: tuple[int, int] = (15, 40)
    """The fewest and the most Metropolis-Hastings steps in a visit. Between them, one a candidate."""
    paired_steps: int = 20
    paired_chains: float = 7 / 3
    """After a search of pairs there are so many times the chains, with fewer steps."""
    refinements: int = 3
    """How often in the burn-in the activities are smoothed again, under the networks found so far."""


PARAMS = GradedParams(effort=30, chains=6, rounds=150, fewest_rounds=12)
LEAST_POWER, PSEUDO_DECOYS = 0.25, 30
FIRST_RESCUE, STUCK_NATS = 2, 12
ENOUGH_DRAWS = 36
"""With fewer effective draws, even an edge that all of them have is hardly sure."""
MOST_WIDENED = 80
"""Among more genes, wider rules are not tried: they would take long, and some would fit by chance."""
WIDER_CHAINS = 4
WIDER_ROUNDS = 7
"""So many chains look for wider rules for so many rounds, and as many more show whether they keep them."""


class GradedModel:
    def __init__(self, constraints: Constraints, params: GradedParams = PARAMS) -> None:
        self.constraints, self.params, problem = constraints, params, constraints.problem
        self.choices = RuleChoices.of(problem, constraints.spaces, min(problem.k, WIDEST))
        self.pilots = Pilots(constraints, self.choices, Courses.of(problem))
        self._paired = is_worthwhile(self.choices, len(self.pilots.courses.rows.gaps))
        steps = (
            params.paired_steps if self._paired else np.clip(self.choices.pool_sizes.mean(), *params.steps)
        )
        self._starter = Starter(self.pilots, int(steps))
        self._reading: Reading | None = None
        self._credence: Floats | None = None

    def fit(self, run: Run, guard: Guard | None = None) -> FittedModel:
        """A fit under a guard keeps the credence of the free fit before it."""
        reading = self._reading = self._reading or self.pilots.read(run.share(Solving.PILOT))
        if self._paired and not guard and (pairs := self._starter.pairs(reading, run.share(Solving.PAIRS))):
            chains, activities, samples = self._from_pairs(reading, pairs, run)
        else:
            chains, activities, samples = self._annealed(reading, run, guard)
        problem = self.constraints.problem
        data = denoised(activities)._replace(screen=screen_of(problem.data, activities))
        notes = self._too_narrow(chains[:WIDER_CHAINS], run) if samples.complete and not guard else ()
        if self._credence is not None:
            notes += decoys.outdone_notes(samples, self._credence, problem.genes)
            rng = np.random.default_rng(run.seed)
            samples = decoys.with_credence(samples, self._credence, data.states, guard, rng)
        return FittedModel.sampled("graded", problem.lag or 1, data, samples, notes)

    def _annealed(self, reading: Reading, run: Run, guard: Guard | None) -> Fit:
        """The decoys come before the draws, so that no stop leaves draws that were not tested."""
        params, tested = self.params, decoys.doubted(self.pilots)
        seconds = self._round_seconds(reading) + (guard.sweep_seconds if guard else 0)
        plans = (params.chains, params.rounds), (4, 3 * params.fewest_rounds)
        # Two short chains can make no edge sure, which is worth some more time.
        last = 2 if guard else 2 * int(np.clip(2 * params.effort / params.fewest_rounds / seconds, 1, 4))
        count = next((count for count, rounds in plans if count * rounds * seconds <= params.effort), last)
        rounds = int(np.clip(params.effort / count / seconds, params.fewest_rounds, params.rounds))
        chains = self._starter.annealed(reading, range(count), rounds // 3, run, guard)
        activities, odds = self._burn_in(chains, reading, rounds // 3, run, guard), None
        if tested.any() and not guard:
            refined, fewer = reading._replace(activities=activities), max(rounds // 3, params.fewest_rounds)
            odds = decoys.chain_odds(self._starter, refined, chains, fewer, run)
        samples = run_chains(chains, range(rounds // 3, rounds), rounds // 3, run, guard)
        samples = samples if guard else _extended(chains, samples, rounds, run)
        if odds is not None:
            self._credence = decoys.credences(odds, samples, tested)
        return chains, activities, samples

    def _from_pairs(self, reading: Reading, pairs: PairSearch, run: Run) -> Fit:
        """A chain stays near its start, so many short ones show most. After a stop, their states stand in."""
        params, tested = self.params, decoys.doubted(self.pilots)
        count = 2 * round(params.paired_chains * params.chains / 2)
        rounds = params.effort / count / self._round_seconds(reading)
        rounds = int(np.clip(rounds, params.fewest_rounds // 2, params.rounds))
        chains = self._starter.at_pairs(reading, count, pairs, run)
        odds = decoys.pair_odds(self._starter, reading, pairs, run) if tested.any() else None
        activities = self._burn_in(chains, reading, rounds // 3, run, None)
        samples = run_chains(chains, range(rounds // 3, rounds), rounds // 3, run)
        samples = _extended(chains, samples, rounds, run)
        if not samples.settled:
            samples = samples.keeping(
                [Draw(tuple(own.rules()), own.record(), at) for at, own in enumerate(chains)]
            )
        if odds is not None:
            self._credence = decoys.credences(odds, samples, tested)
        return chains, activities, samples

    def _round_seconds(self, reading: Reading) -> float:
        """The nominal cost of one chain's round."""
        return (self._starter.steps + 6) * len(reading.theta) * step_seconds(self.pilots.given(reading))

    def _too_narrow(self, chains: list[GradedChain], run: Run) -> tuple[str, ...]:
        """Let finished chains go on with one more slot, and name the genes that then keep to it."""
        problem = self.constraints.problem
        widest = np.minimum(self.choices.pool_sizes, min(problem.k + 1, WIDEST))
        if len(widest) > MOST_WIDENED or widest.max() <= problem.k:
            return ()
        for chain in chains:
            chain.widen(widest)
        middle = self.params.rounds + WIDER_ROUNDS
        run_chains(chains, range(self.params.rounds, middle), middle, run)
        _rescue(chains)
        widened = run_chains(chains, range(middle, middle + WIDER_ROUNDS), middle, run)
        return too_narrow(problem, widened, self.choices.open)

    def _burn_in(
        self, chains: list[GradedChain], reading: Reading, rounds: int, run: Run, guard: Guard | None
    ) -> Activities:
        """In stages, after each of which the chains pool what they found. It all stays fixed afterwards.

        The activities are smoothed again, and the regulators that turned up go on the shortlists. The
        likelihood's power is set by genomic control: decoys should gain no more than by chance.
        """
        activities = reading.activities
        seen = [Counter(each[::-1].tolist()) for each in chains[0].state.shortlists]
        bounds = (
            np.linspace(0, rounds, min(self.params.refinements + 1, rounds) + 1).round().astype(int).tolist()
        )
        for stage, (first, last) in enumerate(pairwise(bounds), self.params.refinements + 2 - len(bounds)):
            for chain in chains:
                chain.denoise, chain.work.smoothed[:], chain.work.decoys[:] = SMOOTH * (stage > 0), 0, 0
                chain.remembering = stage > 0 and not chain.pools
            found = run_chains(chains, range(first, last), first, run, guard)
            if not found.complete:
                break
            for draw in found.draws:
                for counts, rule in compress(zip(seen, draw.rules, strict=True), self.choices.open):
                    counts.update(dict.fromkeys(rule.regulators, 1 + stage))
            best = [
                [source for source, _ in counts.most_common(SHORTLIST + 1) if source >= 0] for counts in seen
            ]
            squares, tried = np.sum([chain.work.decoys for chain in chains], axis=0) + PSEUDO_DECOYS
            targets = np.mean([chain.state.degrees.sum(axis=1) for chain in chains], axis=0)
            self._starter.shortlist(
                chains, np.array([(each + [-1] * SHORTLIST)[:SHORTLIST] for each in best]), targets
            )
            for chain in chains:
                chain.power = float(np.clip(tried / squares, LEAST_POWER, 1))
            if stage >= FIRST_RESCUE and not guard:
                _rescue(chains)
            if stage:
                smoothed = np.sum([chain.work.smoothed[1] for chain in chains], axis=0).T / len(found.draws)
                activities = replace(activities, smoothed=smoothed)
                sensed = self._starter.sensed(activities, reading.delays)
                for chain in chains:
                    chain.given.activities[:] = sensed
        for chain in chains:
            chain.denoise = 0
        _share_menus(chains)
        return activities


def _extended(chains: list[GradedChain], samples: Samples, done: int, run: Run) -> Samples:
    """After so many rounds, go on if the chains are within reach of ENOUGH_DRAWS."""
    if not (samples.complete and ENOUGH_DRAWS / 2 <= samples.worth < ENOUGH_DRAWS):
        return samples
    more = ceil(len(samples.draws) / len(chains) * (ENOUGH_DRAWS / samples.worth - 1))
    later = run_chains(chains, range(done, done + more), 0, run)
    drawn = later.draws if later.settled else ()
    return replace(samples, draws=[*samples.draws, *drawn], complete=later.complete)


def _share_menus(chains: list[GradedChain]) -> None:
    """Among random pools there are none, since an entry's regulators need not be on offer."""
    held = [entry for chain in chains for entry in chain.held]
    menus = Menus.of(held) if held and not chains[0].pools else chains[0].menus
    for chain in chains:
        chain.remembering = False
        chain.held = []
        chain.menus = menus


def _rescue(chains: list[GradedChain]) -> None:
    """A gene that is stuck far below its best in any chain goes on from there."""
    scores = np.array([chain.state.scores for chain in chains])
    for chain, own in zip(chains, scores, strict=True):
        for at, other in enumerate(chains):
            chain.adopt(other, (scores.argmax(axis=0) == at) & (scores[at] - own > STUCK_NATS))
