"""The chain's moves. One gives a gene another rule, or flips one of its cells, or both.

Each steady state then settles again, gene by gene. That is reversible if the opposite move settles back,
which is tested. Last, a move must leave every arrow as it is demanded.
"""

from typing import NamedTuple

import numpy as np

from satgrn.model import Flags, Floats, Ints, States
from satgrn.runtime.bits import Words
from satgrn.runtime.jit import inlined, vectorised
from satgrn.search.walk.arrays import Demands, Position, Rules

NEW_RULE, WITH_FLIP = 0.8, 0.15
"""The share of a gene's ordinary moves that give a new rule, and the share of those that flip a cell too."""
MOST_OWN, MOST_OVERRULED = 3, 12
"""Known cells that one move may flip, of its own gene and in all. More would hardly be accepted."""
LONGEST = 2000
"""Synchronous updates after which an arrow counts as not met."""


class Costs(NamedTuple):
    """In nats: of so many `overruled` cells and of so many `inputs`, genes that only keep their value.

    The rule prior is multiplied by `prior`. A gene that would stay at either value costs `ambiguity`.
    """

    overruled: Floats
    inputs: Floats
    prior: float
    ambiguity: float


class Scratch(NamedTuple):
    random: Words
    before: States
    log: Ints
    queue: Ints
    old: Ints
    new: Ints
    touched: Flags
    cube: States
    closed: Flags
    opened: Flags
    lacking: Flags


