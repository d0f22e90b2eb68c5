"""Picks the distribution over networks, and explains where it is empty or a constraint is costly."""

from satgrn.consistent.consistent_set import ConsistentSet
from satgrn.consistent.known_set import KnownSet, fitting_set
from satgrn.consistent.uniform import Uniform
from satgrn.constraints.system import Constraints
from satgrn.diagnosis.explanation import explaining
from satgrn.diagnosis.impact import impact_notes
from satgrn.distribution import Draws, NetworkDistribution
from satgrn.posterior.distribution import Posterior
from satgrn.posterior.model_selection import is_graded
from satgrn.posterior.states import StatePosterior
from satgrn.problem import Problem
from satgrn.runtime.run import Run
from satgrn.search.statements import can_walk


def distribution_of(constraints: Constraints) -> NetworkDistribution:
    """Its constraints lack the steady samples' statements if its model reads those samples as levels."""
    problem = constraints.problem
    if problem.noise == 0:
        return Uniform(constraints)
    if reads_levels(problem):
        return Posterior(constraints.without_samples())
    return StatePosterior(constraints) if can_walk(constraints) else Posterior(constraints)


def reads_levels(problem: Problem) -> bool:
    """Whether there are steady samples, and the posterior takes them as levels."""
    return problem.data.has_steady and not problem.implies_sync and is_graded(problem.data, problem.update)


def consistent_set(
    problem: Problem, run: Run, few: bool = False
) -> tuple[ConsistentSet | KnownSet, tuple[str, ...]]:
    """The set, and notes on it. Raises InfeasibleError, with the reason, if it is empty."""
    with explaining(constraints := Constraints.of(problem), run):
        consistent = fitting_set(constraints, run, few)
    if isinstance(consistent, KnownSet):
        return consistent, consistent.notes
    return consistent, impact_notes(constraints, consistent.best, run)


def draw_networks(constraints: Constraints, count: int, run: Run) -> Draws:
    with explaining(constraints, run):
        draws = distribution_of(constraints).draw(count, run)
    impact = impact_notes(constraints, None, run) if draws.rates is None and len(constraints.counted) else ()
    return draws._replace(notes=impact + draws.notes)
