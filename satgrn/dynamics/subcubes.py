"""States and subcubes as integers, in which gene g is bit g, and a network's rules read on them."""

from collections.abc import Iterable, Iterator, Mapping
from copy import copy
from functools import lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np

from satgrn.model import MISSING, AnyRule, Flags, Network, Rule, States


class Subcube(NamedTuple):
    """The states in which the genes of `ones` are on and those of `zeros` are off."""

    ones: int = 0
    zeros: int = 0

    @classmethod
    def of(cls, pattern: States) -> "Subcube":
        return cls(_number(pattern == 1), _number(pattern == 0))

    @classmethod
    def at(cls, state: int, genes: int) -> "Subcube":
        return cls(state, state ^ (1 << genes) - 1)

    @property
    def fixed(self) -> int:
        return self.ones | self.zeros

    def pattern(self, genes: int) -> States:
        return np.where(_flags(self.fixed, genes), _flags(self.ones, genes), MISSING).astype(np.int8)

    def values(self) -> dict[int, bool]:
        return {gene: bool(self.ones >> gene & 1) for gene in members(self.fixed)}

    def states(self, genes: int) -> list[int]:
        free = [(0, 1 << gene) for gene in members(self.fixed ^ (1 << genes) - 1)]
        return [self.ones + sum(bits) for bits in product(*free)]

    def inside(self, other: "Subcube") -> bool:
        return not (other.ones & ~self.ones or other.zeros & ~self.zeros)

    def meets(self, other: "Subcube") -> bool:
        return not (self.ones & other.zeros or self.zeros & other.ones)

    def has(self, state: int) -> bool:
        return not (self.ones & ~state or self.zeros & state)

    def freeing(self, genes: int) -> "Subcube":
        return Subcube(self.ones & ~genes, self.zeros & ~genes)


class Pattern(NamedTuple):
    """The attractors inside a `cube`, in which the `moving` genes take both values.

    For fixed points alone, `still` has all the genes.
    """

    cube: Subcube
    moving: int = 0
    still: int = 0

    def has(self, outline: Subcube) -> bool:
        """The `outline` is the smallest subcube around an attractor."""
        fixed = outline.fixed
        return outline.inside(self.cube) and not (self.moving & fixed or self.still & ~fixed)

    def covers(self, trap: Subcube) -> bool:
        """Whether the trap space alone shows that all its attractors match."""
        return not self.moving and self.has(trap)


def members(genes: int) -> Iterator[int]:
    """The bits that are set, from the lowest."""
    while genes:
        lowest = genes & -genes
        yield lowest.bit_length() - 1
        genes ^= lowest


def _number(flags: Flags) -> int:
    return int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")


def _flags(number: int, genes: int) -> Flags:
    raw = np.frombuffer(number.to_bytes(-(-genes // 8), "little"), np.uint8)
    return np.unpackbits(raw, count=genes, bitorder="little").view(bool)


Cover = tuple[Subcube, ...]


@lru_cache(maxsize=1 << 17)
def covers(rule: AnyRule) -> tuple[Cover, Cover]:
    """Subcubes that together hold the states in which the rule gives 0, and those in which it gives 1."""
    if isinstance(rule, Rule):
        terms = rule.implicants(False), rule.implicants(True)
    else:
        from satgrn.dynamics.aeon import terms_of

        terms = terms_of(rule)
    off, on = (
        tuple(Subcube(sum(v << g for g, v in term), sum((not v) << g for g, v in term)) for term in own)
        for own in terms
    )
    return off, on


def implicants(rule: AnyRule, output: bool) -> list[list[tuple[int, bool]]]:
    """Settings of genes that together hold the states with this output. A table's are its primes."""
    if isinstance(rule, Rule):
        return rule.implicants(output)
    return [[*term.values().items()] for term in covers(rule)[output]]


class Logic:
    """`covers[gene][value]` are the rule's, and `readers[gene]` the genes that it regulates."""

    def __init__(self, network: Network) -> None:
        self.network, self.genes = network, len(network.genes)
        self.covers = list(map(covers, network.rules))
        self.readers: list[list[int]] = [[] for _ in network.rules]
        for gene, rule in enumerate(network.rules):
            for source in rule.regulators:
                self.readers[source].append(gene)

    def holding(self, held: Mapping[int, int]) -> "Logic":
        other, rules = copy(self), list(self.network.rules)
        other.covers = self.covers.copy()
        for gene, value in held.items():
            rules[gene] = Rule.constant(value)
            other.covers[gene] = covers(rules[gene])
        other.network = Network(self.network.genes, tuple(rules)) if held else self.network
        return other

    def giving(self, gene: int, value: int, ones: int, zeros: int) -> Subcube | None:
        """An implicant of this value that the subcube meets, if the rule can give it there."""
        for term in self.covers[gene][value]:
            if not (term[0] & zeros or term[1] & ones):
                return term
        return None

    def forcing(self, gene: int, value: int, cube: Subcube) -> Subcube:
        """A few of the subcube's values that make the rule give this value. All of them must do so."""
        return next((term for term in self.covers[gene][value] if cube.inside(term)), cube)

    def unstable(self, state: int, genes: Iterable[int]) -> int:
        """Those of these genes whose rule gives another value than they have."""
        return sum(1 << g for g in genes if self.giving(g, ~state >> g & 1, state, ~state))

    def ancestors(self, genes: int, among: int = -1) -> int:
        """These genes, and those of `among` that act on them through one another."""
        waiting = list(members(genes))
        while waiting:
            fresh = [g for g in self.network.rules[waiting.pop()].regulators if (among & ~genes) >> g & 1]
            genes, waiting = genes | sum(1 << g for g in fresh), waiting + fresh
        return genes

    def opened(self, cube: Subcube, genes: int = -1) -> dict[int, Subcube]:
        """Free each of `genes` whose rule can leave its value, until none can. In order, with its reason.

        With all genes, what is left of the subcube is the smallest trap space that holds it.
        """
        ones, zeros = cube
        order: dict[int, Subcube] = {}
        waiting = list(members(genes & cube.fixed))
        closed = set(waiting)
        for gene in waiting:
            if gene in closed and (reason := self.giving(gene, zeros >> gene & 1, ones, zeros)):
                order[gene], ones, zeros = reason, ones & ~(1 << gene), zeros & ~(1 << gene)
                closed.remove(gene)
                waiting += self.readers[gene]
        return order

    def closure(self, cube: Subcube) -> Subcube:
        return cube.freeing(sum(1 << gene for gene in self.opened(cube)))

    def percolated(self, trap: Subcube) -> Subcube:
        """Fix each gene whose rule is constant on the trap space. Every trajectory ends up in the result."""
        ones, zeros = trap
        waiting = list(members(trap.fixed ^ (1 << self.genes) - 1))
        for gene in waiting:
            if not (ones | zeros) >> gene & 1:
                on, off = (not self.giving(gene, value, ones, zeros) for value in (0, 1))
                ones, zeros = ones | on << gene, zeros | off << gene
                waiting += self.readers[gene] * (on or off)
        return Subcube(ones, zeros)
