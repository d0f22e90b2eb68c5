"""The --truth option, and the figures that it adds."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from satgrn.evaluation.accuracy import Accuracy, Truth
from satgrn.evaluation.files import read_truth
from satgrn.model import Prior
from satgrn_cli.terminal import note

TruthFile = Annotated[
    Path | None,
    typer.Option(
        metavar="FILE",
        help="The true model or edge list. Adds precision, recall and F over edges, their signs, and "
        "for a model the similarity ratio R and next-state accuracy.",
    ),
]


def load_truth(path: Path | None, genes: Sequence[str]) -> Truth | None:
    truth = None if path is None else read_truth(path, genes)
    if isinstance(truth, Prior):
        note(*(line.replace("Prior", "Truth", 1) for line in truth.notes))
    return truth


def accuracy_json(found: Accuracy | None) -> dict[str, object]:
    if found is None:
        return {}
    edges = found.edges
    return {
        "true_positives": edges.right,
        "false_positives": edges.wrong,
        "false_negatives": edges.missed,
        "precision": edges.precision,
        "recall": edges.recall,
        "f": edges.f,
        "signs_right": found.signs_right,
        "signed_f": found.signed and found.signed.f,
        "similarity": found.similarity,
        "next_state": found.next_state,
    }
