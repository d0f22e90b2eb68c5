"""Revisions under noise by the solver: for states and statements, and for a few transitions.

The solver finds each set of genes that can mend the model at little cost. A set weighs as much as all the
edits of its genes together that do so, times the chance that the readings which it leaves are wrong.
"""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from satgrn.candidates.evidence import Evidence
from satgrn.candidates.rule_prior import UNITS_PER_NAT, mismatch_price
from satgrn.candidates.target import Target
from satgrn.constraints.base import Case
from satgrn.constraints.statements.steady import Steady
from satgrn.dynamics.fit import observed_values
from satgrn.errors import StoppedError
from satgrn.model import AnyRule, Network
from satgrn.model.states import holding
from satgrn.prior import noise
from satgrn.revision.belief import Belief
from satgrn.revision.distance import Distance, finest_share
from satgrn.revision.proposals import HARD, Proposals, Proposer, together
from satgrn.revision.revising import Revising
from satgrn.revision.search import RevisionSearch
from satgrn.runtime.budget import Revise
from satgrn.runtime.run import Run
from satgrn.search.heuristics.refitting import completed
from satgrn.search.objective import Outcome
from satgrn.search.statements import fitted_states
from satgrn.summary import RevisedModels, Weighted, effective_count, shares_of

RIVAL_NATS = 4
"""A set that costs so much more than the best has under 2% of its weight."""
MOST_CHECKED = 24
"""Of a gene's edits, since each is checked against all the constraints."""
HIGHEST_RATE = 0.4
"""Of noise. At a half a mismatch would cost nothing, and the search would have no aim."""
UNFINISHED = (
    "Other genes might mend the model as well: the search for those was not finished. "
    "The probabilities are widened for that."
)


def evidence_of(constraints: Revising, case: Case) -> Evidence:
    """The transitions as the network fills them, and the states in which it rests."""
    evidence = completed(constraints, case.network).evidence
    for each in (each for each in constraints.statements if isinstance(each, Steady)):
        state = holding(case.states[each.target], each.held)[None]
        evidence += Evidence.of(state, state, ~np.isin([constraints.genes], [*each.held]), fixed=True)
    return evidence


class Mending(NamedTuple):
    """A valid network, and the cost in nats of all those that change the same genes.

    For each changed or new gene, `options` has the rules that could stand in, with their costs. For each
    changed one, `prices` has the part of those that is the prior's.
    """

    outcome: Outcome
    options: dict[int, Proposals]
    prices: dict[int, Proposals]
    nats: float


class Mendings(NamedTuple):
    """The `outcome` of the search for a valid network, and the mendings `found`, likeliest first."""

    outcome: Outcome
    found: Sequence[Mending] = ()
    finished: bool = True

    @property
    def worth(self) -> float:
        """How many independent draws they stand for. A finished search leaves no doubt."""
        return math.inf if self.finished else effective_count(shares_of(each.nats for each in self.found))

    @property
    def notes(self) -> tuple[str, ...]:
        return () if self.finished else (UNFINISHED,)


def weighed(constraints: Revising, run: Run) -> Belief:
    """Sum over the ways to mend the model."""
    mended = mendings(constraints, run)
    if not mended.found:
        return Belief(mended.outcome)
    weighted = [Weighted(each.options, each.nats) for each in mended.found]
    draws = RevisedModels(constraints.model.rules, weighted, mended.worth)
    outcome = replace(mended.found[0].outcome, proved=mended.outcome.proved and not mended.outcome.cost)
    rate = constraints.problem.noise or _rate(constraints, len(outcome.missed))
    return Belief(
        outcome, draws, draws.gene_sets()[1:], rate, notes=mended.notes, mending=bool(constraints.statements)
    )


def mendings(
    constraints: Revising, run: Run, start: Network | None = None, anchor: Evidence | None = None
) -> Mendings:
    """Find cheap changes to the model, or to a `start`. They pay for altering a row of the `anchor`."""
    old = {gene: start.rules[gene] for gene in constraints.old} if start else constraints.old
    rate = constraints.problem.noise or _first_rate(constraints, start, run)
    # A second search is needed if the first shows that the noise is far lower than it seemed.
    for _ in range(2):
        distance = _distance(constraints, old, anchor, rate)
        search = RevisionSearch(constraints, distance, run.share(Revise.NEAREST))
        best = search.nearest(start)
        if not (best.network or best.proved):
            best = search.resumed(run)
        if not best.network:
            return Mendings(best)
        start = best.network
        later = constraints.problem.noise or _rate(constraints, len(best.missed))
        if later > rate / 2 or not best.proved:
            break
        rate = later
    outcomes = [best]
    finished = True
    try:
        below = best.cost + RIVAL_NATS * UNITS_PER_NAT * distance.whole
        if best.cost:
            outcomes.extend(search.rivals(below, run.share(Revise.RIVALS)))
    except StoppedError:
        finished = False
    found = sorted(
        (_mending(constraints, distance, each, search.edits, run) for each in outcomes),
        key=lambda each: each.nats,
    )
    return Mendings(best, found, finished)


