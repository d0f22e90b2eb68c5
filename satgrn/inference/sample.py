"""Random networks: consistent ones, or the posterior's own."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import cycle, islice, zip_longest
from typing import Unpack

from satgrn.consistent.consistent_set import ConsistentSet
from satgrn.consistent.sampling import Sample, sample_of
from satgrn.constraints.base import Case
from satgrn.constraints.system import Constraints
from satgrn.errors import LimitError, StoppedError, check_range
from satgrn.inference.distribution import Networks, consistent_set
from satgrn.model import Network, States
from satgrn.problem import Problem
from satgrn.result import Fit, Result, Revision, problem_of, run_for
from satgrn.runtime.budget import Deciding
from satgrn.runtime.process import job
from satgrn.runtime.run import Run, Settings
from satgrn.search.statements import best_case
from satgrn.text import counted, option

MOST_RULES = 20_000_000


@job
def sample(
    problem: Problem | Result, n: int, *, plausible: bool = False, **settings: Unpack[Settings]
) -> Sample:
    """Draw `n` consistent networks, or the `plausible` ones that support and predictions rest on."""
    check_range("n", n, 1)
    most = MOST_RULES // len(problem_of(problem).genes)
    if n > most:
        raise LimitError(f"{option('n')} is at most {most:,} here. Use several seeds for more.")
    run = run_for(problem, settings)
    if plausible:
        networks = Networks.of(problem, "draws")
        if networks.plan.model != "consistent" or isinstance(problem, Revision):
            return _plausible(networks, n, run)
    consistent, notes = consistent_set(problem_of(problem), run)
    drawn = sample_of(consistent, n, run) if isinstance(consistent, ConsistentSet) else consistent.sample(n)
    return replace(drawn, notes=notes + drawn.notes)


def _plausible(networks: Networks, n: int, run: Run) -> Sample:
    """Take the posterior's draws, and count their mismatches."""
    drawn = networks.draw(n, run.share(Deciding.DRAWS))
    constraints = networks.distribution.constraints
    fits: list[Fit] = []
    with suppress(StoppedError), run.estimating() as estimate:
        for network, states in zip_longest(drawn.networks, drawn.states):
            # The first is counted even in a run that was stopped, so that there is an answer.
            fits.append(_fit(constraints, network, states, estimate.for_proof() if fits else Run()))
            run.report("Counting mismatches", len(fits), len(drawn.networks))
    if not fits:
        raise StoppedError(f"No draw was checked in time. Raise {option('time_limit')}.")
    notes = drawn.notes
    if networks.plan.rests_are_levels:
        notes += ("The mismatches leave out the steady samples, which are read as levels.",)
    stopped = len(fits) < len(drawn.networks)
    if not stopped:
        fits = list(islice(cycle(fits), n))
    if drawn.convergence and drawn.convergence.draws < len(fits):
        notes += (f"The posterior has {counted(drawn.convergence.draws, 'draw')}, so these repeat them.",)
    return Sample(tuple(fits), False, notes, cut_short=drawn.cut_short or stopped)


def _fit(constraints: Constraints, network: Network, states: Mapping[str, States] | None, run: Run) -> Fit:
    run.check()
    case = Case(network, constraints.problem, run, states=states or {})
    if constraints.statements and not states:
        case = best_case(constraints, network, run) or case
    return Fit(network, len(case.missed), case.states)
