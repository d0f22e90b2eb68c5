"""Revisions under noise from time series and levels, by the posterior's chains over a few rules a gene."""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from satgrn.candidates.rule_prior import UNITS_PER_NAT
from satgrn.candidates.space import RuleSpace
from satgrn.constraints.system import Constraints
from satgrn.likelihood.fitted import FittedModel
from satgrn.model import MISSING, AnyRule
from satgrn.plan import Plan
from satgrn.posterior.remarks import remarks
from satgrn.result import SURE
from satgrn.revision.belief import Belief
from satgrn.revision.levels import apparent_rules, misread_rules
from satgrn.revision.proposals import Proposals, Proposer
from satgrn.revision.revising import Revising
from satgrn.runtime.budget import Revise
from satgrn.runtime.run import Run
from satgrn.search.objective import Outcome
from satgrn.summary import RevisedModels, Weighted

Lists = dict[int, Proposals]
"""For each suspect gene, the rules that the chains choose among."""

MARGIN = 7.0
"""In nats. A rule that looks so much less probable than the old one would be in one draw of a thousand."""
WORTH_A_REFIT = 2.0
"""In nats. A new proposal that gains less would hardly move the probabilities."""
MOST_FITS = 3
"""Each fit cleans the data for the next proposals, which seldom helps more than twice."""
MOST_RULES = 32
"""In a gene's list, since a visit to the gene scores them all."""
STAYING = 0.3
"""Under `async`, what a value that stays says of the rule, beside one that changes."""
DOUBTFUL = 0.2
"""Genes with less blame do not tell the alternatives apart, or nearly every draw would be one."""
MOSTLY_EMPTY = 0.5
"""With this share of empty cells, a gene's states follow its rule, and cannot speak for another."""
MOST_NOISE = 0.2
"""The largest share of the evidence against a usual gene's rule that is put down to noise."""
SPREADS = 2.5
"""A gene whose rules fit worse than that by so many standard deviations gets a search for fresh ones."""
POOR = 0.3
"""A gene is unexplained if this share of the evidence is against its best rule."""
FEWEST_NATS = 5
"""With less against it than this, the rule may have met one or two wrong readings."""
PILOT_EFFORT = 0.15
"""As a share of the work of `solve`. The first fit only cleans the data, under the model as it is."""
EFFORT = 0.5
"""The same for the later fits, which choose among a few rules for a few genes."""
SUMMED_DRAWS = 400
"""The networks that are drawn where the posterior is a sum. They give an error of at most 0.025."""
FEWEST_WORTH = SURE / (1 - SURE)
"""From fewer independent draws, not even a change that all of them have would be sure."""


def sampled(constraints: Revising, run: Run) -> Belief:
    """Fit the posterior. Each fit cleans the data, which can bring up better proposals for the next."""
    plan = Plan.of(constraints.problem, "revision")
    lists: Lists = {}
    apparent: Lists = {}
    fitted = _fit(constraints, lists, plan, PILOT_EFFORT, run, Revise.PILOT)
    for fits in range(MOST_FITS):
        better = _extend(lists, constraints, fitted, run)
        if fits and (not better or run.expired() or fitted.cut_short):
            break
        if (spans := fitted.data.swings) is not None:
            for gene, own in lists.items():
                # Readings that only scatter cannot speak for a new rule.
                if spans[gene] == 0 and constraints.old[gene] in own:
                    lists[gene] = {constraints.old[gene]: 0.0}
            apparent = {gene: apparent_rules(gene, constraints.old[gene], spans) for gene in lists}
        elif fitted.update == "cells":
            evidence = _proposer(constraints, fitted)
            apparent = {gene: misread_rules(gene, constraints.old[gene], evidence) for gene in lists}
        offered = {gene: _cheaper(own, apparent.get(gene, {})) for gene, own in lists.items()}
        fitted = _fit(constraints, offered, plan, EFFORT, run, Revise.EACH_FIT)
    fitted = _as_meant(fitted, constraints, lists, apparent, run)
    assert fitted.samples
    if fitted.samples.complete and fitted.samples.worth < FEWEST_WORTH:
        # Chains that stay in different places are worth one draw or so each, however long they run.
        again = replace(run, seed=int(np.random.default_rng(run.seed).integers(1 << 31)))
        more = _fit(constraints, offered, plan, EFFORT, again, Revise.EACH_FIT)
        fitted = _pooled(fitted, _as_meant(more, constraints, lists, apparent, again))
    return _belief(constraints, fitted, lists)


def _pooled(fitted: FittedModel, more: FittedModel) -> FittedModel:
    """Add the chains of a second fit, if it ran to its end and under the same update."""
    assert fitted.samples and more.samples
    if more.cut_short or (more.update, more.lag, more.clocked) != (fitted.update, fitted.lag, fitted.clocked):
        return fitted
    chains = 1 + max(draw.chain for draw in fitted.samples.draws)
    added = (draw._replace(chain=chains + draw.chain) for draw in more.samples.draws)
    return fitted.given(fitted.samples.keeping([*fitted.samples.draws, *added]))


def _cheaper(one: Proposals, other: Proposals) -> Proposals:
    return one | {rule: min(nats, one.get(rule, nats)) for rule, nats in other.items()}


def _as_meant(
    fitted: FittedModel, constraints: Revising, lists: Lists, apparent: Lists, run: Run
) -> FittedModel:
    """Put the old rule back where a draw has only what that looks like in the levels.

    A rule that could be either that or a change is drawn as one of the two, by their prior odds.
    """
    samples = fitted.samples
    if not (samples and apparent):
        return fitted
    rng = np.random.default_rng(run.seed)
    draws = []
    for draw in samples.draws:
        rules = list(draw.rules)
        for gene, own in apparent.items():
            rule = rules[gene]
            if rule in own and own[rule] - lists[gene].get(rule, math.inf) <= rng.logistic():
                rules[gene] = constraints.old[gene]
        draws.append(draw._replace(rules=tuple(rules)))
    return fitted.given(samples.keeping(draws))


