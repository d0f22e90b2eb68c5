"""What several measured perturbations do together, if they act independently (Bliss 1939).

Each takes a gene some share of the way to its extreme, and the next takes it its own share of what is left.
So small effects add up, and two that each shut a gene off do no more than one.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from satgrn.model import Floats, Ints
from satgrn.responses.table import Responses

BEYOND = 0.1
"""A gene can go further than it was seen to, by this share of its range."""
STANDS_OUT = 2.0
"""What the shared components leave of a shift is kept as far as it exceeds so many standard errors."""


@dataclass(frozen=True, eq=False)
class Combining:
    responses: Responses

    @cached_property
    def denoised(self) -> Floats:
        """The shifts, shrunk for their noise. Summing raw shifts would sum their noise too."""
        responses = self.responses
        errors = responses.errors
        scores = np.where(responses.held < 0, responses.shifts / errors, 0)[:, responses.read]
        left, sizes, right = np.linalg.svd(scores, full_matrices=False)
        by_noise = sum(scores.shape)
        shared = left * (sizes * (1 - by_noise / np.maximum(sizes**2, by_noise))) @ right
        rest = scores - shared
        kept = np.zeros(errors.shape)
        kept[:, responses.read] = shared + rest * (1 - STANDS_OUT**2 / np.maximum(rest**2, STANDS_OUT**2))
        return np.asarray(kept * errors)

    def together(self, shifts: Floats, parts: Ints) -> Floats:
        """Return experiment x gene. Each experiment has these rows of `shifts` as its `parts`."""
        total = np.zeros((len(parts), shifts.shape[1]), shifts.dtype)
        for extreme in self._extremes.astype(shifts.dtype):
            left = 1 - (shifts / extreme).clip(0, 1)
            total += extreme * (1 - left[parts].prod(axis=1))
        return total

    @cached_property
    def _extremes(self) -> Floats:
        """The lowest shift that each gene can have, and the highest."""
        lowest = self.denoised.min(axis=0, initial=0)
        highest = self.denoised.max(axis=0, initial=0)
        beyond = BEYOND * np.maximum(highest - lowest, self.responses.new_error)
        return np.array([lowest - beyond, highest + beyond])
