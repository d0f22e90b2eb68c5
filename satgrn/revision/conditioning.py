"""Holds the draws from the series to the states, statements and demands, by importance sampling.

A draw that breaks a constraint gets no weight, and one that overrules values of the states pays for those.
The series may give the rules that a constraint needs too small a chance to be drawn. So the solver supplies
such rules, which are put into some of the draws. Each draw then weighs its chance given the series, over its
chance of being made in any of these ways: the balance heuristic of multiple importance sampling.
"""

import math
from collections import ChainMap
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from satgrn.candidates.evidence import Evidence
from satgrn.candidates.rule_prior import UNITS_PER_NAT
from satgrn.errors import StoppedError
from satgrn.inference.solve import MOST_CELLS_AT_REST
from satgrn.mcmc.samples import MATTERS, UNSETTLED_WORTH
from satgrn.model import AnyRule, Cell, Dataset, Floats, Ints, Network
from satgrn.model.filling import carried_forward
from satgrn.posterior.conditioning import needs_conditioning, validity_test
from satgrn.problem import Observation
from satgrn.revision.belief import Belief
from satgrn.revision.proposals import together
from satgrn.revision.revising import Revising
from satgrn.revision.rivals import Mending, Mendings, mendings, misreading
from satgrn.runtime.budget import Revise
from satgrn.runtime.run import Run
from satgrn.search.objective import Outcome
from satgrn.search.statements import fitted_states
from satgrn.summary import RevisedModels, Weighted, shares_of

Rules = Mapping[int, AnyRule]
"""Those that differ from the model's."""

DRAWS = 1000
"""If a tenth of them carry the weight, the error is still within that of chains that have converged."""
ANCHOR_NATS = 2
"""For the solver's search: what it costs to alter a rule's output in a state that the series visited."""


def conditioned(constraints: Revising, belief: Belief, run: Run) -> Belief:
    """Return what is believed given the series and all the constraints, from that given the series alone."""
    network = belief.outcome.network
    free = belief.draws
    assert network and free
    found = replace(belief.outcome, network=None)
    with suppress(StoppedError):
        found = fitted_states(constraints, network, run.share(Revise.NEAREST))
    proved = belief.outcome.proved and not found.missed
    found = replace(found, proved=proved, solver=belief.outcome.solver)
    if found.network and not (constraints.statements or needs_conditioning(constraints)):
        return replace(belief, outcome=found)
    settled = _with_series_settled(constraints, belief)
    large = sum(row.size for row in constraints.observations.values()) > MOST_CELLS_AT_REST
    supplied = Mendings(found)
    if not found.network or (_overruled(found) and not large):
        anchor = _anchor(constraints, belief, network)
        supplied = mendings(settled, run.share(Revise.NEAREST), network, anchor)
    valid = [each for each in (*(own.outcome for own in supplied.found), found) if each.network]
    if not valid:
        return Belief(supplied.outcome)
    places, revisions, costs = _proposed(constraints, belief, supplied.found, run)
    with run.estimating(Revise.CONDITIONING) as estimate:
        costs += _costs_of_states(constraints, settled, revisions, valid, estimate)
    if not supplied.found and np.isfinite(costs[0]) and (costs == costs[0]).all():
        return replace(belief, outcome=found)
    belief = replace(belief, notes=belief.notes + supplied.notes)
    if np.isinf(costs).all():
        return _only(constraints, belief, valid[0])
    draws = RevisedModels(
        constraints.model.rules,
        [Weighted.of(rules, cost) for rules, cost in zip(revisions, costs.tolist(), strict=True)],
        free.worth,
        _chains(free, len(revisions)),
        {gene: supplied.worth for each in supplied.found for gene in each.options},
    )
    best, *rivals = draws.gene_sets()
    return replace(
        belief,
        outcome=_outcome(constraints, constraints.revised(best.rules), valid, run),
        draws=draws,
        rivals=rivals,
        update_rates=None if belief.update_rates is None else belief.update_rates[places],
    )


