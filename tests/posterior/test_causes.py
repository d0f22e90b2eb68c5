"""Levels that vary together without an edge, and regulators that their own levels do not show."""

from collections import Counter
from itertools import product

import numpy as np
import pandas as pd
import pytest

from satgrn import Prior, PriorEdge, Problem, predict, read_series, sample, solve

SEEDS = pytest.mark.parametrize("seed", range(3))


def unexplained(genes, rng):
    """In 14 cultures, each gene goes to a state that something unmeasured sets. G2 follows a restless G1."""
    (levels, ends), rates = rng.integers(0, 2, (2, 14, genes)) * 1.0, 0.03 * 4 ** rng.random(genes)
    samples = []
    for _ in range(70):
        samples.append(levels)
        ends[:, 0], ends[:, 1] = abs(ends[:, 0] - (rng.random(14) < 0.03)), levels[:, 0]
        levels = levels + rates * (ends - levels)
    return [*rng.normal(np.stack(samples[::10], axis=1), 0.05)]


@pytest.fixture(scope="module")
def panel():
    return Problem(read_series(unexplained(30, np.random.default_rng(0))), update="graded")


def crossing(edges):
    return {edge[:2] for edge in edges if edge.source != edge.target}


def likely(result):
    return crossing(edge for edge in result.edges if edge.support >= 0.5)


def steady(levels, perturbations=""):
    frame = pd.DataFrame(levels).add_prefix("G")
    names = [f"s{at}" for at in range(len(frame))]
    return read_series(frame.assign(series=names, time="steady", perturbation=perturbations))


def test_chance_fits_are_not_likely_and_a_true_edge_is(panel):
    result = solve(panel)
    assert likely(result) == {panel.genes[:2]}
    assert result.calibration.checked_on == "series" and result.calibration.worth < result.calibration.samples


def test_the_networks_that_predict_have_each_edge_as_often_as_its_support(panel):
    result = solve(panel)
    fits = sample(result, 1200, plausible=True).fits
    counts = Counter(edge[:3] for fit in fits for edge in fit.network.edges)
    for edge in result.edges:
        assert counts[edge[:3]] / len(fits) == pytest.approx(edge.support, abs=0.05)


@SEEDS
def test_steady_noise_gives_no_likely_edge(seed):
    assert not likely(solve(Problem(steady(np.random.default_rng(seed).normal(8, 1, (30, 10))))))


@SEEDS
def test_one_correlation_counts_once_until_something_shows_its_direction(seed):
    rng = np.random.default_rng(seed)
    levels = rng.normal(6, 0.2, (30, 4)) + 3 * rng.integers(0, 2, (30, 3))[:, [0, 0, 1, 2]]
    data = steady(levels)
    assert not likely(solve(Problem(data)))
    assert likely(solve(Problem(data, regulators=["G0", "G2"]))) == {("G0", "G1")}
    assert likely(solve(Problem(data, prior=Prior((PriorEdge("G1", "G0"),))))) == {("G1", "G0")}


@SEEDS
def test_two_tissues_give_no_likely_edge(seed):
    rng = np.random.default_rng(seed)
    levels = rng.normal(6, 0.2, (12, 8)) + 3 * (np.arange(12)[:, None] % 2 == rng.integers(0, 2, 8))
    assert not likely(solve(Problem(steady(levels))))


@SEEDS
@pytest.mark.parametrize("passed_on", [False, True])
def test_a_perturbation_tells_a_cause_from_a_companion(seed, passed_on):
    rng = np.random.default_rng(seed)
    held = np.arange(36) < 6
    cause = np.where(held, 1, rng.integers(0, 2, 36))
    shares = np.c_[cause * ~held, cause * ~(held & passed_on), rng.integers(0, 2, (36, 3))]
    result = solve(Problem(steady(rng.normal(6 + 3 * shares, 0.2), np.where(held, "G0=0", ""))))
    assert (("G0", "G1") in crossing(result.sure_edges)) == (("G0", "G1") in likely(result)) == passed_on


@SEEDS
def test_the_depth_of_the_samples_gives_no_likely_edge(seed):
    rng = np.random.default_rng(seed)
    counts = rng.poisson(rng.uniform(50, 900, 10) * 2 ** rng.normal(0, 0.5, (8, 7, 1)))
    assert not likely(solve(Problem(read_series([*counts]), update="graded")))


@SEEDS
def test_genes_that_follow_an_unmeasured_one_have_no_sure_edge(seed):
    rng = np.random.default_rng(seed)
    levels = rng.integers(0, 2, (8, 9)) * 1.0
    rates = 0.03 * 5 ** rng.random(9)
    ends = rng.integers(0, 2, (8, 1))
    samples = []
    for _ in range(70):
        samples.append(levels[:, 1:])
        levels = levels + rates * (np.c_[ends, np.tile(levels[:, :1], 8)] - levels)
    data = read_series([*rng.normal(6 + 3 * np.stack(samples[::10], axis=1), 0.2)])
    assert not crossing(solve(Problem(data)).sure_edges)


