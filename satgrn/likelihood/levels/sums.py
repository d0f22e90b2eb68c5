"""Sums one gene's posterior over its regulators, tables and kinetics."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from satgrn.candidates.rule_prior import UNITS_PER_NAT
from satgrn.dynamics.diagrams import diagram_of
from satgrn.likelihood.levels.candidates import Candidates
from satgrn.likelihood.levels.hierarchy import Tally
from satgrn.likelihood.levels.screening import Linear, input_evidence, picked_sets, stepwise
from satgrn.likelihood.levels.tables import WIDEST, tables_of
from satgrn.likelihood.levels.target import KINETICS, Batch, Filtered, Smoothed, Target, Work, weigh
from satgrn.mcmc.thinning import thinned
from satgrn.model import AnyRule, Floats, Ints
from satgrn.runtime.float_lanes import LANES

ALL_SIGNS = 3
"""Wider sets have too many tables, so theirs have the signs of the linear model."""
PARTLY_MOVING = 0.3
"""The chance that a regulator of a given rule moves over only a part of the way from off to on."""
PART = 0.35
"""Such a part. Its range is stretched to run from 0 to 1 all the same, which would fault a sound rule."""
RULES_A_SET = 4
"""A gene keeps so many rules for each set that was weighed."""


class Rules(NamedTuple):
    """Rules of one size: their `sets` of regulators, their places in `tables_of`, and their probabilities."""

    sets: Ints
    tables: Ints
    weights: Floats


class Kinetics(NamedTuple):
    """A gene's posterior over the KINETICS, and its log evidence."""

    posterior: Floats
    log_evidence: float

    @property
    def likeliest(self) -> Floats:
        return np.asarray(KINETICS[self.posterior.argmax()])


class GeneSum(NamedTuple):
    """A gene's `rules` by size, or the chances of the rules that it was `given`.

    `cause_odds` has, for each regulator in the `tally`, its log evidence as a cause against that as a
    companion. It is infinite where something else shows the direction. Time can if the gene is `lagging`.
    """

    kinetics: Kinetics
    smoothed: Smoothed
    rules: Sequence[Rules] = ()
    given: Mapping[AnyRule, float] | None = None
    tally: Tally | None = None
    cause_odds: Floats = np.zeros(0)
    lagging: bool = False


