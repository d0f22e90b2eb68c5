"""The inputs that one gene is offered, with their prior."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from satgrn.candidates.space import RuleSpace
from satgrn.likelihood.levels.activities import Activities
from satgrn.likelihood.levels.cell_evidence import CellEvidence
from satgrn.likelihood.levels.hierarchy import Hierarchy
from satgrn.likelihood.levels.inputs import Inputs
from satgrn.likelihood.levels.kalman import INPUT
from satgrn.likelihood.levels.readings import Readings
from satgrn.likelihood.levels.screening import Offer
from satgrn.likelihood.levels.target import Filtered
from satgrn.model import Floats, Form, Ints
from satgrn.prior.fixed import Rows
from satgrn.prior.trust import LEAST_WEIGHT
from satgrn.prior.usual import OWN_ACTIVATING, RIGHT_SIGN

OWN = 0.05
"""The chance that a gene's regulator is the gene itself."""
FEEDBACK_AT_REST = 0.02
"""The weight that a gene's own sure target keeps as its regulator. Their likeness is explained already."""
FEEDBACK_SHOWN = 0.3
"""The same where time, or a perturbation of that target, can show the other direction too."""
HUBS = 160
"""Where a gene has a shortlist, it is also offered the regulators that have most targets, up to so many."""


class Candidates(NamedTuple):
    """A gene's possible `regulators`, with the required ones first, and the `offer` of their inputs.

    Each input has one of the `kinds` of `Inputs`, of which so many are `causal`. It is a row of `values`,
    unless it is `changed` for this gene. `log_signs` is regulator x sign. `shares` are those of all targets.
    `from_prior` is the share of each one's chance that the prior gives.
    """

    gene: int
    lagging: bool
    regulators: Ints
    offer: Offer
    causal: int
    kinds: Ints
    values: np.ndarray
    rows: Ints
    changed: dict[int, Floats]
    log_signs: Floats
    shares: Floats
    from_prior: Floats

    def whitened(self, filtered: Filtered) -> np.ndarray:
        white = filtered.whitened(self.values, INPUT, self.rows)
        if self.changed:
            white[list(self.changed)] = filtered.whitened(np.array(list(self.changed.values())))
        return white

    def activities(self, inputs: Ints) -> np.ndarray:
        """Return input x row, centred."""
        activities = self.values[self.rows[inputs]]
        for at, own in enumerate(inputs.tolist()):
            if own in self.changed:
                activities[at] = self.changed[own]
        return np.asarray(activities)


