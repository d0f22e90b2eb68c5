"""Reads each regulator's activity from its known targets, by factor analysis with the prior's edges.

A gene's standardised level is a weighted sum of its known regulators' activities, plus noise. A regulator's
own level counts as one more target. Expectation-maximisation finds the weights and the activities.
"""

from dataclasses import dataclass

import numpy as np

from satgrn.likelihood.levels.courses import Courses
from satgrn.model import Flags, Floats, Ints

FEWEST_TARGETS = 3
"""With fewer known targets, a regulator's own level is as good a guide."""
ROUNDS = 30
"""More move no activity noticeably."""
RIDGE = 0.05
"""For each sample. It keeps apart the weights of regulators that share their targets."""
OWN_NOISE = 0.3
"""Added to each target's variance, so that a few near copies, as in an operon, do not make the activity."""
OWN_LEVEL = 0.3
"""What a regulator's own level says of which way round its activity is, beside one perturbed sample."""
TARGETS_AGREE = 1e-3
"""Where neither says anything, most targets are taken to be activated."""


@dataclass(frozen=True, eq=False)
class Activities:
    """`values` is regulator x row, from 0 to 1. Gene g adds `shares[g]` times its row of `scores` to them."""

    regulators: Ints
    values: Floats
    shares: Floats
    scores: Floats

    @classmethod
    def of(cls, courses: Courses, sources: Ints, targets: Ints, signs: Ints) -> "Activities":
        """From the prior's edges, whose signs are 1, -1, or 0 where none is given."""
        genes = courses.levels.shape[1]
        others = sources != targets
        regulators = np.flatnonzero(np.bincount(sources[others], minlength=genes) >= FEWEST_TARGETS)
        scores = standard_scores(courses)
        if not len(regulators):
            return cls(regulators, scores[:0], np.zeros((genes, 0)), scores)
        used = np.isin(sources, regulators)
        edges = targets[used], np.searchsorted(regulators, sources[used])
        own = regulators, np.arange(len(regulators))
        reports = np.zeros((genes, len(regulators)), dtype=bool)
        reports[edges] = reports[own] = True
        reporters = reports.any(axis=1)
        shares = np.zeros(reports.shape)
        weights = np.zeros(reports.shape)
        shares[reporters], weights[reporters] = _factors(scores[reporters], reports[reporters])
        values = shares.T @ scores
        held = courses.held[:, regulators].T
        way = (values * np.where(held < 0, 0, 2 * held - 1)).sum(axis=1)
        way += np.bincount(edges[1], signs[used] * weights[edges], len(regulators))
        way += OWN_LEVEL * weights[own] + TARGETS_AGREE * weights.sum(axis=0)
        scale = np.where(way < 0, -1, 1) / (np.ptp(values, axis=1) + np.finfo(np.float32).eps)
        values *= scale[:, None]
        return cls(regulators, values - values.min(axis=1, keepdims=True), shares * scale, scores)


def standard_scores(courses: Courses) -> Floats:
    """Gene x row, with 0 where a gene was held or not read."""
    levels = np.ma.masked_where((courses.held >= 0) | ~np.isfinite(courses.levels), courses.levels)
    return np.asarray(((levels - levels.mean(axis=0)) / levels.std(axis=0)).filled(0).T)


def _factors(scores: Floats, reports: Flags) -> tuple[Floats, Floats]:
    """Return gene x regulator: what the gene adds to the activity, and the activity's weight on it."""
    rows = scores.shape[1]
    counts = reports.sum(axis=1)
    diluted = scores / np.sqrt(counts)[:, None]
    leading = (np.linalg.svd(diluted[own], full_matrices=False)[2][0] for own in reports.T)
    values = np.array(list(leading)) * rows**0.5
    covariance: np.ndarray = np.zeros((len(values), len(values)))
    weights = np.zeros(reports.shape)
    variances: Floats = np.ones(len(scores))
    for _ in range(ROUNDS):
        moments = values @ values.T / rows + covariance
        crossed = scores @ values.T / rows
        for count in np.unique(counts).tolist():
            genes = np.flatnonzero(counts == count)
            own = np.nonzero(reports[genes])[1].reshape(-1, count)
            wanted = crossed[genes[:, None], own]
            system = moments[own[:, :, None], own[:, None]] + RIDGE * np.eye(count)
            solved = np.linalg.solve(system, wanted[..., None])[..., 0]
            weights[genes[:, None], own] = solved
            variances[genes] = np.maximum(1 - (solved * wanted).sum(axis=1), 0) + OWN_NOISE
        scaled = weights / variances[:, None]
        covariance = np.linalg.inv(weights.T @ scaled + np.eye(len(values)))
        shares = scaled @ covariance
        values = shares.T @ scores
        spread = np.sqrt((values**2).mean(axis=1) + np.diag(covariance))
        values /= spread[:, None]
    return shares / spread, weights
