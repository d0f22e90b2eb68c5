import numpy as np
import pytest
from threadpoolctl import threadpool_info

import satgrn
from satgrn import Problem
from satgrn.constraints.system import Constraints
from satgrn.likelihood.levels import model, pools
from satgrn.runtime.run import Run


def test_random_pools_leave_the_posterior_as_it_is(monkeypatch):
    rng, levels = np.random.default_rng(0), []
    for _ in range(5):
        walks = rng.normal(0, 0.4, (6, 16)).cumsum(axis=0) + rng.normal(size=16)
        walks[1:, 0] = walks[:-1, 1] + rng.normal(0, 0.5, 5)
        levels.append(walks)
    constraints, found = Constraints.of(Problem(satgrn.read_series(levels), k=2, update="graded")), []
    monkeypatch.setattr(pools, "DRAWN", 2)
    for large in (200, 0):
        monkeypatch.setattr(pools, "LARGE_POOL", large)
        support = model.GradedModel(constraints).fit(Run()).support
        found.append([[sum(support.get((s, t), [0])) for s in range(16)] for t in range(16)])
    whole, random = np.array(found)
    assert random.sum() == pytest.approx(whole.sum(), rel=0.2)
    assert np.abs(random - whole).max() < 0.25


def test_a_job_gives_blas_one_thread(monkeypatch):
    monkeypatch.delenv("OPENBLAS_NUM_THREADS", raising=False)
    seen, before = [], threadpool_info()
    problem = Problem(satgrn.read_series("examples/hmec.csv"))
    satgrn.count(problem, progress=lambda *_: seen.extend(threadpool_info()[:1]))
    assert {each["num_threads"] for each in seen} == {1} and threadpool_info() == before
