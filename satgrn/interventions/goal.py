"""What an intervention must achieve, and the plain test of one. This shares no code with the lanes."""

from collections.abc import Mapping
from typing import NamedTuple

from satgrn.dynamics.permissive import Permissive
from satgrn.dynamics.semantics import Allowed, Fact
from satgrn.dynamics.subcubes import Logic, Subcube
from satgrn.dynamics.updating import SEMANTICS
from satgrn.model import Dynamics
from satgrn.runtime.run import Run


class Failure(NamedTuple):
    """If it is known, the `trap` space shows the failure, and the `facts` make it so in any network."""

    trap: Subcube | None = None
    facts: list[Fact] | None = None


class Goal(NamedTuple):
    """Each attractor that the `start` can reach lies inside the `target`, or if `avoid`, none does."""

    target: Subcube
    avoid: bool
    dynamics: Dynamics
    start: int | None

    @property
    def by_trap_spaces(self) -> bool:
        """Whether each trap space that the start's own one meets holds an attractor that it can reach."""
        return self.start is None or self.dynamics == "permissive"

    def failure(self, logic: Logic, held: Mapping[int, int], run: Run) -> Failure | None:
        """Return why holding these genes fails, or None if it works."""
        moves = Permissive(logic.holding(held), run)
        start = self._start(held)
        around = moves.around(start)
        if self._met_in(around):
            return None
        if self._missed_in(around):
            return Failure(around, self.facts(logic, held, around, run))
        allowed = Allowed([self.target])
        if self.by_trap_spaces and self.avoid and (inside := moves.trap_inside(self.target, start)):
            return Failure(inside, self.facts(logic, held, inside, run))
        if self.by_trap_spaces and not self.avoid and (stray := moves.stray(start, allowed)):
            if self._missed_in(stray.cube):
                return Failure(stray.cube, self.facts(logic, held, stray.cube, run))
            if self.dynamics == "permissive":
                return Failure(None, moves.leading_to(start, stray, allowed))
        if self.dynamics == "permissive":
            return None
        own = SEMANTICS[self.dynamics](moves.logic, run)
        fails = own.attractor_inside(self.target, start) if self.avoid else own.stray(start, allowed)
        return Failure() if fails else None

    def facts(self, logic: Logic, held: Mapping[int, int], trap: Subcube, run: Run) -> list[Fact] | None:
        """Return facts that keep this trap space, in which the goal is missed, as it is and within reach."""
        if not self.by_trap_spaces:
            return None
        moves = Permissive(logic.holding(held), run)
        wrong = trap.ones & self.target.zeros | trap.zeros & self.target.ones
        return moves.keeping(self._start(held), trap, self.target.fixed if self.avoid else wrong & -wrong)

    def _met_in(self, trap: Subcube) -> bool:
        return not trap.meets(self.target) if self.avoid else trap.inside(self.target)

    def _missed_in(self, trap: Subcube) -> bool:
        return trap.inside(self.target) if self.avoid else not trap.meets(self.target)

    def _start(self, held: Mapping[int, int]) -> int | None:
        if self.start is None:
            return None
        ones = sum(value << gene for gene, value in held.items())
        return self.start & ~sum(1 << gene for gene in held) | ones
