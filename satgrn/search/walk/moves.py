"""The chain's moves. One gives a gene another rule, or flips one of its cells, or both.

Each steady state then settles again, gene by gene. That is reversible if the opposite move settles back,
which is tested. Last, a move must leave every arrow as it is demanded.
"""

import numpy as np

from satgrn.runtime.jit import inlined, vectorised
from satgrn.runtime.splitmix import below, uniform
from satgrn.search.walk.ambiguity import ambiguity_change, loops
from satgrn.search.walk.arrays import Costs, Demands, Position, Rules, Scratch
from satgrn.search.walk.arrows import arrows_hold, follow
from satgrn.search.walk.basics import copy_in, copy_out, flip, is_input, output
from satgrn.search.walk.proposal import promising, propose, rule_cost

NEW_RULE, WITH_FLIP = 0.8, 0.15
"""The share of a gene's ordinary moves that give a new rule, and the share of those that flip a cell too."""
MOST_OVERRULED = 12
"""Known cells that one move may flip. More would hardly be accepted."""


@vectorised
def advance(
    rules: Rules, demands: Demands, at: Position, costs: Costs, work: Scratch, moves: int, seed: int
) -> tuple[int, int]:
    """Returns the number of overruled cells, and the work done, in nominal tenths of a microsecond."""
    work.random[0] = seed
    rows, genes = at.values.shape
    wrong, inputs, spent = 0, 0, moves
    for gene in range(genes):
        inputs += is_input(rules, at, gene)
        for row in range(rows):
            work.before[row, gene] = at.values[row, gene]
            wrong += demands.stake[row, gene] * (at.values[row, gene] != demands.observed[row, gene])
    for arrow in range(len(demands.arrows)):
        follow(rules, demands, at, work, arrow)
    for rest in range(len(demands.rests)):
        work.loops[0, rest] = loops(rules, demands, at, work, rest)
    for _ in range(moves):
        ticket = below(work.random, len(rules.lottery))
        gene, renewed, row = rules.lottery[ticket], ticket >= genes or uniform(work.random) < NEW_RULE, -1
        if ticket < genes and len(demands.movable) and (not renewed or uniform(work.random) < WITH_FLIP):
            row = demands.movable[below(work.random, len(demands.movable))]
        if renewed and not (
            propose(rules, work, gene, work.new) and promising(rules, demands, at, gene, work.new)
        ):
            continue
        copy_out(at, gene, work.old)
        if not renewed:
            copy_out(at, gene, work.new)
        same = row < 0
        for each in range(3 + work.old[0]):
            same &= work.old[each] == work.new[each]
        if same:
            continue
        was_input, rise = is_input(rules, at, gene), -rule_cost(rules, at, gene, costs)
        copy_in(rules, at, gene, work.new)
        flipped, settled = _settle(rules, demands, at, work, gene, row, 0)
        more, accepted, spent = 0, False, spent + 4 + len(demands.rests) // 2 + 2 * flipped
        if settled:
            for each in range(flipped):
                r, g = divmod(work.log[each], genes)
                work.touched[r] = True
                if at.values[r, g] != work.before[r, g]:
                    work.before[r, g] = at.values[r, g]
                    more += demands.stake[r, g] * (1 if at.values[r, g] != demands.observed[r, g] else -1)
            now = inputs - was_input + is_input(rules, at, gene)
            rise += rule_cost(rules, at, gene, costs) + costs.inputs[now] - costs.inputs[inputs]
            rise += costs.overruled[min(wrong + more, len(costs.overruled) - 1)] - costs.overruled[wrong]
            if costs.ambiguity:
                rise += costs.ambiguity * ambiguity_change(rules, demands, at, work, gene, flipped)
            flip(work.before, work.log, 0, flipped)
            if rise < -np.log(uniform(work.random)) and _reversible(
                rules, demands, at, work, gene, row, flipped
            ):
                spent += len(demands.arrows) * (2 + genes // 3 * (demands.synchronous or at.read[gene] > 0))
                # Loops are slow to count, so they get a test of their own: delayed acceptance.
                recount, rise = costs.ambiguity > 0 and (at.read[gene] > 0 or flipped > 1), 0.0
                for rest in range(len(demands.rests)):
                    work.loops[1, rest] = work.loops[0, rest]
                    if recount and demands.rests[rest, 2]:
                        work.loops[1, rest], spent = (
                            loops(rules, demands, at, work, rest),
                            spent + genes // 4,
                        )
                        rise += costs.ambiguity * (work.loops[1, rest] - work.loops[0, rest])
                accepted = rise < -np.log(uniform(work.random)) and arrows_hold(
                    rules, demands, at, work, gene
                )
            if accepted:
                wrong, inputs = wrong + more, now
                for rest in range(len(demands.rests)):
                    work.loops[0, rest] = work.loops[1, rest]
                flip(work.before, work.log, 0, flipped)
            for each in range(flipped):
                work.touched[work.log[each] // genes] = False
        if not accepted:
            flip(at.values, work.log, 0, flipped)
            copy_in(rules, at, gene, work.old)
    return wrong, spent


@inlined
def _restless(rules: Rules, demands: Demands, at: Position, gene: int, row: int) -> bool:
    for rest in range(demands.first_rest[row], demands.first_rest[row + 1]):
        free = demands.held[demands.rests[rest, 1], gene] < 0
        if free and output(rules, demands, at, gene, rest, -1) != at.values[row, gene]:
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
    if not promising(rules, demands, at, gene, work.old):
        return False
    copy_in(rules, at, gene, work.old)
    done, same = _settle(rules, demands, at, work, gene, row, flipped)
    for each in range(done):
        r, g = divmod(work.log[each], at.values.shape[1])
        same &= at.values[r, g] == work.before[r, g]
    flip(at.values, work.log, flipped, done)
    copy_in(rules, at, gene, work.new)
    return same
