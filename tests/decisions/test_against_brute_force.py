import math
from collections import Counter, defaultdict
from itertools import combinations, product
from unittest import mock

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from brute_force import Universe
from satgrn.decisions import backbone as proving
from satgrn.decisions.information import ByGene, ByOutcome
from satgrn.decisions.predict import predict
from satgrn.decisions.reach import reach
from satgrn.decisions.suggest import suggest
from satgrn.ensemble import HELD, Ensemble, trial
from satgrn.evaluation.generators import random_network
from satgrn.model import Network
from satgrn.problem import Problem
from satgrn.runtime.run import Run
from satgrn.walks import Walks
from strategies import dataset, problems

STEPS = 3


@st.composite
def cases(draw, most=400, **options):
    """A problem, all its consistent networks, a start and a perturbation."""
    problem = draw(problems(**options))
    networks = list(Universe(problem).consistent())
    assume(0 < len(networks) <= most)
    genes = len(problem.genes)
    start = draw(st.tuples(*[st.integers(0, 1)] * genes))
    held = draw(st.dictionaries(st.integers(0, genes - 1), st.integers(0, 1), max_size=1))
    return problem, networks, start, held


def named(problem, held):
    return {problem.genes[gene]: value for gene, value in held.items()}


def walk(rules, start, held, steps):
    path = [tuple(held.get(gene, value) for gene, value in enumerate(start))]
    for _ in range(steps):
        rows = (sum(path[-1][s] << at for at, s in enumerate(rule.regulators[::-1])) for rule in rules)
        path.append(tuple(held.get(gene, int(rules[gene].table[row])) for gene, row in enumerate(rows)))
    return tuple(path)


def fates(networks, start, held):
    """Network x gene: 0 or 1 throughout the attractor, or -1."""
    states = 1 << len(start)
    ends = np.array([walk(rules, start, held, 2 * states)[states:] for rules in networks])
    return np.where(np.ptp(ends, axis=1) == 0, ends[:, 0], -1)


def unanimous(values):
    return np.where(np.ptp(values, axis=0) == 0, values[0], -1)


def entropy(outcomes):
    return -sum(n / len(outcomes) * math.log2(n / len(outcomes)) for n in Counter(outcomes).values())


@given(cases())
@settings(max_examples=50)
def test_exact_predictions(case):
    problem, networks, start, held = case
    found = predict(problem, start, named(problem, held), horizon=STEPS, jobs=1)
    paths = np.array([walk(rules, start, held, STEPS) for rules in networks])
    ends = fates(networks, start, held)
    assert found.basis[:3] == ("consistent", len(networks), True)
    assert found.on == pytest.approx(paths.mean(axis=0))
    for chances, fate in ((found.ends_on, 1), (found.ends_off, 0), (found.oscillates, -1)):
        assert chances == pytest.approx((ends == fate).mean(axis=0))
    assert found.changed == pytest.approx((ends != fates(networks, start, {})).mean(axis=0))
    assert found.proved.tolist() == unanimous(paths).tolist()
    assert found.proved_end.tolist() == unanimous(ends).tolist()


@given(cases(most=3000), st.booleans())
@settings(max_examples=70)
def test_proofs_without_a_list_are_sound_and_with_the_solver_miss_no_step(case, solver):
    problem, networks, start, held = case
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(proving, "MOST_READINGS", proving.MOST_READINGS * solver)
        found = proving.backbone(problem, trial(np.array(start, np.int8), held), STEPS, Run(jobs=1))
    true = unanimous(np.array([walk(rules, start, held, STEPS) for rules in networks]))
    assert ((found.path == true) | ((found.path == -1) & (not solver))).all()
    assert ((found.attractor == unanimous(fates(networks, start, held))) | (found.attractor == -1)).all()


@given(cases(most=100), st.booleans())
@settings(max_examples=40)
def test_exact_information_and_settled_edges(case, batch):
    problem, networks, start, _ = case
    genes = problem.genes
    menu = [{}, *({gene: value} for gene in range(len(genes)) for value in (0, 1))]
    outcomes = [[walk(rules, start, held, STEPS) for rules in networks] for held in menu]
    found = suggest(problem, count=3, batch=batch, length=STEPS + 1, starts=[start], jobs=1)

    def open_edges(labels):
        """For each network, the edges that those with its label disagree on."""
        alike = defaultdict(list)
        for label, rules in zip(labels, networks, strict=True):
            alike[label].append(rules)
        edges = list(product(range(len(genes)), repeat=2))
        shares = {
            label: [
                np.mean([source in rules[target].regulators for rules in group]) for source, target in edges
            ]
            for label, group in alike.items()
        }
        return np.array([[max(share, 1 - share) < 0.95 for share in shares[label]] for label in labels])

    known, left = [()] * len(networks), list(range(len(menu)))
    for chosen in (*found.experiments, None)[:3]:
        joint = {at: list(zip(known, outcomes[at], strict=True)) for at in left}
        gains = {at: entropy(joint[at]) - entropy(known) for at in left}
        assert (chosen.bits if chosen else 0) == pytest.approx(max(gains.values(), default=0), abs=1e-8)
        if chosen:
            at = [named(problem, held) for held in menu].index(chosen.perturbation)
            assert chosen.bits == pytest.approx(gains[at])
            settling = open_edges([()] * len(networks)) & open_edges(known) & ~open_edges(joint[at])
            chances = dict(zip(product(genes, repeat=2), settling.mean(axis=0), strict=True))
            listed = {edge[:2]: edge.chance for edge in chosen.settles}
            assert listed == pytest.approx({edge: p for edge, p in chances.items() if p >= 0.1})
            left.remove(at)
            known = joint[at] if batch else known


