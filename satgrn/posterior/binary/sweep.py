"""One pass of the sampler: each gene in turn gets a new rule, process noise and true states."""

import math
from typing import Any

import numpy as np

from satgrn.candidates.default_prior import TABLES
from satgrn.posterior.binary.drive import draw_drive, drive_outputs, sum_drives
from satgrn.posterior.binary.hidden_states import backward, forward, gather, given_outputs, outputs_of
from satgrn.posterior.binary.proposal import DRIVEN, VOID, has, propose, sign_odds
from satgrn.posterior.binary.table_sums import WIDEST, slope
from satgrn.posterior.mcmc import REST, RULE
from satgrn.posterior.regulator_odds import regulator_odds
from satgrn.runtime.jit import vectorised

LINK, OUTPUTS = 4, 8
"""More stages of a visit: to enter a first rule among the targets, and to fill `hidden.outputs`."""
PROPOSALS, LEVEL_PROPOSALS = 4, 4
PAIR_EFFORT, MOST_FOR_PAIRS = 4.0, 80
"""Proposals that may add two regulators cost more in a larger pool, so they are rarer there."""
SUMMING = 0.85
PER_TABLE = np.array([1 / every for *_, every in TABLES] + [2.0**-64])


@vectorised
def _link(gene: int, rules: Any) -> None:
    """Enter the gene in its regulators' lists of targets."""
    for j in range(rules.sizes[gene]):
        source, way = rules.regulators[gene, j], slope(rules.tables[gene], rules.sizes[gene], j)
        rules.slopes[gene, j] = way
        rules.degrees[source, way] += source != gene
        rules.next_link[gene * WIDEST + j] = rules.first_link[source]
        rules.first_link[source] = gene * WIDEST + j


@vectorised
def _unlink(gene: int, rules: Any) -> None:
    for j in range(rules.sizes[gene]):
        source, own = rules.regulators[gene, j], gene * WIDEST + j
        rules.degrees[source, rules.slopes[gene, j]] -= source != gene
        before = rules.first_link[source]
        if before == own:
            rules.first_link[source] = rules.next_link[own]
            continue
        while rules.next_link[before] != own:
            before = rules.next_link[before]
        rules.next_link[before] = rules.next_link[own]


@vectorised
def _weigh(column: Any, governed: Any, belief: Any, response: Any, weights: Any) -> None:
    """The log-odds of each output, as if the gene's earlier states were those in `column`."""
    for t in range(1, len(column)):
        off, on = response[governed[t], 0, column[t - 1]], response[governed[t], 1, column[t - 1]]
        lean = 2 * belief[t] - 1
        weights[t] = math.log((1 - belief[t] + on * lean) / (1 - belief[t] + off * lean))


