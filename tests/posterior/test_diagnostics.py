"""The diagnostics of each edge, against ArviZ, and what is made of them."""

import numpy as np
import pytest
from arviz_stats.base import array_stats
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from satgrn import Network, Rule
from satgrn.mcmc.diagnostics import diagnose
from satgrn.mcmc.samples import Draw, Samples
from satgrn.summary import signed_support

FOLLOWS = Rule((1,), "01")
CONSTANT = Rule((), "0")


def telegraph(rng, chains, length, rises, falls):
    """Chain x draw: a two-state Markov chain with these chances of switching."""
    values = [rng.random(chains) < rises / (rises + falls)]
    for _ in range(length - 1):
        values.append(values[-1] ^ (rng.random(chains) < np.where(values[-1], falls, rises)))
    return np.array(values).T


def samples_of(*edges):
    """Gene g has the edge from gene 1 as the g-th chain x draw array says."""
    chains, length = edges[0].shape
    rules = [
        tuple(FOLLOWS if own[c, at] else CONSTANT for own in edges)
        for c in range(chains)
        for at in range(length)
    ]
    return Samples([Draw(own, None, at // length) for at, own in enumerate(rules)])


def support_of(samples):
    genes = len(samples.draws[0].rules)
    return signed_support(
        samples.support, samples, Network(tuple(map(str, range(genes))), (CONSTANT,) * genes)
    )


@settings(max_examples=150)
@given(
    st.integers(0, 10_000),
    st.integers(2, 8),
    st.integers(20, 120),
    st.floats(0.01, 0.95),
    st.floats(0.01, 0.95),
)
def test_the_diagnostics_are_those_of_arviz(seed, chains, length, rises, falls):
    values = telegraph(np.random.default_rng(seed), chains, length, rises, falls)
    halves = np.concatenate([values[:, : length // 2], values[:, -(length // 2) :]])
    assume(np.ptp(halves.astype(int), axis=1).any())
    found = diagnose(values[None])
    floats = values.astype(float)
    assert found.effective_draws[0] == pytest.approx(array_stats.ess(floats, method="bulk"), rel=1e-3)
    assert found.error[0] == pytest.approx(array_stats.mcse(floats, method="mean"), rel=1e-3)
    # Folded at a median of a half, all values are alike, and ArviZ has no figure for them.
    method = "z_scale" if 0.5 in (halves.mean(), values.mean()) else "rank"
    assert found.r_hat[0] == pytest.approx(array_stats.rhat(floats, method=method))


def test_chains_that_disagree_have_not_converged():
    never = np.zeros((4, 100), bool)
    mixed = samples_of(np.random.default_rng(0).integers(2, size=(4, 100)), never)
    stuck = samples_of(np.arange(400).reshape(4, 100) >= 200, never)
    assert mixed.convergence.converged and mixed.convergence.error < 0.05
    assert not stuck.convergence.converged and stuck.convergence.effective_draws <= 8


def test_one_stuck_edge_among_many_that_mix_has_not_converged():
    rng = np.random.default_rng(0)
    mixing = [telegraph(rng, 4, 200, 0.5, 0.5) for _ in range(30)]
    assert samples_of(*mixing).convergence.converged
    stuck = samples_of(*mixing, np.arange(800).reshape(4, 200) < 300)
    assert not stuck.convergence.converged and stuck.convergence.r_hat > 1.5
    errors = support_of(stuck).errors
    assert errors[1, 30] > 0.15 and errors[1, 0] < 0.04


@pytest.mark.parametrize(("chains", "length"), [(1, 2000), (8, 3)])
def test_chains_that_cannot_be_compared_have_not_converged(chains, length):
    always = np.ones((chains, length), dtype=bool)
    samples = samples_of(always, ~always)
    assert not samples.convergence.converged and samples.convergence.r_hat is None
    assert support_of(samples).chances[1, 0] <= 0.5


def test_short_chains_that_are_stuck_count_as_one_draw_each():
    stuck = np.arange(14)[:, None].repeat(4, axis=1) < 7
    assert diagnose(stuck[None]).effective_draws[0] == pytest.approx(14, abs=1)


def test_the_error_is_the_spread_from_one_seed_to_the_next():
    found = [
        support_of(samples_of(*telegraph(np.random.default_rng(seed), 16, 100, 0.1, 0.2).reshape(2, 8, -1)))
        for seed in range(100)
    ]
    chances = [each.chances[1, 0] for each in found]
    assert np.mean([each.errors[1, 0] for each in found]) == pytest.approx(np.std(chances), rel=0.2)


def test_an_edge_that_one_stuck_chain_lacks_is_not_sure():
    having = np.ones((12, 100), dtype=bool)
    having[0] = False
    mixing = telegraph(np.random.default_rng(0), 12, 100, 0.5, 0.5)
    assert having.mean() > 0.9 > support_of(samples_of(having, mixing)).chances[1, 0]
