"""What the Markov chains share: their contract, their tuning and their driver."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Protocol

from satgrn.errors import StoppedError
from satgrn.runtime.run import Run


@dataclass(frozen=True)
class SamplerParams:
    """The work is fixed by the problem's size and not by the clock, so that a seed repeats a run."""

    effort: float
    """The most work for all chains together, in nominal seconds of one core."""
    chains: int
    rounds: int
    """The most for each chain. Large problems get fewer, down to `fewest_rounds`."""
    fewest_rounds: int


class MarkovChain(Protocol):
    def step(self, number: int, run: Run) -> None:
        """The round of this number. A StoppedError leaves the state valid."""

    def record(self) -> None:
        """Keep the present state as a sample."""


def run_chains(chains: Sequence[MarkovChain], rounds: int, kept: Callable[[int], bool], run: Run) -> int:
    """On all cores. Returns the number of samples, which is 0 if the run ended during the burn-in."""
    done = [0] * len(chains)

    def advance(at: int) -> int:
        with suppress(StoppedError):
            for number in range(rounds):
                run.check()
                chains[at].step(number, run)
                if kept(number):
                    chains[at].record()
                done[at] += 1
                run.report("Weighing rules", sum(done), len(chains) * rounds)
        return sum(map(kept, range(done[at])))

    return sum(run.map(advance, range(len(chains))))
