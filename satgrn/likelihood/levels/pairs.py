"""Among many genes, a search for each one's best pairs of regulators tells the chains where to start.

One of a pair mostly fits a little alone. So each gene takes its best single regulators as anchors, and every
candidate is tried beside each anchor, under the four nested canalizing gates and their complements.
"""

from collections.abc import Iterator
from math import ceil

import numpy as np

from satgrn.likelihood.levels.arrays import SHORTLIST, Given, Start
from satgrn.likelihood.levels.chain import AMPLITUDE
from satgrn.likelihood.levels.explanations import NONE, Explanations, Popularity, weighed
from satgrn.likelihood.levels.regression import Regression
from satgrn.model import Floats, Ints
from satgrn.prior.rule_choices import RuleChoices
from satgrn.runtime.run import Run

MANY_GENES, LARGE_POOL, MOST_ROWS = 200, 50, 1000
MOST_CANDIDATES, CANDIDATE_ROWS, COVERED = 1500, 150_000, 0.98
"""The work grows with the square of candidates x rows. Later passes keep those with this share of edges."""
PASSES, ANCHORS, PARTNERS, SINGLES, HINTS = 2, 12, 8, 16, 100
PART_AMPLITUDE, PART_POWER = 0.5, 0.7
"""One of two regulators has about half the effect, and leaves the other's in the residuals."""
FIRST_STEPS, STEPS = 5, 10
LUCK = 1.0
"""A regulator's noise helps or harms it with all its targets alike. A chain draws that, in nats an edge."""
PRODUCTS_AT_ONCE = 40_000


def is_worthwhile(choices: RuleChoices, rows: int) -> bool:
    sizes = choices.pool_sizes[choices.open]
    return bool(len(sizes) > MANY_GENES and np.median(sizes) > LARGE_POOL and rows <= MOST_ROWS)


