"""An ensemble whose genes switch one by one, each at its own rate. A network stands for one cell."""

from collections.abc import Iterator, Sequence

import numpy as np

from satgrn.ensemble import (
    FOLLOWING,
    HELD,
    WORDS_AT_ONCE,
    Ensemble,
    Fates,
    Trials,
    packed,
    unpacked,
)
from satgrn.model import Floats, Network
from satgrn.runtime.bits import ALL, Words
from satgrn.runtime.run import Run

CHANCE_A_TICK, MOST_TICKS = 0.25, 12
"""A usual gene's chance of being updated in a tick, and the most ticks in a step."""
ROUND, ROUNDS = 100, 4
"""In ticks. A walk that is not at rest after so many rounds is taken to be in its attractor in the last."""


class RandomWalks(Ensemble):
    """`rates` is network x gene, in updates a step. A network's experiments share its update order."""

    def __init__(self, networks: Sequence[Network], worth: float, rates: Floats, seed: int) -> None:
        super().__init__(networks, worth)
        self.ticks = int(np.clip(np.ceil(np.median(rates) / CHANCE_A_TICK), 1, MOST_TICKS))
        self._rates, self._seed = rates, seed

    def _run(self, trials: Trials, networks: slice) -> Iterator[Words]:
        choices, rng = self.choices[networks], np.random.default_rng(self._seed)
        state, chances = self._starts(trials, networks), -np.expm1(-self._rates[networks] / self.ticks)
        update = self._update(state, packed(trials < HELD), choices)
        while True:
            yield state
            state = state ^ (state ^ update(state)) & (rng.random(chances.shape) < chances) * ALL

    def fates(self, trials: Trials, run: Run, networks: slice = slice(None)) -> Fates:
        """Only the order of the updates matters here, so the rates are scaled to suit the ticks."""
        choices, rates, free = self.choices[networks], self._rates[networks], packed(trials < HELD)
        chances = (CHANCE_A_TICK * rates / np.median(rates, axis=1, keepdims=True)).clip(0.06, 0.5)
        state, rng = self._starts(trials, networks), np.random.default_rng(self._seed)
        on, off, active, batch = state.copy(), ~state, np.arange(len(choices)), 1 + WORDS_AT_ONCE // free.size
        for done in range(ROUNDS):
            run.report(FOLLOWING, done, ROUNDS)
            moving = np.zeros(len(choices), dtype=bool)
            for some in np.split(active, range(batch, len(active), batch)) if len(active) else ():
                run.check()
                own, chance = state[:, some], chances[some]
                update, ever, always = self._update(own, free, choices[some]), own.copy(), own.copy()
                for _ in range(ROUND):
                    if not (due := own ^ update(own)).any():
                        break
                    own = own ^ due & (rng.random(chance.shape) < chance) * ALL
                    ever, always = ever | own, always & own
                restless = np.bitwise_or.reduce(own ^ update(own), axis=2, keepdims=True)
                state[:, some], moving[some] = own, restless.any(axis=(0, 2))
                on[:, some], off[:, some] = own | ever & restless, ~own | ~always & restless
            active = np.flatnonzero(moving)
        return Fates(
            unpacked(on, len(trials)), unpacked(off, len(trials)), np.ones((len(trials), len(choices)), bool)
        )
