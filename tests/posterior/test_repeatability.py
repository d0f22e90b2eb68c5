"""Support, as `solve` gives it with default options, is a probability and does not hang on the seed."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

import satgrn
from satgrn import Dataset, Network, Problem, Rule, Series, random_network, random_series, solve
from satgrn.likelihood.binary.chain import STAY
from satgrn.likelihood.binary.noise import LEVEL_PRIOR, LEVELS, MOST_DEPARTURE
from satgrn.prior import noise
from satgrn.prior.usual import ACTIVATING, DOMINANCE, SIZES


def reversed_columns(data):
    series = tuple(replace(each, states=each.states[:, ::-1].copy()) for each in data.series)
    return Dataset(data.genes[::-1], series)


def assert_repeats(results):
    edges = [{edge[:2]: edge for edge in result.edges} for result in results]
    likely = {pair for own in edges for pair, edge in own.items() if edge.support >= 0.3}
    supports = np.array([[own[pair].support for pair in likely] for own in edges])
    errors = np.array([[own[pair].error for pair in likely] for own in edges])
    assert all(result.convergence.converged for result in results)
    assert np.ptp(supports, axis=0).max() <= 0.15
    open_edges = supports.min(axis=0) < 0.9
    ratios = supports.var(axis=0, ddof=1) / (errors**2).mean(axis=0)
    assert open_edges.sum() >= 5 and 0.5 < ratios[open_edges].mean() ** 0.5 < 1.6


def test_noisy_series_give_the_same_support_for_any_seed_and_order_of_the_columns():
    data = random_series(random_network(16, 2, seed=4), 5, 10, noise=0.05, seed=4)
    assert_repeats(
        [solve(Problem(data)), solve(Problem(data), seed=1), solve(Problem(reversed_columns(data)), seed=2)]
    )


def test_so_do_single_cells():
    network = satgrn.read_model("examples/blood/model.bnet")
    cells = satgrn.random_cells(network, 1000, "GATA2=1,CEBPa=1,PU1=1")
    results = []
    for seed, columns in enumerate([cells, cells, cells[:, ::-1].copy()]):
        genes = [gene for gene in columns.var_names if gene in network.genes]
        data = satgrn.read_series(columns, pseudotime="pseudotime,branch", genes=genes)
        results.append(solve(Problem(data), seed=seed))
    assert_repeats(results)


def usual_rule(genes, unregulated, rng):
    """A nested canalizing rule of up to 3 regulators, with the usual sizes, signs and dominance."""
    size = 0 if rng.random() < unregulated else 1 + rng.choice(3, p=SIZES[1:4] / SIZES[1:4].sum())
    activating = rng.random(size) < ACTIVATING
    deciding = rng.random(size) < np.where(activating, *DOMINANCE)
    outputs = deciding == activating
    rows = np.arange(1 << size)[:, None] >> np.arange(size)[::-1] & 1
    otherwise = not outputs[-1] if size else rng.random() < 0.5
    table = (next(iter(outputs[row == deciding]), otherwise) for row in rows)
    return Rule.reduced(rng.choice(genes, size, replace=False), "".join(str(int(each)) for each in table))


def from_the_model(genes, rng):
    """A network and three short series, with noise and drives from outside as the model has them."""
    unregulated = rng.beta(1, 3)
    network = Network(
        tuple(f"G{at}" for at in range(genes)),
        tuple(usual_rule(genes, unregulated, rng) for _ in range(genes)),
    )
    rate = rng.beta(noise.WRONG, noise.RIGHT)
    departure = min(rate / 2, MOST_DEPARTURE)
    unruled = np.array([not rule.regulators for rule in network.rules])
    shares = [rng.dirichlet(counts) for counts in LEVEL_PRIOR]
    levels = LEVELS[[rng.choice(len(LEVELS), p=shares[kind]) for kind in unruled * 1]].clip(departure)
    driven = unruled & (rng.random(genes) < rng.random())
    drives = np.cumsum(rng.random((5, genes)) > STAY, axis=0) % 2 ^ rng.integers(0, 2, genes)
    path = [rng.integers(0, 2, (3, genes), np.int8)]
    for drive in drives[1:]:
        outputs = np.where(driven, drive, network.step(path[-1])).astype(np.int8)
        path.append(outputs ^ (rng.random((3, genes)) < levels[np.arange(genes), outputs]))
    readings = np.stack(path, axis=1) ^ (rng.random((3, 5, genes)) < rate - departure)
    return network, Dataset(network.genes, tuple(Series(own, str(at)) for at, own in enumerate(readings)))


def test_support_is_calibrated_on_six_genes():
    rng = np.random.default_rng(0)
    claims = []
    for seed in range(30):
        network, data = from_the_model(6, rng)
        true = {edge[:3] for edge in network.edges}
        claims += [(edge.support, edge[:3] in true) for edge in solve(Problem(data), seed=seed, jobs=1).edges]
    claimed, right = np.array(claims).T
    for low, high in ((0, 0.2), (0.2, 0.5), (0.5, 0.9), (0.9, 1)):
        among = (claimed > low) & (claimed <= high)
        mean = claimed[among].mean()
        assert among.sum() >= 40
        assert right[among].mean() == pytest.approx(mean, abs=2.5 * (mean * (1 - mean) / among.sum()) ** 0.5)


def cells_problem():
    network = random_network(5, 2, "canalizing", seed=1)
    cells = satgrn.random_cells(network, 600, seed=1)
    return Problem(satgrn.read_series(cells, pseudotime="pseudotime,branch", genes=network.genes))


def series_with_a_constant_gene():
    network = random_network(5, 2, seed=2).perturbed({"G1": 1})
    data = random_series(network, 3, 6, noise=0.05, seed=2)
    series = (replace(each, states=each.states | [1, 0, 0, 0, 0]) for each in data.series)
    return Problem(replace(data, series=tuple(series)))


def steady_states():
    return Problem(states={"X": "A=1,B=0,C=1", "Y": "A=0,B=1,C=1"}, require=("steady X", "steady Y"))


@pytest.mark.parametrize("make", [cells_problem, series_with_a_constant_gene, steady_states])
def test_an_edge_is_in_as_many_of_the_draws_as_its_support_says(make):
    result = solve(make())
    fits = satgrn.sample(result, result.convergence.draws, plausible=True).fits
    counts = Counter(edge[:3] for fit in fits for edge in fit.network.edges)
    if make is steady_states:  # There, the rule A = A marks an input, and is no edge.
        rules = ((gene, rule) for fit in fits for gene, rule in enumerate(fit.network.rules))
        inputs = (result.genes[gene] for gene, rule in rules if rule == satgrn.Rule((gene,), "01"))
        counts -= Counter((name, name, "+") for name in inputs)
    assert {edge[:2] for edge in counts} == {edge[:2] for edge in result.edges if edge.support}
    for edge in result.edges:
        assert edge.support == pytest.approx(counts[edge[:3]] / len(fits), abs=0.015)
