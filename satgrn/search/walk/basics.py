"""Reading and changing a chain's position, for the compiled moves."""

from satgrn.model import Ints, States
from satgrn.runtime.jit import inlined
from satgrn.search.walk.arrays import Demands, Position, Rules


@inlined
def is_kept(rules: Rules, gene: int) -> bool:
    return bool(rules.kept.first[gene] < rules.kept.first[gene + 1])


@inlined
def is_input(rules: Rules, at: Position, gene: int) -> bool:
    return bool(at.size[gene] == 1 and at.flips[gene] == 0 and rules.source[at.edges[gene, 0]] == gene)


@inlined
def copy_out(at: Position, gene: int, rule: Ints) -> None:
    rule[0], rule[1], rule[2] = at.size[gene], at.table[gene], at.flips[gene]
    for slot in range(at.size[gene]):
        rule[3 + slot] = at.edges[gene, slot]


@inlined
def copy_in(rules: Rules, at: Position, gene: int, rule: Ints) -> None:
    for slot in range(at.size[gene]):
        at.read[rules.source[at.edges[gene, slot]]] -= 1
    at.size[gene], at.table[gene], at.flips[gene] = rule[0], rule[1], rule[2]
    for slot in range(rule[0]):
        at.edges[gene, slot] = rule[3 + slot]
        at.read[rules.source[rule[3 + slot]]] += 1


@inlined
def flip(values: States, log: Ints, first: int, last: int) -> None:
    for each in range(first, last):
        values[log[each] // values.shape[1], log[each] % values.shape[1]] ^= 1


@inlined
def _value(demands: Demands, at: Position, source: int, rest: int, flipped: int) -> int:
    held = demands.held[demands.rests[rest, 1], source]
    return int(held if held >= 0 else at.values[demands.rests[rest, 0], source] ^ (source == flipped))


@inlined
def line_of(rules: Rules, demands: Demands, at: Position, gene: int, rest: int, flipped: int) -> int:
    """The row of the gene's table in a steady state, with one gene's value `flipped`."""
    line = at.flips[gene]
    for slot in range(at.size[gene]):
        line ^= _value(demands, at, rules.source[at.edges[gene, slot]], rest, flipped) << slot
    return int(line)


@inlined
def output(rules: Rules, demands: Demands, at: Position, gene: int, rest: int, flipped: int) -> int:
    if not is_kept(rules, gene):
        return int(rules.outputs[at.table[gene], line_of(rules, demands, at, gene, rest, flipped)])
    node, nodes = rules.kept.roots[rules.kept.first[gene]], rules.kept.nodes
    while node > 1:
        node = nodes[node, 1 + _value(demands, at, nodes[node, 0], rest, flipped)]
    return int(node)
