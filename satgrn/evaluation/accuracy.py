"""How close a network is to the true one, in its edges and in its dynamics."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from satgrn.dynamics.basins import states_of, successors
from satgrn.errors import InputError, LimitError
from satgrn.evaluation import similarity
from satgrn.model import Edge, Network, Prior, PriorEdge

Truth = Network | Prior | Sequence[Edge]
"""A true model, or a list of the true edges."""

WIDEST_EXACT = 16


class EdgeScores(NamedTuple):
    """Counts of directed edges, without signs or self-edges. An empty denominator gives 0."""

    right: int
    wrong: int
    missed: int

    @property
    def precision(self) -> float:
        return self.right / max(1, self.right + self.wrong)

    @property
    def recall(self) -> float:
        return self.right / max(1, self.right + self.missed)

    @property
    def f(self) -> float:
        return 2 * self.right / max(1, 2 * self.right + self.wrong + self.missed)


@dataclass(frozen=True)
class Accuracy:
    """`similarity` and `next_state` need a true model of the same genes; `notes` say why one is None."""

    edges: EdgeScores
    similarity: float | None = None
    next_state: float | None = None
    notes: tuple[str, ...] = ()
    signed: EdgeScores | None = None
    """The same with a wrong sign as a wrong edge, if the truth has signs."""

    @property
    def signs_right(self) -> float | None:
        """The share of the true edges found that have the true sign."""
        return self.signed.right / self.edges.right if self.signed and self.edges.right else None


def signed_scores(found: Iterable[Edge], true: Iterable[Edge | PriorEdge]) -> EdgeScores | None:
    """A true edge with no sign, or with both, accepts any."""
    ours, theirs = ({e[:2]: e.sign for e in edges if e.source != e.target} for edges in (found, true))
    right = sum(pair in theirs and theirs[pair] in (None, "±", sign) for pair, sign in ours.items())
    return (
        EdgeScores(right, len(ours) - right, len(theirs) - right) if {"+", "-"} & {*theirs.values()} else None
    )


def edge_scores(found: Iterable[Edge | PriorEdge], true: Iterable[Edge | PriorEdge]) -> EdgeScores:
    ours, theirs = ({edge[:2] for edge in edges if edge.source != edge.target} for edges in (found, true))
    return EdgeScores(len(ours & theirs), len(ours - theirs), len(theirs - ours))


def every_edge(genes: int, true: Iterable[Edge | PriorEdge]) -> EdgeScores:
    """The scores of predicting all the edges among so many genes."""
    right = edge_scores((), true).missed
    return EdgeScores(right, genes * (genes - 1) - right, 0)


def true_edges(truth: Truth, genes: Sequence[str]) -> tuple[list[Edge | PriorEdge], tuple[str, ...]]:
    """The true edges among these genes, and a note if there are others."""
    listed = truth.edges if isinstance(truth, Network | Prior) else truth
    edges: list[Edge | PriorEdge] = [
        edge for edge in listed if isinstance(edge, Edge) or edge.status != "forbidden"
    ]
    known = set(genes)
    inside = [edge for edge in edges if edge.source in known and edge.target in known]
    if edges and not inside:
        raise InputError(
            f"No edge of the truth joins two of these genes. It has names such as {edges[0].source!r}; "
            f"they have names such as {genes[0]!r}."
        )
    outside = len(edges) - len(inside)
    return inside, (f"Left out {outside:,} true edges that involve other genes.",) if outside else ()


def accuracy(network: Network, truth: Truth, edges: Iterable[Edge] | None = None) -> Accuracy:
    """Every measure that this truth allows. `edges` replaces the network's own in the edge scores."""
    true, notes = true_edges(truth, network.genes)
    found = tuple(network.edges if edges is None else edges)
    scores, signed = edge_scores(found, true), signed_scores(found, true)
    if not isinstance(truth, Network):
        return Accuracy(scores, notes=notes, signed=signed)
    if set(truth.genes) != set(network.genes):
        return Accuracy(
            scores,
            notes=(*notes, "The true model has other genes, so only edges are compared."),
            signed=signed,
        )
    try:
        exact = similarity_ratio(truth, network)
        if exact is None:
            notes += ("The similarity ratio is undefined: every state of the true model has a predecessor.",)
    except LimitError as limit:
        exact, notes = None, (*notes, str(limit))
    return Accuracy(
        scores, None if exact is None else float(exact), next_state_accuracy(truth, network), notes, signed
    )


def similarity_ratio(truth: Network, network: Network) -> Fraction | None:
    """Haider and Pal's R: 1 if `network` follows every path of `truth`, which is less than being equal.

    It is None where every state of `truth` has a predecessor.
    """
    order, genes = _order(truth, network), len(truth.genes)
    if genes > similarity.MAX_GENES:
        raise LimitError(f"The similarity ratio visits every state: {similarity.MAX_GENES} genes at most.")
    renumbered = states_of(np.arange(1 << genes), genes)[:, order] @ (1 << np.arange(genes)[::-1])
    table = np.argsort(renumbered)[successors(network)[renumbered]]
    return similarity.ratio(similarity.StateGraph(successors(truth)), similarity.StateGraph(table))


def next_state_accuracy(truth: Network, network: Network) -> float:
    """The share of genes, over all states, that the two networks update alike.

    Where a gene's two rules read more than 16 genes between them, 65,536 seeded states stand for all.
    """
    order, rng, total = _order(truth, network), np.random.default_rng(0), 0.0
    for gene, rule in enumerate(network.rules):
        true = truth.rules[order[gene]]
        read = sorted({*true.regulators, *(order[source] for source in rule.regulators)})
        if len(read) > WIDEST_EXACT:
            values = rng.integers(0, 2, (1 << WIDEST_EXACT, len(read)), dtype=np.int8)
        else:
            values = states_of(np.arange(1 << max(1, len(read))), max(1, len(read)))
        # Stored gene by gene, the columns that no rule reads are never touched and take no memory.
        states, own = np.zeros((2, len(order), len(values)), dtype=np.int8)
        states[read] = values.T[: len(read)]
        own[list(rule.regulators)] = states[[order[source] for source in rule.regulators]]
        total += float(np.mean(true.evaluate(states.T) == rule.evaluate(own.T)))
    return total / len(order)


def _order(truth: Network, network: Network) -> list[int]:
    """Where each of the network's genes stands in the truth."""
    if odd := set(truth.genes) ^ set(network.genes):
        raise InputError(f"The two networks need the same genes, but only one has {min(odd)!r}.")
    position = {name: gene for gene, name in enumerate(truth.genes)}
    return [position[name] for name in network.genes]
