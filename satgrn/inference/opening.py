"""The first step of count, enumerate and sample: the fewest mismatches, proved."""

from satgrn.candidates.space import check_search_size
from satgrn.consistent.consistent_set import ConsistentSet
from satgrn.constraints.system import Constraints
from satgrn.diagnosis.explanation import explanation_text
from satgrn.diagnosis.impact import impact_notes
from satgrn.errors import InfeasibleError, StoppedError
from satgrn.problem import Problem
from satgrn.runtime.run import Run
from satgrn.search.objective import FEWEST
from satgrn.search.optimise import optimise


def consistent_set(problem: Problem, run: Run) -> tuple[ConsistentSet, tuple[str, ...]]:
    """The set, and notes on it. Raises InfeasibleError, with the reason, if it is empty."""
    constraints = Constraints.of(problem)
    check_search_size(constraints.spaces)
    best = optimise(constraints, FEWEST, run, keep_ties=True)
    if best.infeasible:
        raise InfeasibleError(explanation_text(constraints, run))
    if not best.finished:
        found = f", between {best.bound} and {best.cost}," if best.network else ""
        raise StoppedError(
            " ".join([f"The search ended before the fewest mismatches{found} were proved.", *best.notes])
            + " Raise --time-limit, or use `satgrn solve` for the best network so far."
        )
    return ConsistentSet(constraints, best, run), impact_notes(constraints, best, run)
