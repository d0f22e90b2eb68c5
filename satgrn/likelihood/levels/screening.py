"""Finds the sets of regulators that are worth weighing, by a linear model that scores them all at once."""

from functools import cache
from itertools import combinations
from math import comb
from typing import NamedTuple

import numpy as np

from satgrn.likelihood.levels.evidence import ROUNDING
from satgrn.likelihood.levels.target import Filtered
from satgrn.mcmc.thinning import thinned
from satgrn.model import Flags, Floats, Ints

EFFECT_SD = 0.5
"""A regulator's effect in the linear model, in units of its target's range."""
NEARLY_NATS = 2.0
"""Stepwise selection takes a regulator that falls so far short, since a table may fit better than a sum."""
LEADERS = 10
"""A set is made of the best so many regulators, and at most one other."""
ALWAYS = 4
"""Every set of the best so many regulators is weighed, whatever the linear model says of it."""
FLATTENING = 0.5
"""Sets are picked by this power of their rough weight, since that may be several nats off."""
COLLINEAR = 0.2
"""An input with less than this share of its variance left is too like the chosen ones to test them."""


class Linear:
    """The regression of a gene on any few of some inputs, with the outside causes integrated out."""

    def __init__(self, filtered: Filtered, white: np.ndarray) -> None:
        self._filtered = filtered
        self._outside = filtered.outside()
        self._white = white
        self._along = white @ self._outside.T
        target = filtered.target
        readings = filtered.readings
        explained = self._outside @ readings
        self._squares = max(float(readings @ readings - explained @ explained), ROUNDING * target.variance)
        self._products = white @ readings - self._along @ explained
        self._lengths = np.einsum("ir,ir->i", white, white) - np.einsum("ic,ic->i", self._along, self._along)
        self._ridge = target.variance / target.power / EFFECT_SD**2
        self._half_count = target.power * target.samples / 2

    def among(self, inputs: Ints) -> "Linear":
        return Linear(self._filtered, self._white[inputs])

    def scores(self, sets: Ints) -> tuple[Floats, Floats]:
        """Return the log evidence of sets of one size, and set x input: that with each input added."""
        squares, penalties, products, lengths = self._given(sets)
        least = ROUNDING * self._squares
        lengths = np.maximum(lengths, 0) + self._ridge
        added = np.maximum(squares[:, None] - products * products / lengths, least)
        own = -self._half_count * np.log(squares / self._squares) - penalties
        further = -self._half_count * np.log(added / self._squares) - np.log(lengths / self._ridge) / 2
        return own, further - penalties[:, None]

    def slopes(self, sets: Ints) -> Floats:
        """Return set x member: its effect given the other members, in standard errors."""
        inverse = np.linalg.inv(self._gram(sets)[1])
        products = self._products[sets]
        effects = np.einsum("sab,sb->sa", inverse, products)
        squares = np.maximum(self._squares - (effects * products).sum(axis=1), ROUNDING * self._squares)
        precisions = 2 * self._half_count / squares[:, None] / np.einsum("saa->sa", inverse)
        return np.asarray(effects * np.sqrt(precisions))

    def test_statistics(self, terms: Floats, among: Flags) -> Floats:
        """Return some inputs' squared scores, given these further `terms`. By chance, their mean is 1."""
        whole = Linear(self._filtered, np.vstack([self._white[among], self._filtered.whitened(terms)]))
        members = among.sum() + np.arange(len(terms))
        squares, _, products, lengths = whole._given(members[None])
        apart = lengths[0] > COLLINEAR * np.maximum(whole._lengths, self._ridge)
        apart[members] = False
        count = self._filtered.target.samples
        return np.asarray(products[0, apart] ** 2 / lengths[0, apart] * count / squares[0])

    def _gram(self, sets: Ints) -> tuple[np.ndarray, Floats]:
        """Return the members' products with all inputs, and those among themselves with the ridge."""
        members = np.unique(sets)
        rows = self._white[members] @ self._white.T - self._along[members] @ self._along.T
        places = np.searchsorted(members, sets)
        own = rows[places[:, :, None], sets[:, None]].astype(float)
        ridge = self._ridge + ROUNDING * float(self._lengths[members].max(initial=0))
        return rows[places], own + ridge * np.eye(sets.shape[1])

    def _given(self, sets: Ints) -> tuple[Floats, Floats, Floats, Floats]:
        """Return each set's residual and Occam penalty, and what it leaves of the inputs' two products."""
        if not sets.size:
            return np.full(1, self._squares), np.zeros(1), self._products[None], self._lengths[None]
        rows, own = self._gram(sets)
        factor = np.linalg.cholesky(own)
        inverse = np.linalg.inv(factor).astype(np.float32)
        across = inverse @ rows
        fitted = np.einsum("sab,sb->sa", inverse, self._products[sets])
        squares = np.maximum(self._squares - (fitted * fitted).sum(axis=1), ROUNDING * self._squares)
        penalties = np.log(np.einsum("saa->sa", factor) / self._ridge**0.5).sum(axis=1).astype(np.float32)
        products = self._products - np.einsum("sa,sai->si", fitted, across)
        return squares, penalties, products, self._lengths - np.einsum("sai,sai->si", across, across)


