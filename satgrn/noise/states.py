"""One gene's true states, given those of all the others: a two-state Markov chain.

A gene takes its rule's value with probability `pace`, or else keeps its own. It then slips to the
other value with a probability of its own.
"""

import math
from typing import Any

from satgrn.candidates.jit import compiled
from satgrn.noise.tables import WIDEST
from satgrn.noise.timeline import PINNED

PIN_SLIP = 1e-12
TINY = 1e-200


@compiled
def chance_of_one(output: int, own: int, governed: int, pace: float, slip: float) -> float:
    if governed == PINNED:
        return 1 - PIN_SLIP if output else PIN_SLIP
    return slip + (1 - 2 * slip) * (pace * output + (1 - pace) * own)


@compiled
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


@compiled
def gather(gene: int, course: Any, wiring: Any, pace: float, outputs: Any, belief: Any) -> None:
    """Fill `belief[t]` with the chance of a 1, from the gene's readings and its targets' next states."""
    states, governed = course.states, course.governed
    for t in range(len(states)):
        belief[t] = course.readings[gene, t]
    link = wiring.first_link[gene]
    while link >= 0:
        target, link = link // WIDEST, wiring.next_link[link]
        if target == gene:
            continue
        outputs_of(
            states, gene, wiring.regulators[target], wiring.sizes[target], wiring.tables[target], outputs
        )
        slip = course.slips[target]
        for t in range(1, len(states)):
            if governed[target, t] and outputs[t, 0] != outputs[t, 1] and 0 < belief[t - 1] < 1:
                off = chance_of_one(outputs[t, 0], states[t - 1, target], governed[target, t], pace, slip)
                on = chance_of_one(outputs[t, 1], states[t - 1, target], governed[target, t], pace, slip)
                if not states[t, target]:
                    off, on = 1 - off, 1 - on
                on *= belief[t - 1]
                belief[t - 1] = min(max(on / (on + off * (1 - belief[t - 1])), 1e-12), 1 - 1e-12)


@compiled
def forward(outputs: Any, governed: Any, belief: Any, pace: float, slip: float, filtered: Any) -> float:
    """A rule's log-likelihood with the gene's states summed out. Fills `filtered` for `backward`."""
    logged, product, last = 0.0, 1.0, 0.5
    for t in range(len(belief)):
        expected = 0.5
        if governed[t]:
            expected = (1 - last) * chance_of_one(outputs[t, 0], 0, governed[t], pace, slip)
            expected += last * chance_of_one(outputs[t, 1], 1, governed[t], pace, slip)
        total = expected * belief[t] + (1 - expected) * (1 - belief[t])
        filtered[t] = last = expected * belief[t] / total
        product *= total
        if product < TINY:
            logged, product = logged + math.log(product), 1.0
    return logged + math.log(product)


@compiled
def backward(
    outputs: Any, governed: Any, filtered: Any, pace: float, slip: float, column: Any, rng: Any
) -> None:
    """Draw the gene's states into `column`."""
    for t in range(len(column) - 1, -1, -1):
        off, on = 1 - filtered[t], filtered[t]
        if t + 1 < len(column) and governed[t + 1]:
            from_off = chance_of_one(outputs[t + 1, 0], 0, governed[t + 1], pace, slip)
            from_on = chance_of_one(outputs[t + 1, 1], 1, governed[t + 1], pace, slip)
            off *= from_off if column[t + 1] else 1 - from_off
            on *= from_on if column[t + 1] else 1 - from_on
        column[t] = rng.random() * (off + on) < on
