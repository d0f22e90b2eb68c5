"""Turns draws of networks into probabilities and their errors. No other file makes a probability from draws.

A probability is the share of the draws in which something holds. There is one adjustment: few draws cannot
show that something is certain, so they are joined by one more, of which nothing is known.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from math import hypot, inf, prod, sqrt
from typing import NamedTuple, TypeVar

import numpy as np

from satgrn.mcmc.diagnostics import diagnose
from satgrn.mcmc.samples import (
    LARGEST_ERROR,
    LARGEST_R_HAT,
    MATTERS,
    SIGNS,
    STUCK_R_HAT,
    UNSETTLED_WORTH,
    Samples,
    SignedSupport,
)
from satgrn.model import AnyRule, Floats, Ints, Network, Sign
from satgrn.result import Convergence, Count

Figures = Mapping[tuple[int, int], float]
"""One for each (source, target)."""
Shares = TypeVar("Shares", float, Floats)

DIGITS = 6
"""More would only show the rounding of sums."""


class Support(NamedTuple):
    """Each edge's probability, for the sign given. `errors` are standard errors from one seed to the next.

    `shares` and `consistent` are given only if the figures are exact.
    """

    chances: Figures
    signs: Mapping[tuple[int, int], Sign] = {}
    shares: Figures | None = None
    consistent: Count | None = None
    errors: Mapping[tuple[int, int], float] = {}

    def with_certain(self, edges: Iterable[tuple[int, int]]) -> "Support":
        """Return the same with a support of 1 for the edges that the constraints demand."""
        certain = dict.fromkeys(edges, 1.0)
        errors = {**self.errors, **dict.fromkeys(certain, 0.0)}
        return self._replace(chances={**self.chances, **certain}, errors=errors)


def probability(shares: Shares, worth: float, unknown: float = 0) -> Shares:
    """Estimate probabilities from shares of draws that are `worth` so many independent ones.

    The one further draw counts as `unknown`: 0 for an edge, since most are absent, and a half for a state.
    """
    return shares + (unknown - shares) / (worth + 1)


def standard_error(share: float, worth: float, of_share: float | None = None) -> float:
    """The error of a probability: that of its share, and the doubt about what no draw has shown."""
    if of_share is None:
        of_share = sqrt(share * (1 - share) / worth)
    return hypot(of_share, share / (worth + 1))


def edge_shares(networks: Sequence[Network]) -> dict[tuple[int, int], float]:
    """The share of the networks that has each edge, with any sign."""
    having: Counter[tuple[int, int]] = Counter()
    for (gene, rule), times in Counter(each for n in networks for each in enumerate(n.rules)).items():
        having.update({(source, gene): times for source in rule.regulators})
    return {edge: times / len(networks) for edge, times in sorted(having.items())}


def unsigned_support(shares: Figures, worth: float) -> Support:
    """The support of edges with any sign, from draws that are `worth` so many independent ones."""
    chances = {edge: probability(share, worth) for edge, share in shares.items()}
    errors = {edge: round(standard_error(share, worth), DIGITS) for edge, share in shares.items()}
    return Support(chances, errors=errors)


def signed_support(
    shares: SignedSupport, samples: Samples | None, network: Network, summed: Convergence | None = None
) -> Support:
    """The support of each edge, with the sign that it has in the network, or else with its likeliest.

    Without `samples`, the shares are sums: over all rules, or over so many as `summed` says. With them, an
    edge that changes slowly in the chains counts for fewer draws than the rest.
    """
    signs = {
        (source, gene): sign
        for gene, rule in enumerate(network.rules)
        for source, sign in zip(rule.regulators, rule.signs, strict=True)
    }
    worths, share_errors = samples.precision if samples else ({}, {})
    whole = max(summed.effective_draws, UNSETTLED_WORTH) if summed else inf
    chances = {}
    errors = {}
    for edge, by_sign in shares.items():
        at = SIGNS.index(signs.setdefault(edge, SIGNS[int(np.argmax(by_sign))]))
        worth = worths[edge][at] if samples else whole
        of_share = share_errors[edge][at] if samples else 0.0
        chances[edge] = round(probability(by_sign[at], worth), DIGITS)
        errors[edge] = round(standard_error(by_sign[at], worth, of_share), DIGITS)
    return Support(chances, signs, errors=errors)


def shares_of(costs: Iterable[float]) -> Floats:
    """Turn costs in nats into shares that sum to 1."""
    nats = np.fromiter(costs, float)
    weights = np.exp(nats.min() - nats)
    return np.asarray(weights / weights.sum())


def effective_count(shares: Floats) -> float:
    """Return how many equal draws are worth as much as draws with these shares, by Kish's formula."""
    return float(1 / (shares @ shares))


