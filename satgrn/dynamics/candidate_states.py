"""A few states, of which every asynchronous attractor holds at least one.

Take a negative feedback vertex set, and give each of its genes a value to retain. Within any attractor, a
path can move them towards those values until none can. The other genes then have no negative loop, so they
can come to rest. The states in which that ends are the candidates, and SAT lists them.
"""

from collections.abc import Iterator, Mapping, Sequence

from satgrn.dynamics.subcubes import Logic, Pattern, Subcube, members
from satgrn.dynamics.trap_spaces import TrapSpaces
from satgrn.runtime.run import Run
from satgrn_encodings.cnf import constant

Regulators = Mapping[int, set[tuple[int, bool]]]
"""For each gene, its regulators and whether they activate it. One that acts both ways is there twice."""


class _Retaining(TrapSpaces):
    """The trap spaces of a network in which some genes never leave their retained value."""

    def __init__(self, logic: Logic, within: Subcube, retained: Subcube, run: Run) -> None:
        self._retained = retained.values()
        super().__init__(logic, within, run)

    def _overruled(self, gene: int, value: int) -> int:
        return constant(self._retained.get(gene, value) != value)


def candidate_states(
    logic: Logic, within: Subcube, usual: int, outside: Sequence[Subcube], run: Run
) -> Iterator[int]:
    """Yield the candidates in the trap space `within`, but for those in the subcubes `outside`.

    Genes retain their values in the `usual` state. Any will do, but one from an attractor leaves the fewest.
    """
    cut = negative_feedback_set(_regulators(logic, within), run)
    search = _Retaining(logic, within, Subcube(cut & usual, cut & ~usual), run)
    search.avoid([Pattern(cube) for cube in outside])
    return (point.ones for point in search.points())


def negative_feedback_set(regulators: Regulators, run: Run) -> int:
    """Return, as a mask, genes that meet every loop with an odd number of repressions. It is greedy."""
    import networkx

    graph = networkx.DiGraph((source, gene) for gene, own in regulators.items() for source, _ in own)
    cut = 0
    waiting = list(networkx.strongly_connected_components(graph))
    while waiting:
        run.check()
        genes = waiting.pop()
        if _is_balanced(genes, regulators):
            continue
        part = graph.subgraph(genes).copy()
        ranks = {g: ((g, False) in regulators[g], part.in_degree(g) * part.out_degree(g)) for g in genes}
        busiest = max(sorted(genes), key=ranks.__getitem__)
        cut |= 1 << busiest
        part.remove_node(busiest)
        waiting += networkx.strongly_connected_components(part)
    return cut


def _regulators(logic: Logic, within: Subcube) -> Regulators:
    found: dict[int, set[tuple[int, bool]]] = {}
    for gene in members(within.fixed ^ (1 << logic.genes) - 1):
        terms = (term.freeing(within.fixed) for term in logic.covers[gene][1] if within.meets(term))
        found[gene] = {literal for term in terms for literal in term.values().items()}
    return found


def _is_balanced(genes: set[int], regulators: Regulators) -> bool:
    """Strongly connected genes have no negative loop if they form two camps, with repression only across."""
    first = min(genes)
    camps = {first: True}
    waiting = [first]
    for gene in waiting:
        for source, activates in regulators[gene]:
            if source not in genes:
                continue
            camp = camps[gene] == activates
            if source not in camps:
                camps[source] = camp
                waiting.append(source)
            elif camps[source] != camp:
                return False
    return True