@given(cases(most=256, coupled=False, max_mismatches=None))
@settings(max_examples=40)
def test_the_gene_by_gene_estimate_is_exact_for_a_whole_product(case):
    problem, networks, start, held = case
    ensemble = Ensemble([Network(problem.genes, rules) for rules in networks])
    every = np.random.default_rng(0).integers(0, 4, (70, len(start)), dtype=np.int8)
    first = trial(np.array(start, np.int8), held)
    by_gene, by_outcome = (kind.of(ensemble, STEPS) for kind in (ByGene, ByOutcome))
    assert by_gene.gains(every) == pytest.approx(by_outcome.gains(every), abs=1e-5)
    (learnt,) = by_outcome.learn_each(first[None])
    assert by_gene.learn(first).gains(every) == pytest.approx(learnt.gains(every), abs=1e-5)


def random_trials(networks, count):
    return np.random.default_rng(0).integers(0, 4, (count, len(networks[0].genes)), dtype=np.int8)


@pytest.mark.parametrize("compiled_from", [0, 1 << 60])
@given(st.integers(0, 999), st.sampled_from([1, 70, 600]))
@settings(max_examples=15)
def test_fates_of_many_networks_and_experiments(compiled_from, seed, count):
    networks = [random_network(4, 1 + at, "fixed-k", seed + at) for at in range(3)]
    trials = random_trials(networks, count)
    with mock.patch("satgrn.ensemble.COMPILED_FROM", compiled_from):
        found = Ensemble(networks).fates(trials, Run())
    assert found.settled.all()
    for row, on, off in zip(trials, found.on, found.off, strict=True):
        held = {gene: value - HELD for gene, value in enumerate(row) if value >= HELD}
        expected = fates([network.rules for network in networks], row % HELD, held)
        assert (on == (expected != 0)).all() and (off == (expected != 1)).all()


@given(st.integers(0, 999), st.booleans())
@settings(max_examples=15)
def test_a_walk_does_not_depend_on_the_experiments_beside_it(seed, permissive):
    networks = [random_network(7, 2, "fixed-k", seed + at) for at in range(3)]
    trials = random_trials(networks, 600)
    walks = Walks(networks, math.inf, seed, permissive=permissive)
    together = walks.fates(trials, Run())
    for at in (0, 63, 64, 511, 512, 599):
        alone = walks.fates(trials[at : at + 1], Run())
        assert (alone.on[0] == together.on[at]).all() and (alone.off[0] == together.off[at]).all()


@given(cases(most=60), st.tuples(st.integers(0, 1), *[st.integers(-1, 1)] * 3))
@settings(max_examples=30)
def test_exact_routes_to_a_target(case, wanted):
    problem, networks, start, _ = case
    wanted = np.array(wanted[: len(start)])

    def chance(held):
        return ((fates(networks, start, dict(held)) == wanted) | (wanted == -1)).all(axis=1).mean()

    singles = list(product(range(len(start)), (0, 1)))
    holds = [(), *zip(singles), *(pair for pair in combinations(singles, 2) if len(dict(pair)) == 2)]
    chances = {hold: chance(hold) for hold in holds}
    expected = {
        tuple(named(problem, dict(hold)).items()): chances[hold]
        for hold in holds[1:]
        if not set(np.flatnonzero(wanted >= 0)) <= set(dict(hold))
        and all(chances[hold] > chances[part] for part in {(), hold[:1], hold[1:]} - {hold})
    }
    found = reach(problem, wanted, start, count=100, jobs=1)
    assert found.baseline == pytest.approx(chances[()])
    assert {tuple(each.perturbation.items()): each.probability for each in found.routes} == expected
    assert [each.probability for each in found.routes] == sorted(expected.values(), reverse=True)
    assert all(each.proved == (each.probability == 1) for each in found.routes)


def test_a_sampled_prediction_is_near_the_truth_and_says_that_it_is_an_estimate(monkeypatch):
    problem = Problem(dataset("001 010 110 110"), k=2, noise=0)
    exact = predict(problem, "111")
    monkeypatch.setattr("satgrn.consistent.uniform.MOST_LISTED", 0)
    sampled = predict(problem, "111", draws=exact.basis.networks - 1)
    assert exact.basis.exact and not sampled.basis.exact
    assert sampled.on == pytest.approx(exact.on, abs=0.1)
    assert sampled.proved.tolist() == exact.proved.tolist()
