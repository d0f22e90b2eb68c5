"""What the Markov chains share: their contract, their tuning and their driver."""

import pickle
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import count
from math import ceil
from typing import NamedTuple, Protocol, Self

import numpy as np

from satgrn.errors import StoppedError
from satgrn.mcmc.samples import Draw, Samples
from satgrn.model import AnyRule, Floats
from satgrn.runtime.run import Run
from satgrn.runtime.workers import spread

RULE = 1
"""The first stage of a visit to a gene. It is reversible, so its move can be refused."""
REST = 2
"""The second stage, which leaves the gene's rule as it is."""
SECONDS_BETWEEN_CHECKS = 0.05
"""Nominal seconds in compiled code, after which a chain looks whether it has been stopped."""
LABEL = "Weighing rules"


@dataclass(frozen=True)
class SamplerParams:
    """The work is fixed by the problem's size and not by the clock, so that a seed repeats a run."""

    effort: float
    """The most work for all chains together, in nominal seconds of one core."""
    chains: int
    rounds: int
    """The most for each chain. Large problems get fewer, down to `fewest_rounds`."""
    fewest_rounds: int

    def scaled(self, share: float) -> Self:
        """Return the same with this share of the work, or little more."""
        rounds = max(self.fewest_rounds, round(self.rounds * min(1, 2 * share)))
        chains = 2 * ceil(self.chains * share / 2)
        return replace(self, effort=self.effort * share, rounds=rounds, chains=chains)


class Guard(NamedTuple):
    """Holds chains to constraints on whole networks. They begin at `start`, and must pass the `test`.

    A `pilot` is as short as can be.
    """

    start: Sequence[AnyRule]
    test: Callable[[tuple[AnyRule, ...]], bool]
    pilot: bool = False

    @property
    def sweep_seconds(self) -> float:
        """The nominal cost of the tests in one sweep."""
        return 1e3 if self.pilot else len(self.start) * (25 + len(self.start)) * 1.2e-5


class MarkovChain(Protocol):
    """A round has `visits` to the genes. `stride` of them pass between checks."""

    stride: int

    @property
    def visits(self) -> int: ...

    @property
    def arrays(self) -> Sequence[np.ndarray]:
        """All that the first stage of a visit changes."""

    def begin(self, number: int) -> None:
        """Begin the round of this number, by drawing what all genes share."""

    def gene_of(self, visit: int) -> int: ...

    def visit(self, first: int, last: int, stages: int) -> None: ...

    def rules(self, genes: slice = ...) -> list[AnyRule]: ...

    def record(self) -> Floats | None:
        """Count the present state as a sample, and return its Draw's rates."""


class _Leg(NamedTuple):
    """Some rounds of the chain that is `at` this place."""

    chain: MarkovChain
    at: int
    rounds: range
    burn_in: int


def run_chains(
    chains: Sequence[MarkovChain],
    rounds: range,
    burn_in: int,
    run: Run,
    guard: Guard | None = None,
    planned: int | None = None,
) -> Samples:
    """Run these rounds on all cores, or on the cluster. They may be part of so many `planned` ones.

    If no round after the burn-in is reached, the last states stand in.
    """
    legs = [_Leg(chain, at, rounds, burn_in) for at, chain in enumerate(chains)]
    counter = count(1 + len(chains) * rounds.start if planned else 1)

    def report() -> None:
        run.report(LABEL, next(counter), len(chains) * (planned or len(rounds)))

    if run.scheduler and not guard and len(legs) > 1:
        found = list(_on_cluster(legs, run))
    else:
        found = list(run.map(lambda leg: _advance(leg, run, guard, report), legs))
    complete = all(done == len(rounds) for _, done in found)
    if draws := [draw for own, _ in found for draw in own]:
        return Samples(draws, complete)
    begun = [at for at, (_, done) in enumerate(found) if done or rounds.start or not at]
    return Samples(
        [Draw(tuple(chains[at].rules()), chains[at].record(), at) for at in begun], complete, False
    )


def _advance(leg: _Leg, run: Run, guard: Guard | None, report: Callable[[], None]) -> tuple[list[Draw], int]:
    """Return the draws, and the number of rounds that were finished."""
    chain = leg.chain
    draws = []
    done = 0
    with suppress(StoppedError):
        for number in leg.rounds:
            run.check()
            chain.begin(number)
            if guard:
                _guarded_round(chain, guard, run)
            else:
                _round(chain, run)
            if number >= leg.burn_in:
                draws.append(Draw(tuple(chain.rules()), chain.record(), leg.at))
            done += 1
            report()
    return draws, done


def _on_cluster(legs: Sequence[_Leg], run: Run) -> Iterator[tuple[list[Draw], int]]:
    """The chains travel as bytes, since dask would hand their arrays over read-only."""
    for leg, answer in zip(legs, spread(_remotely, [*map(pickle.dumps, legs)], run, True), strict=True):
        chain, found = pickle.loads(answer)
        vars(leg.chain).update(vars(chain))
        run.report(LABEL, leg.at + 1, len(legs))
        yield found


def _remotely(packed: bytes, run: Run) -> bytes:
    leg = pickle.loads(packed)
    return pickle.dumps((leg.chain, _advance(leg, run, None, lambda: None)))


def _round(chain: MarkovChain, run: Run) -> None:
    for first in range(0, chain.visits, chain.stride):
        run.check()
        chain.visit(first, min(first + chain.stride, chain.visits), RULE | REST)


def _guarded_round(chain: MarkovChain, guard: Guard, run: Run) -> None:
    """Refusing the moves that leave a set makes a reversible chain sample its target within that set."""
    rules = tuple(chain.rules())
    for visit in range(chain.visits):
        run.check()
        gene = chain.gene_of(visit)
        saved = [each.copy() for each in chain.arrays]
        chain.visit(visit, visit + 1, RULE)
        moved = (*rules[:gene], *chain.rules(slice(gene, gene + 1)), *rules[gene + 1 :])
        valid = False
        try:
            valid = moved[gene] == rules[gene] or guard.test(moved)
        finally:
            if not valid:
                for array, before in zip(chain.arrays, saved, strict=True):
                    array[...] = before
        if valid:
            rules = moved
        chain.visit(visit, visit + 1, REST)
