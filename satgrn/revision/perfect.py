"""The revision of binary series that a few changes fit perfectly. It is a sum, and needs no chains."""

import math

import numpy as np

from satgrn.model import AnyRule
from satgrn.prior import noise
from satgrn.revision.belief import Belief
from satgrn.revision.nearest import Nearest
from satgrn.revision.proposals import HARD, Proposals, Proposer, together
from satgrn.revision.revising import Revising
from satgrn.runtime.run import Run
from satgrn.search.objective import Outcome
from satgrn.summary import RevisedModels, Weighted

SPARE_GENES = 3
"""Mismatches in over half of the genes point to noise. A small model may have a few more without it."""
MOST_EDITS = 3
"""Regulators added or dropped. A rule that is further off costs more than misreading its gene."""


def perfect(constraints: Revising, run: Run) -> Belief | None:
    """Find changes that leave no mismatch, if each is likelier than that its gene alone was misread."""
    states = constraints.problem.data.transitions.before
    outputs = constraints.evidence.weights[: len(states)]
    proposer = Proposer(constraints, states, HARD * outputs)
    values = int(constraints.counted.sum())
    errors = {gene: round(proposer.loss(gene, rule) / HARD) for gene, rule in constraints.model.rules.items()}
    wrong = sorted((gene for gene in errors if errors[gene]), key=errors.__getitem__)
    if not constraints.old.keys() >= set(wrong):
        return None
    searching = 2 * len(wrong) <= len(constraints.old) + SPARE_GENES
    edits = {}
    options = {}
    for gene in wrong:
        old = constraints.old[gene]
        edits[gene] = _flawless(constraints, proposer, gene, searching, run)
        misread = math.inf
        if proposer.keeps_fixed_rows(gene, old):
            misread = noise.cost_of(errors[gene], values) - noise.cost_of(0, values)
        if together(edits[gene]) >= misread:
            return None
        options[gene] = {**edits[gene], old: misread}
    best = {gene: min(own, key=own.__getitem__) for gene, own in edits.items()}
    rate = noise.expected_rate(0, values)
    return Belief(
        Outcome(not wrong, "kernel", constraints.revised(best)),
        RevisedModels(constraints.model.rules, [Weighted(options)]),
        evidence=Proposer(constraints, states, np.log(1 / rate - 1) * outputs),
        weighed=edits,
    )


def _flawless(constraints: Revising, proposer: Proposer, gene: int, searching: bool, run: Run) -> Proposals:
    """Return the edits that leave a gene no mismatch. If there is none, it may go on `searching` further."""
    old = constraints.old[gene]
    nearest = Nearest.of(constraints, constraints.evidence, gene, old)
    if nearest.floor:
        return {}

    def fitting(proposals: Proposals) -> dict[AnyRule, float]:
        return {rule: nats for rule, nats in proposals.items() if not proposer.loss(gene, rule)}

    found = fitting(proposer.near(gene, old, HARD))
    if found or not searching:
        return found
    for _, fresh in proposer.fresh([gene], run):
        found |= fitting(fresh)
    nearest.deepen(MOST_EDITS, run)
    patches = () if nearest.gap.errors else nearest.rules
    return {rule: proposer.patch_cost(gene, old, rule) for rule in patches} | found
