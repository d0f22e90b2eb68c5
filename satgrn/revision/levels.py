"""What levels cannot say about a rule. They show how a gene moves, and not whether it is on or off."""

from dataclasses import replace
from itertools import product

import numpy as np

from satgrn.io.models.rules import rule_of
from satgrn.model import AnyRule, Floats, Prior, Rule
from satgrn.model.formula import FALSE, TRUE, literal
from satgrn.problem import Problem
from satgrn.revision.proposals import Proposals
from satgrn.revision.revising import Revising

FLAT, NATS_A_SWING, EITHER = 6.0, 0.4, 0.5
"""The swing that noise gives; what each unit more says against staying in one state; the least cost."""
MOST_STUCK, MOST_EXCUSES, DEAREST = 4, 16, 12.0


def excuses(gene: int, rule: AnyRule, swings: Floats) -> Proposals:
    """What the rule looks like if genes that hardly move are on, or off, throughout. That is no change."""
    nats = EITHER + NATS_A_SWING * np.maximum(swings - FLAT, 0)
    stuck = sorted((source for source in rule.regulators if nats[source] < DEAREST), key=nats.__getitem__)[
        :MOST_STUCK
    ]
    found: Proposals = dict.fromkeys(map(Rule.constant, (0, 1)), float(nats[gene]))
    for values in product((None, FALSE, TRUE), repeat=len(stuck)):
        held = {source: value for source, value in zip(stuck, values, strict=True) if value}
        other = rule_of(
            rule.formula.substituted(({s: literal(s) for s in rule.regulators} | held).__getitem__), ""
        )
        found[other] = min(found.get(other, np.inf), float(nats[[*held]].sum()))
    cheapest = sorted(
        (other for other in found if other != rule and found[other] < DEAREST), key=found.__getitem__
    )
    return {other: found[other] for other in cheapest[:MOST_EXCUSES]}


def among_measured(constraints: Revising) -> tuple[Revising, list[int]]:
    """The problem on the genes that have levels, and the changeable rules that those cannot test.

    A gene that reads an unmeasured one is given a constant, which leaves its course to a drive from outside.
    """
    problem, model, data = constraints.problem, constraints.model, constraints.problem.data.measured
    assert data
    count = len(data.genes)
    tested = {g: rule for g, rule in model.rules.items() if max(g, *rule.regulators, 0) < count}
    rules = {gene: tested.get(gene) or Rule.constant(0) for gene in range(count)}
    smaller = Problem(
        data,
        k=problem.k,
        prior=Prior(
            tuple(e for e in problem.prior.edges if e.status == "likely" and {*e[:2]} <= {*data.genes})
        ),
        noise=problem.noise,
        update="auto" if data.cells else "graded",
        lag=problem.lag,
        model=replace(model, genes=data.genes, rules=rules, regulations={}, source=None),
        change=tuple(data.genes[gene] for gene in constraints.old if gene in tested),
    )
    own = Revising.widened(smaller)
    spaces = list(own.spaces)
    for gene in own.old:
        spaces[gene] = replace(whole := constraints.spaces[gene], pool=whole.pool[whole.pool < count])
    return replace(own, spaces=tuple(spaces)), [gene for gene in constraints.old if gene not in tested]
