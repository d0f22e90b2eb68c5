"""A network under many sets of holds at once. Each set is one bit, or lane, of a Python integer."""

from collections import deque
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from satgrn.dynamics.subcubes import Logic, Subcube, members
from satgrn.model import Ints

Cubes = list[int]
"""A subcube in each lane. Entry 2 x gene + value has the lanes in which the gene may have that value."""

SWEEPS = 6
"""A walk visits each gene at most so often. Most have come to rest by then."""
SYNC_STEPS = 40
"""The same where all genes step together, which passes a change on by only one gene a step."""


class Rules(NamedTuple):
    """The rules of the `genes` that matter. `terms` has each hold's implicants, which give its value."""

    genes: Sequence[int]
    terms: Sequence[Sequence[Sequence[int]]]
    readers: Sequence[Sequence[int]]

    @classmethod
    def of(cls, logic: Logic, genes: Sequence[int]) -> "Rules":
        terms = [[holds_of(term) for term in cover] for covers in logic.covers for cover in covers]
        return cls(genes, terms, logic.readers)


class Lanes:
    """`having` has the lanes of each hold, and `every` is all of them."""

    def __init__(self, rules: Rules, sets: Ints) -> None:
        self._rules = rules
        self.count = len(sets)
        self.every = (1 << len(sets)) - 1
        table = np.zeros((len(rules.terms), -(-len(sets) // 8)), np.uint8)
        for bit in range(min(8, len(sets))):
            own = sets[bit::8]
            table[own, np.arange(len(own))[:, None]] |= 1 << bit
        self.having = [int.from_bytes(row, "little") for row in table]

    def matching(self, needs: Iterable[int], breakers: Iterable[int], among: int) -> int:
        """Return the lanes that have all of the one holds, and none of the others."""
        for hold in needs:
            among &= self.having[hold]
        broken = 0
        for hold in breakers if among else ():
            broken |= self.having[hold]
        return among ^ among & broken

    def starting(self, cube: Subcube) -> Cubes:
        """Return this subcube with each lane's holds."""
        may = self.having.copy()
        for gene in self._rules.genes:
            if not cube.ones >> gene & 1:
                may[2 * gene] = self.every ^ self.having[2 * gene + 1]
            if not cube.zeros >> gene & 1:
                may[2 * gene + 1] = self.every ^ self.having[2 * gene]
        return may

    def close(self, may: Cubes) -> Cubes:
        """Widen the subcubes, in place, to the smallest trap spaces that hold them."""

        def update(gene: int) -> tuple[int, int]:
            return may[2 * gene] | self._giving(may, 2 * gene), may[2 * gene + 1] | self._giving(
                may, 2 * gene + 1
            )

        return self._settle(may, update, self._rules.genes)

    def percolate(self, may: Cubes) -> Cubes:
        """Narrow the trap spaces, in place, by each gene whose rule is constant there."""

        def update(gene: int) -> tuple[int, int]:
            return self._giving(may, 2 * gene), self._giving(may, 2 * gene + 1)

        return self._settle(may, update, self._rules.genes)

    def walk(self, may: Cubes, order: Sequence[int]) -> Cubes:
        """Move states on, in place, by updating one gene at a time."""
        return self._settle(may, lambda gene: self._next(may, gene), order, SWEEPS * len(order))

    def step(self, may: Cubes) -> Cubes:
        """Move states on, in place, by updating all genes together."""
        for _ in range(SYNC_STEPS):
            before = may.copy()
            for gene in self._rules.genes:
                may[2 * gene : 2 * gene + 2] = self._next(before, gene)
            if may == before:
                break
        return may

    def inside(self, may: Cubes, holds: Iterable[int]) -> int:
        """Return the lanes whose subcube has all these values fixed."""
        straying = 0
        for hold in holds:
            straying |= may[hold ^ 1]
        return self.every ^ straying

    def outside(self, may: Cubes, holds: Iterable[int]) -> int:
        """Return the lanes whose subcube rules out one of these values."""
        meeting = self.every
        for hold in holds:
            meeting &= may[hold]
        return self.every ^ meeting

    def meeting(self, first: Cubes, second: Cubes) -> int:
        """Return the lanes in which the two subcubes share a state."""
        found = self.every
        for off in (2 * gene for gene in self._rules.genes):
            found &= first[off] & second[off] | first[off + 1] & second[off + 1]
        return found

    def places(self, lanes: int) -> Ints:
        return np.flatnonzero(np.unpackbits(self._bytes([lanes])[0], bitorder="little"))

    def subcubes(self, may: Cubes, lanes: int) -> list[Subcube]:
        """Return the subcubes of these lanes, in their order. A gene that does not matter is off."""
        places = self.places(lanes)
        able = self._bytes(may)[:, places >> 3] >> (places & 7).astype(np.uint8) & 1
        ones = np.packbits((able[1::2] > able[::2]).T, axis=1, bitorder="little")
        zeros = np.packbits((able[1::2] == 0).T, axis=1, bitorder="little")
        return [
            Subcube(*(int.from_bytes(row, "little") for row in pair))
            for pair in zip(ones, zeros, strict=True)
        ]

    def _bytes(self, numbers: Sequence[int]) -> np.ndarray:
        joined = b"".join(number.to_bytes(-(-self.count // 8), "little") for number in numbers)
        return np.frombuffer(joined, np.uint8).reshape(len(numbers), -1)

    def _next(self, may: Cubes, gene: int) -> tuple[int, int]:
        on = self._giving(may, 2 * gene + 1)
        return self.every ^ on, on

    def _giving(self, may: Cubes, hold: int) -> int:
        """Return the lanes in which the gene's rule, or its hold, can give this value."""
        found = self.having[hold]
        for term in self._rules.terms[hold]:
            met = self.every
            for source in term:
                met &= may[source]
            found |= met
        return found ^ found & self.having[hold ^ 1]

    def _settle(
        self, may: Cubes, update: Callable[[int], tuple[int, int]], order: Sequence[int], most: int = -1
    ) -> Cubes:
        """Update the genes whose regulators have changed, until none has or the `most` updates are made."""
        waiting = deque(order)
        due = set(order)
        while waiting and most:
            most -= 1
            gene = waiting.popleft()
            due.remove(gene)
            off, on = update(gene)
            if off != may[2 * gene] or on != may[2 * gene + 1]:
                may[2 * gene] = off
                may[2 * gene + 1] = on
                for reader in self._rules.readers[gene]:
                    if reader not in due:
                        due.add(reader)
                        waiting.append(reader)
        return may


def holds_of(cube: Subcube) -> list[int]:
    return [2 * gene + (cube.ones >> gene & 1) for gene in members(cube.fixed)]
