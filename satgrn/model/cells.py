"""Single cells: in the order of their pseudotime, or pooled by their perturbations and times."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from satgrn.model.arrays import Flags, Floats, Ints, States

ONSET, ON = 0.15, 0.6
"""The activities between which a gene is switching."""
AROUND_PULSE = 0.15
"""Before and after a pulse, the gene is on in a smaller share of the cells than this."""
PULSE_ERRORS = 3.5
"""A pulse rises by so many standard errors, which chance hardly does in thousands of bins."""


def on_share(activity: Floats) -> Floats:
    return np.asarray(((activity - ONSET) / (ON - ONSET)).clip(0, 1))


def _pulses(course: Floats, cells_a_bin: int) -> Flags:
    """Find the bins in which a gene is on, though it is off within two bins before and after."""
    padded = np.pad(course, ((2, 2), (0, 0)), "edge")
    before = np.minimum(padded[:-4], padded[1:-3])
    after = np.minimum(padded[3:-1], padded[4:])
    around = np.maximum(before, after)
    error = np.sqrt(0.5 / cells_a_bin)
    return np.asarray((course > 0.5) & (around < AROUND_PULSE) & (course - around > PULSE_ERRORS * error))


class Effect(NamedTuple):
    """How far a perturbation moves each gene, in standard deviations between cells, with the `errors`."""

    sizes: Floats
    errors: Floats


class Pooled(NamedTuple):
    """What the samples do not show of the `cells` that were pooled into them.

    `covariance` is that of the genes with readings, between the cells of one pool. It has these degrees of
    `freedom`. `sampling` is the variance that it gives a usual sample's levels. `effects` has
    each perturbation's on those genes.
    Perturbing the `idle` genes moved nothing, not even their own levels. If the cells' counts were `summed`,
    each sample is the logarithm of such a sum.
    """

    cells: int
    covariance: Floats
    freedom: int
    sampling: Floats
    effects: Mapping[frozenset[tuple[str, int]], Effect]
    idle: frozenset[str]
    summed: bool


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
        # Smoothing erases a change that lasts only a bin or two.
        size = len(branch.bins[0])
        states = (states | _pulses(course, size)) & ~_pulses(1 - course, size)
        return np.where(self.trending, states, course.mean(axis=0) > 0.5).astype(np.int8)
