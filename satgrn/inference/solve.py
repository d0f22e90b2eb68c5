"""The best network, with the support of its edges, or the reason why there is none."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Unpack

import numpy as np

from satgrn.consistent.consistent_set import ConsistentSet
from satgrn.constraints.system import Constraints
from satgrn.diagnosis.explanation import explain
from satgrn.diagnosis.impact import impact_notes
from satgrn.distribution import Mode, edges_of
from satgrn.inference.failures import failure_notes
from satgrn.inference.preferences import preferred
from satgrn.model import Dynamics, NamedStates, States
from satgrn.plan import Plan
from satgrn.problem import Problem
from satgrn.result import Count, Result, Source, problem_of
from satgrn.runtime.budget import Solve
from satgrn.runtime.process import job
from satgrn.runtime.run import Run, Settings
from satgrn.search.objective import FEWEST, Outcome
from satgrn.search.optimise import optimise
from satgrn.search.statements import fitted_states
from satgrn.summary import Support

MOST_SETS_TO_COUNT = 2e6
MOST_CELLS_AT_REST = 5000
ACTIVITY_DIGITS = 4
"""An activity runs from 0 to 1, and is not known more finely."""
MOST_EDGES, FAINT, EDGES_A_GENE = 2500, 0.01, 20
"""Beyond so many edges, the faintest outside the best network are left out, down to so many a gene."""


@job
def solve(problem: Problem | Result, **settings: Unpack[Settings]) -> Result:
    """Find the best network, and how well the data support each edge.

    It never raises an error for want of an answer: the result's status says what was found and proved.
    """
    run = Run.of(**settings)
    plan = Plan.of(problem_of(problem))
    result = solve_within(plan, run)
    notes = (*plan.unused(run), *result.notes)
    if result.network and result.dynamics:
        notes += failure_notes(result.network, plan.problem.data, result.dynamics, run.seed)
    return replace(result, notes=notes)


def solve_within(plan: Plan, run: Run) -> Result:
    """Solve as a part of a run that has already begun."""
    problem = plan.problem
    whole = Constraints.of(problem)
    distribution = plan.distribution(whole)
    constraints = distribution.constraints
    source = Source(problem, run.seed, distribution)
    noisy = plan.model != "consistent"
    search = run.share(Solve.SEARCH)
    mode = distribution.mode(search.share(Solve.PLAIN) if problem.prefer else search)
    if (outcome := mode.outcome).infeasible:
        return Result(
            "infeasible", problem.genes, outcome.solver, source=source, **explain(constraints, run)._asdict()
        )
    if outcome.network is None:
        return Result("stopped", problem.genes, outcome.solver, notes=outcome.notes, source=source)
    answer, met = preferred(constraints, mode, search) if problem.prefer else (outcome, {})
    if len(constraints.statements) < len(whole.statements):
        answer = _with_steady_samples(whole, answer, run.share(Solve.STEADY_SAMPLES))
    # The costs come from the chains. If those were stopped, a proof about the costs says nothing of the data,
    # and a gene may lack a rule only because they had not reached it.
    finished = not mode.cut_short
    result = Result(
        "optimal" if answer.proved and finished else "feasible",
        problem.genes,
        answer.solver,
        problem.model.as_written(answer.network) if problem.model and answer.network else answer.network,
        answer.missed,
        cost=answer.cost,
        bound=answer.bound if finished else None,
        noise=mode.rate,
        update=mode.update,
        lag=mode.lag,
        preferences=met,
        unexplained=tuple(problem.genes[gene] for gene in mode.unexplained) if finished else (),
        convergence=mode.convergence,
        cut_short=mode.cut_short,
        given=given_edges(whole),
        model=problem.model,
        mismatch_bound=_fewest_possible(mode) if constraints.statements else None,
        states=named_states(problem, answer.states),
        dynamics=dynamics_of(problem, answer, mode.update),
        source=source,
        calibration=mode.calibration,
        activities={
            gene: tuple(own.round(ACTIVITY_DIGITS).tolist()) for gene, own in mode.activities.items()
        },
    )
    share = run.share(Solve.SUPPORT)
    result = _with_support(
        result,
        constraints,
        distribution.edge_support(mode._replace(outcome=answer) if noisy else mode, share),
    )
    if noisy and result.stepwise:
        result = replace(result, consistent=_quick_count(constraints, outcome, share))
    impact = (
        ()
        if not result.stepwise
        else impact_notes(constraints, None if mode.rate and len(constraints.counted) else outcome, run)
    )
    return replace(result, notes=(*impact, *mode.notes, *answer.notes, *result.notes))


def dynamics_of(problem: Problem, answer: Outcome, update: str) -> Dynamics:
    """Return the dynamics that were stated, or that statements bring, or else those that were fitted."""
    if problem.dynamics:
        return problem.dynamics
    if problem.statements:
        return "permissive"
    if answer.states and (problem.stated_dynamics or update not in ("graded", "cells")):
        return "permissive"
    return "sync" if update == "sync" else "async"


def given_edges(constraints: Constraints) -> frozenset[tuple[str, str]]:
    """Those that the prior or the model requires."""
    genes, spaces = constraints.problem.genes, enumerate(constraints.spaces)
    return frozenset(
        (genes[s], genes[gene]) for gene, space in spaces for s in space.required | space.certain
    )


def _with_steady_samples(constraints: Constraints, answer: Outcome, run: Run) -> Outcome:
    """A model of levels does not make its network rest in them, so their mismatches are counted now."""
    assert answer.network
    if constraints.most_mismatches.sum() <= MOST_CELLS_AT_REST:
        found = fitted_states(constraints, answer.network, run)
        if found.network and found.proved:
            return replace(answer, missed=found.missed, states=found.states)
    note = (
        "The mismatches leave out the steady samples, for which no resting states of this network were found."
    )
    return replace(answer, notes=(*answer.notes, note))


def _fewest_possible(mode: Mode) -> int | None:
    objective = mode.objective
    return mode.outcome.bound // objective.price if objective.mismatches_first else None


def named_states(problem: Problem, states: Mapping[str, States]) -> NamedStates | None:
    return NamedStates(problem.genes, tuple(states), np.array([*states.values()])) if states else None


def _with_support(result: Result, constraints: Constraints, support: Support | None) -> Result:
    if support is None:
        note = "The search ended before the edges' support could be estimated, so it is given as 0."
        return replace(
            result, edges=edges_of(constraints, result.network, {}), support_kind="none", notes=(note,)
        )
    chances, signs, shares, count, errors = support
    if len(chances) > MOST_EDGES and result.network:
        rules, ranked = result.network.rules, np.sort([*chances.values()])[::-1]
        least = max([FAINT, *np.nextafter(ranked[EDGES_A_GENE * len(rules) :][:1], 1)])
        chances = {(s, t): p for (s, t), p in chances.items() if p >= least or s in rules[t].regulators}
    edges = edges_of(constraints, result.network, chances, shares, signs, errors if shares is None else None)
    return replace(
        result, edges=edges, consistent=count, support_kind="estimate" if shares is None else "exact"
    )


def _quick_count(constraints: Constraints, best: Outcome, run: Run) -> Count | None:
    if not constraints.independent or sum(s.regulator_sets for s in constraints.spaces) > MOST_SETS_TO_COUNT:
        return None
    run = replace(run, solver="auto", progress=None)
    best = best if best.scan and best.proved else optimise(constraints, FEWEST, run, keep_ties=True)
    total = ConsistentSet(constraints, best, run).quick_count() if best.proved else None
    return None if total is None else Count(total, "exact", len(best.missed))
