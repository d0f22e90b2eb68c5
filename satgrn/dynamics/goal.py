"""What an intervention must achieve, and the plain test of one."""

from collections.abc import Mapping
from typing import NamedTuple

from satgrn.dynamics.permissive import Permissive
from satgrn.dynamics.subcubes import Logic, Pattern, Subcube
from satgrn.dynamics.updating import SEMANTICS
from satgrn.model import Dynamics
from satgrn.runtime.run import Run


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

    def reached(self, logic: Logic, held: Mapping[int, int], run: Run) -> bool:
        """Whether holding these genes works."""
        logic = logic.holding(held)
        start = self.start_under(held)
        if self.met_in(Permissive(logic, run).around(start)):
            return True
        moves = SEMANTICS[self.dynamics](logic, run)
        if self.avoid:
            return not moves.attractor_inside(self.target, start)
        return moves.stray(start, [Pattern(self.target)]) is None

    def met_in(self, trap: Subcube) -> bool:
        return not trap.meets(self.target) if self.avoid else trap.inside(self.target)

    def missed_by(self, trap: Subcube) -> int:
        """As a mask, genes whose values in the trap space miss the goal. It is 0 if none do."""
        if self.avoid:
            return self.target.fixed if trap.inside(self.target) else 0
        wrong = trap.ones & self.target.zeros | trap.zeros & self.target.ones
        return wrong & -wrong

    def start_under(self, held: Mapping[int, int]) -> int | None:
        if self.start is None:
            return None
        ones = sum(value << gene for gene, value in held.items())
        return self.start & ~sum(1 << gene for gene in held) | ones
