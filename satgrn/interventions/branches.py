"""The sets of one size that may be part of a minimal intervention, each made only once.

A set that works must break the witness of each of its failing parts. So a set that fails grows only by the
breakers of its witness. Its later branches never take the holds that began its earlier ones.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from satgrn.interventions.witness import Witness
from satgrn.model import Flags, Ints

SETS_AT_ONCE = 1 << 17
"""Their lanes fill 16 kB for each gene's value, which stays in the processor's cache."""


class Branches(NamedTuple):
    """`sets` is set x member. The others are set x hold, packed 8 to a byte.

    A set may later take the holds that are `allowed`, and must next take one of those that are `wanted`.
    """

    sets: Ints
    allowed: np.ndarray
    wanted: np.ndarray

    @classmethod
    def root(cls, allowed: Flags) -> "Branches":
        packed = np.packbits(allowed[None], axis=1, bitorder="little")
        return cls(np.zeros((1, 0), np.int16), packed, packed)

    @classmethod
    def joined(cls, parts: Sequence["Branches"]) -> "Branches":
        return cls._make(map(np.concatenate, zip(*parts, strict=True)))

    @property
    def growth(self) -> Ints:
        """Each set's number of branches."""
        return np.asarray(np.bitwise_count(self.wanted).sum(axis=1, dtype=np.int64))

    def only(self, kept: Flags) -> "Branches":
        return Branches._make(each[kept] for each in self)

    def mending(self, witnesses: Sequence[Witness | None]) -> "Branches":
        """Want only the breakers of each set's witness, where it has one."""
        places = {witness: at for at, witness in enumerate(set(witnesses))}
        breakers = np.zeros((len(places), 8 * self.allowed.shape[1]), dtype=bool)
        for witness, at in places.items():
            breakers[at, list(witness.breakers) if witness else slice(None)] = True
        packed = np.packbits(breakers, axis=1, bitorder="little")
        return self._replace(wanted=self.allowed & packed[list(map(places.__getitem__, witnesses))])

    def grown(self, last: bool) -> Iterator["Branches"]:
        """Yield the next size's sets, some at a time. Those of the `last` size allow no more holds."""
        ends = np.cumsum(self.growth)
        cuts = np.searchsorted(ends, np.arange(0, ends[-1:].sum(), SETS_AT_ONCE), "right").tolist()
        up_to, same_gene = _masks(self.allowed.shape[1])
        for first, end in zip(cuts, [*cuts[1:], len(ends)], strict=False):
            parents, holds = np.nonzero(np.unpackbits(self.wanted[first:end], axis=1, bitorder="little"))
            parents += first
            sets = np.column_stack([self.sets[parents], holds.astype(self.sets.dtype)])
            if last:
                allowed = np.zeros((len(sets), 0), np.uint8)
            else:
                allowed = self.allowed[parents] & ~(self.wanted[parents] & up_to[holds] | same_gene[holds])
            yield Branches(sets, allowed, allowed)


@cache
def _masks(width: int) -> tuple[np.ndarray, np.ndarray]:
    """Return hold x hold, packed: those up to it, and those of its gene."""
    holds = np.arange(8 * width)
    up_to = np.packbits(holds <= holds[:, None], axis=1, bitorder="little")
    return up_to, np.packbits(holds >> 1 == holds[:, None] >> 1, axis=1, bitorder="little")
