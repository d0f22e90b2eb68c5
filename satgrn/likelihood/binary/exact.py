"""The posterior of a few transitions, by summing over every rule. It needs no compiled code.

The inputs are taken as read, and a flipped input is allowed for by a higher rate of mismatches.
"""

from collections.abc import Sequence
from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from satgrn.candidates.classes import Tabulated, tabulated
from satgrn.candidates.evidence import Evidence
from satgrn.candidates.rule_prior import UNITS_PER_NAT
from satgrn.candidates.space import RuleSpace
from satgrn.candidates.tables import class_errors
from satgrn.candidates.target import BROKEN, Target, targets_of
from satgrn.constraints.system import Constraints
from satgrn.likelihood.binary.timeline import Timeline, denoised
from satgrn.likelihood.fitted import FittedModel
from satgrn.mcmc.samples import SIGNS, Draw
from satgrn.model import AnyRule, Floats, Form, Ints, Rule
from satgrn.prior import noise
from satgrn.prior.fixed import default_prior

WIDEST = 3
MOST_SETS = 12_000
MOST_GENES = 1000
"""Within these, the sum is quicker than loading the compiled chains."""
NEGLIGIBLE = 0.002
"""An edge with less support is not listed."""
RATES = np.geomspace(0.0125, 0.4, 6)
"""The noise rates that are summed over. A few transitions cannot tell finer steps apart."""


class _Size(NamedTuple):
    """One gene's rules of one size. `scores` is rate x set x table: the log of prior times likelihood."""

    sets: Ints
    tables: Tabulated
    scores: Floats


def is_small(spaces: Sequence[RuleSpace]) -> bool:
    return (
        all(space.widest <= WIDEST and space.given is None for space in spaces)
        and sum(s.regulator_sets for s in spaces) <= MOST_SETS
        and len(spaces) <= MOST_GENES
    )


def exact_posterior(constraints: Constraints) -> FittedModel:
    problem, spaces, fixed_rows = constraints.problem, constraints.spaces, constraints.fixed_rows
    timeline, prior, rate = Timeline.of(problem, fixed_rows), default_prior(problem), problem.noise
    rates = RATES if rate is None else np.array([rate])
    evidence = Evidence.of(timeline.observed[:-1], timeline.observed[1:], timeline.ruled[1:]) + fixed_rows
    genes = [
        [_size(target, size, rates) for size in target.sizes]
        for target in targets_of(evidence, spaces, 1, prior)
    ]
    fits = np.array([np.logaddexp.reduce([_total(each.scores) for each in gene]) for gene in genes])
    scores = fits.sum(axis=0) + noise.log_shares(rates)
    by_rate = np.exp(scores - np.logaddexp.reduce(scores))
    chances = [
        [np.tensordot(by_rate, np.exp(each.scores - fit[:, None, None]), 1) for each in gene]
        for gene, fit in zip(genes, fits, strict=True)
    ]
    outputs, edges = np.zeros(timeline.observed.shape), np.zeros((len(spaces), len(spaces), len(SIGNS)))
    for gene, (parts, masses) in enumerate(zip(genes, chances, strict=True)):
        for (sets, tables, _), mass in zip(parts, masses, strict=True):
            rows = timeline.guess[:-1, sets] @ (1 << np.arange(sets.shape[1])[::-1])
            outputs[1:, gene] += (mass @ tables.outputs)[np.arange(len(sets)), rows].sum(axis=1)
            for sign in range(len(SIGNS)):
                shared = mass @ (tables.rises + 2 * tables.falls == sign + 1)
                edges[:, gene, sign] += np.bincount(sets.ravel(), shared.ravel(), len(spaces))

    def draw(count: int, rng: "np.random.Generator") -> list[Draw]:
        """All genes of a network are drawn under one rate."""
        drawn = rng.choice(len(rates), count, p=by_rate)
        rules = np.empty((count, len(genes)), dtype=object)
        for at, gene in product(np.unique(drawn).tolist(), range(len(genes))):
            masses = [np.exp(each.scores[at] - fits[gene, at]) for each in genes[gene]]
            rules[drawn == at, gene] = _draw(genes[gene], masses, int((drawn == at).sum()), rng)
        return [Draw(tuple(network)) for network in rules]

    support = {(s, t): edges[s, t].tolist() for s, t in np.argwhere(edges.sum(axis=2) > NEGLIGIBLE).tolist()}
    states = np.where(
        timeline.observed < 0, np.where(timeline.ruled, outputs, timeline.guess), timeline.observed
    )
    return FittedModel(
        "sync", 1, denoised(problem, timeline, states, float(by_rate @ rates)), support, outputs[1:], draw
    )


def _size(target: Target, size: int, rates: Floats) -> _Size:
    space = target.space
    sets = np.array(
        [each for each in combinations(space.pool.tolist(), size) if space.required <= set(each)], np.int64
    )
    tables, prices = tabulated(size, space.form), target.prices(sets)
    errors = class_errors(target, sets, target.cells(sets), tables)
    counted = (target.weights != 0) & ~target.fixed
    readable = ((target.inputs[:, sets] >= 0).all(axis=2) & counted[:, None]).sum(axis=0)[:, None]
    paid = prices[..., 0] @ ~tables.falls.T + prices[..., 1] @ tables.falls.T
    paid = np.where(tables.forms == Form.OTHER, prices.max(axis=2).sum(axis=1)[:, None], paid)
    # A usual rule passes on about one flip of its inputs, whatever its size.
    missing = (2 * rates * (1 - rates) if size else rates)[:, None, None]
    scores = errors * np.log(2 * missing) + (readable - errors) * np.log(2 - 2 * missing)
    scores -= (target.shapes[size][tables.forms] + paid) / UNITS_PER_NAT
    return _Size(sets, tables, np.where(errors < BROKEN, scores, -float(BROKEN)))


def _total(scores: Floats) -> Floats:
    top = scores.max(axis=(1, 2))
    return np.asarray(top + np.log(np.exp(scores - top[:, None, None]).sum(axis=(1, 2))))


def _draw(parts: list[_Size], masses: list[Floats], count: int, rng: "np.random.Generator") -> list[AnyRule]:
    flat = np.concatenate([mass.ravel() for mass in masses])
    starts = np.cumsum([0, *(mass.size for mass in masses)])
    rules: list[AnyRule] = []
    for pick in rng.choice(len(flat), count, p=flat / flat.sum()):
        part = np.searchsorted(starts, pick, side="right") - 1
        sets, tables, _ = parts[part]
        at, table = divmod(pick - starts[part], len(tables.forms))
        rules.append(Rule(tuple(sets[at].tolist()), tables.table(table)))
    return rules
