"""One gene's true states, given those of all the others: a two-state Markov chain.

`response[governed, output, own]` is the gene's own part of `Readings.responses`.
"""

import math
from typing import Any

import numpy as np

from satgrn.likelihood.binary.outputs import bit, list_targets, outputs_of
from satgrn.runtime.jit import inlined, vectorised
from satgrn.runtime.simd import lowest_bit
from satgrn.runtime.splitmix import uniform

TINY = 1e-100
"""A product of chances is scaled up from here, long before it could become 0."""


@inlined
def chance_of(value: int, on: float) -> float:
    return on if value else 1 - on


@vectorised
def gather(gene: int, readings: Any, position: Any, choices: Any, work: Any) -> None:
    """Fill `work.belief[row, value]` from the gene's readings and its targets' next states."""
    states = position.states
    belief = work.belief
    outputs = work.outputs
    for row in range(len(states)):
        belief[row, 0] = 1 - readings.leaning[gene, row]
        belief[row, 1] = readings.leaning[gene, row]
    for at in range(list_targets(gene, choices, work)):
        target = work.targets[at]
        if target == gene:
            continue
        rule = position.rules[target]
        outputs_of(
            rule, work.drive, gene, position.words, readings.slots, choices.given, work.folded, outputs
        )
        for word in range(outputs.shape[1]):
            deciding = outputs[0, word] ^ outputs[1, word]
            while deciding:
                row = 64 * word + lowest_bit(deciding)
                deciding &= deciding - 1
                if row + 1 >= len(states):
                    break
                governed = readings.governed[target, row + 1]
                scale = 1 / TINY if belief[row, 0] + belief[row, 1] < TINY else 1.0
                for value in range(2):
                    output = outputs[value, word] >> (row & 63) & 1
                    on = readings.responses[rule.variant, governed, output, states[row, target]]
                    belief[row, value] *= scale * chance_of(states[row + 1, target], on)
    for row in range(len(states)):
        scale = 1 / (belief[row, 0] + belief[row, 1])
        belief[row, 0] *= scale
        belief[row, 1] *= scale


@vectorised
def forward(outputs: Any, governed: Any, belief: Any, response: Any, paths: Any) -> float:
    """A rule's log-likelihood with the gene's states summed out. Fills `paths` for `backward`."""
    if_off = outputs[0]
    if_on = outputs[1]
    logged = 0.0
    off = belief[0, 0] / 2
    on = belief[0, 1] / 2
    for row in range(len(belief) - 1):
        paths[row, 0] = off
        paths[row, 1] = on
        kind = np.uint64(governed[row + 1])
        rises = response[kind, np.uint64(bit(if_off, row)), 0]
        stays = response[kind, np.uint64(bit(if_on, row)), 1]
        next_on = (off * rises + on * stays) * belief[row + 1, 1]
        off = (off * (1 - rises) + on * (1 - stays)) * belief[row + 1, 0]
        on = next_on
        if off + on < TINY:
            logged += math.log(TINY)
            off /= TINY
            on /= TINY
    paths[-1, 0] = off
    paths[-1, 1] = on
    return logged + math.log(off + on)


@vectorised
def forgetful(outputs: Any, governed: Any, belief: Any, response: Any) -> float:
    """The same as `forward`, several times as fast, for a gene whose own state has no say in its next."""
    logged = 0.0
    product = 0.5
    for word in range(len(outputs)):
        bits = outputs[word]
        for row in range(np.uint64(64 * word + 1), np.uint64(min(64 * word + 65, len(belief)))):
            on = response[np.uint64(governed[row]), np.uint64(bits & 1), 0]
            product *= on * belief[row, 1] + (1 - on) * belief[row, 0]
            bits >>= 1
            if product < TINY:
                logged += math.log(TINY)
                product /= TINY
    return logged + math.log(product)


@vectorised
def evidence(outputs: Any, gene: int, level: int, readings: Any, work: Any) -> float:
    """The log-likelihood of a rule with these outputs, after `gather`, with the gene's states summed out."""
    remembers = readings.slow
    for word in range(outputs.shape[1]):
        remembers |= outputs[0, word] != outputs[1, word]
    if remembers:
        return forward(outputs, readings.governed[gene], work.belief, readings.responses[level], work.paths)
    return forgetful(outputs[0], readings.governed[gene], work.belief, readings.responses[level])


@vectorised
def backward(outputs: Any, governed: Any, paths: Any, response: Any, column: Any, stream: Any) -> None:
    """Draw the gene's states into `column`."""
    for row in range(len(column) - 1, -1, -1):
        off = paths[row, 0]
        on = paths[row, 1]
        if row + 1 < len(column):
            off *= chance_of(column[row + 1], response[governed[row + 1], bit(outputs[0], row), 0])
            on *= chance_of(column[row + 1], response[governed[row + 1], bit(outputs[1], row), 1])
        column[row] = uniform(stream) * (off + on) < on


@vectorised
def draw_states(gene: int, readings: Any, position: Any, choices: Any, work: Any, stream: Any) -> None:
    """Draw the gene's states afresh, after `gather`. Until then, moves may use its column for a guess."""
    rule = position.rules[gene]
    response = readings.responses[rule.variant]
    governed = readings.governed[gene]
    drive = position.drives[gene]
    outputs_of(rule, drive, gene, position.words, readings.slots, choices.given, work.folded, work.outputs)
    forward(work.outputs, governed, work.belief, response, work.paths)
    backward(work.outputs, governed, work.paths, response, position.states[:, gene], stream)
    for word in range(position.words.shape[1]):
        bits = 0
        for row in range(64 * word, min(64 * word + 64, len(position.states))):
            bits |= position.states[row, gene] << (row & 63)
        position.words[gene, word] = bits
