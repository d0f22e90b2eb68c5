"""Relevance networks (Butte and Kohane 2000): keep the pairs of genes with the most mutual information."""

import math
from collections.abc import Iterator
from itertools import islice, takewhile

import numpy as np

from satgrn.candidates.evidence import Evidence
from satgrn.errors import InputError, LimitError, check_range
from satgrn.methods.information import TOLERANCE, pairwise_information
from satgrn.methods.pairs import Choice, Pairs
from satgrn.model import Floats
from satgrn.model.filling import carried_forward
from satgrn.runtime.run import Run
from satgrn.text import option

MAX_GENES = 5000


def relnet(
    pairs: Pairs, _: Run, *, min_score: float | None = None, top: int | None = None, same_time: bool = False
) -> Choice:
    return strongest_pairs(pairs, information_matrix(pairs, same_time), min_score, top, same_time)


def information_matrix(pairs: Pairs, same_time: bool = False) -> Floats:
    """Regulator x target: I(regulator now; target next), or both now with a diagonal of zeros."""
    if pairs.genes > MAX_GENES:
        raise LimitError(
            f"relnet, clr and mdl hold a figure for each pair of genes: {MAX_GENES:,} genes at most."
        )
    if not same_time:
        return pairwise_information(pairs.evidence)
    data = carried_forward(pairs.data)
    states = np.concatenate([data.states(series) for series in data.series])
    matrix = np.triu(pairwise_information(Evidence.of(states, states, np.ones(states.shape, bool))), 1)
    return matrix + matrix.T


def ranked_pairs(scores: Floats) -> Iterator[tuple[int, int]]:
    """The source and target of each positive score, highest first; equals keep their order.

    Few are ever wanted, so they are sorted a growing batch at a time.
    """
    left, batch = scores.round(9).ravel(), 4 * len(scores)
    while left.max() > TOLERANCE:
        batch = min(4 * batch, len(left))
        best = np.flatnonzero((left >= np.partition(left, -batch)[-batch]) & (left > TOLERANCE))
        for pair in best[np.argsort(-left[best], kind="stable")].tolist():
            yield divmod(pair, len(scores))
        left[best] = 0


def strongest_pairs(
    pairs: Pairs, scores: Floats, min_score: float | None, top: int | None, undirected: bool
) -> Choice:
    """The pairs that score at least `min_score`, or else the `top` best: twice the genes by default."""
    if min_score is not None and top is not None:
        raise InputError(f"Give {option('min_score')} or {option('top')}, not both.")
    if min_score is not None and not 0 < min_score < math.inf:
        raise InputError(f"{option('min_score')} must be above 0, not {min_score}.")
    check_range("top", top, 1)
    ranked = ranked_pairs(np.triu(scores) if undirected else scores)
    if min_score is None:
        kept = list(islice(ranked, min(top or 2 * pairs.genes, scores.size)))
    else:
        kept = list(takewhile(lambda pair: scores[pair] >= min_score - TOLERANCE, ranked))
    chosen: list[list[int]] = [[] for _ in range(pairs.genes)]
    for source, target in kept:
        chosen[target].append(source)
        if undirected:
            chosen[source].append(target)
    regulators = list(map(tuple, chosen))
    rules, notes = pairs.strongest_majorities(regulators)
    notes = ("relnet and clr give only edges; the rules are majority tables on those edges.", *notes)
    if undirected:
        notes += ("Same-time information has no direction, so each pair is listed both ways.",)
    weakest = float(scores[kept[-1]]) if kept else None
    return Choice(regulators, rules, proved=False, details={"threshold": min_score or weakest}, notes=notes)
