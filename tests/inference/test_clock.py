"""The clock does not change a default answer, and a run that is stopped gives what it has.

Time here is a number that the tests move on.
"""

import threading
from pathlib import Path

import numpy as np
import pytest

import satgrn
from satgrn import Problem
from satgrn.consistent import symbolic_component
from satgrn.decisions.basis import basis_text
from satgrn.result import result_json
from satgrn.runtime.compile_clock import CLOCK
from satgrn.runtime.run import DEFAULT_SECONDS, Run
from satgrn_cli.commands.solve import _print_answer

BLOOD = Path(__file__).parents[2] / "examples" / "blood"
ESTIMATES = ("Weighing", "Warming", "Following", "Trying")


class Clock:
    def __init__(self):
        self.time = 0.0

    def slow_estimates(self, label, *_):
        """A progress callback under which each step of an estimate takes longer than the default limit."""
        if label.startswith(ESTIMATES):
            self.time += 2 * DEFAULT_SECONDS


@pytest.fixture
def clock(monkeypatch):
    clock = Clock()
    monkeypatch.setattr(CLOCK, "now", lambda: clock.time)
    return clock


def series(**options):
    return Problem(satgrn.random_series(satgrn.random_network(4, 2, seed=1), 4, 8, 0.1), k=2, **options)


def states(**options):
    return Problem(
        states={"X": "A=0,B=1,C=1", "Y": "A=1,B=1,C=0"}, require=("X -> Y", "steady Y"), k=2, **options
    )


def test_only_a_given_limit_holds_for_an_estimate(clock):
    default = Run.of()
    share = default.share(0.5)
    with share.estimating(0.5) as estimate:
        clock.time += 1000
        assert not estimate.expired()
        assert estimate.for_proof().remaining == DEFAULT_SECONDS
        default.stop.set()
        assert estimate.expired()
    assert (default.remaining, share.remaining) == (DEFAULT_SECONDS, DEFAULT_SECONDS / 2)
    given = Run.of(time_limit=DEFAULT_SECONDS)
    with given.estimating(0.5) as estimate:
        clock.time += DEFAULT_SECONDS / 2
        assert estimate.expired()
    assert given.remaining == DEFAULT_SECONDS / 2


@pytest.mark.parametrize("problem", [series(), series(require="no-cycles"), states()])
def test_a_slow_machine_solves_alike(problem, clock):
    usual = satgrn.solve(problem)
    # On one core, so that the clock never jumps in the middle of another chain's proof.
    slow = satgrn.solve(problem, progress=clock.slow_estimates, jobs=1)
    assert result_json(slow) == result_json(usual)
    assert clock.time > DEFAULT_SECONDS
    assert not usual.cut_short
    limited = satgrn.solve(problem, progress=clock.slow_estimates, time_limit=DEFAULT_SECONDS)
    assert limited.cut_short or limited.status == "stopped"


def test_a_slow_machine_decides_alike(clock):
    result = satgrn.solve(series())
    slow = {"progress": clock.slow_estimates}
    assert satgrn.suggest(result, **slow) == satgrn.suggest(result)
    assert satgrn.reach(result, "11??", **slow) == satgrn.reach(result, "11??")
    assert (satgrn.predict(result, **slow).ends_on == satgrn.predict(result).ends_on).all()


def test_a_slow_machine_validates_and_revises_alike(clock):
    slow = {"progress": clock.slow_estimates}
    assert satgrn.validate(series(), 2, **slow) == satgrn.validate(series(), 2)
    problem = series(model=satgrn.random_network(4, 2, seed=2))
    assert satgrn.revise(problem, **slow) == satgrn.revise(problem)


def test_an_interrupted_prediction_counts_only_the_networks_that_were_followed():
    result = satgrn.solve(states())
    stop = threading.Event()
    stop.set()
    basis = satgrn.predict(result, stop=stop).basis
    assert (basis.networks, basis.cut_short) == (8, True)
    assert "from 8 draws" in basis_text(basis)
    assert "stopped early" in basis_text(basis)
    assert satgrn.suggest(result, stop=stop).basis.cut_short


@pytest.mark.parametrize("reports", [1, 3])
def test_a_stopped_fit_proves_nothing_and_blames_no_gene(clock, capsys, reports):
    # Coins have no rules, so that a finished fit leaves them unexplained.
    problem = Problem(satgrn.read_series(np.random.default_rng(0).integers(2, size=(60, 4))), k=2)
    assert satgrn.solve(problem).unexplained

    def slow_chains(label, *_):
        if label.startswith("Weighing"):
            clock.time += 1000 / reports

    result = satgrn.solve(problem, time_limit=1001, progress=slow_chains, jobs=1)
    assert result.cut_short
    assert (result.status, result.bound, result.unexplained) == ("feasible", None, ())
    _print_answer(result, result.network, problem)
    printed = capsys.readouterr().out
    assert "Best so far" in printed
    assert "none is below" not in printed
    assert "<dt>Unexplained" not in satgrn.solve_report(result)
    assert "to raise is that of solve" in " ".join(satgrn.predict(result).notes)


@pytest.fixture
def slow_checks(clock, monkeypatch):
    """Checking a network of a decision diagram takes a second."""
    check = symbolic_component.best_case

    def slowly(*arguments):
        clock.time += 1
        return check(*arguments)

    monkeypatch.setattr(symbolic_component, "best_case", slowly)


def test_a_stopped_sample_gives_the_draws_so_far(slow_checks):
    problem = Problem(
        states=BLOOD / "states.csv",
        behaviour=BLOOD / "fates.txt",
        prior=BLOOD / "prior.csv",
        only_prior=True,
        k=4,
    )
    whole = satgrn.sample(problem, 40, time_limit=None)
    stopped = satgrn.sample(problem, 40, time_limit=20)
    assert stopped.cut_short and not whole.cut_short
    assert 8 < len(stopped.fits) < 40
    assert stopped.fits == whole.fits[: len(stopped.fits)]


def test_a_stopped_listing_still_gives_a_prediction(slow_checks):
    problem = states(noise=0)
    basis = satgrn.predict(problem, time_limit=40).basis
    assert basis.cut_short and not basis.exact
    assert 8 < basis.networks < satgrn.count(problem).count
