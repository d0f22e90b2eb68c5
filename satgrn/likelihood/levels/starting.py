"""Makes the chains for one reading of the levels, with their starts and their shortlists."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import numpy as np

from satgrn.dynamics.diagrams import diagram_of
from satgrn.errors import StoppedError
from satgrn.likelihood.levels.activities import Activities
from satgrn.likelihood.levels.chain import GradedChain
from satgrn.likelihood.levels.pairs import PairSearch
from satgrn.likelihood.levels.pilots import Pilots, Reading
from satgrn.likelihood.levels.pools import RandomPools, needs_random_pools
from satgrn.likelihood.levels.shortlists import shortlists
from satgrn.mcmc.driver import Guard
from satgrn.model import Floats, Ints
from satgrn.prior.learnt import SCREEN
from satgrn.runtime.run import Run

IDLE_TARGETS, ANNEALED, FIRST_POWER = 0.3, 0.6, 0.75


@dataclass(frozen=True)
class Starter:
    """Its chains take so many `steps` in a visit."""

    pilots: Pilots
    steps: int

    def pairs(self, reading: Reading, run: Run) -> PairSearch | None:
        """None if time runs out."""
        with suppress(StoppedError):
            return PairSearch(self.pilots.given(reading), reading.theta, run)
        return None

    def annealed(
        self, reading: Reading, numbers: range, burn_in: int, run: Run, guard: Guard | None = None
    ) -> list[GradedChain]:
        """They start without regulators, or at the guard's network."""
        chains = self._chains(reading, numbers, ANNEALED * burn_in, run, guard)
        self.shortlist(chains, *shortlists(reading, self.pilots.choices, run))
        return chains

    def at_pairs(self, reading: Reading, count: int, pairs: PairSearch, run: Run) -> list[GradedChain]:
        """Annealing would melt these starts. If time runs out, there are fewer chains."""
        starts = run.map(
            lambda at: (
                pairs.drawn(np.random.default_rng([run.seed, at, 1])) if not (at and run.expired()) else None
            ),
            range(count),
        )
        found = [*filter(None, starts)]
        chains = self._chains(reading, range(len(found)), 0, run, None)
        for chain, start in zip(chains, found, strict=True):
            chain.start_at(start)
            chain.power = FIRST_POWER
        self.shortlist(chains, pairs.shortlists, pairs.targets)
        return chains

    def shortlist(self, chains: Sequence[GradedChain], lists: Ints, targets: Floats) -> None:
        """Each gene is thought to have so many `targets`."""
        choices = self.pilots.choices
        pools = RandomPools(choices, lists, targets + IDLE_TARGETS) if needs_random_pools(choices) else None
        for chain in chains:
            chain.state.shortlists[:], chain.pools = lists, pools

    def sensed(self, activities: Activities, delays: Sequence[float]) -> Floats:
        """Each response after each delay. After the genes come the given rules, with their outputs."""
        sensed = np.concatenate([activities.sensed(delay) for delay in dict.fromkeys(delays)])
        given = self.pilots.constraints.given
        outputs = np.zeros((len(sensed), sum(map(len, given.values())), sensed.shape[2]))
        previous = np.pad(activities.previous, ((0, 0), (1, 0)), "edge")
        for at, (gene, rule) in enumerate((gene, rule) for gene, own in given.items() for rule in own):
            outputs[:, at] = diagram_of(rule).chance(partial(_read_by, gene, sensed, previous))
        return np.concatenate([sensed, outputs], axis=1)

    def _chains(
        self, reading: Reading, numbers: range, annealing: float, run: Run, guard: Guard | None
    ) -> list[GradedChain]:
        constraints, courses, given = self.pilots.constraints, self.pilots.courses, self.pilots.given(reading)
        given = given._replace(activities=self.sensed(reading.activities, reading.delays))
        chains = []
        screen = any(each.perturbation and not each.steady.all() for each in constraints.problem.data.series)
        for number in numbers:
            rng = np.random.default_rng([run.seed, number])
            chain = GradedChain(given, reading.theta, self.steps, annealing, rng)
            chains.append(chain)
            chain.interval = courses.interval
            chain.courses = courses.unperturbed
            if screen:
                chain.hubs = SCREEN
            if guard or given.choices.fixed.any() or constraints.given:
                chain.start_from(
                    guard.start if guard else [None] * len(constraints.spaces), constraints.spaces
                )
        return chains


def _read_by(gene: int, sensed: Floats, previous: Floats, source: int) -> Floats:
    return np.asarray(previous[gene] if source == gene else sensed[:, source])
