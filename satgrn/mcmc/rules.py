"""A gene's rule as a record that compiled code can read, copy and look up."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from satgrn.candidates.space import RuleSpace
from satgrn.mcmc.table_sums import POWERS, WIDEST
from satgrn.mcmc.tables import chain_form
from satgrn.model import AnyRule, Floats, Form, Ints, Rule
from satgrn.prior.learnt import Hyperparameters
from satgrn.prior.rule_choices import RuleChoices
from satgrn.runtime.bits import Words
from satgrn.runtime.float_lanes import padded_count
from satgrn.runtime.splitmix import stream_of

RULE_RECORD = np.dtype(
    [
        ("width", np.int8),  # The number of regulators.
        ("nested", np.bool_),  # Whether the prior drew the table as nested canalizing.
        ("driven", np.bool_),  # Whether the gene follows a drive from outside, and has no regulator.
        ("variant", np.int8),  # The likelihood's own choice for this gene, such as its delay.
        ("given", np.int32),  # The rule's place among the given ones, or NOT_GIVEN.
        ("table", np.int64),
        ("table_chance", np.float64),  # The table's prior, were both signs equally likely.
        ("key", np.int64),  # A hash of the gene and of all the above.
        ("regulators", np.int32, (WIDEST,)),  # The required ones first, and then in ascending order.
        ("slopes", np.int8, (WIDEST,)),
    ],
    align=True,
)
NOT_GIVEN = -1


class PriorDraw(NamedTuple):
    """One draw of the prior over rules.

    `nested` is the share of nested canalizing tables at each size, and `driven` that of the genes with no
    regulator which follow a drive from outside. From one slot to the next, a drive has a chance to `stay`.
    """

    hyper: Hyperparameters
    nested: Floats
    driven: float
    stay: float


class Scratch(NamedTuple):
    """Room for the moves on rules, which allocate nothing. `degrees` counts each gene's targets by slope."""

    stream: Words
    proposed: np.ndarray
    degrees: Ints
    chances: Floats
    log_chances: Floats
    bounds: np.ndarray
    leans: Floats
    mixture: Floats
    weights: Floats
    totals: Floats
    balances: Floats
    ones: np.ndarray
    steps: Floats
    cubes: Floats
    by_slot: Floats

    @classmethod
    def sized(cls, rows: int, slots: int, choices: RuleChoices, rng: np.random.Generator) -> "Scratch":
        genes = len(choices.spans)
        return cls(
            stream=stream_of(rng),
            proposed=np.zeros(1, RULE_RECORD),
            degrees=np.zeros((genes, 4), np.int64),
            chances=np.ones(genes),
            log_chances=np.zeros(genes),
            bounds=np.zeros(genes, np.float32),
            leans=np.ones(genes),
            mixture=np.zeros((WIDEST + 1, 2)),
            weights=np.zeros(rows),
            totals=np.zeros(1 << WIDEST),
            balances=np.zeros(2 << WIDEST),
            ones=np.zeros((1 << WIDEST, padded_count(choices.pool_sizes.max())), np.float32),
            steps=np.zeros((WIDEST + 1, 2, 2)),
            cubes=np.zeros((POWERS[-1], 3)),
            by_slot=np.zeros(slots),
        )


def starting_rules(
    spaces: Sequence[RuleSpace], starts: Mapping[int, AnyRule], choices: RuleChoices
) -> np.ndarray:
    """Make a record for each gene. One with no start gets its required regulators and a flat table."""
    records = np.zeros(len(spaces), RULE_RECORD)
    records["nested"] = True
    records["given"] = np.where(choices.open, NOT_GIVEN, choices.given.first[:-1])
    for gene, (record, space) in enumerate(zip(records, spaces, strict=True)):
        regulators = sorted(space.required)[:WIDEST]
        start = starts.get(gene)
        if space.given:
            if start is not None and start in space.given:
                record["given"] += [*space.given].index(start)
        elif (
            isinstance(start, Rule)
            and len(start.regulators) <= choices.widest[gene]
            and space.required <= set(start.regulators)
        ):
            regulators, outputs = chain_form(start, space.required)
            record["table"] = (outputs << np.arange(len(outputs))).sum()
            record["nested"] = start.form == Form.NESTED
        record["regulators"][: len(regulators)] = regulators
        record["width"] = len(regulators)
    return records
