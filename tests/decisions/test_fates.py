from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import satgrn
from brute_force import NEVER
from brute_statements import StatedUniverse, in_attractor
from strategies import stated_problems


@pytest.mark.parametrize("solver", ["auto", "sat"])
@settings(max_examples=25)
@given(data=st.data())
def test_fates_and_proofs_are_those_of_all_networks(solver, data):
    problem = data.draw(stated_problems(["steady", "->", "=>", "attractor"], max_mismatches=0))
    problem = replace(problem, states=replace(problem.states, values=np.maximum(problem.states.values, 0)))
    held = tuple(
        data.draw(st.dictionaries(st.sampled_from(problem.genes), st.integers(0, 1), max_size=1)).items()
    )
    universe = StatedUniverse(problem)
    if not 0 < (valid := universe.mismatches < NEVER).sum() <= 1200:
        return
    found = satgrn.predict(problem, "X", dict(held), solver=solver, time_limit=None)
    held = tuple(found.perturbation.items())
    _, reach, hold = universe.moves(held)
    start = hold(int(problem.states["X"] @ (1 << np.arange(len(problem.genes)))))
    ends = (reach[:, start] & in_attractor(reach))[valid]
    for fate in found.fates:
        able = (ends & (~reach[valid] | universe.pattern(fate.state, {}, held)).all(axis=2)).any(axis=1)
        assert fate.reachable == pytest.approx(able.mean()) and fate.chance <= fate.reachable + 0.05
        assert fate.proved == ("reachable" if able.all() else None if able.any() else "unreachable")
    states = np.flatnonzero(ends.any(axis=0))[:, None] >> np.arange(len(problem.genes)) & 1
    assert found.proved_end.tolist() == [min(own) if min(own) == max(own) else -1 for own in states.T]


def test_each_network_starts_an_unmeasured_gene_as_it_needs_to():
    prior = satgrn.Prior((satgrn.PriorEdge("H", "A", "+"), satgrn.PriorEdge("H", "H", "+")))
    states = {"start": "A=0", "end": "A=1", "other": "A=0"}
    require = ("start -> end", "steady end", "steady other")
    problem = satgrn.Problem(
        states=states, require=require, prior=prior, only_prior=True, unmeasured=True, noise=0
    )
    found = satgrn.predict(problem, "start")
    assert found.start == "0?" and found.ends_on.tolist() == found.proved_end.tolist() == [1, 1]
    assert satgrn.predict(problem, "start", "H=0").fates[0][:5] == ("end", 0, 0, 1, 1)
    assert satgrn.reach(problem, "other", "start").routes[0].perturbation == {"H": 0}


@pytest.mark.parametrize("options", [{}, {"noise": 0}, {"noise": 0, "require": ("steady X", "no-cycles")}])
def test_a_steady_start_may_have_empty_cells(options, tmp_path):
    (tmp_path / "states.csv").write_text("state,A,B\nX,0,\n")
    problem = satgrn.Problem(**{"states": tmp_path / "states.csv", "require": "steady X"} | options)
    (fate,) = satgrn.predict(problem, perturbation={"A": 1}).fates
    assert (fate.state, fate.proved) == ("X", "reachable")
