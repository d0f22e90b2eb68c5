"""The Boolean genes of a multi-valued one keep spelling a level, and that moves in one direction."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from satgrn.constraints.base import Case, Constraint, Violation
from satgrn.constraints.nogoods import from_facts
from satgrn.dynamics.semantics import Fact
from satgrn.dynamics.subcubes import Subcube, covers
from satgrn.model import Network
from satgrn.model.multivalued import ladders


class Misstep(NamedTuple):
    """In no state of the `cube` may all these genes' rules give these `outputs`."""

    cube: Subcube
    outputs: tuple[tuple[int, bool], ...]

    def within(self, network: Network) -> Subcube | None:
        """Return states in which the network makes it."""
        cubes = [self.cube]
        for gene, value in self.outputs:
            terms = covers(network.rules[gene])[value]
            cubes = [Subcube(c.ones | t.ones, c.zeros | t.zeros) for c in cubes for t in terms if c.meets(t)]
        return next(iter(cubes), None)


class WholeLevels(Constraint):
    """A revision may make no misstep that the `model` does not."""

    name = "whole-levels"
    on_rules_alone = True

    def __init__(self, model: Network) -> None:
        numbers = {gene: at for at, gene in enumerate(model.genes)}
        steps = ([numbers[step] for step in own] for own in ladders(model.genes).values())
        self._missteps = [each for own in steps for each in _missteps(own) if each.within(model) is None]

    def violations(self, case: Case) -> Iterator[Violation]:
        for misstep in self._missteps:
            if (cube := misstep.within(case.network)) is not None:
                facts = [Fact(gene, value, cube) for gene, value in misstep.outputs]
                yield Violation(partial(from_facts, facts))


def _missteps(steps: Sequence[int]) -> Iterator[Misstep]:
    for at, (lower, upper) in enumerate(pairwise(steps), 1):
        below = sum(1 << step for step in steps[:at])
        above = sum(1 << step for step in steps[at + 1 :])
        # A step comes on before the one below it.
        yield Misstep(Subcube(0, 1 << lower | above), ((upper, True),))
        # A step goes off before the one above it.
        yield Misstep(Subcube(below | 1 << upper, 0), ((lower, False),))
        # The level rises and falls at once.
        yield Misstep(Subcube(below, 1 << upper | above), ((lower, False), (upper, True)))
