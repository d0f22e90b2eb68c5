"""How true states depart from their rules and readings from true states, and the draws of those rates."""

from itertools import product
from typing import NamedTuple

import numpy as np

from satgrn.likelihood.binary.timeline import FIXED, RULED, Timeline
from satgrn.model import Floats, Ints, States
from satgrn.prior import noise

DEPARTING = 0.5
"""The share of the noise that is real: the gene went against its rule, and its targets saw that.

The data can hardly tell this from a misreading. With none, a chance fit could hold on by declaring all that
speaks against it misread, and make its targets' rules lean on that.
"""
MOST_DEPARTURE = 0.05
"""A gene that goes against its rule more often than this has the wrong rule, or a level of its own."""
LEAST_DEPARTURE = 0.002
"""Even in clean data a rule is not quite a law, which keeps one odd value from ruling it out."""
LEVELS = np.array(list(product([0, 0.08, 0.27, 0.5], repeat=2)))
"""A gene may also have rates of its own for turning on, and off, against its rule.

Unequal rates suit a rule that lacks one of its regulators, so they lead the chain up to wider rules.
"""
RULED_LEVELS = np.array([10.0] + [0.1] * (len(LEVELS) - 1))
"""The counts of the Dirichlet prior on those, for genes with a rule. Most are expected to have none."""
UNRULED_LEVELS = np.array([1.5] + [0.25] * (len(LEVELS) - 1))
"""The same for genes with no regulator. Such a gene mostly follows something that is not measured
or a rule that is too wide, and so seems to switch at random."""
LEVEL_PRIOR = np.array([RULED_LEVELS, UNRULED_LEVELS])
FIXED_ROW_NOISE = 1e-12
"""A fixed row is a constraint. It is not quite certain, so that a chain can find its way to meeting it."""
UPDATE_RATES = np.linspace(0.02, 0.99, 98)
"""Under async, a gene's chance of taking its rule's value in a typical interval is one of these."""


class Rates(NamedTuple):
    """The `noise` rate, and the `update` rate, which is 1 under sync."""

    noise: float
    update: float

    @property
    def misreading(self) -> float:
        return float(self.noise - _departure(self.noise))


def _departure(noise_rate: Floats | float) -> Floats:
    return np.asarray(np.minimum(DEPARTING * noise_rate, MOST_DEPARTURE))


def responses_of(noise_rate: Floats | float, update_rate: Floats | float, lengths: Floats) -> Floats:
    """A gene's chance of being on next, as in `Readings`. Axes that the rates have come first."""
    least = np.maximum(_departure(noise_rate), LEAST_DEPARTURE)[..., None, None]
    up = np.maximum(LEVELS[:, :1], least)
    down = np.maximum(LEVELS[:, 1:], least)
    updated = 1 - (1 - np.asarray(update_rate)[..., None, None]) ** lengths
    kept = 1 - up - down
    moved = kept * updated
    responses = np.full((*moved.shape[:-1], RULED + len(lengths), 2, 2), 0.5)
    responses[..., RULED:, 0, 0] = up
    responses[..., RULED:, 0, 1] = 1 - down - moved
    responses[..., RULED:, 1, 0] = up + moved
    responses[..., RULED:, 1, 1] = 1 - down
    responses[..., FIXED, 0, :] = FIXED_ROW_NOISE
    responses[..., FIXED, 1, :] = 1 - FIXED_ROW_NOISE
    return responses


def noise_scores(
    rates: Rates, timeline: Timeline, states: States, outcomes: Ints, rng: np.random.Generator
) -> Floats:
    """The log posterior of each of `noise.RATES`. `outcomes` counts the next values, as in `Work`.

    A continuous value near its threshold may differ from the true state without being misread, so which
    values are misread is drawn first.
    """
    fits = np.abs(timeline.leaning + states - 1)[timeline.measured]
    flipped = rates.misreading * (1 - fits)
    misread = (rng.random(len(fits)) * (flipped + (1 - rates.misreading) * fits) < flipped).sum()
    misreading = noise.RATES - _departure(noise.RATES)
    scores = noise.log_shares(noise.RATES)
    scores += misread * np.log(misreading) + (len(fits) - misread) * np.log1p(-misreading)
    return scores + _log_likelihoods(responses_of(noise.RATES, rates.update, timeline.lengths), outcomes)


def update_scores(rates: Rates, timeline: Timeline, outcomes: Ints) -> Floats:
    """The log posterior of each of the UPDATE_RATES, under an even prior."""
    return _log_likelihoods(responses_of(rates.noise, UPDATE_RATES, timeline.lengths), outcomes)


def _log_likelihoods(responses: Floats, outcomes: Ints) -> Floats:
    seen = np.flatnonzero(outcomes)
    on = responses.reshape(len(responses), -1)[:, seen // 2]
    return np.asarray(np.log(np.where(seen % 2, on, 1 - on)) @ outcomes.ravel()[seen])
