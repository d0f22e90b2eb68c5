"""How well a given network explains given series, by the papers' measures."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from satgrn.dynamics.basins import MAX_TABULATED, coherency, successors
from satgrn.dynamics.fit import mismatches
from satgrn.evaluation.accuracy import Accuracy, Truth, accuracy
from satgrn.methods.path_score import PathScore, PathScorer
from satgrn.model import Dataset, Edge, Network, Series
from satgrn.problem import Problem


@dataclass(frozen=True)
class Scores:
    """`observations` is the data's own count. `consistency` is each gene's share of its transitions
    that the network gets right in one step, or None for a gene that every series holds."""

    mismatches: int
    observations: int
    path: PathScore
    coherency: float | None
    consistency: Mapping[str, float | None]
    accuracy: Accuracy | None
    notes: tuple[str, ...]

    @property
    def inconsistency(self) -> float:
        return self.mismatches / max(1, self.observations)


def score(
    network: Network, data: Dataset, truth: Truth | None = None, edges: Iterable[Edge] | None = None
) -> Scores:
    """The data need each of the network's genes, in any order. `edges` are a method's own choice."""
    notes = []
    if others := len(set(data.genes) - set(network.genes)):
        notes.append(f"Left out {others:,} genes of the data that the model does not have.")
    data = _restricted(data, network.genes)
    measured = None if truth is None else accuracy(network, truth, edges)

    missed = mismatches(network, Problem(data))
    wrong = np.bincount([each.gene for each in missed], minlength=len(data.genes)).tolist()
    counted = (~data.transitions.held).sum(axis=0).tolist()
    consistency = {
        name: 1 - errors / total if total else None
        for name, errors, total in zip(data.genes, wrong, counted, strict=True)
    }
    path = PathScorer(data)(network.step)
    if data.empty_cells:
        notes.append(
            "Empty cells took the values that suit the model best, except in the Haider-Pal score, "
            "where each took the gene's previous reading."
        )
    if not path.complete:
        notes.append("The model's paths are too long to follow to their ends: its score is a lower bound.")
    small = len(network.genes) <= MAX_TABULATED
    if not small:
        notes.append(f"Coherency visits every state: {MAX_TABULATED} genes at most.")
    return Scores(
        len(missed),
        data.observations,
        path,
        coherency(successors(network)) if small else None,
        consistency,
        measured,
        (*notes, *(measured.notes if measured else ())),
    )


def _restricted(data: Dataset, genes: tuple[str, ...]) -> Dataset:
    columns = [data.index(name, "The data need every gene of the model") for name in genes]
    series = [
        Series(
            each.states[:, columns],
            each.name,
            each.times,
            {name: value for name, value in each.perturbation.items() if name in genes},
            clock=each.clock,
        )
        for each in data.series
    ]
    return Dataset(genes, tuple(series))
