"""Rules to start the chains from. Among many genes, the kernel finds what single steps would miss."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from satgrn.candidates.default_prior import SIZES, shapes
from satgrn.candidates.evidence import Evidence
from satgrn.candidates.row_costs import RowCosts
from satgrn.candidates.rule_prior import UNITS_PER_NAT, RulePrior
from satgrn.candidates.space import RuleSpace
from satgrn.model import Rule
from satgrn.posterior.model import mismatch_price
from satgrn.runtime.run import Run

MOST_STEPS = 2.5e13
"""Regulator sets x transitions that the kernel may score. Beyond it, the rules get narrower."""
RATE, NESTED_SHARE = 0.12, 0.4


def seeds(evidence: Evidence, spaces: Sequence[RuleSpace], genes: Sequence[int], run: Run) -> dict[int, Rule]:
    """Each of these genes' best rule of up to 3 regulators, under a prior that is open to any form."""
    pools, rows = [len(space.pool) for space in spaces], evidence.weights.any(axis=1).sum()
    widest = max(
        size for size in range(4) if rows * sum(float(math.comb(pool, size)) for pool in pools) <= MOST_STEPS
    )
    spaces = [replace(space, k=max(min(space.k, widest), len(space.required))) for space in spaces]
    prices = shapes(max(space.k for space in spaces), np.ones_like(SIZES), NESTED_SHARE)
    # The kernel's bound leaves out the regulators' prices, so it is far tighter with them in the shapes.
    prices += round(UNITS_PER_NAT * math.log(max(pools))) * np.arange(len(prices))[:, None]
    prior = RulePrior(prices, [0] * len(spaces), [{}] * len(spaces))
    lists = RowCosts(evidence, spaces, mismatch_price(RATE), prior).cheapest(genes, 1, run)
    return {
        gene: listed.candidates[0].rule
        for gene, listed in zip(genes, lists, strict=True)
        if listed.candidates
    }
