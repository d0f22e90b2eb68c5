"""The arrays that a chain shares with its compiled moves."""

from typing import NamedTuple

import numpy as np

from satgrn.mcmc.table_sums import WIDEST
from satgrn.model import Floats, Ints, States
from satgrn.runtime.bits import pack
from satgrn.runtime.float_lanes import padded


class Readings(NamedTuple):
    """What the data say, and the noise rates.

    `leaning` and `governed` are gene x row, as in Timeline. `slots[t]` is the slot that row t leads into.
    `responses[level, governed, output, own]` is a gene's chance of being on next: by its level of process
    noise, how the value is governed, its rule's output and its own present value. `level_prior` has
    the counts of the Dirichlet priors on the levels: for genes with a rule, and for those without.
    If `slow`, a gene may lag behind its rule.
    """

    leaning: Floats
    governed: States
    slots: Ints
    responses: Floats
    level_prior: Floats
    slow: bool


class Position(NamedTuple):
    """Where a chain is: a record for each gene's rule, its drive, and the true states.

    `states` is row x gene, and padded. `words` has them again as gene x word, with a bit for each row.
    """

    rules: np.ndarray
    drives: States
    states: States
    words: Ints

    @classmethod
    def of(cls, rules: np.ndarray, states: States, slots: int) -> "Position":
        return cls(
            rules, np.zeros((len(rules), slots), np.int8), padded(states), pack(states.T).view(np.int64)
        )


class Work(NamedTuple):
    """Room for the moves on states, which allocate nothing.

    Each regulator's targets are a linked list. A link is the target times WIDEST, plus the regulator's place.
    `ruled_outputs` has what each rule gives into each row, and `outcomes` counts the values that followed,
    by the axes of the responses and then by value.
    """

    first_link: Ints
    next_link: Ints
    level_counts: Ints
    outputs: Ints
    folded: Ints
    drive: States
    belief: Floats
    paths: Floats
    targets: Ints
    ruled_outputs: States
    outcomes: Ints

    @classmethod
    def sized(cls, position: Position, responses: tuple[int, ...], nodes: int) -> "Work":
        rows = len(position.states)
        genes, words = position.words.shape
        return cls(
            first_link=np.zeros(genes, np.int64),
            next_link=np.zeros(genes * WIDEST, np.int64),
            level_counts=np.zeros((2, responses[0]), np.int64),
            outputs=np.zeros((2, words), np.int64),
            folded=np.zeros(max(nodes, 1 << WIDEST), np.int64),
            drive=np.zeros_like(position.drives[0]),
            belief=np.zeros((rows, 2)),
            paths=np.zeros((rows, 2)),
            targets=np.zeros(genes, np.int64),
            ruled_outputs=np.zeros((rows, genes), np.int8),
            outcomes=np.zeros((*responses, 2), np.int64),
        )
