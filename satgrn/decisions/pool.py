"""The networks that a decision is taken over."""

import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from random import Random
from typing import NamedTuple, TypeVar

import numpy as np

from satgrn.constraints.system import Constraints
from satgrn.decisions.basis import Basis
from satgrn.distribution import Draws
from satgrn.ensemble import LANES, LONGEST_CYCLE, Ensemble
from satgrn.errors import LimitError, StoppedError, check_range
from satgrn.inference.distribution import Networks
from satgrn.model import MISSING, Dynamics, Network, States
from satgrn.problem import Problem
from satgrn.result import Result, problem_of
from satgrn.runtime.budget import Deciding
from satgrn.runtime.run import Run
from satgrn.search.statements import best_case
from satgrn.text import option
from satgrn.walks import Walks

MAX_GENES = 2000
DRAWS, FEWEST_DRAWS = 2000, 200
CHECKED_DRAWS = 400
"""Where a draw is slow: its attractors must be checked, or its steps chosen."""
FEWEST_WALKS = 2000
FOLLOWED_WORDS = 40_000_000
"""Words of experiments x networks x genes. Past that, fewer are followed. Slow networks count for more."""
FEWEST_FOLLOWED = 64
"""The share of so many networks has a standard error of at most 0.06."""
LAST_RESORT, SHRINKING = 8, 8
USUAL_RULES, MOST_RULES = 200_000, 2_000_000
"""Networks x genes: by default, and at most."""

Answer = TypeVar("Answer")

UNSETTLED = (
    f"Some networks had not settled after {2 * LONGEST_CYCLE:,} updates. "
    f"Their last {LONGEST_CYCLE:,} states stand in for the attractor."
)


def check_genes(genes: int) -> None:
    if genes > MAX_GENES:
        raise LimitError(
            f"This takes at most {MAX_GENES:,} genes. "
            f"Keep fewer with {option('genes')} or {option('top_variable')}."
        )


class Pool(NamedTuple):
    """The networks, shuffled so that any stretch of them is a fair sample. `drawn` is in the same order."""

    ensemble: Ensemble
    basis: Basis
    drawn: Draws

    def afforded(self, experiments: int, proving: bool = True) -> int:
        """Return how many networks to follow under so many experiments. For `proving`, a whole set is."""
        ensemble = self.ensemble
        if proving and self.basis.exact:
            return len(ensemble)
        if experiments < LANES or len(ensemble) <= FEWEST_FOLLOWED:
            return len(ensemble)
        words = (experiments // LANES + 1) * len(ensemble.genes)
        return min(len(ensemble), max(FEWEST_FOLLOWED, int(FOLLOWED_WORDS / ensemble.slowness) // words))


def gather(given: Problem | Result, draws: int | None, run: Run, starts: Sequence[str | None] = ()) -> Pool:
    drawn = drawn_networks(given, draws, run, starts, for_fates=True)
    return pool_of(drawn, problem_of(given).stated_dynamics, run.seed)


def drawn_networks(
    given: Problem | Result, draws: int | None, run: Run, starts: Sequence[str | None], for_fates: bool
) -> Draws:
    """Each gets its own full states, if the `starts` have empty cells, or if they serve `for_fates`."""
    problem = problem_of(given)
    genes = len(problem.genes)
    check_genes(genes)
    networks = Networks.of(given, "dynamics")
    constraints = networks.constraints
    if draws is None:
        usual = (
            CHECKED_DRAWS if constraints.lazy or constraints.statements or problem.steps != (1, 1) else DRAWS
        )
        draws = max(FEWEST_DRAWS, min(usual, USUAL_RULES // genes))
    check_range("draws", draws, 1, MOST_RULES // genes)
    drawn = networks.draw(draws, run.share(Deciding.BEFORE_STATES) if constraints.statements else run)
    unfilled = any(
        start in constraints.observations and MISSING in problem.observed[start] for start in starts
    )
    if drawn.rates is None and constraints.statements and (unfilled or (for_fates and problem.statements)):
        drawn = _with_states(constraints, drawn, run)
    return drawn


def fillings_of(drawn: Draws, problem: Problem, start: str | None) -> States | None:
    """Return network x gene: how it fills the empty cells of this state in the statements, or MISSING."""
    states = drawn.states
    if start is None or not states or not all(start in own for own in states):
        return None
    empty = problem.observed[start] == MISSING
    return np.where(empty, [own[start] for own in states], MISSING).astype(np.int8) if empty.any() else None


def _with_states(constraints: Constraints, drawn: Draws, run: Run) -> Draws:
    """Give each network its full states. If time runs out first, only a random part of them is kept."""
    found: dict[Network, Mapping[str, States]] = {}
    for network, states in zip(drawn.networks, drawn.states, strict=False):
        if states:
            found.setdefault(network, states)
    lacking = [network for network in dict.fromkeys(drawn.networks) if network not in found]
    Random(run.seed).shuffle(lacking)
    try:
        for network in lacking:
            case = best_case(constraints, network, run)
            found[network] = case.states if case else {}
    except StoppedError:
        drawn = drawn._replace(cut_short=drawn.cut_short or any(found.values()))
    if not (networks := [network for network in drawn.networks if found.get(network)]):
        return drawn._replace(states=())
    exact = drawn.exact and len(networks) == len(drawn.networks)
    return drawn._replace(networks=networks, exact=exact, states=[found[network] for network in networks])


def pool_of(drawn: Draws, dynamics: Dynamics | None, seed: int) -> Pool:
    """Without `dynamics`, under those that were fitted. Few networks take several random walks each."""
    count, walking = len(drawn.networks), dynamics not in (None, "sync")
    order = list(range(count)) * (max(1, FEWEST_WALKS // count) if walking else 1)
    Random(seed).shuffle(order)
    networks = [drawn.networks[at] for at in order]
    basis = Basis.of(drawn)._replace(
        exact=drawn.exact and not walking, dynamics=dynamics or "sync", stated=walking
    )
    worth = min(count, drawn.convergence.effective_draws) if drawn.convergence else math.inf
    states = [drawn.states[at] for at in order] if drawn.states else ()
    rates = None if drawn.rates is None else drawn.rates[order]
    if walking:
        ensemble: Ensemble = Walks(networks, worth, seed, permissive=dynamics == "permissive")
    elif dynamics or rates is None:
        ensemble = Ensemble(networks, worth)
    else:
        ensemble = Walks(networks, worth, seed, rates)
        basis = basis._replace(dynamics="async", fitted=True)
    return Pool(ensemble, basis, drawn._replace(networks=networks, states=states, rates=rates))


def in_time(
    ensemble: Ensemble, count: int, follow: Callable[[slice, Run], Answer], run: Run
) -> tuple[Answer, int]:
    """Follow the first `count` networks or, in a run that is stopped, fewer. They are then worth less."""
    while True:
        if count < len(ensemble):
            ensemble.worth = min(ensemble.worth, count)
        if count <= LAST_RESORT:
            return follow(slice(count), Run(time_limit=None)), count
        with suppress(StoppedError), run.estimating(Deciding.FOLLOWING) as estimate:
            return follow(slice(count), estimate), count
        count = max(LAST_RESORT, count // SHRINKING)


def fewer_note(count: int) -> str:
    return f"There was time to follow only {count} networks to their ends. Raise {option('time_limit')}."
