"""Each gene's menu: the rules that any chain has held so far, from which all chains draw proposals.

Two rules that fit about equally well often share no regulator, and every rule between them fits badly. Steps
of one regulator then hardly ever cross, and a draw from the menu does at once. A menu only proposes: the
Metropolis-Hastings test allows for it, so the posterior stays as it is.
"""

from typing import Any, NamedTuple

import numpy as np

from satgrn.model import Floats, Ints
from satgrn.runtime.jit import inlined
from satgrn.runtime.splitmix import uniform

FLATTENING = 0.6
"""A rule is proposed in proportion to this power of how often it was held. Below 1, a rule that few chains
have found is still offered often enough for the others to weigh it."""


class Menus(NamedTuple):
    """Gene g has the `entries` from `first[g]` on, in the order of their keys.

    `sums` adds up their chances of being proposed. `unlisted` is the log chance that counts for any other
    rule. It is minus infinity, except in a burn-in, where any rule may be left for one on the menu.
    """

    first: Ints
    entries: np.ndarray
    sums: Floats
    log_chances: Floats
    unlisted: float

    @classmethod
    def of(cls, held: np.ndarray, genes: Ints, burning_in: bool) -> "Menus":
        """Make them from the records that these genes have held. Each gene has at least one."""
        _, places, counts = np.unique(held["key"], return_index=True, return_counts=True)
        order = np.argsort(genes[places], kind="stable")
        places = places[order]
        owners = genes[places]
        weights = counts[order] ** FLATTENING
        chances = weights / np.bincount(owners, weights)[owners]
        return cls(
            np.searchsorted(owners, np.arange(owners[-1] + 2)),
            held[places],
            np.cumsum(chances) - owners,
            np.log(chances),
            float(np.log(chances.min())) if burning_in else -np.inf,
        )


@inlined
def draw_entry(gene: int, menus: Any, stream: Any) -> int:
    """Draw a place in this gene's menu."""
    point = uniform(stream)
    low = menus.first[gene]
    high = menus.first[gene + 1] - 1
    while low < high:
        middle = (low + high) >> 1
        if menus.sums[middle] < point:
            low = middle + 1
        else:
            high = middle
    return int(low)


@inlined
def log_proposal_chance(gene: int, rule: Any, menus: Any) -> float:
    """The log chance that `draw_entry` gives this rule."""
    low = menus.first[gene]
    high = menus.first[gene + 1] - 1
    while low < high:
        middle = (low + high) >> 1
        if menus.entries[middle].key < rule.key:
            low = middle + 1
        else:
            high = middle
    return float(menus.log_chances[low] if menus.entries[low].key == rule.key else menus.unlisted)
