"""One pass of the sampler: each gene in turn gets a new rule and a new delay."""

import math
from typing import Any

import numpy as np

from satgrn.likelihood.cells.counts import AGAINST, FATES, SWITCHES, WAITING, WITH
from satgrn.mcmc.drive import draw_drive, sum_drives
from satgrn.mcmc.driver import REST, RULE
from satgrn.mcmc.menus import draw_entry, log_proposal_chance
from satgrn.mcmc.proposal import propose, unproposed_odds
from satgrn.mcmc.rule_chain import DESCRIBE
from satgrn.mcmc.rule_odds import count_targets, describe, log_prior, set_key, weigh_regulators
from satgrn.mcmc.rules import NOT_GIVEN
from satgrn.prior.regulator_odds import take_logarithms
from satgrn.runtime.jit import inlined, vectorised
from satgrn.runtime.splitmix import below, gamma, gumbel, uniform

STEPPING = 0.6
"""The share of the visits that try rules near the present one. The others try the menu, or another delay."""
STEPS = 2
JUMPS = 6
"""Tries in a visit. A jump costs a fraction of a step."""


@vectorised
def _rate_posteriors(gene: int, sums: Any, counts: Any) -> tuple[float, float, float, float]:
    """Shape and rate of the gamma posteriors on following a rule with these sums, and on opposing it."""
    switches = max(counts.if_off[gene, SWITCHES] + sums[SWITCHES], 0.0)
    time = max(counts.if_off[gene, WAITING] + sums[WAITING], 0.0)
    other_switches = max(counts.totals[gene, SWITCHES] - switches, 0.0)
    other_time = max(counts.totals[gene, WAITING] - time, 0.0)
    return WITH[0] + switches, WITH[1] + time, AGAINST[0] + other_switches, AGAINST[1] + other_time


@vectorised
def _evidence(gene: int, sums: Any, counts: Any) -> float:
    """The log-likelihood of a rule with these sums, with both its rates integrated out."""
    shape, rate, other_shape, other_rate = _rate_posteriors(gene, sums, counts)
    following = math.lgamma(shape) - shape * math.log(rate)
    opposing = math.lgamma(other_shape) - other_shape * math.log(other_rate)
    return float(following + opposing + sums[FATES])


@vectorised
def _draw_log_odds(gene: int, sums: Any, counts: Any, log_odds: Any, stream: Any) -> None:
    """Draw the gene's two rates. Fill in what one of each kind of count then adds to the log-likelihood."""
    shape, rate, other_shape, other_rate = _rate_posteriors(gene, sums, counts)
    following = gamma(stream, shape) / rate
    opposing = gamma(stream, other_shape) / other_rate
    log_odds[SWITCHES] = math.log(following / opposing)
    log_odds[WAITING] = opposing - following
    log_odds[FATES] = 1.0


@inlined
def _fit_at(log_odds: Any, sums: Any) -> float:
    """The log-likelihood at given rates. It adds up over a table's rows, as the proposals need."""
    total = 0.0
    for kind in range(len(sums)):
        total += log_odds[kind] * sums[kind]
    return total


@vectorised
def _lend_own(gene: int, delay: int, counts: Any, work: Any) -> None:
    """Put the gene's own state into its column, in the rows of a delay. Called again, it undoes that."""
    states = work.states[counts.first[delay] : counts.first[delay + 1]]
    own = work.own[counts.first[delay] : counts.first[delay + 1]]
    for row in range(len(states)):
        lent = own[row]
        own[row] = states[row, gene]
        states[row, gene] = lent


@vectorised
def _sum_rule(gene: int, rule: Any, counts: Any, given: Any, work: Any, sums: Any) -> None:
    """Fill `sums` with the gene's counts over the rows in which the rule gives 1."""
    first = counts.first[rule.variant]
    outputs = work.outputs[: counts.first[rule.variant + 1] - first]
    own = counts.own[first:]
    if rule.given == NOT_GIVEN:
        outputs[:] = 0
        for j in range(rule.width):
            column = own if rule.regulators[j] == gene else counts.columns[rule.regulators[j], first:]
            for row in range(len(outputs)):
                outputs[row] |= column[row] << j
        table = rule.table
        for row in range(len(outputs)):
            outputs[row] = table >> outputs[row] & 1
    for row in range(0 if rule.given == NOT_GIVEN else len(outputs)):
        node = given.roots[rule.given]
        while node > 1:
            source = given.nodes[node, 0]
            node = given.nodes[
                node, 1 + (own[row] if source == gene else counts.columns[source, first + row])
            ]
        outputs[row] = node
    for kind in range(len(sums)):
        values = counts.by_row[gene, kind, first:]
        total = np.float32(0)
        for row in range(len(outputs)):
            total += values[row] * np.float32(outputs[row])
        sums[kind] = total


@vectorised
def _weigh_drives(gene: int, log_odds: Any, counts: Any, prior: Any, work: Any, scratch: Any) -> float:
    """The log-likelihood over all drives, at given rates. `_sum_drive` may then draw one."""
    for slot in range(len(work.slots)):
        work.slot_weights[slot] = _fit_at(log_odds, counts.by_slot[gene, slot])
    return sum_drives(work.slot_weights, work.slots, prior.stay, scratch.by_slot)


@vectorised
def _sum_drive(gene: int, rule: Any, counts: Any, prior: Any, work: Any, scratch: Any, sums: Any) -> None:
    draw_drive(scratch.by_slot, prior.stay, work.drive, scratch.stream)
    rule.table = work.drive[-1]
    sums[:] = 0.0
    for slot in range(len(work.drive)):
        for kind in range(len(sums)):
            sums[kind] += work.drive[slot] * counts.by_slot[gene, slot, kind]