class Weighted(NamedTuple):
    """A draw of a revised model, whose weight is given as a `cost` in nats.

    Each gene in `options` has one of those rules, which have costs too. The other genes are as in the model.
    """

    options: Mapping[int, Mapping[AnyRule, float]]
    cost: float = 0

    @classmethod
    def of(cls, rules: Mapping[int, AnyRule], cost: float = 0) -> "Weighted":
        return cls({gene: {rule: 0.0} for gene, rule in rules.items()}, cost)

    @property
    def likeliest(self) -> dict[int, AnyRule]:
        return {gene: min(own, key=own.__getitem__) for gene, own in self.options.items()}

    def drawn(self, rng: np.random.Generator) -> dict[int, AnyRule]:
        """Draw a rule for each gene, by their costs."""
        rules = self.likeliest
        for gene, own in self.options.items():
            if len(own) > 1:
                rules[gene] = list(own)[rng.choice(len(own), p=shares_of(own.values()))]
        return rules


class GeneSet(NamedTuple):
    """The likeliest `rules` of the draws that change one set of genes, and the probability of that set."""

    rules: Mapping[int, AnyRule]
    support: float


class _Estimate(NamedTuple):
    share: float
    probability: float
    error: float
    worth: float
    r_hat: float


@dataclass(frozen=True, eq=False)
class RevisedModels:
    """Weighted draws of revisions of a `model`. The one further draw is the model as it was given.

    They are `worth` at most so many independent ones, which is infinite for a finished sum. Where they were
    sampled, `chains` has their places, as chain x draw, and what changes slowly in those counts for fewer.
    """

    model: Mapping[int, AnyRule]
    draws: Sequence[Weighted]
    worth: float = inf
    chains: Ints | None = None
    gene_worths: Mapping[int, float] = field(default_factory=dict)
    """A smaller `worth` for some genes, such as those whose rules come from an unfinished search."""

    @cached_property
    def weights(self) -> Floats:
        return shares_of(draw.cost for draw in self.draws)

    @cached_property
    def blame(self) -> dict[int, float]:
        """The probability that each gene's rule is wrong, for the genes that any draw changes."""
        return {gene: found.probability for gene, found in self._changed.items()}

    def rule_shares(self, gene: int) -> dict[AnyRule, float]:
        """Return the share of the weight that each of a gene's rules has, the old one included."""
        rules, having = self._table(gene)
        return dict(zip(rules, (having @ self.weights).tolist(), strict=True))

    def rule_support(self, gene: int) -> dict[AnyRule, float]:
        """Return the probability of each rule that might replace a gene's old one."""
        rules, having = self._table(gene)
        found = self._estimates(having, self._worth_for(gene))
        return {
            rule: own.probability
            for rule, own in zip(rules, found, strict=True)
            if own.share and rule != self.model[gene]
        }

    def edge_support(self, network: Network) -> Support:
        """Return the support of each edge, with its sign in the network, or else with its likeliest."""
        chances = {}
        signs = {}
        errors = {}
        for (source, gene), by_sign in self._edges.items():
            rule = network.rules[gene]
            likeliest = max(by_sign.items(), key=lambda each: each[1].share)[0]
            sign = dict(zip(rule.regulators, rule.signs, strict=True)).get(source, likeliest)
            if sign in by_sign and by_sign[sign].probability:
                signs[source, gene] = sign
                chances[source, gene] = by_sign[sign].probability
                errors[source, gene] = by_sign[sign].error
        return Support(chances, signs, errors=errors)

    def gene_sets(self, least_blame: float = 0) -> list[GeneSet]:
        """Group the draws by the genes that they change, and return the groups, likeliest first.

        A gene with no more than `least_blame` of the weight counts as unchanged.
        """
        slight = {gene for gene, found in self._changed.items() if found.share <= least_blame}
        shares = {gene: self.rule_shares(gene) for gene in self._places}
        top = {gene: max(own.values()) for gene, own in shares.items()}
        rules = [draw.likeliest for draw in self.draws]
        typical = [prod(shares[gene][rule] / top[gene] for gene, rule in own.items()) for own in rules]
        groups: dict[frozenset[int], list[int]] = {}
        for at in np.flatnonzero(self.weights).tolist():
            changed = {gene for gene, rule in rules[at].items() if rule != self.model.get(gene, rule)}
            groups.setdefault(frozenset(changed - slight), []).append(at)
        ranked = sorted(groups.values(), key=lambda places: -self.weights[places].sum())
        having = np.array([np.bincount(places, minlength=len(rules)) for places in ranked], float)
        most = min([self.worth, *self.gene_worths.values()])
        sets = []
        for places, found in zip(ranked, self._estimates(having, most), strict=True):
            best = rules[max(places, key=typical.__getitem__)]
            sets.append(GeneSet({g: rule for g, rule in best.items() if g not in slight}, found.probability))
        return sets

    def convergence(self, of_chains: Convergence) -> Convergence:
        """Hold the chains' verdict to the weights too, and to the changes, which may show in no edge."""
        edges = (found for by_sign in self._edges.values() for found in by_sign.values())
        mattering = [found for found in (*self._changed.values(), *edges) if found.share >= MATTERS]
        if of_chains.r_hat is None or not mattering:
            return of_chains
        error = max(of_chains.error, *(found.error for found in mattering))
        r_hat = max(of_chains.r_hat, *(found.r_hat for found in mattering))
        return of_chains._replace(
            converged=of_chains.converged and error <= LARGEST_ERROR and r_hat <= LARGEST_R_HAT,
            r_hat=round(min(r_hat, STUCK_R_HAT), 3),
            error=round(error, 3),
        )

    def resampled(self, count: int, rng: np.random.Generator) -> list[tuple[int, dict[int, AnyRule]]]:
        """Return so many revisions of equal weight, in the draws' order, each with the place of its draw."""
        # Evenly spaced points keep each draw's share as nearly as whole numbers can.
        totals = self.weights.cumsum()
        points = (rng.random() + np.arange(count)) / count * totals[-1]
        return [(at, self.draws[at].drawn(rng)) for at in np.searchsorted(totals, points).tolist()]

    @cached_property
    def _places(self) -> dict[int, list[int]]:
        """For each gene, the draws that have options for it."""
        places: dict[int, list[int]] = {}
        for at, draw in enumerate(self.draws):
            for gene in draw.options:
                places.setdefault(gene, []).append(at)
        return dict(sorted(places.items()))

    def _table(self, gene: int) -> tuple[list[AnyRule], Floats]:
        """Return a gene's rules, with the old one first, and rule x draw: the chance of that rule there."""
        places = self._places.get(gene, [])
        having: dict[AnyRule, Floats] = defaultdict(lambda: np.zeros(len(self.draws)))
        if gene in self.model:
            having[self.model[gene]][:] = 1
            having[self.model[gene]][places] = 0
        for at in places:
            options = self.draws[at].options[gene]
            shares = shares_of(options.values()).tolist() if len(options) > 1 else [1]
            for rule, share in zip(options, shares, strict=True):
                having[rule][at] = share
        return list(having), np.array(list(having.values())).reshape(-1, len(self.draws))

    @cached_property
    def _changed(self) -> dict[int, _Estimate]:
        genes = [gene for gene in self._places if gene in self.model]
        having = np.array([self._table(gene)[1][1:].sum(axis=0) for gene in genes])
        most = np.minimum([self.gene_worths.get(gene, inf) for gene in genes], self.worth)
        found = zip(genes, self._estimates(having, most), strict=True)
        return {gene: own for gene, own in found if own.share}

    def _worth_for(self, gene: int) -> float:
        """Nothing about a gene's new rule is known better than whether it has one."""
        return self._changed[gene].worth if gene in self._changed else self.worth

    @cached_property
    def _edges(self) -> dict[tuple[int, int], dict[Sign, _Estimate]]:
        edges: dict[tuple[int, int], dict[Sign, _Estimate]] = {}
        for gene in sorted({*self.model, *self._places}):
            old = self.model.get(gene)
            given = list(zip(old.regulators, old.signs, strict=True)) if old else []
            signed = given
            found = [_Estimate(1, 1.0, 0.0, self.worth, 1)] * len(given)
            if gene in self._places:
                having: dict[tuple[int, Sign], Floats] = {}
                for rule, own in zip(*self._table(gene), strict=True):
                    for edge in zip(rule.regulators, rule.signs, strict=True):
                        having[edge] = having.get(edge, 0) + own
                signed = list(having)
                unknown = [edge in given for edge in signed]
                found = self._estimates(np.array(list(having.values())), self._worth_for(gene), unknown)
            for (source, sign), estimate in zip(signed, found, strict=True):
                edges.setdefault((source, gene), {})[sign] = estimate
        return edges

    def _estimates(
        self, having: Floats, most: float | Floats, unknown: Sequence[bool] = ()
    ) -> list[_Estimate]:
        """Estimate each row of question x draw, from draws that are worth at `most` so many."""
        if not len(having):
            return []
        shares = np.minimum(having @ self.weights, 1)
        worths = np.full(len(having), most, float)
        errors = np.zeros(len(having))
        r_hats = np.ones(len(having))
        if self.chains is not None:
            r_hats, effective, _ = diagnose(having[:, self.chains] > 0)
            efficiency = np.minimum(effective / len(self.draws), 1)
            worths = np.minimum(most, efficiency * effective_count(self.weights))
            errors = np.sqrt((having - shares[:, None]) ** 2 @ self.weights**2 / efficiency)
        found = []
        for at, share in enumerate(shares.tolist()):
            further = float(unknown[at]) if unknown else 0.0
            worth = float(worths[at])
            chance = round(probability(share, worth, further), DIGITS)
            error = round(standard_error(abs(share - further), worth, float(errors[at])), DIGITS)
            found.append(_Estimate(share, chance, error, worth, float(r_hats[at])))
        return found
