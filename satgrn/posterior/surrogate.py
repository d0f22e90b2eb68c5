"""Turns a posterior into a surrogate cost for each rule. docs/noise.md gives the formula."""

from collections import defaultdict

import numpy as np

from satgrn.candidates.evidence import Evidence
from satgrn.candidates.rule_prior import RulePrior
from satgrn.posterior.fitted import FittedModel
from satgrn.posterior.timeline import RULED

SURE_OUTPUT = 4
"""The weight of an output that the posterior is sure of."""
EDGE_STAKE = {"sync": 0.3, "async": 0.3, "graded": 4.0}
"""What a surely false regulator costs, as a share of getting every output wrong."""
WORTHWHILE = {"sync": 0.3, "async": 0.3, "graded": 0.2}
"""The support above which a regulator costs less than an empty slot."""
FORM_STAKES = np.array([0, 0.1, 0.2])
WRONG_SIGN, UNSUPPORTED = 0.25, 1.0
SPARE = 0.5
PRICE = 10


def learnt_prior(posterior: FittedModel, k: int) -> RulePrior:
    """Each of a gene's k slots costs less the better its regulator is supported."""
    timeline, worthwhile = posterior.timeline, WORTHWHILE[posterior.update]
    rows = max(10, (timeline.governed == RULED).any(axis=1).sum())
    stake = EDGE_STAKE[posterior.update] * SURE_OUTPUT * rows * PRICE
    varies = ((timeline.observed == 0).any(axis=0) & (timeline.observed == 1).any(axis=0)).tolist()
    wanted = (posterior.sizes @ np.arange(posterior.sizes.shape[1]) + SPARE).tolist()
    ranked: dict[int, int] = defaultdict(int)
    listed: list[dict[int, tuple[int, int]]] = [{} for _ in varies]
    empty = round(stake * (1 - worthwhile))
    for (source, target), (chance, sign) in sorted(posterior.support.items(), key=lambda item: -item[1][0]):
        ranked[target] += 1
        price = round(stake * (1 - chance))
        # Of regulators that stand in for each other, only as many as the gene likely has earn their slot.
        if ranked[target] > wanted[target] or not (varies[source] and varies[target]):
            price = max(price, empty + 1 + price // 50)
        wrong = price + round(stake * WRONG_SIGN * chance) * (sign != "±")
        listed[target][source] = (wrong, price) if sign == "-" else (price, wrong)
    slots = min(k, len(varies))
    shapes = empty * np.arange(slots, -1, -1)[:, None] + np.rint(stake * FORM_STAKES).astype(np.int64)
    return RulePrior(shapes, [round(stake * (1 + UNSUPPORTED))] * len(varies), listed)


def denoised(posterior: FittedModel) -> Evidence:
    """The likeliest true states, with each output weighted by how sure the posterior is of it."""
    weights = np.rint(SURE_OUTPUT * (2 * posterior.outputs - 1)).astype(np.int64) * (
        posterior.timeline.governed == RULED
    )
    rows = np.flatnonzero(weights.any(axis=1))
    return Evidence(
        (posterior.states[rows - 1] > 0.5).astype(np.int8),
        weights[rows],
        np.zeros(weights[rows].shape, dtype=bool),
    )
