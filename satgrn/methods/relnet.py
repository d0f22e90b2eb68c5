"""Relevance networks (Butte and Kohane 2000): keep the pairs of genes with the most mutual information."""

import math

import numpy as np

from satgrn.candidates.evidence import Evidence
from satgrn.candidates.information import TOLERANCE, pairwise_information
from satgrn.errors import InputError, LimitError
from satgrn.evaluation.filling import carried_forward
from satgrn.methods.pairs import Choice, Pairs
from satgrn.model import Floats, Ints
from satgrn.run import Run

MAX_GENES = 5000


def relnet(
    pairs: Pairs, _: Run, *, threshold: float | None = None, top: int | None = None, same_time: bool = False
) -> Choice:
    return strongest_pairs(pairs, information_matrix(pairs, same_time), threshold, top, same_time)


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


def ranked_pairs(scores: Floats) -> Ints:
    """Rows of source and target for each positive score, highest first; equals keep their order."""
    sources, targets = np.nonzero(scores > TOLERANCE)
    order = np.argsort(-scores[sources, targets].round(9), kind="stable")
    return np.column_stack([sources[order], targets[order]])


def strongest_pairs(
    pairs: Pairs, scores: Floats, threshold: float | None, top: int | None, undirected: bool
) -> Choice:
    """The pairs that score at least `threshold`, or else the `top` best: twice the genes by default."""
    if threshold is not None and top is not None:
        raise InputError("Give --threshold or --top, not both.")
    if threshold is not None and not 0 < threshold < math.inf:
        raise InputError(f"--threshold must be above 0, not {threshold}.")
    if top is not None and top < 1:
        raise InputError(f"--top must be 1 or more, not {top}.")
    ranked = ranked_pairs(np.triu(scores) if undirected else scores)
    if threshold is None:
        kept = ranked[: top or 2 * pairs.genes]
    else:
        kept = ranked[scores[ranked[:, 0], ranked[:, 1]] >= threshold - TOLERANCE]
    chosen: list[list[int]] = [[] for _ in range(pairs.genes)]
    for source, target in kept.tolist():
        chosen[target].append(source)
        if undirected:
            chosen[source].append(target)
    regulators = list(map(tuple, chosen))
    rules, notes = pairs.strongest_majorities(regulators)
    notes = ("relnet and clr give only edges; the rules are majority tables on those edges.", *notes)
    if undirected:
        notes += ("Same-time information has no direction, so each pair is listed both ways.",)
    weakest = float(scores[tuple(kept[-1])]) if len(kept) else None
    return Choice(regulators, rules, proved=False, details={"threshold": threshold or weakest}, notes=notes)
