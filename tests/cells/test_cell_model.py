from collections import Counter
from itertools import product

import numpy as np
import pandas as pd
import pytest

import satgrn
from satgrn import Problem, Rule
from satgrn.candidates.evidence import Evidence
from satgrn.candidates.space import RuleSpace, free_space
from satgrn.likelihood.cells import model
from satgrn.likelihood.cells.chain import CellChain
from satgrn.likelihood.cells.counts import AGAINST, WITH, Counts
from satgrn.likelihood.cells.flux import Flux
from satgrn.mcmc.driver import run_chains
from satgrn.mcmc.rules import PriorDraw
from satgrn.mcmc.stages import Work, burn_in, until_converged
from satgrn.prior.learnt import Hyperparameters
from satgrn.prior.rule_choices import RuleChoices
from satgrn.runtime.run import Run

SWITCH = """targets, factors
Signal, 0
Stem, Signal
Red, !Stem & !White
White, !Stem & !Red
Globin, Red
"""


@pytest.fixture(scope="module")
def switch(tmp_path_factory):
    (path := tmp_path_factory.mktemp("switch") / "switch.bnet").write_text(SWITCH)
    network = satgrn.read_model(path)
    return network, satgrn.random_cells(network, 1500, "Signal=1,Stem=1")


def read(network, cells):
    return satgrn.read_series(cells, pseudotime="pseudotime,branch", genes=network.genes)


def test_the_chain_samples_the_enumerated_posterior():
    """Over the first gene's rules, two delays and the drives, with both rates integrated out on a grid."""
    rng = np.random.default_rng(0)
    acting = rng.integers(0, 2, (2, 12, 2))
    flux = Flux(acting * 1.0, rng.random((12, 2)), *rng.exponential(0.2, (4, 12, 2)), np.arange(12) // 4)
    fate = np.array([[1, 0]], np.int8)
    resting = Evidence.of(fate, fate, np.ones((1, 2), dtype=bool))
    problem = Problem(satgrn.read_series(acting.astype(np.int8), genes=["A", "B"]), k=2)
    spaces = [free_space(problem), RuleSpace.only({Rule.constant(0): 0})]
    counts = Counts.of(flux, resting, problem.genes)
    chain = CellChain(counts, 3, RuleChoices.of(problem, spaces, 2), spaces, {}, rng)
    even = Hyperparameters(np.zeros(7), 1e9, 1.0, 0.5, 0.5, 0.5, 1e9, 1.0, np.zeros(0), np.zeros(0))
    chain._prior = PriorDraw(even, np.array([1, 1, 0.0, 1, 1, 1, 1]), 0.4, 0.8)
    chain._draw_prior = lambda: None
    work, run = Work(chains=1, rounds=40, sweeps=3, stride=100), Run(jobs=1)
    burn_in([chain], work, range(work.burn_in), run, None)
    until_converged([chain], work, run, None)
    drawn = Counter(draw.rules[0] for draw in run_chains([chain], range(9, 6009), 0, run).draws)
    rates = np.linspace(0, 60, 60_001)[1:]

    def likelihood(on, at_rest):
        """`on` is the chance that the rule gives 1 in each row."""
        total = np.exp(at_rest)
        for (shape, rate), own in ((WITH, on), (AGAINST, 1 - on)):
            switches = flux.up[:, 0] @ own + flux.down[:, 0] @ (1 - own)
            time = flux.off[:, 0] @ own + flux.on[:, 0] @ (1 - own)
            total *= (rates ** (shape - 1 + switches) * np.exp(-rates * (rate + time))).sum()
        return total

    exact = Counter()
    for table, states in product(range(16), acting):
        rule = Rule.reduced((0, 1), f"{table:04b}")
        low, high = (rule.evaluate(np.column_stack([np.full(12, own), states[:, 1]])) for own in (0, 1))
        prior = (0.6 / 2, 0.5 / 2, 0.25 / 10)[len(rule.regulators)]
        exact[rule] += (
            prior / 2 * likelihood(low + flux.own[:, 0] * (1.0 * high - low), rule.evaluate(fate)[0] * 1)
        )
    for drive in map(np.array, product((0, 1), repeat=3)):
        prior = 0.4 * np.where(np.diff(drive), 0.2, 0.8).prod() / 2
        exact[Rule.constant(drive[-1])] += prior * likelihood(drive[flux.slots], drive[-1])
    assert sum(weight > 0.03 * exact.total() for weight in exact.values()) >= 4
    for rule, weight in exact.items():
        assert drawn[rule] / 6000 == pytest.approx(weight / exact.total(), abs=0.025)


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
    with pytest.raises(satgrn.InputError, match="along a pseudotime"):
        satgrn.validate(problem)


def test_a_wrong_rule_is_revised_and_a_right_model_is_not(switch):
    network, data = switch[0], read(*switch)
    assert not satgrn.revise(Problem(data, model=network)).changed
    wrong = network.replacing({4: Rule((2,), "10")})
    assert [(c.gene, c.after) for c in satgrn.revise(Problem(data, model=wrong)).changed] == [
        ("Globin", "Red")
    ]


@pytest.mark.parametrize("seed", [2, 10])
def test_misread_switches_are_not_blamed_on_true_rules(seed):
    network = satgrn.random_network(10, 2, "canalizing", seed)
    data = read(network, satgrn.random_cells(network, 2000, seed=seed))
    assert not satgrn.revise(Problem(data, model=network)).changed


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