@vectorised
def _rewire(
    gene: int, hidden: Any, rules: Any, choices: Any, odds: Any, work: Any, summed: bool, rng: Any
) -> None:
    """Metropolis-Hastings steps: the proposals ignore that the gene's own earlier states are uncertain."""
    pool = choices.pools[choices.spans[gene, 0] : choices.spans[gene, 1]]
    _unlink(gene, rules)
    regulator_odds(gene, pool, choices, odds.hyper, rules.degrees, work.chances, work.leans)
    for size in range(WIDEST + 1):
        share = (odds.nested[size] if choices.forms[gene] else 1.0) if size else 1 - odds.driven
        work.mixture[size, 0], work.mixture[size, 1] = share, (1 - share) * PER_TABLE[size] * (size > 0)
    states, governed, response = hidden.states, hidden.governed[gene], odds.responses[hidden.levels[gene]]
    regulators, table, outputs, belief = work.regulators, work.table, work.outputs, work.belief
    current, widest, fixed = -np.inf, choices.widest[gene], choices.fixed[gene]
    rival = math.log(odds.driven + 1e-300) + sum_drives(work.weights, hidden.slots, odds.stay, work.by_slot)
    for attempt in range(PROPOSALS + 1):
        size, nested, driven = rules.sizes[gene], rules.nested[gene], rules.driven[gene]
        for j in range(size):
            regulators[j] = rules.regulators[gene, j]
        for row in range(1 << size):
            table[row] = rules.tables[gene, row]
        drive = work.drive if attempt else rules.drives[gene]
        if attempt:
            reach = 2 if len(pool) <= MOST_FOR_PAIRS and rng.random() * (len(pool) + 10) < PAIR_EFFORT else 1
            size, nested = propose(states, pool, size, widest, fixed, reach, rival, odds, work, rng)
            if size == VOID:
                continue
            driven, size = size == DRIVEN, max(size, 0)
            if driven:
                draw_drive(work.by_slot, odds.stay, drive, rng)
                table[0] = drive[-1]
        excess = sign_odds(regulators, size, table, nested, work.leans, choices.forms[gene] < 2)
        if summed and (odds.slow or has(regulators, size, gene)):
            outputs_of(states, gene, regulators, size, table, outputs)
            if driven:
                drive_outputs(drive, hidden.slots, outputs)
            excess += forward(outputs, governed, belief, response, work.filtered)
            for t in range(len(states)):
                expected = response[governed[t], outputs[t, states[t - 1, gene]], states[t - 1, gene]]
                excess -= math.log(expected * belief[t] + (1 - expected) * (1 - belief[t]))
        if excess > current - rng.standard_exponential() or not attempt:
            current, rules.sizes[gene], rules.nested[gene], rules.driven[gene] = excess, size, nested, driven
            for j in range(size):
                rules.regulators[gene, j] = regulators[j]
            for row in range(1 << size):
                rules.tables[gene, row] = table[row]
            for slot in range(len(drive) * driven):
                rules.drives[gene, slot] = drive[slot]
    _link(gene, rules)


@vectorised
def _own_outputs(gene: int, hidden: Any, rules: Any, given: Any, outputs: Any) -> None:
    if given is not None and rules.chosen[gene] >= 0:
        given_outputs(hidden.states, gene, given.nodes, given.roots[rules.chosen[gene]], outputs)
        return
    outputs_of(hidden.states, gene, rules.regulators[gene], rules.sizes[gene], rules.tables[gene], outputs)
    if rules.driven[gene]:
        drive_outputs(rules.drives[gene], hidden.slots, outputs)


@vectorised
def _draw_rule(gene: int, hidden: Any, rules: Any, choices: Any, odds: Any, work: Any, rng: Any) -> None:
    """It spoils the gene's states, which `_draw_states` draws afresh."""
    column, governed, belief = hidden.states[:, gene], hidden.governed[gene], work.belief
    # With the states summed out a rule moves freely; with them given, every proposal is exact.
    summed = rng.random() < (0.5 if odds.slow else SUMMING)
    for t in range(len(column)):
        if summed:
            column[t] = column[t - 1] if belief[t] == 0.5 and t and governed[t] else belief[t] > 0.5
        work.filtered[t] = belief[t] if summed else column[t]
    _weigh(column, governed, work.filtered, odds.responses[hidden.levels[gene]], work.weights)
    _rewire(gene, hidden, rules, choices, odds, work, summed, rng)


@vectorised
def _choose_rule(gene: int, hidden: Any, rules: Any, choices: Any, odds: Any, work: Any, rng: Any) -> None:
    """Gibbs over the given rules, with the gene's states summed out.

    Even process noise moves too, or a chance fit would hold on against "no rule fits".
    """
    given, level, best = choices.given, hidden.levels[gene], -np.inf
    step = int(math.sqrt(len(odds.levels))) + 1
    first, last = (level, level + 1) if level % step else (0, len(odds.levels))
    for rule in range(given.first[gene], given.first[gene + 1]):
        given_outputs(hidden.states, gene, given.nodes, given.roots[rule], work.outputs)
        for level in range(first, last, step):
            score = forward(
                work.outputs, hidden.governed[gene], work.belief, odds.responses[level], work.filtered
            )
            score += odds.levels[level] - choices.nats[rule] - math.log(rng.standard_exponential() + 1e-300)
            if score > best:
                best, rules.chosen[gene], hidden.levels[gene] = score, rule, level


