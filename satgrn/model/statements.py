"""Named states, and statements on how a network moves between them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from satgrn.errors import InputError
from satgrn.model.arrays import MISSING, States, state_text
from satgrn.model.states import named_values
from satgrn.model.tabular import Records, Tabular

Dynamics = Literal["sync", "async", "permissive"]
Kind = Literal["steady", "->", "-/>", "=>", "attractor"]

FORMS = "steady X, X -> Y, X -/> Y, X => Y | Z or attractor Y"
ARROWS: dict[str, Kind] = {"->": "->", "→": "->", "-/>": "-/>", "↛": "-/>", "=>": "=>", "⇒": "=>"}
ARROW = f"({'|'.join(ARROWS)})"


@dataclass(frozen=True, eq=False)
class NamedStates(Tabular):
    """`values` is state x gene, with MISSING for an unknown value. `notes` say how they were read."""

    genes: tuple[str, ...]
    names: tuple[str, ...]
    values: States
    notes: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        values = np.asarray(self.values)
        if values.shape != (len(self.names), len(self.genes)) or not np.isin(values, (0, 1, MISSING)).all():
            raise InputError("Each state needs a name, and one value a gene: 0, 1 or -1 (unknown).")
        if len(set(self.names)) < len(self.names) or len(set(self.genes)) < len(self.genes):
            raise InputError("Two states, or two of their genes, have the same name.")
        object.__setattr__(self, "values", values.astype(np.int8))

    def __getitem__(self, name: str) -> States:
        return np.asarray(self.values[self.names.index(name)])

    @property
    def texts(self) -> dict[str, str]:
        return dict(zip(self.names, map(state_text, self.values), strict=True))

    def _records(self) -> Records:
        return ("state", *self.genes), (
            (name, *(None if bit == MISSING else bit for bit in row))
            for name, row in zip(self.names, self.values.tolist(), strict=True)
        )


class Cell(NamedTuple):
    """One gene in one named state."""

    state: str
    gene: int


@dataclass(frozen=True)
class Statement:
    """`steady` and `attractor` have one of the `targets` and no `start`. Only `=>` has several."""

    kind: Kind
    start: str | None
    targets: tuple[str, ...]
    held: tuple[tuple[str, int], ...] = ()

    def __str__(self) -> str:
        words = " ".join(filter(None, [self.start, self.kind, " | ".join(self.targets)]))
        return words + " with " * bool(self.held) + ";".join(f"{gene}={bit}" for gene, bit in self.held)

    @property
    def names(self) -> tuple[str, ...]:
        return self.targets if self.start is None else (self.start, *self.targets)

    @property
    def full_states(self) -> tuple[str, ...]:
        """The names that stand for one full state here. The others are patterns."""
        return self.names if self.kind in ("steady", "->") else self.names[: self.start is not None]


def is_statement(text: str) -> bool:
    return bool(re.search(rf"{ARROW}|^\s*(steady|attractor)\s", text, re.IGNORECASE))


def statement_of(text: str, where: str, names: Sequence[str] = ()) -> Statement:
    """A word is taken for part of a name, if that is one of the states' `names`."""
    body, held = " ".join(text.split()), {}
    if found := re.fullmatch(r"(.*) with (.*)", body, re.IGNORECASE):
        named = any(body.casefold().endswith(name.casefold()) for name in names if " with " in name.lower())
        if not named:
            body, held = found[1], named_values([found[2]], f"{where}: `with`")
    parts = [part.strip() for part in re.split(ARROW, body)]
    kind, start, rest = "", None, ""
    if len(parts) == 3 and parts[0]:
        kind, start, rest = ARROWS[parts[1]], _bare(parts[0]), parts[2]
    elif len(parts) == 1 and (found := re.fullmatch(r"(steady|attractor) (.*)", body, re.IGNORECASE)):
        kind, rest = found[1].lower(), found[2]
    targets = tuple(map(_bare, [rest] if rest in names else rest.split("|")))
    if not all(targets) or (len(targets) > 1 and kind != "=>"):
        raise InputError(
            f"{where}: {text.strip()!r} is no statement. Write {FORMS}, and to hold genes add: with A=0;B=1."
        )
    return Statement(kind, start, targets, tuple(held.items()))  # type: ignore[arg-type]


def _bare(name: str) -> str:
    return re.sub(r"""^(["'])(.*)\1$""", r"\2", name.strip())
