"""Random walks of many networks, each under 64 experiments a word. One gene is visited at a time."""

from typing import Any

import numpy as np

from satgrn.dynamics.blocks import BLOCK, can_turn, new_blocks, read_blocks, room_for, write_blocks
from satgrn.runtime.jit import compiled, inlined
from satgrn.runtime.simd import any_bit, load, store
from satgrn.runtime.splitmix import below, uniform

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

    Where a lane does not come to rest, `both` has the genes that turn after the `unwatched` visits.
    """
    genes = walkers.rules.shape[1]
    firsts = np.empty(genes + 1, np.int64)
    room = room_for(forest)
    state = new_blocks(genes)
    moving = new_blocks(genes)
    free = new_blocks(genes)
    turned = new_blocks(genes)
    none = load(state, 0)
    visits = np.empty(walkers.visits.max() + VISITS_AT_ONCE, np.int64)
    due = np.empty(genes, np.bool_)
    for network in range(len(walkers.rules)):
        rules = walkers.rules[network]
        targets = _targets(forest, rules, firsts)
        stream = walkers.streams[network : network + 1]
        drawn = 0
        for word in range(0, len(lanes.state), BLOCK):
            read_blocks(lanes.state, word, network, state)
            read_blocks(lanes.moving, word, network, moving)
            read_blocks(lanes.free, word, network, free)
            turned[:] = 0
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
                lingers = ~none if visits[visit] & 1 else none
                turns = can_turn(forest, rules[gene], gene, state, moving, room)
                turns = turns & load(free, gene) & (lingers | ~load(moving, gene))
                if not any_bit(turns | load(moving, gene)):
                    due[gene] = False
                    waiting -= 1
                    if not waiting:
                        break
                    continue
                store(state, gene, load(state, gene) ^ turns)
                store(moving, gene, turns & lingers)
                if visit >= unwatched:
                    store(turned, gene, load(turned, gene) | turns)
                for at in range(firsts[gene], firsts[gene + 1]):
                    waiting += not due[targets[at]]
                    due[targets[at]] = True
            restless = none
            for gene in range(genes if waiting else 0):
                turns = can_turn(forest, rules[gene], gene, state, moving, room)
                restless = restless | turns & load(free, gene) | load(moving, gene)
            for gene in range(genes):
                store(turned, gene, load(turned, gene) & restless)
            write_blocks(state, word, network, lanes.state)
            write_blocks(moving, word, network, lanes.moving)
            write_blocks(turned, word, network, lanes.both)
