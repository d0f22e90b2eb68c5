"""A rule of any width as a binary decision diagram, which can be read on a subcube exactly."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple, TypeVar

import numpy as np

from satgrn.model import AnyRule, Floats, Ints, Rule

Value = TypeVar("Value")
Node = tuple[int, int, int]
"""A gene, and the nodes that follow if it is off and if it is on. Nodes 0 and 1 are the outputs."""


class Diagram(NamedTuple):
    """`nodes` are numbered from 2, and each comes after its children."""

    nodes: Sequence[Node]
    root: int

    def fold(self, off: Value, on: Value, join: Callable[[int, Value, Value], Value]) -> Value:
        """`join` gives a node's value, from its gene and its children's values."""
        values = [off, on]
        for gene, low, high in self.nodes:
            values.append(join(gene, values[low], values[high]))
        return values[self.root]

    def chance(self, chances: Callable[[int], Floats | float]) -> Floats | float:
        """That of an output of 1, if each gene is on with its own chance: the multilinear extension."""
        leaves: tuple[Floats | float, Floats | float] = 0.0, 1.0
        return self.fold(*leaves, lambda gene, low, high: low + chances(gene) * (high - low))


class Forest(NamedTuple):
    """Several rules for each gene, for compiled code. Gene g has the rules from `first[g]` on.

    Rule r has the `nodes` from `lowest[r]` to `roots[r]`; a constant has none.
    """

    first: Ints
    lowest: Ints
    roots: Ints
    nodes: Ints

    @classmethod
    def of(cls, rules: Sequence[Sequence[AnyRule]]) -> "Forest":
        nodes, lowest, roots = [(0, 0, 0), (0, 1, 1)], [], []
        for own in (diagram_of(rule) for listed in rules for rule in listed):
            moved = [0, 1, *range(len(nodes), len(nodes) + len(own.nodes))]
            lowest.append(len(nodes))
            roots.append(moved[own.root])
            nodes += [(gene, moved[low], moved[high]) for gene, low, high in own.nodes]
        return cls(np.cumsum([0, *map(len, rules)]), *(np.array(a, np.int64) for a in (lowest, roots, nodes)))


@lru_cache(maxsize=1 << 14)
def diagram_of(rule: AnyRule) -> Diagram:
    if not isinstance(rule, Rule):
        from satgrn.dynamics.aeon import nodes_of

        return Diagram(nodes := nodes_of(rule), len(nodes) + 1)
    numbers: dict[Node, int] = {}
    level = list(map(int, rule.table))
    for gene in reversed(rule.regulators):
        pairs = zip(level[::2], level[1::2], strict=True)
        level = [a if a == b else numbers.setdefault((gene, a, b), len(numbers) + 2) for a, b in pairs]
    return Diagram([*numbers], level[0])
