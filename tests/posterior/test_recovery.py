"""Networks, rates and updates are recovered from data that were made with them."""

from dataclasses import replace

import numpy as np
import pytest

from satgrn import Dataset, Prior, PriorEdge, Problem, Series, random_network, random_series, solve
from satgrn.candidates.evidence import Evidence
from satgrn.likelihood.binary.timeline import Timeline
from satgrn.runtime.run import Run
from strategies import dataset, fitted_model

TRUTH = random_network(7, 2, "canalizing", seed=1)


def pairs(edges):
    return {edge[:2] for edge in edges}


def f1(result, truth=TRUTH, loops=True):
    found, true = ({e for e in pairs(n.edges) if loops or e[0] != e[1]} for n in (result.network, truth))
    return 2 * len(found & true) / (len(found) + len(true))


def table(states, levels=None):
    series = (
        Series(each, str(at), levels=None if levels is None else levels[at]) for at, each in enumerate(states)
    )
    return Dataset(TRUTH.genes, tuple(series), None if levels is None else np.full(7, 0.5))


def states_of(data):
    return np.array([series.states for series in data.series])


def test_flips_are_seen_through_and_counted():
    result = solve(Problem(random_series(TRUTH, 20, 5, noise=0.08)), jobs=1)
    assert (result.status, result.update, result.lag) == ("optimal", "sync", 1)
    assert result.network == TRUTH
    assert result.noise == pytest.approx(0.08, abs=0.025)
    assert pairs(edge for edge in result.edges if edge.support >= 0.9) <= pairs(TRUTH.edges)


def test_empty_cells_are_filled():
    true, holed = (random_series(TRUTH, 12, 6, empty=share) for share in (0, 0.2))
    filled, empty = states_of(fitted_model(Problem(holed), Run(jobs=1)).data.filled), states_of(holed) < 0
    assert (filled == states_of(true))[empty].mean() > 0.9
    assert (filled == states_of(holed))[~empty].all()


def test_async_series_are_recognised():
    rng = np.random.default_rng(0)
    path = [rng.integers(0, 2, (14, 7), np.int8)]
    for _ in range(10):
        path.append(np.where(rng.random((14, 7)) < 0.4, TRUTH.step(path[-1]), path[-1]))
    result = solve(Problem(table(np.stack(path, axis=1))), jobs=1)
    assert result.update == "async" and f1(result) > 0.85
    assert any("update='async'" in note for note in result.notes)


def test_a_delay_is_recognised():
    interleaved = states_of(random_series(TRUTH, 20, 4, noise=0.02)).reshape(10, 2, 4, 7).swapaxes(1, 2)
    result = solve(Problem(table(interleaved.reshape(10, 8, 7))), jobs=1)
    assert (result.update, result.lag) == ("sync", 2) and f1(result) > 0.9


def test_drifting_levels_are_graded():
    rng = np.random.default_rng(0)
    path = [rng.random((30, 7))]
    for _ in range(12):
        path.append(0.8 * path[-1] + 0.2 * TRUTH.step((path[-1] > 0.5).astype(np.int8)))
    levels = np.stack(path, axis=1) + rng.normal(0, 0.03, (30, 13, 7))
    result = solve(Problem(table((levels > 0.5) * 1, levels)), jobs=1)
    assert result.update == "graded" and f1(result, loops=False) > 0.75
    signs = {edge[:2]: edge.sign for edge in TRUTH.edges}
    assert all(signs.get(edge[:2], edge.sign) == edge.sign for edge in result.network.edges)


def test_blurred_states_stay_sync():
    true = states_of(random_series(TRUTH, 16, 5))
    levels = true + np.random.default_rng(0).normal(0, 0.3, true.shape)
    result = solve(Problem(table((levels > 0.5) * 1, levels)), jobs=1)
    assert result.update == "sync" and f1(result) > 0.9


def test_shuffled_genes_give_no_sure_edge():
    states = states_of(random_series(TRUTH, 12, 6, noise=0.05))
    shuffled = np.random.default_rng(0).permuted(states.reshape(-1, 7), axis=0).reshape(states.shape)
    assert max(edge.support for edge in solve(Problem(table(shuffled)), jobs=1).edges) < 0.9


def test_a_prior_is_trusted_only_as_far_as_it_is_right():
    data = random_series(TRUTH, 12, 5, noise=0.05)
    false = sorted({(s, t) for s in TRUTH.genes for t in TRUTH.genes} - pairs(TRUTH.edges))[::2]
    results = [
        solve(Problem(data, prior=Prior(tuple(PriorEdge(*edge) for edge in edges))), jobs=1)
        for edges in (false, [], sorted(pairs(TRUTH.edges)))
    ]
    misled, alone, helped = (sum(e.support for e in r.edges if e[:2] in pairs(TRUTH.edges)) for r in results)
    assert alone - 0.5 < misled < helped and alone < helped


def test_genes_that_need_more_regulators_are_named():
    truth = random_network(6, 4, seed=2)
    problem = Problem(random_series(truth, 120, 2, noise=0.01))
    assert any("G1" in note and "k=4" in note for note in solve(problem, jobs=1).notes)
    wide = solve(replace(problem, k=4), jobs=1)
    assert wide.status == "optimal" and f1(wide, truth) == 1
    assert not any("k=5" in note for note in wide.notes)


@pytest.mark.parametrize("update", ["sync", "graded"])
def test_a_gene_that_never_changes_has_no_edge(update):
    states = states_of(random_series(TRUTH, 6, 5, noise=0.05))
    states[..., :2] = 1
    network = solve(Problem(table(states), update=update), jobs=1).network
    assert not {"G1", "G2"} & {gene for edge in network.edges for gene in edge[:2]}


def test_a_held_gene_says_nothing_about_its_rule():
    held = random_series(TRUTH.perturbed({"G3": 1}), 20, 4, noise=0.03, seed=5).series
    data = random_series(TRUTH, 14, 4, noise=0.03)
    data = replace(data, series=(*data.series, *(replace(each, perturbation={"G3": 1}) for each in held)))
    assert solve(Problem(data), jobs=1).network.rules[2] == TRUTH.rules[2]


def test_a_first_guess_keeps_to_its_own_series():
    problem = Problem(dataset("1 1", "? 0 ?"))
    assert Timeline.of(problem, Evidence.none(1)).guess.ravel().tolist() == [1, 1, 0, 0, 0]