class PairSearch:
    """A StoppedError ends it if time runs out. `given.activities` has the regulators as they are sensed."""

    def __init__(self, given: Given, theta: Floats, run: Run) -> None:
        self._choices = choices = given.choices
        self._genes = genes = np.arange(len(theta))
        self._regression = regression = Regression.of(given, theta)
        self._activities = given.activities[0, genes, 1:].astype(np.float32)
        self._previous, self._tables = given.previous, given.tables
        self._pool = pool = np.unique(choices.pools)
        self._rows = rows = choices.sources[choices.advising], choices.targets[choices.advising]
        learnt = Popularity(
            np.zeros(len(genes)), len(pool) * choices.advised.sum() / max(1, len(rows[0])) + 1
        )
        hints = self._singles(pool, learnt, HINTS, PART_AMPLITUDE, run)
        hints.nats[:] *= PART_POWER
        learnt = self._first = weighed(hints, learnt, pool, rows, FIRST_STEPS).learnt
        found = Explanations._make(map(np.hstack, zip(*self._unregulated(), strict=True)))
        for number in range(PASSES):
            candidates = self._candidates(learnt, regression.effects.shape[1], 1 if not number else COVERED)
            anchors = self._singles(candidates, learnt, ANCHORS, PART_AMPLITUDE, run)
            found = found.joined(
                self._singles(candidates, learnt, SINGLES, AMPLITUDE, run),
                self._pairs(anchors, candidates, learnt, run),
            )
            chances, self.evidence, learnt = weighed(found, learnt, pool, rows, STEPS)
        self._found, self.targets = found, learnt.targets
        self.shortlists = found.best_regulators(chances, SHORTLIST)

    def drawn(self, rng: np.random.Generator) -> Start:
        """The hubs are weighed afresh each time, so that the chains agree only on what is clear."""
        found, luck = self._found, np.append(rng.normal(0, LUCK, len(self._genes)), 0).astype(np.float32)
        lucky = found._replace(nats=found.nats + luck[found.first] + luck[found.second])
        chances = weighed(lucky, self._first, self._pool, self._rows, STEPS).chances
        places = (chances.cumsum(axis=1) > rng.random((len(chances), 1))).argmax(axis=1)
        return self._with_tables(np.hstack(found.taken(places[:, None])[:2]))

    def _with_tables(self, sources: Ints) -> Start:
        """Each gene's best table and rate for these regulators."""
        regression, tables, count = self._regression, self._tables, len(sources)
        sizes = np.minimum((sources != NONE).sum(axis=1), self._choices.widest)
        start = Start(sources.clip(0), sizes, np.zeros(count, np.int64), np.zeros(count))
        for size in np.unique(sizes).tolist():
            genes, first = np.flatnonzero(sizes == size), tables.first[size]
            rows = np.ones((1, len(genes), self._previous.shape[1]), np.float32)
            for own in sources[genes, :size].T:
                on = np.where((own == genes)[:, None], self._previous[genes], self._activities[own])
                rows = np.concatenate([rows * (1 - on), rows * on], dtype=np.float32)
            outputs = (tables.signs[: 1 << size, first : tables.first[size + 1]].T + 0.5).astype(np.float32)
            losses = np.vstack(
                [regression.own_losses(genes, np.tensordot(each, rows, 1)) for each in outputs]
            )
            table, rate = np.divmod(losses[..., 0].argmin(axis=0), len(regression.rates))
            start.tables[genes], start.rates[genes] = first + table, regression.rates[rate]
        return start

    def _candidates(self, learnt: Popularity, rows: int, covered: float) -> Ints:
        ranked = self._pool[np.argsort(-learnt.targets[self._pool], kind="stable")]
        enough = np.searchsorted(learnt.targets[ranked].cumsum(), covered * learnt.targets.sum()) + 1
        return np.sort(ranked[: min(max(int(enough), LARGE_POOL), MOST_CANDIDATES, CANDIDATE_ROWS // rows)])

    def _unregulated(self) -> Iterator[Explanations]:
        """A constant, and the gene's own last value."""
        regression, genes, ones = self._regression, self._genes, np.ones(self._previous.shape)
        constant = np.minimum(*(regression.own_losses(genes, value * ones, 0) for value in (0, 1)))
        own = np.where(self._choices.own_pool[:, None], regression.own_losses(genes, self._previous), np.inf)
        for sources, losses in ((np.full_like(genes, NONE), constant), (genes, own)):
            yield Explanations.single(sources[:, None], regression.exponent * np.log(losses.min(axis=0)))

    def _singles(
        self, sources: Ints, learnt: Popularity, count: int, amplitude: float, run: Run
    ) -> Explanations:
        regression = self._regression
        white, shares = (self._activities[sources] - 0.5) @ regression.effects, learnt.shares(self._pool)

        def best(genes: Ints) -> Explanations:
            run.check()
            losses = regression.losses(genes, white, amplitude)
            return self._best(losses, sources, self._standing(genes, sources), shares, learnt.boost, count)

        parts = np.array_split(self._genes, ceil(len(self._genes) * len(sources) / PRODUCTS_AT_ONCE / 10))
        return Explanations._make(map(np.vstack, zip(*run.map(best, parts), strict=True)))

    def _pairs(self, anchors: Explanations, candidates: Ints, learnt: Popularity, run: Run) -> Explanations:
        regression, partners = self._regression, self._activities[candidates] - 0.5
        half = regression.effects.sum(axis=1, keepdims=True) / 2
        alone, shares = partners @ regression.effects, learnt.shares(self._pool)
        standing = self._standing(self._genes, candidates)
        shape = (*anchors.first.shape, min(PARTNERS, len(candidates)))
        found = Explanations._make(np.zeros(shape, each.dtype) for each in anchors)
        found.nats[:] = -np.inf

        def beside(anchor: int) -> None:
            run.check()
            own = self._activities[anchor]
            base, white = (own @ regression.effects)[:, None] / 2, (partners * own) @ regression.effects
            sides = (base - half, white), (-base, alone - white)  # With the anchor on, and off.
            slots = np.argwhere((anchors.first == anchor) & np.isfinite(anchors.nats))
            for part in np.array_split(slots, ceil(len(slots) * len(candidates) / PRODUCTS_AT_ONCE)):
                genes, places = part.T
                losses = np.minimum(*(regression.either_losses(genes, *side) for side in sides))
                others = standing[genes] * (candidates != anchor)
                best = self._best(losses, candidates, others, shares, learnt.boost, PARTNERS)
                best.second[:] = anchor
                best.listed[:] += anchors.listed[genes, places, None]
                for whole, some in zip(found, best, strict=True):
                    whole[genes, places] = some

        list(run.map(beside, np.unique(anchors.first[np.isfinite(anchors.nats)]).tolist()))
        return Explanations._make(each.reshape(len(each), -1) for each in found)

    def _standing(self, genes: Ints, sources: Ints) -> np.ndarray:
        """Gene x source: 0 if it may not regulate the gene, 2 if the prior lists it, and else 1."""
        choices, standing = self._choices, np.zeros((len(genes), len(sources)), np.int8)
        spans, which = np.unique(choices.spans[genes], axis=0, return_inverse=True)
        standing[:] = np.array([np.isin(sources, choices.pools[start:end]) for start, end in spans])[which]
        _, rows, columns = np.intersect1d(genes, sources, assume_unique=True, return_indices=True)
        listed = np.isin(self._rows[0], sources) & np.isin(self._rows[1], genes)
        standing[
            np.searchsorted(genes, self._rows[1][listed]), np.searchsorted(sources, self._rows[0][listed])
        ] *= 2
        standing[rows, columns] = 0
        return standing

    def _best(
        self, losses: Floats, sources: Ints, standing: Ints, shares: Floats, boost: float, count: int
    ) -> Explanations:
        """Of each gene's losses by rate and source, those that are likeliest with their prior."""
        regression, losses = self._regression, losses.min(axis=0)
        by_standing = np.array([np.inf, 1, boost ** (1 / regression.exponent)], np.float32)
        keys = (
            losses * (shares[sources] ** (1 / regression.exponent)).astype(np.float32) * by_standing[standing]
        )
        best = np.argpartition(keys, min(count, len(sources)) - 1, axis=1)[:, :count]
        own, least = (np.take_along_axis(each, best, axis=1) for each in (standing, losses))
        return Explanations.single(
            sources[best], np.where(own, regression.exponent * np.log(least), -np.inf), own > 1
        )
