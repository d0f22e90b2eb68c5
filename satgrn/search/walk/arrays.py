"""A problem and a chain's position in it, as the compiled moves take them."""

import math
from collections.abc import Collection, Sequence
from functools import cache
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

import numpy as np

from satgrn.candidates.classes import tabulated
from satgrn.candidates.rule_prior import UNITS_PER_NAT, WIDEST_TABULATED, RulePrior
from satgrn.candidates.tables import SMALL
from satgrn.constraints.base import Case
from satgrn.constraints.statements.base import StatementConstraint
from satgrn.constraints.steady_states import SteadyStates
from satgrn.constraints.system import Constraints
from satgrn.dynamics.diagrams import Forest
from satgrn.model import MISSING, AnyRule, Flags, Floats, Form, Ints, Rule, States, tables
from satgrn.runtime.bits import Words

MOST_EXTRA = 20
HARD = 1 << 20
"""The stake of a cell that cannot be overruled."""


class Rules(NamedTuple):
    """What each gene may have. Its edges are `first[gene]` to `first[gene + 1]`, the required ones first.

    A unate table is kept with all signs positive, and a rule flips inputs. Input j is bit j of a row. The
    tables of one size run from `sized[size]`, and are proposed in proportion to the steps in `chances`.
    The `lottery` has each gene once, and then again for each extra proposal that its many rules call for.
    A gene with a `kept` rule has no table, and gets no proposal.
    """

    lottery: Ints
    first: Ints
    required: Ints
    widest: Ints
    source: Ints
    bound: Ints
    price: Floats
    first_reader: Ints
    readers: Ints
    outputs: States
    signs: States
    unate: Flags
    shape: Floats
    sized: Ints
    chances: Floats
    kept: Forest


class Demands(NamedTuple):
    """`rests` has a row and a holding for each steady state, by row, and whether it came from nowhere.

    `arrows` has a start, a goal, a holding, and whether the goal is to be reached. Only the cells that are
    `named` must match. `held` is holding x gene.
    """

    observed: States
    stake: Ints
    movable: Ints
    held: States
    first_rest: Ints
    rests: Ints
    arrows: Ints
    named: Flags
    synchronous: bool


class Position(NamedTuple):
    """A rule is its `size`, `table`, `flips` and `edges`. `opened` and `lacking` are arrow x gene."""

    values: States
    size: Ints
    table: Ints
    flips: Ints
    edges: Ints
    read: Ints
    opened: Flags
    lacking: Flags

    def copied(self) -> "Position":
        return Position._make(np.array(each) for each in self)


class Costs(NamedTuple):
    """In nats: of so many `overruled` cells and of so many `inputs`, genes that only keep their value.

    The rule prior is multiplied by `prior`. A gene or a loop that would stay either way costs `ambiguity`.
    """

    overruled: Floats
    inputs: Floats
    prior: float
    ambiguity: float


class Scratch(NamedTuple):
    random: Words
    before: States
    log: Ints
    queue: Ints
    old: Ints
    new: Ints
    touched: Flags
    loops: Ints
    cube: States
    closed: Flags
    opened: Flags
    lacking: Flags
    giving: Flags


def in_kernel(statement: StatementConstraint) -> bool:
    kind = statement.statement.kind
    return kind == "steady" or (kind in ("->", "-/>") and statement.dynamics != "async")


def demands_of(constraints: Constraints, case: Case) -> tuple[Demands, States]:
    """And the rows' values. The full states come first, in the order of `constraints.observations`."""
    problem, full, genes = constraints.problem, constraints.observations, len(constraints.spaces)
    names = [*full, *(name for name in problem.observed if name not in full)]
    given = [each for each in constraints.options if isinstance(each, SteadyStates)]
    plain = [row for each in given for row in each.states]
    observed = np.array(
        [*(full.get(name, problem.observed[name]) for name in names), *plain], np.int8
    ).reshape(-1, genes)
    settled = [state for each in given for state in each.settled(case.network)]
    values = np.array(
        [*(case.states.get(name, problem.observed[name]) for name in names), *settled], np.int8
    ).reshape(-1, genes)
    soft = np.array([name in constraints.doubted for name in names] + [False] * len(plain), dtype=bool)
    holdings = [*(own for each in given for own in each.holdings), *(c.held for c in constraints.statements)]
    held = np.array([[own.get(gene, MISSING) for gene in range(genes)] for own in [*holdings, {}]], np.int8)
    reached = {each.target for each in constraints.statements if each.statement.kind == "->"}
    resting = [(each.target, each.held) for each in constraints.statements if each.statement.kind == "steady"]
    rests, arrows, named = [(len(names) + at, at, True) for at in range(len(plain))], [], []
    for at, each in enumerate(constraints.statements, len(plain)):
        kind, goal = each.statement.kind, names.index(each.target)
        if kind == "steady":
            rests.append((goal, at, each.target not in reached))
        elif kind == "->" and (each.target, each.held) in resting and _acyclic(constraints, each.held):
            continue  # Every trajectory then ends in the one fixed point.
        elif kind == "->" or (kind == "-/>" and in_kernel(each)):
            arrows.append((names.index(each.start), goal, at, kind == "->"))
            named.append((problem.observed[each.target] != MISSING) | (kind == "->"))
    ordered = np.array(sorted(rests), np.int64).reshape(-1, 3)
    return Demands(
        observed,
        (observed != MISSING) * np.where(soft, 1, HARD)[:, None],
        np.array([*range(len(full)), *range(len(names), len(observed))], np.int64),
        held,
        np.searchsorted(ordered[:, 0], np.arange(len(observed) + 1)),
        ordered,
        np.array(arrows, np.int64).reshape(-1, 4),
        np.array(named, bool).reshape(-1, genes),
        problem.dynamics == "sync",
    ), np.maximum(values, 0)


