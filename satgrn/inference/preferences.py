"""Preferences: properties that are met if that costs no mismatch or, under a noise model, little."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import compress, islice

from satgrn.consistent.consistent_set import ConsistentSet
from satgrn.constraints.attractors import AttractorProperty
from satgrn.constraints.base import Case
from satgrn.constraints.counterexamples import Demand
from satgrn.constraints.system import Constraints, parse
from satgrn.distribution import Mode
from satgrn.dynamics.basins import MAX_TABULATED, coherency, successors
from satgrn.errors import StoppedError
from satgrn.model import Network
from satgrn.posterior.widening import WideningCosts
from satgrn.runtime.budget import Solve
from satgrn.runtime.run import Run
from satgrn.search.objective import FEWEST, Objective, Outcome
from satgrn.search.optimise import optimise
from satgrn.search.statements import best_case

MOST_CANDIDATES = 3000
MOST_STATES = 1 << 24


@dataclass
class _Progress:
    """`proved` says whether every preference is proved to be met or to be out of reach."""

    constraints: Constraints
    outcome: Outcome
    dearest: float
    met: dict[str, bool] = field(default_factory=dict)
    proved: bool = True
    notes: tuple[str, ...] = ()


def preferred(constraints: Constraints, mode: Mode, run: Run) -> tuple[Outcome, dict[str, bool]]:
    """The answer, and which preferences it meets. `mode` is the answer without preferences."""
    names, objective, plain = constraints.problem.prefer, mode.objective, mode.outcome
    if mode.margin is None:
        constraints = constraints.but(max_mismatches=len(plain.missed))
    dearest = math.inf if mode.margin is None else plain.cost + mode.margin
    state = _Progress(constraints, plain, dearest, proved=plain.proved)
    for at, name in enumerate(names):
        share = run.share(1 / (len(names) - at))
        stricter = _requiring(state.constraints, name)
        outcome = state.outcome
        if not _meets(stricter, outcome, share):
            search = share.share(Solve.ONE_ATTRACTOR) if name == "coherent" else share
            outcome = optimise(stricter, _under(objective, stricter), search)
        if outcome.cost > dearest:
            outcome = Outcome(outcome.bound > dearest, outcome.solver)
        state.met[str(name)] = outcome.network is not None
        if outcome.network:
            state.constraints, state.outcome = stricter, outcome
        elif name == "coherent":
            _most_coherent(state, objective, names[at + 1 :], run)
            break
        elif not outcome.proved:
            state.proved = False
            state.notes += (f"Time ran out before it was known whether {name} can be met.",)
    answer = state.outcome
    return replace(answer, proved=answer.proved and state.proved, notes=answer.notes + state.notes), state.met


def _requiring(constraints: Constraints, name: object) -> Constraints:
    """Coherency is 1 exactly when there is one attractor, since flips connect all states."""
    one_attractor = AttractorProperty("coherent", Demand(single=True))
    return constraints.requiring(one_attractor if name == "coherent" else parse(name, constraints.problem))


def _under(objective: Objective, constraints: Constraints) -> Objective:
    """Give a posterior's costs the rows that a preference fixes, since they were made without those."""
    if isinstance(objective.surrogate, WideningCosts) and len(constraints.fixed_rows.inputs):
        return replace(objective, surrogate=objective.surrogate.with_rows(constraints.fixed_rows))
    return objective


def _meets(constraints: Constraints, outcome: Outcome, run: Run) -> bool:
    """In the full states that it has, if those are all that are needed."""
    with suppress(StoppedError):
        if outcome.network and constraints.observations.keys() == outcome.states.keys():
            return constraints.admits(Case(outcome.network, constraints.problem, run, states=outcome.states))
    return False


def _case(constraints: Constraints, network: Network) -> Case:
    """Of a network that is known to be valid."""
    run = Run(time_limit=None)
    found = best_case(constraints, network, run) if constraints.statements else None
    return found or Case(network, constraints.problem, run)


def _most_coherent(state: _Progress, objective: Objective, later: Sequence[object], run: Run) -> None:
    """Rank the candidates by coherency, then by the later preferences, then by cost."""
    constraints, genes = state.constraints, len(state.constraints.spaces)
    assert state.outcome.network is not None
    networks, complete = [state.outcome.network], False
    if genes <= MAX_TABULATED:
        fitting = replace(
            constraints.problem, update="auto", lag=None, max_mismatches=len(state.outcome.missed)
        )
        complete = _list(
            replace(constraints, problem=fitting),
            networks,
            min(MOST_CANDIDATES, MOST_STATES >> genes),
            run.share(Solve.COHERENT),
        )
    if state.dearest < math.inf:
        costs = (objective.cost(each.rules, _case(constraints, each).missed) for each in networks)
        networks, complete = list(compress(networks, (cost <= state.dearest for cost in costs))), False
    scores = [coherency(successors(network)) if genes <= MAX_TABULATED else 0 for network in networks]
    networks = [network for network, score in zip(networks, scores, strict=True) if score == max(scores)]
    for name in later:
        stricter = _requiring(constraints, name)
        outcomes = (Outcome(False, "", each, states=_case(constraints, each).states) for each in networks)
        meeting = [each.network for each in outcomes if each.network and _meets(stricter, each, run)]
        state.met[str(name)], networks = bool(meeting), meeting or networks
    cases = [_case(constraints, network) for network in networks]
    cost, at = min((objective.cost(case.network.rules, case.missed), at) for at, case in enumerate(cases))
    state.proved &= complete and not run.expired()
    bound = cost if state.proved else min(cost, state.outcome.bound)
    state.outcome = replace(
        state.outcome,
        network=networks[at],
        missed=cases[at].missed,
        states=cases[at].states,
        cost=cost,
        bound=bound,
    )
    among = "all candidates" if complete else f"the {len(scores):,} candidates examined"
    figure = f"Coherency {max(scores):.3f} is the highest of {among}."
    state.notes += (
        figure if genes <= MAX_TABULATED else f"Coherency below 1 is ranked up to {MAX_TABULATED} genes.",
    )


def _list(constraints: Constraints, networks: list[Network], most: int, run: Run) -> bool:
    """Add up to `most` candidates, and say whether those were all."""
    best = optimise(constraints, FEWEST, run, start=networks[0])
    if not best.proved:
        return False
    consistent = ConsistentSet(constraints, best, run)
    try:
        networks.extend(fit.network for fit in islice(consistent.fits(), most + 1))
    except StoppedError:
        return False
    return len(networks) <= most + 1
