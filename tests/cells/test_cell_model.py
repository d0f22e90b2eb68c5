from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import satgrn
from satgrn import Problem, Rule
from satgrn.candidates.evidence import Evidence
from satgrn.candidates.space import RuleSpace
from satgrn.likelihood.cells import model
from satgrn.likelihood.cells.chain import CellChain, pulls
from satgrn.likelihood.cells.flux import Flux
from satgrn.mcmc.driver import REST, RULE
from satgrn.prior.rule_choices import RuleChoices

SWITCH = """targets, factors
Signal, 0
Stem, Signal
Red, !Stem & !White
White, !Stem & !Red
Globin, Red
"""


@pytest.fixture(autouse=True)
def short_chains(monkeypatch):
    monkeypatch.setattr(model, "PARAMS", replace(model.PARAMS, rounds=45))


@pytest.fixture(scope="module")
def switch(tmp_path_factory):
    (path := tmp_path_factory.mktemp("switch") / "switch.bnet").write_text(SWITCH)
    network = satgrn.read_model(path)
    return network, satgrn.random_cells(network, 1500, "Signal=1,Stem=1")


def read(network, cells):
    return satgrn.read_series(cells, pseudotime="pseudotime,branch", genes=network.genes)


def test_the_chain_follows_the_poisson_likelihood():
    rng, rates = np.random.default_rng(0), np.array([[3.0, 3.0], [0.5, 0.5]])
    states, own = rng.integers(0, 2, (2, 12, 2), dtype=np.int8)
    flux = Flux(states[None], own, *rng.exponential(0.15, (4, 12, 2)), np.arange(12) // 4)
    rules = [Rule.reduced((0, 1), f"{table:04b}") for table in range(16)]
    spaces = [RuleSpace.only(dict.fromkeys(rules, 0)), RuleSpace.only({Rule.constant(0): 0})]
    problem = Problem(satgrn.read_series(states, genes=["A", "B"]))
    choices = RuleChoices.of(problem, spaces, 2)
    chain = CellChain(flux, 0, (Evidence.none(2), []), choices, spaces, {}, (0, 2, 3), rng)
    chain.begin(0)
    chain.hidden.readings[:, 1:] = pulls(flux, rates).T
    drawn = Counter(chain.visit(0, 2, RULE | REST) or chain.rules()[0] for _ in range(6000))

    def likelihood(rule):
        on = rule.evaluate(np.column_stack([own[:, 0], states[:, 1]]))
        rising, falling = np.where(on, *rates[:, 0]), np.where(on, *rates[::-1, 0])
        waiting = np.exp(-flux.off[:, 0] * rising - flux.on[:, 0] * falling)
        return (rising ** flux.up[:, 0] * falling ** flux.down[:, 0] * waiting).prod()

    exact = np.array([likelihood(rule) for rule in rules])
    np.testing.assert_allclose([drawn[rule] / 6000 for rule in rules], exact / exact.sum(), atol=0.025)


def test_a_switch_is_found_with_its_fates(switch):
    problem = Problem(read(*switch))
    result, true = satgrn.solve(problem), {edge[:3] for edge in switch[0].edges}
    assert result.update == "cells" and result.signal != "none"
    assert {edge[:3] for edge in result.edges if edge.support > 0.75} <= true
    assert {("Red", "White", "-"), ("White", "Red", "-")} <= {edge[:3] for edge in result.network.edges}
    ends = np.array([series.states[-1] for series in problem.data.series])
    assert sorted(ends.tolist()) == [[0, 0, 0, 1, 0], [0, 0, 1, 0, 1]]
    assert (result.network.step(ends) == ends).all()
    page = satgrn.solve_report(result, problem)
    assert page.count("along each branch") == 5 and "the first cells" in page

    red, white = sorted(problem.data.fates, key=lambda name: problem.data.fates[name][3])
    fates = {fate.state: fate for fate in satgrn.predict(problem, perturbation="White=0").fates}
    assert fates[red].chance > 0.7 and fates[white].chance < 0.2 < fates[white].before
    with pytest.raises(satgrn.InputError, match="single cells"):
        satgrn.validate(problem)


def test_a_wrong_rule_is_revised_and_a_right_model_is_not(switch):
    network, data = switch[0], read(*switch)
    assert not satgrn.revise(Problem(data, model=network)).changed
    wrong = network.replacing({4: Rule((2,), "10")})
    assert [(c.gene, c.after) for c in satgrn.revise(Problem(data, model=wrong)).changed] == [
        ("Globin", "Red")
    ]


def test_a_shuffled_order_carries_no_signal(switch):
    network, cells = switch[0], switch[1].copy()
    cells.obs = cells.obs.sample(frac=1, random_state=0).set_axis(cells.obs_names)
    result = satgrn.solve(Problem(read(network, cells)))
    assert model.NO_ORDER in result.notes
    assert max(edge.support for edge in result.edges) < 0.5


def test_genes_that_only_follow_the_clock_give_no_sure_edge():
    rng, names = np.random.default_rng(0), [f"c{at}" for at in range(1500)]
    time = rng.random(1500)
    on = (time[:, None] > np.linspace(0.15, 0.85, 6) + rng.normal(0, 0.07, (1500, 6))) ^ (
        np.arange(6) % 2 == 0
    )
    levels = pd.DataFrame(np.abs(2 * on + rng.normal(0, 0.2, on.shape)), names, list("ABCDEF"))
    data = satgrn.read_series(levels, pseudotime=pd.Series(time, names))
    assert not satgrn.solve(Problem(data)).sure_edges
