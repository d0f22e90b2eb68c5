"""One round of Brent's method for many synchronous networks, each under 64 experiments a word."""

from typing import Any

from satgrn.dynamics.blocks import BLOCK, can_turn, new_blocks, read_blocks, room_for, write_blocks
from satgrn.runtime.jit import compiled
from satgrn.runtime.simd import any_bit, load, store


@compiled
def follow(forest: Any, rules: Any, stride: int, free: Any, states: Any, both: Any, unsettled: Any) -> None:
    """Move the `states` on, for `stride` steps or until all lanes of a block have come back.

    Fill in the genes that take `both` values on the way, and the lanes that are `unsettled`.
    The arrays are word x network x gene, and the last has one gene.
    """
    genes = rules.shape[1]
    room = room_for(forest)
    anchor = new_blocks(genes)
    state = new_blocks(genes)
    after = new_blocks(genes)
    movable = new_blocks(genes)
    turned = new_blocks(genes)
    still = new_blocks(genes)
    none = load(still, 0)
    for network in range(len(rules)):
        for word in range(0, len(states), BLOCK):
            read_blocks(states, word, network, anchor)
            read_blocks(states, word, network, state)
            read_blocks(free, word, network, movable)
            turned[:] = 0
            moving = ~none
            for _ in range(stride):
                away = none
                for gene in range(genes):
                    turns = can_turn(forest, rules[network, gene], gene, state, still, room)
                    turns = turns & load(movable, gene)
                    store(after, gene, load(state, gene) ^ turns)
                    store(turned, gene, load(turned, gene) | turns)
                    away = away | load(after, gene) ^ load(anchor, gene)
                state, after = after, state
                moving = moving & away
                if not any_bit(moving):
                    break
            store(after, 0, moving)
            write_blocks(state, word, network, states)
            write_blocks(turned, word, network, both)
            write_blocks(after, word, network, unsettled)