@vectorised
def _adopt(gene: int, rule: Any, position: Any, sums: Any) -> None:
    position.rules[gene] = rule
    for kind in range(len(sums)):
        position.sums[gene, kind] = sums[kind]


@vectorised
def _step(
    gene: int, fresh: bool, counts: Any, position: Any, choices: Any, prior: Any, work: Any, scratch: Any
) -> None:
    """Try rules near the present one, at the same delay and rates.

    A `fresh` chain takes the usual rates. At those of a constant rule, no other would stand out.
    """
    log_odds = counts.usual
    if not fresh:
        log_odds = work.log_odds
        _draw_log_odds(gene, position.sums[gene], counts, log_odds, scratch.stream)
    pool = choices.pools[choices.spans[gene, 0] : choices.spans[gene, 1]]
    take_logarithms(pool, scratch.chances, scratch.log_chances)
    delay = position.rules[gene].variant
    _lend_own(gene, delay, counts, work)
    states = work.states[counts.first[delay] : counts.first[delay + 1]]
    scratch.weights[: len(states)] = 0.0
    for kind in range(len(log_odds)):
        values = counts.by_row[gene, kind, counts.first[delay] :]
        for row in range(len(states)):
            scratch.weights[row] += log_odds[kind] * values[row]
    drive = math.log(prior.driven) + _weigh_drives(gene, log_odds, counts, prior, work, scratch)
    current = unproposed_odds(gene, position.rules[gene], choices, scratch.leans)
    for _ in range(STEPS):
        scratch.proposed[0] = position.rules[gene]
        rule = scratch.proposed[0]
        if not propose(gene, states, drive, choices, prior, scratch):
            continue
        excess = unproposed_odds(gene, rule, choices, scratch.leans)
        if excess <= current + math.log(uniform(scratch.stream)):
            continue
        if rule.driven:
            _sum_drive(gene, rule, counts, prior, work, scratch, work.sums)
        else:
            _sum_rule(gene, rule, counts, choices.given, work, work.sums)
        current = excess
        _adopt(gene, rule, position, work.sums)
    _lend_own(gene, delay, counts, work)


@vectorised
def _jump(
    gene: int, menus: Any, counts: Any, position: Any, choices: Any, prior: Any, work: Any, scratch: Any
) -> None:
    """Try rules from the menu, each with its delay."""
    drives = _weigh_drives(gene, counts.usual, counts, prior, work, scratch)
    current = 0.0
    for jump in range(JUMPS + 1):
        scratch.proposed[0] = (
            menus.entries[draw_entry(gene, menus, scratch.stream)] if jump else position.rules[gene]
        )
        rule = scratch.proposed[0]
        sums = work.sums if jump else position.sums[gene]
        if jump and rule.driven:
            _sum_drive(gene, rule, counts, prior, work, scratch, sums)
        elif jump:
            _sum_rule(gene, rule, counts, choices.given, work, sums)
        score = log_prior(gene, rule, choices, prior, scratch) - log_proposal_chance(gene, rule, menus)
        score += _evidence(gene, sums, counts)
        if rule.driven:
            score += drives - _fit_at(counts.usual, sums)
        if score == np.inf:
            return
        if not jump or not score <= current + math.log(uniform(scratch.stream)):
            current = score
            _adopt(gene, rule, position, sums)


@vectorised
def _choose(
    gene: int, among_given: bool, counts: Any, position: Any, choices: Any, work: Any, scratch: Any
) -> None:
    """Draw the gene's delay, or else one of its given rules."""
    scratch.proposed[0] = position.rules[gene]
    rule = scratch.proposed[0]
    delays = len(counts.first) - 1
    if rule.driven:
        position.rules[gene].variant = below(scratch.stream, delays)
    best = -np.inf
    first = choices.given.first[gene]
    for option in range(
        choices.given.first[gene + 1] - first if among_given else 0 if rule.driven else delays
    ):
        score = gumbel(scratch.stream)
        if among_given:
            rule.given = first + option
            score -= choices.nats[rule.given]
        else:
            rule.variant = option
        _sum_rule(gene, rule, counts, choices.given, work, work.sums)
        score += _evidence(gene, work.sums, counts)
        if score > best:
            best = score
            _adopt(gene, rule, position, work.sums)
    set_key(gene, position.rules[gene])


@vectorised
def sweep(
    genes: Any,
    stages: int,
    fresh: bool,
    menus: Any,
    counts: Any,
    position: Any,
    choices: Any,
    prior: Any,
    work: Any,
    scratch: Any,
) -> None:
    """Visit these genes in turn. The first stage makes one kind of move, which keeps it reversible."""
    rules = position.rules
    scratch.degrees[:] = 0
    for gene in range(len(rules)):
        if stages & DESCRIBE:
            describe(gene, rules[gene], scratch)
            _sum_rule(gene, rules[gene], counts, choices.given, work, position.sums[gene])
        count_targets(gene, rules[gene], scratch.degrees, 1)
    for gene in genes:
        count_targets(gene, rules[gene], scratch.degrees, -1)
        if stages & RULE:
            weigh_regulators(gene, choices, prior, scratch)
            if uniform(scratch.stream) > STEPPING:
                _jump(gene, menus, counts, position, choices, prior, work, scratch)
            elif choices.open[gene]:
                _step(gene, fresh, counts, position, choices, prior, work, scratch)
            else:
                _choose(gene, True, counts, position, choices, work, scratch)
        if stages & REST:
            _choose(gene, False, counts, position, choices, work, scratch)
        count_targets(gene, rules[gene], scratch.degrees, 1)
