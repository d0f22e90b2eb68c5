"""The best network, with the support of its edges, or the reason why there is none."""

from contextlib import suppress
from dataclasses import replace
from typing import Unpack

import numpy as np

from satgrn.consistent.consistent_set import ConsistentSet
from satgrn.consistent.gene_component import GeneComponent
from satgrn.constraints.system import Constraints
from satgrn.diagnosis.impact import impact_notes
from satgrn.errors import StoppedError
from satgrn.inference.best import Best, best_network
from satgrn.inference.edges import edges_of
from satgrn.model import Network
from satgrn.posterior.model import Support
from satgrn.problem import Problem
from satgrn.result import Count, Result
from satgrn.runtime.run import Run, Settings
from satgrn.search.objective import FEWEST, Outcome
from satgrn.search.optimise import optimise

SEARCH_SHARE = 0.9
"""The rest of the time is for the support and the notes."""
MOST_SETS_TO_COUNT = 2e6
MOST_EDGES, FAINT = 2500, 0.01
"""Beyond that many edges, those outside the best network with less support are left out."""


def solve(problem: Problem, **settings: Unpack[Settings]) -> Result:
    """Never raises for want of an answer: the result's status says what was found and proved."""
    run, constraints = Run(**settings), Constraints.of(problem)
    search = run.share(SEARCH_SHARE)
    best = best_network(constraints, search.share(0.5) if problem.prefer else search)
    outcome = best.outcome
    if outcome.infeasible:
        from satgrn.diagnosis.explanation import explain

        why = explain(constraints, run)
        return Result(
            "infeasible",
            problem.genes,
            outcome.solver,
            conflict=why.conflict,
            repairs=why.repairs,
            notes=why.notes,
        )
    if outcome.network is None:
        return Result("stopped", problem.genes, outcome.solver, notes=outcome.notes)
    answer, met, model = outcome, dict[str, bool](), best.model if best.rate else None
    if problem.prefer:
        from satgrn.inference.preferences import preferred

        answer, met = preferred(constraints, best.objective, outcome, search)
    result = Result(
        "optimal" if answer.finished else "feasible",
        problem.genes,
        answer.solver,
        answer.network,
        answer.missed,
        cost=answer.cost,
        bound=answer.bound,
        noise=best.rate,
        update=model.update if model else "sync",
        lag=model.lag if model else 1,
        preferences=met,
    )
    result = _with_support(result, constraints, best, run.share(0.7))
    rise = impact_notes(constraints, None if best.rate else outcome, run)
    noted = best.model.notes if best.model else ()
    return replace(result, notes=(*rise, *best.notes, *noted, *answer.notes, *result.notes))


def _with_support(result: Result, constraints: Constraints, best: Best, run: Run) -> Result:
    shares, signs = None, None
    if best.model:
        support = _evidenced(best.model.support, constraints.problem, result.network)
        signs = {edge: sign for edge, (_, sign) in best.model.support.items()}
        count = _quick_count(constraints, best.outcome, run)
    else:
        from satgrn.consistent.uniform import consistent_shares

        assert best.objective.rule_prior is not None
        found = consistent_shares(constraints, best.outcome, best.objective.rule_prior, run)
        if found is None:
            note = "The search ended before the edges' support could be estimated, so it is given as 0."
            edges = edges_of(constraints, result.network, {})
            return replace(result, edges=edges, support_kind="none", notes=(note,))
        support, shares, count = dict(found.support), found.shares, found.consistent
    if len(support) > MOST_EDGES and result.network:
        rules = result.network.rules
        support = {
            (s, t): chance
            for (s, t), chance in support.items()
            if chance >= FAINT or s in rules[t].regulators
        }
    edges = edges_of(constraints, result.network, support, shares, signs)
    return replace(
        result, edges=edges, consistent=count, support_kind="estimate" if shares is None else "exact"
    )


def _evidenced(support: Support, problem: Problem, network: Network | None) -> dict[tuple[int, int], float]:
    """A gene that never changes is no evidence for an edge, so its edges need the prior or the network."""
    data = problem.data
    states = np.vstack([data.states(series) for series in data.series])
    varies = ((states == 0).any(axis=0) & (states == 1).any(axis=0)).tolist()
    edges = () if all(varies) else (*problem.prior.edges, *(network.edges if network else ()))
    vouched = {(data.positions[source], data.positions[target]) for source, target, *_ in edges}
    return {
        (s, t): chance
        for (s, t), (chance, _) in support.items()
        if (varies[s] and varies[t]) or (s, t) in vouched
    }


def _quick_count(constraints: Constraints, outcome: Outcome, run: Run) -> Count | None:
    if not constraints.independent or sum(s.regulator_sets for s in constraints.spaces) > MOST_SETS_TO_COUNT:
        return None
    run = replace(run, solver="auto", progress=None)
    fit = outcome if outcome.scan and outcome.finished else optimise(constraints, FEWEST, run, keep_ties=True)
    with suppress(StoppedError):
        whole = ConsistentSet(constraints, fit, run)
        if fit.finished and all(isinstance(part, GeneComponent) for part in whole.product.parts):
            return Count(whole.product.count(), "exact", whole.fewest)
    return None
