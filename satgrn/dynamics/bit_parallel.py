"""Many trajectories of one network at once: a gene is an integer with one bit, or lane, for each."""

from collections.abc import Callable, Sequence
from functools import lru_cache, reduce
from operator import and_, itemgetter, or_, xor

import numpy as np

from satgrn.model import AnyRule, Formula, Ints, Network, Rule, States
from satgrn.runtime.bits import pack, unpack
from satgrn.runtime.run import Run

TOO_LONG = "Some trajectories are too long to follow"
NARROW = 6
Gate = Callable[[Sequence[int]], int]


class BitParallel:
    def __init__(self, network: Network, run: Run) -> None:
        self._gates = list(map(_rule_gate, network.rules))
        self._run = run

    def settle(self, starts: States, longest: int) -> tuple[States, Ints]:
        """A state of the attractor that each start reaches, and its length, by Brent's method.

        The length is 0 where the attractor, or the way to it, has more than about `longest` states.
        """
        state, everyone = _packed(starts), (1 << len(starts)) - 1
        lengths = np.zeros(len(starts), dtype=np.int64)
        waiting, stride = everyone, 8
        while waiting and stride <= longest:
            anchor = state
            for length in range(1, stride + 1):
                state = [gate(state) for gate in self._gates]
                if back := waiting & ~reduce(or_, map(xor, state, anchor)):
                    lengths[_unpacked([back], len(starts))[:, 0] == 1] = length
                    waiting ^= back
                if not waiting:
                    break
                self._run.check()
            stride *= 2
        return _unpacked(state, len(starts)), lengths

    def ends(self, varied: Sequence[int], others: States, steps: int) -> tuple[list[int], int]:
        """From every setting of the `varied` genes: the lanes after some steps, and those that move on."""
        state, lanes = [-int(value) for value in others], 1
        for done, gene in enumerate(varied):
            for earlier in varied[:done]:
                state[earlier] |= state[earlier] << lanes
            state[gene], lanes = (1 << lanes) - 1, 2 * lanes
        everyone = moving = (1 << lanes) - 1
        while moving and (steps := steps - 1):
            self._run.check()
            before, state = state, [gate(state) for gate in self._gates]
            moving = moving if steps % 4 else reduce(or_, map(xor, state, before)) & everyone
        return [each & everyone for each in state], moving

    def follow(self, starts: States, length: int) -> States:
        """The first `length` states from each start, as start x time x gene."""
        state = _packed(starts)
        states = [starts]
        for _ in range(length - 1):
            self._run.check()
            state = [gate(state) for gate in self._gates]
            states.append(_unpacked(state, len(starts)))
        return np.stack(states, axis=1)


@lru_cache(maxsize=1 << 14)
def _rule_gate(rule: AnyRule) -> Gate:
    """A table's formula is shallow, and as one expression it takes a fifth of the time. It holds no name."""
    if isinstance(rule, Rule) and 0 < len(rule.regulators) <= NARROW:
        gate: Gate = eval(f"lambda s: {rule.formula.text('s[{}]'.format).replace('!', '~')}")
        return gate
    return _gate(rule.formula)


def _gate(formula: Formula) -> Gate:
    if formula.op == "gene":
        return itemgetter(formula.gene)
    parts = [_gate(operand) for operand in formula.operands]
    if formula.op == "not":
        return lambda state: ~parts[0](state)
    join, empty = (and_, -1) if formula.op == "and" else (or_, 0)
    return lambda state: reduce(join, [part(state) for part in parts], empty)


def _packed(states: States) -> list[int]:
    return [int.from_bytes(row.tobytes(), "little") for row in pack(states.T)]


def _unpacked(genes: Sequence[int], count: int) -> States:
    everyone, size = (1 << count) - 1, -(-count // 64) * 8
    raw = b"".join((gene & everyone).to_bytes(size, "little") for gene in genes)
    return unpack(np.frombuffer(raw, np.uint64).reshape(len(genes), -1), count).T.view(np.int8)
