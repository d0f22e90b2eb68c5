"""Networks drawn by how well they explain the data, for reasoning over all that are plausible."""

from contextlib import suppress

import numpy as np

from satgrn import posterior as noise
from satgrn.candidates.space import check_search_size
from satgrn.constraints.counterexamples import counterexamples
from satgrn.constraints.system import Constraints
from satgrn.inference.checking import keeps_steady, missed_if_allowed
from satgrn.model import Network
from satgrn.problem import Problem
from satgrn.runtime.run import Run
from satgrn.search.independent import has_rules
from satgrn_encodings.backend import UndecidedError

MOST_BATCHES = 20


def noise_model(problem: Problem, run: Run) -> noise.NoiseModel:
    constraints = Constraints.of(problem)
    check_search_size(constraints.spaces, widest=3)
    return noise.estimate(problem, constraints.spaces, constraints.fixed_rows, run)


def plausible_networks(problem: Problem, count: int, run: Run) -> list[Network]:
    """Up to `count` networks drawn from the noise model, of those that meet the hard constraints."""
    constraints, kept = Constraints.of(problem), list[Network]()
    if has_rules(constraints, run):
        model, random, share = (
            noise_model(problem, run.share(0.5)),
            np.random.default_rng(run.seed),
            run.share(0.6),
        )
        check = (
            keeps_steady
            if problem.max_mismatches is None
            else lambda *both: missed_if_allowed(*both) is not None
        )
        with suppress(UndecidedError):
            for network in (each for _ in range(MOST_BATCHES) for each in model.draw(count, random)):
                if check(constraints, network) and not counterexamples(
                    network, constraints.demand, share.expired
                ):
                    kept.append(network)
                if len(kept) == count or (problem.max_mismatches is not None and share.expired()):
                    break
    return kept
