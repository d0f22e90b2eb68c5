import math
from collections import Counter
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings

import satgrn
from brute_force import NEVER
from brute_statements import StatedUniverse
from satgrn import NamedStates, Problem
from satgrn.consistent.known_set import fitting_set
from satgrn.consistent.metropolis import walk_fits
from satgrn.constraints.base import Case
from satgrn.constraints.system import Constraints
from satgrn.prior.fixed import standing_prior
from satgrn.runtime.run import Run
from satgrn.search.objective import FEWEST
from satgrn.search.optimise import optimise
from satgrn.search.walk.chain import Walk
from strategies import DYNAMICS, stated_problems

PRICE = 1.5


def walk_of(problem, prior=None):
    constraints = Constraints.of(problem)
    best = optimise(constraints, FEWEST, Run())
    return best.network and Walk(constraints, Case(best.network, problem, Run(), states=best.states), prior)


@settings(max_examples=60)
@given(stated_problems())
def test_the_chain_never_leaves_the_valid_networks(problem):
    if not (walk := walk_of(problem)):
        return
    universe, constraints = StatedUniverse(problem), Constraints.of(problem)
    fewest = {universe.network(at): own for at, own in enumerate(universe.mismatches) if own < NEVER}
    for _ in range(20):
        walk.advance(3000, walk.costs(np.arange(10) * 0.3), Run())
        case = walk.case(Run())
        assert constraints.admits(case) and walk.overruled == len(case.missed) >= fewest[case.network.rules]


def test_the_chain_holds_genes_in_steady_states_that_stand_apart(monkeypatch):
    monkeypatch.setattr("satgrn.search.statements.MOST_SYMBOLIC_GENES", 0)
    problem = Problem(
        states={"X": "A=1,B=0,C=1", "Y": "B=1"}, k=1, require=("steady X with A=1", "steady Y with C=0")
    )
    consistent = fitting_set(Constraints.of(problem), Run())
    drawn = {fit.network.rules for fit in walk_fits(consistent, 2000, Run())}
    assert drawn == StatedUniverse(replace(problem, dynamics="sync")).consistent().keys()


@pytest.mark.parametrize("dynamics", DYNAMICS)
def test_the_chain_samples_the_enumerated_posterior(dynamics):
    """Over networks and full states, with a rule prior, a price for a cell, and one for an ambiguous gene."""
    states = {"X": "A=1,B=0", "Y": "A=0", "Z": "A=1,B=1", "W": "A=0,B=1"}
    prior = satgrn.Prior((satgrn.PriorEdge("A", "B", "-"),))
    require = ("X -> Y", "steady Y", "steady Z with A=1", "X -/> Z", "steady W")
    problem = Problem(states=states, k=2, prior=prior, require=require, dynamics=dynamics)
    universe, costs, expected = StatedUniverse(problem), standing_prior(problem), Counter()
    for x, y, z, w in product(range(4), repeat=4):
        chosen = {"X": x, "Y": y, "Z": z, "W": w}
        wrong = (y & 1) + sum(each.bit_count() for each in (x ^ 1, z ^ 3, w ^ 2))
        holds = np.all([universe._holds(each, chosen) for each in universe.statements], axis=0)
        for at in np.flatnonzero(holds):
            rules, table = universe.network(at), universe.next[at]
            ambiguous = sum(table[state ^ 2] & 2 != state & 2 for state in (y, z | 1))
            ambiguous += table[y ^ 1] & 1 != y & 1 and rules[0] != satgrn.Rule((0,), "01")
            ambiguous += sum((table[w ^ bit] ^ w) & bit > 0 for bit in (1, 2))
            ambiguous += (table[w ^ 1] ^ w, table[w ^ 2] ^ w) == (2, 1)
            nats = sum(map(costs.cost, range(2), rules)) / 100 + PRICE * wrong + ambiguous * math.log(2)
            for key in (*enumerate(rules), *chosen.items()):
                expected[key] += math.exp(-nats)
    walk, seen, draws = walk_of(problem, costs), Counter(), 8000 if dynamics == "async" else 3000
    walk.advance(200_000, walk.costs(np.arange(8) * PRICE, 1, math.log(2)), Run(), adapting=True)
    for _ in range(draws):
        walk.advance(4000, walk.costs(np.arange(8) * PRICE, 1, math.log(2)), Run())
        case = walk.case(Run())
        seen.update([*enumerate(case.network.rules), *((n, int(s @ [1, 2])) for n, s in case.states.items())])
    whole = sum(expected.values()) / 6
    assert max(abs(seen[key] / draws - expected[key] / whole) for key in {*seen, *expected}) < 0.04


@pytest.mark.parametrize("count", [3, 6, 9])
def test_random_steady_states_give_no_sure_edge(count):
    genes, names = tuple("ABCDEFGH"), tuple(f"s{at}" for at in range(count))
    states = NamedStates(genes, names, np.random.default_rng(count).integers(0, 2, (count, len(genes))))
    result = satgrn.solve(Problem(states=states, require=[f"steady {name}" for name in names]))
    assert result.mismatches == 0 and not result.sure_edges