def _first_rate(constraints: Revising, start: Network | None, run: Run) -> float:
    """As if the model were right. That is too high if anything, which only makes changes harder."""
    network = start or constraints.revised({})
    with suppress(StoppedError):
        if (found := fitted_states(constraints, network, run.share(Revise.AS_GIVEN))).network:
            return _rate(constraints, sum(each.gene not in constraints.new for each in found.missed))
    return _rate(constraints, 0)


def _values(constraints: Revising) -> int:
    return observed_values(constraints.problem) - len(constraints.problem.ignore)


def _rate(constraints: Revising, missed: int) -> float:
    return min(HIGHEST_RATE, noise.expected_rate(missed, _values(constraints)))


def misreading(constraints: Revising, missed: int) -> float:
    """Return the cost in nats of so many wrong readings."""
    if rate := constraints.problem.noise:
        return missed * mismatch_price(rate) / UNITS_PER_NAT
    return noise.cost_of(missed, _values(constraints))


def _distance(
    constraints: Revising, old: dict[int, AnyRule], anchor: Evidence | None, rate: float
) -> Distance:
    whole = finest_share(constraints)
    change, edit = constraints.edit_prior.by_counts
    anchors = {}
    if anchor:
        for gene in (*old, *constraints.new):
            space = constraints.spaces[gene]
            anchors[gene] = Target.of(anchor, gene, space, UNITS_PER_NAT * whole, constraints.rule_prior)
    return Distance(
        mismatch_price(rate) * whole,
        origin=old,
        new=frozenset(constraints.new),
        change=round(UNITS_PER_NAT * change) * whole,
        edit=round(UNITS_PER_NAT * edit) * whole,
        whole=whole,
        anchors=anchors,
    )


def _mending(
    constraints: Revising, distance: Distance, found: Outcome, edits: Mapping[int, Case], run: Run
) -> Mending:
    """Give each changed gene in turn the likeliest edit that the plain check accepts.

    The `edits` are known to mend the model on their own.
    """
    assert found.network
    case = Case(found.network, constraints.problem, run, states=found.states)
    options = {}
    prices = {}
    changed = sorted(distance.changed(found.network))
    if len(changed) == 1 and changed[0] in edits and len(edits[changed[0]].missed) <= len(case.missed):
        case = replace(edits[changed[0]], run=run)
    for gene in changed:
        old = distance.origin[gene]
        evidence = evidence_of(constraints, case)
        prices[gene], valid = _valid_edits(constraints, case, evidence, gene, old)
        anchor = distance.anchors.get(gene)
        options[gene] = {
            rule: nats
            + math.log(2) * (_idle(gene, rule, evidence) - _idle(gene, old, evidence))
            + (anchor.error(rule) if anchor else 0)
            for rule, nats in prices[gene].items()
        }
        case = valid[min(valid, key=options[gene].__getitem__)]
    for gene in constraints.new:
        rule = case.network.rules[gene]
        options[gene] = {rule: distance.rule_cost(gene, rule) / distance.whole / UNITS_PER_NAT}
    nats = misreading(constraints, len(case.missed)) + sum(map(together, options.values()))
    cost = distance.cost(case.network.rules, case.missed)
    return Mending(replace(found, network=case.network, missed=case.missed, cost=cost), options, prices, nats)


def _valid_edits(
    constraints: Revising, case: Case, evidence: Evidence, gene: int, old: AnyRule
) -> tuple[Proposals, dict[AnyRule, Case]]:
    """Return the prior costs and cases of the rules that could replace a gene's, and miss no more."""
    rows = evidence.fixed.any(axis=1)
    fixed = Evidence(evidence.inputs[rows], evidence.weights[rows], evidence.fixed[rows])
    # An edit may trade a few mismatches for as many others, but not a fixed row.
    proposer = Proposer(constraints, evidence.inputs[~rows], HARD / 4 * evidence.weights[~rows], fixed)
    offered = proposer.near(gene, old, margin=HARD)
    found = case.network.rules[gene]
    if found not in offered and (nats := proposer.in_place(gene, old).get(found)):
        offered[found] = nats
    ranked = sorted(offered, key=lambda rule: offered[rule] + proposer.loss(gene, rule))
    valid = {found: case}
    with suppress(StoppedError):
        for rule in ranked[:MOST_CHECKED]:
            case.run.check()
            other = replace(case, network=case.network.replacing({gene: rule}))
            if len(other.missed) <= len(case.missed) and constraints.admits(other):
                valid[rule] = other
    return {rule: offered.get(rule) or proposer.patch_cost(gene, old, rule) for rule in valid}, valid


def _idle(gene: int, rule: AnyRule, resting: Evidence) -> int:
    """The steady states in which the gene would also keep its other value. Those say nothing for the rule."""
    flipped = resting.inputs[resting.fixed[:, gene]].copy()
    flipped[:, gene] ^= 1
    return int((rule.evaluate(flipped) == flipped[:, gene]).sum())
