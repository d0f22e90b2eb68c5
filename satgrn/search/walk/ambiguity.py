"""What a steady state leaves to chance: genes and loops that would be stable at another value too."""

from satgrn.model import Ints
from satgrn.runtime.jit import inlined
from satgrn.search.walk.arrays import Demands, Position, Rules, Scratch
from satgrn.search.walk.basics import copy_in, flip, is_input, is_kept, line_of, output

WIDEST = 62
"""The regulators of a rule that count towards loops: a bit each."""


@inlined
def ambiguity_change(
    rules: Rules, demands: Demands, at: Position, work: Scratch, gene: int, flipped: int
) -> int:
    """A gene that is stable at either value has each half of the time, unless it only keeps a known start."""
    change = 0
    for sign in (1, -1):
        for rest in range(len(demands.rests)):
            row, holding = demands.rests[rest, 0], demands.rests[rest, 1]
            for each in range(0, len(at.size)) if work.touched[row] else range(gene, gene + 1):
                undecided = (
                    demands.rests[rest, 2] or demands.observed[row, each] < 0 or not is_input(rules, at, each)
                )
                if undecided and at.read[each] and demands.held[holding, each] < 0:
                    change += sign * (output(rules, demands, at, each, rest, each) != at.values[row, each])
        flip(at.values, work.log, 0, flipped)
        copy_in(rules, at, gene, work.old if sign > 0 else work.new)
    return change


@inlined
def loops(rules: Rules, demands: Demands, at: Position, work: Scratch, rest: int) -> int:
    """The feedback loops of two genes or more that hold a steady state, and could hold another.

    An edge counts if flipping its source changes its target. Each loop loses a gene, until none is left.
    """
    genes, acting, count = len(at.size), work.queue, 0
    for gene in range(genes):
        acting[gene], line = 0, line_of(rules, demands, at, gene, rest, -1)
        if at.read[gene] and demands.held[demands.rests[rest, 1], gene] < 0:
            for slot in range(min(at.size[gene], WIDEST)):
                source = rules.source[at.edges[gene, slot]]
                if is_kept(rules, gene):
                    own = output(rules, demands, at, gene, rest, source)
                else:
                    own = rules.outputs[at.table[gene], line ^ 1 << slot]
                if own != at.values[demands.rests[rest, 0], gene]:
                    acting[gene] |= -1 if source == gene else 1 << slot
    while True:
        last, peeled = -1, False
        for gene in range(genes):
            if acting[gene] > 0:
                if _cause(rules, at, acting, gene) < 0:
                    acting[gene], peeled = 0, True
                last = gene
        if last < 0:
            return count
        if not peeled:
            for _ in range(genes):
                last = _cause(rules, at, acting, last)
            acting[last], count = 0, count + 1


@inlined
def _cause(rules: Rules, at: Position, acting: Ints, gene: int) -> int:
    for slot in range(min(at.size[gene], WIDEST)):
        if acting[gene] >> slot & 1 and acting[rules.source[at.edges[gene, slot]]] > 0:
            return int(rules.source[at.edges[gene, slot]])
    return -1
