"""One pass of the sampler: each gene in turn gets a new rule, level of process noise and true states."""

import math
from typing import Any

import numpy as np

from satgrn.likelihood.binary.hidden_states import draw_states, evidence, gather
from satgrn.likelihood.binary.outputs import NO_LINK, bit, link, outputs_of, unlink
from satgrn.mcmc.drive import draw_drive, sum_drives
from satgrn.mcmc.driver import REST, RULE
from satgrn.mcmc.menus import draw_entry, log_proposal_chance
from satgrn.mcmc.proposal import propose, unproposed_odds
from satgrn.mcmc.rule_chain import DESCRIBE
from satgrn.mcmc.rule_odds import count_targets, describe, log_prior, set_key, weigh_regulators
from satgrn.mcmc.rules import NOT_GIVEN
from satgrn.prior.regulator_odds import take_logarithms
from satgrn.runtime.jit import inlined, vectorised
from satgrn.runtime.splitmix import below, gumbel, uniform

STEPPING = 0.55
"""The share of the visits that try rules near the present one. The others try rules from the menu."""
STEPS = 3
JUMPS = 4
"""Tries in a visit. With these, about as much time goes into the tries as into all else."""
LEVELLING = 0.4
"""The share of the visits that try another level of process noise. The menus offer those too."""
COUNT = 8
"""One more stage of a sweep, which fills `work.ruled_outputs` and `work.outcomes`."""


@inlined
def _is_unruled(rule: Any) -> int:
    return int(rule.width == 0 and rule.given == NOT_GIVEN)


@inlined
def _count_rule(gene: int, rule: Any, work: Any, scratch: Any, change: int) -> None:
    """Add a gene's rule to the counts from which the others' prior is learnt, or take it out."""
    count_targets(gene, rule, scratch.degrees, change)
    work.level_counts[_is_unruled(rule), rule.variant] += change


@vectorised
def _log_level_prior(rule: Any, level: int, readings: Any, work: Any) -> float:
    """The log prior of a level, with the shares of the levels summed out, given those of the other genes."""
    prior = readings.level_prior[_is_unruled(rule)]
    counts = work.level_counts[_is_unruled(rule)]
    total = 0.0
    for other in range(len(prior)):
        total += prior[other] + counts[other]
    return math.log((prior[level] + counts[level]) / total)


@vectorised
def _evidence(
    gene: int, rule: Any, drive: Any, readings: Any, position: Any, choices: Any, work: Any
) -> float:
    """The log-likelihood of a rule, with the gene's states summed out. It leaves its outputs in `work`."""
    outputs_of(rule, drive, gene, position.words, readings.slots, choices.given, work.folded, work.outputs)
    return evidence(work.outputs, gene, rule.variant, readings, work)


@vectorised
def _weigh_rows(gene: int, level: int, readings: Any, states: Any, work: Any, weights: Any) -> None:
    """Fill in the log-odds of each output, as if the gene's own earlier state were as guessed."""
    for row in range(len(weights) - 1):
        governed = readings.governed[gene, row + 1]
        after_off = readings.responses[level, governed, 0, states[row, gene]]
        after_on = readings.responses[level, governed, 1, states[row, gene]]
        off = work.belief[row + 1, 0]
        on = work.belief[row + 1, 1]
        weights[row] = math.log((off + after_on * (on - off)) / (off + after_off * (on - off)))
    weights[-1] = 0.0


@vectorised
def _guess_states(gene: int, readings: Any, states: Any, work: Any) -> None:
    """Put the gene's likeliest states into its column. They must not depend on its rule or its last draw."""
    for row in range(len(states)):
        if row and readings.governed[gene, row] and work.belief[row, 0] == work.belief[row, 1]:
            states[row, gene] = states[row - 1, gene]
        else:
            states[row, gene] = work.belief[row, 1] > 0.5


