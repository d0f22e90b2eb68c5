import sys
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import satgrn
from brute_force import outputs, states_matching
from brute_statements import in_attractor, reachability
from satgrn.dynamics.candidate_states import candidate_states
from satgrn.dynamics.subcubes import Logic, Pattern, Subcube
from satgrn.dynamics.updating import SEMANTICS
from satgrn.ensemble import trial
from satgrn.model import Network, Rule
from satgrn.runtime.run import Run
from satgrn.walks import Walks
from strategies import DYNAMICS, states

GENES = 4


@st.composite
def networks(draw):
    rules = []
    for _ in range(GENES):
        regulators = draw(st.lists(st.integers(0, GENES - 1), max_size=3, unique=True))
        size = 1 << len(regulators)
        rules.append(Rule.reduced(regulators, draw(st.text("01", min_size=size, max_size=size))))
    return Network(tuple("ABCD"), tuple(rules))


def graph(network, dynamics):
    """Which state reaches which, and the attractors."""
    table = sum(outputs(rule, GENES) << gene for gene, rule in enumerate(network.rules))
    reach = reachability(table[None], GENES, dynamics)
    ends = np.flatnonzero(in_attractor(reach)[0])
    return reach[0], {frozenset(np.flatnonzero(reach[0, state]).tolist()) for state in ends}


def number(text):
    return int(text[::-1], 2)


def model(tmp_path, text):
    (tmp_path / "model.bnet").write_text(text)
    return satgrn.read_model(tmp_path / "model.bnet")


@pytest.mark.parametrize("dynamics", DYNAMICS)
@settings(max_examples=60)
@given(networks(), st.integers(0, 15), states(2, GENES, 8), st.booleans(), st.booleans())
def test_every_question_on_a_known_network(dynamics, network, start, patterns, points, on_diagrams):
    reach, every = graph(network, dynamics)
    moves, ahead = (
        SEMANTICS[dynamics](Logic(network), Run()),
        {each for each in every if reach[start, min(each)]},
    )
    cubes, sets = list(map(Subcube.of, patterns)), [set(states_matching(row)) for row in patterns]
    with pytest.MonkeyPatch.context() as patch:
        if on_diagrams:
            patch.setattr("satgrn.dynamics.asynchronous.MOST_VISITED", 0)
            patch.setattr("satgrn.dynamics.synchronous.MOST_FOLLOWED", -1)
            patch.setattr("satgrn.dynamics.permissive.MOST_FREE", -1)
        assert moves.reaches(start, cubes[0]).holds == reach[start, list(sets[0])].any()
        for origin, expected in ((None, every), (start, ahead)):
            assert moves.attractor_inside(cubes[0], origin) == any(each <= sets[0] for each in expected)
            strays = {
                each for each in expected if (points and len(each) > 1) or not any(each <= s for s in sets)
            }
            found = moves.stray(origin, [Pattern(cube, still=points * ((1 << GENES) - 1)) for cube in cubes])
            assert frozenset(found.states) in strays if found else not strays
    assert moves.can_end_in(start, cubes[0]) == any(each <= sets[0] for each in ahead)


@pytest.mark.parametrize("dynamics", DYNAMICS)
@settings(max_examples=40)
@given(networks(), st.none() | st.text("01", min_size=GENES, max_size=GENES), st.booleans())
def test_attractors_and_walks(dynamics, network, start, fixed_points):
    reach, every = graph(network, dynamics)
    expected = {each for each in every if start is None or reach[number(start), min(each)]}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("satgrn.dynamics.fates.WALKS", 30)
        found = satgrn.attractors(network, dynamics=dynamics, start=start, fixed_points=fixed_points)
    listed = [frozenset(map(number, each.states)) for each in found.attractors]
    assert found.complete and len(listed) == len(set(listed))
    assert set(listed) == {each for each in expected if len(each) == 1 or not fixed_points}
    if start:
        assert fixed_points or sum(each.chance for each in found.attractors) == pytest.approx(1, abs=0.01)
        path = satgrn.simulate(network, start, 12, dynamics=dynamics) @ (1 << np.arange(GENES))
        assert all(reach[step] for step in pairwise(path))
        assert dynamics != "async" or np.bitwise_count(path[1:] ^ path[:-1]).max() <= 1


