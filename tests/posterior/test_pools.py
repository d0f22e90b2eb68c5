import numpy as np
import pytest
from threadpoolctl import threadpool_info

import satgrn
from satgrn import Problem
from satgrn.constraints.system import Constraints
from satgrn.likelihood.levels import pools
from satgrn.likelihood.levels.model import GradedModel
from satgrn.mcmc.driver import run_chains
from satgrn.runtime.run import Run

GENES = 7
ROUNDS = 2500


def test_random_pools_leave_the_posterior_as_it_is(monkeypatch):
    """Nothing is shortlisted, so a gene is offered only its present regulators and about two others."""
    rng = np.random.default_rng(0)
    levels = []
    for _ in range(5):
        walks = rng.normal(0, 0.4, (6, GENES)).cumsum(axis=0) + rng.normal(size=GENES)
        walks[1:, 0] = walks[:-1, 1] + rng.normal(0, 0.5, 5)
        levels.append(walks)
    fitting = GradedModel(Constraints.of(Problem(satgrn.read_series(levels), k=2, update="graded")))
    run = Run(time_limit=None, jobs=1)
    reading = fitting.pilots.read(run)._replace(delays=(0, 0))
    monkeypatch.setattr(pools, "DRAWN", 2)
    found = []
    for large in (200, 0):
        monkeypatch.setattr(pools, "LARGE_POOL", large)
        chains = fitting._starter.annealed(reading, range(1), 10, run)
        fitting._starter.shortlist(chains, np.full_like(chains[0].state.shortlists, -1), np.arange(GENES) / 4)
        support = run_chains(chains, range(ROUNDS), 20, run).support
        found.append([[sum(support.get((s, t), [0])) for s in range(GENES)] for t in range(GENES)])
    whole, random = np.array(found)
    assert ((whole > 0.1) & (whole < 0.9)).sum() >= 5
    assert random.sum() == pytest.approx(whole.sum(), rel=0.05)
    assert np.abs(random - whole).max() < 0.08


def test_a_job_gives_blas_one_thread(monkeypatch):
    monkeypatch.delenv("OPENBLAS_NUM_THREADS", raising=False)
    seen, before = [], threadpool_info()
    problem = Problem(satgrn.read_series("examples/hmec.csv"))
    satgrn.count(problem, progress=lambda *_: seen.extend(threadpool_info()[:1]))
    assert {each["num_threads"] for each in seen} == {1} and threadpool_info() == before
