"""Edges with their signs, supports and shares, from figures by gene number."""

from collections.abc import Mapping

import numpy as np

from satgrn.constraints.system import Constraints
from satgrn.model import Edge, Network, Sign

Figures = Mapping[tuple[int, int], float]


def edges_of(
    constraints: Constraints,
    network: Network | None = None,
    support: Figures | None = None,
    shares: Figures | None = None,
    signs: Mapping[tuple[int, int], Sign] | None = None,
) -> tuple[Edge, ...]:
    """By target, then source. An edge takes its sign from the network, or else from `signs` or the data."""
    known = dict(signs or {})
    own = {
        (source, gene): sign
        for gene, rule in enumerate(network.rules if network else ())
        for source, sign in zip(rule.regulators, rule.signs, strict=True)
    }
    known |= own
    pairs = sorted({*own, *(shares or {} if support is None else support)}, key=lambda pair: pair[::-1])
    open_pairs = [pair for pair in pairs if pair not in known]
    known |= zip(open_pairs, _associations(constraints, open_pairs), strict=True)
    names = constraints.problem.genes
    return tuple(
        Edge(
            names[pair[0]],
            names[pair[1]],
            known[pair],
            None if support is None else support.get(pair, 0.0),
            None if shares is None else shares.get(pair, 0.0),
        )
        for pair in pairs
    )


def _associations(constraints: Constraints, pairs: list[tuple[int, int]]) -> list[Sign]:
    """The sign that binds, or else that of the covariance between a source and its target's next value."""
    transitions, signs = constraints.problem.data.transitions, list[Sign]()
    for first in range(0, len(pairs), 10_000):
        sources, targets = np.array(some := pairs[first : first + 10_000]).T
        before, after = transitions.before[:, sources], transitions.after[:, targets]
        known = (before >= 0) & (after >= 0) & constraints.counted[:, targets]
        before, after = before * known, after * known
        leans = known.sum(axis=0) * (before * after).sum(axis=0) - before.sum(axis=0) * after.sum(axis=0)
        for (source, target), lean in zip(some, leans.tolist(), strict=True):
            signs.append(
                constraints.spaces[target].signs.get(source) or ("+" if lean > 0 else "-" if lean else "±")
            )
    return signs
