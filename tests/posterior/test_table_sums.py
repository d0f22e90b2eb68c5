"""The sums over tables, and the chain of one gene's states, against plain enumeration."""

from collections import Counter
from itertools import permutations, product
from math import factorial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from satgrn.likelihood.binary.hidden_states import backward, forward
from satgrn.mcmc.table_sums import POWERS, bound_tables, draw_nested, sum_tables


def nested_prior(size, steps):
    """Every order of the regulators and every step for each. The last step also sets the default output."""
    prior = Counter()
    for order, choices in product(permutations(range(size)), product(product((0, 1), repeat=2), repeat=size)):
        rules = list(zip(order, choices, strict=True))
        table = tuple(
            next((output for j, (value, output) in rules if row >> j & 1 == value), 1 - choices[-1][1])
            for row in range(1 << size)
        )
        prior[table] += np.prod([steps[j][choice] for j, choice in rules]) / factorial(size)
    return prior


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
    (balances, steps, weights), rng = random_case(size, 1), np.random.default_rng(0)
    cubes, table, drawn = np.zeros((POWERS[-1], 3)), np.zeros(1 << size, np.int8), Counter()
    total, _ = sum_tables(balances, size, steps, cubes)
    for _ in range(5000):
        draw_nested(size, steps, cubes, table, rng)
        drawn[tuple(table.tolist())] += 1
    assert set(drawn) <= set(weights)
    assert max(abs(drawn[each] / 5000 - weight / total) for each, weight in weights.items()) < 0.025


@settings(max_examples=8)
@given(st.integers(0, 1000))
def test_states_are_summed_out_and_drawn_exactly(seed):
    rng, length = np.random.default_rng(seed), 5
    outputs, belief = rng.integers(0, 2, (length, 2), np.int8), rng.random(length)
    governed, response = np.array([0, 1, 1, 0, 1], np.int8), rng.random((3, 2, 2))
    response[0] = 0.5
    paths = np.array(list(product((0, 1), repeat=length)))
    before = np.roll(paths, 1, axis=1)
    on = response[governed, outputs[np.arange(length), before], before]
    weights = np.where(paths, on * belief, (1 - on) * (1 - belief)).prod(axis=1)
    filtered, drawn = np.zeros(length), np.zeros((3000, length), np.int8)
    assert forward(outputs, governed, belief, response, filtered) == pytest.approx(np.log(weights.sum()))
    for column in drawn:
        backward(outputs, governed, filtered, response, column, rng)
    assert drawn.mean(axis=0) == pytest.approx(weights @ paths / weights.sum(), abs=0.04)
