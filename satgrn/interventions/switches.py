"""Holding a multi-valued gene at a level, as one hold. Each level gets a switch, which is off until held."""

from collections.abc import Collection, Mapping, Sequence
from functools import cache

from satgrn.io.models.rules import rule_of
from satgrn.model import AnyRule, Formula, Network, Rule
from satgrn.model.formula import joined, literal, negation
from satgrn.model.multivalued import ladders


class Switches:
    """They follow the `genes`. Each of the `holds` is a gene's name and its level, and none is `kept`."""

    def __init__(self, genes: tuple[str, ...], kept: Collection[int], multivalued: bool) -> None:
        self._genes = genes
        self.holds: list[tuple[str, int]] = []
        self.steps: set[int] = set()
        """The Boolean genes that are never held on their own."""
        self._read_as: dict[int, Formula] = {}
        for name, names in ladders(genes).items() if multivalued else ():
            steps = list(map(genes.index, names))
            self.steps.update(steps)
            if set(steps).isdisjoint(kept):
                self._add(name, steps)

    def _add(self, name: str, steps: Sequence[int]) -> None:
        first = len(self._genes) + len(self.holds)
        switches = [literal(first + level) for level in range(len(steps) + 1)]
        self.holds += [(name, level) for level in range(len(switches))]
        for level, step in enumerate(steps, 1):
            own = joined("and", [literal(step), *map(negation, switches[:level])])
            self._read_as[step] = joined("or", [own, *switches[level:]])

    def added_to(self, networks: Sequence[Network]) -> Sequence[Network]:
        """Every rule reads a step as its switches say, so that a hold acts from the start."""

        @cache
        def reading(rule: AnyRule) -> AnyRule:
            if self._read_as.keys().isdisjoint(rule.regulators):
                return rule
            return rule_of(
                rule.formula.substituted(lambda gene: self._read_as.get(gene) or literal(gene)), "A rule"
            )

        if not self.holds:
            return networks
        names = (*self._genes, *(f"{name}={level}" for name, level in self.holds))
        off = [Rule.constant(0)] * len(self.holds)
        return [Network(names, (*map(reading, each.rules), *off)) for each in networks]

    def perturbation(self, held: Mapping[int, int]) -> dict[str, int]:
        count = len(self._genes)
        return dict(
            (self._genes[at], value) if at < count else self.holds[at - count] for at, value in held.items()
        )
