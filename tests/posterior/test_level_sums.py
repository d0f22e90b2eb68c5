"""The sums over the rules of levels, against Gaussian densities that are written out in full."""

from collections import Counter
from dataclasses import replace
from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import logsumexp

from satgrn import Problem, Rule, read_series, solve
from satgrn.constraints.system import Constraints
from satgrn.likelihood.levels import evidence, kalman, loops
from satgrn.likelihood.levels.direction import without_companions
from satgrn.likelihood.levels.lists import RuleList
from satgrn.likelihood.levels.model import LevelModel
from satgrn.likelihood.levels.passes import Pass
from satgrn.likelihood.levels.sums import Rules, edge_chances
from satgrn.likelihood.levels.tables import tables_of
from satgrn.likelihood.levels.target import KINETICS, Batch, Filtered, Target, Work, weigh
from satgrn.mcmc.driver import Guard
from satgrn.mcmc.thinning import thinned
from satgrn.runtime.run import Run

GAPS = np.array([0, 0.1, 0.2, 0.3, 0.4, np.inf] * 4 + [np.inf, np.inf])
ROWS = len(GAPS)
VARIANCE = 0.01
DEVIATION = 0.15
SEEDS = st.integers(0, 10_000)


def dynamics(kinetics):
    """Return what an input at each sample adds to the levels, what one over each interval does, and the
    levels' covariance in units of the noise."""
    rate, drive, _ = kinetics
    first = GAPS == 0
    decay = np.exp(-rate * GAPS) * ~first
    later = np.where(first, 0, 1 - (1 - decay) / (rate * GAPS + first))
    earlier = (1 - decay - later) * ~first
    back = np.eye(ROWS, k=-1)
    carry = np.linalg.inv(np.eye(ROWS) - decay[:, None] * back)
    pushed = carry @ (np.diag(later) + earlier[:, None] * back)
    clock = np.cumsum(np.where(first | np.isinf(GAPS), 99, GAPS))
    fresh = np.where(first, kalman.START_VARIANCE, kalman.DIFFUSION * drive * (1 - decay**2))
    covariance = carry * fresh @ carry.T
    covariance += pushed @ (drive * np.exp(-abs(clock[:, None] - clock) / kalman.DRIVE_TIME)) @ pushed.T
    return pushed, carry * (later + earlier), covariance


def table_at(outputs, activities):
    """Return a table's mean output, less 1/2, if each regulator is on with its own chance."""
    corners = np.array(list(product((0, 1), repeat=len(activities))))
    chances = np.where(corners[:, :, None], activities + 0.5, 0.5 - activities).prod(axis=1)
    return outputs @ chances - 0.5


