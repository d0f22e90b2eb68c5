"""Fits the model of levels: reads them, calibrates the likelihood, and sums each gene's rules."""

from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from satgrn.constraints.system import Constraints
from satgrn.likelihood.fitted import FittedModel
from satgrn.likelihood.levels import pilots
from satgrn.likelihood.levels.calibration import by_samples, calibrate, first_power
from satgrn.likelihood.levels.denoising import denoised
from satgrn.likelihood.levels.direction import FAINT, cause_chances, hidden_chance, without_companions
from satgrn.likelihood.levels.kalman import RATE
from satgrn.likelihood.levels.lists import ListChain, RuleList, networks_of, support_of
from satgrn.likelihood.levels.loops import with_ways_in
from satgrn.likelihood.levels.passes import Pass
from satgrn.likelihood.levels.sums import RULES_A_SET, Rules
from satgrn.likelihood.levels.tables import WIDEST
from satgrn.likelihood.wider_rules import NEEDS_MORE, too_narrow_note
from satgrn.mcmc.driver import Guard, run_chains
from satgrn.mcmc.samples import Samples
from satgrn.model import Floats
from satgrn.result import LIKELY, Convergence
from satgrn.runtime.budget import Solving
from satgrn.runtime.run import Run
from satgrn.text import option

EARLY_SETS = 0.4
"""The share of the sets that the passes before the last one weigh. They only teach the shared priors."""
TEACHING_GENES = 300
"""Before the calibration, so many genes and the hubs are enough to teach those."""
LEARNING_GENES = 2000
"""After it, so many show which regulators are hubs. Only the last pass needs every gene."""
MOST_WIDENED = 80
"""Among more genes, wider rules are not tried: some would fit by chance."""
GUARDED_CHAINS = 4
GUARDED_SECONDS = 8.0
"""The nominal cost of a guard's tests, for all chains together."""
GUARDED_ROUNDS = (12, 300)
"""The fewest and the most rounds of a guarded chain. A fifth of them is its burn-in."""


@dataclass(frozen=True)
class LevelParams:
    """The work is fixed by the problem's size, and nothing in it is random."""

    effort: float = 2e7
    """The most sets that one pass weighs, over all genes, times the rows of the data."""
    least_effort: float = 12_000
    """The same for one gene, where there are many. Its screen takes as long as this."""
    most_effort: float = 60_000_000
    """The most for all genes. Beyond it, their lists of rules would fill gigabytes."""
    fewest_sets: int = 64
    most_sets: int = 240
    passes: int = 4

    def scaled(self, share: float) -> "LevelParams":
        """Return the same with about this share of the work."""
        return replace(self, passes=max(3, round(self.passes * min(1, 2 * share))))

    def sets(self, genes: int, rows: int) -> int:
        effort = np.clip(self.least_effort * genes, self.effort, max(self.effort, self.most_effort)) / genes
        return int(np.clip(effort / rows, self.fewest_sets, self.most_sets))

    def visits(self, genes: int) -> int:
        """Return how many sums of a gene the passes make."""
        return (self.passes - 2) * min(genes, TEACHING_GENES) + min(genes, LEARNING_GENES) + genes


PARAMS = LevelParams()


class _OneBar:
    """Reports the progress of all passes as one. The pilots' work is too slight to count."""

    def __init__(self, run: Run, visits: int) -> None:
        self._run = run
        self._visits = visits
        self._done = 0.0

    def __call__(self, label: str, more: float, total: float | None) -> None:
        self._done = min(self._done + more, self._visits)
        self._run.report(label, self._done, self._visits)


class _Summed(NamedTuple):
    fitted: FittedModel
    lists: list[RuleList]
    rates: Floats


