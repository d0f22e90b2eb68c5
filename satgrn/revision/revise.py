"""The public question: which rules of a model must change, and how."""

from contextlib import suppress
from dataclasses import replace
from typing import Unpack

from satgrn.constraints.base import Case
from satgrn.constraints.system import Constraints
from satgrn.diagnosis.explanation import explain
from satgrn.distribution import edges_of
from satgrn.errors import InputError, StoppedError
from satgrn.inference.solve import dynamics_of, named_states, solve_within
from satgrn.io.gene_lists import Names
from satgrn.io.given import as_changing
from satgrn.io.models.rules import WIDEST_TABLE
from satgrn.model import Edge, Network
from satgrn.model.sketch import NOT_ONE_MODEL
from satgrn.plan import Plan
from satgrn.problem import Problem
from satgrn.result import Convergence, Result, Revision, Source
from satgrn.revision.belief import Belief
from satgrn.revision.changes import alternatives_of, as_restated, changes_of
from satgrn.revision.distribution import RevisionDistribution
from satgrn.revision.likeliest import likeliest
from satgrn.revision.revising import Revising
from satgrn.revision.smallest import smallest
from satgrn.runtime.budget import Revise
from satgrn.runtime.process import job
from satgrn.runtime.run import Run, Settings
from satgrn.search.objective import Outcome
from satgrn.search.statements import fitted_states
from satgrn.text import option

LEAST_TO_DESCRIBE = 1
"""Seconds for saying what each change does, however late the revision is."""
LEAST_SECONDS = 0.1
"""For the genes without a rule, so that a late revision still has rules for them."""


@job
def revise(problem: Problem, keep: Names | None = None, **settings: Unpack[Settings]) -> Revision:
    """Find the smallest change to `problem.model` that the data demand.

    All rules may change but those in `keep`, or else just those in `problem.change`.
    """
    if not (model := problem.model):
        raise InputError(f"There is no model to revise. Give one with {option('model')}.")
    if model.networks:
        raise InputError(NOT_ONE_MODEL)
    if keep is not None and problem.change is not None:
        raise InputError(f"Give {option('keep')} or {option('change')}, not both.")
    if problem.change is None:
        kept = set(as_changing(keep, model, "keep") or ())
        problem = replace(
            problem, change=tuple(problem.genes[g] for g in model.rules if problem.genes[g] not in kept)
        )
    if not problem.can_contradict:
        raise InputError(f"There is nothing to revise the model against. Give series, or {option('states')}.")
    run = Run.of(**settings)
    plain = replace(problem, prefer=())
    found = _revised(plain, run.share(Revise.PLAIN) if problem.prefer else run)
    met = {}
    for at, name in enumerate(problem.prefer if found.network else ()):
        stricter = replace(
            plain, require=(*plain.require, "single-attractor" if name == "coherent" else name)
        )
        other = _revised(stricter, run.share(1 / (len(problem.prefer) - at)), explained=False)
        met[str(name)] = other.network is not None and len(other.missed) <= len(found.missed)
        if met[str(name)]:
            plain = stricter
            found = other
    unused = Plan.of(problem, "revision").unused(run)
    return replace(found, preferences=met, notes=(*unused, *found.notes))


