"""What a screen can say of a perturbation that it did not try.

Most of a gene's targets show only in its own mutant, so the networks lack them. And the edges that they do
give an untried gene often come from a common cause. So the tried mutants are consulted directly.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from satgrn.distribution import Screen
from satgrn.model import MISSING, Dataset, Flags, Floats, States

UNTRIED = (
    "A perturbation that no series has may act along edges that the data could not show. "
    "The probabilities allow for that, at the rate at which the tried perturbations changed genes."
)
SAME, STILL, CHANGE, SWING = 0.15, 0.25, 0.4, 0.6
"""Shares of a gene's range."""
CHANGE_PRIOR = (4, 16)
TRUST = 0.5
"""The weight of the changes that the networks foresee."""
LEAST_SWAY = 0.1
"""No gene is called 90% safe on another mutant's word: that mutant may itself have blocked the path."""


@dataclass(frozen=True, eq=False)
class Untried:
    screen: Screen
    data: Dataset

    def among(self, held: Mapping[int, int]) -> dict[int, int]:
        """The holds that no series has, of genes that no series starts otherwise."""
        return {g: v for g, v in held.items() if (g, v) not in self._tried and not self.screen.varied[g]}

    def covers(self, held: Mapping[int, int]) -> bool:
        """Whether each of these holds is in a mutant that began as the wild type does."""
        return all((self.screen.held[:, gene] == value).any() for gene, value in held.items())

    def begins_at(self, start: States) -> bool:
        known = self.screen.start != MISSING
        return bool(((start != self.screen.start) & known).mean() < Screen.OTHER_START)

    @cached_property
    def bystanders(self) -> Flags:
        """The genes that move in the wild type, and end alike in every mutant."""
        return np.asarray((self.screen.swings > SWING) & (abs(self.screen.shifts) < SAME).all(axis=0))

    @cached_property
    def ends_on(self) -> Floats:
        """Each gene's chance in the wild type, from all the courses that end as that does."""
        screen = self.screen
        usual = (abs(screen.shifts) < CHANGE) & (screen.held == MISSING) & (screen.ends != MISSING)
        return np.asarray(((screen.ends * usual).sum(axis=0) + 0.25) / (usual.sum(axis=0) + 0.5))

    def sway(self, held: Mapping[int, int], from_wild_type: bool) -> Floats:
        """Each gene's chance of a change that the networks do not foresee."""
        if not from_wild_type:
            return np.full(len(self.data.genes), self._rate)
        spared = np.maximum(self._rate / (1 + self._witnesses(held)), LEAST_SWAY)
        return np.where(self.bystanders, self.bystander_sway, spared)

    @property
    def bystander_sway(self) -> float:
        return self._rate / len(self.screen.held)

    @cached_property
    def _tried(self) -> set[tuple[int, int]]:
        at = self.data.positions
        return {(at[name], value) for s in self.data.series for name, value in s.perturbation.items()}

    def _witnesses(self, held: Mapping[int, int]) -> Floats:
        """For each resting gene, the mutants that left it alone though they drove the held genes that way."""
        screen, genes = self.screen, list(held)
        ways = 2 * np.array(list(held.values())) - 1
        drove = ((screen.shifts[:, genes] * ways > CHANGE) & (screen.held[:, genes] == MISSING)).all(axis=1)
        still = (abs(screen.shifts[drove]) < STILL) & (screen.held[drove] == MISSING)
        return np.asarray(still.sum(axis=0) * (screen.swings < STILL))

    @cached_property
    def _rate(self) -> float:
        """How often a tried mutant changed a gene of which the other mutants said nothing."""
        changes, chances = CHANGE_PRIOR[0], sum(CHANGE_PRIOR)
        for held, shifts in zip(self.screen.held[1:], self.screen.shifts[1:], strict=True):
            own = {gene: int(held[gene]) for gene in np.flatnonzero(held != MISSING).tolist()}
            exposed = (held == MISSING) & ~self.bystanders & (self._witnesses(own) == 0)
            changes, chances = changes + (abs(shifts[exposed]) > CHANGE).sum(), chances + exposed.sum()
        return min(float(changes / chances), 0.5)


def flipped(chances: Floats, flips: Floats) -> Floats:
    return np.asarray(chances + flips * (1 - 2 * chances))
