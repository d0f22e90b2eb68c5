"""The posterior as a NetworkDistribution: one fit, under all hard constraints, behind every answer."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property

import numpy as np

from satgrn.candidates.rule_prior import UNITS_PER_NAT, mismatch_price
from satgrn.candidates.space import check_search_size
from satgrn.constraints.system import Constraints
from satgrn.distribution import Draws, Mode
from satgrn.errors import InfeasibleError, StoppedError
from satgrn.likelihood.binary.exact import exact_posterior
from satgrn.likelihood.fitted import FittedModel, Likelihood
from satgrn.model import MISSING, Dataset, Network
from satgrn.model.filling import carried_forward
from satgrn.posterior import conditioning
from satgrn.posterior.perfect_fit import perfect_fit
from satgrn.posterior.remarks import remarks, weak_fit
from satgrn.posterior.surrogate import Surrogate
from satgrn.prior.fixed import default_prior
from satgrn.problem import Problem
from satgrn.result import LIKELY
from satgrn.runtime.budget import Solving
from satgrn.runtime.run import Run
from satgrn.search.independent import has_rules
from satgrn.search.objective import FEWEST, Objective, Outcome
from satgrn.search.optimise import optimise
from satgrn.summary import Support, signed_support
from satgrn.text import option

FEWEST_TRANSITIONS = 10
"""Fewer say nothing about the rate of noise or the update."""
CLEAR_NATS = 3
TOO_FEW = (
    f"Fewer than {FEWEST_TRANSITIONS} transitions are too few to estimate the noise, "
    "so the answer keeps the fewest mismatches, under sync."
)
PERFECT = "A network reproduces every observation, so the answer does too, under sync."
GUESSES = "The data show no signal: no edge between two genes is likely, so this rests on guessed rules."
MAYBE_PERFECT = (
    "No network that reproduces every observation was found, but it is not proved that there is none."
)
MOST_EMPTY_TO_FILL = 300
"""Empty cells in one sample. Levels do not need their best filling, and with more it takes a solver long."""
CARRIED_FORWARD = "The mismatches are counted with each empty cell at its gene's previous state."


def _has_large_gaps(data: Dataset) -> bool:
    return bool((data.transitions.after == MISSING).sum(axis=1).max(initial=0) > MOST_EMPTY_TO_FILL)


def step_length(problem: Problem, fitted: FittedModel) -> float | None:
    """Return the time that one step takes on the data's clock, or None if it is an interval of any length."""
    if fitted.clocked:
        return float(problem.data.intervals.min()) / problem.steps[0]
    if fitted.update == "sync" and fitted.lag == 1:
        return None
    return problem.data.typical_interval * (1 if fitted.update == "graded" else fitted.lag)


