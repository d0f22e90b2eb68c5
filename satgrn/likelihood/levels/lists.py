"""Each gene's rules with their probabilities. A network is drawn by drawing each gene's rule on its own."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from satgrn.candidates.evidence import Evidence
from satgrn.likelihood.levels.sums import Rules, edge_chances
from satgrn.likelihood.levels.tables import tables_of
from satgrn.mcmc.driver import RULE
from satgrn.mcmc.samples import SIGNS, Draw, SignedSupport
from satgrn.mcmc.thinning import thinned
from satgrn.model import MISSING, AnyRule, Flags, Floats, Ints, Rule, States

NEGLIGIBLE = 0.001
"""An edge with less support is not listed."""


@dataclass(frozen=True, eq=False)
class RuleList:
    """One gene's `tabled` rules, by size, and then those that are `named`. The probabilities sum to 1."""

    tabled: Sequence[Rules]
    named: Mapping[AnyRule, float]
    _made: dict[int, AnyRule] = field(default_factory=dict)

    @classmethod
    def of(cls, rules: Sequence[Rules], on: float, count: int, fixed: Evidence, gene: int) -> "RuleList":
        """Keep about `count` rules that meet the `fixed` rows. A constant is `on` so often."""
        constant = sum(own.weights.sum() for own in rules if not own.sets.shape[1])
        both = Rules(np.zeros((2, 0), np.int64), np.arange(2), constant * np.array([1 - on, on]))
        rules = [both, *(own for own in rules if own.sets.shape[1])]
        weights = np.concatenate([own.weights for own in rules])
        meeting = weights * np.concatenate([_meets(own, fixed, gene) for own in rules])
        # If no rule meets them, the draws are found invalid later, and a valid network stands in.
        weights = meeting if meeting.any() else weights
        taken, chances = thinned(weights, count)
        kept = np.zeros(len(weights))
        kept[taken] = weights[taken] / chances
        parts = np.split(kept / kept.sum(), np.cumsum([len(own.weights) for own in rules])[:-1])
        tabled = [
            Rules(own.sets[part > 0], own.tables[part > 0], part[part > 0])
            for own, part in zip(rules, parts, strict=True)
        ]
        return cls(tabled, {})

    @property
    def weights(self) -> Floats:
        return np.concatenate([*(own.weights for own in self.tabled), list(self.named.values())])

    def rule(self, at: int) -> AnyRule:
        if at not in self._made:
            self._made[at] = self._make(at)
        return self._made[at]

    def drawn(self, count: int, rng: np.random.Generator) -> Ints:
        totals = self.weights.cumsum()
        return np.asarray(np.searchsorted(totals, rng.random(count) * totals[-1]))

    def edges(self) -> dict[int, list[float]]:
        """Return each regulator's probability with each sign."""
        sources = np.unique(
            np.concatenate([np.zeros(0, np.int64), *(own.sets.ravel() for own in self.tabled)])
        )
        local = [own._replace(sets=np.searchsorted(sources, own.sets)) for own in self.tabled]
        found = dict(zip(sources.tolist(), edge_chances(local, len(sources)).tolist(), strict=True))
        for rule, weight in self.named.items():
            for source, sign in zip(rule.regulators, rule.signs, strict=True):
                found.setdefault(source, [0.0] * len(SIGNS))[SIGNS.index(sign)] += weight
        return found

    def reading(self, genes: Ints) -> Flags:
        """Return whether each rule has one of these genes as a regulator."""
        tabled = (np.isin(own.sets, genes).any(axis=1) for own in self.tabled)
        named = [np.isin(rule.regulators, genes).any() for rule in self.named]
        return np.concatenate([*tabled, np.array(named, dtype=bool)])

    def reweighted(self, factors: Floats) -> "RuleList":
        """Multiply the rules' probabilities, and make them sum to 1 again."""
        weights = self.weights * factors
        ends = np.cumsum([len(own.weights) for own in self.tabled], dtype=int)
        *parts, named = np.split(weights / weights.sum(), ends)
        return RuleList(
            [own._replace(weights=part) for own, part in zip(self.tabled, parts, strict=True)],
            dict(zip(self.named, named.tolist(), strict=True)),
        )

    def outputs(self, states: States) -> Floats:
        """Return the probability that the rule gives 1 in each state."""
        total = np.zeros(len(states))
        for own in self.tabled:
            total += _outputs(own, states) @ own.weights
        for rule, weight in self.named.items():
            total += weight * rule.evaluate(states)
        return total

    def _make(self, at: int) -> AnyRule:
        for own in self.tabled:
            if at < len(own.weights):
                outputs = tables_of(own.sets.shape[1]).outputs[own.tables[at]]
                return Rule.reduced(own.sets[at].tolist(), "".join("01"[bit] for bit in outputs.tolist()))
            at -= len(own.weights)
        return list(self.named)[at]


def _outputs(rules: Rules, states: States) -> np.ndarray:
    """State x rule."""
    size = rules.sets.shape[1]
    rows = np.zeros((len(states), len(rules.sets)), np.int8)
    for slot in range(size):
        rows = 2 * rows + states[:, rules.sets[:, slot]]
    return np.asarray(tables_of(size).outputs[rules.tables, rows])


def _meets(rules: Rules, fixed: Evidence, gene: int) -> np.ndarray:
    """Whether each rule keeps the fixed rows in which its regulators are known."""
    binding = fixed.weights[:, gene] != 0
    states = fixed.inputs[binding]
    wrong = _outputs(rules, states.clip(0)) != (fixed.weights[binding, gene] > 0)[:, None]
    return np.asarray(~(wrong & (states[:, rules.sets] != MISSING).all(axis=2)).any(axis=0))


def support_of(lists: Sequence[RuleList]) -> SignedSupport:
    return {
        (source, gene): chances
        for gene, own in enumerate(lists)
        for source, chances in own.edges().items()
        if sum(chances) >= NEGLIGIBLE
    }


def networks_of(lists: Sequence[RuleList], rates: Floats, count: int, rng: np.random.Generator) -> list[Draw]:
    """Draw so many independent networks."""
    rules = [map(own.rule, own.drawn(count, rng).tolist()) for own in lists]
    return [Draw(network, rates) for network in zip(*rules, strict=True)]


class ListChain:
    """Draws one gene's rule at a time from its list, for a guard to refuse. All begin at the `start`."""

    UNMOVED = -1

    def __init__(
        self, lists: Sequence[RuleList], start: Sequence[AnyRule], rates: Floats, rng: np.random.Generator
    ) -> None:
        self.stride = self.visits = len(lists)
        self.places = np.full(len(lists), self.UNMOVED)
        self.arrays = [self.places]
        self._lists = lists
        self._start = start
        self._rates = rates
        self._rng = rng

    def begin(self, number: int) -> None:
        """The genes share nothing that is drawn."""

    def gene_of(self, visit: int) -> int:
        return visit

    def visit(self, first: int, last: int, stages: int) -> None:
        for gene in range(first, last) if stages & RULE else ():
            self.places[gene] = self._lists[gene].drawn(1, self._rng)[0]

    def rules(self, genes: slice = slice(None)) -> list[AnyRule]:
        return [
            self._start[gene]
            if self.places[gene] == self.UNMOVED
            else self._lists[gene].rule(self.places[gene])
            for gene in range(len(self._lists))[genes]
        ]

    def record(self) -> Floats:
        return self._rates