@SEEDS
def test_a_regulators_activity_is_read_from_its_known_targets(seed):
    """Three regulators have flat levels and 28 targets each, of which the prior lists 24."""
    rng = np.random.default_rng(seed)
    activities = rng.random((40, 3))
    owners = np.arange(84) % 3
    levels = np.c_[np.zeros((40, 3)), activities[:, owners] * rng.choice([-3, 3], 84, p=[0.2, 0.8])]
    edges = [(f"G{owner}", f"G{3 + at}") for at, owner in enumerate(owners)]
    prior = Prior(tuple(PriorEdge(*edge) for edge in edges[:72]))
    result = solve(Problem(steady(rng.normal(8 + levels, 0.3)), prior=prior, regulators=["G0", "G1", "G2"]))
    assert likely(result) == set(edges)
    assert result.calibration.checked_on == "prior"
    for at, own in enumerate(activities.T):
        assert abs(np.corrcoef(result.activities[f"G{at}"], own)[0, 1]) > 0.95


def test_one_course_cannot_be_checked_and_the_summary_says_so(cli, tmp_path):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(14, 6)).cumsum(axis=0)).add_prefix("G").assign(time=range(14))
    frame.to_csv(path := tmp_path / "course.csv", index=False)
    assert cli.json("solve", path, "--update", "graded")["calibration"] is None
    assert "could not be checked" in cli("solve", path, "--update", "graded").stdout


def screen(rng, effects, replicates=4):
    """Steady samples of eight genes. `effects` has each perturbation's shifts of G0, G1 and G2."""
    labels = np.repeat([*effects], replicates)
    shifts = np.repeat([[*own, 0, 0, 0, 0, 0] for own in effects.values()], replicates, axis=0)
    return steady(rng.normal(8 + shifts, 0.15), labels)


@SEEDS
def test_an_unmeasured_gene_and_a_condition_get_the_edges_that_their_perturbations_show(seed):
    effects = {"": (0, 0, 0), "X=0": (-2, 0, 0), "heat": (0, 2, 0), "heat;X=0": (-2, 2, 0), "Y=0": (0, 0, 0)}
    result = solve(Problem(screen(np.random.default_rng(seed), effects)))
    assert likely(result) == {("X", "G0"), ("heat", "G1")}
    assert {"X = 1", "heat = 0", "G0 = X", "G1 = heat"} <= set(str(result.network).splitlines())
    changed = dict(zip(result.genes, predict(result, perturbation="heat").changed, strict=True))
    assert changed["G1"] > 0.8 > 0.2 > changed["G0"]


@SEEDS
def test_a_perturbation_is_credited_with_genes_that_explain_each_other_better(seed):
    """G0 and G1 follow a hidden regulator, which varies on its own and is lowered by X."""
    rng = np.random.default_rng(seed)
    held = np.arange(40) < 12
    hidden = rng.normal(8 - 2 * held, 0.5)
    levels = rng.normal(np.c_[hidden, hidden, np.full((40, 4), 8)], 0.1)
    found = likely(solve(Problem(steady(levels, np.where(held, "X=0", "")))))
    assert found == {("X", "G0"), ("X", "G1")}


@SEEDS
def test_a_perturbation_that_switches_a_feedback_loop_has_a_way_into_it(seed):
    """G0 and G1 hold each other on, while an unmeasured receptor is there."""
    rng = np.random.default_rng(seed)
    labels = np.repeat(["", "G0=0", "G1=0", "Receptor=0", *(f"X{at}=0" for at in range(10))], 3)
    levels = rng.normal(8, 0.1, (len(labels), 5))
    levels[np.isin(labels, ["G0=0", "G1=0", "Receptor=0"]), :2] -= 2
    result = solve(Problem(steady(levels, labels)))
    assert {("G0", "G1"), ("G1", "G0")} <= likely(result)
    assert sum(edge.support for edge in result.edges if edge[:2] in product(["Receptor"], ["G0", "G1"])) > 0.7


@SEEDS
def test_a_weak_effect_has_its_own_sign(seed):
    """The batches fill most of G1's range. If either sign fitted, neither would pass a half."""
    rng = np.random.default_rng(seed)
    labels = np.repeat(["", "G0=0", *(f"X{at}=0" for at in range(10))], 6)
    batches = np.arange(len(labels)) % 3
    frame = pd.DataFrame(rng.normal(8, 0.03, (len(labels), 4))).add_prefix("G")
    frame["G0"] -= 2 * (labels == "G0=0")
    frame["G1"] += batches + 0.25 * (labels == "G0=0")
    names = [f"s{at}" for at in range(len(frame))]
    data = read_series(frame.assign(series=names, time="steady", perturbation=labels, batch=batches))
    (edge,) = (edge for edge in solve(Problem(data)).edges if edge[:2] == ("G0", "G1"))
    assert edge.sign == "-" and edge.support > 0.75