@vectorised
def _draw_states(gene: int, hidden: Any, odds: Any, work: Any, rng: Any) -> None:
    """The gene's process noise with its states summed out, and then the states. `work` has its outputs."""
    belief, outputs, filtered, responses = work.belief, work.outputs, work.filtered, odds.responses
    governed, level = hidden.governed[gene], hidden.levels[gene]
    current = forward(outputs, governed, belief, responses[level], filtered) + odds.levels[level]
    for _ in range(LEVEL_PROPOSALS):
        other = int(rng.random() * len(responses))
        score = forward(outputs, governed, belief, responses[other], filtered) + odds.levels[other]
        if score > current - rng.standard_exponential():
            current, level = score, other
    hidden.levels[gene] = level
    forward(outputs, governed, belief, responses[level], filtered)
    backward(outputs, governed, filtered, responses[level], hidden.states[:, gene], rng)


@vectorised
def sweep(
    first: int,
    last: int,
    stages: int,
    hidden: Any,
    rules: Any,
    choices: Any,
    given: Any,
    odds: Any,
    work: Any,
    rng: Any,
) -> None:
    """Visit these genes, numbered modulo the network's size. If `given` is None, its code is not compiled."""
    for visit in range(first, last):
        gene = visit % len(rules.sizes)
        if stages & LINK:
            _link(gene, rules)
        if stages & (RULE | REST):
            gather(gene, hidden, rules, choices, given, odds.responses, work.outputs, work.belief)
        if stages & RULE and choices.open[gene]:
            _draw_rule(gene, hidden, rules, choices, odds, work, rng)
        elif given is not None and stages & RULE and given.first[gene + 1] - given.first[gene] > 1:
            _choose_rule(gene, hidden, rules, choices, odds, work, rng)
        if stages & (REST | OUTPUTS):
            _own_outputs(gene, hidden, rules, given, work.outputs)
        if stages & REST:
            _draw_states(gene, hidden, odds, work, rng)
        if stages & OUTPUTS:
            _write_outputs(gene, hidden, work.outputs)


@vectorised
def weighed_sweep(
    first: int, last: int, stages: int, hidden: Any, rules: Any, choices: Any, odds: Any, work: Any, rng: Any
) -> None:
    """The same where the states are known, and the `readings` are the log-odds of the rules' outputs.

    A rule reads its own gene's state from `governed`.
    """
    states, given = hidden.states, choices.given
    for gene in range(first, last):
        if stages & LINK:
            _link(gene, rules)
        _swap(states[:, gene], hidden.governed[gene])
        for t in range(len(states)):
            work.weights[t] = hidden.readings[gene, t]
        if stages & RULE and choices.open[gene]:
            _rewire(gene, hidden, rules, choices, odds, work, odds.slow, rng)
        best = -np.inf
        for rule in range(given.first[gene], given.first[gene + 1] if stages & RULE else 0):
            given_outputs(states, gene, given.nodes, given.roots[rule], work.outputs)
            score = -choices.nats[rule] - math.log(rng.standard_exponential() + 1e-300)
            for t in range(1, len(states)):
                score += work.weights[t] * work.outputs[t, states[t - 1, gene]]
            if score > best:
                best, rules.chosen[gene] = score, rule
        if stages & REST:
            _own_outputs(gene, hidden, rules, given, work.outputs)
            _write_outputs(gene, hidden, work.outputs)
        _swap(states[:, gene], hidden.governed[gene])


@vectorised
def _swap(one: Any, other: Any) -> None:
    for t in range(len(one)):
        one[t], other[t] = other[t], one[t]


@vectorised
def _write_outputs(gene: int, hidden: Any, outputs: Any) -> None:
    for t in range(1, len(hidden.states)):
        hidden.outputs[gene, t] = outputs[t, hidden.states[t - 1, gene]]
