"""The genes that a series holds at 0 or 1."""

import re
from collections.abc import Sequence

from satgrn.errors import InputError
from satgrn.io.names import GeneMatcher
from satgrn.io.series.samples import Label
from satgrn.io.series.vocabulary import NO_PERTURBATION


def held_in(labels: Sequence[Label], genes: GeneMatcher) -> dict[str, int]:
    """`labels` are those of one series, in time order. Later cells may be left empty."""
    held = _held(labels[0], genes)
    for label in labels[1:]:
        if label.perturbation not in ("", labels[0].perturbation) and _held(label, genes) != held:
            raise InputError(
                f"{label.place}: the perturbation {label.perturbation!r} differs from that at the series' "
                "first time point. A perturbation holds for a whole series, so start a new series here."
            )
    return held


def _held(label: Label, genes: GeneMatcher) -> dict[str, int]:
    held: dict[str, int] = {}
    text = "" if label.perturbation.lower() in NO_PERTURBATION else label.perturbation
    for part in filter(None, re.split(r"(?<=[01])\s?[;,](?:\s*|$)", text)):
        name, _, value = map(str.strip, part.rpartition("="))
        if not name or value not in ("0", "1"):
            raise InputError(
                f"{label.place}: write the perturbation {text[:60]!r} as GENE=0 or GENE=1, as in A=0;C=1."
            )
        if held.setdefault(genes.require(name, f"{label.place}, perturbation"), int(value)) != int(value):
            raise InputError(f"{label.place}: the perturbation holds {name} at both 0 and 1. Keep one.")
    return held