class Summer:
    """Holds the room that one thread needs. `log_kinetics` is the prior over the KINETICS."""

    def __init__(self, rows: int, causes: int, log_kinetics: Floats) -> None:
        self._work = Work.sized(rows, causes)
        self._kinetics = np.column_stack([KINETICS, log_kinetics])

    def unregulated(self, target: Target) -> GeneSum:
        kinetics = self.alone(target)
        return GeneSum(
            kinetics, self._smoothed(target, kinetics, np.zeros(1), np.zeros((0, len(target.readings))))
        )

    def alone(self, target: Target) -> Kinetics:
        """Weigh the gene without regulators."""
        batch = _constant(0.0)
        return self._weighed(target, np.zeros((0, len(target.readings)), np.float32), [batch], [batch])

    def linear(self, target: Target, candidates: Candidates, kinetics: Floats) -> Linear:
        filtered = Filtered(target, kinetics, self._work)
        return Linear(filtered, candidates.whitened(filtered))

    def given(self, target: Target, costs: Mapping[AnyRule, int], acting: list[dict[int, Floats]]) -> GeneSum:
        """Weigh a gene's own few rules. `acting` has their regulators' activities after each delay."""
        rules = list(costs)
        outputs = []
        log_priors = []
        owners = []
        for at, (rule, cost) in enumerate(costs.items()):
            diagram = diagram_of(rule)
            for own in acting:
                for chance, sensed in _ranges(own, rule.regulators):
                    outputs.append(np.broadcast_to(diagram.chance(sensed.__getitem__), target.readings.shape))
                    log_priors.append(np.log(chance) - cost / UNITS_PER_NAT)
                    owners.append(at)
        activities = np.array(outputs, np.float32) - 0.5
        log_prior = np.array(log_priors)
        rising = tables_of(1).coefficients[tables_of(1).signs[:, 0] == 0]
        batch = Batch.of(np.arange(len(activities))[:, None], rising, log_prior[:, None])
        kinetics = self._weighed(target, activities, [batch], [batch])
        weights = np.exp(batch.by_table[:, 0] - kinetics.log_evidence)
        chances = dict(zip(rules, np.bincount(owners, weights).tolist(), strict=True))
        smoothed = self._smoothed(target, kinetics, rising[0], activities[[weights.argmax()]])
        return GeneSum(kinetics, smoothed, given=chances)

    def searched(self, target: Target, candidates: Candidates, start: Floats, count: int) -> GeneSum:
        """Weigh about `count` sets of regulators, which are screened under the kinetics at the `start`."""
        offer = candidates.offer
        linear = self.linear(target, candidates, start)
        shown = _Shown.of(candidates, input_evidence(linear, offer, stepwise(linear, offer)))
        inputs = shown.inputs[shown.order]
        linear = linear.among(inputs)
        picked = picked_sets(linear, shown.log_prior[shown.order], offer.sizes, offer.required, count)
        used = np.unique(np.concatenate([sets.ravel() for sets, _ in picked]))
        regulators = shown.order[used]
        batches = []
        for sets, repeats in picked:
            members = shown.order[sets]
            log_prior = shown.log_prior[members].sum(axis=1) + offer.sizes[sets.shape[1]] + repeats
            if not sets.shape[1]:
                batches.append(_constant(log_prior[0]))
            elif len(sets):
                log_tables = _log_tables(candidates.log_signs[members], linear, sets)
                coefficients = tables_of(sets.shape[1]).coefficients
                batches.append(
                    Batch.of(np.searchsorted(used, sets), coefficients, log_prior[:, None] + log_tables)
                )
        activities = candidates.activities(inputs[used])
        leading = [Batch.of(each.sets[:1], each.coefficients, each.by_table[:1]) for each in batches]
        kinetics = self._weighed(target, activities, batches, leading)
        best = max(batches, key=lambda batch: batch.by_table.max())
        at, table = np.unravel_index(best.by_table.argmax(), best.by_table.shape)
        smoothed = self._smoothed(target, kinetics, best.coefficients[table], activities[best.sets[at]])
        rules = _heavy_rules(batches, kinetics.log_evidence, regulators, RULES_A_SET * count)
        signs = edge_chances(rules, len(candidates.regulators))
        included = signs.sum(axis=1)
        others = candidates.regulators != candidates.gene
        kept = np.flatnonzero((included > 0) & others)
        sizes = np.zeros(WIDEST + 1)
        for own in rules:
            sizes[own.sets.shape[1]] = own.weights.sum()
        tally = Tally(
            candidates.regulators[kept],
            signs[kept],
            shown.kinds[kept] * included[kept, None],
            candidates.shares[kept],
            sizes,
            float(included[kept] @ candidates.from_prior[kept]),
            bool(candidates.from_prior.any()),
        )
        return GeneSum(
            kinetics,
            smoothed,
            [own._replace(sets=candidates.regulators[own.sets]) for own in rules],
            tally=tally,
            cause_odds=shown.cause_odds[kept],
            lagging=candidates.lagging,
        )

    def _weighed(
        self, target: Target, activities: np.ndarray, batches: list[Batch], leading: list[Batch]
    ) -> Kinetics:
        """Weigh the batches under the sixteen kinetics that matter most to the `leading` ones."""
        kinetics = self._kinetics
        scores = []
        for first in range(0, len(kinetics), LANES):
            trials = [Batch.of(each.sets, each.coefficients, each.by_table) for each in leading]
            weigh(target, activities, trials, kinetics[first : first + LANES], self._work)
            scores.append(np.vstack([each.by_kinetics for each in trials]))
        by_set = np.hstack(scores)
        wanted = (by_set - by_set.max(axis=1, keepdims=True)).max(axis=0)
        chosen = np.argsort(-wanted, kind="stable")[:LANES]
        weigh(target, activities, batches, kinetics[chosen], self._work)
        found = np.vstack([each.by_kinetics for each in batches]).astype(float)
        top = found.max()
        weights = np.exp(found - top).sum(axis=0)
        posterior = np.zeros(len(kinetics))
        posterior[chosen] = weights / weights.sum()
        return Kinetics(posterior, float(top + np.log(weights.sum())))

    def _smoothed(
        self, target: Target, kinetics: Kinetics, table: np.ndarray, activities: np.ndarray
    ) -> Smoothed:
        return Filtered(target, kinetics.likeliest, self._work).smoothed(table, activities)