def _acyclic(constraints: Constraints, held: Collection[int]) -> bool:
    pools = {gene: space.pool.tolist() for gene, space in enumerate(constraints.spaces) if gene not in held}
    try:
        TopologicalSorter(pools).prepare()
    except CycleError:
        return False
    return True


def rules_of(
    constraints: Constraints, prior: RulePrior | None, start: Sequence[AnyRule]
) -> tuple[Rules, list[str]]:
    """And the tables as text. Without a prior, all rules are alike. Those of the `start` are always there."""
    spaces, form = constraints.spaces, max(space.form for space in constraints.spaces)
    pools = [[*sorted(s.required), *(g for g in s.pool.tolist() if g not in s.required)] for s in spaces]
    pairs = [(source, gene) for gene, pool in enumerate(pools) for source in pool]
    widest = [min(space.widest, max(WIDEST_TABULATED, len(space.required))) for space in spaces]
    start = [Rule.constant(0) if gene in constraints.given else rule for gene, rule in enumerate(start)]
    own = (positive(rule, pool)[2] for rule, pool in zip(start, pools, strict=True))
    usual = (table for size in range(min(max(widest), WIDEST_TABULATED) + 1) for table in _tables(size, form))
    texts = sorted({*usual, *own}, key=lambda table: (len(table), table))
    sizes = np.array(list(map(tables.width, texts)))
    outputs, signs = (
        np.zeros((len(texts), 1 << sizes[-1]), np.int8),
        np.zeros((len(texts), sizes[-1]), np.int8),
    )
    for at, text in enumerate(texts):
        outputs[at, : len(text)] = np.frombuffer(text.encode(), np.uint8) - ord("0")
        signs[at, : sizes[at]] = [SIGNS[sign] for sign in reversed(tables.signs(text))]
    forms = np.array([tables.form(t) if len(t) <= 1 << WIDEST_TABULATED else Form.OTHER for t in texts])
    shape = prior.shapes[sizes, forms] / UNITS_PER_NAT if prior else np.zeros(len(texts))
    unate = (signs > 0).sum(axis=1) == sizes
    likely = np.exp(np.minimum.reduceat(shape, first := np.unique(sizes, return_index=True)[1]))
    steps = np.exp(-shape) * np.repeat(likely, np.diff([*first, len(texts)])) * 2.0 ** (sizes * unate)
    sources, targets = np.array(pairs, np.int64).reshape(-1, 2).T
    order = np.argsort(sources, kind="stable")
    prices = [prior.prices(gene, source) if prior else (0, 0) for source, gene in pairs]
    rests = sum(each.statement.kind == "steady" for each in constraints.statements) + len(constraints.states)
    extra = [min(space.regulator_sets // 8, rests // 2, MOST_EXTRA) for space in spaces]
    return Rules(
        np.concatenate([constraints.genes, np.repeat(constraints.genes, extra)]),
        np.cumsum([0, *map(len, pools)]),
        np.array([len(space.required) for space in spaces]),
        np.maximum(widest, [len(rule.regulators) for rule in start]),
        sources.copy(),
        np.array([SIGNS[spaces[gene].signs.get(source)] for source, gene in pairs], np.int64),
        np.reshape(prices, (-1, 2)) / UNITS_PER_NAT,
        np.searchsorted(sources[order], np.arange(len(spaces) + 1)),
        targets[order],
        outputs,
        signs,
        unate,
        shape,
        np.searchsorted(sizes, np.arange(max(sizes[-1], *widest) + 2)),
        np.concatenate([[0], np.cumsum(np.maximum(steps, math.exp(-12)))]),
        Forest.of([constraints.given.get(gene, []) for gene in constraints.genes]),
    ), texts


SIGNS = {"+": 1, "-": -1, "±": 0, None: 0}


def positive(rule: AnyRule, pool: list[int]) -> tuple[list[int], int, str]:
    """A rule's places in the pool, its flips and its table, as a chain keeps them."""
    assert isinstance(rule, Rule)
    places = sorted(map(pool.index, rule.regulators))
    ranks = [len(places) - 1 - rule.regulators.index(pool[place]) for place in places]
    unate = "±" not in rule.signs
    flips = sum(1 << at for at, rank in enumerate(ranks) if unate and rule.signs[-1 - rank] == "-")
    rows = (
        sum(((row ^ flips) >> at & 1) << rank for at, rank in enumerate(ranks))
        for row in range(len(rule.table))
    )
    return places, flips, "".join(rule.table[row] for row in rows)


@cache
def _tables(size: int, form: Form) -> list[str]:
    """Past three regulators they are unate, and past four nested: the others are many, and implausible."""
    found = tabulated(
        size, min(form, Form.OTHER if size <= SMALL else Form.UNATE if size == 4 else Form.NESTED)
    )
    wanted = (found.forms == Form.OTHER) | ~found.falls.any(axis=1)
    return list(map(found.table, np.flatnonzero(wanted).tolist()))