@SEEDS
def test_a_batch_competes_with_the_edges(seed):
    """Only the batch links G0 to G1, while G2 does drive G3."""
    rng = np.random.default_rng(seed)
    batch = np.arange(48) % 2
    cause = rng.integers(0, 2, 48)
    frame = pd.DataFrame(rng.normal(6 + 2 * np.c_[batch, batch, cause, cause], 0.2)).add_prefix("G")
    frame = frame.assign(series=range(48), time="steady")
    blind, told = (
        likely(solve(Problem(read_series(each), regulators=["G0", "G2"])))
        for each in (frame, frame.assign(batch=batch))
    )
    assert (blind, told) == ({("G0", "G1"), ("G2", "G3")}, {("G2", "G3")})


@SEEDS
def test_a_factor_that_moves_many_genes_competes_with_the_edges(seed):
    rng = np.random.default_rng(seed)
    levels = rng.normal(8 + np.outer(rng.normal(size=60), rng.normal(0, 1, 80)), 0.5)
    levels[:, 1] = rng.normal(8, 1, 60)
    levels[:, 2] = rng.normal(levels[:, 1], 0.2)
    result = solve(Problem(steady(levels), regulators=["G0", "G1"]))
    assert likely(result) == {("G1", "G2")}


@SEEDS
def test_a_cohort_under_one_name_is_not_averaged_and_its_inputs_get_no_sure_edge(seed):
    rng = np.random.default_rng(seed)
    a, b, c = rng.integers(0, 2, (3, 40))
    frame = pd.DataFrame(rng.normal(6 + 3 * np.c_[a, b, c, a, a & b, 1 - c], 0.2)).add_prefix("G")
    data = read_series(frame.assign(series="patients", time="steady"))
    assert not crossing(solve(Problem(data)).sure_edges)
    true = {("G0", "G3"), ("G0", "G4"), ("G1", "G4"), ("G2", "G5")}
    assert likely(solve(Problem(data, regulators=["G0", "G1", "G2"]))) == true


@pytest.mark.parametrize("binary", [False, True])
def test_the_prior_stands_for_a_gene_without_readings(binary):
    rng = np.random.default_rng(0)
    values = rng.integers(0, 2, (6, 6, 5)) if binary else rng.normal(size=(6, 6, 5)).cumsum(axis=1)
    data = read_series([np.c_[each, np.full(6, np.nan)] for each in values])
    edges = (PriorEdge("G1", "G6", "+"), PriorEdge("G2", "G6", "-"))
    result = solve(Problem(data, prior=Prior(edges), update="sync" if binary else "graded"))
    assert {edge[:3] for edge in result.network.edges if edge.target == "G6"} == {edge[:3] for edge in edges}
    assert not [edge for edge in result.sure_edges if edge.target == "G6"]


def test_a_curated_wiring_stays_where_one_steady_state_does_not_speak_against_it():
    wiring = [("A", "B", "+"), ("B", "C", "+"), ("D", "C", "-"), ("C", "E", "+"), ("A", "D", "+")]
    problem = Problem(
        states={"rest": "A=1,B=1,C=1,D=0"},
        require=["steady rest"],
        prior=Prior(tuple(PriorEdge(*edge) for edge in wiring)),
        only_prior=True,
        unmeasured=True,
    )
    result = solve(problem)
    assert crossing(result.network.edges) == {edge[:2] for edge in wiring[:4]}
    changed = dict(zip(result.genes, predict(result, "rest", "A=0").changed, strict=True))
    assert 0.3 < changed["B"] < 0.9


@SEEDS
def test_a_perturbation_that_has_a_batch_to_itself_gets_no_likely_edge(seed):
    rng = np.random.default_rng(seed)
    held = np.arange(16) < 8
    frame = pd.DataFrame(rng.normal(8 + np.outer(held, rng.normal(0, 2, 6)), 0.2)).add_prefix("G")
    frame = frame.assign(
        series=range(16), time="steady", perturbation=np.where(held, "X=0", ""), batch=1 + held
    )
    assert not likely(solve(Problem(read_series(frame))))


def test_an_activity_without_readings_drives_the_best_network_and_its_predictions():
    rng = np.random.default_rng(0)
    levels = np.c_[np.full(40, np.nan), rng.normal(8 + 3 * rng.random((40, 1)) * np.ones(6), 0.2)]
    prior = Prior(tuple(PriorEdge("G0", f"G{at}", "+") for at in range(1, 7)))
    result = solve(Problem(steady(levels), prior=prior, regulators=["G0"]))
    assert crossing(result.network.edges) == likely(result) == {edge[:2] for edge in prior.edges}
    assert predict(result, perturbation="G0=1").ends_on[1:].min() > 0.8


def test_an_unmeasured_gene_starts_as_it_is_when_left_alone_and_a_condition_stays_off():
    effects = {"": (0, 0, 0), "X=0": (-2, 0, 0), "heat": (0, 2, 0)}
    problem = Problem(screen(np.random.default_rng(0), effects))
    found = predict(problem, perturbation="G5=0")
    assert (found.on[0, problem.genes.index("X")], found.on[:, problem.genes.index("heat")].max()) == (1, 0)