def _revised(problem: Problem, run: Run, explained: bool = True) -> Revision:
    constraints = Revising.widened(problem)
    plan = Plan.of(constraints.problem, "revision")
    noisy = plan.revision != "smallest"
    share = run.share(Revise.BEFORE_NEW_GENES if constraints.new and noisy else Revise.SEARCH)
    belief = likeliest(constraints, plan, share) if noisy else smallest(constraints, share)
    if (outcome := belief.outcome).infeasible and explained:
        narrow = [
            problem.genes[g] for g, rule in constraints.old.items() if len(rule.regulators) < WIDEST_TABLE
        ]
        reason = explain(Constraints.of(replace(constraints.problem, change=tuple(narrow))), run)
        return Revision("infeasible", problem.genes, outcome.solver, **reason._asdict())
    if outcome.network is None:
        return Revision("stopped", problem.genes, outcome.solver, notes=belief.notes)
    inferred = (
        _new_rules(constraints, outcome.network, run.share(Revise.NEW_RULES)) if constraints.new else None
    )
    if inferred and inferred.network and noisy:
        named = inferred.states
        states = dict(zip(named.names, named.values, strict=True)) if named else {}
        outcome = replace(
            outcome, network=inferred.network, missed=inferred.missed, states=states, proved=False
        )
    assert outcome.network and belief.draws
    network = as_restated(constraints, outcome.network)
    fitted = belief.fitted
    convergence = belief.draws.convergence(fitted.convergence) if fitted and fitted.convergence else None
    # Only chains over all the genes draw rules for the new ones. Otherwise those are fitted apart.
    apart = None if fitted and plan.revision != "measured" else inferred
    checked = (
        constraints
        if outcome.states.keys() >= constraints.observations.keys()
        else constraints.without_samples()
    )
    case = Case(
        network,
        checked.problem,
        Run(time_limit=max(LEAST_TO_DESCRIBE, run.remaining), stop=run.stop),
        states=outcome.states,
    )
    missed = checked.verified(network, outcome.states)
    before = _as_given(checked, case)
    return Revision(
        "optimal" if outcome.proved else "feasible",
        problem.genes,
        outcome.solver,
        network,
        missed,
        _edges(constraints, belief, network, apart),
        cost=None if noisy else outcome.cost,
        bound=None if noisy else outcome.bound,
        noise=belief.rate,
        update=fitted.update if fitted else "sync",
        lag=fitted.lag if fitted else 1,
        notes=(*belief.notes, *_unconverged(belief, convergence)),
        unexplained=(
            *(problem.genes[gene] for gene in belief.unexplained),
            *(inferred.unexplained if inferred else ()),
        ),
        convergence=convergence,
        cut_short=bool(fitted and fitted.cut_short),
        given=frozenset(
            edge[:2]
            for edge in constraints.model.network().edges
            if problem.data.positions[edge.target] in constraints.model.rules
        ),
        states=named_states(problem, outcome.states),
        dynamics=dynamics_of(problem, outcome, fitted.update if fitted else "sync"),
        model=problem.model,
        source=apart.source if apart else _source(checked, belief, convergence, network, run),
        changed=tuple(changes_of(checked, belief, case)),
        added={problem.genes[gene]: network.rule_text(gene) for gene in constraints.new},
        alternatives=tuple(alternatives_of(constraints, belief)),
        suspects={
            problem.genes[g]: p
            for g, p in belief.draws.blame.items()
            if network.rules[g] == constraints.old[g]
        },
        mismatches_before=len(before.missed) if before.network and before.proved else None,
        needed=max(belief.needed, int(before.infeasible)),
    )


def _new_rules(constraints: Revising, network: Network, run: Run) -> Result:
    """The genes without a rule are inferred as in `solve`, with the revised rules kept."""
    rules = {gene: network.rules[gene] for gene in constraints.model.rules}
    freed = tuple(
        name
        for name in constraints.problem.change or ()
        if constraints.problem.data.positions[name] not in rules
    )
    problem = replace(
        constraints.problem, model=replace(constraints.model, rules=rules, written={}), change=freed
    )
    limit = run.time_limit and run.elapsed + max(run.remaining, LEAST_SECONDS)
    return solve_within(Plan.of(problem), replace(run, time_limit=limit, solver="auto"))


def _edges(constraints: Revising, belief: Belief, network: Network, apart: Result | None) -> tuple[Edge, ...]:
    """Return the edges of the draws. Those into the new genes come from `apart`, if that is given."""
    assert belief.draws
    support = belief.draws.edge_support(network)
    edges = edges_of(constraints, network, support.chances, signs=support.signs, errors=support.errors)
    if not apart:
        return edges
    at = constraints.problem.data.positions
    rules = constraints.model.rules
    own = {edge[:2] for edge in network.edges}
    found = {edge[:2]: edge for edge in edges if at[edge.target] in rules or edge[:2] in own}
    for edge in apart.edges:
        if at[edge.target] not in rules:
            sign = found[edge[:2]].sign if edge[:2] in own else edge.sign
            found[edge[:2]] = Edge(edge.source, edge.target, sign, edge.support, error=edge.error or 0.0)
    return tuple(sorted(found.values(), key=lambda edge: (at[edge.target], at[edge.source])))


def _unconverged(belief: Belief, convergence: Convergence | None) -> tuple[str, ...]:
    """Return a note if the chains agree on the edges, so that they have made none, but not on the changes."""
    of_edges = belief.fitted and belief.fitted.convergence
    if not (convergence and of_edges) or convergence.converged or not of_edges.converged:
        return ()
    return ("The chains have not converged on which rules change. The probabilities are widened for that.",)


def _source(
    constraints: Revising, belief: Belief, convergence: Convergence | None, network: Network, run: Run
) -> Source:
    """Keep the draws for the questions that follow. Their problem has the revised rules as its model."""
    distribution = RevisionDistribution(constraints, belief, convergence)
    model = replace(constraints.model, rules=dict(enumerate(network.rules)), written={}, regulations={})
    return Source(replace(constraints.problem, model=model, change=None), run.seed, distribution)


def _as_given(constraints: Revising, case: Case) -> Outcome:
    """Return the model as it was given, with its fewest mismatches."""
    network = case.network.replacing(constraints.old)
    if network == case.network:
        return Outcome(True, "kernel", network, case.missed)
    run = case.run.share(Revise.AS_GIVEN if constraints.statements else Revise.AS_GIVEN_ON_SERIES)
    with suppress(StoppedError):
        return fitted_states(constraints, network, run)
    return Outcome(False, "kernel")
