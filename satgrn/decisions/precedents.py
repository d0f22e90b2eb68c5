"""The experiments that the data already hold, which a new one must go beyond."""

from typing import NamedTuple

import numpy as np

from satgrn.ensemble import HELD, Trials
from satgrn.model import Dataset, Floats, Ints
from satgrn.model.filling import from_neighbours
from satgrn.responses.table import Hold, Responses, hold_of

MOST_CELLS = 200_000
"""Precedents x genes. The later samples of a series give way first."""
PAIRS_AT_ONCE = 1 << 20


class Precedents(NamedTuple):
    """Each observed state as a trial, and the number of `steps` for which it was followed."""

    trials: Trials
    steps: Ints

    @classmethod
    def of(cls, data: Dataset) -> "Precedents":
        starts = [from_neighbours(data.states(s), nearest=True) + HELD * data.held(s) for s in data.series]
        places = np.concatenate([np.arange(len(each)) for each in starts])
        steps = np.concatenate([np.arange(len(each))[::-1] for each in starts])
        order = np.lexsort([-steps, places])[: max(len(starts), MOST_CELLS // len(data.genes))]
        return cls(np.concatenate(starts).astype(np.int8)[order], steps[order])

    def nearest(self, trials: Trials) -> "Precedents":
        """For each trial, by its perturbation first, then by its start, and then the longest."""
        batches = np.array_split(trials, 1 + len(trials) * len(self.steps) // PAIRS_AT_ONCE)
        best = np.concatenate([self._likeness(batch).argmax(axis=1) for batch in batches])
        return Precedents(self.trials[best], self.steps[best])

    def _likeness(self, trials: Trials) -> Floats:
        holds = 2 * _agreement(trials, self.trials, (HELD, HELD + 1)) - (self.trials >= HELD).sum(axis=1)
        starts = _agreement(trials % HELD, self.trials % HELD, (0, 1))
        return np.asarray(holds * (trials.shape[1] + 1) + starts + self.steps / (self.steps.max() + 1))


def done_from(data: Dataset, origin: str | None) -> set[Hold]:
    """Return the perturbations of a screen whose controls have this state. The controls are among them.

    Such a repeat is known by its label, since noise or the sample's time hides that it began alike.
    """
    controls = (each for each in data.series if not each.perturbation)
    control = next((each for each in controls if origin == f"{each.name}@{each.times[0]}"), None)
    if control is None:
        return set()
    done = {
        hold_of(data, each.perturbation) for each in data.series if each.steady[0] and not each.others_held
    }
    if (responses := Responses.of(data, control)) and responses.tried:
        done |= {frozenset(), *responses.tried}
    return done


def _agreement(left: Trials, right: Trials, values: tuple[int, int]) -> Floats:
    """Left x right: the number of genes that have the same one of these values."""
    return np.asarray(sum((left == each).astype(np.float32) @ (right == each).T for each in values))
