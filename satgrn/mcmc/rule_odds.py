"""The prior of one rule given all the others, in compiled code."""

import math
from typing import Any

import numpy as np

from satgrn.mcmc.rules import NOT_GIVEN
from satgrn.mcmc.table_sums import WIDEST, slope, sum_tables
from satgrn.model import Form
from satgrn.prior.edges import FALLING, RISING
from satgrn.prior.regulator_odds import regulator_chances
from satgrn.prior.usual import DOMINANCE, TABLES
from satgrn.runtime.jit import inlined, vectorised
from satgrn.runtime.splitmix import scrambled

PER_TABLE = np.array([1 / every for *_, every in TABLES] + [2.0**-64])
"""By size: the chance of each table among those of any form."""
DECISIVE = 1e3
"""A balance at which the other output has no likelihood left."""
NESTED_ONLY = int(Form.NESTED)
ANY_FORM = int(Form.OTHER)


@inlined
def count_targets(gene: int, rule: Any, degrees: Any, change: int) -> None:
    """Add the gene to its regulators' numbers of targets, or with a `change` of -1 take it out."""
    for j in range(rule.width):
        if rule.regulators[j] != gene:
            degrees[rule.regulators[j], rule.slopes[j]] += change


@vectorised
def weigh_regulators(gene: int, choices: Any, prior: Any, scratch: Any) -> None:
    """Fill the scratch with the prior of this gene's regulators, signs and forms."""
    pool = choices.pools[choices.spans[gene, 0] : choices.spans[gene, 1]]
    regulator_chances(gene, pool, choices, prior.hyper, scratch.degrees, scratch.chances, scratch.leans)
    scratch.mixture[0, 0] = 1 - prior.driven
    for size in range(1, WIDEST + 1):
        nested = 1.0 if choices.forms[gene] == NESTED_ONLY else prior.nested[size]
        scratch.mixture[size, 0] = nested
        scratch.mixture[size, 1] = (1 - nested) * PER_TABLE[size]


@inlined
def set_step(steps: Any, j: int, lean: float) -> None:
    """Set the prior of each way in which regulator j can decide a nested table: by value, then output."""
    steps[j, 1, 1] = lean * DOMINANCE[0]
    steps[j, 0, 0] = lean * (1 - DOMINANCE[0])
    steps[j, 1, 0] = (1 - lean) * DOMINANCE[1]
    steps[j, 0, 1] = (1 - lean) * (1 - DOMINANCE[1])


@vectorised
def describe(gene: int, rule: Any, scratch: Any) -> None:
    """Fill the fields that follow from a rule's regulators and table."""
    for j in range(rule.width):
        rule.slopes[j] = slope(rule.table, j)
        set_step(scratch.steps, j, 0.5)
    rule.table_chance = 1.0
    if rule.nested:
        for row in range(1 << rule.width):
            scratch.balances[row] = DECISIVE if rule.table >> row & 1 else -DECISIVE
        rule.table_chance = sum_tables(scratch.balances, rule.width, scratch.steps, scratch.cubes)[0]
    set_key(gene, rule)


@vectorised
def set_key(gene: int, rule: Any) -> None:
    """Hash the rule. A driven gene's table only says where its drive ends, so it is left out."""
    key = scrambled(np.uint64((gene << 32) + rule.given + 2))
    key = scrambled(key + np.uint64(4 * rule.variant + 2 * rule.nested + rule.driven))
    key = scrambled(key + np.uint64(0 if rule.driven else rule.table))
    for j in range(rule.width):
        key = scrambled(key + np.uint64(rule.regulators[j] + 1))
    rule.key = key >> np.uint64(1)


@vectorised
def sign_odds(gene: int, rule: Any, choices: Any, leans: Any) -> float:
    """The factor by which its signs make a table likelier than if both were equal. 0 if it is not allowed."""
    odds = 1.0
    for j in range(rule.width):
        lean = leans[rule.regulators[j]]
        if rule.slopes[j] == RISING:
            odds *= 2 * lean
        elif rule.slopes[j] == FALLING:
            odds *= 2 * (1 - lean)
        elif rule.slopes[j] and choices.forms[gene] == ANY_FORM:
            odds *= 4 * lean * (1 - lean)
        else:
            odds = 0.0
    return odds


@vectorised
def log_prior(gene: int, rule: Any, choices: Any, prior: Any, scratch: Any) -> float:
    """The logarithm of a rule's prior, after `weigh_regulators`."""
    if rule.given != NOT_GIVEN:
        return float(-choices.nats[rule.given])
    chance = prior.driven
    if not rule.driven:
        chance = scratch.mixture[rule.width, 0 if rule.nested else 1] * rule.table_chance
    chance *= sign_odds(gene, rule, choices, scratch.leans)
    for j in range(rule.width):
        chance *= scratch.chances[rule.regulators[j]]
    return float(prior.hyper.sizes[rule.width] + math.log(chance))
