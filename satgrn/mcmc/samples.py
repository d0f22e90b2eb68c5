"""Networks drawn from a posterior: the share of them that has each edge, and how well that is known."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np

from satgrn.mcmc.diagnostics import FEWEST_CHAINS, FEWEST_DRAWS, Diagnostics, diagnose
from satgrn.model import AnyRule, Floats, Ints, Rule, Sign, States
from satgrn.result import Convergence

SIGNS: tuple[Sign, ...] = ("+", "-", "±")
SignedSupport = Mapping[tuple[int, int], Sequence[float]]
"""For each (source, target), the probability of that edge with each of the SIGNS."""

MATTERS = 0.1
"""An edge matters from this share of the draws on. One chain in eight that is stuck with it gives more."""
LARGEST_ERROR = 0.05
"""Of an edge that matters, in chains that have converged. Another seed then seldom moves it by 0.15."""
LARGEST_R_HAT = 1.1
"""The bound of Gelman and Rubin. Above it, the chains have not seen the same networks."""
STUCK_R_HAT = 99.0
"""It stands for an infinite R-hat, which JSON cannot hold."""
UNSETTLED_WORTH = 0.5
"""Networks from a burn-in are not yet draws of the posterior, so together they count as less than one."""
NARROW = 3
"""Rules of up to this many regulators share few tables, so those with one table are evaluated together."""
VALUES_AT_ONCE = 1_000_000
"""The size of the arrays that are worked on, which bounds the memory."""


class Draw(NamedTuple):
    """`rates` are each gene's updates in a typical interval, or None where all genes step together."""

    rules: tuple[AnyRule, ...]
    rates: Floats | None = None
    chain: int = 0


class _Tally(NamedTuple):
    """Each different pair of a gene and its rule, and draw x gene: the place of that pair."""

    pairs: list[tuple[int, AnyRule]]
    places: Ints

    @property
    def counts(self) -> Ints:
        return np.bincount(self.places.ravel())


class _SignedEdges(NamedTuple):
    """The edges that any draw has, by target, source and sign, and the share of the draws that has each.

    `of_pairs` lists the edges of each pair of the tally, padded with -1.
    """

    targets: Ints
    sources: Ints
    signs: Ints
    shares: Floats
    of_pairs: Ints


