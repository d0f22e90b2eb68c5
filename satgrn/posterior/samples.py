"""Networks drawn from a posterior: their edges' support, and how far the chains agree on it."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from satgrn.candidates.space import RuleSpace
from satgrn.model import AnyRule, Floats, Ints, Rule, Sign, States
from satgrn.result import Convergence

SIGNS: tuple[Sign, ...] = ("+", "-", "±")
SignedSupport = Mapping[tuple[int, int], Sequence[float]]
"""For each (source, target), the probability of that edge with each of the SIGNS."""

ENOUGH_DRAWS, LARGEST_ERROR = 30, 0.2
NARROW, VALUES_AT_ONCE = 3, 1_000_000


class Draw(NamedTuple):
    """`rates` are each gene's updates in a typical interval, or None where all genes step together."""

    rules: tuple[AnyRule, ...]
    rates: Floats | None = None
    chain: int = 0


@dataclass(frozen=True, eq=False)
class Samples:
    """Each chain's draws are in order. A stop leaves them not `complete`, or in the burn-in not `settled`.

    The chains take so many `strata` in turn, and are meant to differ between those. A rule that reads
    other genes counts only by its gene's `credence`, where that is known.
    """

    draws: Sequence[Draw]
    complete: bool = True
    settled: bool = True
    independent: bool = False
    strata: int = 1
    credence: Floats | None = None

    def keeping(self, kept: Sequence[Draw]) -> "Samples":
        return replace(self, draws=kept)

    @cached_property
    def _counts(self) -> Counter[tuple[int, AnyRule]]:
        return Counter(each for draw in self.draws for each in enumerate(draw.rules))

    @cached_property
    def support(self) -> SignedSupport:
        support: dict[tuple[int, int], list[float]] = {}
        credence = {} if self.credence is None else dict(enumerate(self.credence.tolist()))
        for (gene, rule), times in self._counts.items():
            share = times / len(self.draws) * (1 if rule.regulators == (gene,) else credence.get(gene, 1))
            for source, sign in zip(rule.regulators, rule.signs, strict=True):
                support.setdefault((source, gene), [0.0] * len(SIGNS))[SIGNS.index(sign)] += share
        return support

    def believed(self, draw: Draw, usual: Sequence[Rule], rng: "np.random.Generator") -> Draw:
        """As often as its edges are chance, a gene that reads others gets its `usual` constant instead."""
        if self.credence is None:
            return draw
        rules = list(draw.rules)
        for gene in np.flatnonzero(rng.random(len(rules)) > self.credence).tolist():
            rules[gene] = rules[gene] if rules[gene].regulators in ((), (gene,)) else usual[gene]
        return draw._replace(rules=tuple(rules))

    def outputs(self, states: States) -> Floats:
        """State x gene: the probability that the gene's rule gives 1."""
        columns, total = np.asfortranarray(states), np.zeros(states.shape[::-1])
        alike = defaultdict(list)
        for (gene, rule), times in self._counts.items():
            if isinstance(rule, Rule) and len(rule.regulators) <= NARROW:
                alike[rule.table].append((gene, times, *rule.regulators))
            else:
                total[gene] += times * rule.evaluate(columns)
        for table, own in alike.items():
            for part in np.array_split(np.array(own), 1 + len(own) * len(states) // VALUES_AT_ONCE):
                shape = Rule(tuple(range(part.shape[1] - 2)), table)
                np.add.at(
                    total, part[:, 0], part[:, 1:2] * shape.evaluate(columns.T[part[:, 2:]].swapaxes(1, 2))
                )
        return total.T / len(self.draws)

    @cached_property
    def convergence(self) -> Convergence:
        """Split R-hat, and batch means with half a chain a batch, on the edges' indicators taken together."""
        total, chains = len(self.draws), sorted({draw.chain for draw in self.draws})
        if self.independent:
            return Convergence(total >= ENOUGH_DRAWS, 0, total, total, 1.0, round(0.5 / total**0.5, 3))
        own = ([draw for draw in self.draws if draw.chain == chain] for chain in chains)
        halves = [half for each in own for half in (each[: len(each) // 2], each[len(each) // 2 :]) if half]
        if not self.settled or len(halves) < 2:
            return Convergence(False, len(chains), total, 1, None, 0.5)
        place = {edge: at for at, edge in enumerate(self.support)}
        means = np.zeros((len(halves), len(self.support)))
        for mean, half in zip(means, halves, strict=True):
            edges = [
                place[s, gene]
                for draw in half
                for gene, rule in enumerate(draw.rules)
                for s in rule.regulators
            ]
            mean += np.bincount(np.array(edges, int), minlength=len(place)) / len(half)
        share, strata = means.mean(axis=0), np.array([half[0].chain % self.strata for half in halves])
        centres = {stratum: means[strata == stratum].mean(axis=0) for stratum in set(strata.tolist())}
        centred = np.array([centres[stratum] for stratum in strata.tolist()])
        errors = ((means - centred) ** 2).sum(axis=0) / max(1, len(halves) - len(centres)) / len(halves)
        spread, within = (share * (1 - share)).sum() + 1e-9, (means * (1 - means)).mean(axis=0).sum() + 1e-9
        effective = int(np.clip(spread / (errors.sum() + 1e-15), 1, total))
        error = max(float(errors.max(initial=0)), 1 / (effective + 1) ** 2) ** 0.5
        converged = self.complete and effective >= ENOUGH_DRAWS and error <= LARGEST_ERROR
        r_hat = round(
            min(float(((centred * (1 - centred)).mean(axis=0).sum() + 1e-9) / within) ** 0.5, 99), 3
        )
        return Convergence(converged, len(chains), total, effective, r_hat, round(error, 3))


def rules_from(regulators: Ints, sizes: Ints, tables: np.ndarray) -> list[AnyRule]:
    """From a chain's arrays, in which a table is a number and regulator j is bit j of its rows."""
    rows = zip(regulators.tolist(), sizes.tolist(), tables.tolist(), strict=True)
    return [_rule(tuple(sources[:size]), table) for sources, size, table in rows]


def given_rules(spaces: Sequence[RuleSpace]) -> list[AnyRule]:
    """In the order of `RuleChoices.given`."""
    return [rule for space in spaces for rule in space.given or ()]


def with_given(rules: Sequence[AnyRule], chosen: Ints, given: Sequence[AnyRule]) -> list[AnyRule]:
    """`chosen` is -1 for a gene that keeps its entry in `rules`."""
    return [rule if at < 0 else given[at] for rule, at in zip(rules, chosen.tolist(), strict=True)]


def chain_form(rule: Rule, required: frozenset[int]) -> tuple[list[int], Ints]:
    """The other way: the regulators with the `required` first, and the outputs by row."""
    regulators = [*sorted(required), *(source for source in rule.regulators if source not in required)]
    rows = np.arange(len(rule.table))[:, None] >> np.argsort(regulators) & 1
    return regulators, np.array(list(map(int, rule.table)))[rows @ (1 << np.arange(len(regulators))[::-1])]


@lru_cache(maxsize=1 << 18)
def _rule(regulators: tuple[int, ...], table: int) -> Rule:
    ordered = sorted(regulators)
    shape = _shape(tuple(map(ordered.index, regulators)), table)
    return Rule(tuple(ordered[at] for at in shape.regulators), shape.table)


@lru_cache(maxsize=1 << 16)
def _shape(ranks: tuple[int, ...], table: int) -> Rule:
    return Rule.reduced(ranks[::-1], "".join(str(table >> row & 1) for row in range(1 << len(ranks))))
