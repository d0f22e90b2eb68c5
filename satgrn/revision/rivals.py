"""Revisions under noise by the solver: for states and statements, and for a few transitions.

The solver finds each set of genes that can mend the model at little cost. A set weighs as much as all the
edits of its genes together that do so, times the chance that the readings which it leaves are wrong.
"""

import math
from contextlib import suppress
from dataclasses import replace
from itertools import islice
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
from satgrn.revision.belief import Belief, Weighted, marginals
from satgrn.revision.distance import Distance, finest_share
from satgrn.revision.proposals import HARD, Proposals, Proposer
from satgrn.revision.revising import Revising
from satgrn.revision.search import RevisionSearch
from satgrn.runtime.budget import Revise
from satgrn.runtime.run import Run
from satgrn.search.heuristics.refitting import completed
from satgrn.search.objective import Outcome
from satgrn.search.statements import fitted_states

MOST_RIVALS, RIVAL_NATS, MOST_CHECKED = 12, 4, 24
CHANGE_NATS, EDIT_NATS = 1.5, 2.0
"""For the solver: a change beyond the cost of naming its gene, and a regulator added or dropped."""
UNFINISHED = (
    "Other genes might mend the model as well: the search for those was not finished. "
    "The probabilities leave room for one more such change."
)


def evidence_of(constraints: Revising, case: Case) -> Evidence:
    """The transitions as the network fills them, and the states in which it rests."""
    evidence = completed(constraints, case.network).evidence
    for each in (each for each in constraints.statements if isinstance(each, Steady)):
        state = holding(case.states[each.target], each.held)[None]
        evidence += Evidence.of(state, state, ~np.isin([constraints.genes], [*each.held]), fixed=True)
    return evidence


class _Mending(NamedTuple):
    """A valid network, and for each changed gene the rules that could stand in, with their costs in nats."""

    outcome: Outcome
    options: dict[int, Proposals]
    nats: float


def weighed(constraints: Revising, start: Network | None, anchor: Evidence | None, run: Run) -> Belief:
    """A further change to the `start`, if there is one, which pays for each row of the `anchor` it alters."""
    old = {gene: start.rules[gene] for gene in constraints.old} if start else constraints.old
    rate, best = constraints.problem.noise or _first_rate(constraints, start, run), None
    for _ in range(2):
        distance = _distance(constraints, old, anchor, rate)
        search = RevisionSearch(constraints, distance, run.share(Revise.NEAREST))
        if not (best := search.nearest(best.network if best else start)).network:
            return Belief(best)
        later = constraints.problem.noise or _rate(constraints, len(best.missed))
        if later > rate / 2 or not best.proved:
            break
        rate = later
    assert best
    found, whole = [best], True
    try:
        below = best.cost + RIVAL_NATS * UNITS_PER_NAT * distance.whole
        if best.cost:
            found.extend(islice(search.rivals(below, run.share(Revise.RIVALS)), MOST_RIVALS))
    except StoppedError:
        whole = False
    mendings = [_mending(constraints, distance, each, run) for each in found]
    first, *others = sorted(mendings, key=lambda each: each.nats)
    weights = np.exp([first.nats - each.nats for each in (first, *others)])
    weights /= weights.sum() + (weights.min() * (len(others) == MOST_RIVALS) if whole else weights.max())
    shares = [
        Weighted({gene: rule}, weight * math.exp(_together(own) - nats))
        for each, weight in zip((first, *others), weights.tolist(), strict=True)
        for gene, own in each.options.items()
        for rule, nats in own.items()
    ]
    rivals = [
        Weighted({gene: min(own, key=own.__getitem__) for gene, own in each.options.items()}, weight)
        for each, weight in zip(others, weights[1:].tolist(), strict=True)
    ]
    outcome = replace(first.outcome, proved=best.proved and not best.cost)
    rate = constraints.problem.noise or _rate(constraints, len(outcome.missed))
    return Belief(outcome, marginals(shares), rivals, rate=rate, notes=() if whole else (UNFINISHED,))


