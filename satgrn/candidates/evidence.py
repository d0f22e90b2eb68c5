"""What the data say about each gene's outputs, as weights on input states."""

from dataclasses import dataclass

import numpy as np

from satgrn.model import MISSING, Flags, Ints, States


@dataclass(frozen=True, eq=False)
class Evidence:
    """`weights[row, gene]` speaks for output 1 in state `inputs[row]` if positive, for 0 if negative.

    A rule's error is the size of the weights that it contradicts; with weights of ±1, its
    mismatches. A row says nothing about a rule that reads one of its MISSING inputs, so with empty
    cells the error is a lower bound. A `fixed` entry is hard: no rule may contradict it.
    """

    inputs: States
    weights: Ints
    fixed: Flags

    @classmethod
    def of(cls, before: States, after: States, counted: Flags, fixed: bool = False) -> "Evidence":
        """One unit of weight for each counted, known value of `after`."""
        weights = np.where(counted & (after != MISSING), 2 * after.astype(np.int64) - 1, 0)
        return cls(before, weights, (weights != 0) & fixed)

    @classmethod
    def none(cls, genes: int) -> "Evidence":
        return cls(*(np.zeros((0, genes), kind) for kind in (np.int8, np.int64, np.bool_)))

    def __add__(self, other: "Evidence") -> "Evidence":
        return Evidence(
            np.ascontiguousarray(np.concatenate([self.inputs, other.inputs])),
            np.concatenate([self.weights, other.weights]),
            np.concatenate([self.fixed, other.fixed]),
        )
