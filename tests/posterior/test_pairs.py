"""The search of pairs, against scoring every pair plainly; and the chains that start from it."""

from dataclasses import replace
from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from satgrn import Problem, read_prior, read_series, solve
from satgrn.constraints.system import Constraints
from satgrn.likelihood.levels import pairs
from satgrn.likelihood.levels.activities import Activities
from satgrn.likelihood.levels.chain import AMPLITUDE, AMPLITUDE_SD
from satgrn.likelihood.levels.explanations import NONE
from satgrn.likelihood.levels.model import PARAMS, GradedModel
from satgrn.likelihood.levels.pilots import Reading
from satgrn.likelihood.levels.regression import FREEDOM, POWER, Regression
from satgrn.runtime.run import Run
from strategies import distribution_of

HUBS = 6


def cultures(genes, count, rng):
    """Every gene is an AND or an OR of two of the first few, each perhaps negated."""
    sources = np.array([rng.permutation(np.setdiff1d(range(HUBS), gene))[:2] for gene in range(genes)]).T
    flips, levels = rng.integers(0, 2, (3, 1, genes)), rng.integers(0, 2, (count, genes)) * 1.0
    rates, samples = 0.04 * 3 ** rng.random(genes), []
    for _ in range(60):
        samples.append(levels)
        both = abs(flips[0] - levels[:, sources[0]]) * abs(flips[1] - levels[:, sources[1]])
        levels = levels + rates * (abs(flips[2] - both) - levels)
    data = read_series([*rng.normal(np.stack(samples[::10], axis=1), 0.04)])
    true = {(data.genes[s], data.genes[gene]) for gene in range(genes) for s in sources[:, gene]}
    return Problem(data, update="graded"), true


def plain_nats(regression, gene, inputs):
    """The best over the rates, for an input that raises the gene."""
    best = -np.inf
    for levels, effects, scale in zip(
        regression.levels, regression.effects, regression.scales.flat, strict=True
    ):
        white, own, freedom = (inputs - 0.5) @ effects, levels[gene], len(inputs) + FREEDOM
        precision = white @ white + AMPLITUDE_SD**-2
        amplitude = max(0, (white @ own + AMPLITUDE / AMPLITUDE_SD**2) / precision)
        squares = ((own - amplitude * white) ** 2).sum() + ((amplitude - AMPLITUDE) / AMPLITUDE_SD) ** 2
        best = max(best, -POWER * (freedom * np.log((squares + FREEDOM) * scale) + np.log(precision)) / 2)
    return best


@settings(max_examples=5)
@given(st.integers(0, 1000))
def test_the_search_lists_each_allowed_pair_once_with_its_best_gate(tmp_path_factory, seed):
    problem, _ = cultures(7, 3, np.random.default_rng(seed))
    path = tmp_path_factory.mktemp("prior") / "prior.csv"
    names = problem.genes
    path.write_text(f"source,target,status\n{names[1]},{names[0]},forbidden\n{names[2]},{names[0]},likely\n")
    pilots = GradedModel(Constraints.of(replace(problem, prior=read_prior(path)))).pilots
    theta = np.tile(np.log([4, 0.05, 0.05, 0.05, 0.05]), (7, 1))
    arrays = pilots.given(Reading(Activities.of(pilots.courses), theta))
    found, regression = pairs.PairSearch(arrays, theta, Run())._found, Regression.of(arrays, theta)
    activities = arrays.activities[0, :, 1:]
    for gene in range(7):
        pool, wanted = {*range(7)} - {gene} - ({1} if gene == 0 else set()), {}
        for sources in (*combinations(pool, 1), *combinations(pool, 2)):
            gates = (
                abs(flips[0] - abs(np.array(flips[1:])[:, None] - activities[[*sources]]).prod(axis=0))
                for flips in product((0, 1), repeat=len(sources) + 1)
            )
            wanted[frozenset(sources)] = max(plain_nats(regression, gene, gate) for gate in gates)
        listed = [
            (frozenset({first, second} - {NONE}), nats, hits)
            for first, second, nats, hits in zip(*(each[gene].tolist() for each in found), strict=True)
            if np.isfinite(nats) and first not in (gene, NONE)
        ]
        assert len(listed) == len(wanted)
        assert {sources: nats for sources, nats, _ in listed} == pytest.approx(wanted, abs=0.01)
        assert all(hits == (gene == 0 and 2 in sources) for sources, _, hits in listed)


@pytest.fixture(autouse=True)
def short_chains(monkeypatch):
    monkeypatch.setattr("satgrn.likelihood.levels.model.PARAMS", replace(PARAMS, effort=3))


@pytest.fixture(scope="module")
def hubs():
    return cultures(220, 12, np.random.default_rng(1))


def test_the_hubs_among_many_genes_are_found_on_any_number_of_cores(hubs):
    problem, true = hubs
    result = solve(problem)
    sure = {edge[:2] for edge in result.sure_edges}
    assert not result.convergence.converged  # These chains stay near their starts, and the run says so.
    assert len(sure & true) > max(0.9 * len(sure), 0.3 * len(true))
    assert solve(problem, jobs=1).edges == result.edges


def test_many_unrelated_genes_have_no_sure_edge():
    walks = np.random.default_rng(0).normal(size=(6, 6, 220)).cumsum(axis=1)
    result = solve(Problem(read_series([*walks]), update="graded"))
    assert not [edge for edge in result.sure_edges if edge.source != edge.target]


def test_chains_that_are_stopped_keep_their_starts_and_make_no_edge_likely(hubs):
    (problem, true), run = hubs, Run()
    model = GradedModel(Constraints.of(problem))
    model._reading = model.pilots.read(run)
    fitted = model.fit(replace(run, progress=lambda *_: run.stop.set()))
    best = {
        (problem.genes[s], problem.genes[t]) for (s, t), signs in fitted.support.items() if max(signs) > 0.8
    }
    assert not fitted.samples.settled and len(best & true) > max(0.8 * len(best), 0.2 * len(true))
    posterior = distribution_of(model.constraints)
    posterior._fitted = fitted
    assert 0.3 < max(posterior.edge_support(posterior.mode(Run()), Run())[0].values()) < 0.5
