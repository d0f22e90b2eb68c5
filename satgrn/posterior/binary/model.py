"""Fits the sync and async models: pilots settle how the states follow, and then the chains run."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from math import ceil

import numpy as np

from satgrn.candidates.scan.hits import LANES
from satgrn.constraints.system import Constraints
from satgrn.model import AnyRule, Ints
from satgrn.posterior.binary.chain import Chain, Schedule
from satgrn.posterior.binary.initialisation import affordable, seeds, seeds_with_steps
from satgrn.posterior.binary.sweep import MOST_FOR_PAIRS
from satgrn.posterior.binary.table_sums import WIDEST
from satgrn.posterior.binary.timeline import RULED, Timeline, denoised, intervals
from satgrn.posterior.fitted import FittedModel
from satgrn.posterior.mcmc import SECONDS_BETWEEN_CHECKS, Guard, SamplerParams, run_chains, until_converged
from satgrn.posterior.remarks import too_narrow
from satgrn.posterior.rule_choices import RuleChoices
from satgrn.posterior.samples import Samples
from satgrn.runtime.budget import Solving
from satgrn.runtime.run import Run
from satgrn.text import option


@dataclass(frozen=True)
class BinaryParams(SamplerParams):
    sweeps: int = 4
    """The most in a round."""
    temperature: float = 0.15
    """The least process noise at the start of the burn-in. Chains that start from good rules get a third."""
    pilot_rounds: int = 7
    slow: float = 0.85
    """The update is async if a pilot chain is sure that the update rate is below this."""


PARAMS = BinaryParams(effort=16, chains=8, rounds=60, fewest_rounds=15)
MOST_STEPS_BY_CLOCK = 4
UNLIKE = 4.0
"""The z-score at which intervals of different lengths fit differently."""


class BinaryModel:
    """`update` may be auto. `lag` is the one to use if the update turns out to be sync."""

    def __init__(
        self, constraints: Constraints, update: str, lag: int, params: BinaryParams = PARAMS
    ) -> None:
        self.constraints, self.update, self.lag, self.params = constraints, update, lag, params
        problem = self.problem = constraints.problem
        self.choices = RuleChoices.of(problem, constraints.spaces, min(problem.k, WIDEST))
        self.timeline = Timeline.of(problem, constraints.fixed_rows, problem.lag or 1)
        self._clocked = False
        self._notes: tuple[str, ...] = ()
        self._seeds: dict[int, AnyRule] | None = None

    def fit(self, run: Run, guard: Guard | None = None) -> FittedModel:
        if self._seeds is None:
            self._seeds = self._settle(run)
        params, start = self.params, dict(enumerate(guard.start)) if guard else self._seeds
        seconds = self._sweep_seconds + (guard.sweep_seconds if guard else 0)
        count, fewest = params.chains, params.fewest_rounds
        if guard:
            count = 2 * int(np.clip(params.effort / seconds / params.rounds / 2, 1, count // 2))
        elif count * fewest * seconds > params.effort:
            # Among very many genes some stay stuck in each chain, so only more chains bring more draws.
            count, fewest = 3 * count // 2, 4 * fewest // 5
        plan = self._plan(params.effort / count / seconds, fewest)
        chains, samples = self._run(range(count), self.update == "async", start, *plan, run, guard)
        samples = samples if guard else until_converged(chains, samples, plan[0], run)
        states = np.sum([chain.totals for chain in chains], axis=0) / len(samples.draws)
        wrong = np.mean([share for chain in chains for share in chain.wrong_shares])
        data = denoised(
            self.problem, self.timeline, states, self.problem.noise or float(np.clip(wrong, 1e-3, 0.49))
        )
        if samples.complete and not guard:
            self._notes += self._too_narrow(chains[:2], run)
        return replace(
            FittedModel.sampled(self.update, self.lag, data, samples, self._notes), clocked=self._clocked
        )

    def _settle(self, run: Run) -> dict[int, AnyRule]:
        """Choose the update and the timeline. Returns the rules that the chains start from."""
        problem, params, fixed_rows = self.problem, self.params, self.constraints.fixed_rows
        lengths = intervals(problem.data)
        by_clock = np.rint(lengths / lengths.min(initial=1)).astype(np.int64)
        if problem.steps != (1, 1):
            return self._with_steps((by_clock * problem.steps[0]).clip(*problem.steps), problem.steps, run)
        start = self._initial(run)
        plan = self._plan(params.effort / (2 * params.chains) / self._sweep_seconds, params.pilot_rounds)
        if self.update == "auto" and self.lag != (problem.lag or 1):
            self.update = "sync"  # Under async, no lag explains more than the shortest.
        if self.update == "auto":
            (pilot,), found = self._run([params.chains], True, start, *plan, run)
            self.update = (
                "async" if found.settled and np.quantile(pilot.update_rates, 0.95) < params.slow else "sync"
            )
        if self.update == "async":
            self.lag = problem.lag or 1
            return start
        if self.lag != (problem.lag or 1):
            self.timeline = Timeline.of(problem, fixed_rows, self.lag)
            start = self._initial(run)
        elif self.lag == 1 and by_clock.max(initial=1) > 1 and not problem.implies_sync:
            (pilot,), _ = self._run([params.chains + 2], False, start, *plan, run)
            if self._length_matters(pilot):
                steps = by_clock.clip(1, MOST_STEPS_BY_CLOCK)
                advice = option("steps", (1, int(steps.max())), flag=f"--steps 1..{steps.max()}")
                self._notes = (
                    "Longer intervals hold more updates, and the support allows for that. "
                    f"With {advice}, so do the mismatches.",
                )
                return self._with_steps(steps, (1, int(steps.max())), run)
        return self._improved(start, run) if start else start

    def _length_matters(self, pilot: Chain) -> bool:
        """A chi-squared test of whether one update an interval misses the same share at every length."""
        ruled = self.timeline.ruled & self.timeline.measured
        kinds, wrong = self.timeline.governed[ruled] - RULED, (pilot.outputs != self.timeline.observed)[ruled]
        counts, share = np.bincount(kinds), wrong.mean() if wrong.size else 0
        excess = (np.bincount(kinds, wrong) - share * counts) ** 2 / (counts * share * (1 - share) + 1)
        return bool(excess.sum() - len(counts) > UNLIKE * np.sqrt(2 * len(counts)))

    def _with_steps(self, by_clock: Ints, allowed: tuple[int, int], run: Run) -> dict[int, AnyRule]:
        start, steps = seeds_with_steps(self.constraints, by_clock, allowed, run.share(Solving.INITIALISE))
        self.timeline = Timeline.of(self.problem, self.constraints.fixed_rows, 1, steps)
        self._clocked = bool(np.ptp(by_clock))
        return start

    def _initial(self, run: Run) -> dict[int, AnyRule]:
        if self.choices.pool_sizes.max() <= MOST_FOR_PAIRS:
            return {}
        evidence, own = self.timeline.evidence + self.constraints.fixed_rows, self.constraints
        return seeds(evidence, own.spaces, own.genes, run.share(Solving.INITIALISE))

    def _improved(self, start: dict[int, AnyRule], run: Run) -> dict[int, AnyRule]:
        """Short chains clean the inputs, and the genes that they fit worst are searched again.

        If the seeds lack the triples, the first search reads the raw inputs: poor rules would spoil them.
        """
        own, raw, genes = self.constraints, self.timeline.evidence, len(self.constraints.spaces)
        most = affordable(raw, own.spaces)
        counts = [most] * (most < genes) + [min(genes // 3, most * 3 // 5), min(genes // 6, most * 2 // 5)]
        for stage, count in enumerate(counts if most >= min(genes, LANES) else ()):
            (chain,), pilot = self._run(
                [self.params.chains + 1], False, start, self.params.pilot_rounds, 1, run
            )
            if not pilot.settled:
                break
            misses = (raw.weights * (2 * chain.outputs[1:] - 1) < 0).sum(axis=0)
            misses[chain.network.driven] = len(raw.inputs)
            worst = np.argsort(-misses, kind="stable")[: count - count % LANES or count].tolist()
            evidence = raw if most < genes and not stage else replace(raw, inputs=chain.hidden.states[:-1])
            found = seeds(
                evidence + own.fixed_rows, own.spaces, sorted(worst), share := run.share(Solving.REINITIALISE)
            )
            start = dict(enumerate(chain.rules())) | ({} if share.expired() else found)
        return start

    def _too_narrow(self, chains: list[Chain], run: Run) -> tuple[str, ...]:
        """Let finished chains go on with wider rules, and name the genes that then keep to those."""
        k, rounds = self.problem.k, 2 * self.params.pilot_rounds
        for chain in chains:
            chain.choices = self.choices._replace(
                widest=np.minimum(self.choices.pool_sizes, min(k + 2, WIDEST))
            )
        if len(self.choices.widest) > MOST_FOR_PAIRS or (chains[0].choices.widest <= k).all():
            return ()
        return too_narrow(
            self.problem,
            run_chains(chains, range(1000, 1000 + rounds), 1000 + rounds // 2, run),
            self.choices.open,
        )

    @property
    def _sweep_seconds(self) -> float:
        rows, pools = len(self.timeline.observed), self.choices.pool_sizes
        return float((15 + 0.2 * rows + np.minimum(pools, 80) + pools * (0.2 + rows / 1500)).sum()) * 1e-6

    def _plan(self, sweeps: float, fewest: int) -> tuple[int, int]:
        """So many sweeps as a number of rounds, and the sweeps of each."""
        params, genes = self.params, len(self.constraints.spaces)
        rounds = int(np.clip(sweeps, fewest, params.rounds))
        return rounds, int(np.clip(sweeps / rounds, 1, min(params.sweeps, ceil(genes / 3))))

    def _run(
        self,
        numbers: Iterable[int],
        slow: bool,
        start: dict[int, AnyRule],
        rounds: int,
        sweeps: int,
        run: Run,
        guard: Guard | None = None,
    ) -> tuple[list[Chain], Samples]:
        spaces, burn_in = self.constraints.spaces, ceil(rounds / 3)
        stride = ceil(SECONDS_BETWEEN_CHECKS / self._sweep_seconds * len(spaces))
        schedule = Schedule(
            burn_in, sweeps, stride, self.params.temperature / (3 if start else 1), bool(start)
        )
        given = (
            self.timeline,
            self.choices,
            spaces,
            start,
            self.problem.noise,
            None if slow else 1.0,
            schedule,
        )
        chains = [Chain(*given, np.random.default_rng([run.seed, number])) for number in numbers]
        return chains, run_chains(chains, range(rounds), burn_in, run, guard)
