"""An ensemble under `async` or `permissive` dynamics, in which each network takes one random walk."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from satgrn.ensemble import FOLLOWING, HELD, Ensemble, Fates, Trials, packed, unpacked
from satgrn.model import Ints, Network
from satgrn.runtime.bits import ALL, Words
from satgrn.runtime.run import Run

ROUND, ROUNDS = 40, 3
"""In steps. A walk that is not at rest after so many rounds is taken to be in its attractor in the last."""


class Interleavings(Ensemble):
    """A step visits as many random genes as there are. A network's experiments share its order.

    The walk is that of `dynamics.semantics`: under `permissive`, a gene lingers between values half the time.
    """

    def __init__(self, networks: Sequence[Network], worth: float, permissive: bool, seed: int) -> None:
        super().__init__(networks, worth)
        self._permissive, self._seed = permissive, seed

    def _run(self, trials: Trials, networks: slice) -> Iterator[Words]:
        state, free = self._starts(trials, networks), packed(trials < HELD)
        moving, rng = np.zeros_like(state), np.random.default_rng(self._seed)
        while True:
            yield state.copy()
            self._step(state, moving, free, self.choices[networks], rng)

    def fates(self, trials: Trials, run: Run, networks: slice = slice(None)) -> Fates:
        state, free, choices = self._starts(trials, networks), packed(trials < HELD), self.choices[networks]
        moving, rng = np.zeros_like(state), np.random.default_rng(self._seed)
        on, off, active = state.copy(), ~state, np.arange(len(choices))
        for step in range(ROUND * ROUNDS):
            run.check()
            run.report(FOLLOWING, step, ROUND * ROUNDS)
            own, lingering = state[:, active], moving[:, active]
            self._step(own, lingering, free, choices[active], rng)
            due = lingering | own ^ self._update(own, free, choices[active])(own)
            restless = np.bitwise_or.reduce(due, axis=2, keepdims=True) * (step >= ROUND * (ROUNDS - 1))
            state[:, active], moving[:, active] = own, lingering
            on[:, active], off[:, active] = own | on[:, active] & restless, ~own | off[:, active] & restless
            if not len(active := active[due.any(axis=(0, 2))]):
                break
        settled = np.ones((len(trials), len(choices)), bool)
        return Fates(unpacked(on, len(trials)), unpacked(off, len(trials)), settled)

    def _step(
        self, state: Words, moving: Words, free: Words, choices: Ints, rng: np.random.Generator
    ) -> None:
        """In place. A gene that is `moving` has the value that it is heading for."""
        every = np.arange(len(choices))
        for genes in rng.integers(choices.shape[1], size=choices.shape[::-1]):
            rules = self.packed.take(choices[every, genes])
            inputs = [(state[:, every, sources], moving[:, every, sources]) for sources in rules.regulators]
            own, between = state[:, every, genes], moving[:, every, genes]
            lingers = (rng.random(len(every)) < 0.5 * self._permissive) * ALL
            turns = _somewhere(rules.tables[:, None] ^ own, inputs)
            for gene, diagram in self.apart.items():
                at = np.flatnonzero(genes == gene)
                turns[:, at] = diagram.fold(own[:, at], ~own[:, at], partial(_either, state, moving, at))
            turns &= free[:, genes] & (lingers | ~between)
            state[:, every, genes], moving[:, every, genes] = own ^ turns, turns & lingers


def _either(state: Words, moving: Words, networks: Ints, source: int, low: Words, high: Words) -> Words:
    return _somewhere(np.array([low, high]), [(state[:, networks, source], moving[:, networks, source])])


def _somewhere(rows: Words, inputs: Sequence[tuple[Words, Words]]) -> Words:
    """Whether a table has a 1 in some row that the inputs can be read as. Each is a value and its moving."""
    for value, moving in inputs:
        low, high = np.split(rows, 2)
        rows = np.asarray(low & (~value | moving) | high & (value | moving), dtype=np.uint64)
    return np.asarray(rows[0])
