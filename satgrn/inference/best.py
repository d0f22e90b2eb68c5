"""Chooses what the best network minimises, from the noise options and the data, and finds it."""

from dataclasses import dataclass, replace

from satgrn import posterior as noise
from satgrn.candidates.default_prior import default_prior
from satgrn.candidates.scan.exhaustive import exhaustive_search
from satgrn.candidates.scan.hits import LANES
from satgrn.candidates.space import check_search_size
from satgrn.candidates.tables import tabulable
from satgrn.constraints.system import Constraints
from satgrn.posterior.estimation import FEWEST_TRANSITIONS
from satgrn.runtime.run import Run
from satgrn.search.independent import has_rules
from satgrn.search.objective import FEWEST, Objective, Outcome
from satgrn.search.optimise import optimise

MOST_WIDE_SETS = 2e10
"""Past this, only rules of fewer regulators are tried for a perfect fit."""


@dataclass(frozen=True, eq=False)
class Best:
    """`rate` is the one that prices mismatches, or 0 if the fewest come first."""

    objective: Objective
    outcome: Outcome
    model: noise.NoiseModel | None = None
    rate: float = 0.0
    notes: tuple[str, ...] = ()


def best_network(constraints: Constraints, run: Run) -> Best:
    problem = constraints.problem
    if problem.noise == 0:
        check_search_size(constraints.spaces)
        objective = Objective.fewest_then(default_prior(problem))
        return Best(objective, optimise(constraints, objective, run, keep_ties=True))
    check_search_size(constraints.spaces, widest=3)
    if not has_rules(constraints, run.share(0.2)):
        return Best(FEWEST, Outcome(True, "kernel" if run.solver == "auto" else run.solver))
    if problem.max_mismatches is not None and constraints.independent:
        fit = optimise(constraints, FEWEST, run.share(0.3))
        if fit.infeasible:
            return Best(FEWEST, fit)
    model = noise.estimate(
        problem,
        constraints.spaces,
        constraints.fixed_rows,
        run.share(0.8 if constraints.independent else 0.5),
    )
    fewest_first = Objective.fewest_then(model.rule_prior)
    transitions = len(problem.data.transitions.before)
    if problem.noise is None and transitions < FEWEST_TRANSITIONS:
        note = (
            f"Fewer than {FEWEST_TRANSITIONS} transitions are too few to estimate the noise, "
            "so the answer keeps the fewest mismatches, under sync."
        )
        outcome = optimise(constraints, fewest_first, run, filling=model.filled, keep_ties=True)
        return Best(fewest_first, outcome, model, notes=(note,))
    decided = True
    if problem.noise is None:
        perfect = _perfect(constraints, fewest_first, model, run.share(0.6))
        if perfect.network:
            note = "A network reproduces every observation, so the answer does too, under sync."
            return Best(fewest_first, perfect, model, notes=(note,))
        decided = perfect.finished
    # With a limit on mismatches, or several steps, a rule has no cost apart from the other rules.
    priced = problem.steps != (1, 1) or problem.max_mismatches is not None
    objective = (
        Objective(noise.mismatch_price(model.rate), model.rule_prior)
        if priced
        else Objective(0, frozen=model.costs)
    )
    outcome = optimise(constraints, objective, run, filling=model.filled)
    if decided or outcome.network is None:
        return Best(objective, outcome, model, model.rate)
    note = "No network that reproduces every observation was found, but it is not proved that there is none."
    return Best(objective, replace(outcome, finished=False), model, model.rate, (note,))


def _perfect(constraints: Constraints, objective: Objective, model: noise.NoiseModel, run: Run) -> Outcome:
    """Noisy data are given away by the first few genes, long before a whole search would end."""
    k = max(space.widest for space in constraints.spaces)
    if k > 3 and sum(space.regulator_sets for space in constraints.spaces) > MOST_WIDE_SETS:
        narrower = tuple(replace(space, k=k - 1) for space in constraints.spaces)
        outcome = _perfect(replace(constraints, spaces=narrower), objective, model, run)
        return replace(outcome, finished=False, bound=0, scan=None)
    targets = FEWEST.row_costs(constraints, constraints.evidence).targets
    suspects = [target for target in targets if tabulable(target.space)][:LANES]
    if len(targets) > LANES and suspects:
        found = exhaustive_search(suspects, 1, run, below=[target.price for target in suspects])
        if not all(each.candidates for each in found.shortlists):
            return Outcome(found.finished, "kernel")
    flawless = constraints.but(max_mismatches=0, update="sync", lag=1)
    return optimise(flawless, objective, run, filling=model.filled, keep_ties=True)
