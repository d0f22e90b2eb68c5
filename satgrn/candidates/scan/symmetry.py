"""Genes whose columns are equal or complementary are interchangeable as regulators.

Every rule class is closed under negating an input, so only a sign, a price or a hard row of the
prior tells them apart. A search needs no more of a family than a rule has regulators.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations
from random import Random

import numpy as np

from satgrn.candidates.target import Target
from satgrn.model import Flags, Ints, States


def column_kinds(inputs: States) -> list[int]:
    """A number for each gene, shared by equal and complementary columns."""
    columns = inputs.T
    if not columns.size:
        return [0] * len(columns)
    first_known = columns[np.arange(len(columns)), (columns >= 0).argmax(axis=1)]
    upright = np.where(columns >= 0, columns ^ first_known[:, None], columns)
    kinds: dict[bytes, int] = {}
    return [kinds.setdefault(column.tobytes(), len(kinds)) for column in upright]


class SymmetryClasses:
    """The families in a pool that are alike for all of these targets. `pool` keeps k of each."""

    def __init__(self, pool: Ints, targets: Sequence[Target], kinds: Sequence[int] | None) -> None:
        self.pool = pool
        self.families: dict[int, list[int]] = {}
        genes, k = pool.tolist(), targets[0].space.k
        if kinds is None or len({kinds[gene] for gene in genes}) == len(genes):
            return
        distinct: set[int] = set()
        for target in targets:
            distinct.update(target.listed, target.space.signs, target.space.required)
            if len(target.space.pool) < len(pool):
                distinct.update(np.setdiff1d(pool, target.space.pool, assume_unique=True).tolist())
        by_kind = defaultdict(list)
        for gene in genes:
            if gene not in distinct:
                by_kind[kinds[gene]].append(gene)
        large = [family for family in by_kind.values() if len(family) > k]
        self.families = {gene: family for family in large for gene in family[:k]}
        spare = {gene for family in large for gene in family[k:]}
        self.pool = np.array([gene for gene in genes if gene not in spare], dtype=np.int64)

    def canonical(self, sets: Ints) -> Flags:
        """Whether each set takes the first members of its families. Only those stand for others."""
        earlier = np.arange(sets.max(initial=0) + 1)
        for gene, family in self.families.items():
            if gene < len(earlier):
                earlier[gene] = family[max(0, family.index(gene) - 1)]
        canonical: Flags = (earlier[sets][:, :, None] == sets[:, None, :]).any(axis=2).all(axis=1)
        return canonical

    def multiplicities(self, sets: Ints) -> np.ndarray:
        """How many real sets each canonical one stands for: a binomial for each family, as big integers."""
        top = max(sets.max(initial=0), *self.families) + 1
        left, taken = np.ones(top, dtype=object), np.ones(top, dtype=object)
        for gene, family in self.families.items():
            left[gene], taken[gene] = len(family) - family.index(gene), family.index(gene) + 1
        return np.asarray(left[sets].prod(axis=1) // taken[sets].prod(axis=1))

    def expand(self, regulators: Sequence[int]) -> Iterator[tuple[int, ...]]:
        """Those sets, lazily: one family's combinations alone can be millions."""
        draws = self._draws(regulators)

        def extend(chosen: tuple[int, ...], at: int) -> Iterator[tuple[int, ...]]:
            if at == len(draws):
                yield tuple(sorted(chosen))
                return
            for more in combinations(*draws[at]):
                yield from extend(chosen + more, at + 1)

        return extend((), 0)

    def pick(self, regulators: Sequence[int], random: Random) -> tuple[int, ...]:
        return tuple(sorted(gene for draw in self._draws(regulators) for gene in random.sample(*draw)))

    def _draws(self, regulators: Sequence[int]) -> list[tuple[list[int], int]]:
        taken = Counter(self.families.get(gene, [gene])[0] for gene in regulators)
        return [(self.families.get(first, [first]), count) for first, count in taken.items()]
