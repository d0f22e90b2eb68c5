"""A Boolean network: one rule per gene."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from satgrn.errors import InputError, unknown_gene
from satgrn.model.arrays import States
from satgrn.model.formula import Formula, quoted
from satgrn.model.rule import AnyRule, Rule
from satgrn.model.states import PerturbationLike, StateLike, held_genes, perturbation_of, start_state
from satgrn.model.tables import Sign, width
from satgrn.model.tabular import Records, Tabular
from satgrn.text import some

MOST_DRAWN = 150


class Edge(NamedTuple):
    """A regulator's effect on its target.

    `support` is the edge's probability; `share` is its part of the consistent networks.

    An estimated support has an `error`, which is its standard error from one seed to the next.
    """

    source: str
    target: str
    sign: Sign
    support: float | None = None
    share: float | None = None
    error: float | None = None


class Stored(NamedTuple):
    """The `states` and the `perturbations` that a model's file keeps under names.

    If the file was `multivalued`, the model is its Boolean form.
    """

    states: Mapping[str, Mapping[str, int]] = {}
    perturbations: Mapping[str, Mapping[str, int]] = {}
    multivalued: bool = False


@dataclass(frozen=True)
class Network(Tabular):
    """A Boolean rule for each gene.

    `formulas` has the rules of some genes as their authors wrote them.
    """

    genes: tuple[str, ...]
    rules: tuple[AnyRule, ...]
    formulas: Mapping[int, Formula] = field(default_factory=dict, compare=False, repr=False)
    stored: Stored = field(default_factory=Stored, compare=False, repr=False)

    def __post_init__(self) -> None:
        if len(self.rules) != len(self.genes) or len(set(self.genes)) != len(self.genes):
            raise InputError("A network needs different gene names, and one rule for each.")
        for rule in self.rules:
            if rule.regulators and not 0 <= rule.regulators[0] <= rule.regulators[-1] < len(self.genes):
                raise InputError(f"Regulators are gene numbers from 0 to {len(self.genes) - 1}.")

    def __str__(self) -> str:
        return "\n".join(f"{quoted(name)} = {self.rule_text(gene)}" for gene, name in enumerate(self.genes))

    def index(self, name: str, where: str = "The network") -> int:
        if name not in self.genes:
            raise unknown_gene(name, self.genes, where)
        return self.genes.index(name)

    def rule_text(self, gene: int) -> str:
        if gene in self.formulas:
            return formula_text(self.formulas[gene], self.genes)
        return rule_text(self.rules[gene], self.genes)

    def formula(self, gene: int) -> Formula:
        return self.formulas.get(gene) or self.rules[gene].formula

    @property
    def edges(self) -> tuple[Edge, ...]:
        return tuple(
            Edge(self.genes[source], target, sign)
            for target, rule in zip(self.genes, self.rules, strict=True)
            for source, sign in zip(rule.regulators, rule.signs, strict=True)
        )

    def step(self, states: States) -> States:
        """The plain simulator: one synchronous update of each complete state."""
        return np.stack([rule.evaluate(states) for rule in self.rules], axis=-1).astype(np.int8)

    def replacing(self, rules: Mapping[int, AnyRule]) -> "Network":
        """With other rules for the genes of these numbers."""
        return Network(self.genes, tuple(rules.get(gene, rule) for gene, rule in enumerate(self.rules)))

    def perturbed(self, held: PerturbationLike) -> "Network":
        """The network with these genes held: 0 for a knock-out, 1 for over-expression."""
        return self.replacing({gene: Rule.constant(value) for gene, value in self.held(held).items()})

    def held(self, given: PerturbationLike, where: str = "The perturbation") -> dict[int, int]:
        """Read a perturbation, which may be a stored one. Return its values by gene number."""
        return held_genes(perturbation_of(given, where, stored=self.stored.perturbations), self.genes, where)

    def start(self, given: StateLike) -> States:
        """Read a state, which may be a stored one. Where genes are given by name, the others are off."""
        states = self.stored.states
        if (
            isinstance(given, str)
            and states
            and given not in states
            and given.strip("01? ")
            and "=" not in given
        ):
            raise InputError(f"There is no state {given!r}. The model's states are {some([*states], 10)}.")
        return start_state(states.get(given, given) if isinstance(given, str) else given, self.genes)

    def to_networkx(self) -> Any:
        """A `networkx.DiGraph` with a `rule` on each gene and a `sign` on each edge."""
        import networkx

        graph = networkx.DiGraph()
        graph.add_nodes_from((name, {"rule": self.rule_text(gene)}) for gene, name in enumerate(self.genes))
        graph.add_edges_from((edge.source, edge.target, {"sign": edge.sign}) for edge in self.edges)
        return graph

    def drawing(self, edges: Sequence[Edge] = ()) -> str | None:
        """As SVG, with the support of the `edges`. None for a network too large to take in."""
        from satgrn.report.drawing import network_svg

        return network_svg(self, edges) if len(self.genes) <= MOST_DRAWN else None

    def _repr_svg_(self) -> str | None:
        return self.drawing()

    def _records(self) -> Records:
        return ("gene", "rule", "regulators"), (
            (name, self.rule_text(gene), tuple(self.genes[at] for at in self.rules[gene].regulators))
            for gene, name in enumerate(self.genes)
        )


def rule_text(rule: AnyRule, genes: tuple[str, ...]) -> str:
    if isinstance(rule, Rule):
        return _template(rule.table).format(*(quoted(genes[gene]) for gene in rule.regulators))
    return formula_text(rule.formula, genes)


def formula_text(formula: Formula, genes: tuple[str, ...]) -> str:
    return formula.text(lambda gene: quoted(genes[gene]))


@lru_cache(maxsize=1 << 16)
def _template(table: str) -> str:
    return Rule(tuple(range(width(table))), table).formula.text("{{{}}}".format)