@vectorised
def _weighed_fit(gene: int, states: Any, work: Any, weights: Any) -> float:
    """The rough log-likelihood of the outputs in `work`."""
    total = 0.0
    for row in range(len(weights)):
        total += weights[row] * bit(work.outputs[states[row, gene]], row)
    return total


@vectorised
def _adopt(gene: int, rule: Any, position: Any, work: Any) -> None:
    unlink(gene, position.rules[gene], work)
    position.rules[gene] = rule
    link(gene, rule, work)
    if rule.driven:
        for slot in range(len(work.drive)):
            position.drives[gene, slot] = work.drive[slot]


@vectorised
def _step(gene: int, readings: Any, position: Any, choices: Any, prior: Any, work: Any, scratch: Any) -> None:
    """Try rules near the present one. Their proposal takes the gene's own earlier states as known."""
    pool = choices.pools[choices.spans[gene, 0] : choices.spans[gene, 1]]
    take_logarithms(pool, scratch.chances, scratch.log_chances)
    _guess_states(gene, readings, position.states, work)
    _weigh_rows(gene, position.rules[gene].variant, readings, position.states, work, scratch.weights)
    drive = math.log(prior.driven) + sum_drives(scratch.weights, readings.slots, prior.stay, scratch.by_slot)
    current = -np.inf
    for step in range(STEPS + 1):
        scratch.proposed[0] = position.rules[gene]
        rule = scratch.proposed[0]
        if step and not propose(gene, position.states, drive, choices, prior, scratch):
            continue
        if step and rule.driven:
            draw_drive(scratch.by_slot, prior.stay, work.drive, scratch.stream)
            rule.table = work.drive[-1]
        course = work.drive if step else position.drives[gene]
        excess = unproposed_odds(gene, rule, choices, scratch.leans)
        excess += _log_level_prior(rule, rule.variant, readings, work)
        excess += _evidence(gene, rule, course, readings, position, choices, work)
        excess -= _weighed_fit(gene, position.states, work, scratch.weights)
        if not step:
            current = excess
        elif excess > current + math.log(uniform(scratch.stream)):
            current = excess
            _adopt(gene, rule, position, work)


@vectorised
def _choose_given(gene: int, readings: Any, position: Any, choices: Any, work: Any, stream: Any) -> None:
    """Draw one of the gene's given rules, with its states summed out."""
    rule = position.rules[gene]
    best = -np.inf
    chosen = rule.given
    for given in range(choices.given.first[gene], choices.given.first[gene + 1]):
        rule.given = given
        score = _evidence(gene, rule, work.drive, readings, position, choices, work)
        score += gumbel(stream) - choices.nats[given]
        if score > best:
            best = score
            chosen = given
    rule.given = chosen
    set_key(gene, rule)


@vectorised
def _jump_score(
    gene: int,
    rule: Any,
    new: bool,
    menus: Any,
    readings: Any,
    position: Any,
    choices: Any,
    prior: Any,
    work: Any,
    scratch: Any,
) -> float:
    """The log of a rule's posterior over its chance of being proposed. A `new` drive is drawn here."""
    score = log_prior(gene, rule, choices, prior, scratch) - log_proposal_chance(gene, rule, menus)
    score += _log_level_prior(rule, rule.variant, readings, work)
    if rule.driven:
        _guess_states(gene, readings, position.states, work)
        _weigh_rows(gene, rule.variant, readings, position.states, work, scratch.weights)
        score += sum_drives(scratch.weights, readings.slots, prior.stay, scratch.by_slot)
    if rule.driven and new:
        draw_drive(scratch.by_slot, prior.stay, work.drive, scratch.stream)
        rule.table = work.drive[-1]
    score += _evidence(
        gene, rule, work.drive if new else position.drives[gene], readings, position, choices, work
    )
    if rule.driven:
        score -= _weighed_fit(gene, position.states, work, scratch.weights)
    return score


