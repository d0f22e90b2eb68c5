"""A feedback loop cannot switch itself, so a perturbation that switches one must have a way into it.

Each gene is fitted to its regulators' readings. At rest, the genes of a loop then explain one another under
any perturbation, and none of them needs the perturbation as a regulator. That is put right here.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from satgrn.likelihood.levels.lists import RuleList
from satgrn.model import Flags, Floats, Ints, States
from satgrn.result import LIKELY

SWITCH = 0.5
"""A loop is switched if each of its genes moves by more than this share of its range."""
STIR = 0.2
"""A gene that moves by this share may have passed the perturbation on."""
BY_ITSELF = 0.001
"""The chance that a loop switches for some other reason. The lists of rules cannot resolve a smaller one."""


def with_ways_in(lists: Sequence[RuleList], activities: Floats, held: States, unseen: Ints) -> list[RuleList]:
    """Condition the rules on each loop that a perturbation switched.

    `activities` and `held` are steady sample x gene. The `unseen` genes may have moved without showing it.
    """
    lists = list(lists)
    moves = list(_moves(activities, held))
    if not moves:
        return lists
    likely = np.zeros((len(lists),) * 2, dtype=bool)
    for gene in np.flatnonzero(np.any([moved > STIR for _, moved in moves], axis=0)).tolist():
        likely[[source for source, signs in lists[gene].edges().items() if sum(signs) >= LIKELY], gene] = True
    np.fill_diagonal(likely, False)
    for perturbed, moved in moves:
        genes = np.flatnonzero(moved > STIR)
        for loop, upstream in _loops(likely[np.ix_(genes, genes)]):
            members = genes[loop]
            if moved[members].min() <= SWITCH:
                continue
            entered = _entered(lists, members, np.concatenate([perturbed, genes[upstream], unseen]))
            for gene, own in zip(members.tolist(), entered, strict=True):
                lists[gene] = own
    return lists


def _moves(activities: Floats, held: States) -> Iterator[tuple[Ints, Floats]]:
    """Yield a perturbation's genes and how far it moved the rest, if it switched two. Singles come first."""
    controls = (held < 0).all(axis=1)
    if not controls.any():
        return
    usual = activities[controls].mean(axis=0)
    perturbations, which = np.unique(held, axis=0, return_inverse=True)
    for at in np.argsort((perturbations >= 0).sum(axis=1), kind="stable").tolist():
        free = perturbations[at] < 0
        moved = free * abs(activities[which.ravel() == at].mean(axis=0) - usual)
        if np.count_nonzero(moved > SWITCH) > 1:
            yield np.flatnonzero(~free), moved


def _loops(edges: Flags) -> Iterator[tuple[Ints, Ints]]:
    """Yield each strongly connected component of several genes, and the genes that it does not reach."""
    from scipy.sparse import csgraph, csr_array

    graph = csr_array(edges)
    components = csgraph.connected_components(graph, connection="strong")[1]
    for component in np.flatnonzero(np.bincount(components) > 1).tolist():
        loop = np.flatnonzero(components == component)
        reached = csgraph.breadth_first_order(graph, loop[0], return_predecessors=False)
        yield loop, np.setdiff1d(np.arange(len(edges)), reached)


def _entered(lists: Sequence[RuleList], loop: Ints, causes: Ints) -> list[RuleList]:
    """Discount the networks in which no gene of the `loop` reads one of the `causes`."""
    closed = [~lists[gene].reading(causes) for gene in loop.tolist()]
    chances = np.array([lists[gene].weights @ own for gene, own in zip(loop.tolist(), closed, strict=True)])
    return [
        lists[gene].reweighted(1 - (1 - BY_ITSELF) * np.delete(chances, at).prod() * closed[at])
        for at, gene in enumerate(loop.tolist())
    ]
