"""Fits a noise model to the data and freezes it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from satgrn.candidates.evidence import Evidence
from satgrn.candidates.plausibility import UNITS_PER_NAT
from satgrn.candidates.row_costs import RowCosts
from satgrn.candidates.space import RuleSpace
from satgrn.model import Network, Problem, Sign
from satgrn.noise.model import NoiseModel, mismatch_price
from satgrn.noise.prior import plausibility
from satgrn.run import Run


def estimate(problem: Problem, spaces: Sequence[RuleSpace], pins: Evidence, run: Run) -> NoiseModel:
    data = problem.data
    filled = replace(data, series=tuple(replace(s, states=np.maximum(s.states, 0)) for s in data.series))
    counted = ~data.transitions.held
    for transition, gene in problem.ignore:
        counted[transition, gene] = False
    rate, prior = problem.noise or 0.1, plausibility(problem)
    evidence = Evidence.of(filled.transitions.before, data.transitions.after, counted) + pins
    costs = RowCosts(evidence, spaces, mismatch_price(rate), prior)
    menus = [menu.candidates for menu in costs.menus(range(len(spaces)), 50, run)]
    odds = [np.exp([(menu[0].cost - cost) / UNITS_PER_NAT for cost, _ in menu]) for menu in menus]
    chances = [each / each.sum() for each in odds]
    shares: dict[tuple[int, int], dict[Sign, float]] = defaultdict(lambda: defaultdict(float))
    for gene, menu in enumerate(menus):
        for (_, rule), chance in zip(menu, chances[gene].tolist(), strict=True):
            for source, sign in zip(rule.regulators, rule.signs, strict=True):
                shares[source, gene][sign] += chance
    support = {edge: (min(1.0, sum(by.values())), max(by, key=by.__getitem__)) for edge, by in shares.items()}

    def draw(count: int, rng: np.random.Generator) -> list[Network]:
        picks = [
            [menu[at].rule for at in rng.choice(len(menu), count, p=chance)]
            for menu, chance in zip(menus, chances, strict=True)
        ]
        return [Network(data.genes, rules) for rules in zip(*picks, strict=True)]

    return NoiseModel(rate, "sync", 1, prior, costs, support, (), filled, draw)
