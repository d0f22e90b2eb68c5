"""An ensemble whose genes switch one at a time. Each network takes one random walk, as one cell would."""

from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from itertools import count
from typing import NamedTuple

import numpy as np

from satgrn.ensemble import FOLLOWING, LANES, Ends, Ensemble, Trials
from satgrn.model import Floats, Ints, Network
from satgrn.runtime.bits import Words
from satgrn.runtime.run import Run

UPDATES_A_TICK = 0.25
"""A step is cut into ticks, in each of which a usual gene is visited about so often."""
MOST_TICKS = 12
"""A gene that is quicker still has caught up within a step anyway."""
FASTEST = 12.0
"""The most visits to a gene in a step."""
RELATIVE_RATES = (0.25, 2.0)
"""Only the order of the updates decides where a walk ends. So that all get there, rates differ no more."""
SWEEPS = 120
"""A walk that has not come to rest after so many visits a gene is taken to be in its attractor."""
WATCHED = 40
"""So many of the last sweeps show which genes move there."""
LINGERING = 0.5
"""Under `permissive`, a gene that turns is so often left between its values, as in `dynamics.semantics`."""
WORDS_AT_ONCE = 1 << 16
"""Between so many words' walks, a run can be stopped."""


class Walkers(NamedTuple):
    """By network: its `rules`, each gene's `odds` of a visit, the number of `visits`, and a random stream."""

    rules: Ints
    odds: Floats
    visits: Ints
    streams: Words


class Lanes(NamedTuple):
    """Word x network x gene. A gene that is `moving` has the value that it is heading for.

    In the attractor, some genes take `both` values.
    """

    state: Words
    moving: Words
    free: Words
    both: Words


class Walks(Ensemble):
    """`rates` is network x gene, in visits a step. Without it, a step has as many visits as there are genes.

    A network's experiments share the order of its visits, so that they differ only by what was done.
    """

    slowness = 1.0
    """A random walk is given up after a fixed number of rounds."""

    def __init__(
        self,
        networks: Sequence[Network],
        worth: float,
        seed: int,
        rates: Floats | None = None,
        permissive: bool = False,
    ) -> None:
        super().__init__(networks, worth)
        self._seed = seed
        self._rates = rates
        self._lingering = LINGERING if permissive else 0.0
        if rates is not None:
            self.ticks = int(np.clip(np.ceil(np.median(rates) / UPDATES_A_TICK), 1, MOST_TICKS))

    def ends(self, trials: Trials, run: Run, networks: slice = slice(None)) -> Ends:
        numbers = np.arange(len(self))[networks]
        odds = self._relative_rates
        visits = np.full(len(self), SWEEPS * len(self.genes))
        walkers = Walkers(self.choices, odds / odds.max(axis=1, keepdims=True), visits, self._streams(0))
        words = -(-len(trials) // LANES) * len(numbers) * len(self.genes)
        batches = np.array_split(numbers, min(len(numbers), 1 + words // WORDS_AT_ONCE))
        found = []
        for done, lanes in enumerate(run.map(partial(self._ended, trials, walkers, run), batches)):
            run.report(FOLLOWING, done + 1, len(batches))
            found.append((lanes.state | lanes.both, ~lanes.state | lanes.both))
        on, off = (np.concatenate(each, axis=1) for each in zip(*found, strict=True))
        return Ends(on, off, np.zeros(on.shape[:2], np.uint64))

    def _ended(self, trials: Trials, walkers: Walkers, run: Run, numbers: Ints) -> Lanes:
        from satgrn.dynamics.walk_kernel import walk

        run.check()
        lanes = self._lanes(trials, slice(numbers[0], numbers[-1] + 1))
        own = Walkers._make(each[numbers] for each in walkers)
        walk(self._forest, own, self._lingering, (SWEEPS - WATCHED) * len(self.genes), lanes)
        return lanes

    def _run(self, trials: Trials, networks: slice) -> Iterator[Words]:
        from satgrn.dynamics.walk_kernel import walk

        lanes = self._lanes(trials, networks)
        rates = np.ones(self.choices.shape) if self._rates is None else np.minimum(self._rates, FASTEST)
        odds = rates / rates.max(axis=1, keepdims=True)
        rng = np.random.default_rng(self._seed)
        for tick in count(1):
            yield lanes.state.copy()
            expected = rates.sum(axis=1) / self.ticks
            visits = expected.astype(np.int64) if self._rates is None else rng.poisson(expected)
            walkers = Walkers._make(
                each[networks] for each in (self.choices, odds, visits, self._streams(tick))
            )
            walk(self._forest, walkers, self._lingering, int(visits.max()), lanes)

    def _lanes(self, trials: Trials, networks: slice) -> Lanes:
        state, free = self._starts(trials, networks)
        return Lanes(state, np.zeros_like(state), free, np.zeros_like(state))

    def _streams(self, number: int) -> Words:
        return np.random.default_rng([self._seed, number]).integers(1 << 63, size=len(self), dtype=np.uint64)

    @cached_property
    def _relative_rates(self) -> Floats:
        if self._rates is None:
            return np.ones(self.choices.shape)
        return np.asarray((self._rates / np.median(self._rates, axis=1, keepdims=True)).clip(*RELATIVE_RATES))
