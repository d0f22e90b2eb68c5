"""What an observation model is, and what it believes once it is fitted."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Protocol

import numpy as np

from satgrn.candidates.evidence import Evidence
from satgrn.mcmc.driver import Guard
from satgrn.mcmc.samples import Draw, Samples, SignedSupport
from satgrn.model import Dataset, Flags, Floats, States
from satgrn.result import Calibration, Convergence
from satgrn.runtime.run import Run


class Denoised(NamedTuple):
    """The data as a model reads them: the likeliest true `states`, and which genes' rules act in each.

    A gene `varies` if it is ever seen to differ, and is `moving` if it changes within a series beyond its
    noise. `filled` has each empty cell at its likeliest value. `rate` is the share of wrong readings.
    `pulls` is what the readings alone say of each rule's output in each state, in rough log-odds.
    `swings` is how far each level moves, in units of its noise: infinite if it was set both ways,
    and 0 if it only scatters. The best network is asked to rest in the `fates`.
    """

    states: States
    ruled: Flags
    varies: Flags
    moving: Flags
    filled: Dataset | None
    rate: float
    pulls: Floats
    swings: Floats | None = None
    fates: Evidence | None = None


@dataclass(frozen=True, eq=False)
class FittedModel:
    """`outputs` is the probability that each gene's rule gives 1 in each denoised state.

    `samples` is None where the posterior is summed. A sum that a stop can cut short says in `summed` whether
    it was. If `clocked`, the shortest interval is one update and the others are in proportion.
    """

    update: str
    lag: int
    data: Denoised
    support: SignedSupport
    outputs: Floats
    draw: Callable[[int, "np.random.Generator"], Sequence[Draw]]
    samples: Samples | None = None
    notes: tuple[str, ...] = ()
    clocked: bool = False
    summed: Convergence | None = None
    calibration: Calibration | None = None
    activities: Mapping[str, Floats] = field(default_factory=dict)

    @classmethod
    def sampled(
        cls, update: str, lag: int, data: Denoised, samples: Samples, notes: tuple[str, ...] = ()
    ) -> "FittedModel":
        def draw(count: int, rng: "np.random.Generator") -> list[Draw]:
            return [
                samples.draws[at] for at in np.resize(rng.permutation(len(samples.draws)), count).tolist()
            ]

        return cls(update, lag, data, samples.support, samples.outputs(data.states), draw, samples, notes)

    def given(self, samples: Samples) -> "FittedModel":
        drawn = self.sampled(self.update, self.lag, self.data, samples)
        return replace(self, support=drawn.support, outputs=drawn.outputs, draw=drawn.draw, samples=samples)

    def drawn(self, count: int, seed: int) -> "FittedModel":
        """Return the same with draws in place of a sum, for those who need whole networks."""
        if self.samples:
            return self
        draws = self.draw(count, np.random.default_rng(seed))
        return self.given(Samples(draws, complete=not self.cut_short, independent=True))

    @property
    def settled(self) -> bool:
        return self.samples.settled if self.samples else not self.cut_short

    @property
    def cut_short(self) -> bool:
        if self.summed and not self.summed.converged:
            return True
        return self.samples is not None and not self.samples.complete

    @property
    def convergence(self) -> Convergence | None:
        return self.samples.convergence if self.samples else self.summed


class Likelihood(Protocol):
    """How the data arise from a network."""

    def fit(self, run: Run, guard: Guard | None = None) -> FittedModel:
        """A fit comes back however soon the run expires."""
