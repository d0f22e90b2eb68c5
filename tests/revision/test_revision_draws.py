"""A revision's probabilities, errors and predictions all come from one set of weighted draws."""

import math
import pickle
from collections import Counter
from dataclasses import replace
from itertools import product

import numpy as np
import pytest

import satgrn
from satgrn import Dataset, Problem, Rule, Series
from satgrn.io.models.reading import parse_model
from satgrn.revision import conditioning
from satgrn.revision.belief import Belief
from satgrn.revision.proposals import Proposer
from satgrn.revision.revising import Revising
from satgrn.revision.rivals import Mending, Mendings
from satgrn.runtime.run import Run
from satgrn.search.objective import Outcome
from satgrn.search.statements import fitted_states
from satgrn.summary import RevisedModels, Weighted

CHAIN = parse_model(b"A, A\nB, A\nC, B\n", "model.bnet")
OLD = dict(enumerate(CHAIN.rules))
NOT_A = Rule((0,), "10")
NOT_B = Rule((1,), "10")
A_OR_B = Rule((0, 1), "0111")
ON = Rule.constant(1)


def courses(noise):
    return satgrn.random_series(CHAIN, 12, 3, noise, seed=1)


def test_a_finished_sum_is_that_over_every_network():
    draws = [Weighted({1: {NOT_A: 1, ON: 2}, 2: {A_OR_B: 0, NOT_B: 0.5}}, 0.3), Weighted.of({2: NOT_B}, 1)]
    chances = Counter()
    for draw in draws:
        total = math.prod(sum(math.exp(-nats) for nats in own.values()) for own in draw.options.values())
        for picked in product(*(own.items() for own in draw.options.values())):
            network = CHAIN.replacing(dict(zip(draw.options, (rule for rule, _ in picked), strict=True)))
            weight = math.exp(-draw.cost - sum(nats for _, nats in picked)) / total
            chances[network] += weight / (math.exp(-0.3) + math.exp(-1))

    def chance(holds):
        return pytest.approx(sum(p for network, p in chances.items() if holds(network)), abs=1e-6)

    found = RevisedModels(OLD, draws)
    assert found.blame == {1: chance(lambda network: network.rules[1] != OLD[1]), 2: 1}
    assert found.rule_support(2)[NOT_B] == chance(lambda network: network.rules[2] == NOT_B)
    assert [rules for rules, _ in found.gene_sets()] == [{1: NOT_A, 2: A_OR_B}, {2: NOT_B}]
    support = found.edge_support(CHAIN)
    for (source, target), p in support.chances.items():
        edge = CHAIN.genes[source], CHAIN.genes[target], support.signs[source, target]
        assert p == chance(lambda network, edge=edge: edge in [each[:3] for each in network.edges])
    assert len(support.chances) == 4
    assert not any(support.errors.values())


def test_an_unfinished_sum_gives_one_more_draw_to_the_model():
    found = RevisedModels(OLD, [Weighted.of({2: A_OR_B})], worth=1)
    assert found.blame == {2: 0.5}
    assert found.edge_support(CHAIN).chances == {(0, 0): 1, (0, 1): 1, (0, 2): 0.5, (1, 2): 1}
    partly = RevisedModels(OLD, [Weighted.of({1: NOT_A, 2: A_OR_B})], gene_worths={2: 1})
    assert partly.blame == {1: 1, 2: 0.5}


def test_chains_that_disagree_make_no_change_sure():
    """The change shows in no edge, and one chain in twelve never has it."""
    both = {**OLD, 2: Rule((0, 1), "0001")}
    stuck = np.repeat(np.arange(12) > 0, 40)
    mixed = np.random.default_rng(0).permutation(stuck)
    found = {}
    for name, changed in {"stuck": stuck, "mixed": mixed}.items():
        draws = [Weighted.of({2: A_OR_B} if each else {}) for each in changed]
        found[name] = RevisedModels(both, draws, len(draws), np.arange(len(draws)).reshape(12, -1))
    agreed = satgrn.result.Convergence(True, 12, 480, 480, 1.0, 0.002)
    assert found["stuck"].blame[2] < 0.9 < found["mixed"].blame[2]
    assert found["mixed"].convergence(agreed).converged
    assert not found["stuck"].convergence(agreed).converged


