"""Runs chains that have menus: through the burn-in, and then until their edges are known well enough.

Between two legs the menus are made afresh, and the genes that are least settled get more of the visits.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, sqrt
from typing import NamedTuple

import numpy as np

from satgrn.mcmc.diagnostics import FEWEST_DRAWS
from satgrn.mcmc.driver import SECONDS_BETWEEN_CHECKS, Guard, SamplerParams, run_chains
from satgrn.mcmc.menus import Menus
from satgrn.mcmc.rule_chain import RuleChain, Schedule
from satgrn.mcmc.samples import LARGEST_ERROR, Draw, Samples
from satgrn.model import Floats, Ints
from satgrn.result import Convergence
from satgrn.runtime.run import Run

BURN_IN = 0.2
"""The share of the rounds that give no draws."""
BURN_IN_LEGS = 5
"""The menus are renewed so often in it, so that a chain hears of a better rule while it is still hot."""
AIMED_ERROR = 0.028
"""Of each edge that matters. Three seeds then differ by less than 0.1, as a rule."""
LEGS = (0.36, 0.55, 0.76, 1.0)
"""The shares of the rounds after which chains stop, if they have converged with that error."""
FURTHER_LEGS = (1.4, 2.0, 3.0)
"""Chains that have not converged by then go on, if the last of these would be enough."""
FURTHER_ERROR = 0.042
"""They stop at this error. It is below the largest that counts as converged, being itself an estimate."""
OUTDATED = 0.3
"""The draws of a leg are dropped once all of it lies within this share of the rounds that were run."""
GUARDED_EFFORT = 4
"""Under a guard each move is tested in Python, so the usual effort would leave too few draws."""
FEWEST_GUARDED_ROUNDS = 16
"""Just enough for a burn-in and a few draws, where the tests of a large network are very slow."""
EVEN_VISITS = 0.3
"""The share of the visits that all genes get alike. The rest go by the variance of their estimates."""


@dataclass(frozen=True)
class StagedParams(SamplerParams):
    sweeps: int
    """What a round needs for its draw to owe little to the last, once there are a few dozen genes."""
    spare: float
    """Nominal seconds that small problems may add to that, since starting the program takes as long."""
    patient: bool = True
    """Whether chains that have not converged may go on past their usual work."""


class Work(NamedTuple):
    """How many chains run, and their most rounds. A round has `sweeps` visits for each gene."""

    chains: int
    rounds: int
    sweeps: int
    stride: int
    patient: bool = True

    @classmethod
    def of(cls, params: StagedParams, genes: int, sweep_seconds: float, guard: Guard | None) -> "Work":
        """Share out the effort, given the nominal cost of one visit to each gene."""
        stride = ceil(SECONDS_BETWEEN_CHECKS / sweep_seconds * genes)
        chains = params.chains
        effort = params.effort
        fewest = params.fewest_rounds
        if guard:
            sweep_seconds += guard.sweep_seconds
            effort *= GUARDED_EFFORT
            fewest = FEWEST_GUARDED_ROUNDS
            chains = 2 * int(np.clip(effort / sweep_seconds / params.rounds, 1, chains // 2))
        afforded = effort / chains / sweep_seconds
        rounds = int(np.clip(afforded, fewest, params.rounds))
        wanted = params.sweeps + params.spare / (chains * rounds * sweep_seconds)
        sweeps = min(wanted, afforded / rounds, genes / 3 if guard else genes**2 / 4)
        return cls(chains, rounds, max(1, round(sweeps)), stride, params.patient)

    @property
    def leg(self) -> int:
        """The rounds in one leg of the burn-in."""
        return max(2, round(BURN_IN * self.rounds / BURN_IN_LEGS))

    @property
    def burn_in(self) -> int:
        return BURN_IN_LEGS * self.leg

    @property
    def cooled(self) -> int:
        """The rounds after which rival models can be weighed. One leg of the burn-in is then left."""
        return self.burn_in - self.leg


def burn_in(chains: Sequence[RuleChain], work: Work, rounds: range, run: Run, guard: Guard | None) -> None:
    """Run some legs of the burn-in."""
    for first in rounds[:: work.leg]:
        if first == 0 or not run.expired():
            _reschedule(chains, work, None, burning_in=True)
            run_chains(chains, range(first, first + work.leg), rounds.stop, run, guard, work.rounds)


def until_converged(chains: Sequence[RuleChain], work: Work, run: Run, guard: Guard | None) -> Samples:
    """Draw from chains that have had their burn-in."""
    legs: dict[float, Sequence[Draw]] = {}
    variances = None
    done = work.burn_in
    for share in (*LEGS, *(FURTHER_LEGS if work.patient and not guard else ())):
        end = max(done + 1, work.burn_in + FEWEST_DRAWS, round(share * work.rounds))
        _reschedule(chains, work, variances, burning_in=False)
        samples = run_chains(chains, range(done, end), done, run, guard, max(end, work.rounds))
        done = end
        if samples.settled:
            legs[share] = samples.draws
        if legs:
            # A run that needs more rounds needed a longer burn-in too.
            outdated = OUTDATED * max(legs)
            draws = [draw for ended, own in legs.items() if ended > outdated for draw in own]
            samples = Samples(draws, samples.complete)
        if not samples.complete or _may_stop(samples.convergence, share):
            break
        variances = samples.gene_errors**2
    return samples


def _may_stop(state: Convergence, share: float) -> bool:
    """Say whether to stop after this share of the rounds. An error falls with the root of the draws."""
    if share < 1:
        return state.converged and state.error <= AIMED_ERROR
    reachable = state.error * sqrt((share - BURN_IN) / (FURTHER_LEGS[-1] - BURN_IN))
    return (state.converged and state.error <= FURTHER_ERROR) or reachable > LARGEST_ERROR


def _reschedule(chains: Sequence[RuleChain], work: Work, variances: Floats | None, burning_in: bool) -> None:
    """Until there are `variances` of the genes' estimates, the spread of their menus stands in."""
    genes = len(chains[0].records)
    held = np.concatenate([each for chain in chains for each in (*chain.held, chain.records)])
    menus = Menus.of(held, np.arange(len(held)) % genes, burning_in)
    if variances is None:
        variances = -np.expm1(np.maximum.reduceat(menus.log_chances, menus.first[:-1]))
    shares = np.ones(genes)
    if variances.any():
        shares = EVEN_VISITS + (1 - EVEN_VISITS) * variances / variances.mean()
    schedule = Schedule(_interleaved(np.maximum(1, np.rint(shares * work.sweeps)).astype(np.int64)), menus)
    for chain in chains:
        chain.schedule = schedule
        chain.stride = work.stride


def _interleaved(visits: Ints) -> Ints:
    """Order the genes so that each one's visits are spread evenly over the round."""
    genes = np.repeat(np.arange(len(visits)), visits)
    turns = np.arange(len(genes)) - (np.cumsum(visits) - visits)[genes]
    return genes[np.argsort((turns + 0.5) / visits[genes], kind="stable")]