class _Shown(NamedTuple):
    """By regulator: the input that shows it best, and its `log_prior`, raised to stand for all its `kinds`.

    `order` has the required regulators, and then the others from the likeliest on.
    """

    inputs: Ints
    log_prior: Floats
    kinds: Floats
    cause_odds: Floats
    order: Ints

    @classmethod
    def of(cls, candidates: Candidates, evidence: Floats) -> "_Shown":
        offer = candidates.offer
        count = len(candidates.regulators)
        masses = np.full((count, candidates.causal + 2), -np.inf)
        masses[offer.shows, candidates.kinds] = evidence + offer.log_prior
        places = np.zeros(masses.shape, np.int64)
        places[offer.shows, candidates.kinds] = np.arange(len(evidence))
        causal = masses[:, : candidates.causal]
        inputs = places[np.arange(count), causal.argmax(axis=1)]
        as_cause = np.logaddexp.reduce(causal, axis=1)
        as_companion = np.logaddexp.reduce(masses[:, candidates.causal :], axis=1)
        ranks = np.where(np.arange(count) < offer.required, np.inf, as_cause)
        return cls(
            inputs,
            as_cause - evidence[inputs],
            np.exp(causal - as_cause[:, None]),
            as_cause - as_companion,
            np.argsort(-ranks, kind="stable"),
        )


def _ranges(
    acting: dict[int, Floats], regulators: Sequence[int]
) -> Iterator[tuple[float, dict[int, Floats]]]:
    """Yield the activities as read, and with one regulator only near off or on, with their chances."""
    if len(regulators) < 2:
        yield 1, acting
        return
    yield 1 - PARTLY_MOVING, acting
    for source, low in product(regulators, (0, 1 - PART)):
        yield PARTLY_MOVING / 2 / len(regulators), acting | {source: low + PART * acting[source]}


def edge_chances(rules: Sequence[Rules], regulators: int) -> Floats:
    """Return regulator x sign: the probability of that edge."""
    chances = np.zeros(3 * regulators)
    for own in rules:
        size = own.sets.shape[1]
        places = 3 * own.sets + tables_of(size).signs[own.tables]
        chances += np.bincount(places.ravel(), np.repeat(own.weights, size), len(chances))
    return chances.reshape(-1, 3)


def _constant(log_prior: float) -> Batch:
    """Levels do not show whether a gene that stays as it is is on or off, so one table stands for both."""
    return Batch.of(np.zeros((1, 0), np.int64), np.zeros((1, 1), np.float32), np.full((1, 1), log_prior))


def _log_tables(log_signs: Floats, linear: Linear, sets: Ints) -> Floats:
    """Return set x table: the log prior of that table. `log_signs` is set x member x sign.

    The linear terms beside a table could outweigh it, so that a weak effect would fit with either sign. A
    sign therefore counts only as far as the whole effect may lie on its side.
    """
    from scipy.special import log_ndtr

    size = sets.shape[1]
    tables = tables_of(size)
    slopes = linear.slopes(sets)
    log_signs = log_signs + np.minimum(log_ndtr(slopes[..., None] * [1, -1, 0]) + np.log(2), 0)
    if size > ALL_SIGNS:
        rises = np.where(np.isfinite(log_signs[..., :2]).all(axis=2), slopes > 0, log_signs[..., 0] > -np.inf)
        log_signs = np.where(np.arange(3) == ~rises[..., None], log_signs, -np.inf)
    return np.asarray(tables.log_prior + log_signs[:, np.arange(size), tables.signs].sum(axis=2))


def _heavy_rules(batches: list[Batch], log_evidence: float, regulators: Ints, count: int) -> list[Rules]:
    """Thin the batches' rules to about so many."""
    weights = np.exp(np.concatenate([each.by_table.ravel() for each in batches]) - log_evidence)
    taken, chances = thinned(weights, count)
    weights = weights[taken] / chances
    weights /= weights.sum()
    found = []
    first = 0
    for batch in batches:
        own = (taken >= first) & (taken < first + batch.by_table.size)
        sets, tables = np.unravel_index(taken[own] - first, batch.by_table.shape)
        found.append(Rules(regulators[batch.sets[sets]], tables, weights[own]))
        first += batch.by_table.size
    return found