def screen(noise):
    """Steady states of a cascade under each single perturbation."""
    genes, rng, series = tuple("ABCDEF"), np.random.default_rng(0), []
    rules = [satgrn.Rule.constant(1), *(satgrn.Rule((gene,), ("01", "10")[gene % 2]) for gene in range(5))]
    network = satgrn.Network(genes, tuple(rules))
    for at, (gene, value) in enumerate([*product(genes, (0, 1))] * 2):
        end = satgrn.simulate(network, "000000", 8, {gene: value})[-1:] ^ (rng.random((1, 6)) < noise)
        series.append(satgrn.Series(end, str(at), ("steady",), {gene: value}))
    return network, satgrn.Dataset(genes, tuple(series))


@pytest.mark.parametrize("noise", [0, 0.05])
def test_a_binary_screen_is_not_explained_by_genes_that_keep_their_value(noise):
    truth, data = screen(noise)
    result = satgrn.solve(Problem(data))
    sure = {edge[:3] for edge in result.sure_edges}
    assert len(sure) >= (3 if noise else 4) and sure <= {edge[:3] for edge in truth.edges}
    assert noise or result.network == truth
    assert bool(result.mismatches) == bool(result.noise) == bool(noise)
    clean = screen(0)[1].series
    flipped = sum(
        (own.states != true.states)[:, ~data.held(own)].sum()
        for own, true in zip(data.series, clean, strict=True)
    )
    added = set(result.network.edges) - set(truth.edges)
    assert set(truth.edges) <= set(result.network.edges)
    # A further regulator has to save a mismatch, and even then it is not likely.
    assert result.mismatches + len(added) <= flipped
    assert all(edge.support < 0.5 for edge in result.edges if edge[:3] in {each[:3] for each in added})
    assert result.noise == pytest.approx(flipped / (5 * len(clean)), rel=0.5)


@pytest.mark.parametrize("noise", [None, 0])
def test_one_wrong_value_of_a_fate_is_one_mismatch_and_is_named(noise):
    problem = Problem(
        states="examples/blood/states.csv",
        behaviour="examples/blood/fates.txt",
        prior="examples/blood/prior.csv",
        only_prior=True,
        k=4,
        noise=noise,
    )
    values, gene = problem.states.values.copy(), problem.genes.index("cJun")
    values[problem.states.names.index("Erythrocyte"), gene] ^= 1
    result = satgrn.solve(replace(problem, states=replace(problem.states, values=values)))
    assert result.missed == (satgrn.Cell("Erythrocyte", gene),) and result.mismatch_bound == 1
    assert "cJun in Erythrocyte" in " ".join(result.notes)


def test_statements_bind_the_posterior_of_a_noisy_series():
    truth = satgrn.Network(
        tuple("ABC"), (satgrn.Rule((1,), "10"), satgrn.Rule((0,), "10"), satgrn.Rule((0,), "01"))
    )
    data = satgrn.random_series(truth, 8, 6, noise=0.05, seed=1)
    states = {"start": "000", "left": "A=1,B=0", "right": "A=0,B=1"}
    problem = Problem(
        data, k=2, states=states, require=("steady left", "start -> left", "start => right with A=0")
    )
    result = satgrn.solve(problem)
    assert result.noise > 0 and result.network == truth and result.states.names == ("start", "left")
    assert {edge[:3] for edge in result.sure_edges} == {edge[:3] for edge in truth.edges}
    fates = {fate.state: fate for fate in satgrn.predict(problem, "start", "A=0").fates}
    assert fates["right"].reachable > 0.95 and fates["left"].removed > 0.9


def test_a_steady_state_binds_the_surrogate_of_a_noisy_series():
    truth = satgrn.random_network(5, 2, "canalizing", seed=3)
    data = satgrn.random_series(truth, 8, 6, noise=0.05, seed=3)
    result = satgrn.solve(Problem(data, k=2, states={"X": "10101"}, require="steady X"))
    assert result.noise > 0 and (result.network.step(result.states["X"]) == result.states["X"]).all()


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_a_panel_of_levels_shows_its_cascade():
    rng, series = np.random.default_rng(0), []
    for at, (stimulus, held) in enumerate([(0, None), (1, None), (1, 0), (0, 1)] * 3):
        middle = stimulus if held is None else held
        states = np.array([[stimulus, held or 0, 0], [stimulus, middle, middle]])
        holds = {"S": stimulus} | ({} if held is None else {"X": held})
        series.append(
            satgrn.Series(states, str(at), ("0", "steady"), holds, 4 * states + rng.normal(1, 0.3, (2, 3)))
        )
    result = satgrn.solve(Problem(satgrn.Dataset(tuple("SXY"), tuple(series), np.full(3, 3.0))))
    truth = {("S", "X", "+"), ("X", "Y", "+")}
    assert (
        {edge[:3] for edge in result.sure_edges} <= truth <= {e[:3] for e in result.edges if e.support > 0.5}
    )
