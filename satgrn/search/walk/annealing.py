"""Fewer mismatches by simulated annealing, where the solver's proof is out of reach."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from satgrn.constraints.base import Case
from satgrn.constraints.system import Constraints
from satgrn.errors import StoppedError
from satgrn.prior.fixed import default_prior
from satgrn.runtime.run import Run
from satgrn.search.walk.chain import Walk

HOT, COLD, PRIOR = 3.5, 8.0, 0.5
"""The price of an overruled cell in nats, at first and at last, and the weight of the rule prior."""
WORK_A_STAGE, WORK_A_GENE = 2_000_000, 2_000_000


def annealed(constraints: Constraints, start: Case, run: Run) -> Iterator[Case]:
    """The best case of a chain on each core. A short run cools faster."""
    first = Walk(constraints, start, default_prior(constraints.problem))
    cells, genes = np.arange(constraints.most_mismatches.sum() + 1), len(constraints.spaces)

    def cool(number: int) -> Case:
        walk, best, began, done = first.fork((run.seed, number)), start, run.elapsed, 0.0
        fewest = walk.overruled
        with suppress(StoppedError):
            while done < 1:
                costs = walk.costs(cells * (HOT + (COLD - HOT) * done), PRIOR)
                walk.advance(WORK_A_STAGE, costs, run, adapting=True)
                if walk.overruled < fewest:
                    best, fewest = walk.case(run), walk.overruled
                spent = run.elapsed - began
                done = max(done + WORK_A_STAGE / (WORK_A_GENE * genes), spent / (spent + run.remaining))
        return best

    return run.map(cool, range(2))
