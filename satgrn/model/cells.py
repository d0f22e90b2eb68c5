"""Single cells in the order of their pseudotime."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from satgrn.model.arrays import Flags, Floats, Ints, States

ONSET, ON = 0.15, 0.6
"""The activities between which a gene is switching."""


def on_share(activity: Floats) -> Floats:
    return np.asarray(((activity - ONSET) / (ON - ONSET)).clip(0, 1))


class Branch(NamedTuple):
    """`bins` hold equally many cells each, at the `times`. The `trunk` bins lie on earlier branches too.

    `weights` has, for each bin, what each of its cells stands for. A cell on several branches is shared out.
    """

    name: str
    bins: Sequence[Ints]
    weights: Sequence[Floats]
    times: Floats
    trunk: int


@dataclass(frozen=True, eq=False)
class Cells:
    """`activity` is cell x gene, from 0 for off to 1 for a gene's usual level when on, with dropouts filled.

    They are a sample of `count` cells. The `trending` genes change along some branch beyond chance.
    """

    activity: Floats
    branches: tuple[Branch, ...]
    count: int
    trending: Flags

    def course(self, branch: Branch) -> Floats:
        """Bin x gene: the share of the cells in which the gene is on."""
        return np.array([on_share(self.activity[cells]).mean(axis=0) for cells in branch.bins])

    def states(self, branch: Branch) -> States:
        """Bin x gene. A gene switches only where it is clearly on the other side, or it would flicker."""
        course = self.course(branch)
        padded = np.pad(course, ((1, 1), (0, 0)), "edge")
        smooth = (padded[:-2] + 2 * course + padded[2:]) / 4
        states = smooth > 0.5
        clear = np.abs(smooth - 0.5) > 0.1
        for at in range(len(states) - 2, -1, -1):
            states[at] = np.where(clear[at], states[at], states[at + 1])
        return np.where(self.trending, states, course.mean(axis=0) > 0.5).astype(np.int8)