class Posterior:
    """`make_model` is called only if chains are needed, since it loads the compiler.

    `few` transitions may be `summed` over every rule in place of chains. Where the data are `only_states`,
    a network without a mismatch is the best.
    """

    def __init__(
        self,
        constraints: Constraints,
        make_model: Callable[[], Likelihood],
        *,
        few: bool,
        summed: bool,
        only_states: bool,
    ) -> None:
        self.constraints = constraints
        self._make_model = make_model
        self._few = few
        self._summed = summed
        self._only_states = only_states
        self._fitted: FittedModel | None = None
        self._valid: Network | None = None

    def mode(self, run: Run) -> Mode:
        """A gene that moves though its rule is constant is unexplained, if the chains had time to look."""
        if failed := self._fit(run):
            return Mode(FEWEST, failed)
        assert self._fitted
        fitted, mode = self._fitted, self._best(self._fitted, run)
        rules = mode.outcome.network.rules if mode.outcome.network and fitted.settled else ()
        return mode._replace(
            notes=(*mode.notes, *remarks(self.constraints, fitted)),
            unexplained=tuple(
                g
                for g, rule in enumerate(rules)
                if fitted.data.moving[g] and not rule.regulators and g not in self.constraints.given
            ),
            convergence=fitted.convergence,
            cut_short=fitted.cut_short,
            calibration=fitted.calibration,
            activities=fitted.activities,
        )

    def _best(self, fitted: FittedModel, run: Run) -> Mode:
        constraints, problem = self.constraints, self.constraints.problem
        filling, decided, notes = fitted.data.filled, True, tuple[str, ...]()
        if problem.noise is None and self._few:
            objective = Objective.fewest_then(default_prior(problem))
            outcome = optimise(
                constraints, objective, run, start=self._valid, filling=filling, keep_ties=True
            )
            return Mode(objective, outcome, notes=(TOO_FEW, *weak_fit(constraints)))
        surrogate = Surrogate(fitted, constraints, run)
        if problem.noise is None and self._only_states:
            # Beside the mismatches, a learnt prior is only a tie-break, and only if it was learnt on those.
            learnt = (fitted.update, fitted.lag) == ("sync", 1) and not problem.implies_sync
            objective = Objective.fewest_then(
                surrogate.rule_prior(True) if learnt else default_prior(problem)
            )
            outcome = perfect_fit(constraints, objective, filling, run.share(Solving.PERFECT_FIT))
            if outcome.network:
                return Mode(objective, outcome, notes=(PERFECT, *weak_fit(constraints)))
            decided = outcome.proved
        objective = self._objective(fitted, surrogate)
        if fitted.update == "graded" and _has_large_gaps(problem.data):
            constraints = constraints.but(data=carried_forward(problem.data))
            notes = (CARRIED_FORWARD,)
        outcome = optimise(constraints, objective, run, start=self._valid, filling=filling)
        if outcome.network and not decided:
            outcome, notes = replace(outcome, proved=False), (MAYBE_PERFECT,)
        margin = surrogate.margin if objective.surrogate else CLEAR_NATS * UNITS_PER_NAT
        return Mode(objective, outcome, fitted.data.rate, fitted.update, fitted.lag, notes, margin=margin)

    def edge_support(self, mode: Mode, run: Run) -> Support:
        fitted = self._fitted
        assert fitted and mode.outcome.network
        support = signed_support(fitted.support, fitted.samples, mode.outcome.network, fitted.summed)
        return support.with_certain(self.constraints.certain_edges)

    def draw(self, count: int, run: Run) -> Draws:
        if failed := self._fit(run):
            raise (
                InfeasibleError
                if failed.infeasible
                else StoppedError(
                    f"The search ended before any network met the constraints. Raise {option('time_limit')}."
                )
            )
        assert self._fitted
        fitted = self._fitted
        draws = fitted.draw(count, np.random.default_rng(run.seed))
        guessing = not fitted.cut_short and all(
            max(own) < LIKELY for (s, t), own in fitted.support.items() if s != t
        )
        return Draws(
            [self.constraints.network(draw.rules) for draw in draws],
            "plausible",
            notes=(*remarks(self.constraints, fitted), *[GUESSES] * guessing),
            rates=None if draws[0].rates is None else np.array([draw.rates for draw in draws]),
            convergence=fitted.convergence if fitted.samples or fitted.cut_short else None,
            step=step_length(self.constraints.problem, fitted),
            cut_short=fitted.cut_short,
        )

    def _fit(self, run: Run) -> Outcome | None:
        """Fit the posterior, once. If there is no valid network, or none is found in time, say which."""
        constraints, problem = self.constraints, self.constraints.problem
        if self._fitted:
            return None
        check_search_size(constraints.spaces, widest=3)
        if not has_rules(constraints, run.share(Solving.ALLOWED_RULES)):
            return Outcome(True, "kernel" if run.solver == "auto" else run.solver)
        if problem.max_mismatches is not None and constraints.independent:
            fewest = optimise(constraints, FEWEST, run.share(Solving.WITHIN_LIMIT))
            if fewest.infeasible:
                return fewest
        conditioned = conditioning.needs_conditioning(constraints)
        if self._summed:
            fitted = exact_posterior(constraints)
        else:
            with run.estimating(Solving.FIT_IF_COUPLED if conditioned else Solving.FIT) as estimate:
                fitted = self._model.fit(estimate)
            if fitted.summed and not conditioned and conditioning.may_be_invalid(fitted, constraints):
                fitted = fitted.drawn(conditioning.INDEPENDENT_DRAWS, run.seed)
        if conditioned and (
            kept := conditioning.by_rejection(fitted, constraints, run.share(Solving.REJECTION))
        ):
            self._fitted = kept
            self._valid = constraints.network(kept.draw(1, np.random.default_rng(0))[0].rules)
        elif conditioned or (fitted.samples and not conditioning.all_valid(fitted.samples, constraints)):
            objective = replace(self._objective(fitted, Surrogate(fitted, constraints, run)), roughly=True)
            start = optimise(
                constraints, objective, run.share(Solving.VALID_START), filling=fitted.data.filled
            )
            if not start.proved and start.network is None:
                start = optimise(constraints, objective, run, filling=fitted.data.filled)
            if start.network is None:
                return start
            self._valid, share = start.network, run.share(Solving.CONDITIONING)
            if conditioned:
                self._fitted = conditioning.by_guarded_chains(self._model, constraints, start, share)
            else:
                self._fitted = conditioning.only_valid(fitted, constraints, start, share)
        else:
            self._fitted = fitted
        return None

    @cached_property
    def _model(self) -> Likelihood:
        return self._make_model()

    def _objective(self, fitted: FittedModel, surrogate: Surrogate) -> Objective:
        """With a limit on mismatches, or several steps, a rule has no cost apart from the other rules."""
        problem = self.constraints.problem
        if problem.implies_sync:
            return Objective(mismatch_price(fitted.data.rate), default_prior(problem))
        return Objective(0, surrogate=surrogate.costs, overruling=surrogate.margin)
