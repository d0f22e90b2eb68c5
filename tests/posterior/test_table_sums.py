"""The sums over tables, and the chain of one gene's states, against plain enumeration."""

from collections import Counter
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from brute_tables import nested_prior
from satgrn.likelihood.binary.hidden_states import backward, forgetful, forward
from satgrn.mcmc.table_sums import POWERS, bound_tables, draw_nested, sum_tables
from satgrn.runtime.bits import pack
from satgrn.runtime.splitmix import gamma, stream_of


def random_case(size, seed):
    rng = np.random.default_rng(seed)
    balances, steps = rng.normal(0, 2, 1 << size), rng.dirichlet(np.ones(4), size).reshape(size, 2, 2)
    best = np.maximum(balances, 0).sum()
    weights = {table: p * np.exp(balances @ table - best) for table, p in nested_prior(size, steps).items()}
    return balances, steps, weights


@settings(max_examples=20)
@given(st.integers(1, 4), st.integers(0, 1000))
def test_sums_match_enumeration_and_lie_below_their_bounds(size, seed):
    balances, steps, weights = random_case(size, seed)
    sums = sum_tables(balances, size, steps, np.zeros((POWERS[-1], 3)))
    assert sums == pytest.approx((sum(weights.values()), np.prod(1 + np.exp(-np.abs(balances)))))
    assert (np.array(sums) <= np.array(bound_tables(balances, size)) + 1e-12).all()


@pytest.mark.parametrize("size", [1, 2, 3])
def test_nested_tables_are_drawn_by_their_weights(size):
    balances, steps, weights = random_case(size, 1)
    stream = stream_of(np.random.default_rng(0))
    cubes = np.zeros((POWERS[-1], 3))
    drawn = Counter()
    total, _ = sum_tables(balances, size, steps, cubes)
    for _ in range(5000):
        table = draw_nested(size, steps, cubes, stream)
        drawn[tuple(table >> row & 1 for row in range(1 << size))] += 1
    assert set(drawn) <= set(weights)
    assert max(abs(drawn[each] / 5000 - weight / total) for each, weight in weights.items()) < 0.025


@settings(max_examples=8)
@given(st.integers(0, 1000))
def test_states_are_summed_out_and_drawn_exactly(seed):
    rng = np.random.default_rng(seed)
    length = 5
    outputs = rng.integers(0, 2, (length, 2), np.int8)
    belief = rng.dirichlet([1, 1], length)
    governed = np.array([0, 1, 1, 0, 1], np.int8)
    response = rng.random((3, 2, 2))
    response[0] = 0.5
    paths = np.array(list(product((0, 1), repeat=length)))
    before = np.roll(paths, 1, axis=1)
    on = response[governed, outputs[np.arange(length) - 1, before], before]
    weights = np.where(paths, on * belief[:, 1], (1 - on) * belief[:, 0]).prod(axis=1)
    words = pack(outputs.T).view(np.int64)
    filtered = np.zeros((length, 2))
    assert forward(words, governed, belief, response, filtered) == pytest.approx(np.log(weights.sum()))
    drawn = np.zeros((3000, length), np.int8)
    stream = stream_of(rng)
    for column in drawn:
        backward(words, governed, filtered, response, column, stream)
    assert drawn.mean(axis=0) == pytest.approx(weights @ paths / weights.sum(), abs=0.04)


@settings(max_examples=20)
@given(st.integers(0, 1000), st.sampled_from([2, 64, 65, 66, 700]))
def test_a_gene_without_memory_has_the_same_likelihood_by_the_short_way(seed, length):
    rng = np.random.default_rng(seed)
    words = pack(rng.integers(0, 2, (1, length)).repeat(2, axis=0)).view(np.int64)
    belief = rng.dirichlet([0.3, 0.3], length)
    governed = rng.integers(0, 3, length, np.int8)
    response = rng.random((3, 2, 1)).repeat(2, axis=2)
    whole = forward(words, governed, belief, response, np.zeros((length, 2)))
    assert forgetful(words[0], governed, belief, response) == pytest.approx(whole)


@pytest.mark.parametrize("shape", [1.0, 7.5])
def test_gamma_draws_have_the_right_distribution(shape):
    rng = np.random.default_rng(0)
    stream = stream_of(rng)
    drawn = np.array([gamma(stream, shape) for _ in range(5000)])
    deciles = np.quantile(rng.gamma(shape, size=200_000), np.linspace(0.1, 0.9, 9))
    assert (drawn[:, None] < deciles).mean(axis=0) == pytest.approx(np.linspace(0.1, 0.9, 9), abs=0.025)
