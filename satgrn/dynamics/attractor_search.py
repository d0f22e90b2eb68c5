"""Every attractor of a network that is too large to tabulate.

Simulation finds most of them quickly, and SAT finds the rest or proves that there are none, after
Dubrova and Teslenko (2011): if every path of some length ends in a known attractor, all are known.
Inputs never change, so their settings are taken a block at a time, and the clauses that exclude
one block's attractors do not slow the next block.
"""

from collections.abc import Iterator
from itertools import product

import numpy as np

from satgrn.dynamics.basins import states_of
from satgrn.dynamics.bit_parallel import TOO_LONG, BitParallel
from satgrn.dynamics.unrolling import Unrolling
from satgrn.errors import StoppedError
from satgrn.model import Network, Rule, States
from satgrn.runtime.run import Run
from satgrn_encodings.cnf import Cnf, signed
from satgrn_encodings.sat import SatSolver

INPUTS_PER_BLOCK = 8
RANDOM_STARTS = 2048
LONGEST_GUESSED = 1 << 9
LONGEST = 1 << 18
STATES_AT_ONCE = 1 << 16
MOST_UNROLLED = 250_000
"""Genes x steps of the path."""


class AttractorSearch:
    """Iterating yields each attractor's states, and raises StoppedError if it cannot finish."""

    def __init__(self, network: Network, fixed_points: bool, run: Run) -> None:
        self._run, self._fixed_points = run, fixed_points
        self._simulator = BitParallel(network, run)
        self._random = np.random.default_rng(run.seed)
        self._genes = len(network.genes)
        inputs = [gene for gene, rule in enumerate(network.rules) if rule == Rule((gene,), "01")]
        self._outer, self._inner = inputs[:-INPUTS_PER_BLOCK], inputs[-INPUTS_PER_BLOCK:]
        self._settings = states_of(np.arange(1 << len(self._inner)), len(self._inner))

        self._cnf = Cnf()
        self._solver = SatSolver(self._cnf, run.check)
        self._path = Unrolling(network, self._cnf)
        self._end = Unrolling(network, self._cnf)
        self._depth = 0
        self._ends_path = self._deepen()
        self._known: set[bytes] = set()
        self._unblocked: list[States] = []

    def __iter__(self) -> Iterator[tuple[str, ...]]:
        for values in product((0, 1), repeat=len(self._outer)):
            starts = self._random.integers(0, 2, (RANDOM_STARTS, self._genes), dtype=np.int8)
            starts[:, self._outer] = values
            starts[:, self._inner] = np.resize(self._settings, (RANDOM_STARTS, len(self._inner)))
            self._known, self._unblocked = set(), []
            yield from self._reached(starts, LONGEST_GUESSED)
            block = self._cnf.new()
            for gene, value in zip(self._outer, values, strict=True):
                self._cnf.add(-block, signed(self._end.state(0)[gene], value))
            while (state := self._unknown(block, -self._end.differs(0, 1))) is not None:
                yield from self._around(state)
            while not self._fixed_points and (state := self._unknown(block, self._ends_path)) is not None:
                known = len(self._known)
                yield from self._reached(state[None], LONGEST)
                if len(self._known) > known:
                    yield from self._around(state)
                else:
                    self._ends_path = self._deepen()
            self._cnf.add(-block)

    def _deepen(self) -> int:
        """Double the path. The new literal says that the end state is the path's last."""
        if self._genes * self._depth > MOST_UNROLLED:
            raise StoppedError(TOO_LONG)
        self._depth = 2 * self._depth or 1
        joined = self._cnf.new()
        for last, end in zip(self._path.state(self._depth), self._end.state(0), strict=True):
            self._cnf.add(-joined, -last, end)
            self._cnf.add(-joined, last, -end)
        return joined

    def _unknown(self, block: int, condition: int) -> States | None:
        """An end state that meets the condition and is in no known attractor."""
        free = np.setdiff1d(np.arange(self._genes), self._outer)
        end = np.array(self._end.state(0))[free]
        while self._unblocked:
            for clause in np.where(self._unblocked.pop()[:, free], -end, end).tolist():
                self._cnf.clauses.append([-block, *clause])
        model = self._solver.solve([block, condition])
        return self._end.read(model, 0) if model else None

    def _around(self, state: States) -> Iterator[tuple[str, ...]]:
        """What simulation missed under one setting of the inputs, it often missed under others."""
        varied = np.tile(state, (len(self._settings), 1))
        varied[:, self._inner] = self._settings
        return self._reached(np.concatenate([varied, state ^ self._flips()]), LONGEST_GUESSED)

    def _flips(self) -> States:
        free = np.setdiff1d(np.arange(self._genes), self._outer)[:RANDOM_STARTS]
        return np.asarray(free[:, None] == np.arange(self._genes), dtype=np.int8)

    def _reached(self, starts: States, longest: int) -> Iterator[tuple[str, ...]]:
        """The attractors from these starts that were not known yet."""
        states, lengths = self._simulator.settle(starts, 8 if self._fixed_points else longest)
        if longest == LONGEST and not lengths.all():
            raise StoppedError(TOO_LONG)
        for length in np.unique(lengths[lengths == 1 if self._fixed_points else lengths > 0]).tolist():
            waiting = states[lengths == length]
            while len(waiting := self._fresh(waiting)):
                for cycle in self._simulator.follow(waiting[: 1 + STATES_AT_ONCE // length], length):
                    texts = _texts(cycle)
                    if texts[0] not in self._known:
                        self._known.update(texts)
                        self._unblocked.append(cycle)
                        first = texts.index(min(texts))
                        yield tuple(text.decode() for text in texts[first:] + texts[:first])

    def _fresh(self, states: States) -> States:
        """One of each state that is in no known attractor."""
        places = {text: at for at, text in enumerate(_texts(states)) if text not in self._known}
        return np.asarray(states[list(places.values())])


def _texts(states: States) -> list[bytes]:
    texts: list[bytes] = np.ascontiguousarray(states + ord("0")).view(f"S{states.shape[1]}").ravel().tolist()
    return texts