class Offer(NamedTuple):
    """For each input: the regulator that it `shows`, its log prior, and whether it is `causal`.

    The first `required` regulators are in every set. `sizes` has the log prior of each size that is allowed.
    """

    shows: Ints
    log_prior: Floats
    causal: Flags
    required: int
    sizes: Floats


def stepwise(linear: Linear, offer: Offer) -> Ints:
    """Add the best input while that pays, and then let each be replaced once."""
    members: list[int] = []

    def best(others: list[int], slot: int) -> tuple[int, float]:
        own, further = linear.scores(np.array([others], np.int64))
        allowed = offer.causal & (offer.shows == slot if slot < offer.required else True)
        for other in others:
            allowed = allowed & (offer.shows != offer.shows[other])
        scores = np.where(allowed, further[0] + offer.log_prior, -np.inf)
        return int(scores.argmax()), float(scores.max() - own[0])

    for size in range(len(offer.sizes) - 1):
        member, gain = best(members, size)
        if size >= offer.required and gain + offer.sizes[size + 1] - offer.sizes[size] < -NEARLY_NATS:
            break
        members.append(member)
    for slot in range(len(members) - 1):
        members[slot] = best(members[:slot] + members[slot + 1 :], slot)[0]
    return np.array(members, np.int64)


def input_evidence(linear: Linear, offer: Offer, members: Ints) -> Floats:
    """Return each input's log evidence, summed over the parts of the best set that it could join."""
    parts = []
    for size in range(min(len(members) + 1, len(offer.sizes) - 1)):
        sets = members[_subsets(len(members), size)]
        scores = linear.scores(sets)[1] + (offer.log_prior[sets].sum(axis=1) + offer.sizes[size + 1])[:, None]
        scores[(offer.shows[sets][..., None] == offer.shows).any(axis=1)] = -np.inf
        parts.append(scores)
    scores = np.vstack(parts)
    top = scores.max(axis=0)
    return np.asarray(top + np.log(np.exp(scores - top).sum(axis=0)))


def picked_sets(
    linear: Linear, log_prior: Floats, sizes: Floats, required: int, count: int
) -> list[tuple[Ints, Floats]]:
    """Pick about so many sets of inputs that come best first. Return them by size, with log multiplicities.

    The heavy sets are all taken. Each light one that is taken stands for those that are not.
    """
    places = np.arange(len(log_prior))
    leaders = min(len(places), max(LEADERS, required)) - required
    fixed = np.arange(required)
    bases = []
    scores = []
    for size in range(required, len(sizes) - 1):
        free = required + _subsets(leaders, size - required)
        sets = np.hstack([np.tile(fixed, (len(free), 1)), free])
        own = linear.scores(sets)[1] + log_prior + (log_prior[sets].sum(axis=1) + sizes[size + 1])[:, None]
        bases.append(sets)
        scores.append(np.where(places > sets.max(axis=1, initial=-1)[:, None], own, -np.inf))
    found = [(fixed[None], np.zeros(1))]
    if not bases:
        return found
    # By the last member, so that the light sets are spread evenly over the regulators.
    rough = np.vstack(scores).T
    weights = np.exp(FLATTENING * (rough - rough.max()))
    weights[: required + ALWAYS] = np.where(np.isfinite(rough[: required + ALWAYS]), np.inf, 0)
    taken, chances = thinned(weights.ravel(), count)
    last, base = np.unravel_index(taken, rough.shape)
    first = 0
    for sets in bases:
        own = (base >= first) & (base < first + len(sets))
        found.append((np.column_stack([sets[base[own] - first], last[own]]), -np.log(chances[own])))
        first += len(sets)
    return found


@cache
def _subsets(count: int, size: int) -> Ints:
    return np.array(list(combinations(range(count), size)), np.int64).reshape(comb(count, size), size)