@vectorised
def advance(
    rules: Rules, demands: Demands, at: Position, costs: Costs, work: Scratch, moves: int, seed: int
) -> tuple[int, int]:
    """Returns the number of overruled cells, and the work done, in nominal tenths of a microsecond."""
    work.random[0] = seed
    rows, genes = at.values.shape
    wrong, inputs, spent = 0, 0, moves
    for gene in range(genes):
        inputs += _is_input(rules, at, gene)
        for row in range(rows):
            work.before[row, gene] = at.values[row, gene]
            wrong += demands.stake[row, gene] * (at.values[row, gene] != demands.observed[row, gene])
    for arrow in range(len(demands.arrows)):
        _follow(rules, demands, at, work, arrow)
    for _ in range(moves):
        ticket = _below(work, len(rules.lottery))
        gene, renewed, row = rules.lottery[ticket], ticket >= genes or _uniform(work) < NEW_RULE, -1
        if ticket < genes and len(demands.movable) and (not renewed or _uniform(work) < WITH_FLIP):
            row = demands.movable[_below(work, len(demands.movable))]
        if renewed and not (
            _propose(rules, work, gene, work.new) and _promising(rules, demands, at, gene, work.new)
        ):
            continue
        _copy_out(at, gene, work.old)
        if not renewed:
            _copy_out(at, gene, work.new)
        same = row < 0
        for each in range(3 + work.old[0]):
            same &= work.old[each] == work.new[each]
        if same:
            continue
        was_input, rise = _is_input(rules, at, gene), -_rule_cost(rules, at, gene, costs)
        _copy_in(rules, at, gene, work.new)
        flipped, settled = _settle(rules, demands, at, work, gene, row, 0)
        more, accepted, spent = 0, False, spent + 4 + len(demands.rests) // 2 + 2 * flipped
        if settled:
            for each in range(flipped):
                r, g = divmod(work.log[each], genes)
                work.touched[r] = True
                if at.values[r, g] != work.before[r, g]:
                    work.before[r, g] = at.values[r, g]
                    more += demands.stake[r, g] * (1 if at.values[r, g] != demands.observed[r, g] else -1)
            now = inputs - was_input + _is_input(rules, at, gene)
            rise += _rule_cost(rules, at, gene, costs) + costs.inputs[now] - costs.inputs[inputs]
            rise += costs.overruled[min(wrong + more, len(costs.overruled) - 1)] - costs.overruled[wrong]
            if costs.ambiguity:
                rise += costs.ambiguity * _ambiguity_change(rules, demands, at, work, gene, flipped)
            _flip(work.before, work.log, 0, flipped)
            if rise < -np.log(_uniform(work)) and _reversible(rules, demands, at, work, gene, row, flipped):
                spent += len(demands.arrows) * (2 + genes // 3 * (demands.synchronous or at.read[gene] > 0))
                accepted = _arrows_hold(rules, demands, at, work, gene)
            if accepted:
                wrong, inputs = wrong + more, now
                _flip(work.before, work.log, 0, flipped)
            for each in range(flipped):
                work.touched[work.log[each] // genes] = False
        if not accepted:
            _flip(at.values, work.log, 0, flipped)
            _copy_in(rules, at, gene, work.old)
    return wrong, spent


@inlined
def _uniform(work: Scratch) -> float:
    """SplitMix64, between 0 and 1. Numba's own generator took most of a proposal's time."""
    work.random[0] += np.uint64(0x9E3779B97F4A7C15)
    mixed = (work.random[0] ^ work.random[0] >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ mixed >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return float((np.int64(mixed >> np.uint64(12)) + 0.5) / 2.0**52)


@inlined
def _below(work: Scratch, count: int) -> int:
    return int(_uniform(work) * count)


@inlined
def _propose(rules: Rules, work: Scratch, gene: int, rule: Ints) -> bool:
    """A size, a table, regulators and signs, whatever the present rule is. False if they are not allowed."""
    first, required = rules.first[gene], rules.required[gene]
    size = required + _below(work, rules.widest[gene] + 1 - required)
    low, high = rules.sized[size], rules.sized[size + 1]
    if low == high:
        return False
    point = rules.chances[low] + _uniform(work) * (rules.chances[high] - rules.chances[low])
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if rules.chances[middle] <= point else (low, middle)
    rule[0], rule[1], rule[2] = size, low, 0
    for slot in range(size):
        edge, taken = first + slot, slot >= required
        while taken:
            edge, taken = first + required + _below(work, rules.first[gene + 1] - first - required), False
            for other in range(required, slot):
                taken |= rule[3 + other] == edge
        rule[3 + slot], bound = edge, rules.bound[edge]
        if rules.unate[low]:
            rule[2] |= (bound < 0 or (bound == 0 and _uniform(work) < 0.5)) << slot
        elif bound != 0 and rules.signs[low, slot] != bound:
            return False
    return True


@inlined
def _promising(rules: Rules, demands: Demands, at: Position, gene: int, rule: Ints) -> bool:
    """Most proposals miss many known values of their gene, which is quick to see."""
    missed = 0
    for rest in range(len(demands.rests)):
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
def _rule_cost(rules: Rules, at: Position, gene: int, costs: Costs) -> float:
    """Under the prior, plus the logarithm of the chance that it is proposed."""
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
    exempt = costs.inputs[0] != 0 and _is_input(rules, at, gene)
    return float((0.0 if exempt else costs.prior * cost) + np.log(chance))


@inlined
def _is_input(rules: Rules, at: Position, gene: int) -> bool:
    return bool(at.size[gene] == 1 and at.flips[gene] == 0 and rules.source[at.edges[gene, 0]] == gene)


@inlined
def _copy_out(at: Position, gene: int, rule: Ints) -> None:
    rule[0], rule[1], rule[2] = at.size[gene], at.table[gene], at.flips[gene]
    for slot in range(at.size[gene]):
        rule[3 + slot] = at.edges[gene, slot]


@inlined
def _copy_in(rules: Rules, at: Position, gene: int, rule: Ints) -> None:
    for slot in range(at.size[gene]):
        at.read[rules.source[at.edges[gene, slot]]] -= 1
    at.size[gene], at.table[gene], at.flips[gene] = rule[0], rule[1], rule[2]
    for slot in range(rule[0]):
        at.edges[gene, slot] = rule[3 + slot]
        at.read[rules.source[rule[3 + slot]]] += 1


@inlined
def _flip(values: States, log: Ints, first: int, last: int) -> None:
    for each in range(first, last):
        values[log[each] // values.shape[1], log[each] % values.shape[1]] ^= 1


@inlined
def _output(rules: Rules, demands: Demands, at: Position, gene: int, rest: int, own: int) -> int:
    """In a steady state, with the gene's own value flipped if `own` is 1."""
    row, holding, line = demands.rests[rest, 0], demands.rests[rest, 1], at.flips[gene]
    for slot in range(at.size[gene]):
        source = rules.source[at.edges[gene, slot]]
        held = demands.held[holding, source]
        line ^= (held if held >= 0 else at.values[row, source] ^ (own if source == gene else 0)) << slot
    return int(rules.outputs[at.table[gene], line])


@inlined
def _restless(rules: Rules, demands: Demands, at: Position, gene: int, row: int) -> bool:
    for rest in range(demands.first_rest[row], demands.first_rest[row + 1]):
        free = demands.held[demands.rests[rest, 1], gene] < 0
        if free and _output(rules, demands, at, gene, rest, 0) != at.values[row, gene]:
            return True
    return False


@inlined
def _settle(
    rules: Rules, demands: Demands, at: Position, work: Scratch, gene: int, forced: int, done: int
) -> tuple[int, bool]:
    """Flip the gene in the `forced` row, and what is then restless. The flips go in the log after `done`."""
    rows, genes = at.values.shape
    most, known = done + len(work.log) // 2, 0
    for row in range(rows):
        work.queue[0], head = gene, 0
        tail = int(row == forced or demands.first_rest[row] < demands.first_rest[row + 1])
        while head < tail:
            next_gene, head = work.queue[head], head + 1
            if (row == forced and head == 1) or _restless(rules, demands, at, next_gene, row):
                first, last = rules.first_reader[next_gene], rules.first_reader[next_gene + 1]
                known += demands.stake[row, next_gene]
                if done == most or known > MOST_OVERRULED or tail + last - first >= len(work.queue):
                    return done, False
                at.values[row, next_gene] ^= 1
                work.log[done], done = row * genes + next_gene, done + 1
                for reader in range(first, last if at.read[next_gene] else first):
                    work.queue[tail], tail = rules.readers[reader], tail + 1
                work.queue[tail], tail = next_gene, tail + 1
    return done, True


@inlined
def _reversible(
    rules: Rules, demands: Demands, at: Position, work: Scratch, gene: int, row: int, flipped: int
) -> bool:
    if flipped == 0:
        return True
    if not _promising(rules, demands, at, gene, work.old):
        return False
    _copy_in(rules, at, gene, work.old)
    done, same = _settle(rules, demands, at, work, gene, row, flipped)
    for each in range(done):
        r, g = divmod(work.log[each], at.values.shape[1])
        same &= at.values[r, g] == work.before[r, g]
    _flip(at.values, work.log, flipped, done)
    _copy_in(rules, at, gene, work.new)
    return same


@inlined
def _ambiguity_change(
    rules: Rules, demands: Demands, at: Position, work: Scratch, gene: int, flipped: int
) -> int:
    """A gene that is stable at either value has each half of the time, unless it only keeps a known start."""
    change = 0
    for sign in (1, -1):
        for rest in range(len(demands.rests)):
            row, holding = demands.rests[rest, 0], demands.rests[rest, 1]
            for each in range(0, len(at.size)) if work.touched[row] else range(gene, gene + 1):
                undecided = (
                    demands.rests[rest, 2]
                    or demands.observed[row, each] < 0
                    or not _is_input(rules, at, each)
                )
                if undecided and at.read[each] and demands.held[holding, each] < 0:
                    change += sign * (_output(rules, demands, at, each, rest, 1) != at.values[row, each])
        _flip(at.values, work.log, 0, flipped)
        _copy_in(rules, at, gene, work.old if sign > 0 else work.new)
    return change


@inlined
def _arrows_hold(rules: Rules, demands: Demands, at: Position, work: Scratch, gene: int) -> bool:
    """If not, what is kept of each arrow is put back."""
    alone = at.read[gene] == 0 and not demands.synchronous
    for each in range(work.old[0]):
        alone &= rules.source[work.old[3 + each]] != gene
    for slot in range(at.size[gene]):  # Nothing is kept of a gene while no rule reads it.
        edge, fresh = at.edges[gene, slot], at.read[rules.source[at.edges[gene, slot]]] == 1
        for each in range(work.old[0]):
            fresh &= work.old[3 + each] != edge
        alone &= not fresh
    first, last = (gene, gene + 1) if alone else (0, len(at.size))
    for arrow in range(len(demands.arrows)):
        start, goal, holding = demands.arrows[arrow, 0], demands.arrows[arrow, 1], demands.arrows[arrow, 2]
        for each in range(first, last):
            work.opened[arrow, each], work.lacking[arrow, each] = (
                at.opened[arrow, each],
                at.lacking[arrow, each],
            )
        if demands.held[holding, gene] >= 0 and not (work.touched[start] or work.touched[goal]):
            continue
        if demands.synchronous:
            holds = _runs_to(rules, demands, at, work, arrow) == demands.arrows[arrow, 3]
        elif alone:
            holds = _follow_one(rules, demands, at, work, arrow, gene)
        else:
            holds = _follow(rules, demands, at, work, arrow)
        if not holds:
            for done in range(arrow + 1):
                for each in range(first, last):
                    at.opened[done, each], at.lacking[done, each] = (
                        work.opened[done, each],
                        work.lacking[done, each],
                    )
            return False
    return True


@inlined
def _can_give(rules: Rules, at: Position, cube: States, gene: int, value: int) -> bool:
    """A gene that may be either has the value 2 in the cube."""
    line, free = 0, 0
    for slot in range(at.size[gene]):
        own = cube[rules.source[at.edges[gene, slot]]]
        line, free = line | (own & 1) << slot, free | (own >> 1) << slot
    line, table = (line ^ at.flips[gene]) & ~free, at.table[gene]
    if rules.unate[table]:
        return bool(rules.outputs[table, line | free * value] == value)
    part = free
    while part and rules.outputs[table, line | part] != value:
        part = (part - 1) & free
    return bool(rules.outputs[table, line | part] == value)


@inlined
def _at_start(demands: Demands, at: Position, arrow: int, gene: int) -> int:
    held = demands.held[demands.arrows[arrow, 2], gene]
    return int(held if held >= 0 else at.values[demands.arrows[arrow, 0], gene])


@inlined
def _wanted(demands: Demands, at: Position, arrow: int, gene: int) -> int:
    """The gene's value in the goal, or -1 if any will do."""
    matters = demands.named[arrow, gene] and demands.held[demands.arrows[arrow, 2], gene] < 0
    return int(at.values[demands.arrows[arrow, 1], gene] if matters else -1)


@inlined
def _follow(rules: Rules, demands: Demands, at: Position, work: Scratch, arrow: int) -> bool:
    """Most-permissive reachability, as in `dynamics.permissive`. Returns whether the arrow is as demanded."""
    genes, cube, stuck = len(at.size), work.cube[0], True
    for gene in range(genes):
        work.closed[gene] = demands.held[demands.arrows[arrow, 2], gene] >= 0
    while stuck:
        count, stuck, grown = 0, False, True
        for gene in range(genes):
            cube[gene] = _at_start(demands, at, arrow, gene)
            if at.read[gene] and not work.closed[gene]:
                work.queue[count], count = gene, count + 1
        while grown:
            grown = False
            for each in range(count):
                gene = work.queue[each]
                if cube[gene] < 2 and _can_give(rules, at, cube, gene, 1 - cube[gene]):
                    cube[gene], grown = 2, True
        for each in range(count):
            gene, own = work.queue[each], _at_start(demands, at, arrow, work.queue[each])
            if cube[gene] == 2 and _wanted(demands, at, arrow, gene) == own:
                work.closed[gene] = not _can_give(rules, at, cube, gene, own)
                stuck |= work.closed[gene]
    lacking = False
    for gene in range(genes):
        at.opened[arrow, gene] = cube[gene] == 2
        _mark(rules, demands, at, cube, arrow, gene)
        lacking |= at.lacking[arrow, gene]
    return bool(lacking != demands.arrows[arrow, 3])


@inlined
def _follow_one(rules: Rules, demands: Demands, at: Position, work: Scratch, arrow: int, gene: int) -> bool:
    """The same after a change in a gene that no rule reads, which leaves all others as they were."""
    for slot in range(at.size[gene]):
        source = rules.source[at.edges[gene, slot]]
        work.cube[0, source] = 2 if at.opened[arrow, source] else _at_start(demands, at, arrow, source)
    _mark(rules, demands, at, work.cube[0], arrow, gene)
    if demands.arrows[arrow, 3]:
        return not at.lacking[arrow, gene]
    lacking = False
    for each in range(len(at.size)):
        lacking |= at.lacking[arrow, each]
    return lacking


@inlined
def _mark(rules: Rules, demands: Demands, at: Position, cube: States, arrow: int, gene: int) -> None:
    own = _at_start(demands, at, arrow, gene)
    at.lacking[arrow, gene] = _wanted(demands, at, arrow, gene) == 1 - own and not (
        cube[gene] == 2 if at.read[gene] else _can_give(rules, at, cube, gene, 1 - own)
    )


@inlined
def _runs_to(rules: Rules, demands: Demands, at: Position, work: Scratch, arrow: int) -> int:
    """1 if the synchronous trajectory meets the goal, 0 if it repeats first, and else -1."""
    now, later, anchor = work.cube[0], work.cube[1], work.cube[2]
    for gene in range(len(now)):
        now[gene] = anchor[gene] = _at_start(demands, at, arrow, gene)
    for step in range(1, LONGEST):
        there, back, still = True, True, True
        for gene in range(len(now)):
            there &= _wanted(demands, at, arrow, gene) != 1 - now[gene]
            held = demands.held[demands.arrows[arrow, 2], gene] >= 0
            later[gene] = now[gene] if held else _can_give(rules, at, now, gene, 1)
            back, still = back and later[gene] == anchor[gene], still and later[gene] == now[gene]
        if there or back or still:
            return int(there)
        now, later = later, now
        for gene in range(0 if step & step - 1 else len(now)):
            anchor[gene] = now[gene]
    return -1
