"""Whether the starts reach their goals as demanded, under `permissive` or `sync`."""

from satgrn.model import States
from satgrn.runtime.jit import inlined
from satgrn.search.walk.arrays import Demands, Position, Rules, Scratch
from satgrn.search.walk.basics import is_kept

LONGEST = 2000
"""Synchronous updates after which an arrow counts as not met."""


@inlined
def arrows_hold(rules: Rules, demands: Demands, at: Position, work: Scratch, gene: int) -> bool:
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
            holds = follow(rules, demands, at, work, arrow)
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
def _can_give(rules: Rules, at: Position, work: Scratch, cube: States, gene: int, value: int) -> bool:
    """A gene that may be either has the value 2 in the cube."""
    if is_kept(rules, gene):
        kept, giving, rule = rules.kept, work.giving, rules.kept.first[gene]
        giving[0], giving[1] = value == 0, value == 1
        for node in range(kept.lowest[rule], kept.roots[rule] + 1):
            own = cube[kept.nodes[node, 0]]
            giving[node] = (own != 1) & giving[kept.nodes[node, 1]] | (own != 0) & giving[kept.nodes[node, 2]]
        return bool(giving[kept.roots[rule]])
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
def follow(rules: Rules, demands: Demands, at: Position, work: Scratch, arrow: int) -> bool:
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
                if cube[gene] < 2 and _can_give(rules, at, work, cube, gene, 1 - cube[gene]):
                    cube[gene], grown = 2, True
        for each in range(count):
            gene, own = work.queue[each], _at_start(demands, at, arrow, work.queue[each])
            if cube[gene] == 2 and _wanted(demands, at, arrow, gene) == own:
                work.closed[gene] = not _can_give(rules, at, work, cube, gene, own)
                stuck |= work.closed[gene]
    lacking = False
    for gene in range(genes):
        at.opened[arrow, gene] = cube[gene] == 2
        _mark(rules, demands, at, work, arrow, gene)
        lacking |= at.lacking[arrow, gene]
    return bool(lacking != demands.arrows[arrow, 3])


@inlined
def _follow_one(rules: Rules, demands: Demands, at: Position, work: Scratch, arrow: int, gene: int) -> bool:
    """The same after a change in a gene that no rule reads, which leaves all others as they were."""
    for slot in range(at.size[gene]):
        source = rules.source[at.edges[gene, slot]]
        work.cube[0, source] = 2 if at.opened[arrow, source] else _at_start(demands, at, arrow, source)
    _mark(rules, demands, at, work, arrow, gene)
    if demands.arrows[arrow, 3]:
        return not at.lacking[arrow, gene]
    lacking = False
    for each in range(len(at.size)):
        lacking |= at.lacking[arrow, each]
    return lacking


@inlined
def _mark(rules: Rules, demands: Demands, at: Position, work: Scratch, arrow: int, gene: int) -> None:
    own, cube = _at_start(demands, at, arrow, gene), work.cube[0]
    at.lacking[arrow, gene] = _wanted(demands, at, arrow, gene) == 1 - own and not (
        cube[gene] == 2 if at.read[gene] else _can_give(rules, at, work, cube, gene, 1 - own)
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
            later[gene] = now[gene] if held else _can_give(rules, at, work, now, gene, 1)
            back, still = back and later[gene] == anchor[gene], still and later[gene] == now[gene]
        if there or back or still:
            return int(there)
        now, later = later, now
        for gene in range(0 if step & step - 1 else len(now)):
            anchor[gene] = now[gene]
    return -1
