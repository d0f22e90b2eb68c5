"""Among many possible regulators, finds the hubs and each gene's shortlist, by matrix products.

All genes share a few filters here, and each has two slots for a regulator in a linear model. A slot is
weighed given the best regulator in the other, and expectation-maximisation pools the slots of all genes.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from satgrn.likelihood.levels.evidence import ROUNDING
from satgrn.likelihood.levels.hierarchy import Hierarchy, Tally, evenness_of
from satgrn.likelihood.levels.kalman import INPUT, LEVEL
from satgrn.likelihood.levels.readings import Readings
from satgrn.likelihood.levels.screening import EFFECT_SD
from satgrn.likelihood.levels.tables import WIDEST
from satgrn.likelihood.levels.target import Filtered, Work
from satgrn.model import Floats, Ints
from satgrn.prior.usual import ACTIVATING
from satgrn.runtime.run import Run

SETTINGS = np.array([(4.2, 0.06, 0), (9.5, 0.06, 0), (25, 0.06, 0), (9.5, 0.35, 15), (60, 0.35, 15)])
"""Rows of KINETICS, from a slow gene to one that follows at once."""
KEPT = 96
"""A slot keeps so many regulators."""
TURNS = 6
"""Each weighs one slot of every gene anew."""
ROUNDS = 20
"""Of expectation-maximisation, after each turn."""
EMPTY = 0.5
"""The prior chance that a slot has no regulator."""
PAIRS_AT_ONCE = 1 << 18
"""Of a gene and a regulator. So many scores stay in the processor's cache."""


class Survey(NamedTuple):
    """A gene's shortlist, with the chance that each is its regulator, and their `shares` of all targets."""

    regulators: Ints
    chances: Floats
    shares: Floats

    def tally(self, kinds: int) -> Tally:
        """It says nothing of signs, kinds of input or sizes."""
        signs = self.chances[:, None] * [ACTIVATING, 1 - ACTIVATING, 0]
        none = np.zeros((len(signs), kinds))
        return Tally(self.regulators, signs, none, self.shares, np.zeros(WIDEST + 1), 0, False)


class _Slot(NamedTuple):
    """Gene x candidate: its place among the possible regulators, and its log evidence against none."""

    places: Ints
    evidence: Floats


class _Whitened:
    """The genes' readings and the regulators' inputs under one filter, with the outside causes taken out."""

    def __init__(self, readings: Readings, inputs: np.ndarray, power: float, setting: Floats) -> None:
        target = readings.target(int(readings.known.sum(axis=0).argmax()), power)
        work = Work.sized(len(target.readings), len(target.causes))
        filtered = Filtered(target, setting, work)
        _, sizes, axes = np.linalg.svd(filtered.outside(), full_matrices=False)
        left = np.sqrt(np.maximum(1 - sizes**2, ROUNDING))

        def white(values: np.ndarray, kind: int) -> np.ndarray:
            rows = filtered.whitened(values, kind)
            return np.asarray(rows - (rows @ axes.T * (1 - left)) @ axes, np.float32)

        self._readings = white(np.where(readings.known, readings.values, readings.smoothed).T - 0.5, LEVEL)
        self._inputs = white(inputs, INPUT)
        self._ridge = np.float32(np.median(readings.variance) / power / EFFECT_SD**2)
        self._lengths = (self._inputs**2).sum(axis=1) + self._ridge
        self._half_count = np.float32(power * target.samples / 2)
        self._offset = np.float32(power * (np.log(left).sum() - work.log_determinant[0] / 2))

    def scores(self, genes: Ints, given: Ints) -> tuple[np.ndarray, np.ndarray]:
        """Return the genes' log evidence with a `given` input or -1, and gene x input: with that one too."""
        first = self._inputs[given] * ((given >= 0) / np.sqrt(self._lengths[given]))[:, None].astype(
            np.float32
        )
        readings = self._readings[genes]
        along = (readings * first).sum(axis=1)
        whole = (readings**2).sum(axis=1) + self._ridge * ROUNDING
        squares = np.maximum(whole - along**2, ROUNDING * whole)
        own = self._offset - self._half_count * np.log(squares)
        lengths = np.maximum(self._lengths - np.square(first @ self._inputs.T), self._ridge)
        products = ((readings - along[:, None] * first) / np.sqrt(squares)[:, None]) @ self._inputs.T
        left = np.maximum(1 - np.square(products) / lengths, np.float32(ROUNDING))
        return own, own[:, None] - self._half_count * np.log(left) - np.log(lengths / self._ridge) / 2