def _first_rate(constraints: Revising, start: Network | None, run: Run) -> float:
    """As if the model were right. That is too high if anything, which only makes changes harder."""
    network = start or constraints.revised({})
    with suppress(StoppedError):
        if (found := fitted_states(constraints, network, run.share(Revise.CLEAN))).network:
            return _rate(constraints, sum(each.gene not in constraints.new for each in found.missed))
    return _rate(constraints, 0)


def _values(constraints: Revising) -> int:
    return observed_values(constraints.problem) - len(constraints.problem.ignore)


def _rate(constraints: Revising, missed: int) -> float:
    return min(0.4, noise.expected_rate(missed, _values(constraints)))


def _misreading(constraints: Revising, missed: int) -> float:
    """The cost in nats of so many wrong readings."""
    if rate := constraints.problem.noise:
        return missed * mismatch_price(rate) / UNITS_PER_NAT
    return noise.cost_of(missed, _values(constraints))


def _distance(
    constraints: Revising, old: dict[int, AnyRule], anchor: Evidence | None, rate: float
) -> Distance:
    whole, price = finest_share(constraints), mismatch_price(rate)
    change, edit = (
        round(UNITS_PER_NAT * nats) for nats in (math.log(max(2, len(old))) + CHANGE_NATS, EDIT_NATS)
    )
    spaces, prior, genes = constraints.spaces, constraints.rule_prior, [*old, *constraints.new]
    anchors = (
        {g: Target.of(anchor, g, spaces[g], UNITS_PER_NAT * whole, prior) for g in genes} if anchor else {}
    )
    prices = {"change": change * whole, "edit": edit * whole, "whole": whole}
    return Distance(price * whole, origin=old, new=frozenset(constraints.new), anchors=anchors, **prices)  # type: ignore[arg-type]


def _mending(constraints: Revising, distance: Distance, found: Outcome, run: Run) -> _Mending:
    """Each changed gene in turn takes the likeliest edit that the plain check accepts."""
    assert found.network
    case, options = Case(found.network, constraints.problem, run, states=found.states), {}
    for gene in sorted(distance.changed(found.network)):
        old, evidence = distance.origin[gene], evidence_of(constraints, case)
        rows, anchor = evidence.fixed.any(axis=1), distance.anchors.get(gene)
        fixed = Evidence(evidence.inputs[rows], evidence.weights[rows], evidence.fixed[rows])
        proposer = Proposer(constraints, evidence.inputs[~rows], HARD / 4 * evidence.weights[~rows], fixed)
        offered = proposer.near(gene, old, margin=HARD)
        valid = {case.network.rules[gene]: case}
        with suppress(StoppedError):
            for rule in sorted(offered, key=lambda rule: offered[rule] + proposer.loss(gene, rule))[
                :MOST_CHECKED
            ]:
                run.check()
                other = replace(case, network=case.network.replacing({gene: rule}))
                valid |= (
                    {rule: other}
                    if len(other.missed) <= len(case.missed) and constraints.admits(other)
                    else {}
                )
        options[gene] = {
            rule: (offered.get(rule) or proposer.patch_cost(gene, old, rule))
            + math.log(2) * (_idle(gene, rule, fixed) - _idle(gene, old, fixed))
            + (anchor.error(rule) if anchor else 0)
            for rule in valid
        }
        case = valid[min(valid, key=options[gene].__getitem__)]
    nats = _misreading(constraints, len(case.missed)) + sum(map(_together, options.values()))
    nats += (
        sum(distance.rule_cost(g, case.network.rules[g]) for g in distance.new)
        / distance.whole
        / UNITS_PER_NAT
    )
    cost = distance.cost(case.network.rules, case.missed)
    return _Mending(replace(found, network=case.network, missed=case.missed, cost=cost), options, nats)


def _idle(gene: int, rule: AnyRule, resting: Evidence) -> int:
    """The steady states in which the gene would also keep its other value. Those say nothing for the rule."""
    flipped = resting.inputs[resting.fixed[:, gene]].copy()
    flipped[:, gene] ^= 1
    return int((rule.evaluate(flipped) == flipped[:, gene]).sum())


def _together(options: Proposals) -> float:
    return -float(np.logaddexp.reduce(-np.array([*options.values()])))
