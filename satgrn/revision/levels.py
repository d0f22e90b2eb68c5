"""What levels and cells cannot say about a rule. They show how a gene moves, more than its state."""

from dataclasses import replace
from itertools import product

import numpy as np

from satgrn.io.models.rules import rule_of
from satgrn.model import AnyRule, Floats, Prior, Rule
from satgrn.model.formula import FALSE, TRUE, literal
from satgrn.problem import Problem
from satgrn.revision.proposals import Proposals, Proposer
from satgrn.revision.revising import Revising

FLAT = 6.0
"""How far a level seems to move through noise alone, in units of that noise."""
NATS_A_UNIT = 0.4
"""What each unit more says against the gene staying in one state."""
LEAST_NATS = 0.5
"""The cost of a gene being on throughout, or off, where its level does not move at all."""
MISREADING = 0.3
"""The cost of each nat that misread cells put against a true rule. One in ten simulated ones has 8."""
MOST_NATS = 12.0
"""An apparent rule that costs more is less likely than a change, and is left out."""
MOST_STUCK = 4
"""Of a rule's regulators, since each triples the rules to work out."""
MOST_APPARENT = 16
"""For a gene, since a visit to it scores them all."""


def apparent_rules(gene: int, rule: AnyRule, spans: Floats) -> Proposals:
    """Return what the rule looks like if genes that hardly move are on, or off, throughout.

    None of these is a change. `spans` has how far each level moves, in units of its noise.
    """
    nats = LEAST_NATS + NATS_A_UNIT * np.maximum(spans - FLAT, 0)
    flat = (source for source in rule.regulators if nats[source] < MOST_NATS)
    stuck = sorted(flat, key=nats.__getitem__)[:MOST_STUCK]
    found: Proposals = dict.fromkeys(map(Rule.constant, (0, 1)), float(nats[gene]))
    for values in product((None, FALSE, TRUE), repeat=len(stuck)):
        held = {source: value for source, value in zip(stuck, values, strict=True) if value}
        inputs = {source: literal(source) for source in rule.regulators} | held
        other = rule_of(rule.formula.substituted(inputs.__getitem__), "")
        found[other] = min(found.get(other, np.inf), float(nats[[*held]].sum()))
    others = (other for other in found if other != rule and found[other] < MOST_NATS)
    return {other: found[other] for other in sorted(others, key=found.__getitem__)[:MOST_APPARENT]}


def misread_rules(gene: int, rule: AnyRule, evidence: Proposer) -> Proposals:
    """Return the same for single cells, in which any gene's switches may be misread, but seldom by much."""
    against = evidence.loss(gene, rule)
    found = apparent_rules(gene, rule, np.zeros(evidence.states.shape[1]))
    return {
        other: nats + MISREADING * max(against - evidence.loss(gene, other), 0)
        for other, nats in found.items()
    }


def among_measured(constraints: Revising) -> tuple[Revising, list[int]]:
    """Return the problem on the genes that have levels, and the changeable rules that those cannot test.

    A gene that reads an unmeasured one is given a constant, which leaves its course to a drive from outside.
    """
    problem = constraints.problem
    model = constraints.model
    data = problem.data.measured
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
        washout=problem.washout,
        model=replace(model, genes=data.genes, rules=rules, regulations={}, source=None),
        change=tuple(data.genes[gene] for gene in constraints.old if gene in tested),
    )
    own = Revising.widened(smaller)
    spaces = list(own.spaces)
    for gene in own.old:
        spaces[gene] = replace(whole := constraints.spaces[gene], pool=whole.pool[whole.pool < count])
    return replace(own, spaces=tuple(spaces)), [gene for gene in constraints.old if gene not in tested]
