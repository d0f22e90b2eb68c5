"""The first step of count, enumerate and sample: the fewest mismatches, proved."""

from satgrn.candidates.space import check_search_size
from satgrn.consistent.whole import Whole
from satgrn.errors import InfeasibleError, StoppedError
from satgrn.inference.constraints import Constraints
from satgrn.inference.explanation import explanation_text
from satgrn.inference.goal import FEWEST
from satgrn.inference.optimise import optimise
from satgrn.inference.rise import rise_notes
from satgrn.model import Problem
from satgrn.runtime.run import Run


def consistent_set(problem: Problem, run: Run) -> tuple[Whole, tuple[str, ...]]:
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
    return Whole(constraints, best, run), rise_notes(constraints, best, run)
