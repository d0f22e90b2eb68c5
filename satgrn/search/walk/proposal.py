"""Drawing a rule for a gene, and what a rule costs."""

import numpy as np

from satgrn.model import Ints
from satgrn.runtime.jit import inlined
from satgrn.runtime.splitmix import below, uniform
from satgrn.search.walk.arrays import Costs, Demands, Position, Rules, Scratch
from satgrn.search.walk.basics import is_input, is_kept

MOST_OWN = 3
"""Known cells of its own gene that a new rule may overrule at once."""


@inlined
def propose(rules: Rules, work: Scratch, gene: int, rule: Ints) -> bool:
    """A size, a table, regulators and signs, whatever the present rule is. False if they are not allowed."""
    first, required = rules.first[gene], rules.required[gene]
    size = required + below(work.random, rules.widest[gene] + 1 - required)
    low, high = rules.sized[size], rules.sized[size + 1]
    if low == high or is_kept(rules, gene):
        return False
    point = rules.chances[low] + uniform(work.random) * (rules.chances[high] - rules.chances[low])
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if rules.chances[middle] <= point else (low, middle)
    rule[0], rule[1], rule[2] = size, low, 0
    for slot in range(size):
        edge, taken = first + slot, slot >= required
        while taken:
            edge, taken = (
                first + required + below(work.random, rules.first[gene + 1] - first - required),
                False,
            )
            for other in range(required, slot):
                taken |= rule[3 + other] == edge
        rule[3 + slot], bound = edge, rules.bound[edge]
        if rules.unate[low]:
            rule[2] |= (bound < 0 or (bound == 0 and uniform(work.random) < 0.5)) << slot
        elif bound != 0 and rules.signs[low, slot] != bound:
            return False
    return True


@inlined
def promising(rules: Rules, demands: Demands, at: Position, gene: int, rule: Ints) -> bool:
    """Most proposals miss many known values of their gene, which is quick to see."""
    missed = 0
    for rest in range(0 if is_kept(rules, gene) else len(demands.rests)):
        row, holding, line = demands.rests[rest, 0], demands.rests[rest, 1], rule[2]
        for slot in range(rule[0]):
            source = rules.source[rule[3 + slot]]
            line ^= (
                at.values[row, source] if demands.held[holding, source] < 0 else demands.held[holding, source]
            ) << slot
        if demands.held[holding, gene] < 0 and rules.outputs[rule[1], line] != at.values[row, gene]:
            missed += demands.stake[row, gene]
            if missed > MOST_OWN:
                return False
    return True


@inlined
def rule_cost(rules: Rules, at: Position, gene: int, costs: Costs) -> float:
    """Under the prior, plus the logarithm of the chance that it is proposed."""
    if is_kept(rules, gene):
        return 0.0
    size, table, required = at.size[gene], at.table[gene], rules.required[gene]
    chance = rules.chances[table + 1] - rules.chances[table]
    chance /= rules.chances[rules.sized[size + 1]] - rules.chances[rules.sized[size]]
    cost, optional = rules.shape[table], rules.first[gene + 1] - rules.first[gene] - required
    for slot in range(size):
        edge = at.edges[gene, slot]
        if rules.unate[table]:
            cost += rules.price[edge, at.flips[gene] >> slot & 1]
            chance /= 2 if rules.bound[edge] == 0 else 1
        else:
            cost += max(rules.price[edge, 0], rules.price[edge, 1])
        if slot >= required:
            chance *= (slot - required + 1) / (optional - slot + required)
    exempt = costs.inputs[0] != 0 and is_input(rules, at, gene)
    return float((0.0 if exempt else costs.prior * cost) + np.log(chance))
