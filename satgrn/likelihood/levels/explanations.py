"""Each gene's best few explanations under a rough likelihood, and the posterior that they make together.

A regulator that explains many genes becomes likelier for the rest. A chain takes hundreds of rounds to find
such hubs, and expectation-maximisation on these lists takes a moment.
"""

from typing import NamedTuple

import numpy as np

from satgrn.model import Flags, Floats, Ints
from satgrn.prior.learnt import TRANSCRIPTS

NONE = -1
CONSTANT, ITSELF, ONE, TWO = KINDS = range(4)
TABLES = np.array([1, 1, 1 / 2, 2 / 8])
"""By kind: the prior of the best table, times the orders in which the regulators can be drawn."""


class Explanations(NamedTuple):
    """Gene x place: two regulators or NONE, and the log-likelihood. They are many, so their types are narrow.

    `listed` counts the regulators that the user's prior has for the gene.
    """

    first: np.ndarray
    second: np.ndarray
    nats: np.ndarray
    listed: np.ndarray

    @classmethod
    def single(cls, sources: Ints, nats: Floats, listed: Flags | bool = False) -> "Explanations":
        first = sources.astype(np.int32)
        return cls(
            first, np.full_like(first, NONE), nats.astype(np.float32), np.zeros(first.shape, np.int8) + listed
        )

    def joined(self, *others: "Explanations") -> "Explanations":
        """One that comes again loses its likelihood."""
        both = Explanations._make(map(np.hstack, zip(self, *others, strict=True)))
        keys = np.maximum(*both[:2], dtype=np.int64) * (len(both.first) + 1) + np.minimum(*both[:2])
        order = np.argsort(keys, axis=1, kind="stable")
        both = both.taken(order)
        both.nats[:, 1:][np.diff(np.take_along_axis(keys, order, axis=1)) == 0] = -np.inf
        return both

    def taken(self, places: Ints) -> "Explanations":
        return Explanations._make(np.take_along_axis(each, places, axis=1) for each in self)

    def targets(self, chances: Floats) -> Floats:
        """How many genes each one is expected to regulate, itself aside."""
        genes = len(chances)
        weights = (chances * (self.first != np.arange(genes)[:, None])).ravel()
        return np.asarray(sum(np.bincount(each.ravel() + 1, weights, genes + 1)[1:] for each in self[:2]))

    def best_regulators(self, chances: Floats, count: int) -> Ints:
        """Gene x place, padded with NONE: the other genes in its likeliest explanations."""
        best = self.taken(np.argsort(-chances, axis=1, kind="stable")[:, : 2 * count])
        sources = np.where(np.isfinite(best.nats)[..., None], np.stack(best[:2], axis=2), NONE)
        lists = np.full((len(chances), count), NONE)
        for gene, own in enumerate(sources.reshape(len(lists), -1).tolist()):
            found = [source for source in dict.fromkeys(own) if source not in (NONE, gene)][:count]
            lists[gene, : len(found)] = found
        return lists


class Popularity(NamedTuple):
    """What is learnt across the genes: each one's number of `targets`, and a listed edge's `boost`."""

    targets: Floats
    boost: float

    def shares(self, pool: Ints) -> Floats:
        """Each gene's prior chance of being drawn from this pool as a regulator, and then 1 for NONE."""
        weights = self.targets + TRANSCRIPTS.evenness
        return np.append(weights / weights[pool].sum(), 1)


class Weighed(NamedTuple):
    """Each explanation's chance, and each gene's log of prior x likelihood, summed over them."""

    chances: Floats
    evidence: Floats
    learnt: Popularity


def weighed(
    found: Explanations, learnt: Popularity, pool: Ints, rows: tuple[Ints, Ints], steps: int
) -> Weighed:
    """After so many steps. `rows` are the sources and the targets in the user's prior."""
    genes, (sources, targets) = len(found.nats), rows
    own = found.first == np.arange(genes)[:, None]
    others = (found.first != NONE).astype(np.int8) + (found.second != NONE) - own
    kinds, first = np.where(others, ITSELF + others, own), np.where(own, NONE, found.first)
    top, usage = found.nats.max(axis=1), np.ones(len(KINDS))
    likelihoods = np.exp(found.nats - top[:, None])
    for _ in range(steps):
        shares, boost = learnt.shares(pool), learnt.boost
        covered = np.bincount(targets, shares[sources], genes)
        chances = likelihoods * (TABLES * usage / usage.sum())[kinds]
        chances *= shares[first]
        chances *= shares[found.second]
        if len(sources):
            chances *= boost**found.listed / (1 + (boost - 1) * covered[:, None]) ** others
        chances /= (totals := chances.sum(axis=1))[:, None]
        if len(sources):
            edges, hits = (chances * others).sum(axis=1) * (covered > 0), (chances * found.listed).sum()
            boost = (
                (hits + 1) / (edges.sum() - hits + 1) * (edges @ (1 - covered) + 1) / (edges @ covered + 1)
            )
        usage[:] = np.bincount(kinds.ravel(), chances.ravel(), len(KINDS)) + 1.0
        learnt = Popularity(found.targets(chances), max(1.0, float(boost)))
    return Weighed(chances, top + np.log(totals), learnt)
