"""The distribution behind an answer, with the reason where it is empty or a constraint is costly."""

from dataclasses import dataclass
from typing import cast

from satgrn.consistent.consistent_set import ConsistentSet
from satgrn.consistent.given_set import GivenSet
from satgrn.consistent.known_set import KnownSet, fitting_set
from satgrn.constraints.system import Constraints
from satgrn.diagnosis.explanation import explaining
from satgrn.diagnosis.impact import impact_notes, overruling_notes
from satgrn.distribution import Draws, NetworkDistribution
from satgrn.plan import Plan, Question
from satgrn.problem import Problem
from satgrn.result import Result, Revision, network_of, problem_of
from satgrn.runtime.run import Run
from satgrn.text import option


@dataclass(frozen=True)
class Networks:
    """The distribution that a question draws its networks from, and `notes` on where it came from."""

    plan: Plan
    constraints: Constraints
    distribution: NetworkDistribution
    notes: tuple[str, ...] = ()

    @classmethod
    def of(cls, given: Problem | Result, question: Question, rough: bool = False) -> "Networks":
        """Take the fit of a result if it has one, so that nothing is fitted again."""
        plan = Plan.of(problem_of(given), question)
        constraints = Constraints.of(plan.problem)
        if isinstance(given, Result):
            network_of(given)
            if given.source and given.source.distribution:
                kept = cast(NetworkDistribution, given.source.distribution)
                return cls(plan, constraints, kept, _stopped_fit_notes(given))
        return cls(plan, constraints, plan.distribution(constraints, rough))

    def draw(self, count: int, run: Run) -> Draws:
        """Draw about this many. Raises InfeasibleError, with the reason, if there is none."""
        if self.plan.model == "given":
            return self.distribution.draw(count, run)
        with explaining(self.constraints, run):
            draws = self.distribution.draw(count, run)
        stepwise = draws.rates is None and len(self.constraints.counted)
        impact = (
            impact_notes(self.constraints, None, run)
            if stepwise
            else overruling_notes(self.constraints, draws.missed)
        )
        return draws._replace(notes=(*self.plan.unused(run), *impact, *draws.notes, *self.notes))


def _stopped_fit_notes(result: Result) -> tuple[str, ...]:
    """More time for a question cannot mend the fit that it was handed."""
    if not result.cut_short:
        return ()
    call = "revise" if isinstance(result, Revision) else "solve"
    return (
        f"The chains are those of the result, so the {option('time_limit')} to raise is that of {call}. "
        f"Run {call} again, and ask the new result.",
    )


def consistent_set(
    problem: Problem, run: Run, few: bool = False
) -> tuple[ConsistentSet | KnownSet | GivenSet, tuple[str, ...]]:
    """The set, and notes on it. Raises InfeasibleError, with the reason, if it is empty."""
    if problem.given_networks:
        given = GivenSet(Constraints.of(problem), run)
        return given, given.notes
    with explaining(constraints := Constraints.of(problem), run):
        consistent = fitting_set(constraints, run, few)
    unused = Plan.of(problem, "consistent").unused(run)
    if isinstance(consistent, KnownSet):
        return consistent, unused + consistent.notes
    return consistent, unused + impact_notes(constraints, consistent.best, run)
