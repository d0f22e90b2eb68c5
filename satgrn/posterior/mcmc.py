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
from satgrn.model import AnyRule, Floats
from satgrn.posterior.samples import ENOUGH_DRAWS, Draw, Samples
from satgrn.runtime.run import Run
from satgrn.runtime.workers import spread

RULE, REST = 1, 2
"""The stages of a visit to a gene. The first is reversible, so its move can be refused."""
SECONDS_BETWEEN_CHECKS, MOST_EXTENSIONS, LABEL = 0.05, 2, "Weighing rules"


@dataclass(frozen=True)
class SamplerParams:
    """The work is fixed by the problem's size and not by the clock, so that a seed repeats a run."""

    effort: float
    """The most work for all chains together, in nominal seconds of one core."""
    chains: int
    rounds: int
    """The most for each chain. Large problems get fewer, down to `fewest_rounds`. A third is burn-in."""
    fewest_rounds: int

    def scaled(self, share: float) -> Self:
        """With this share of the work, or little more."""
        rounds = max(self.fewest_rounds, round(self.rounds * min(1, 2 * share)))
        return replace(
            self, effort=self.effort * share, rounds=rounds, chains=2 * ceil(self.chains * share / 2)
        )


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
    """A round has `visits`, which go through the genes in turn. `stride` of them pass between checks."""

    visits: int
    stride: int

    @property
    def arrays(self) -> Sequence[np.ndarray]:
        """All that the first stage of a visit changes."""

    def begin(self, number: int) -> None:
        """Begin the round of this number, by drawing what all genes share."""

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
    chains: Sequence[MarkovChain], rounds: range, burn_in: int, run: Run, guard: Guard | None = None
) -> Samples:
    """On all cores, or on the cluster. If no round after the burn-in is reached, the last states stand in."""
    legs, counter = [_Leg(chain, at, rounds, burn_in) for at, chain in enumerate(chains)], count(1)

    def advance(leg: _Leg) -> tuple[list[Draw], int]:
        return _advance(leg, run, guard, lambda: run.report(LABEL, next(counter), len(chains) * len(rounds)))

    found = list(
        _on_cluster(legs, run) if run.scheduler and not guard and len(legs) > 1 else run.map(advance, legs)
    )
    draws, done = [draw for own, _ in found for draw in own], [each for _, each in found]
    last = (
        Draw(tuple(chain.rules()), chain.record(), at)
        for at, chain in enumerate(chains)
        if done[at] or not at
    )
    return Samples(draws or list(last), min(done) == len(rounds), bool(draws))


def until_converged(chains: Sequence[MarkovChain], samples: Samples, done: int, run: Run) -> Samples:
    """After so many rounds, go on if the chains are within reach of convergence."""
    for _ in range(MOST_EXTENSIONS):
        state = samples.convergence
        if not (samples.complete and ENOUGH_DRAWS / 2 <= state.effective_draws < ENOUGH_DRAWS):
            break
        more = ceil(len(samples.draws) / len(chains) * (1.2 * ENOUGH_DRAWS / state.effective_draws - 1))
        later = run_chains(chains, range(done, done := done + more), 0, run)
        samples = replace(samples, draws=[*samples.draws, *later.draws], complete=later.complete)
    return samples


def _advance(leg: _Leg, run: Run, guard: Guard | None, report: Callable[[], None]) -> tuple[list[Draw], int]:
    """The draws, and the number of rounds that were finished."""
    chain, draws, done = leg.chain, [], 0
    with suppress(StoppedError):
        for number in leg.rounds:
            run.check()
            chain.begin(number)
            _guarded_round(chain, guard, run) if guard else _round(chain, run)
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
        gene, saved, valid = visit % len(rules), [each.copy() for each in chain.arrays], False
        chain.visit(visit, visit + 1, RULE)
        moved = (*rules[:gene], *chain.rules(slice(gene, gene + 1)), *rules[gene + 1 :])
        try:
            valid = moved[gene] == rules[gene] or guard.test(moved)
        finally:
            for array, before in zip(chain.arrays, () if valid else saved, strict=False):
                array[...] = before
        rules = moved if valid else rules
        chain.visit(visit, visit + 1, REST)
