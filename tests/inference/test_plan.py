"""Each kind of data gets its model, and an option that the model does not use is named."""

import re

import numpy as np
import pytest

import satgrn
from satgrn import Observation, Problem
from satgrn.plan import Plan
from satgrn.runtime.run import Run

NETWORK = satgrn.random_network(4, 2, seed=1)
STATES = {"states": {"X": "A=0,B=1,C=1", "Y": "A=1,B=1,C=0"}, "require": ("X -> Y", "steady Y")}


@pytest.fixture(scope="module")
def kinds(tmp_path_factory):
    rng = np.random.default_rng(0)
    steady = tmp_path_factory.mktemp("plan") / "steady.csv"
    rows = (f"s{at},steady,{a:.2f},{b:.2f}" for at, (a, b) in enumerate(rng.normal(5, 1, (12, 2))))
    steady.write_text("\n".join(["series,time,A,B", *rows]))
    drifting = np.sin(np.arange(30)[:, None] / 5 + np.arange(3)) + 2
    return {
        "binary": {"data": satgrn.random_series(NETWORK, 4, 8, 0.1)},
        "few": {"data": satgrn.random_series(NETWORK, 1, 6)},
        "levels": {"data": satgrn.read_series(drifting)},
        "steady": {"data": satgrn.read_series(steady)},
        "cells": {"data": satgrn.read_series(satgrn.random_cells(NETWORK, 200), pseudotime="pseudotime")},
        "states": STATES,
    }


def unused(notes):
    return [found[1] for note in notes if (found := re.match(r"(\S+) is not used(?: in the fit)?: ", note))]


@pytest.mark.parametrize(
    ("kind", "options", "model", "expected"),
    [
        ("binary", {"noise": 0.1, "update": "async", "lag": 2}, "binary", []),
        ("binary", {"noise": 0, "steps": (1, 2)}, "consistent", []),
        ("binary", {"dynamics": "async"}, "binary", ["dynamics"]),
        ("binary", {"dynamics": "async", "require": "no-cycles"}, "binary", []),
        ("binary", {"update": "graded", "noise": 0.1}, "levels", ["noise"]),
        ("few", {"update": "async"}, "binary", ["update"]),
        ("few", {"update": "async", "noise": 0.1}, "binary", []),
        ("levels", {"lag": 2}, "levels", []),
        ("levels", {"noise": 0.1}, "levels", ["noise"]),
        ("levels", {"noise": 0.1, "update": "sync"}, "binary", []),
        ("steady", {}, "levels", []),
        ("steady", {"update": "sync", "noise": 0.1}, "levels", ["update", "noise"]),
        ("cells", {}, "cells", []),
        ("cells", {"lag": 1, "noise": 0.1}, "cells", ["lag", "noise"]),
        ("cells", {"ignore": frozenset([Observation(0, 0)])}, "cells", ["ignore"]),
        ("cells", {"update": "async", "noise": 0.1}, "binary", []),
        ("states", {"noise": 0.1, "dynamics": "async"}, "states", []),
        ("states", {"steps": (1, 3)}, "states", ["steps"]),
        ("states", {"steps": (1, 3), "noise": 0}, "consistent", ["steps"]),
        ("states", {"update": "async", "lag": 1}, "states", ["update", "lag"]),
    ],
)
def test_the_model_and_the_options_that_it_leaves(kinds, kind, options, model, expected):
    plan = Plan.of(Problem(**kinds[kind], **options))
    assert (plan.model, unused(plan.unused(Run()))) == (model, expected)


def test_what_is_unused_depends_on_the_question(kinds):
    problem = Problem(**kinds["binary"], prefer="no-cycles", noise=0.1, update="async")
    run = Run(solver="sat")
    assert unused(Plan.of(problem).unused(run)) == []
    assert unused(Plan.of(problem, "dynamics").unused(run)) == ["prefer", "solver"]
    assert unused(Plan.of(problem, "consistent").unused(run)) == ["update", "noise", "prefer"]
    assert unused(Plan.of(Problem(**kinds["few"], lag=2), "revision").unused(run)) == ["lag"]
    assert unused(Plan.of(Problem(**kinds["binary"], dynamics="async"), "dynamics").unused(Run())) == []
    assert unused(Plan.of(Problem(**STATES)).unused(Run(scheduler="unused"))) == ["scheduler"]


def test_dynamics_that_the_fit_leaves_still_govern_predictions():
    result = satgrn.solve(Problem(satgrn.random_series(NETWORK, 2, 4), k=2, noise=0, dynamics="async"))
    assert "is not used in the fit" in result.notes[0]
    assert result.dynamics == satgrn.predict(result).basis.dynamics == "async"


def test_an_update_that_contradicts_no_noise_is_refused(kinds):
    with pytest.raises(satgrn.InputError, match="at lag 1"):
        Problem(**kinds["binary"], noise=0, update="async", lag=2)


def test_every_question_gives_the_note():
    problem = Problem(satgrn.random_series(NETWORK, 2, 4), k=1, update="async", model=NETWORK, change="G1")
    answers = [
        satgrn.solve(problem),
        satgrn.predict(problem),
        satgrn.reach(problem, "11??"),
        satgrn.suggest(problem),
        satgrn.sample(problem, 1),
        satgrn.sample(problem, 1, plausible=True),
        satgrn.count(problem),
        satgrn.enumerate_networks(problem),
        satgrn.validate(problem),
        satgrn.revise(problem),
    ]
    assert [unused(answer.notes) for answer in answers] == [["update"]] * len(answers)


@pytest.mark.parametrize("command", ["solve", "predict", "predict --target 11", "suggest"])
def test_every_answer_names_its_dynamics(cli, tmp_path, command):
    (tmp_path / "data.csv").write_text("A,B\n0,0\n1,0\n1,1\n")
    arguments = [*command.split(), tmp_path / "data.csv", "--noise", 0]
    assert re.search("under sync dynamics|Dynamics: sync", cli(*arguments).stdout)
    answer = cli.json(*arguments)
    assert answer.get("basis", answer)["dynamics"] == "sync"
