"""The arrays that a chain shares with its compiled steps."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from satgrn.candidates.space import RuleSpace
from satgrn.model import AnyRule, Flags, Floats, Form, Ints, Rule, States
from satgrn.posterior.binary.table_sums import POWERS, WIDEST
from satgrn.posterior.hyperparameters import Hyperparameters
from satgrn.posterior.rule_choices import RuleChoices
from satgrn.posterior.samples import chain_form


class HiddenStates(NamedTuple):
    """`states` is row x gene, and the other tables are gene x row. `levels` are places in PROCESS_NOISE."""

    states: States
    readings: Floats
    governed: States
    outputs: States
    levels: Ints
    slots: Ints


class RuleArrays(NamedTuple):
    """The rules, each regulator's targets as a linked list, and its number of targets by slope.

    A `driven` gene has no regulator. Its output in each slot of the timeline is that of its `drives`.
    A gene with given rules has none here, and has `chosen` one of those.
    """

    regulators: Ints
    sizes: Ints
    tables: States
    nested: Flags
    slopes: Ints
    degrees: Ints
    first_link: Ints
    next_link: Ints
    driven: Flags
    drives: States
    chosen: Ints


class Odds(NamedTuple):
    hyper: Hyperparameters
    nested: Floats
    dominance: Floats
    responses: Floats
    levels: Floats
    slow: bool
    driven: float
    stay: float


class Work(NamedTuple):
    """Room for the kernels, which allocate nothing."""

    regulators: Ints
    table: States
    outputs: States
    belief: Floats
    filtered: Floats
    weights: Floats
    chances: Floats
    leans: Floats
    totals: Floats
    balances: Floats
    ones: np.ndarray
    steps: Floats
    cubes: Floats
    mixture: Floats
    drive: States
    by_slot: Floats

    @classmethod
    def sized(cls, rows: int, genes: int, pool: int, slots: int) -> "Work":
        return cls(
            np.zeros(WIDEST + 1, np.int64),
            np.zeros(1 << WIDEST, np.int8),
            np.zeros((rows, 2), np.int8),
            np.zeros(rows),
            np.zeros(rows),
            np.zeros(rows),
            np.ones(genes),
            np.ones(genes),
            np.zeros(1 << WIDEST),
            np.zeros(2 << WIDEST),
            np.zeros((1 << WIDEST, pool), np.float32),
            np.zeros((WIDEST + 1, 2, 2)),
            np.zeros((POWERS[-1], 3)),
            np.zeros((WIDEST + 1, 2)),
            np.zeros(slots, np.int8),
            np.zeros(slots),
        )


def starting_rules(
    spaces: Sequence[RuleSpace], seeds: Mapping[int, AnyRule], choices: RuleChoices, slots: int
) -> RuleArrays:
    """A gene with no seed starts with its required regulators and a flat table. None is linked yet."""
    genes = len(spaces)
    rules = RuleArrays(
        np.zeros((genes, WIDEST), np.int64),
        np.zeros(genes, np.int64),
        np.zeros((genes, 1 << WIDEST), np.int8),
        np.ones(genes, dtype=bool),
        np.zeros((genes, WIDEST), np.int64),
        np.zeros((genes, 4), np.int64),
        np.full(genes, -1),
        np.full(genes * WIDEST, -1),
        np.zeros(genes, dtype=bool),
        np.zeros((genes, slots), np.int8),
        np.where(choices.open, -1, choices.given.first[:-1]),
    )
    for gene, space in enumerate(spaces):
        regulators, seed = sorted(space.required)[:WIDEST], seeds.get(gene)
        if space.given:
            rules.chosen[gene] += [*space.given].index(seed) if seed and seed in space.given else 0
        elif (
            isinstance(seed, Rule)
            and len(seed.regulators) <= choices.widest[gene]
            and space.required <= set(seed.regulators)
        ):
            regulators, outputs = chain_form(seed, space.required)
            rules.tables[gene, : len(outputs)], rules.nested[gene] = outputs, seed.form == Form.NESTED
        rules.regulators[gene, : len(regulators)], rules.sizes[gene] = regulators, len(regulators)
    return rules
