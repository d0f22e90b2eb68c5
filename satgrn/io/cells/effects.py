"""How far groups of cells lie from the controls that were collected with them."""

from typing import NamedTuple

import numpy as np

from satgrn.io.cells.design import Design
from satgrn.io.cells.pools import Values
from satgrn.model import Floats, Ints


class Effects(NamedTuple):
    """Group x gene, in standard deviations between the cells of a group, with their standard `errors`."""

    sizes: Floats
    errors: Floats

    @classmethod
    def of(cls, design: Design, values: Values, groups: Ints) -> "Effects":
        """The controls are the group 0."""
        handled = design.replicates.codes * len(design.batches.names) + design.batches.codes
        block = np.unique(handled * len(design.clock) + design.times.codes, return_inverse=True)[1]
        controls = groups == 0
        counts = np.bincount(block, controls)[:, None]
        # A block without controls is compared with all of them.
        usual = values.means(np.where(controls, 0, -1), 1)
        baselines = np.where(counts, values.means(np.where(controls, block, -1), len(counts)), usual)
        cells = np.bincount(groups)
        overlaps = np.bincount(groups * len(counts) + block, minlength=len(cells) * len(counts))
        shares = overlaps.reshape(len(cells), -1) / cells[:, None]
        shifts = values.means(groups, len(cells)) - shares @ baselines
        spreads = np.sqrt(values.variances(groups)) + np.finfo(np.float32).eps
        errors = np.sqrt(1 / cells[:, None] + shares**2 @ (1 / np.where(counts, counts, controls.sum())))
        return cls(shifts / spreads, np.broadcast_to(errors, shifts.shape))

    @property
    def scores(self) -> Floats:
        return np.asarray(self.sizes / self.errors)

    def together(self, groups: Ints) -> "Effects":
        """Return the mean of some groups, as one row."""
        precisions = self.errors[groups] ** -2
        return Effects(np.average(self.sizes[groups], 0, precisions), precisions.sum(axis=0) ** -0.5)
