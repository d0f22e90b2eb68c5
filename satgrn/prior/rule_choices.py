"""Each gene's rule space and its rows in the user's prior, as flat arrays for the samplers."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from satgrn.candidates.rule_prior import UNITS_PER_NAT
from satgrn.candidates.space import RuleSpace
from satgrn.dynamics.diagrams import Forest
from satgrn.model import Flags, Floats, Ints
from satgrn.prior.fixed import Rows
from satgrn.problem import Problem


class RuleChoices(NamedTuple):
    """A gene's pool is its span of `pools`, and its first `fixed` regulators are required.

    Its rows run from `first_row[gene]`. A row's sign is 1, -1 or 0, and `binding` if it is a
    constraint. An `advising` row is a likely edge, and an `advised` gene has such rows.

    A gene that is not `open` has one of its `given` rules, each of which costs its `nats`. Those that read
    gene g are the `readers` from `first_reader[g]`.
    """

    pools: Ints
    spans: Ints
    widest: Ints
    fixed: Ints
    forms: Ints
    first_row: Ints
    sources: Ints
    targets: Ints
    signs: Ints
    weights: Floats
    binding: Flags
    advising: Flags
    advised: Flags
    open: Flags
    given: Forest
    nats: Floats
    first_reader: Ints
    readers: Ints

    @classmethod
    def of(cls, problem: Problem, spaces: Sequence[RuleSpace], widest: int) -> "RuleChoices":
        given = [space.given or {} for space in spaces]
        read = [(s, gene) for gene, space in enumerate(spaces) if space.given for s in space.pool.tolist()]
        read_genes, readers = np.array(sorted(read), np.int64).reshape(-1, 2).T.copy()
        spaces = [RuleSpace.only({}) if space.given else space for space in spaces]
        pools = {id(space.pool): space.pool for space in spaces}
        starts = dict(zip(pools, np.cumsum([0, *map(len, pools.values())]).tolist(), strict=False))
        spans = np.array(
            [(starts[id(space.pool)], starts[id(space.pool)] + len(space.pool)) for space in spaces]
        )
        listed = zip(*(column.tolist() for column in Rows.of(problem)), strict=True)
        members = {key: set(pool.tolist()) for key, pool in pools.items()}
        rows = {
            (target, source): (sign, weight, False, source not in spaces[target].required)
            for source, target, sign, weight in listed
            if source in members[id(spaces[target].pool)]
        }
        for target, space in enumerate(spaces):
            for source, bound in space.signs.items():
                if source in members[id(space.pool)]:
                    _, weight, _, advising = rows.get((target, source), (0, 1.0, False, False))
                    rows[target, source] = (1 if bound == "+" else -1, weight, True, advising)
        table = np.array([(*edge, *rows[edge]) for edge in sorted(rows)], dtype=float).reshape(-1, 6).T.copy()
        targets, sources, signs = table[:3].astype(np.int64)
        return cls(
            np.concatenate(list(pools.values())),
            spans,
            np.minimum(spans[:, 1] - spans[:, 0], widest),
            np.array([min(len(space.required), widest) for space in spaces]),
            np.array([space.form for space in spaces], dtype=np.int64),
            np.searchsorted(targets, np.arange(len(spaces) + 1)),
            sources,
            targets,
            signs,
            table[3],
            table[4] > 0,
            table[5] > 0,
            np.bincount(targets, table[5], len(spaces)) > 0,
            np.array([not own for own in given]),
            Forest.of([[*own] for own in given]),
            np.array([cost / UNITS_PER_NAT for own in given for cost in own.values()], float),
            np.searchsorted(read_genes, np.arange(len(spaces) + 1)),
            readers,
        )

    @property
    def pool_sizes(self) -> Ints:
        return self.spans[:, 1] - self.spans[:, 0]
