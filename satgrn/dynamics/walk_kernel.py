"""Random walks of many networks, each under 64 experiments a word. One gene is visited at a time."""

from typing import Any

import numpy as np

from satgrn.runtime.jit import compiled, inlined
from satgrn.runtime.splitmix import below, uniform

ALL = np.uint64(0xFFFFFFFFFFFFFFFF)
NONE = np.uint64(0)
VISITS_AT_ONCE = 1024
"""Most walks soon come to rest, so their visits are drawn only as far as they are needed."""


@compiled
def _targets(forest: Any, rules: Any, firsts: Any) -> Any:
    """List the genes that read each gene. Those of gene g lie from `firsts[g]` to `firsts[g + 1]`."""
    firsts[:] = 0
    for rule in rules:
        for node in range(forest.lowest[rule], forest.roots[rule] + 1):
            firsts[forest.nodes[node, 0]] += 1
    for gene in range(1, len(firsts)):
        firsts[gene] += firsts[gene - 1]
    targets = np.empty(firsts[-1], np.int64)
    for gene in range(len(rules)):
        for node in range(forest.lowest[rules[gene]], forest.roots[rules[gene]] + 1):
            firsts[forest.nodes[node, 0]] -= 1
            targets[firsts[forest.nodes[node, 0]]] = gene
    return targets


@inlined
def _can_turn(forest: Any, rule: int, own: Any, state: Any, moving: Any, room: Any) -> Any:
    """Return the lanes in which the rule can give the other value. A `moving` gene may be read either way."""
    lowest = forest.lowest[rule]
    room[0] = own
    room[1] = ~own
    for node in range(lowest, forest.roots[rule] + 1):
        source = forest.nodes[node, 0]
        low = room[_place(forest.nodes[node, 1], lowest)]
        high = room[_place(forest.nodes[node, 2], lowest)]
        room[node - lowest + 2] = low & (~state[source] | moving[source]) | high & (
            state[source] | moving[source]
        )
    return room[_place(forest.roots[rule], lowest)]


@inlined
def _place(node: int, lowest: int) -> int:
    return node if node < 2 else node - lowest + 2


@inlined
def _draw_visits(odds: Any, lingering: float, stream: Any, visits: Any) -> None:
    """A visit is twice its gene, plus 1 if a gene that turns then lingers between its values."""
    for at in range(len(visits)):
        gene = below(stream, len(odds))
        while odds[gene] < 1 and uniform(stream) > odds[gene]:
            gene = below(stream, len(odds))
        visits[at] = 2 * gene + (lingering > 0 and uniform(stream) < lingering)


@compiled
def walk(forest: Any, walkers: Any, lingering: float, unwatched: int, lanes: Any) -> None:
    """Move the `lanes` on, in place. All words of one network take the same visits.

    Where a lane does not come to rest, `on` and `off` gather its values after the `unwatched` visits.
    """
    genes = walkers.rules.shape[1]
    firsts = np.empty(genes + 1, np.int64)
    room = np.empty((forest.roots - forest.lowest).max() + 4, np.uint64)
    visits = np.empty(walkers.visits.max() + VISITS_AT_ONCE, np.int64)
    due = np.empty(genes, np.bool_)
    for network in range(len(walkers.rules)):
        rules = walkers.rules[network]
        targets = _targets(forest, rules, firsts)
        stream = walkers.streams[network : network + 1]
        drawn = 0
        for word in range(len(lanes.state)):
            state = lanes.state[word, network]
            moving = lanes.moving[word, network]
            free = lanes.free[word, network]
            on = lanes.on[word, network]
            off = lanes.off[word, network]
            due[:] = True
            waiting = genes
            for visit in range(walkers.visits[network]):
                if visit == drawn:
                    _draw_visits(
                        walkers.odds[network], lingering, stream, visits[drawn : drawn + VISITS_AT_ONCE]
                    )
                    drawn += VISITS_AT_ONCE
                gene = visits[visit] >> 1
                if not due[gene]:
                    continue
                lingers = ALL if visits[visit] & 1 else NONE
                turns = _can_turn(forest, rules[gene], state[gene], state, moving, room)
                turns &= free[gene] & (lingers | ~moving[gene])
                if not turns | moving[gene]:
                    due[gene] = False
                    waiting -= 1
                    if not waiting:
                        break
                    continue
                state[gene] ^= turns
                moving[gene] = turns & lingers
                if visit >= unwatched:
                    on[gene] |= turns
                for at in range(firsts[gene], firsts[gene + 1]):
                    waiting += not due[targets[at]]
                    due[targets[at]] = True
            restless = NONE
            for gene in range(genes if waiting else 0):
                turns = _can_turn(forest, rules[gene], state[gene], state, moving, room)
                restless |= turns & free[gene] | moving[gene]
            for gene in range(genes):
                both = on[gene] & restless
                on[gene] = state[gene] | both
                off[gene] = ~state[gene] | both
