"""Sets of states in a small trap space, each as one integer with a bit for each state."""

from functools import cache

from satgrn.dynamics.subcubes import Logic, Subcube, members

MOST_FREE = 14
"""With more free genes, a solver is quicker than integers of so many bits."""


@cache
def _columns(count: int) -> list[int]:
    """For each of so many genes, return the states in which it is on."""
    every = (1 << (1 << count)) - 1
    return [every // ((1 << (1 << at)) + 1) << (1 << at) for at in range(count)]


class StateMasks:
    """`resting` has the fixed points of the `trap` space."""

    def __init__(self, logic: Logic, trap: Subcube) -> None:
        self._trap = trap
        free = list(members(trap.fixed ^ (1 << logic.genes) - 1))
        self._on = dict(zip(free, _columns(len(free)), strict=True))
        self._every = (1 << (1 << len(free))) - 1
        self._turning = []
        self.resting = self._every
        for gene, on in self._on.items():
            outputs = 0
            for term in logic.covers[gene][1]:
                outputs |= self.inside(term)
            self._turning.append(outputs ^ on)
            self.resting &= ~(outputs ^ on)

    def inside(self, cube: Subcube) -> int:
        if not cube.meets(self._trap):
            return 0
        states = self._every
        for gene in members(cube.fixed & ~self._trap.fixed):
            states &= self._on[gene] if cube.ones >> gene & 1 else ~self._on[gene]
        return states

    def first(self, states: int) -> int:
        """Return the first state of a set, with a bit for each gene."""
        number = next(members(states))
        return self._trap.ones + sum((number >> at & 1) << gene for at, gene in enumerate(self._on))

    def all_come_to_rest(self) -> bool:
        """Return whether each state can reach a fixed point, one gene at a time."""
        arriving = self.resting
        before = 0
        while before != arriving != self._every:
            before = arriving
            for at, (on, turning) in enumerate(zip(self._on.values(), self._turning, strict=True)):
                arriving |= turning & ((arriving & on) >> (1 << at) | (arriving & ~on) << (1 << at))
        return arriving == self._every
