"""Named states, and statements on how a network moves between them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from satgrn.errors import InputError
from satgrn.model.arrays import MISSING, States, state_text
from satgrn.model.tabular import Records, Tabular

Dynamics = Literal["sync", "async", "permissive"]
Kind = Literal["steady", "->", "-/>", "=>", "~>", "~/>", "attractor"]

FORMS = "steady X, X -> Y, X -/> Y, X => Y | Z, X ~> Y, X ~/> Y or attractor Y"
ARROWS: dict[str, Kind] = {
    "->": "->",
    "→": "->",
    "-/>": "-/>",
    "↛": "-/>",
    "=>": "=>",
    "⇒": "=>",
    "~>": "~>",
    "⇝": "~>",
    "~/>": "~/>",
}
ENDINGS: tuple[Kind, ...] = ("=>", "~>", "~/>", "attractor")
"""Their targets are patterns for attractors."""
CLAIMS: dict[str, Kind] = {"always": "=>", "can": "~>", "never": "~/>"}
"""The words for them in a table of mutants."""
ARROW = f"({'|'.join(ARROWS)})"


@dataclass(frozen=True, eq=False)
class NamedStates(Tabular):
    """States with names, such as cell types.

    `values` is state x gene, with MISSING for an unknown value. `notes` say how they were read.
    """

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


class Written(NamedTuple):
    """A state that a statement writes in place. In an attractor, the `moving` genes take both values."""

    values: Mapping[str, int]
    moving: tuple[str, ...] = ()


@dataclass(frozen=True)
class Statement:
    """A claim about named states, such as `steady X` or `X -> Y`.

    `steady` and `attractor` have no `start`. Nor need the ENDINGS, which may have several `targets`.

    It may be one arrow of a `chain`, which is then spelt out, or the row of a table for some `mutant`.
    """

    kind: Kind
    start: str | None
    targets: tuple[str, ...]
    held: tuple[tuple[str, int], ...] = ()
    chain: str | None = None
    mutant: str | None = None
    as_levels: tuple[tuple[str, int], ...] = field(default=(), compare=False, repr=False)
    """What is held, with each multi-valued gene at its level."""

    def __str__(self) -> str:
        words = " ".join(filter(None, [self.start, self.kind, " | ".join(self.targets)]))
        return f"{words} with {self.held_text}" if self.held else words

    @property
    def held_text(self) -> str:
        return ";".join(f"{gene}={value}" for gene, value in self.as_levels or self.held)

    @property
    def names(self) -> tuple[str, ...]:
        return self.targets if self.start is None else (self.start, *self.targets)

    @property
    def full_states(self) -> tuple[str, ...]:
        """The names that stand for one full state here. The others are patterns."""
        return self.names if self.kind in ("steady", "->") else self.names[: self.start is not None]


def is_statement(text: str) -> bool:
    return bool(re.search(rf"{ARROW}|^\s*(steady|attractor)\s", text, re.IGNORECASE))
