"""Every published method, `solve` and two trivial baselines on the same data."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from satgrn.evaluation.accuracy import Accuracy
from satgrn.model import Edge, Network
from satgrn.model.tabular import Records, Tabular


class AttractorCount(NamedTuple):
    """`longest` is the longest of those found. Unless `complete`, both are lower bounds."""

    found: int
    longest: int
    complete: bool


@dataclass(frozen=True)
class Entry:
    """One row. A figure is None where it has no meaning or could not be had; `notes` then say why.

    `edges` are the method's own choice. `edge_count` leaves out self-edges, as `accuracy` does.
    "every edge" has a count, but neither a list nor a network.
    """

    name: str
    status: Literal["optimal", "feasible", "infeasible", "stopped", "refused", "baseline"]
    network: Network | None = None
    edges: tuple[Edge, ...] = ()
    edge_count: int | None = None
    mismatches: int | None = None
    attractors: AttractorCount | None = None
    seconds: float | None = None
    accuracy: Accuracy | None = None
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Comparison(Tabular):
    """`solve` comes first and the baselines last."""

    genes: tuple[str, ...]
    observations: int
    entries: tuple[Entry, ...]
    notes: tuple[str, ...] = ()

    def table(self) -> tuple[list[str], list[list[str]]]:
        """A header and one row of text an entry, without the columns that no entry fills."""
        rows = [_cells(entry) for entry in self.entries]
        header = [name for name in rows[0] if any(row[name] for row in rows)]
        return header, [[row[name] or "-" for name in header] for row in rows]

    def _records(self) -> Records:
        return self.table()


def _cells(entry: Entry) -> dict[str, str]:
    def shown(value: float | None, form: str) -> str:
        return "" if value is None else format(value, form)

    def bounded(value: int) -> str:
        text = f"{value:,}" if value < 10**9 else f"2^{value.bit_length() - 1}"
        return text if found and found.complete else f"{text}+" if value else "?"

    found, scores = entry.attractors, entry.accuracy
    return {
        "method": entry.name,
        "status": entry.status,
        "edges": shown(entry.edge_count, ","),
        "mismatches": shown(entry.mismatches, ","),
        "attractors": bounded(found.found) if found else "",
        "longest": bounded(found.longest) if found else "",
        "seconds": shown(entry.seconds, ".2f"),
        "precision": shown(scores.edges.precision if scores else None, ".3f"),
        "recall": shown(scores.edges.recall if scores else None, ".3f"),
        "F": shown(scores.edges.f if scores else None, ".3f"),
        "signs right": shown(scores.signs_right if scores else None, ".3f"),
        "signed F": shown(scores.signed.f if scores and scores.signed else None, ".3f"),
        "R": shown(scores.similarity if scores else None, ".3f"),
        "next state": shown(scores.next_state if scores else None, ".3f"),
    }
