"""Rules to and from the chains' form, in which a table is a number and regulator j is bit j of a row."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from satgrn.candidates.space import RuleSpace
from satgrn.model import AnyRule, Ints, Rule


def rules_from(regulators: Ints, sizes: Ints, tables: np.ndarray) -> list[AnyRule]:
    """Make a rule from each row of a chain's arrays."""
    rows = zip(regulators.tolist(), sizes.tolist(), tables.tolist(), strict=True)
    return [_rule(tuple(sources[:size]), table) for sources, size, table in rows]


def given_rules(spaces: Sequence[RuleSpace]) -> list[AnyRule]:
    """In the order of `RuleChoices.given`."""
    return [rule for space in spaces for rule in space.given or ()]


def with_given(rules: Sequence[AnyRule], chosen: Ints, given: Sequence[AnyRule]) -> list[AnyRule]:
    """`chosen` is -1 for a gene that keeps its entry in `rules`."""
    return [rule if at < 0 else given[at] for rule, at in zip(rules, chosen.tolist(), strict=True)]


def chain_form(rule: Rule, required: frozenset[int]) -> tuple[list[int], Ints]:
    """List the regulators with the `required` first, and the outputs by row."""
    regulators = [*sorted(required), *(source for source in rule.regulators if source not in required)]
    rows = np.arange(len(rule.table))[:, None] >> np.argsort(regulators) & 1
    return regulators, np.array(list(map(int, rule.table)))[rows @ (1 << np.arange(len(regulators))[::-1])]


@lru_cache(maxsize=1 << 18)
def _rule(regulators: tuple[int, ...], table: int) -> Rule:
    ordered = sorted(regulators)
    shape = _shape(tuple(map(ordered.index, regulators)), table)
    return Rule(tuple(ordered[at] for at in shape.regulators), shape.table)


@lru_cache(maxsize=1 << 16)
def _shape(ranks: tuple[int, ...], table: int) -> Rule:
    return Rule.reduced(ranks[::-1], "".join(str(table >> row & 1) for row in range(1 << len(ranks))))
