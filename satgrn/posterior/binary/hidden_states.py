"""One gene's true states, given those of all the others: a two-state Markov chain.

A gene's `response[governed, output, own]` is its chance of being on next, by how the value is
governed, its rule's output and its own present value.
"""

import math
from typing import Any

from satgrn.posterior.binary.table_sums import WIDEST
from satgrn.runtime.jit import vectorised

TINY = 1e-200


@vectorised
def outputs_of(states: Any, gene: int, regulators: Any, size: int, table: Any, outputs: Any) -> None:
    """Fill `outputs[t, value]` with a rule's output into time t, had `gene` had this value just before."""
    bit = 0
    for j in range(size):
        bit |= (regulators[j] == gene) << j
    for t in range(1, len(states)):
        row = 0
        for j in range(size):
            row |= states[t - 1, regulators[j]] << j
        outputs[t, 0], outputs[t, 1] = table[row & ~bit], table[row | bit]


@vectorised
def given_outputs(states: Any, gene: int, nodes: Any, root: int, outputs: Any) -> None:
    """The same for a rule that is a diagram."""
    for t in range(1, len(states)):
        node = root
        while node > 1 and nodes[node, 0] != gene:
            node = nodes[node, 1 + states[t - 1, nodes[node, 0]]]
        for value in range(2):
            end = nodes[node, 1 + value]
            while end > 1:
                end = nodes[end, 1 + states[t - 1, nodes[end, 0]]]
            outputs[t, value] = end


@vectorised
def gather(
    gene: int, hidden: Any, rules: Any, choices: Any, given: Any, responses: Any, outputs: Any, belief: Any
) -> None:
    """Fill `belief[t]` with the chance of a 1, from the gene's readings and its targets' next states."""
    states, governed, readings = hidden.states, hidden.governed, hidden.readings
    for t in range(len(states)):
        belief[t] = readings[gene, t]
    target, link, reader = gene, rules.first_link[gene], choices.first_reader[gene]
    while link >= 0 or reader < choices.first_reader[gene + 1]:
        if link >= 0:
            target, link = link // WIDEST, rules.next_link[link]
            outputs_of(
                states, gene, rules.regulators[target], rules.sizes[target], rules.tables[target], outputs
            )
        elif given is not None:
            target, reader = choices.readers[reader], reader + 1
            given_outputs(states, gene, given.nodes, given.roots[rules.chosen[target]], outputs)
        if target == gene:
            continue
        response = responses[hidden.levels[target]]
        for t in range(1, len(states)):
            if governed[target, t] and outputs[t, 0] != outputs[t, 1] and 0 < belief[t - 1] < 1:
                off = response[governed[target, t], outputs[t, 0], states[t - 1, target]]
                on = response[governed[target, t], outputs[t, 1], states[t - 1, target]]
                if not states[t, target]:
                    off, on = 1 - off, 1 - on
                on *= belief[t - 1]
                belief[t - 1] = min(max(on / (on + off * (1 - belief[t - 1])), 1e-12), 1 - 1e-12)


@vectorised
def forward(outputs: Any, governed: Any, belief: Any, response: Any, filtered: Any) -> float:
    """A rule's log-likelihood with the gene's states summed out. Fills `filtered` for `backward`."""
    logged, product, last = 0.0, 1.0, 0.5
    for t in range(len(belief)):
        off, on = response[governed[t], outputs[t, 0], 0], response[governed[t], outputs[t, 1], 1]
        expected = off if off == on else off + last * (on - off)
        total = expected * belief[t] + (1 - expected) * (1 - belief[t])
        filtered[t] = last = expected * belief[t] / total
        product *= total
        if product < TINY:
            logged, product = logged + math.log(product), 1.0
    return logged + math.log(product)


@vectorised
def backward(outputs: Any, governed: Any, filtered: Any, response: Any, column: Any, rng: Any) -> None:
    """Draw the gene's states into `column`."""
    for t in range(len(column) - 1, -1, -1):
        off, on = 1 - filtered[t], filtered[t]
        if t + 1 < len(column):
            from_off = response[governed[t + 1], outputs[t + 1, 0], 0]
            from_on = response[governed[t + 1], outputs[t + 1, 1], 1]
            off *= from_off if column[t + 1] else 1 - from_off
            on *= from_on if column[t + 1] else 1 - from_on
        column[t] = rng.random() * (off + on) < on