class LevelModel:
    def __init__(self, constraints: Constraints, params: LevelParams = PARAMS) -> None:
        self.constraints = constraints
        self.params = params
        self._summed: _Summed | None = None

    def fit(self, run: Run, guard: Guard | None = None) -> FittedModel:
        """A fit under a guard draws from the sums of the free fit before it."""
        self._summed = self._summed or self._sum(run)
        if guard is None:
            return self._summed.fitted
        return self._summed.fitted.given(_guarded(self._summed, guard, run))

    def _sum(self, run: Run) -> _Summed:
        problem = self.constraints.problem
        genes = np.arange(len(problem.genes))
        run = replace(run, progress=_OneBar(run, self.params.visits(len(genes))))
        own, washout = pilots.read(Pass.of(self.constraints), problem, run.share(Solving.PILOT))
        courses = own.readings.courses
        sets = self.params.sets(len(genes), len(courses.gaps))
        early = round(EARLY_SETS * sets)

        def learn(own: Pass, count: int, power: float) -> Pass:
            teaching = np.union1d(own.some(count, genes), own.offering.hubs)
            return own.after(own.summed(teaching, power, early, run))

        first = first_power(own)
        own = own.surveyed(first, run)
        for _ in range(self.params.passes - 2):
            own = learn(own, TEACHING_GENES, max(first, by_samples(own, run)))
        power, calibration = calibrate(own, run)
        own = learn(own, LEARNING_GENES, power)
        calibrated = not run.expired()
        own = own.after(own.summed(genes, power, sets, run))
        lists = self._lists(own, power, sets, run)
        complete = not run.expired()
        notes = self._too_narrow(own, power, early, run)
        if washout and problem.washout == "auto":
            notes += (_washout_note(washout),)
        if not complete:
            notes += (
                "The sums over the rules were cut short, so the support is rough, and some genes may have "
                f"none. Raise {option('time_limit')}.",
            )
        rates = np.array([own.kinetics(gene)[RATE] for gene in genes.tolist()]) * courses.interval
        data = denoised(own.readings, own.acting)
        activities = zip(own.activities.regulators.tolist(), own.activities.values, strict=True)
        fitted = FittedModel(
            "graded",
            problem.lag or 1,
            data,
            support_of(lists),
            np.column_stack([each.outputs(data.states) for each in lists]),
            partial(networks_of, lists, rates),
            notes=notes,
            summed=_convergence(RULES_A_SET * sets, complete, calibrated),
            calibration=calibration if calibrated else None,
            activities={problem.genes[gene]: values[courses.sample_rows] for gene, values in activities},
        )
        return _Summed(fitted, lists, rates)

    def _lists(self, own: Pass, power: float, sets: int, run: Run) -> list[RuleList]:
        """A gene that was not reached has a constant rule, or its cheapest given one."""
        courses = own.readings.courses
        causes = cause_chances(own.sums, courses)
        free = courses.held < 0
        hidden = (
            [] if free.all() else [g for g in causes if hidden_chance(own.sums[g].rules, causes[g]) > FAINT]
        )
        behind = own.by_perturbations(np.array(hidden, np.int64), power, round(EARLY_SETS * sets), run)
        on = ((own.acting > 0.5) & free).sum(axis=0) / np.maximum(free.sum(axis=0), 1)
        constant = [Rules(np.zeros((1, 0), np.int64), np.zeros(1, np.int64), np.ones(1))]
        lists = []
        for gene, space in enumerate(own.spaces):
            summed = own.sums.get(gene)
            if space.given:
                cheapest = min(space.given, key=space.given.__getitem__)
                lists.append(RuleList([], summed.given if summed and summed.given else {cheapest: 1.0}))
                continue
            rules = constant
            if summed and summed.rules:
                rules = without_companions(
                    summed.rules, causes[gene], behind[gene].rules if gene in behind else ()
                )
            lists.append(RuleList.of(rules, on[gene], RULES_A_SET * sets, self.constraints.fixed_rows, gene))
        # In a time course, the order of the changes shows the way into a loop. A given model states it.
        if courses.timed or any(space.given for space in own.spaces):
            return lists
        unseen = np.setdiff1d(own.searched, np.flatnonzero(own.readings.known.any(axis=0)))
        return with_ways_in(lists, own.acting, courses.held, unseen)

    def _too_narrow(self, own: Pass, power: float, sets: int, run: Run) -> tuple[str, ...]:
        """Give one more slot to the genes that fill theirs, and name those that then fill that too."""
        problem = self.constraints.problem
        if len(own.spaces) > MOST_WIDENED or problem.k >= WIDEST:
            return ()
        full = [g for g, each in own.sums.items() if each.tally and each.tally.sizes[problem.k] >= LIKELY]
        wider = own.summed(np.array(full, np.int64), power, sets, run, wider=1)
        wide = [
            g for g, each in wider.items() if each.tally and each.tally.sizes[problem.k + 1] >= NEEDS_MORE
        ]
        return too_narrow_note(problem, wide)


def _convergence(rules: int, complete: bool, calibrated: bool) -> Convergence:
    """A list of so many `rules` a gene leaves out about one's weight. Uncalibrated, it is no draw."""
    if not calibrated:
        return Convergence(False, 0, rules, 0, None, 0.5)
    return Convergence(complete, 0, rules, rules, 1.0, round(1 / (rules + 1), 3))


def _washout_note(time: str) -> str:
    return (
        f"Many genes turn back at once after the time {time}. That was taken for the washout of a treatment, "
        f"which may act on any gene until then. If there was none, give {option('washout', 'none')}."
    )


def _guarded(summed: _Summed, guard: Guard, run: Run) -> Samples:
    """A gene for which the guard refused every listed rule has not been drawn from its posterior."""
    rounds = int(np.clip(GUARDED_SECONDS / GUARDED_CHAINS / guard.sweep_seconds, *GUARDED_ROUNDS))
    chains = [
        ListChain(summed.lists, guard.start, summed.rates, np.random.default_rng([run.seed, at]))
        for at in range(GUARDED_CHAINS)
    ]
    samples = run_chains(chains, range(rounds), rounds // 5, run, guard)
    stuck = np.all([chain.places == ListChain.UNMOVED for chain in chains], axis=0)
    guessed = any(guard.start[gene].regulators for gene in np.flatnonzero(stuck).tolist())
    return replace(samples, settled=False) if guessed else samples
