"""Turns draws of networks into probabilities and their errors. No other file makes a probability from draws.

A probability is the share of the draws in which something holds. There is one adjustment: few draws cannot
show that something is certain, so they are joined by one more, of which nothing is known.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from math import hypot, inf, sqrt
from typing import NamedTuple, TypeVar

import numpy as np

from satgrn.mcmc.samples import SIGNS, Samples, SignedSupport
from satgrn.model import Floats, Network, Sign
from satgrn.result import Count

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


def signed_support(shares: SignedSupport, samples: Samples | None, network: Network) -> Support:
    """The support of each edge, with the sign that it has in the network, or else with its likeliest.

    Without `samples`, the shares are sums over all rules. With them, an edge that changes slowly in the
    chains counts for fewer draws than the rest.
    """
    signs = {
        (source, gene): sign
        for gene, rule in enumerate(network.rules)
        for source, sign in zip(rule.regulators, rule.signs, strict=True)
    }
    worths, share_errors = samples.precision if samples else ({}, {})
    chances = {}
    errors = {}
    for edge, by_sign in shares.items():
        at = SIGNS.index(signs.setdefault(edge, SIGNS[int(np.argmax(by_sign))]))
        worth = worths[edge][at] if samples else inf
        of_share = share_errors[edge][at] if samples else 0.0
        chances[edge] = round(probability(by_sign[at], worth), DIGITS)
        errors[edge] = round(standard_error(by_sign[at], worth, of_share), DIGITS)
    return Support(chances, signs, errors=errors)
