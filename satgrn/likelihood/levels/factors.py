"""Hidden causes that move many genes at once, such as growth. They are principal components."""

from typing import NamedTuple

import numpy as np

from satgrn.likelihood.levels.activities import Activities
from satgrn.model import Floats

FACTORS = 3
"""More would take away the movements of the largest regulons."""
FEWEST_GENES = 50
"""Among fewer genes, a leading component is mostly one regulator and its targets."""
SIZE = 0.3
"""A factor's standard deviation beside that of a shared course, which may be a gene's whole movement."""


class Factors(NamedTuple):
    """`loadings` is factor x gene, `values` is factor x row, and they are made of the genes' `scores`."""

    loadings: Floats
    values: Floats
    scores: Floats

    @classmethod
    def of(cls, activities: Activities) -> "Factors":
        """An activity that is read from known targets is such a factor too, and takes the place of one."""
        scores = activities.scores
        count = max(FACTORS - len(activities.regulators), 0)
        if not count or scores.any(axis=1).sum() < FEWEST_GENES:
            return cls(scores.T[:0], scores[:0], scores)
        loadings = np.linalg.svd(scores, full_matrices=False)[0][:, :count].T
        return cls(loadings, loadings @ scores, scores)

    def without(self, gene: int) -> Floats:
        """Return factor x row, as the other genes show it. A gene must not explain itself."""
        values = self.values - self.loadings[:, gene, None] * self.scores[gene]
        return np.asarray(SIZE * values / np.maximum(values.std(axis=1, keepdims=True), 1))
