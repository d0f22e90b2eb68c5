"""The networks that a decision is taken over."""

from random import Random
from typing import Literal, NamedTuple

from satgrn.constraints.system import Constraints
from satgrn.decisions.ensemble import LONGEST_CYCLE, Ensemble
from satgrn.diagnosis.explanation import explanation_text
from satgrn.diagnosis.impact import impact_notes
from satgrn.errors import InfeasibleError, InputError, LimitError
from satgrn.inference.opening import consistent_set
from satgrn.inference.posterior import plausible_networks
from satgrn.inference.sample import sample_of
from satgrn.model import Network
from satgrn.problem import Problem
from satgrn.runtime.run import Run
from satgrn.search.objective import ANY
from satgrn.search.optimise import optimise

MAX_GENES = 2000
MOST_LISTED = 20_000
DRAWS, FEWEST_DRAWS, FEWEST_KEPT = 2000, 200, 30
CHECKED_DRAWS = 400
"""Where a draw is slow: its attractors must be checked, or its steps chosen."""
USUAL_RULES, MOST_RULES = 200_000, 2_000_000
"""Networks x genes: by default, and at most."""

TOO_FEW = "Too few plausible draws met the constraints, so this is over the consistent networks instead."
UNSETTLED = (
    f"Some networks had not settled after {2 * LONGEST_CYCLE:,} updates. "
    f"Their last {LONGEST_CYCLE:,} states stand in for the attractor."
)


class Basis(NamedTuple):
    """If `exact`, these `networks` are all the consistent ones. Otherwise they are draws."""

    over: Literal["plausible", "consistent"]
    networks: int
    exact: bool


class Pool(NamedTuple):
    ensemble: Ensemble
    basis: Basis
    notes: tuple[str, ...]


def check_range(option: str, value: int, low: int, high: int) -> None:
    if not low <= value <= high:
        raise InputError(f"{option} must lie between {low:,} and {high:,}, not {value}.")


def gather(problem: Problem, draws: int | None, run: Run) -> Pool:
    """Posterior draws or, with --noise 0 or --steps, the consistent networks: all of them if they are few."""
    genes = len(problem.genes)
    if genes > MAX_GENES:
        raise LimitError(
            f"This takes at most {MAX_GENES:,} genes. Keep fewer with --genes or --top-variable."
        )
    constraints = Constraints.of(problem)
    if draws is None:
        usual = CHECKED_DRAWS if constraints.demand or problem.steps != (1, 1) else DRAWS
        draws = max(FEWEST_DRAWS, min(usual, USUAL_RULES // genes))
    check_range("--draws", draws, 1, MOST_RULES // genes)
    if problem.noise == 0 or problem.steps != (1, 1):
        return _consistent(problem, draws, (), run)
    # Refusing draws is a slow way to learn that none can pass.
    refusing = constraints.demand or problem.max_mismatches is not None
    if refusing and optimise(constraints, ANY, run.share(0.15)).infeasible:
        raise InfeasibleError(explanation_text(constraints, run))
    networks = plausible_networks(problem, draws, run)
    if len(networks) < min(draws, FEWEST_KEPT):
        return _consistent(problem, draws, (TOO_FEW,), run)
    notes = impact_notes(constraints, None, run)
    if len(networks) < draws:
        notes += (f"Only {len(networks):,} draws met the constraints, so the figures are rougher.",)
    return _pool(networks, Basis("plausible", len(networks), False), notes, run)


def _consistent(problem: Problem, draws: int, reasons: tuple[str, ...], run: Run) -> Pool:
    whole, notes = consistent_set(problem, run)
    notes += reasons
    most = max(draws, min(MOST_LISTED, MOST_RULES // len(problem.genes)))
    if whole.extend(draws + 1, run.share(0.3)) and whole.product.count() <= most:
        networks = [whole.fit(*each).network for each in whole.product.stream()]
        return _pool(networks, Basis("consistent", len(networks), True), notes, run)
    drawn = sample_of(whole, draws, run)
    networks = [fit.network for fit in drawn.fits]
    return _pool(networks, Basis("consistent", draws, False), notes + drawn.notes, run)


def _pool(networks: list[Network], basis: Basis, notes: tuple[str, ...], run: Run) -> Pool:
    """Shuffled, so that any stretch of the networks is a fair sample of them."""
    Random(run.seed).shuffle(networks)
    return Pool(Ensemble(networks), basis, notes)
