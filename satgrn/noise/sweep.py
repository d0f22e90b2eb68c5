"""One pass of the sampler: each gene in turn gets a new rule, slip rate and true states."""

import math
from typing import Any

import numpy as np

from satgrn.candidates.jit import compiled
from satgrn.noise.regulator_odds import regulator_odds
from satgrn.noise.rewiring import propose, sign_odds
from satgrn.noise.states import backward, chance_of_one, forward, gather, outputs_of
from satgrn.noise.tables import WIDEST, slope

PROPOSALS = 4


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
def _weigh(column: Any, governed: Any, belief: Any, pace: float, slip: float, weights: Any) -> None:
    """The log-odds of each output, as if the gene's earlier states were those in `column`."""
    for t in range(1, len(column)):
        weights[t] = 0
        if governed[t]:
            off = chance_of_one(0, column[t - 1], governed[t], pace, slip)
            on = chance_of_one(1, column[t - 1], governed[t], pace, slip)
            lean = 2 * belief[t] - 1
            weights[t] = math.log((1 - belief[t] + on * lean) / (1 - belief[t] + off * lean))


@compiled
def _rewire(
    gene: int, pool: Any, course: Any, wiring: Any, choices: Any, odds: Any, work: Any, summed: bool, rng: Any
) -> None:
    """Metropolis-Hastings steps: the proposals ignore that the gene's own earlier states are uncertain."""
    states, governed, slip = course.states, course.governed[gene], course.slips[gene]
    regulators, table, outputs = work.regulators, work.table, work.outputs
    current = -np.inf
    for attempt in range(PROPOSALS + 1):
        size, nested = wiring.sizes[gene], wiring.nested[gene]
        for j in range(size):
            regulators[j] = wiring.regulators[gene, j]
        for row in range(1 << size):
            table[row] = wiring.tables[gene, row]
        if attempt:
            size, nested = propose(
                states, pool, size, choices.widest[gene], choices.fixed[gene], odds, work, rng
            )
        excess = sign_odds(regulators, size, table, nested, work.leans, choices.forms[gene] < 2)
        if summed and (odds.pace < 1 or gene in regulators[:size]):
            outputs_of(states, gene, regulators, size, table, outputs)
            excess += forward(outputs, governed, work.belief, odds.pace, slip, work.filtered)
            for t in range(len(states)):
                expected = 0.5
                if governed[t]:
                    own = states[t - 1, gene]
                    expected = chance_of_one(outputs[t, own], own, governed[t], odds.pace, slip)
                excess -= math.log(expected * work.belief[t] + (1 - expected) * (1 - work.belief[t]))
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
    belief, outputs, filtered, pace = work.belief, work.outputs, work.filtered, odds.pace
    for visit in range(first, last):
        gene = visit % len(wiring.sizes)
        pool = choices.pools[choices.spans[gene, 0] : choices.spans[gene, 1]]
        column, governed = course.states[:, gene], course.governed[gene]
        _unlink(gene, wiring)
        regulator_odds(gene, pool, choices, odds.habits, wiring.degrees, work.chances, work.leans)
        for size in range(WIDEST + 1):
            share = odds.nested[size] if choices.forms[gene] else 1.0
            work.mixture[size, 0], work.mixture[size, 1] = share, (1 - share) * odds.per_table[size]
        # With the states summed out a rule moves freely; with them given, every proposal is exact.
        summed = rng.random() < odds.summing
        gather(gene, course, wiring, pace, outputs, belief)
        for t in range(len(column)):
            if summed:
                column[t] = column[t - 1] if belief[t] == 0.5 and t and governed[t] else belief[t] > 0.5
            filtered[t] = belief[t] if summed else column[t]
        _weigh(column, governed, filtered, pace, course.slips[gene], work.weights)
        _rewire(gene, pool, course, wiring, choices, odds, work, summed, rng)
        _link(gene, wiring)

        outputs_of(
            course.states, gene, wiring.regulators[gene], wiring.sizes[gene], wiring.tables[gene], outputs
        )
        level, other = course.levels[gene], int(rng.random() * len(odds.slips))
        gain = forward(outputs, governed, belief, pace, odds.slips[other], filtered) + odds.levels[other]
        gain -= forward(outputs, governed, belief, pace, odds.slips[level], filtered) + odds.levels[level]
        if gain > -rng.standard_exponential():
            level = other
            forward(outputs, governed, belief, pace, odds.slips[level], filtered)
        course.levels[gene], course.slips[gene] = level, odds.slips[level]
        backward(outputs, governed, filtered, pace, odds.slips[level], column, rng)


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
