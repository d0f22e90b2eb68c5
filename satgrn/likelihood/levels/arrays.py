"""The arrays that a chain shares with its compiled steps."""

from functools import cache
from typing import NamedTuple

import numpy as np

from satgrn.candidates.classes import tabulated
from satgrn.likelihood.levels.courses import Rows
from satgrn.likelihood.levels.kalman import FIGURES, PARAMETERS
from satgrn.model import Flags, Floats, Form, Ints, States
from satgrn.prior.learnt import Hyperparameters
from satgrn.prior.rule_choices import RuleChoices

WIDEST, SHORTLIST = 5, 12
FORM_SHARES = (0.9, 0.07, 0.03)
"""The prior's mixture of nested canalizing, unate and arbitrary tables."""


class Levels(NamedTuple):
    """Gene x row. A level's variance is `noise` times its gene's, plus `outlying`; a `noise` of 0 skips it.

    `start` has the mean of a course's first activity in its first row. `lowest` is gene x log parameter.
    """

    values: Floats
    noise: Floats
    outlying: Floats
    spikes: Flags
    start: Floats
    start_variance: Floats
    lowest: Floats


class Tables(NamedTuple):
    """Those of each size begin at `first[size]`. `signs` is row x table, ±1/2; `weights` is form x table."""

    first: Ints
    bits: Ints
    signs: Floats
    slopes: Ints
    weights: Floats


class FixedRows(NamedTuple):
    inputs: States
    weights: Ints


class Given(NamedTuple):
    """`activities` is response x gene x row, with one more row in front. `previous` is gene x row.

    The given rules count as further genes, each of which can be the one regulator of its target.
    """

    rows: Rows
    levels: Levels
    activities: Floats
    previous: Floats
    choices: RuleChoices
    tables: Tables
    fixed: FixedRows


class State(NamedTuple):
    """By gene. `regulators[gene]` is a row of sources and a row of their responses.

    `levels` has each table row's level, which `amplitudes` and `shifts` (the offset and the deviations) make
    up. `pushed` is gene x course, and `degrees` counts each gene's targets by slope.
    """

    regulators: Ints
    sizes: Ints
    slopes: Ints
    tables: Ints
    levels: Floats
    amplitudes: Floats
    shifts: Floats
    theta: Floats
    pushed: Ints
    degrees: Ints
    shortlists: Ints
    scores: Floats

    @classmethod
    def unregulated(cls, theta: Floats, courses: int) -> "State":
        def table(*shape: int, kind: type = np.int64) -> np.ndarray:
            return np.zeros((len(theta), *shape), kind)

        rules = table(2, WIDEST), table(), table(WIDEST), table()
        levels = table(1 << WIDEST, kind=float) + 0.5, table(kind=float), table(WIDEST + 1, kind=float)
        return cls(
            *rules, *levels, theta.copy(), table(courses), table(4), table(SHORTLIST) - 1, table(kind=float)
        )


class Start(NamedTuple):
    """By gene: two regulators, how many of them count, a place in `Tables`, and a log rate."""

    sources: Ints
    sizes: Ints
    tables: Ints
    rates: Floats


class Priors(NamedTuple):
    """`means` and `spreads` are those of the genes' log parameters. `responses` and `push_shares` are logs.

    `pushes` has a row, as in `gains`, for each kind of push on one course. The likelihood has a `power`.
    """

    hyper: Hyperparameters
    means: Floats
    spreads: Floats
    responses: Floats
    pushes: Floats
    push_shares: Floats
    amplitude: float
    amplitude_sd: float
    offset: float
    constant: float
    deviation: float
    power: float


class Work(NamedTuple):
    """Room for the kernels, which allocate nothing. A filter and its whitened columns have two sides."""

    figures: Floats
    white: Floats
    columns: Floats
    earlier: Floats
    nothing: Floats
    smoothed: Floats
    logdets: Floats
    pushes: Floats
    best: Floats
    factor: Floats
    pulls: Floats
    shared: Floats
    projected: Floats
    curvature: Floats
    slope: Floats
    steps: Floats
    masses: Floats
    amplitudes: Floats
    chances: Floats
    leans: Floats
    proposals: Floats
    cumulative: Floats
    theta: Floats
    decoys: Floats
    directions: Floats
    regulators: Ints
    pushed: Ints

    @classmethod
    def sized(cls, given: Given) -> "Work":
        (genes, rows), courses, curves = given.previous.shape, len(given.rows.kinds), len(given.rows.curves)
        cells, tables = 1 << WIDEST, len(given.tables.bits)
        by_row = (
            (2, FIGURES, rows),
            (2, curves + 1, rows),
            (cells, rows),
            (cells, rows),
            rows,
            (3, genes, rows),
        )
        by_curve = (curves, curves), curves, curves, (cells, curves)
        by_cell = (cells, cells), cells, (WIDEST + 1, cells + 2), tables, (2, tables)
        shapes = (
            *by_row,
            courses,
            (courses, 2),
            courses,
            *by_curve,
            *by_cell,
            *[given.activities.shape[1]] * 4,
            PARAMETERS,
            2,
        )
        directions = np.vstack([np.ones(cells), (np.arange(cells) >> np.arange(WIDEST)[:, None] & 1) - 0.5])
        return cls._make(
            [*map(np.zeros, shapes), directions, np.zeros((2, WIDEST), np.int64), np.zeros(courses, np.int64)]
        )


@cache
def all_tables(widest: int) -> Tables:
    """Levels cannot tell the rarer forms apart, so those of 3 regulators are unate, and wider ones nested."""
    bits, signs, slopes, weights = [], [], [], []
    for size in range(widest + 1):
        own = tabulated(size, Form.OTHER if size < 3 else Form.UNATE if size == 3 else Form.NESTED)
        bits.append(own.outputs.astype(np.int64) @ (1 << np.arange(1 << size)))
        signs.append(np.pad(own.outputs - 0.5, ((0, 0), (0, (1 << WIDEST) - (1 << size)))))
        slopes.append(np.pad((own.rises + 2 * own.falls)[:, ::-1], ((0, 0), (0, WIDEST - size))))
        allowed = own.forms <= np.arange(len(Form))[:, None]
        mixture = allowed * (FORM_SHARES @ (allowed / allowed.sum(axis=1, keepdims=True)))
        weights.append(mixture / mixture.sum(axis=1, keepdims=True))
    first = np.cumsum([0, *map(len, bits)])
    return Tables(
        first, np.concatenate(bits), np.vstack(signs).T.copy(), np.vstack(slopes), np.hstack(weights)
    )
