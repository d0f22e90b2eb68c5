"""The posterior where there are states and no transitions. docs/models/states.md defines it."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from satgrn.candidates.rule_prior import UNITS_PER_NAT, RulePrior, mismatch_price
from satgrn.candidates.space import check_search_size
from satgrn.constraints.base import Case
from satgrn.constraints.system import Constraints
from satgrn.distribution import Draws, Mode
from satgrn.errors import InfeasibleError, StoppedError
from satgrn.mcmc.samples import Draw, Samples
from satgrn.model import MISSING, AnyRule, Floats, Network, Rule
from satgrn.posterior.remarks import unconverged
from satgrn.prior import noise
from satgrn.prior.fixed import keeping_listed, standing_prior
from satgrn.prior.usual import SIZES
from satgrn.runtime.budget import Stating
from satgrn.runtime.run import Run
from satgrn.search.objective import ANY, Objective, Outcome
from satgrn.search.optimise import optimise
from satgrn.search.statements import StatementSearch
from satgrn.summary import Support, signed_support
from satgrn.text import option

INPUTS = 1
"""The count, in a beta prior, of the genes that only keep what something unmeasured has set."""
REGULATED = 4
"""The count of the other genes. So a fifth of all genes are expected to be inputs."""
SCREEN = 10
"""Steady states from which on a perfect fit is given up, if it rests on genes that keep their value."""
DRAWS = 400
"""Enough for an error of 0.025, if they are independent."""
FEWEST_DRAWS = 40
"""Fewer could not show that an edge is sure."""
CHECKED_VALUES = 200_000
"""Each draw is checked against all statements in Python. Genes x statements x draws stay below this."""


class StatePosterior:
    def __init__(self, constraints: Constraints) -> None:
        self.constraints = constraints
        statements = constraints.statements
        reached = {each.target for each in statements if each.statement.kind == "->"}
        resting = [each for each in statements if each.statement.kind == "steady"]
        self._unreached = len(constraints.states) + sum(each.target not in reached for each in resting)
        """Steady states that come from nowhere. A gene that keeps its value fits those, whatever they are."""
        self._rival = self._unreached > 0 and not constraints.problem.only_prior
        self._cells = sum(int((row != MISSING).sum()) for row in constraints.doubted.values())
        self._samples: Samples | None = None
        self._cases: list[Case] = []

    def mode(self, run: Run) -> Mode:
        constraints = self.constraints
        rate = constraints.problem.noise
        objective = self.objective
        searching = run.share(Stating.MODE)
        start, search = self._start(searching, run)
        if not start.network:
            return Mode(objective, start)
        if rate:
            outcome = optimise(constraints, objective, searching, start=start.network)
        else:
            outcome = search.run(None, None) if search else start
        if not outcome.network:
            cost = objective.cost(start.network.rules, start.missed)
            outcome = replace(start, proved=False, cost=cost, bound=outcome.bound)
        assert outcome.network
        samples = self._fit(start, run, Stating.CHAINS)
        cases = self._cases
        if not rate and self._unreached >= SCREEN and _idle(outcome.network, cases):
            overruled = sum(len(case.missed) for case in cases) / len(cases)
            rate = noise.expected_rate(overruled, self._cells)
            objective = Objective(mismatch_price(rate), self.prior)
            likeliest = min(cases, key=lambda case: objective.cost(case.network.rules, case.missed))
            search = StatementSearch(constraints, objective, run.share(Stating.NOISY))
            outcome = search.run(likeliest.network, None, likeliest.states)
        return Mode(
            objective,
            outcome,
            rate or 0,
            notes=unconverged(samples, self.constraints.problem.genes),
            convergence=samples.convergence,
            cut_short=not samples.complete,
        )

    def edge_support(self, mode: Mode, run: Run) -> Support:
        assert self._samples and mode.outcome.network
        support = signed_support(self._samples.support, self._samples, mode.outcome.network)
        return support.with_certain(self.constraints.certain_edges)

    def draw(self, count: int, run: Run) -> Draws:
        """Return the draws behind the support, or a random `count` of them if there are more."""
        samples = self._samples
        if samples is None:
            start, _ = self._start(run.share(Stating.MODE), run)
            if start.infeasible:
                raise InfeasibleError
            if not start.network:
                raise StoppedError(
                    f"The search ended before any network met the constraints. Raise {option('time_limit')}."
                )
            samples = self._fit(start, run, 1)
        order = np.random.default_rng(run.seed).permutation(len(self._cases))
        cases = [self._cases[at] for at in order[:count].tolist()]
        return Draws(
            [case.network for case in cases],
            "plausible",
            notes=unconverged(samples, self.constraints.problem.genes),
            convergence=samples.convergence,
            cut_short=not samples.complete,
            states=[case.states for case in cases],
        )

    @property
    def objective(self) -> Objective:
        rate = self.constraints.problem.noise
        return Objective(mismatch_price(rate), self.prior) if rate else Objective.fewest_then(self.prior)

    @property
    def prior(self) -> RulePrior:
        """For the best network. A gene that activates itself pays for each state that this could explain."""
        prior = keeping_listed(self.constraints.problem)
        extra = round(self._unreached * UNITS_PER_NAT * math.log(2))
        prices = [prior.prices(gene, gene) for gene in self.constraints.genes]
        listed = [{**own, g: (prices[g][0] + extra, prices[g][1])} for g, own in enumerate(prior.listed)]
        return replace(prior, listed=listed)

    def _start(self, searching: Run, run: Run) -> tuple[Outcome, StatementSearch | None]:
        """Find the chains' start, and return it with the search that can go on to the simplest network.

        If `searching` finds nothing, the rest of the `run` goes to finding any valid network.
        """
        constraints = self.constraints
        check_search_size(constraints.spaces)
        objective = Objective.fewest_then(self.prior)
        search = StatementSearch(constraints, objective, searching) if constraints.statements else None
        found = search.before_ties() if search else optimise(constraints, objective, searching)
        if found.network or found.proved:
            return found, search
        late = optimise(constraints, ANY, run)
        if not late.network:
            return found, None
        cost = objective.cost(late.network.rules, late.missed)
        return replace(late, proved=False, cost=cost, bound=found.bound), None

    def _fit(self, start: Outcome, run: Run, share: float) -> Samples:
        """Run the chains, and keep their draws for all that is asked later."""
        work = len(self.constraints.spaces) * (len(self.constraints.statements) + 1)
        count = min(max(CHECKED_VALUES // work, FEWEST_DRAWS), DRAWS)
        with run.estimating(share) as estimate:
            self._samples, self._cases = self._sampled(start, count, estimate)
        return self._samples

    def _sampled(self, best: Outcome, count: int, run: Run) -> tuple[Samples, list[Case]]:
        from satgrn.search.walk.chain import Walk
        from satgrn.search.walk.sampling import walked

        assert best.network
        constraints = self.constraints
        problem = constraints.problem
        start = Case(best.network, problem, run.for_proof(), states=best.states)
        # The best fit also fits the noise, in ways that are hard to leave. Where it can, a chain begins idle.
        own = zip(
            constraints.spaces,
            best.network.rules,
            (Rule((g,), "01") for g in constraints.genes),
            strict=True,
        )
        idle = replace(
            start, network=constraints.network([keeps if s.admits(keeps) else r for s, r, keeps in own])
        )
        with suppress(StoppedError):
            start = idle if self._rival and constraints.admits(idle) else start
        walk = Walk(constraints, start, standing_prior(problem))
        overruled = np.array([noise.cost_of(wrong, self._cells) for wrong in range(self._cells + 1)])
        if problem.noise:
            overruled = np.arange(self._cells + 1) * mismatch_price(problem.noise) / UNITS_PER_NAT
        genes = len(problem.genes)
        # Rules cost what they do above a constant, and a constant has half of the first share.
        inputs = _beta_binomial(genes, INPUTS, REGULATED) + np.arange(genes + 1) * math.log(SIZES[0] / 2)
        costs = walk.costs(overruled, 1, math.log(2), inputs if self._rival else None)
        chains = walked(constraints, walk, costs, count, run)
        draws = [self._draw(case.network, at) for at, own in enumerate(chains) for case in own]
        if not draws:
            return Samples([self._draw(best.network, 0)], complete=False, settled=False), [start]
        return Samples(draws, complete=len(draws) >= count), [case for own in chains for case in own]

    def _draw(self, network: Network, chain: int) -> Draw:
        """An input is set from outside and has no regulator. `A = A` is only how a network writes that."""
        rules = (
            Rule.constant(0) if self._rival and _keeps(gene, rule) else rule
            for gene, rule in enumerate(network.rules)
        )
        return Draw(tuple(rules), None, chain)


def _keeps(gene: int, rule: AnyRule) -> bool:
    return (rule.regulators, rule.signs) == ((gene,), ("+",))


def _idle(network: Network, cases: Sequence[Case]) -> bool:
    """Whether a perfect fit has a gene keep its value, where most draws blame wrong readings."""
    kept = [gene for gene, rule in enumerate(network.rules) if _keeps(gene, rule)]
    draws = [case.network.rules for case in cases if case.missed]
    return any(2 * sum(not _keeps(gene, rules[gene]) for rules in draws) > len(cases) for gene in kept)


def _beta_binomial(trials: int, hits: int, misses: int) -> Floats:
    """The cost in nats of one outcome with so many hits, for each number of them."""
    whole = math.lgamma(trials + hits + misses)
    return np.array(
        [whole - math.lgamma(n + hits) - math.lgamma(trials - n + misses) for n in range(trials + 1)]
    )