@vectorised
def _jump(
    gene: int,
    menus: Any,
    readings: Any,
    position: Any,
    choices: Any,
    prior: Any,
    work: Any,
    scratch: Any,
) -> None:
    """Try rules from the menu, with the gene's own states summed out."""
    current = 0.0
    known = False
    for _ in range(JUMPS):
        entry = menus.entries[draw_entry(gene, menus, scratch.stream)]
        if entry.key == position.rules[gene].key:
            continue
        if not known:
            current = _jump_score(
                gene, position.rules[gene], False, menus, readings, position, choices, prior, work, scratch
            )
            known = True
        if current == np.inf:  # The menu lacks the present rule, so no jump could come back to it.
            return
        scratch.proposed[0] = entry
        score = _jump_score(
            gene, scratch.proposed[0], True, menus, readings, position, choices, prior, work, scratch
        )
        if score > current + math.log(uniform(scratch.stream)):
            current = score
            _adopt(gene, scratch.proposed[0], position, work)


@vectorised
def _change_level(gene: int, readings: Any, position: Any, choices: Any, work: Any, stream: Any) -> None:
    """Try another level of process noise, with the gene's states summed out."""
    rule = position.rules[gene]
    new = below(stream, len(readings.responses))
    log_odds = -_evidence(gene, rule, position.drives[gene], readings, position, choices, work)
    log_odds += evidence(work.outputs, gene, new, readings, work)
    log_odds += _log_level_prior(rule, new, readings, work) - _log_level_prior(
        rule, rule.variant, readings, work
    )
    if log_odds > math.log(uniform(stream)):
        rule.variant = new
        set_key(gene, rule)


@vectorised
def _visit(
    gene: int,
    stages: int,
    menus: Any,
    readings: Any,
    position: Any,
    choices: Any,
    prior: Any,
    work: Any,
    scratch: Any,
) -> None:
    """The first stage makes one kind of move, chosen at random, which keeps it reversible."""
    gather(gene, readings, position, choices, work)
    if stages & RULE:
        weigh_regulators(gene, choices, prior, scratch)
        if uniform(scratch.stream) > STEPPING:
            _jump(gene, menus, readings, position, choices, prior, work, scratch)
        elif choices.open[gene]:
            _step(gene, readings, position, choices, prior, work, scratch)
        else:
            _choose_given(gene, readings, position, choices, work, scratch.stream)
    if stages & REST and uniform(scratch.stream) < LEVELLING:
        _change_level(gene, readings, position, choices, work, scratch.stream)
    draw_states(gene, readings, position, choices, work, scratch.stream)


@vectorised
def _count(readings: Any, position: Any, choices: Any, work: Any) -> None:
    states = position.states
    work.outcomes[:] = 0
    for gene in range(len(position.rules)):
        rule = position.rules[gene]
        drive = position.drives[gene]
        outputs_of(
            rule, drive, gene, position.words, readings.slots, choices.given, work.folded, work.outputs
        )
        for row in range(1, len(states)):
            own = states[row - 1, gene]
            output = bit(work.outputs[own], row - 1)
            work.ruled_outputs[row, gene] = output
            work.outcomes[rule.variant, readings.governed[gene, row], output, own, states[row, gene]] += 1


@vectorised
def sweep(
    genes: Any,
    stages: int,
    menus: Any,
    readings: Any,
    position: Any,
    choices: Any,
    prior: Any,
    work: Any,
    scratch: Any,
) -> None:
    """Visit these genes in turn. All that `work` and `scratch` know of the position is worked out afresh."""
    rules = position.rules
    work.first_link[:] = NO_LINK
    work.level_counts[:] = 0
    scratch.degrees[:] = 0
    for gene in range(len(rules)):
        if stages & DESCRIBE:
            describe(gene, rules[gene], scratch)
        link(gene, rules[gene], work)
        _count_rule(gene, rules[gene], work, scratch, 1)
    if stages & COUNT:
        _count(readings, position, choices, work)
    for gene in genes:
        _count_rule(gene, rules[gene], work, scratch, -1)
        _visit(gene, stages, menus, readings, position, choices, prior, work, scratch)
        _count_rule(gene, rules[gene], work, scratch, 1)
