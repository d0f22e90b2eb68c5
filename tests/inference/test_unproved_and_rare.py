"""Answers where the fewest mismatches are not proved, and counts that are too rare for rejection."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import satgrn
from satgrn import Problem
from satgrn.consistent import known_set, splitting, uniform
from satgrn.consistent.known_set import fitting_set
from satgrn.consistent.rejection import RejectionSampler, rejection_sampler
from satgrn.constraints.counterexamples import Demand, _from_all_starts
from satgrn.constraints.system import Constraints
from satgrn.dynamics.basins import states_of
from satgrn.dynamics.bit_parallel import BitParallel
from satgrn.ensemble import Ensemble
from satgrn.errors import LimitError, StoppedError
from satgrn.inference import export
from satgrn.runtime.run import Run


def unproved(monkeypatch):
    for module in (known_set, export, uniform):
        search = module.optimise
        monkeypatch.setattr(
            module, "optimise", lambda *a, f=search, **k: replace(f(*a, **k), proved=False, bound=0)
        )


@pytest.mark.parametrize("options", [{}, {"steps": (1, 2)}, {"require": ("no-cycles",)}])
@pytest.mark.parametrize("seed", range(2))
def test_without_a_proof_every_question_is_answered_from_consistent_networks(options, seed, monkeypatch):
    data = satgrn.random_series(satgrn.random_network(3, 2, seed=seed), 3, 3, 0.1, 0.1, seed)
    problem = Problem(data, k=2, noise=0, **options)
    every = {fit.network: fit.mismatches for fit in satgrn.enumerate_networks(problem)}
    unproved(monkeypatch)
    listing, count, drawn = (
        satgrn.enumerate_networks(problem),
        satgrn.count(problem),
        satgrn.sample(problem, 9),
    )
    fits = list(listing)
    assert len({fit.network for fit in fits}) == len(fits) >= count.count >= 1
    assert all(every[fit.network] == fit.mismatches and not fit.fewest_proved for fit in (*fits, *drawn.fits))
    assert (count.kind, count.fewest_proved, listing.complete, drawn.uniform) == (
        "at-least",
        False,
        False,
        False,
    )
    assert "not proved" in count.notes[0] and not satgrn.encode(problem).fewest_proved
    answer = satgrn.predict(problem, draws=30)
    assert ((answer.on[1:] > 0.1) & (answer.on[1:] < 0.9)).all()
    assert answer.basis.json()["fewest_proved"] is False
    assert "tell anything new" not in " ".join(satgrn.suggest(problem, count=50, draws=30).notes)


def test_without_a_proof_of_the_fewest_mismatches_no_edge_is_sure(monkeypatch):
    problem = Problem(satgrn.random_series(satgrn.random_network(4, 2), 8, 3, 0.1), k=2, noise=0)
    assert satgrn.solve(problem).signal == "clear"
    unproved(monkeypatch)
    result = satgrn.solve(problem)
    assert (result.status, result.signal) == ("feasible", "weak") and "no edge counts" in " ".join(
        result.notes
    )


def test_the_intervals_of_splitting_cover_the_exact_count(monkeypatch):
    monkeypatch.setattr(splitting, "POPULATION", 60)
    monkeypatch.setattr(splitting, "MOVES", 4)
    monkeypatch.setattr(splitting, "TESTED", 2)
    covered = []
    for seed in range(10):
        data = satgrn.random_series(satgrn.random_network(4, 2, seed=seed), 3, 3, seed=seed)
        options = {
            "require": (("no-cycles", "single-attractor")[seed % 2],),
            "max_mismatches": seed // 7 or None,
        }
        problem = Problem(data, k=2, **options)
        if not (exact := satgrn.count(problem)).count or exact.kind != "exact":
            continue
        sampler = rejection_sampler(fitting_set(Constraints.of(problem), Run(seed=seed), few=True))
        assert isinstance(sampler, RejectionSampler)
        (estimator := splitting.Splitting(sampler)).extend(8, Run())
        _, low, high = estimator.estimate()
        covered.append(low <= exact.count <= high)
    assert len(covered) >= 7 and sum(covered) >= len(covered) - 1


@given(st.integers(0, 9999), st.booleans(), st.booleans())
def test_varying_the_core_finds_every_unwanted_attractor(seed, single, observing):
    rng = np.random.default_rng(seed)
    network = satgrn.random_network(6, int(rng.integers(1, 3)), "canalizing", seed)
    network = network.perturbed({"G1": 1} if seed % 2 else {})
    simulator = BitParallel(network, Run())
    ends, lengths = simulator.settle(states_of(np.arange(64), 6), 256)
    demand = Demand(1, single, np.where(rng.random((2, 6)) < 0.5, ends[:2], -1) if observing else None)
    valid = (lengths == 1).all() and demand.matches(ends).all() and (not single or (ends == ends[0]).all())
    assert (_from_all_starts(network, simulator, ends[:1], demand) == []) == valid


def test_out_of_time_fewer_networks_are_followed_and_nothing_is_certain(monkeypatch):
    problem = Problem(satgrn.random_series(satgrn.random_network(3, 2, seed=1), 1, 3), k=2, noise=0)
    assert satgrn.predict(problem).basis.exact
    ends = Ensemble.ends

    def slow(self, trials, run, networks):
        if run.time_limit:
            raise StoppedError
        return ends(self, trials, run, networks)

    monkeypatch.setattr(Ensemble, "ends", slow)
    predicted = satgrn.predict(problem, time_limit=60)
    routes = satgrn.reach(problem, "G1=0,G2=1", time_limit=60)
    assert predicted.ends_on.min() > 0 and predicted.ends_on.max() < 1
    assert routes.routes and not any(each.proved or each.probability == 1 for each in routes.routes)
    for found in (predicted, routes):
        assert not found.basis.exact and "follow only 8 networks" in " ".join(found.notes)


def test_a_formula_too_large_to_hold_is_refused():
    data = satgrn.random_series(satgrn.random_network(400, 2), 30, 3)
    with pytest.raises(LimitError, match="20,000,000"):
        satgrn.encode(Problem(data))
