"""What is known about the edges before the data are seen."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from satgrn.errors import InputError
from satgrn.model.tabular import Records, Tabular

Status = Literal["likely", "required", "forbidden"]


class PriorEdge(NamedTuple):
    """One row of a prior.

    `weight` is the confidence in a likely edge, from 0 to 1, or None where none was given.
    """

    source: str
    target: str
    sign: Literal["+", "-"] | None = None
    weight: float | None = None
    status: Status = "likely"


@dataclass(frozen=True)
class Prior(Tabular):
    """What is known of the edges beforehand.

    Rows that repeat an edge and status are merged: opposite signs leave the sign open.

    `notes` say how the input was read.
    """

    edges: tuple[PriorEdge, ...] = ()
    notes: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        merged: dict[tuple[str, str, Status], PriorEdge] = {}
        opposed = set()
        for edge in self.edges:
            if (
                edge.sign not in ("+", "-", None)
                or edge.status not in ("likely", "required", "forbidden")
                or not 0 <= (edge.weight or 0) <= 1
            ):
                raise InputError(
                    f"Prior edge {edge.source} -> {edge.target}: the sign is + or -, the weight lies "
                    "between 0 and 1, and the status is likely, required or forbidden."
                )
            key = (edge.source, edge.target, edge.status)
            if first := merged.get(key):
                if {first.sign, edge.sign} == {"+", "-"}:
                    opposed.add(key)
                weights = [weight for weight in (first.weight, edge.weight) if weight is not None]
                sign = None if key in opposed else first.sign or edge.sign
                edge = edge._replace(sign=sign, weight=max(weights, default=None))
            merged[key] = edge
        object.__setattr__(self, "edges", tuple(merged.values()))

    def _records(self) -> Records:
        return PriorEdge._fields, self.edges
