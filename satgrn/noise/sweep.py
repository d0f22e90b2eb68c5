"""One pass of the sampler: each gene in turn gets a new rule, slip rate and true states."""

import math
from typing import Any

import numpy as np

from satgrn.noise.prior import TABLES
from satgrn.noise.regulator_odds import regulator_odds
from satgrn.noise.rewiring import propose, sign_odds
from satgrn.noise.states import backward, forward, gather, outputs_of
from satgrn.noise.tables import WIDEST, slope
from satgrn.runtime.jit import compiled

PROPOSALS, LEVEL_PROPOSALS = 4, 4
PAIR_EFFORT, MOST_FOR_PAIRS = 4.0, 80
"""Proposals that may add two regulators cost more in a larger pool, so they are rarer there."""
SUMMING = 0.85
PER_TABLE = np.array([1 / every for *_, every in TABLES] + [2.0**-64])


@compiled
def _link(gene: int, wiring: Any) -> None:
    """Enter the gene in its regulators' lists of targets."""
    for j in range(wiring.sizes[gene]):
        source, way = wiring.regulators[gene, j], slope(wiring.tables[gene], wiring.sizes[gene], j)
        wiring.slopes[gene, j] = way
        wiring.degrees[source, way] += source != gene
        wiring.next_link[gene * WIDEST + j] = wiring.first_link[source]
        wiring.first_link[source] = gene * WIDEST + j


@compiled
def _unlink(gene: int, wiring: Any) -> None:
    for j in range(wiring.sizes[gene]):
        source, own = wiring.regulators[gene, j], gene * WIDEST + j
        wiring.degrees[source, wiring.slopes[gene, j]] -= source != gene
        before = wiring.first_link[source]
        if before == own:
            wiring.first_link[source] = wiring.next_link[own]
            continue
        while wiring.next_link[before] != own:
            before = wiring.next_link[before]
        wiring.next_link[before] = wiring.next_link[own]


@compiled
def _weigh(column: Any, governed: Any, belief: Any, response: Any, weights: Any) -> None:
    """The log-odds of each output, as if the gene's earlier states were those in `column`."""
    for t in range(1, len(column)):
        off, on = response[governed[t], 0, column[t - 1]], response[governed[t], 1, column[t - 1]]
        lean = 2 * belief[t] - 1
        weights[t] = math.log((1 - belief[t] + on * lean) / (1 - belief[t] + off * lean))


@compiled
def _rewire(
    gene: int, pool: Any, course: Any, wiring: Any, choices: Any, odds: Any, work: Any, summed: bool, rng: Any
) -> None:
    """Metropolis-Hastings steps: the proposals ignore that the gene's own earlier states are uncertain."""
    states, governed, response = course.states, course.governed[gene], odds.responses[course.levels[gene]]
    regulators, table, outputs, belief = work.regulators, work.table, work.outputs, work.belief
    current, widest, fixed = -np.inf, choices.widest[gene], choices.fixed[gene]
    for attempt in range(PROPOSALS + 1):
        size, nested = wiring.sizes[gene], wiring.nested[gene]
        for j in range(size):
            regulators[j] = wiring.regulators[gene, j]
        for row in range(1 << size):
            table[row] = wiring.tables[gene, row]
        if attempt:
            reach = 2 if len(pool) <= MOST_FOR_PAIRS and rng.random() * (len(pool) + 10) < PAIR_EFFORT else 1
            size, nested = propose(states, pool, size, widest, fixed, reach, odds, work, rng)
            if size < 0:
                continue
        excess = sign_odds(regulators, size, table, nested, work.leans, choices.forms[gene] < 2)
        if summed and (odds.slow or gene in regulators[:size]):
            outputs_of(states, gene, regulators, size, table, outputs)
            excess += forward(outputs, governed, belief, response, work.filtered)
            for t in range(len(states)):
                expected = response[governed[t], outputs[t, states[t - 1, gene]], states[t - 1, gene]]
                excess -= math.log(expected * belief[t] + (1 - expected) * (1 - belief[t]))
        if excess > current - rng.standard_exponential() or not attempt:
            current, wiring.sizes[gene], wiring.nested[gene] = excess, size, nested
            for j in range(size):
                wiring.regulators[gene, j] = regulators[j]
            for row in range(1 << size):
                wiring.tables[gene, row] = table[row]


@compiled
def sweep(
    first: int, last: int, course: Any, wiring: Any, choices: Any, odds: Any, work: Any, rng: Any
) -> None:
    """Visit these genes, numbered modulo the network's size."""
    belief, outputs, filtered, responses = work.belief, work.outputs, work.filtered, odds.responses
    for visit in range(first, last):
        gene = visit % len(wiring.sizes)
        pool = choices.pools[choices.spans[gene, 0] : choices.spans[gene, 1]]
        column, governed, level = course.states[:, gene], course.governed[gene], course.levels[gene]
        _unlink(gene, wiring)
        regulator_odds(gene, pool, choices, odds.habits, wiring.degrees, work.chances, work.leans)
        for size in range(WIDEST + 1):
            share = odds.nested[size] if choices.forms[gene] else 1.0
            work.mixture[size, 0], work.mixture[size, 1] = share, (1 - share) * PER_TABLE[size]
        # With the states summed out a rule moves freely; with them given, every proposal is exact.
        summed = rng.random() < (0.5 if odds.slow else SUMMING)
        gather(gene, course, wiring, responses, outputs, belief)
        for t in range(len(column)):
            if summed:
                column[t] = column[t - 1] if belief[t] == 0.5 and t and governed[t] else belief[t] > 0.5
            filtered[t] = belief[t] if summed else column[t]
        _weigh(column, governed, filtered, responses[level], work.weights)
        _rewire(gene, pool, course, wiring, choices, odds, work, summed, rng)
        _link(gene, wiring)

        outputs_of(
            course.states, gene, wiring.regulators[gene], wiring.sizes[gene], wiring.tables[gene], outputs
        )
        current = forward(outputs, governed, belief, responses[level], filtered) + odds.levels[level]
        for _ in range(LEVEL_PROPOSALS):
            other = int(rng.random() * len(responses))
            score = forward(outputs, governed, belief, responses[other], filtered) + odds.levels[other]
            if score > current - rng.standard_exponential():
                current, level = score, other
        course.levels[gene] = level
        forward(outputs, governed, belief, responses[level], filtered)
        backward(outputs, governed, filtered, responses[level], column, rng)


@compiled
def link_all(wiring: Any) -> None:
    for gene in range(len(wiring.sizes)):
        _link(gene, wiring)


@compiled
def write_outputs(course: Any, wiring: Any, outputs: Any) -> None:
    for gene in range(len(wiring.sizes)):
        outputs_of(
            course.states, gene, wiring.regulators[gene], wiring.sizes[gene], wiring.tables[gene], outputs
        )
        for t in range(1, len(course.states)):
            course.outputs[gene, t] = outputs[t, course.states[t - 1, gene]]
