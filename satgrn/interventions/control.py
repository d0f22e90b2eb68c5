"""Which genes to hold, so that a network ends in a phenotype."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple, Unpack

import numpy as np

from satgrn.decisions.basis import Basis
from satgrn.decisions.starts import kept_genes, perturbed_genes, resolve_start
from satgrn.decisions.targets import target_of, target_text
from satgrn.dynamics.goal import Goal
from satgrn.dynamics.subcubes import Subcube
from satgrn.errors import InputError, StoppedError, check_range
from satgrn.interventions.judge import held_of
from satgrn.interventions.networks import given_networks
from satgrn.interventions.search import Search, TooManySetsError
from satgrn.interventions.switches import Switches
from satgrn.io.gene_lists import Names
from satgrn.model import MISSING, Dynamics, Network, state_text
from satgrn.model.states import PerturbationLike, StateLike, values_text
from satgrn.model.tabular import Records, Tabular
from satgrn.problem import Problem
from satgrn.result import Result, problem_of, run_for
from satgrn.runtime.budget import Deciding
from satgrn.runtime.process import job
from satgrn.runtime.run import Run, Settings
from satgrn.text import counted, option

USUAL_SIZE = 3
USUAL_SHARE = 0.9
NOTHING_TO_HOLD = (
    "No gene is left to hold, since the target's own genes may not be. Name only the phenotype's markers."
)


class Intervention(NamedTuple):
    """It works in this `share` of the networks. That is `proved`, or else an estimate from draws."""

    perturbation: Mapping[str, int]
    share: float
    proved: bool


@dataclass(frozen=True)
class Interventions(Tabular):
    """Smallest first. They are `complete` if it is proved that there is no other of up to `max_size` genes.

    All sets of up to `searched_size` genes were tried. That is -1 if not even the empty one was.
    """

    genes: tuple[str, ...]
    target: str
    avoid: bool
    start: str | None
    dynamics: Dynamics
    interventions: tuple[Intervention, ...]
    max_size: int
    searched_size: int
    complete: bool
    basis: Basis
    notes: tuple[str, ...]

    @property
    def verdict(self) -> str:
        """Say how many were found, and whether those are all."""
        count = len(self.interventions)
        if count and not self.interventions[0].perturbation:
            return "Nothing needs to be held."
        within = f"of up to {counted(self.max_size, 'gene')}"
        if self.searched_size < self.max_size:
            done = f"all those of up to {counted(self.searched_size, 'gene')}"
            covered = f"The list has {done}" if self.searched_size > 0 else "No size was finished"
            return f"The search was stopped after {counted(count, 'intervention')}. {covered}."
        proof = "That is proved." if self.complete else "That rests on drawn networks."
        if not count:
            return f"There is no intervention {within}. {proof}"
        return f"{counted(count, 'minimal intervention')} {within}, and no other. {proof}"

    def _records(self) -> Records:
        return Intervention._fields, (
            (values_text(each.perturbation, self.genes), *each[1:]) for each in self.interventions
        )

    def _caption(self) -> str:
        way = "keep out of" if self.avoid else "end in"
        return (
            f"To {way} {target_text(self.genes, self.target)}, under {self.dynamics} dynamics. {self.verdict}"
        )


@job
def control(
    problem: Problem | Result | Network,
    target: StateLike,
    start: StateLike | None = None,
    perturbation: PerturbationLike = None,
    *,
    max_size: int = USUAL_SIZE,
    keep: Names | None = None,
    avoid: bool = False,
    min_share: float = USUAL_SHARE,
    draws: int | None = None,
    found: Callable[[Intervention], object] | None = None,
    **settings: Unpack[Settings],
) -> Interventions:
    """List the minimal sets of genes to hold, after which every attractor lies inside the `target`.

    With `avoid`, none may. With a `start`, only those count that it can reach. The `perturbation` is held in
    any case, and neither its genes, the target's nor those to `keep` are offered. Where rules are open, a
    set must work in `min_share` of the networks. `found` is called with each set as soon as it is known.
    """
    source = Problem(model=problem) if isinstance(problem, Network) else problem
    problem = problem_of(source)
    run = run_for(source, settings)
    genes = problem.genes
    check_range("max_size", max_size, 0)
    if not 0 < min_share <= 1:
        raise InputError(
            f"{option('min_share')} is a share above 0 and up to 1, such as 0.9, not {min_share}."
        )
    held = perturbed_genes(problem, perturbation)
    wanted = target_of(problem, target, held)
    origin = None if start is None else resolve_start(problem, start)
    kept = kept_genes(problem, keep) | set(held) | set(np.flatnonzero(wanted != MISSING).tolist())
    dynamics = problem.dynamics or "permissive"

    given = given_networks(source, origin, held, draws, run.share(Deciding.DRAWS_FOR_CONTROL))
    goals = [Goal(Subcube.of(wanted), avoid, dynamics, own) for own in given.starts]
    exact = given.basis.exact
    switches = Switches(genes, kept, problem.multivalued)
    networks = switches.added_to(given.networks)
    search = Search(networks, goals, kept | switches.steps, min_share, min(max_size, len(genes)), exact, run)
    listed = []
    notes = given.notes
    if len(kept) == len(genes):
        notes += (NOTHING_TO_HOLD,)
    try:
        for holds, share in search:
            each = Intervention(switches.perturbation(held_of(holds)), share, exact)
            listed.append((holds, each))
            if found:
                found(each)
        searched = max_size
    except StoppedError as error:
        searched = search.done
        notes += (_stopped_note(error, searched, run),)
    listed.sort(key=lambda own: (len(own[0]), -own[1].share, [hold >> 1 for hold in own[0]]))
    return Interventions(
        genes,
        state_text(wanted),
        avoid,
        state_text(origin.state) if origin else None,
        dynamics,
        tuple(each for _, each in listed),
        max_size,
        searched,
        exact and searched == max_size,
        given.basis._replace(dynamics=dynamics),
        notes,
    )


def _stopped_note(error: StoppedError, searched: int, run: Run) -> str:
    sets = f"The sets of {counted(searched + 1, 'gene')}" if searched >= 0 else "The attractors"
    advice = f"Leave genes out with {option('keep')}, or lower {option('max_size')}"
    if isinstance(error, TooManySetsError):
        return f"{sets} are too many to hold in memory. {advice}."
    if run.expired():
        return f"{sets} were not finished in time. {advice}, or raise {option('time_limit')}."
    return f"{sets} could not be finished. {str(error).rstrip('.')}. Try {option('dynamics', 'permissive')}."
