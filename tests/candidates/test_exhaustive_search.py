"""The search of regulator sets, compiled and in numpy, against trying every rule."""

from contextlib import ExitStack, contextmanager
from dataclasses import replace
from itertools import combinations
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from brute_force import allowed_rules
from satgrn.candidates.evidence import Evidence
from satgrn.candidates.row_costs import RowCosts
from satgrn.candidates.rule_prior import RulePrior
from satgrn.candidates.scan.bound import own_filter, within
from satgrn.candidates.space import RuleSpace
from satgrn.candidates.target import Target
from satgrn.constraints.system import Constraints
from satgrn.evaluation.generators import random_network, random_series
from satgrn.inference.count import count
from satgrn.inference.listing import enumerate_networks
from satgrn.inference.sample import sample
from satgrn.inference.solve import solve
from satgrn.model import Dataset, Prior, PriorEdge, Series
from satgrn.prior.fixed import default_prior
from satgrn.problem import Problem
from satgrn.runtime.run import Run
from strategies import problems

FEW = settings(max_examples=settings().max_examples // 8)
WAYS = {
    "numpy": {},
    "popcount": {"scan.bound.WORTH_COMPILING": 0},
    "scan": {"scan.bound.WORTH_COMPILING": 0, "scan.bound.FEW_SETS": 0},
    "sharded scan with a warm start": {
        "scan.bound.WORTH_COMPILING": 0,
        "scan.bound.FEW_SETS": 0,
        "kernels.dispatch.HITS_PER_CALL": 1,
        "kernels.dispatch.MANY": 0,
        "scan.warm_start.FEW_SETS": 0,
        "scan.exhaustive.WORTH_A_WARM_START": 0,
        "scan.exhaustive.STEPS_PER_TASK": 4e4,
    },
}
SHAPES = ((7, 2), (5, 3), (4, 3), (9, 1), (6, 2))


@contextmanager
def forced(way):
    with ExitStack() as stack:
        for name, value in WAYS[way].items():
            stack.enter_context(patch(f"satgrn.candidates.{name}", value))
        yield


def error_of(evidence, gene, rule):
    known = (evidence.inputs[:, rule.regulators] >= 0).all(axis=1)
    weights = evidence.weights[known, gene]
    wrong = (weights != 0) & (rule.evaluate(evidence.inputs[known]) != (weights > 0))
    return None if evidence.fixed[known, gene][wrong].any() else int(np.abs(weights[wrong]).sum())


def fitting_rules(problem, evidence, gene):
    errors = {rule: error_of(evidence, gene, rule) for rule in allowed_rules(problem, gene)}
    return {rule: error for rule, error in errors.items() if error is not None}


@pytest.mark.parametrize("way", WAYS)
@FEW
@given(
    problems(SHAPES, coupled=False),
    st.integers(0, 999),
    st.sampled_from([1, 5, 40, 300]),
    st.sampled_from([1, 200, 40_000]),
    st.sampled_from([1, 7]),
)
def test_menus_hold_the_cheapest_rules(way, problem, seed, rows, heaviest, length):
    """Long series and heavy weights would overflow lanes that are too narrow."""
    random, genes = np.random.default_rng(seed), len(problem.genes)
    inputs = random.integers(-(seed % 3 == 0), 2, (rows, genes), dtype=np.int8)
    inputs[:, -3:] = inputs[:, :1]
    weights = random.integers(-heaviest * (seed % 5 > 0), heaviest + 1, (rows, genes))
    evidence = Evidence(inputs, weights, (np.arange(rows)[:, None] < seed % 4) & (weights != 0))
    prior = default_prior(problem)
    with forced(way):
        lists = RowCosts(evidence, Constraints.of(problem).spaces, 150, prior).cheapest(
            range(genes), length, Run()
        )
    for gene in (0, genes - 1):
        errors = fitting_rules(problem, evidence, gene)
        costs = {rule: 150 * error + prior.cost(gene, rule) for rule, error in errors.items()}
        candidates, floor = lists[gene]
        assert [cost for cost, _ in candidates] == sorted(costs.values())[:length]
        assert all(costs.pop(rule) == cost for cost, rule in candidates)
        assert all(floor <= cost for cost in costs.values())


@pytest.mark.parametrize("room", [2, 5000])
@pytest.mark.parametrize("way", WAYS)
@FEW
@given(problems(SHAPES, coupled=False, max_mismatches=None, require=(), steady_states=None))
def test_counts_and_shares_with_twins_and_little_room(way, room, problem):
    transitions = problem.data.transitions
    evidence = Evidence.of(transitions.before, transitions.after, ~transitions.held)
    expected, shares = 1, {}
    for gene, name in enumerate(problem.genes):
        errors = fitting_rules(problem, evidence, gene)
        fewest = min(errors.values(), default=None)
        best = [rule for rule, error in errors.items() if error == fewest]
        sources = [problem.genes[source] for rule in best for source in rule.regulators]
        expected = expected * len(best)
        shares = shares | {(s, name): sources.count(s) / len(best) for s in set(sources)}
    with forced(way), patch("satgrn.search.independent.room_for_ties", lambda _: room):
        found = count(problem)
    assert (found.count, found.kind) == (expected, "exact")
    assert not expected or {edge[:2]: edge.share for edge in found.edges} == pytest.approx(shares)


@pytest.mark.parametrize(("k", "rules"), [(4, "any"), (5, "unate"), (5, "canalizing"), (5, "any")])
def test_wide_rules_agree_with_the_encoding(k, rules):
    """One gene's rules of four and five regulators; the others are held."""
    random = np.random.default_rng(k)
    starts = np.unique(random.integers(0, 2, (90, 5)), axis=0)
    outputs = starts[:, 0] & (starts[:, 1] | starts[:, 2] & (starts[:, 3] | starts[:, 4]))
    series = [
        Series(
            np.array([start, [output, *start[1:]]]),
            str(at),
            perturbation=dict(zip("BCDE", start[1:].tolist(), strict=True)),
        )
        for at, (start, output) in enumerate(zip(starts, outputs, strict=True))
    ]
    others = Prior(
        tuple(PriorEdge(source, target, status="forbidden") for source in "ABCDE" for target in "BCDE")
    )
    problem = Problem(Dataset(tuple("ABCDE"), tuple(series)), k, rules, others, noise=0)
    problem = replace(problem, max_mismatches=solve(problem).mismatches + 1)
    listed = [
        {(fit.network, fit.mismatches) for fit in enumerate_networks(problem, solver=s)}
        for s in ("auto", "sat")
    ]
    assert listed[0] == listed[1]
    assert count(problem).count == len(listed[0])
    assert {(fit.network, fit.mismatches) for fit in sample(problem, 50).fits} <= listed[0]
    assert solve(problem).cost == solve(problem, solver="sat").cost


@FEW
@given(st.integers(0, 999), st.sampled_from([5, 14, 30]), st.sampled_from([3, 30, 150]))
def test_the_scan_of_triples_finds_every_set_within_an_error(seed, genes, rows):
    random = np.random.default_rng(seed)
    inputs = (random.random((rows, genes)) < random.random(genes)).astype(np.int8)
    outputs = random.integers(0, 2, inputs.shape, dtype=np.int8)
    evidence = Evidence.of(inputs, outputs, random.random(outputs.shape) < 0.9)
    target = Target.of(evidence, 0, RuleSpace(np.arange(genes), 3), 1, RulePrior.flat(genes, 3))
    errors = target.cells(sets := np.array(list(combinations(range(genes), 3)))).least
    with forced("sharded scan with a warm start"):
        found = np.vstack(
            [*within(own_filter(target, target.space.pool, True), 3, most := int(np.median(errors)), Run())]
        )
    assert sorted(found.tolist()) == sets[errors <= most].tolist()


def test_the_answer_does_not_depend_on_the_cores():
    data = random_series(random_network(70, 2), 6, 5, noise=0.05)
    with forced("sharded scan with a warm start"):
        one, two = (solve(Problem(data, noise=0), jobs=jobs) for jobs in (1, 2))
    assert one == two
    assert one.status == "optimal"