@settings(max_examples=150)
@given(networks(), st.integers(0, 2**GENES - 1), st.sampled_from([0, 1, 100]))
def test_candidate_states_meet_every_asynchronous_attractor(network, usual, most):
    _, every = graph(network, "async")
    logic = Logic(network)
    candidates = set(candidate_states(logic, logic.percolated(Subcube()), usual, [], Run()))
    assert all(candidates & each for each in every)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("satgrn.dynamics.asynchronous.MOST_CANDIDATES", most)
        found = [sorted(trap.states) for trap in SEMANTICS["async"](logic, Run()).attractors()]
    assert sorted(found) == sorted(map(sorted, every))


@pytest.fixture
def mpbn():
    """Importing it raises the recursion limit, on which the tests of deeply nested files rely."""
    limit = sys.getrecursionlimit()
    yield pytest.importorskip("mpbn")
    sys.setrecursionlimit(limit)


@pytest.mark.parametrize("seed", range(12))
def test_permissive_attractors_are_those_of_mpbn(seed, monkeypatch, mpbn):
    monkeypatch.setattr("satgrn.dynamics.fates.WALKS", 0)
    network = satgrn.random_network(12 + 4 * seed, 2 + seed % 2, seed=seed)
    peer = mpbn.MPBooleanNetwork({gene: network.rule_text(at) for at, gene in enumerate(network.genes)})
    start = dict(zip(network.genes, np.random.default_rng(seed).integers(0, 2, 99).tolist(), strict=False))
    for origin in (None, start):
        theirs = peer.attractors(reachable_from=origin)
        expected = {"".join(str(each[gene]).replace("*", "?") for gene in network.genes) for each in theirs}
        found = satgrn.attractors(network, dynamics="permissive", start=origin, time_limit=None)
        assert found.complete and {each.outline for each in found.attractors} == expected


@pytest.mark.parametrize("dynamics", ["async", "permissive"])
def test_one_network_and_an_ensemble_give_a_fate_the_same_chance(dynamics, tmp_path):
    network = model(tmp_path, "A, !B\nB, !A & C\nC, 1\nD, D | A & B")
    found = satgrn.attractors(network, dynamics=dynamics, start="0000")
    walks = Walks([network] * 4000, np.inf, 0, permissive=dynamics == "permissive")
    ends = walks.fates(np.array([trial(np.zeros(4, np.int8), {})]), Run()).on[0]
    for each in found.attractors:
        assert (ends == list(map(int, each.states[0]))).all(axis=1).mean() == pytest.approx(
            each.chance, abs=0.04
        )
    assert len(found.attractors) == (2 if dynamics == "async" else 4)
    if dynamics == "async":  # B wins only if C moves before A, and then B does.
        assert found.attractors[1].chance == pytest.approx(1 / 4, abs=0.03)


@pytest.mark.parametrize("dynamics", ["async", "permissive"])
def test_a_large_attractor_is_a_pattern_and_a_size(dynamics, cli, tmp_path):
    model(tmp_path, "\n".join(f"G{at}, !G{at}" for at in range(30)) + "\nOn, 1")
    found = cli.json("attractors", tmp_path / "model.bnet", "--dynamics", dynamics)["attractors"]
    assert found == [{"size": 1 << 30, "pattern": "?" * 30 + "1", "basin": None}]


@pytest.mark.parametrize("dynamics", ["async", "permissive"])
def test_a_rule_too_wide_for_a_table(dynamics, tmp_path):
    names = [f"G{at}" for at in range(14)]
    lines = [f"{name}, !Out" for name in names[:1]] + [f"{name}, 0" for name in names[1:]]
    network = model(
        tmp_path, "\n".join([*lines, f"Out, ({' | '.join(names[:7])}) & !({' | '.join(names[7:])})"])
    )
    (found,) = satgrn.attractors(network, dynamics=dynamics).attractors
    assert found.outline == "?" + "0" * 13 + "?"
