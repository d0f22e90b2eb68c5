"""What a search remembers of one gene: its cheapest rules, and the regulator sets that fit as well."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from satgrn.candidates.costs import Candidate
from satgrn.candidates.scan.hits import NEVER, Hits
from satgrn.candidates.tables import SMALL, cheapest, cheapest_compiled, sets_per_call
from satgrn.candidates.target import Target
from satgrn.model import Ints


class Ties(NamedTuple):
    """A sample of regulator sets that holds one in `thinning` of them."""

    sets: Ints
    errors: Ints
    thinning: int


def rank(candidate: Candidate) -> tuple[int, int, tuple[int, ...]]:
    return candidate.cost, len(candidate.rule.regulators), candidate.rule.regulators


@dataclass
class Shortlist:
    """The `length` cheapest rules so far of those that cost less than `below`.

    With `room`, it also keeps the sets that fit as well as its best rule; the price must then put
    errors first. Each time that they fill the room, it keeps half as many of those still to come.
    """

    length: int
    below: int = NEVER
    room: int = 0
    fewest: int = NEVER
    candidates: list[Candidate] = field(default_factory=list)
    ties: list[Ties] = field(default_factory=list)
    kept: int = 0
    thinned_at: int = NEVER
    """The least error of any set that may have been left out."""
    dropped: bool = False
    """Whether sets that are quick to find again were left out, so that `ties` is no fair sample."""

    @property
    def bar(self) -> int:
        """What a later rule must cost less than."""
        return (
            min(self.below, self.candidates[-1].cost) if len(self.candidates) == self.length else self.below
        )

    @property
    def rarity(self) -> int:
        return self.kept // self.room if self.room else 0

    def limits(self, target: Target, size: int) -> tuple[int, int, int]:
        tied = min(self.fewest, target.total) if self.room else -1
        return self.bar - int(target.shapes[size, 0]), tied, self.rarity

    def fork(self, size: int, room: int) -> "Shortlist":
        """An empty list for some of the sets of one size. They win a tie unless it is with a smaller rule."""
        wins_ties = any(len(last.rule.regulators) >= size for last in self.candidates[-1:])
        return Shortlist(self.length, min(self.below, self.bar + wins_ties), room, self.fewest)

    def adopt(self, target: Target, candidates: list[Candidate]) -> None:
        self._add(candidates)
        if self.room and self.candidates:
            self._lower(self.candidates[0].cost // target.price)

    def merge(self, other: "Shortlist") -> None:
        self._add(other.candidates)
        self.ties += [each for each in other.ties if other.fewest <= self.fewest]
        self.dropped |= other.dropped
        self.thinned_at = min(self.thinned_at, other.thinned_at)
        self._lower(other.fewest)

    def offer(self, target: Target, hits: Hits, compiled: bool) -> None:
        if compiled and hits.sets.shape[1] <= SMALL:
            self._add(
                cheapest_compiled(target, hits.sets, hits.errors, self.length, min(self.below, self.bar + 1))
            )
        else:
            self._price(target, hits)
        if self.room:
            self.adopt(target, [])
            self._keep(hits)

    def _price(self, target: Target, hits: Hits) -> None:
        """The most promising sets first, so that the others need not be priced."""
        size = hits.sets.shape[1]
        floors = np.minimum(hits.errors, target.total) * target.price + target.shapes[size].min()
        floors += target.prices(hits.sets).min(axis=2).sum(axis=1)
        queue, step = np.flatnonzero(floors < self.bar), 4
        queue = queue[np.argsort(floors[queue], kind="stable")]
        while len(queue):
            full = len(self.candidates) == self.length
            if full and (floors[queue[0]], size, tuple(hits.sets[queue[0]])) > rank(self.candidates[-1]):
                break
            self._add(cheapest(target, hits.sets[queue[:step]], self.length, min(self.below, self.bar + 1)))
            queue, step = queue[step:], min(4 * step, sets_per_call(size))

    def _add(self, candidates: list[Candidate]) -> None:
        if candidates:
            self.candidates = sorted(dict.fromkeys(self.candidates + candidates), key=rank)[: self.length]

    def _lower(self, fewest: int) -> None:
        if fewest < self.fewest:
            self.fewest, self.kept = fewest, 0
            good = [(each, each.errors <= fewest) for each in self.ties]
            self.ties = [Ties(t.sets[keep], t.errors[keep], t.thinning) for t, keep in good if keep.any()]

    def _keep(self, hits: Hits) -> None:
        tied = np.flatnonzero(hits.errors <= self.fewest)
        if hits.rarity is None:
            crowded = self.kept + len(tied) > self.room
            self.dropped |= crowded
            keep, thinning = tied[:0] if crowded else tied, 1
        else:
            keep, thinning = tied[hits.rarity[tied] >= self.rarity], 1 << self.rarity
        if len(keep) < len(tied):
            self.thinned_at = min(self.thinned_at, int(hits.errors[tied].min()))
        if len(keep):
            self.ties.append(Ties(hits.sets[keep], hits.errors[keep], thinning))
            self.kept += len(keep)
        if self.rarity:
            self.thinned_at = min(self.thinned_at, self.fewest)
