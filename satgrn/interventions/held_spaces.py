"""The trap spaces of one network under any holds, in one solver. A hold is an assumption."""

from collections.abc import Mapping

from satgrn.dynamics.subcubes import Logic, Pattern, Subcube
from satgrn.dynamics.trap_spaces import TrapSpaces
from satgrn.runtime.run import Run


class HeldSpaces(TrapSpaces):
    """Each question is about the holds and the trap space that were last given to `assume`."""

    def __init__(self, logic: Logic, target: Subcube, run: Run) -> None:
        self._holds: list[int] = []
        super().__init__(logic, Subcube(), run)
        self._target = target
        self.avoid([Pattern(target)])
        self._astray = self._wanted
        self._unheld: list[int] = []
        self._around = Subcube()

    def assume(self, logic: Logic, held: Mapping[int, int], around: Subcube) -> None:
        """The `logic` holds these genes, and `around` is one of its trap spaces."""
        self._logic = logic
        self._around = around
        self._unheld = [-own for hold, own in enumerate(self._holds) if held.get(hold >> 1) != hold & 1]

    def any(self, *assumed: int) -> Subcube | None:
        return super().any(*self._inside(self._around), *self._unheld, *assumed)

    def in_target(self, trap: Subcube) -> Subcube | None:
        """Find a trap space inside both this one and the target."""
        return self.any(*self._inside(trap), *self._inside(self._target))

    def obstacles(self, trap: Subcube) -> tuple[int, list[int]]:
        """Say why `in_target` found none: by which genes of the trap space, and for want of which holds."""
        core = set(self._solver.core())
        fixed = trap.values().items()
        genes = sum(1 << gene for gene, value in fixed if -self._may[gene][not value] in core)
        return genes, [hold for hold, own in enumerate(self._holds) if -own in core]

    def stray(self) -> Subcube | None:
        """Find a minimal trap space that is not inside the target."""
        # What `minimal` rules out under these holds may be wanted under the next.
        self._wanted = self._cnf.new()
        self._cnf.add(-self._wanted, self._astray)
        found = next((space for space in self.minimal() if not space.inside(self._target)), None)
        self._cnf.add(-self._wanted)
        return found

    def _overruled(self, gene: int, value: int) -> int:
        while len(self._holds) < 2 * gene + 2:
            self._holds.append(self._cnf.new())
        return self._holds[2 * gene + 1 - value]
