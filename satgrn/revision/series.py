"""Revisions under noise from time series and levels, by the posterior's chains over a few rules a gene."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from satgrn.candidates.rule_prior import UNITS_PER_NAT
from satgrn.candidates.space import RuleSpace
from satgrn.constraints.system import Constraints
from satgrn.likelihood.fitted import FittedModel
from satgrn.model import MISSING, AnyRule
from satgrn.plan import Plan
from satgrn.posterior.remarks import remarks
from satgrn.prior import noise
from satgrn.revision.belief import Belief, Weighted, marginals
from satgrn.revision.levels import excuses
from satgrn.revision.nearest import Nearest
from satgrn.revision.proposals import HARD, Proposals, Proposer
from satgrn.revision.revising import Revising
from satgrn.runtime.budget import Revise
from satgrn.runtime.run import Run
from satgrn.search.objective import Outcome

MARGIN, WORTH_A_REFIT, MOST_FITS, MOST_RULES = 7.0, 2.0, 3, 32
"""In nats: how much less probable than the old rule a proposal may look, and what a new one must gain."""
STAYING = 0.3
"""Under `async`, what a value that stays says of the rule, beside one that changes."""
DOUBTFUL, MOSTLY_EMPTY, SPREADS = 0.2, 0.5, 2.5
POOR, FEWEST_NATS = 0.3, 5
"""A gene is unexplained if this share of the evidence is against its best rule, and at least so much."""
PILOT_EFFORT, EFFORT = 0.15, 0.5


def clean(constraints: Revising, run: Run) -> Belief | None:
    """If changes leave no mismatch at all, and each is likelier than that its gene alone was misread."""
    transitions, evidence, chances = constraints.problem.data.transitions, constraints.evidence, {}
    pulls = HARD * evidence.weights[: len(transitions.before)]
    proposer, values = Proposer(constraints, transitions.before, pulls), int(constraints.counted.sum())
    errors = {gene: round(proposer.loss(gene, rule) / HARD) for gene, rule in constraints.model.rules.items()}
    for gene in sorted((gene for gene in errors if errors[gene]), key=errors.__getitem__):
        if (old := constraints.old.get(gene)) is None:
            return None
        options = _flawless(constraints, proposer, gene, old, run)
        misread = noise.cost_of(errors[gene], values) if proposer.keeps_fixed_rows(gene, old) else math.inf
        total = -float(np.logaddexp.reduce([-np.inf, *(-nats for nats in options.values())]))
        if total >= misread:
            return None
        total = -float(np.logaddexp(-total, -misread))
        chances[gene] = {rule: math.exp(total - nats) for rule, nats in options.items()}
    network = constraints.revised({gene: max(own, key=own.__getitem__) for gene, own in chances.items()})
    return Belief(Outcome(not chances, "kernel", network), chances)


def _flawless(constraints: Revising, proposer: Proposer, gene: int, old: AnyRule, run: Run) -> Proposals:
    nearest = Nearest.of(constraints, constraints.evidence, gene, old)
    if nearest.floor:
        return {}
    found = {
        rule: nats for rule, nats in proposer.near(gene, old, HARD).items() if not proposer.loss(gene, rule)
    }
    # Noise leaves most genes with mismatches, and then a wider search would only waste time.
    if (
        not found
        and 2 * sum(bool(proposer.loss(*each)) for each in constraints.old.items())
        <= len(constraints.old) + 3
    ):
        found = {
            r: n
            for _, own in proposer.fresh([gene], run)
            for r, n in own.items()
            if not proposer.loss(gene, r)
        }
        nearest.deepen(3, run)
        found = {
            r: proposer.patch_cost(gene, old, r) for r in nearest.rules if not nearest.gap.errors
        } | found
    return found


def sampled(constraints: Revising, run: Run) -> Belief:
    """Each fit cleans the data, which can bring up better proposals for the next."""
    plan = Plan.of(constraints.problem, "revision")
    lists: dict[int, Proposals] = {}
    fitted = _fit(constraints, lists, plan, PILOT_EFFORT, run, Revise.PILOT)
    excused: dict[int, Proposals] = {}
    for fits in range(MOST_FITS):
        if not _extend(lists, constraints, fitted, run) and fits:
            break
        if fits and (run.expired() or not (fitted.samples and fitted.samples.complete)):
            break
        if (swings := fitted.data.swings) is not None:
            scattering = swings == 0  # Such readings cannot speak for a new rule.
            lists |= {
                g: {old: 0.0}
                for g, old in constraints.old.items()
                if scattering[g] and old in lists.get(g, ())
            }
            excused = {gene: excuses(gene, constraints.old[gene], swings) for gene in lists}
        offered = {
            g: own | {r: min(n, own.get(r, n)) for r, n in excused.get(g, {}).items()}
            for g, own in lists.items()
        }
        fitted = _fit(constraints, offered, plan, EFFORT, run, Revise.EACH_FIT)
    assert fitted.samples
    draws = fitted.samples.draws
    rng = np.random.default_rng(run.seed)

    def changed(gene: int, rule: AnyRule) -> bool:
        """A rule that is both an excuse and a change is either, as their prior chances have it."""
        odds = excused.get(gene, {}).get(rule, math.inf) - lists[gene].get(rule, math.inf)
        return rule != constraints.old[gene] and odds > rng.logistic()

    drawn = [{gene: draw.rules[gene] for gene in lists if changed(gene, draw.rules[gene])} for draw in draws]
    weight = (1 - 1 / (len(draws) + 1)) / len(draws)
    chances = marginals(Weighted(rules, weight) for rules in drawn)
    doubtful = {gene for gene, own in chances.items() if sum(own.values()) > DOUBTFUL}
    best, *rivals = _by_genes([{g: r for g, r in rules.items() if g in doubtful} for rules in drawn])
    new = {gene: Counter(draw.rules[gene] for draw in draws).most_common(1)[0][0] for gene in constraints.new}
    outcome = Outcome(False, "kernel", constraints.revised({**best.rules, **new}))
    proposer, rules = _proposer(constraints, fitted), {**constraints.model.rules, **best.rules}
    stakes, moving = np.abs(proposer.pulls).sum(axis=0), fitted.data.moving
    poor = [
        g
        for g, rule in rules.items()
        if moving[g] and proposer.loss(g, rule) > max(POOR * stakes[g], FEWEST_NATS)
    ]
    return Belief(
        outcome, chances, rivals, fitted.data.rate, fitted, tuple(remarks(constraints, fitted)), sorted(poor)
    )


def _proposer(constraints: Revising, fitted: FittedModel) -> Proposer:
    data = fitted.data
    staying = (fitted.update == "async") & ((data.pulls > 0) == data.states)
    return Proposer(constraints, data.states, data.pulls * np.where(staying, STAYING, 1))


def _by_genes(drawn: list[dict[int, AnyRule]]) -> Iterator[Weighted]:
    """Each set of changed genes with their usual rules, the most frequent first."""
    for genes, times in Counter(frozenset(rules) for rules in drawn).most_common():
        alike = marginals(Weighted(rules, 1) for rules in drawn if rules.keys() == genes)
        yield Weighted(
            {gene: max(own, key=own.__getitem__) for gene, own in alike.items()}, times / len(drawn)
        )


def _fit(
    constraints: Revising, lists: Mapping[int, Proposals], plan: Plan, effort: float, run: Run, share: float
) -> FittedModel:
    spaces = list(constraints.spaces)
    for gene, old in constraints.old.items():
        nats = lists.get(gene, {old: 0.0})
        spaces[gene] = RuleSpace.only({rule: round(UNITS_PER_NAT * own) for rule, own in nats.items()})
    listed: Constraints = replace(constraints, spaces=tuple(spaces))
    with run.estimating(share) as estimate:
        return plan.likelihood(listed, effort).fit(estimate)


def _extend(lists: dict[int, Proposals], constraints: Revising, fitted: FittedModel, run: Run) -> bool:
    """Add the proposals that this fit suggests. Returns whether any is clearly better than those before."""
    proposer, better = _proposer(constraints, fitted), False
    pulls, transitions = proposer.pulls[: len(fitted.data.states)], constraints.problem.data.transitions
    empty = (transitions.after == MISSING).sum(axis=0) > MOSTLY_EMPTY * len(transitions.after)
    found: dict[int, Proposals] = {}
    for gene, old in constraints.old.items():
        if run.expired():
            break
        barred = not (constraints.spaces[gene].old and proposer.keeps_fixed_rows(gene, old))
        found[gene] = {} if barred else {old: 0.0}
        found[gene] |= proposer.near(gene, old, math.inf if barred else MARGIN)
        if empty[gene]:  # Its states follow whatever rule it has, so they cannot speak for another.
            edits = proposer.editor(gene, old).in_place(constraints.formula(gene, old))
            found[gene] |= proposer.priced(gene, old, edits[:MOST_RULES])
    losses = {g: min((proposer.loss(g, rule) for rule in own), default=np.inf) for g, own in found.items()}
    stakes = np.abs(pulls).sum(axis=0) + 1e-9
    usual = np.median([losses[gene] / stakes[gene] for gene in losses] or [0]).clip(None, 0.2) * stakes
    poor = [
        g
        for g in losses
        if losses[g] > usual[g] + SPREADS * np.sqrt(usual[g] * abs(pulls[:, g]).max()) + MARGIN
    ]
    for gene, more in proposer.fresh(poor, run.share(Revise.FRESH)):
        found[gene] = more | found[gene]
    for gene, own in found.items():
        old, before = constraints.old[gene], lists.get(gene, {})
        totals = {rule: nats + proposer.loss(gene, rule) for rule, nats in (own | before).items()}
        better |= (
            min(totals.values(), default=0)
            < min((totals[r] for r in (*before, old) if r in totals), default=np.inf) - WORTH_A_REFIT
        )
        kept = sorted(totals, key=lambda rule: (rule != old, totals[rule]))[
            : MOST_RULES * (1 + int(empty[gene]))
        ]
        if kept and kept != [old]:
            lists[gene] = {rule: (own | before)[rule] for rule in kept}
    return better
