"""A model that may leave some rules open."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import NamedTuple

from satgrn.errors import InputError
from satgrn.model.formula import Formula, literal
from satgrn.model.network import Network, Stored, formula_text
from satgrn.model.rule import AnyRule, Rule
from satgrn.model.tables import Sign

NOT_ONE_MODEL = (
    "This takes one model. A set of networks serves as the model of predict, control, suggest, count, "
    "enumerate and sample."
)


class Regulation(NamedTuple):
    """An edge that an open rule may have, or must. If there is a `sign`, it binds."""

    source: int
    sign: Sign | None
    required: bool


class Source(NamedTuple):
    """For each gene: its identifier and, in a file of one rule a line, the lines that say what acts on it."""

    extension: str
    lines: Sequence[str]
    identifiers: Mapping[int, str]
    places: Mapping[int, Sequence[int]]


@dataclass(frozen=True, eq=False)
class Sketch:
    """A model as its authors wrote it, perhaps with open rules.

    A gene has one of the `rules`, or only `regulations`, or is no part of the model.

    `written` has the rules as their authors wrote them. `notes` say how the model was read.
    A set of whole `networks` has neither rules nor regulations.
    """

    genes: tuple[str, ...]
    rules: Mapping[int, AnyRule]
    written: Mapping[int, Formula] = field(default_factory=dict)
    regulations: Mapping[int, Sequence[Regulation]] = field(default_factory=dict)
    source: Source | None = None
    notes: tuple[str, ...] = ()
    networks: tuple[Network, ...] = ()
    stored: Stored = field(default_factory=Stored)

    @classmethod
    def of(cls, network: Network) -> "Sketch":
        return cls(network.genes, dict(enumerate(network.rules)), network.formulas, stored=network.stored)

    @classmethod
    def of_all(cls, networks: Sequence[Network]) -> "Sketch":
        if not networks or any(each.genes != networks[0].genes for each in networks):
            raise InputError(
                "A set of networks needs at least one, and the same genes in each, in one order."
            )
        return cls(networks[0].genes, {}, networks=tuple(networks)) if networks[1:] else cls.of(networks[0])

    @cached_property
    def members(self) -> tuple[int, ...]:
        """The genes that are part of the model."""
        return tuple(range(len(self.genes)) if self.networks else sorted({*self.rules, *self.regulations}))

    def formula(self, gene: int) -> Formula:
        """The authors', unless that names a gene which makes no difference."""
        own, rule = self.written.get(gene), self.rules[gene]
        return (
            own if own and {source for source, _ in own.literals()} == set(rule.regulators) else rule.formula
        )

    def rule_text(self, gene: int) -> str:
        return formula_text(self.formula(gene), self.genes)

    def network(self) -> Network:
        """A gene with no rule keeps its value."""
        if self.networks:
            raise InputError(NOT_ONE_MODEL)
        rules = (self.rules.get(gene) or Rule((gene,), "01") for gene in range(len(self.genes)))
        return Network(self.genes, tuple(rules), stored=self.stored)

    def as_written(self, network: Network) -> Network:
        """With the authors' formula for each rule that is this model's."""
        same = (gene for gene, rule in self.rules.items() if rule == network.rules[gene])
        return replace(network, formulas={**network.formulas, **{gene: self.formula(gene) for gene in same}})

    def renumbered(self, genes: tuple[str, ...], numbers: Sequence[int]) -> "Sketch":
        """Over other `genes`, among which each of its own has one of the `numbers`."""
        if self.networks:
            return replace(self, genes=genes, networks=_renumbered(self.networks, genes, numbers))
        source = self.source and self.source._replace(
            identifiers={numbers[gene]: name for gene, name in self.source.identifiers.items()},
            places={numbers[gene]: lines for gene, lines in self.source.places.items()},
        )
        return Sketch(
            genes,
            {numbers[gene]: rule.renumbered(numbers) for gene, rule in self.rules.items()},
            {numbers[g]: own.substituted(lambda s: literal(numbers[s])) for g, own in self.written.items()},
            {
                numbers[gene]: [each._replace(source=numbers[each.source]) for each in own]
                for gene, own in self.regulations.items()
            },
            source,
            self.notes,
            stored=self.stored._replace(
                states=self._renamed(self.stored.states, genes, numbers),
                perturbations=self._renamed(self.stored.perturbations, genes, numbers),
            ),
        )

    def _renamed(
        self, named: Mapping[str, Mapping[str, int]], genes: tuple[str, ...], numbers: Sequence[int]
    ) -> dict[str, dict[str, int]]:
        places = dict(zip(self.genes, numbers, strict=True))
        return {
            name: {genes[places[gene]]: value for gene, value in own.items()} for name, own in named.items()
        }


def _renumbered(
    networks: Sequence[Network], genes: tuple[str, ...], numbers: Sequence[int]
) -> tuple[Network, ...]:
    """The `genes` are theirs, in another order."""
    renumbered = cache(lambda rule: rule.renumbered(numbers))
    order = sorted(range(len(genes)), key=numbers.__getitem__)
    return tuple(Network(genes, tuple(renumbered(each.rules[gene]) for gene in order)) for each in networks)