def test_conditioned_draws_are_the_enumerated_posterior(monkeypatch):
    """The series never drew a change of B or of C. Either, or a wrong value, explains the state."""
    rate = 0.01
    problem = Problem(
        courses(0), model=CHAIN, change="A,B,C", states={"x": "A=1,C=0"}, require=["steady x"], noise=rate
    )
    constraints = Revising.widened(problem)
    prices = {0: {OLD[0]: 0, ON: 1}, 1: {OLD[1]: 0, NOT_A: 4}, 2: {OLD[2]: 0, NOT_B: 5}}
    chances = Counter()
    for rules in product(*prices.values()):
        network = constraints.network(rules)
        states = (np.array(state, np.int8) for state in product((0, 1), repeat=3))
        wrong = min((1 - s[0]) + s[2] for s in states if (network.step(s) == s).all())
        prior = sum(prices[gene][rule] for gene, rule in enumerate(rules))
        chances[rules] = math.exp(-prior) * (rate / (1 - rate)) ** wrong

    def mending(gene, rule):
        options = {gene: {rule: prices[gene][rule]}}
        outcome = fitted_states(constraints, CHAIN.replacing({gene: rule}), Run())
        return Mending(outcome, options, options, prices[gene][rule])

    supplied = [mending(1, NOT_A), mending(2, NOT_B)]
    monkeypatch.setattr(conditioning, "mendings", lambda *_: Mendings(supplied[0].outcome, supplied))
    silent = Proposer(constraints, np.zeros((1, 3), np.int8), np.zeros((1, 3)))
    free = Belief(
        Outcome(False, "kernel", CHAIN), RevisedModels(OLD, [Weighted({0: prices[0]})]), evidence=silent
    )
    found = conditioning.conditioned(constraints, free, Run()).draws
    for gene in OLD:
        blame = sum(p for rules, p in chances.items() if rules[gene] != OLD[gene]) / chances.total()
        assert 0.1 < blame < 0.9
        assert found.blame[gene] == pytest.approx(blame, abs=0.05)


def test_every_draw_meets_the_statements_and_has_the_edges_as_often_as_their_support():
    resting = Dataset(CHAIN.genes, tuple(Series(np.zeros((4, 3), np.int8), str(at)) for at in range(4)))
    problem = Problem(resting, model=CHAIN, states={"x": "A=1,C=0"}, require=["steady x"], noise=0.001)
    found = satgrn.revise(problem, keep="A")
    assert {*found.suspects, *(each.gene for each in found.changed)} == {"B", "C"}
    fits = satgrn.sample(found, 1000, plausible=True).fits
    assert all((fit.network.step(fit.states["x"]) == fit.states["x"]).all() for fit in fits)
    having = Counter(edge[:3] for fit in fits for edge in fit.network.edges)
    shares = [having[edge[:3]] / len(fits) for edge in found.edges]
    assert [edge.support for edge in found.edges] == pytest.approx(shares, abs=0.02)
    assert all(edge.error > 0 for edge in found.edges if edge.support < 1)


@pytest.mark.parametrize(("flipped", "noise"), [(0, 0), (0, None), (0.05, None)])
def test_a_revision_answers_questions_without_a_fit(flipped, noise):
    found = satgrn.revise(Problem(courses(flipped), model=CHAIN.replacing({2: NOT_B}), noise=noise))
    errors = [edge.error for edge in found.edges]
    assert max(errors) > 0 if flipped else errors == [0] * len(errors)
    labels = set()
    watched = {"progress": lambda label, *_: labels.add(label)}
    assert satgrn.predict(found, "100", **watched).ends_on[2] > 0.8
    assert satgrn.suggest(found, **watched).basis.over == "plausible"
    drawn = Counter(fit.network for fit in satgrn.sample(found, 50, plausible=True, **watched).fits)
    assert drawn.most_common(1)[0][0] == found.network == CHAIN
    assert "Weighing rules" not in labels
    copy = pickle.loads(pickle.dumps(found))
    assert copy == replace(found, source=None)
    assert satgrn.result.problem_of(copy).model.network() == CHAIN
