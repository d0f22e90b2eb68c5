"""Fits the sync and async models: the evidence settles how the states follow, and then the chains draw."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from satgrn.constraints.system import Constraints
from satgrn.likelihood.binary.chain import Chain
from satgrn.likelihood.binary.initialisation import Starts, improved, log_evidence, seeds, seeds_with_steps
from satgrn.likelihood.binary.noise import UPDATE_RATES
from satgrn.likelihood.binary.timeline import Timeline, denoised, intervals
from satgrn.likelihood.fitted import FittedModel
from satgrn.likelihood.wider_rules import too_narrow
from satgrn.mcmc.driver import Guard, run_chains
from satgrn.mcmc.stages import StagedParams, Work, burn_in, until_converged
from satgrn.mcmc.table_sums import WIDEST
from satgrn.model import Ints
from satgrn.prior.rule_choices import RuleChoices
from satgrn.runtime.budget import Solving
from satgrn.runtime.run import Run
from satgrn.text import option

PARAMS = StagedParams(effort=3.6, chains=8, rounds=140, fewest_rounds=40, sweeps=6, spare=0.6)
SLOW = 0.85
"""An update rate above this is sync with some noise."""
DECISIVE = 20
"""The odds that a rival needs to replace one sync update in each interval."""
MOST_STEPS_BY_CLOCK = 4
"""After more unobserved updates than this, a sample says next to nothing about single rules."""
MANY_REGULATORS = 80
"""In a larger pool the chains start from a search, and wider rules are not tried."""
WIDER_ROUNDS = 12
"""Of the chains that try wider rules."""


class _Timing(NamedTuple):
    """How one sample leads to the next. If `clocked`, longer intervals hold more updates."""

    timeline: Timeline
    update: str
    clocked: bool = False
    notes: tuple[str, ...] = ()


class BinaryModel:
    """`update` may be auto. `lag` is the one to use unless the update is async."""

    def __init__(
        self, constraints: Constraints, update: str, lag: int, params: StagedParams = PARAMS
    ) -> None:
        problem = constraints.problem
        stated_lag = problem.lag or 1
        self.constraints = constraints
        self.params = params
        self.lag = stated_lag if update == "async" else lag
        self.choices = RuleChoices.of(problem, constraints.spaces, min(problem.k, WIDEST))
        if self.lag != stated_lag:
            update = "sync"  # Under async, no lag explains more than the shortest.
        self._timing = _Timing(Timeline.of(problem, constraints.fixed_rows, self.lag), update)
        self._settled = False

    def fit(self, run: Run, guard: Guard | None = None) -> FittedModel:
        """A fit under a guard keeps the timing of the free fit before it."""
        problem = self.constraints.problem
        if not (guard and self._settled):
            self._timing, chains = self._settle(run)
            self._settled = True
        timing = self._timing
        work = self._work(timing, guard)
        if guard:
            chains = self._cooled(timing, dict(enumerate(guard.start)), run, guard)
        burn_in(chains, work, range(work.cooled, work.burn_in), run, guard)
        for chain in chains:
            chain.forget_records()
        samples = until_converged(chains, work, run, guard)
        recorded = [share for chain in chains for share in chain.wrong_shares]
        states = np.sum([chain.totals for chain in chains], axis=0) / len(recorded)
        rate = problem.noise or float(np.clip(np.mean(recorded), 1e-3, 0.49))
        data = denoised(problem, timing.timeline, states, rate)
        notes = timing.notes
        if samples.complete and not guard:
            notes += self._too_narrow(chains[:2], work, run)
        return replace(
            FittedModel.sampled(timing.update, self.lag, data, samples, notes), clocked=timing.clocked
        )

    def _settle(self, run: Run) -> tuple[_Timing, list[Chain]]:
        """Weigh the rival timings. Return the likeliest, and its chains part way through their burn-in."""
        problem = self.constraints.problem
        lengths = intervals(problem.data)
        by_clock = np.rint(lengths / lengths.min(initial=1)).astype(np.int64)
        if problem.steps != (1, 1):
            timing, starts, _ = self._stepping(
                (by_clock * problem.steps[0]).clip(*problem.steps), problem.steps, run
            )
            return timing, self._cooled(timing, starts, run)
        timing = self._timing
        chains = self._cooled(timing, self._searched(run), run)
        if timing.update == "auto":
            timing = timing._replace(update=_likelier_update(chains, self._work(timing)))
            for chain in chains:
                chain.slow = timing.update == "async"
        even = by_clock.max(initial=1) == 1
        if even or timing.update == "async" or self.lag > 1 or problem.implies_sync or run.expired():
            return timing, chains
        by_clock = by_clock.clip(1, MOST_STEPS_BY_CLOCK)
        rival, starts, _ = self._stepping(by_clock, (1, int(by_clock.max())), run)
        rivals = self._cooled(rival, starts, run)
        # The rival is held to the clock here: numbers of updates that were fitted would explain noise too.
        log_odds = self._evidence(rivals, by_clock) - self._evidence(chains, np.ones_like(by_clock))
        if log_odds < np.log(DECISIVE):
            return timing, chains
        advice = option("steps", (1, int(by_clock.max())), flag=f"--steps 1..{by_clock.max()}")
        note = (
            "Longer intervals hold more updates, and the support allows for that. "
            f"With {advice}, so do the mismatches."
        )
        return rival._replace(notes=(note,)), rivals

    def _stepping(self, by_clock: Ints, allowed: tuple[int, int], run: Run) -> tuple[_Timing, Starts, Ints]:
        """Return the timing with several updates in an interval, rules to start from, and those numbers."""
        own = self.constraints
        starts, steps = seeds_with_steps(own, by_clock, allowed, run.share(Solving.INITIALISE))
        timeline = Timeline.of(own.problem, own.fixed_rows, 1, steps)
        return _Timing(timeline, "sync", clocked=bool(np.ptp(by_clock))), starts, steps

    def _evidence(self, chains: list[Chain], steps: Ints) -> float:
        networks = [self.constraints.network(chain.rules()) for chain in chains]
        return log_evidence(networks, steps, self.constraints)

    def _searched(self, run: Run) -> Starts:
        if self.choices.pool_sizes.max() <= MANY_REGULATORS:
            return {}
        own = self.constraints
        timing = self._timing._replace(update="async" if self._timing.update == "async" else "sync")
        work = self._work(timing)._replace(rounds=self.params.fewest_rounds, sweeps=1)

        def pilot(starts: Starts) -> Chain | None:
            chains = self._chains([self.params.chains], timing, starts, work, run)
            burn_in(chains, work, range(work.cooled), run, None)
            return None if run.expired() else chains[0]

        raw = timing.timeline.evidence
        starts = seeds(raw + own.fixed_rows, own.spaces, own.genes, run.share(Solving.INITIALISE))
        return improved(starts, raw, own, pilot, run)

    def _cooled(self, timing: _Timing, starts: Starts, run: Run, guard: Guard | None = None) -> list[Chain]:
        """Make the chains, and run them until they show how well this timing suits the data."""
        work = self._work(timing, guard)
        chains = self._chains(range(work.chains), timing, starts, work, run)
        burn_in(chains, work, range(work.cooled), run, guard)
        return chains

    def _chains(
        self, numbers: Iterable[int], timing: _Timing, starts: Starts, work: Work, run: Run
    ) -> list[Chain]:
        own = self.constraints
        slow = timing.update != "sync"
        streams = (np.random.default_rng([run.seed, number]) for number in numbers)
        return [
            Chain(
                timing.timeline, self.choices, own.spaces, starts, own.problem.noise, slow, work.cooled, rng
            )
            for rng in streams
        ]

    def _work(self, timing: _Timing, guard: Guard | None = None) -> Work:
        """A visit's nominal cost grows with the rows, and with the pool that its proposals go through."""
        rows = len(timing.timeline.observed)
        pools = self.choices.pool_sizes
        microseconds = 1.5 + 0.07 * rows + pools * (0.03 + rows / 4000)
        return Work.of(self.params, len(pools), float(microseconds.sum()) * 1e-6, guard)

    def _too_narrow(self, chains: list[Chain], work: Work, run: Run) -> tuple[str, ...]:
        """Let finished chains go on with wider rules, and name the genes that then keep to those."""
        problem = self.constraints.problem
        widest = np.minimum(self.choices.pool_sizes, min(problem.k + 2, WIDEST))
        if len(widest) > MANY_REGULATORS or widest.max() <= problem.k:
            return ()
        for chain in chains:
            chain.widen(widest)
        rounds = range(work.rounds, work.rounds + WIDER_ROUNDS)
        widened = run_chains(chains, rounds, rounds.start + WIDER_ROUNDS // 2, run)
        return too_narrow(problem, widened, self.choices.open)


def _likelier_update(chains: list[Chain], work: Work) -> str:
    """Sync is async with an update rate near 1, so the posterior of that rate weighs the two."""
    chances = [each for chain in chains for each in chain.update_chances[-(work.leg // 2) :]]
    slow = np.mean(chances, axis=0)[UPDATE_RATES < SLOW].sum() if chances else 0
    return "async" if slow > DECISIVE * (1 - slow) else "sync"