def _proposed(
    constraints: Revising, belief: Belief, supplied: Sequence[Mending], run: Run
) -> tuple[list[int], list[Rules], Floats]:
    """Draw revisions given the series, and put supplied rules into some.

    Return the places of the draws that they come from, their rules, and the costs that undo the supply.
    """
    assert belief.draws
    rng = np.random.default_rng(run.seed)
    free = len(belief.draws.draws)
    drawn = belief.draws.resampled(free * math.ceil(DRAWS / free), rng)
    # The first way leaves a draw as it is. Half of the draws are shared evenly, in case the solver is wrong.
    ways = [Weighted({}), *(Weighted(each.options) for each in supplied)]
    chances = np.ones(1)
    if supplied:
        chances = (np.append(0, shares_of(each.nats for each in supplied)) + 1 / len(ways)) / 2
    ratios = [{}, *(_log_ratios(constraints, belief, each) for each in supplied)]
    old = constraints.old
    given = dict(enumerate(constraints.revised({}).rules))
    revisions: list[Rules] = []
    costs = []
    for (_, rules), way in zip(drawn, rng.choice(len(ways), len(drawn), p=chances).tolist(), strict=True):
        rules |= ways[way].drawn(rng)
        revisions.append({gene: rule for gene, rule in sorted(rules.items()) if rule != old.get(gene)})
        whole = ChainMap(rules, given)
        by_way = [
            math.fsum(own.get(whole[gene], -math.inf) for gene, own in by_gene.items()) for by_gene in ratios
        ]
        costs.append(np.logaddexp.reduce(np.log(chances) + by_way))
    return [at for at, _ in drawn], revisions, np.array(costs)


def _log_ratios(constraints: Revising, belief: Belief, mending: Mending) -> dict[int, dict[AnyRule, float]]:
    """For each of a mending's rules, return the log of its chance there over that given the series alone.

    A rule that was seldom or never drawn is compared with the gene's best, in the likeliest true states.
    """
    assert belief.draws and belief.outcome.network
    ratios: dict[int, dict[AnyRule, float]] = {}
    for gene, options in mending.options.items():
        best = belief.outcome.network.rules[gene]
        shares = belief.draws.rule_shares(gene)
        if gene in constraints.new:
            prices = {
                rule: constraints.rule_prior.cost(gene, rule) / UNITS_PER_NAT for rule in (best, *options)
            }
        else:
            known = {constraints.old[gene]: 0.0, **belief.weighed.get(gene, {})}
            prices = {rule: known[best] + nats for rule, nats in mending.prices[gene].items()} | known
        ratios[gene] = {}
        for rule, nats in options.items():
            # The series chose the best rule, so no other is likelier.
            behind = max(0, prices[rule] - prices[best] + _worse_fit(belief, gene, rule, best))
            given_series = math.log(shares.get(best) or 1) - behind
            if shares.get(rule, 0) >= MATTERS:
                given_series = math.log(shares[rule])
            ratios[gene][rule] = together(options) - nats - given_series
    return ratios


def _worse_fit(belief: Belief, gene: int, rule: AnyRule, best: AnyRule) -> float:
    """Return by how many nats the series favour the `best` rule. They say nothing of unmeasured genes."""
    evidence = belief.evidence
    assert evidence
    if max((gene, *rule.regulators, *best.regulators)) >= evidence.states.shape[1]:
        return 0
    return evidence.loss(gene, rule) - evidence.loss(gene, best)


