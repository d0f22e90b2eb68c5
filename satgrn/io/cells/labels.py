"""Reads the labels of a screen's cells as perturbations."""

import re
from collections import Counter
from collections.abc import Sequence

from satgrn.errors import InputError
from satgrn.io.cells.asked import Asked
from satgrn.io.names import GeneMatcher
from satgrn.io.series.perturbations import Perturbations
from satgrn.io.series.samples import Label
from satgrn.io.series.stated import naming
from satgrn.io.values import UNKNOWN
from satgrn.model.states import NO_PERTURBATION
from satgrn.text import option, some

Held = tuple[tuple[str, int], ...]
"""Genes and their values, by name. It is empty for the controls."""

JOINS = re.compile(r"\s*[+;,|]\s*")
CONTROL_LIKE = re.compile(r"(?i)nt|ntc|non.?target.*|neg.*|scr.*|safe.?harbou?r|.*(ctrl|control).*")
"""How screens often label their controls. It only serves for advice."""


def perturbations_of(
    labels: Counter[str], genes: Sequence[str], reader: Perturbations, asked: Asked, where: str
) -> dict[str, Held | None]:
    """Read each label, of which so many cells have it. It is None if those cells were given no label."""
    controls = _stated_controls(labels, asked, where)
    plain = {label.casefold() for label in labels if label.lower() in NO_PERTURBATION}
    blank = {label.casefold() for label in labels if label.lower() in UNKNOWN} - controls
    controls |= plain - blank
    matcher = GeneMatcher(genes)
    as_genes = asked.control is not None or asked.gain
    if not as_genes:
        _check_ways(labels, matcher, where)
    found: dict[str, Held | None] = {}
    for label in sorted(labels):
        if label.casefold() in blank and (controls or as_genes):
            found[label] = None
        elif label.casefold() in controls | blank:
            found[label] = ()
        else:
            text = _spelt_out(label, controls, labels, matcher, int(asked.gain)) if as_genes else label
            found[label] = tuple(sorted(reader.held_in([Label(where, perturbation=text)]).items()))
    if () not in found.values():
        raise InputError(
            f"No cell in {where} is a control, so there is nothing to compare the others with. Name the "
            f"controls' label, as in {_control_advice(labels)}. The labels are {_commonest(labels)}."
        )
    return found


def _stated_controls(labels: Counter[str], asked: Asked, where: str) -> set[str]:
    given = asked.control
    if given is None:
        return set()
    known = {label.casefold() for label in labels}
    if isinstance(given, str):
        given = [given] if given.casefold() in known else given.split(",")
    names = [str(name).strip() for name in given]
    for name in names:
        if name.casefold() not in known:
            raise InputError(
                f"{option('control')}: no cell in {where} has the label {name!r}. "
                f"The labels are {_commonest(labels)}."
            )
    return {name.casefold() for name in names}


def _check_ways(labels: Counter[str], genes: GeneMatcher, where: str) -> None:
    """A bare gene does not say whether it was lost or gained."""
    for label in sorted(labels):
        if "=" not in label and any(map(genes.find, JOINS.split(label))):
            raise InputError(
                f"In {where}, the label {label!r} names a gene, and not what was done to it. If the labels "
                f"are genes that were lost, name the controls' label, as in {_control_advice(labels)}. "
                f"Add {option('gain', True)} if they were activated."
            )


def _spelt_out(label: str, controls: set[str], labels: Counter[str], genes: GeneMatcher, value: int) -> str:
    """Write `A+B` as `A=0;B=0`. Beside a gene, a control guide does nothing."""

    def is_idle(name: str) -> bool:
        return name.casefold() in controls or name.lower() in NO_PERTURBATION

    parts = [label] if genes.find(label) else JOINS.split(label)
    if len(parts) == 1 and not genes.find(label):
        joined = label.split("_")
        if all(genes.find(part) or part in labels or is_idle(part) for part in joined):
            parts = joined
    return ";".join(part if "=" in part else f"{part}={value}" for part in parts if not is_idle(part))


def _control_advice(labels: Counter[str]) -> str:
    commonest = [label for label, _ in labels.most_common() if label]
    likely = (
        label for label in commonest if label.lower() in NO_PERTURBATION or CONTROL_LIKE.fullmatch(label)
    )
    return naming("control", next(likely, "LABEL"))


def _commonest(labels: Counter[str]) -> str:
    """Those that look like a control's come first, since the user is looking for that."""
    listed = sorted(
        (label for label, _ in labels.most_common()), key=lambda own: not CONTROL_LIKE.fullmatch(own)
    )
    return some([label or "(empty)" for label in listed], 8)