def _belief(constraints: Revising, fitted: FittedModel, lists: Lists) -> Belief:
    samples = fitted.samples
    assert samples
    old = constraints.old
    varying = [*lists, *constraints.new]
    changes = (
        {gene: draw.rules[gene] for gene in varying if draw.rules[gene] != old.get(gene)}
        for draw in samples.draws
    )
    weighted = [Weighted.of(rules) for rules in changes]
    draws = RevisedModels(constraints.model.rules, weighted, samples.worth, samples.comparable)
    best, *rivals = draws.gene_sets(DOUBTFUL)
    network = constraints.revised(best.rules)
    proposer = _proposer(constraints, fitted)
    totals = np.abs(proposer.log_odds).sum(axis=0)
    unexplained = [
        gene
        for gene in sorted(constraints.model.rules)
        if fitted.data.moving[gene]
        and proposer.loss(gene, network.rules[gene]) > max(POOR * totals[gene], FEWEST_NATS)
    ]
    clocks = [draw.rates for draw in samples.draws]
    return Belief(
        Outcome(False, "kernel", network),
        draws,
        rivals,
        fitted.data.rate,
        fitted,
        tuple(remarks(constraints, fitted)),
        unexplained,
        update_rates=None if clocks[0] is None else np.array(clocks),
        evidence=proposer,
        weighed=lists,
    )


def _proposer(constraints: Revising, fitted: FittedModel) -> Proposer:
    data = fitted.data
    staying = (fitted.update == "async") & ((data.pulls > 0) == data.states)
    return Proposer(constraints, data.states, data.pulls * np.where(staying, STAYING, 1))


def _fit(
    constraints: Revising, lists: Mapping[int, Proposals], plan: Plan, effort: float, run: Run, share: float
) -> FittedModel:
    """Run the chains of `solve`, with each gene's list and its prior costs in place of all rules."""
    spaces = list(constraints.spaces)
    for gene, old in constraints.old.items():
        nats = lists.get(gene, {old: 0.0})
        spaces[gene] = RuleSpace.only({rule: round(UNITS_PER_NAT * own) for rule, own in nats.items()})
    listed: Constraints = replace(constraints, spaces=tuple(spaces))
    with run.estimating(share) as estimate:
        return plan.likelihood(listed, effort).fit(estimate).drawn(SUMMED_DRAWS, run.seed)


def _extend(lists: Lists, constraints: Revising, fitted: FittedModel, run: Run) -> bool:
    """Add the proposals that this fit suggests. Return whether any is clearly better than those before."""
    proposer = _proposer(constraints, fitted)
    after = constraints.problem.data.transitions.after
    empty = (after == MISSING).sum(axis=0) > MOSTLY_EMPTY * len(after)
    found: Lists = {}
    for gene, old in constraints.old.items():
        if run.expired():
            break
        if constraints.spaces[gene].old and proposer.keeps_fixed_rows(gene, old):
            found[gene] = {old: 0.0} | proposer.near(gene, old, MARGIN)
        else:
            found[gene] = proposer.near(gene, old, math.inf)
        if empty[gene]:
            edits = proposer.editor(gene, old).in_place(constraints.formula(gene, old))
            found[gene] |= proposer.priced(gene, old, edits[:MOST_RULES])
    poor = _poorly_fitted(found, proposer, len(fitted.data.states))
    for gene, more in proposer.fresh(poor, run.share(Revise.FRESH)):
        found[gene] = more | found[gene]
    better = False
    for gene, own in found.items():
        old = constraints.old[gene]
        if fitted.update == "cells" and not _represses_itself(gene, old):
            space = constraints.spaces[gene].without_flicker(gene)
            own = {rule: nats for rule, nats in own.items() if space.admits(rule)}
        before = lists.get(gene, {})
        costs = own | before
        totals = {rule: nats + proposer.loss(gene, rule) for rule, nats in costs.items()}
        earlier = min((totals[rule] for rule in (*before, old) if rule in totals), default=math.inf)
        better |= min(totals.values(), default=0) < earlier - WORTH_A_REFIT
        ranked: list[AnyRule] = sorted(totals, key=lambda rule: (rule != old, totals[rule]))
        kept = ranked[: 2 * MOST_RULES if empty[gene] else MOST_RULES]
        if kept and kept != [old]:
            lists[gene] = {rule: costs[rule] for rule in kept}
    return better


def _represses_itself(gene: int, rule: AnyRule) -> bool:
    return dict(zip(rule.regulators, rule.signs, strict=True)).get(gene, "+") != "+"


def _poorly_fitted(found: Lists, proposer: Proposer, rows: int) -> list[int]:
    """Return the genes that even their best proposal fits far worse than is usual, in the first `rows`."""
    strengths = np.abs(proposer.log_odds[:rows])
    totals = strengths.sum(axis=0) + 1e-9
    losses = {
        gene: min((proposer.loss(gene, rule) for rule in own), default=math.inf)
        for gene, own in found.items()
    }
    share = np.median([loss / totals[gene] for gene, loss in losses.items()] or [0])
    usual = min(float(share), MOST_NOISE) * totals
    bounds = usual + SPREADS * np.sqrt(usual * strengths.max(axis=0, initial=0)) + MARGIN
    return [gene for gene, loss in losses.items() if loss > bounds[gene]]