def _costs_of_states(
    constraints: Revising, settled: Revising, revisions: Sequence[Rules], valid: Iterable[Outcome], run: Run
) -> Floats:
    """Return what each revision pays for the values that it overrules. An invalid one costs infinitely much.

    As in `solve`, it may overrule only what one of the `valid` networks does.
    """
    likes: dict[frozenset[Cell], Outcome | None] = {frozenset(): None}
    likes |= {_overruled(each): each for each in valid if _overruled(each)}
    tests = [
        (misreading(settled, len(cells)), validity_test(constraints, run, like=likes[cells]))
        for cells in sorted(likes, key=len)
    ]
    known: dict[tuple[tuple[int, AnyRule], ...], float] = {}
    costs = np.full(len(revisions), math.inf)
    # In a random order, so that a stop leaves a fair sample.
    with suppress(StoppedError):
        for at in np.random.default_rng(run.seed).permutation(len(revisions)).tolist():
            key = tuple(revisions[at].items())
            if key not in known:
                rules = tuple(constraints.revised(revisions[at]).rules)
                known[key] = next((nats for nats, test in tests if test(rules)), math.inf)
            costs[at] = known[key]
    return costs


def _overruled(outcome: Outcome) -> frozenset[Cell]:
    return frozenset(each for each in outcome.missed if isinstance(each, Cell))


def _chains(free: RevisedModels, count: int) -> Ints:
    """Return chain x draw for so many draws, which repeat each of the `free` ones in turn."""
    if free.chains is None:
        return np.arange(count - count % 2).reshape(2, -1)
    repeats = count // len(free.draws)
    return (repeats * free.chains[..., None] + np.arange(repeats)).reshape(len(free.chains), -1)


def _outcome(constraints: Revising, network: Network, valid: Sequence[Outcome], run: Run) -> Outcome:
    """Find the full states of a valid network. If there is no time for that, one that has them stands in."""
    found = next((each for each in valid if each.network == network), None)
    if found is None:
        with suppress(StoppedError):
            found = fitted_states(constraints, network, run, valid[0].states)
    return replace(found if found and found.network else valid[0], proved=False, solver=valid[0].solver)


def _only(constraints: Revising, belief: Belief, valid: Outcome) -> Belief:
    """Let one valid network stand in, where no draw was found to meet the constraints."""
    assert valid.network
    rules = valid.network.rules
    changed = [gene for gene, old in constraints.old.items() if rules[gene] != old]
    draw = Weighted.of({gene: rules[gene] for gene in (*changed, *constraints.new)})
    note = "No other revision was found to meet the constraints, so the probabilities say little."
    return replace(
        belief,
        outcome=replace(valid, proved=False),
        draws=RevisedModels(constraints.model.rules, [draw], UNSETTLED_WORTH),
        rivals=(),
        notes=(*belief.notes, note),
    )


def _with_series_settled(constraints: Revising, belief: Belief) -> Revising:
    """Return the constraints with the series' empty cells filled, and with none of their values counted."""
    data = constraints.problem.data
    filled = (belief.fitted and belief.fitted.data.filled) or carried_forward(data)
    every = frozenset(map(Observation._make, np.argwhere(constraints.counted).tolist()))
    return constraints.but(data=_timed_filled(data, filled), ignore=constraints.problem.ignore | every)


def _timed_filled(data: Dataset, filled: Dataset) -> Dataset:
    """Fill the timed points. A steady sample and its start are full states, whose empty cells stay open."""
    series = []
    for own, whole in zip(data.series, filled.series, strict=True):
        named = own.steady | np.roll(own.steady, -1)
        series.append(replace(own, states=np.where(named[:, None], own.states, whole.states)))
    return replace(data, series=tuple(series))


def _anchor(constraints: Revising, belief: Belief, network: Network) -> Evidence:
    """Return the network's own outputs in the states that the series visited."""
    if belief.fitted:
        states = belief.fitted.data.states
        ruled = belief.fitted.data.ruled
    else:
        states = constraints.problem.data.transitions.before
        ruled = constraints.counted & ~np.isin(constraints.genes, constraints.new)
    if states.shape[1] < len(network.genes):
        return Evidence.none(len(network.genes))
    states, rows = np.unique(states, axis=0, return_inverse=True)
    visits = np.zeros(states.shape, np.int64)
    np.add.at(visits, rows.ravel(), ruled)
    weights = ANCHOR_NATS * visits * (2 * network.step(states) - 1)
    return Evidence(states, weights, np.zeros(states.shape, dtype=bool))
