"""Rules to start the chains from. Among many genes, the kernel finds what single steps would miss."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

import numpy as np
from numpy.typing import ArrayLike

from satgrn.candidates.default_prior import SIZES, default_prior, shapes
from satgrn.candidates.evidence import Evidence
from satgrn.candidates.row_costs import RowCosts
from satgrn.candidates.rule_prior import UNITS_PER_NAT, RulePrior, mismatch_price
from satgrn.candidates.space import RuleSpace
from satgrn.constraints.system import Constraints
from satgrn.dynamics.fit import ends
from satgrn.model import AnyRule, Ints
from satgrn.model.filling import carried_forward
from satgrn.runtime.run import Run
from satgrn.search.heuristics.annealing import annealed

STEPS_A_GENE = 5.6e9
"""Regulator sets x transitions that the kernel may score in one search, for each gene of the network."""
MOST_ANNEALED, ANNEALING_RUNS = 40_000, 4
"""Genes² x transitions x updates."""
RATE, NESTED_SHARE = 0.12, 0.4
HOPEFUL_RATE = 0.02
"""It favours wide rules. A chain drops a needless regulator far sooner than it finds a missing pair."""


def affordable(evidence: Evidence, spaces: Sequence[RuleSpace], size: int = 3) -> int:
    """The number of genes whose sets of this size one search may score."""
    sets = sum(float(math.comb(len(space.pool), min(size, space.widest))) for space in spaces)
    return int(STEPS_A_GENE * len(spaces) ** 2 / max(1, sets * evidence.weights.any(axis=1).sum()))


def seeds(
    evidence: Evidence, spaces: Sequence[RuleSpace], genes: Sequence[int], run: Run
) -> dict[int, AnyRule]:
    """Each of these genes' best rule of up to 3 regulators, under a prior that is open to any form."""
    pools = [len(space.pool) for space in spaces]
    widest = max(size for size in range(4) if not size or affordable(evidence, spaces, size) >= len(genes))
    spaces = [replace(space, k=max(min(space.k, widest), len(space.required))) for space in spaces]
    prices = shapes(max(space.k for space in spaces), np.ones_like(SIZES), NESTED_SHARE)
    # The kernel's bound leaves out the regulators' prices, so it is far tighter with them in the shapes.
    prices += round(UNITS_PER_NAT * math.log(max(1, *pools))) * np.arange(len(prices))[:, None]
    prior = RulePrior(prices, [0] * len(spaces), [{}] * len(spaces))
    lists = RowCosts(evidence, spaces, mismatch_price(HOPEFUL_RATE), prior).cheapest(genes, 1, run)
    return {
        gene: listed.candidates[0].rule
        for gene, listed in zip(genes, lists, strict=True)
        if listed.candidates
    }


def seeds_with_steps(
    constraints: Constraints, by_clock: Ints, allowed: tuple[int, int], run: Run
) -> tuple[dict[int, AnyRule], Ints]:
    """Rules to start from where an interval holds several updates, and each transition's number of them.

    Annealing supplies the rules, and a transition keeps the clock's number unless another fits better.
    Single moves cannot get from a rule to its square root, so larger networks start cold, and mix badly.
    """
    data, genes = constraints.problem.data, len(constraints.spaces)
    if genes**2 * len(by_clock) * allowed[1] > MOST_ANNEALED:
        return {}, by_clock
    complete = constraints.but(steps=(1, 1)).filled(carried_forward(data), np.maximum(constraints.states, 0))
    (before, after, held, *_), best = complete.problem.data.transitions, None
    prior = replace(default_prior(constraints.problem), kept=constraints.given)
    options = np.arange(allowed[0], allowed[1] + 1)[:, None]
    tried: list[ArrayLike] = [allowed, *[(by_clock, by_clock)] * bool(np.ptp(by_clock))]
    for network in (
        n for steps in tried for n in islice(annealed(complete, steps, run), ANNEALING_RUNS // len(tried))
    ):
        wrong = ((ends(network, before, held, allowed) != after) & constraints.counted).sum(axis=2)
        wrong = wrong + (options != by_clock) / 2
        cost = mismatch_price(RATE) * wrong.min(axis=0).sum() + sum(
            map(prior.cost, range(genes), network.rules)
        )
        if best is None or cost < best[0]:
            best = cost, dict(enumerate(network.rules)), allowed[0] + wrong.argmin(axis=0)
    return best[1:] if best else ({}, by_clock)
