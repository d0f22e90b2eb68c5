"""Tells the regulators that cause a gene's changes from the companions that only move with it.

A companion is the gene's own target, or shares a cause with it. It predicts the gene as well as a regulator
does, but it is not ahead in time, and perturbing it does nothing. In a rule it stands for a hidden regulator.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from satgrn.likelihood.levels.courses import Courses
from satgrn.likelihood.levels.sums import GeneSum, Rules
from satgrn.likelihood.levels.tables import without_regulator
from satgrn.model import Floats
from satgrn.prior.usual import UNDIRECTED

USUAL_CAUSES = 0.5
"""The share of causes among the genes that predict a gene, until the data show it."""
USUAL_FIRMNESS = 4.0
"""How many edges' worth of weight that has."""
OWN_FIRMNESS = 20.0
"""The same for the whole network's share, against one regulator's own."""
FAINT = 0.05
"""An edge with less support says next to nothing against the opposite one."""
ROUNDS = 100
"""Of expectation-maximisation, which is slow where each edge says little."""


def cause_chances(sums: Mapping[int, GeneSum], courses: Courses) -> dict[int, dict[int, float]]:
    """For each gene, return the chance that each regulator in its rules is a cause."""
    tallies = {gene: each.tally for gene, each in sums.items() if each.tally}
    if not tallies:
        return {}
    sources = np.concatenate([each.regulators for each in tallies.values()])
    odds = np.concatenate([sums[gene].cause_odds for gene in tallies])
    lagging = np.repeat(
        [sums[gene].lagging for gene in tallies], [len(each.regulators) for each in tallies.values()]
    )
    tested = np.isfinite(odds) & (lagging | courses.perturbed[sources])
    inputs = np.zeros(courses.held.shape[1])
    inputs[list(sums)] = [_input_chance(gene, each) for gene, each in sums.items()]
    weights = np.concatenate([each.signs.sum(axis=1) for each in tallies.values()])
    weights *= tested * (1 - inputs[sources])
    others = np.bincount(sources, weights)[sources] - weights
    shares = np.full(len(sources), USUAL_CAUSES)
    for _ in range(ROUNDS):
        causes = weights * _posterior(shares, odds)
        usual = (causes.sum() + USUAL_FIRMNESS * USUAL_CAUSES) / (weights.sum() + USUAL_FIRMNESS)
        shares = (np.bincount(sources, causes)[sources] - causes + OWN_FIRMNESS * usual) / (
            others + OWN_FIRMNESS
        )
    chances = _posterior(np.where(tested, shares, UNDIRECTED), odds)
    chances += inputs[sources] * (1 - chances)
    parts = np.split(chances, np.cumsum([len(each.regulators) for each in tallies.values()])[:-1])
    return {
        gene: dict(zip(tally.regulators.tolist(), own.tolist(), strict=True))
        for (gene, tally), own in zip(tallies.items(), parts, strict=True)
    }


def _input_chance(gene: int, summed: GeneSum) -> float:
    """Return the chance that a gene only stays as it was set, which no companion does."""
    singles = (own for own in summed.rules if own.sets.shape[1] == 1)
    return float(sum(own.weights[own.sets[:, 0] == gene].sum() for own in singles))


def targets_of(sums: Mapping[int, GeneSum], courses: Courses) -> dict[int, dict[int, float]]:
    """For each regulator, return the probability that it is a cause of each of its likely targets."""
    found: dict[int, dict[int, float]] = {}
    for gene, chances in cause_chances(sums, courses).items():
        tally = sums[gene].tally
        assert tally
        for (source, chance), included in zip(chances.items(), tally.signs.sum(axis=1).tolist(), strict=True):
            if chance * included > FAINT:
                found.setdefault(source, {})[gene] = chance * included
    return found


def _posterior(prior: Floats, log_odds: Floats) -> Floats:
    return np.asarray((1 + np.tanh((np.log(prior / (1 - prior)) + log_odds) / 2)) / 2)


def hidden_chance(rules: Sequence[Rules], chances: Mapping[int, float]) -> float:
    """Return the chance that a gene's rule has companions, and nothing else."""
    return float(
        sum(own.weights @ (1 - _causes(own, chances)).prod(axis=1) for own in rules if own.sets.size)
    )


def _causes(rules: Rules, chances: Mapping[int, float]) -> Floats:
    """Return rule x regulator. A gene that regulates itself has no entry, and is its own cause."""
    sources, places = np.unique(rules.sets, return_inverse=True)
    known = np.array([chances.get(source, 1.0) for source in sources.tolist()])
    return known[places].reshape(rules.sets.shape)


def without_companions(
    rules: Sequence[Rules], chances: Mapping[int, float], behind: Sequence[Rules] = ()
) -> list[Rules]:
    """Split each rule by which of its regulators are causes, and leave the others out.

    Where none is left, the rules of the perturbations `behind` the hidden regulator take its place.
    """
    hidden = hidden_chance(rules, chances) if behind else 0
    found = [own._replace(weights=hidden * own.weights) for own in behind]
    for whole in rules:
        causes = _causes(whole, chances)
        parts = [whole]
        for slot in reversed(range(whole.sets.shape[1])):
            split = []
            for own in parts:
                tables = without_regulator(own.sets.shape[1])[own.tables, slot]
                others = np.delete(own.sets, slot, axis=1)
                split.append(own._replace(weights=own.weights * causes[:, slot]))
                split.append(Rules(others, tables, own.weights * (1 - causes[:, slot])))
            parts = split
        found += [own for own in parts if own.sets.size or not (behind and whole.sets.size)]
    sizes = sorted({own.sets.shape[1] for own in found})
    by_size = ([own for own in found if own.sets.shape[1] == size] for size in sizes)
    return [Rules._make(map(np.concatenate, zip(*alike, strict=True))) for alike in by_size]