@dataclass(frozen=True, eq=False)
class Offering:
    """All that the genes are offered in one pass. `advice` has the rows of the user's prior."""

    readings: Readings
    inputs: Inputs
    activities: Activities
    hierarchy: Hierarchy
    advice: Rows
    possible: Ints
    """The genes that may regulate any."""
    targets: Mapping[int, Mapping[int, float]]
    """The support of each gene's own targets, in the last pass."""
    cells: CellEvidence | None

    def candidates(
        self,
        gene: int,
        space: RuleSpace,
        widest: int,
        lagging: bool,
        shortlist: Ints | None = None,
        plain: bool = False,
    ) -> Candidates:
        """Time shows the order only for a gene that is seen `lagging` behind its regulators.

        A `plain` offer has only each regulator's likeliest kind of input.
        """
        first, last = np.searchsorted(self.advice.target, [gene, gene + 1])
        rows = Rows._make(column[first:last] for column in self.advice)
        required = sorted(space.required)[:widest]
        pool = space.pool
        if shortlist is not None:
            wanted = np.unique(np.concatenate([shortlist, self.hubs, rows.source, [gene]]))
            pool = wanted[pool[np.searchsorted(pool, wanted) % len(pool)] == wanted]
        regulators = np.concatenate([required, np.setdiff1d(pool, required, True)]).astype(np.int64)
        itself = regulators == gene
        weights, activating, kinds = self.hierarchy.without(gene, regulators)
        unoffered = self._popularity[space.pool].sum() - self._popularity[regulators].sum()
        popular = weights / (weights @ ~itself + unoffered or 1)
        chances = np.where(itself, OWN, (1 - OWN) * popular)
        activating[itself] = OWN_ACTIVATING
        if driven := self.targets.get(gene):
            _, ours, theirs = np.intersect1d(regulators, list(driven), True, return_indices=True)
            shown = self.readings.displaced[regulators[ours]] | self.readings.courses.timed
            feedback = np.where(shown, FEEDBACK_SHOWN, FEEDBACK_AT_REST)
            chances[ours] *= 1 - (1 - feedback) * np.array(list(driven.values()))[theirs]
        _, listed, own = np.intersect1d(regulators, rows.source, True, return_indices=True)
        advised = np.zeros(len(regulators))
        if len(listed):
            pulls = rows.weight[own] + LEAST_WEIGHT
            advised[listed] = self.hierarchy.trust * pulls / max(pulls.sum(), 1)
            chances = chances * (1 - advised.sum()) + advised
            signed = rows.sign[own] != 0
            activating[listed[signed]] = 0.5 + rows.sign[own][signed] * (RIGHT_SIGN - 0.5)
        # The prior, or a list of regulators that lacks the target, says that it is not the other way round.
        directed = (advised > 0) | (not self._regulates[gene])
        alongside = self.readings.courses.perturbed[regulators] | (~directed & (not lagging))
        companions = np.column_stack([alongside, ~directed & lagging])
        companions[: len(required)] = 0
        shares = np.hstack([kinds, companions / np.maximum(companions.sum(axis=1, keepdims=True), 1)])
        shares[itself] = np.arange(shares.shape[1]) == 0
        if plain:
            shares = 1.0 * (
                np.arange(shares.shape[1]) == shares[:, : self.inputs.causal].argmax(axis=1)[:, None]
            )
        if self.cells:
            shares *= self.cells.favour(regulators, gene, chances)[:, None]
            shares[:, self.inputs.causal :] /= self.cells.cause_odds[regulators, gene, None]
        shows, kind = np.nonzero(shares)
        offer = Offer(
            shows,
            np.log(chances[shows] * shares[shows, kind]),
            kind < self.inputs.causal,
            len(required),
            self.hierarchy.log_sizes(min(widest, len(regulators))),
        )
        values = self.inputs.values
        return Candidates(
            gene,
            lagging,
            regulators,
            offer,
            self.inputs.causal,
            kind,
            values.reshape(-1, values.shape[2]),
            kind * values.shape[1] + regulators[shows],
            self._changed(gene, regulators[shows], kind),
            _log_signs(activating, regulators, space),
            popular,
            advised / chances,
        )

    def perturbations(self, candidates: Candidates) -> Candidates:
        """Offer only the perturbed ones of these regulators, each known by its perturbations alone."""
        kept = np.flatnonzero(
            self.readings.courses.perturbed[candidates.regulators]
            & (candidates.regulators != candidates.gene)
        )
        offer = candidates.offer
        chances = np.bincount(offer.shows, np.exp(offer.log_prior) * offer.causal)[kept]
        places = np.arange(len(kept))
        return candidates._replace(
            regulators=candidates.regulators[kept],
            offer=Offer(places, np.log(chances), places >= 0, 0, offer.sizes[: len(kept) + 1]),
            kinds=np.zeros_like(places),
            values=self._settings,
            rows=candidates.regulators[kept],
            changed={},
            log_signs=candidates.log_signs[kept],
            shares=candidates.shares[kept],
            from_prior=candidates.from_prior[kept],
        )

    def _changed(self, gene: int, sources: Ints, kinds: Ints) -> dict[int, Floats]:
        """A gene must not explain itself: by its present level, or through an activity that it shows."""
        changed = {int(at): self.readings.previous(gene) - 0.5 for at in np.flatnonzero(sources == gene)}
        activities = self.activities
        shown = np.flatnonzero(kinds == self.inputs.causal - 1)
        if len(shown) and activities.shares[gene].any():
            own = np.searchsorted(activities.regulators, sources[shown])
            values = activities.values[own] - activities.shares[gene, own, None] * activities.scores[gene]
            changed.update(zip(shown.tolist(), values - 0.5, strict=True))
        return changed

    @cached_property
    def _popularity(self) -> Floats:
        return self.hierarchy.popularity

    @cached_property
    def hubs(self) -> Ints:
        return self.possible[np.argsort(-self._popularity[self.possible], kind="stable")[:HUBS]]

    @cached_property
    def _regulates(self) -> np.ndarray:
        return np.isin(np.arange(len(self._popularity)), self.possible)

    @cached_property
    def _settings(self) -> np.ndarray:
        courses = self.readings.courses
        return np.array(
            np.where(courses.held < 0, courses.usual, courses.held).T - 0.5, np.float32, order="C"
        )


def _log_signs(activating: Floats, regulators: Ints, space: RuleSpace) -> Floats:
    """Return what each sign multiplies a table's prior by. With even chances, that is 1."""
    factors = np.column_stack([2 * activating, 2 - 2 * activating, 4 * activating * (1 - activating)])
    factors[:, 2] *= space.form == Form.OTHER
    for source, sign in space.signs.items():
        factors[regulators == source] = (2, 0, 0) if sign == "+" else (0, 2, 0)
    with np.errstate(divide="ignore"):
        return np.log(factors)
