"""What the Markov chains share: their contract, their tuning and their driver."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from math import ceil
from typing import NamedTuple, Protocol, Self

import numpy as np

from satgrn.errors import StoppedError
from satgrn.model import AnyRule, Floats
from satgrn.posterior.samples import Draw, Samples
from satgrn.runtime.run import Run

RULE, REST = 1, 2
"""The stages of a visit to a gene. The first is reversible, so its move can be refused."""
SECONDS_BETWEEN_CHECKS = 0.05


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
    """Holds chains to constraints on whole networks. They begin at `start`, and must pass the `test`."""

    start: Sequence[AnyRule]
    test: Callable[[tuple[AnyRule, ...]], bool]

    @property
    def sweep_seconds(self) -> float:
        """The nominal cost of the tests in one sweep."""
        return len(self.start) * (5 + len(self.start)) * 4e-5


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


def run_chains(
    chains: Sequence[MarkovChain], rounds: range, burn_in: int, run: Run, guard: Guard | None = None
) -> Samples:
    """On all cores. If no round after the burn-in is reached, the chains' last states are the samples."""
    done = [0] * len(chains)

    def advance(at: int) -> list[Draw]:
        chain, draws = chains[at], []
        with suppress(StoppedError):
            for number in rounds:
                run.check()
                chain.begin(number)
                _guarded_round(chain, guard, run) if guard else _round(chain, run)
                if number >= burn_in:
                    draws.append(Draw(tuple(chain.rules()), chain.record(), at))
                done[at] += 1
                run.report("Weighing rules", sum(done), len(chains) * len(rounds))
        return draws

    draws = [draw for own in run.map(advance, range(len(chains))) for draw in own]
    last = (
        Draw(tuple(chain.rules()), chain.record(), at)
        for at, chain in enumerate(chains)
        if done[at] or not at
    )
    return Samples(draws or list(last), min(done) == len(rounds), bool(draws))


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
