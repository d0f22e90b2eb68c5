"""Synchronous dynamics, in which a state has one successor."""

from collections.abc import Iterator
from random import Random

from satgrn.dynamics.attractor_search import LONGEST, AttractorSearch
from satgrn.dynamics.bit_parallel import TOO_LONG
from satgrn.dynamics.orbits import orbit
from satgrn.dynamics.permissive import Permissive
from satgrn.dynamics.semantics import Proof, Semantics, Trap
from satgrn.dynamics.subcubes import Subcube
from satgrn.errors import StoppedError
from satgrn.model import Network

MOST_FOLLOWED = 10
"""Free genes up to which every state of a subcube is followed."""


class Synchronous(Semantics):
    def reaches(self, start: int, goal: Subcube) -> Proof:
        path = orbit(lambda state: None if goal.has(state) else self._step(state), start, LONGEST)
        holds = goal.has(path[-1])
        if not holds and len(path) == LONGEST:
            raise StoppedError(TOO_LONG)
        left = path[:-1] if holds else path
        return Proof(holds, lambda: [self.fact(gene, state) for state in left for gene in range(self.genes)])

    def attractors(self, start: int | None = None) -> Iterator[Trap]:
        return self._of(self.logic.network) if start is None else iter([self._ahead(start)])

    def attractor_inside(self, cube: Subcube, start: int | None = None) -> bool:
        if start is not None:
            return self._ahead(start).cube.inside(cube)
        if Permissive(self.logic, self.run).attractor_inside(cube):
            return True
        if self.genes - cube.fixed.bit_count() <= MOST_FOLLOWED:
            return any(self._ahead(state).cube.inside(cube) for state in cube.states(self.genes))
        # Such an attractor is still one when the subcube's genes are held.
        held = self._of(self.logic.holding(cube.values()).network)
        return any(all(cube.has(self._step(state)) for state in trap.states or ()) for trap in held)

    def walk(self, start: int, random: Random) -> Iterator[int]:
        while (later := self._step(start)) != start:
            yield (start := later)

    def _step(self, state: int) -> int:
        self.run.check()
        return state ^ self.logic.unstable(state, range(self.genes))

    def _ahead(self, start: int) -> Trap:
        if len(path := orbit(self._step, start, LONGEST)) == LONGEST:
            raise StoppedError(TOO_LONG)
        return Trap.of(path[path.index(self._step(path[-1])) :], self.genes)

    def _of(self, network: Network) -> Iterator[Trap]:
        for texts in AttractorSearch(network, False, self.run):
            yield Trap.of([int(text[::-1], 2) for text in texts], self.genes)