def drawn_gene(rng, size, treatments):
    activities = (rng.random((size, ROWS)) - 0.5).astype(np.float32)
    table = rng.integers(len(tables_of(size).outputs))
    kinetics = KINETICS[rng.integers(len(KINETICS))]
    pushed, _, _ = dynamics(kinetics)
    readings = pushed @ (0.8 * table_at(tables_of(size).outputs[table], activities)) + rng.normal(
        0, 0.1, ROWS
    )
    noise = rng.uniform(0.5, 2, ROWS) * (rng.random(ROWS) > 0.1)
    steps = [
        5.0 * (np.arange(ROWS) // 6 == course) * (np.arange(ROWS) % 6 < 3) for course in range(treatments)
    ]
    causes = np.array([*steps, *rng.normal(0, 0.3, (2, ROWS))], np.float32)
    count = float(((noise > 0) & (GAPS > 0)).sum())
    target = Target(
        readings.astype(np.float32), GAPS, noise, causes, treatments, count, VARIANCE, 1.0, DEVIATION
    )
    return target, activities, table


def plain_evidence(target, activities, outputs, kinetics, treated):
    """Return the log density with the noise integrated out, if the `treated` courses have a treatment."""
    pushed, stepped, covariance = dynamics(kinetics)
    rule = pushed @ table_at(outputs, activities)
    inputs = [evidence.OFFSET_SD * np.ones(ROWS), *DEVIATION * activities]
    effects = np.column_stack(
        [
            np.column_stack([evidence.AMPLITUDE_SD * rule, pushed @ np.transpose(inputs)]) / VARIANCE**0.5,
            stepped @ target.causes[: target.treatments][treated].T,
            kinetics[2] ** 0.5 * target.causes[target.treatments :].T,
        ]
    )
    read = target.noise > 0
    covariance = (covariance + effects @ effects.T + np.diag(target.noise))[read][:, read]
    errors = (target.readings - evidence.AMPLITUDE * rule)[read]
    squares = errors @ np.linalg.solve(covariance, errors) / (VARIANCE * target.samples)
    return -(np.linalg.slogdet(covariance)[1] + target.samples * np.log(squares)) / 2


def weighed(target, activities, table, kinetics):
    size = len(activities)
    batch = Batch.of(np.arange(size)[None], tables_of(size).coefficients[[table]], np.zeros((1, 1)))
    weigh(target, activities, [batch], np.c_[kinetics, np.zeros(16)], Work.sized(ROWS, len(target.causes)))
    assert batch.by_table[0, 0] == pytest.approx(logsumexp(batch.by_kinetics[0]), abs=1e-3)
    return batch.by_kinetics[0]


@settings(max_examples=15)
@given(SEEDS, st.integers(1, 4))
def test_a_rules_evidence_is_its_gaussian_density(seed, size):
    rng = np.random.default_rng(seed)
    target, activities, table = drawn_gene(rng, size, 0)
    kinetics = rng.permutation(KINETICS)[:16]
    outputs = tables_of(size).outputs[table]
    wanted = [plain_evidence(target, activities, outputs, own, []) for own in kinetics]
    assert weighed(target, activities, table, kinetics) == pytest.approx(wanted, abs=0.01)


@settings(max_examples=10)
@given(SEEDS)
def test_treatments_are_summed_as_present_or_absent(seed):
    """The sum takes the other sizes as known, so it is held to half a nat."""
    rng = np.random.default_rng(seed)
    target, activities, table = drawn_gene(rng, 2, 2)
    kinetics = rng.permutation(KINETICS)[:16]
    outputs = tables_of(2).outputs[table]
    ways = [np.array(way) for way in product((False, True), repeat=2)]
    priors = [np.log(np.where(way, evidence.TREATED, 1 - evidence.TREATED)).sum() for way in ways]
    wanted = [
        logsumexp(np.add(priors, [plain_evidence(target, activities, outputs, own, way) for way in ways]))
        for own in kinetics
    ]
    assert np.median(abs(weighed(target, activities, table, kinetics) - wanted)) < 0.5


@settings(max_examples=10)
@given(SEEDS)
def test_the_smoother_gives_the_gaussian_conditional_mean(seed):
    rng = np.random.default_rng(seed)
    target, _, _ = drawn_gene(rng, 1, 0)
    kinetics = KINETICS[rng.integers(len(KINETICS))]
    pushed, _, covariance = dynamics(kinetics)
    effects = np.c_[
        pushed.sum(axis=1) * evidence.CONSTANT_SD / VARIANCE**0.5, kinetics[2] ** 0.5 * target.causes.T
    ]
    covariance += effects @ effects.T
    read = target.noise > 0
    scores = np.linalg.solve((covariance + np.diag(target.noise))[read][:, read], target.readings[read])
    found = Filtered(target, kinetics, Work.sized(ROWS, 2)).smoothed(np.zeros(1), np.zeros((0, ROWS)))
    assert found.smoothed == pytest.approx(covariance[:, read] @ scores, abs=2e-3)
    assert found.variance == pytest.approx(scores @ target.readings[read] / target.samples, rel=1e-2)


@given(st.lists(st.floats(1e-3, 1e3), min_size=1, max_size=60), st.integers(1, 20))
def test_thinning_keeps_the_heavy_items_and_every_running_sum(weights, count):
    weights = np.array(weights)
    taken, chances = thinned(weights, count)
    kept = np.zeros(len(weights))
    kept[taken] = weights[taken] / chances
    assert len(taken) <= count + 1
    assert set(np.flatnonzero(weights > 1.001 * weights.sum() / count)) <= set(taken[chances == 1])
    assert abs((kept - weights).cumsum()).max() <= weights.sum() / count


def cultures(genes, count, rng, hubs=6):
    """Every gene is an AND or an OR of two of the first few, each perhaps negated."""
    sources = np.array([rng.permutation(np.setdiff1d(range(hubs), gene))[:2] for gene in range(genes)]).T
    flips = rng.integers(0, 2, (3, 1, genes))
    levels = rng.integers(0, 2, (count, genes)) * 1.0
    rates = 0.04 * 3 ** rng.random(genes)
    samples = []
    for _ in range(60):
        samples.append(levels)
        both = abs(flips[0] - levels[:, sources[0]]) * abs(flips[1] - levels[:, sources[1]])
        levels = levels + rates * (abs(flips[2] - both) - levels)
    data = read_series([*rng.normal(np.stack(samples[::10], axis=1), 0.04)])
    true = {(data.genes[s], data.genes[gene]) for gene in range(genes) for s in sources[:, gene]}
    return Problem(data, update="graded"), true


@settings(max_examples=4)
@given(SEEDS, st.sampled_from([0.05, 0.6]))
def test_the_picked_sets_give_the_support_of_all_sets(seed, power):
    """Steady samples have one kind of input, and kinetics that do not matter, so the whole sum is plain."""
    rng = np.random.default_rng(seed)
    levels = rng.random((30, 14))
    levels[:, 0] = levels[:, 1] * (1 - levels[:, 2]) + rng.normal(0, 0.15, 30)
    rows = {"series": [f"s{at}" for at in range(30)], "time": "steady"}
    frame = pd.DataFrame(rows | {f"G{at}": own for at, own in enumerate(levels.T)})
    problem = Problem(read_series(frame), regulators=[f"G{at}" for at in range(1, 14)])
    own = Pass.of(Constraints.of(problem).without_samples())
    summed = own.summed(np.array([0]), power, 240, Run())[0]
    candidates = own.candidates(0)
    assert len(candidates.kinds) == 13
    batches = [
        Batch.of(np.zeros((1, 0), int), np.zeros((1, 1), np.float32), candidates.offer.sizes[None, :1])
    ]
    for size in (1, 2, 3):
        sets = np.array(list(combinations(range(13), size)))
        tables = tables_of(size)
        prior = candidates.offer.sizes[size] + candidates.offer.log_prior[sets].sum(axis=1, keepdims=True)
        signs = candidates.log_signs[sets][:, np.arange(size), tables.signs].sum(axis=2)
        batches.append(Batch.of(sets, tables.coefficients, prior + tables.log_prior + signs))
    kinetics = np.c_[np.tile(KINETICS[:4], (4, 1)), np.zeros(16)]
    weigh(
        own.readings.target(0, power),
        candidates.activities(np.arange(13)),
        batches,
        kinetics,
        Work.sized(30, 0),
    )
    whole = logsumexp(np.concatenate([batch.by_table.ravel() for batch in batches]))
    every = []
    for batch in batches[1:]:
        at, table = np.indices(batch.by_table.shape).reshape(2, -1)
        every.append(Rules(batch.sets[at] + 1, table, np.exp(batch.by_table.ravel() - whole)))
    assert edge_chances(summed.rules, 14) == pytest.approx(edge_chances(every, 14), abs=0.03)


@given(st.integers(1, 4), SEEDS)
def test_leaving_companions_out_scales_their_edges_and_no_others(size, seed):
    rng = np.random.default_rng(seed)
    unate = np.flatnonzero((tables_of(size).signs < 2).all(axis=1))
    sets = np.array([rng.permutation(6)[:size] for _ in range(5)])
    rules = [Rules(sets, rng.choice(unate, 5), rng.dirichlet(np.ones(5)))]
    chances = rng.random(6)
    left = without_companions(rules, dict(enumerate(chances)))
    assert sum(own.weights.sum() for own in left) == pytest.approx(1)
    assert edge_chances(left, 6) == pytest.approx(edge_chances(rules, 6) * chances[:, None])


@given(SEEDS, st.integers(2, 4))
def test_the_way_into_a_loop_has_the_probabilities_of_all_networks_weighed_one_by_one(seed, size):
    """Each gene reads the next, and perhaps the perturbed last one, or only a bystander."""
    rng = np.random.default_rng(seed)
    perturbed, bystander = size, size + 1
    lists = []
    for gene in range(size):
        following = (gene + 1) % size
        weights = rng.dirichlet(np.ones(3)) * 0.4 + [0.6, 0, 0]
        singles = Rules(np.array([[following], [bystander]]), np.zeros(2, int), weights[:2])
        pair = Rules(np.array([[following, perturbed]]), np.zeros(1, int), weights[2:])
        lists.append(RuleList([singles, pair], {}))
    activities = np.array([[1.0] * (size + 2), [0] * (size + 1) + [1]])
    held = np.full(activities.shape, -1, np.int8)
    held[1, perturbed] = 0
    whole = [*lists, *[RuleList([], {Rule.constant(1): 1.0})] * 2]
    found = loops.with_ways_in(whole, activities, held, np.zeros(0, int))

    wanted = np.zeros((size, 3))
    for network in product(range(3), repeat=size):
        weight = np.prod([own.weights[at] for own, at in zip(lists, network, strict=True)])
        wanted[np.arange(size), network] += weight * (1 if 2 in network else loops.BY_ITSELF)
    assert np.array([own.weights for own in found[:size]]) == pytest.approx(wanted / wanted[0].sum())

    # A bystander that moves a little, or unseen, may be the way in too.
    unseen = loops.with_ways_in(whole, activities, held, np.array([bystander]))
    activities[1, bystander] = 0.7
    stirred = loops.with_ways_in(whole, activities, held, np.zeros(0, int))
    assert stirred[0].weights == pytest.approx(unseen[0].weights)
    assert stirred[0].weights[1] > lists[0].weights[1]


def test_guarded_draws_follow_the_posterior_within_the_guard(monkeypatch):
    monkeypatch.setattr("satgrn.likelihood.levels.model.GUARDED_ROUNDS", (4000, 4000))
    problem, _ = cultures(3, 3, np.random.default_rng(0), hubs=3)
    model = LevelModel(Constraints.of(replace(problem, k=1)))
    free = model.fit(Run()).draw(40_000, np.random.default_rng(0))

    def valid(rules):
        return sum(len(rule.regulators) for rule in rules) <= 1

    guarded = model.fit(Run(), Guard([Rule.constant(0)] * 3, valid)).samples.draws
    passing = [draw for draw in free if valid(draw.rules)]
    assert 0.05 < len(passing) / len(free) < 0.9 and all(valid(draw.rules) for draw in guarded)
    wanted, found = (
        Counter(each for draw in own for each in enumerate(draw.rules)) for own in (passing, guarded)
    )
    for each in wanted:
        assert found[each] / len(guarded) == pytest.approx(wanted[each] / len(passing), abs=0.03)


@pytest.fixture(scope="module")
def hubs():
    return cultures(220, 12, np.random.default_rng(1))


def test_the_hubs_among_many_genes_are_found_on_any_number_of_cores(hubs):
    problem, true = hubs
    result = solve(problem)
    sure = {edge[:2] for edge in result.sure_edges}
    assert result.convergence.converged
    assert len(sure & true) > max(0.9 * len(sure), 0.3 * len(true))
    assert solve(problem, jobs=1, seed=1).edges == result.edges


def test_many_unrelated_genes_have_no_sure_edge():
    walks = np.random.default_rng(0).normal(size=(6, 6, 220)).cumsum(axis=1)
    result = solve(Problem(read_series([*walks]), update="graded"))
    assert not [edge for edge in result.sure_edges if edge.source != edge.target]


@pytest.mark.parametrize("reports", [1, 7, 12])
def test_a_sum_that_is_stopped_before_its_calibration_makes_no_edge_likely(reports):
    problem, _ = cultures(16, 12, np.random.default_rng(1))
    run = Run(jobs=1)
    seen = []

    def progress(*_):
        seen.append(1)
        if len(seen) == reports:
            run.stop.set()

    result = solve(problem, jobs=1, stop=run.stop, progress=progress)
    assert result.cut_short and not result.convergence.converged and result.calibration is None
    assert all(edge.support < 0.5 for edge in result.edges)
    assert any("cut short" in note for note in result.notes)