@dataclass(frozen=True, eq=False)
class Samples:
    """Each chain's draws are in order. A stop leaves them not `complete`, or in the burn-in not `settled`."""

    draws: Sequence[Draw]
    complete: bool = True
    settled: bool = True
    independent: bool = False

    def keeping(self, kept: Sequence[Draw]) -> "Samples":
        return replace(self, draws=kept)

    @cached_property
    def support(self) -> SignedSupport:
        return self._by_edge(self._edges.shares, 0.0)

    @cached_property
    def precision(self) -> tuple[SignedSupport, SignedSupport]:
        """For each edge and sign: its effective number of draws, and the standard error of its share.

        An edge that hardly moved may just have been stuck. So none counts for more draws than all the edges
        of its target together do or, if none of them moved, those of the whole network.
        """
        targets = self._edges.targets
        found = self._diagnose(np.arange(len(targets)))
        squares = np.bincount(targets, found.error**2)
        variances = np.bincount(targets, found.error**2 * found.effective_draws)
        by_gene = np.divide(
            variances, squares, out=np.full(len(squares), float(self.worth)), where=squares > 0
        )
        worths = np.minimum(found.effective_draws, np.minimum(by_gene, len(self.draws))[targets])
        return self._by_edge(worths, self.worth), self._by_edge(found.error, 0.0)

    @cached_property
    def worth(self) -> float:
        """The effective number of draws, over all the edges that matter."""
        if not self.settled:
            return UNSETTLED_WORTH
        if self.independent:
            return len(self.draws)
        if self.comparable is None:
            return 1
        found = self._mattering[1]
        if not found.error.any():
            return self.comparable.size
        squares = found.error**2
        return float(np.clip(squares @ found.effective_draws / squares.sum(), 1, len(self.draws)))

    @cached_property
    def convergence(self) -> Convergence:
        chains = 0 if self.independent else len({draw.chain for draw in self.draws})
        if not self.independent and self.comparable is None:
            return Convergence(False, chains, len(self.draws), int(self.worth), None, 0.5)
        found = self._mattering[1]
        r_hat = float(found.r_hat.max(initial=1))
        error = max(float(found.error.max(initial=0)), 1 / (self.worth + 1))
        converged = self.complete and error <= LARGEST_ERROR and r_hat <= LARGEST_R_HAT
        stated = round(min(r_hat, STUCK_R_HAT), 3)
        return Convergence(converged, chains, len(self.draws), int(self.worth), stated, round(error, 3))

    @property
    def gene_errors(self) -> Floats:
        """For each gene, the largest standard error among its regulators that matter."""
        edges, found = self._mattering
        errors = np.zeros(len(self.draws[0].rules))
        np.maximum.at(errors, self._edges.targets[edges], found.error)
        return errors

    @property
    def unsettled_genes(self) -> list[int]:
        """The targets of the edges that matter and have not converged, the worst first."""
        if self.comparable is None:
            return []
        edges, found = self._mattering
        order = np.argsort(-found.error, kind="stable")
        failing = order[((found.error > LARGEST_ERROR) | (found.r_hat > LARGEST_R_HAT))[order]]
        return list(dict.fromkeys(self._edges.targets[edges[failing]].tolist()))

    def outputs(self, states: States) -> Floats:
        """State x gene: the probability that the gene's rule gives 1."""
        columns = np.asfortranarray(states)
        total = np.zeros(states.shape[::-1])
        alike = defaultdict(list)
        for (gene, rule), times in zip(self._tally.pairs, self._tally.counts.tolist(), strict=True):
            if isinstance(rule, Rule) and len(rule.regulators) <= NARROW:
                alike[rule.table].append((gene, times, *rule.regulators))
            else:
                total[gene] += times * rule.evaluate(columns)
        for table, own in alike.items():
            for part in np.array_split(np.array(own), 1 + len(own) * len(states) // VALUES_AT_ONCE):
                shape = Rule(tuple(range(part.shape[1] - 2)), table)
                inputs = columns.T[part[:, 2:]].swapaxes(1, 2)
                np.add.at(total, part[:, 0], part[:, 1:2] * shape.evaluate(inputs))
        return total.T / len(self.draws)

    @cached_property
    def _tally(self) -> _Tally:
        genes = len(self.draws[0].rules)
        rules = [rule for draw in self.draws for rule in draw.rules]
        # Hashing a rule is slow, and the draws mostly share their objects.
        objects = np.fromiter(map(id, rules), np.int64, len(rules))
        keys = np.unique(objects, return_inverse=True)[1].reshape(-1, genes) * genes + np.arange(genes)
        _, firsts, distinct = np.unique(keys.ravel(), return_index=True, return_inverse=True)
        order = np.argsort(firsts)
        seen: dict[tuple[int, AnyRule], int] = {}
        numbers = np.empty(len(firsts), np.int64)
        numbers[order] = [
            seen.setdefault((at % genes, rules[at]), len(seen)) for at in firsts[order].tolist()
        ]
        return _Tally(list(seen), numbers[distinct].reshape(-1, genes))

    @cached_property
    def _edges(self) -> _SignedEdges:
        pairs = self._tally.pairs
        genes = self._tally.places.shape[1]
        sizes = np.array([len(rule.regulators) for _, rule in pairs])
        owners = np.repeat(np.arange(len(pairs)), sizes)
        targets = np.array([gene for gene, _ in pairs])[owners]
        sources = np.fromiter(chain.from_iterable(rule.regulators for _, rule in pairs), np.int64)
        signs = np.fromiter(map(SIGNS.index, chain.from_iterable(rule.signs for _, rule in pairs)), np.int64)
        codes = np.ravel_multi_index((targets, sources, signs), (genes, genes, len(SIGNS)))
        unique, numbers = np.unique(codes, return_inverse=True)
        of_pairs = np.full((len(pairs), sizes.max()), -1)
        of_pairs[np.arange(sizes.max()) < sizes[:, None]] = numbers
        shares = np.bincount(numbers, self._tally.counts[owners], len(unique)) / len(self.draws)
        targets, sources, signs = np.unravel_index(unique, (genes, genes, len(SIGNS)))
        return _SignedEdges(targets, sources, signs, shares, of_pairs)

    def _by_edge(self, values: Floats, absent: float) -> SignedSupport:
        edges = self._edges
        found: dict[tuple[int, int], list[float]] = {}
        columns = (edges.sources, edges.targets, edges.signs, values)
        for source, target, sign, value in zip(*(each.tolist() for each in columns), strict=True):
            found.setdefault((source, target), [absent] * len(SIGNS))[sign] = value
        return found

    @cached_property
    def comparable(self) -> Ints | None:
        """Chain x draw: places in `draws`, thinned to the shortest chain. None if they cannot be compared."""
        chains = np.array([draw.chain for draw in self.draws])
        own = [np.flatnonzero(chains == number) for number in np.unique(chains)]
        length = min(map(len, own))
        if not self.settled or len(own) < FEWEST_CHAINS or length < FEWEST_DRAWS:
            return None
        return np.array([each[np.arange(length) * len(each) // length] for each in own])

    @cached_property
    def _mattering(self) -> tuple[Ints, Diagnostics]:
        edges = np.flatnonzero(self._edges.shares >= MATTERS)
        return edges, self._diagnose(edges)

    def _diagnose(self, edges: Ints) -> Diagnostics:
        """Diagnose some of the signed edges, given in ascending order."""
        if self.independent or self.comparable is None or not len(edges):
            shares = self._edges.shares[edges]
            worth = self.worth if len(edges) else 1
            errors = np.sqrt(shares * (1 - shares) / max(worth, 1))
            return Diagnostics(np.ones(len(edges)), np.full(len(edges), worth), errors)
        places = self._tally.places[self.comparable.ravel()]
        parts = []
        for some in np.array_split(edges, -(-len(edges) * len(places) // VALUES_AT_ONCE)):
            # The last row takes the padding and the edges that were not asked for.
            rows = np.full(len(self._edges.shares) + 1, len(some))
            rows[some] = np.arange(len(some))
            present = self._edges.of_pairs[places[:, np.unique(self._edges.targets[some])]]
            indicators = np.zeros((len(some) + 1, len(places)), dtype=bool)
            indicators[rows[present], np.arange(len(places))[:, None, None]] = True
            parts.append(diagnose(indicators[:-1].reshape(len(some), *self.comparable.shape)))
        return Diagnostics._make(map(np.concatenate, zip(*parts, strict=True)))