def survey(
    readings: Readings,
    inputs: np.ndarray,
    possible: Ints,
    hierarchy: Hierarchy,
    edge_weights: Floats | None,
    power: float,
    run: Run,
) -> list[Survey]:
    """For each of the `possible` regulators, `inputs` has a centred row."""
    filters = [_Whitened(readings, inputs, power, setting) for setting in SETTINGS]
    genes = np.arange(len(readings.variance))
    given = np.full(len(genes), -1)
    known = hierarchy.known[possible]
    weights = max(1, hierarchy.least_evenness) + known
    slots: list[_Slot] = []
    for _ in range(TURNS):
        log_prior = np.log(weights).astype(np.float32)
        parts = np.array_split(genes, 1 + len(genes) * len(possible) // PAIRS_AT_ONCE)
        found = run.map(partial(_weighed, filters, given, possible, log_prior, edge_weights), parts)
        slots = [*slots[-1:], _Slot._make(map(np.concatenate, zip(*found, strict=True)))]
        chances, weights = _pooled(slots, known, weights, hierarchy.least_evenness)
        given = slots[-1].places[genes, chances[-1].argmax(axis=1)]
        if run.expired():
            break
    shares = weights / weights.sum()
    surveys = []
    for places, own in zip(np.hstack([slot.places for slot in slots]), np.hstack([*chances]), strict=True):
        distinct, which = np.unique(places, return_inverse=True)
        surveys.append(Survey(possible[distinct], np.bincount(which, own).clip(1e-12, 1), shares[distinct]))
    return surveys


def _weighed(
    filters: list[_Whitened],
    given: Ints,
    possible: Ints,
    log_prior: np.ndarray,
    edge_weights: Floats | None,
    genes: Ints,
) -> _Slot:
    given = given[genes]
    without, added = zip(*(each.scores(genes, given) for each in filters), strict=True)
    evidence = np.maximum.reduce(added) - np.maximum.reduce(without)[:, None]
    if edge_weights is not None:
        evidence += np.log(edge_weights[np.ix_(possible, genes)]).T
    evidence[(possible == genes[:, None]) | (np.arange(len(possible)) == given[:, None])] = -np.inf
    ranks = evidence + log_prior
    places = np.argpartition(ranks, -KEPT, axis=1)[:, -KEPT:]
    return _Slot(places, np.take_along_axis(evidence, places, axis=1).astype(float))


def _pooled(
    slots: list[_Slot], known: Floats, weights: Floats, least_evenness: float
) -> tuple[Floats, Floats]:
    """Return slot x gene x candidate: its chance. Then come the regulators' new weights."""
    places = np.array([slot.places for slot in slots])
    evidence = np.array([slot.evidence for slot in slots])
    top = np.maximum(evidence.max(axis=2, keepdims=True), 0)
    ratios = np.exp(evidence - top)
    empty = EMPTY / (1 - EMPTY) * np.exp(-top)
    chances = np.zeros(places.shape)
    for _ in range(ROUNDS):
        # A gene's own share is left out, or its best fit would make itself a hub.
        odds = ratios * np.maximum(weights[places] - chances, 0) / weights.sum()
        chances = odds / (odds.sum(axis=2, keepdims=True) + empty)
        targets = np.bincount(places.ravel(), chances.ravel(), len(known)).astype(float)
        weights = evenness_of(targets, least_evenness) + known + targets
    return chances, weights
