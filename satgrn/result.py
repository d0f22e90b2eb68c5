"""The answers, and their JSON."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Literal

from satgrn.io.results import Json, edge_json, network_json
from satgrn.model.network import Edge, Network
from satgrn.problem import Observation, Problem


@dataclass(frozen=True)
class Member:
    """One constraint in a conflict."""

    kind: Literal["observation", "required", "forbidden", "steady-state", "require", "only-prior"]
    text: str
    gene: str | None = None


@dataclass(frozen=True)
class Repair:
    """A smallest change that lets some network fit, and the problem after it."""

    text: str
    problem: Problem


@dataclass(frozen=True)
class Result:
    """The best network. `missed` lists its mismatches; `edges` includes other likely networks' edges.

    `consistent` is the count of consistent networks, where that came at little extra cost.
    """

    status: Literal["optimal", "feasible", "infeasible", "stopped"]
    genes: tuple[str, ...]
    solver: str
    network: Network | None = None
    missed: tuple[Observation, ...] = ()
    edges: tuple[Edge, ...] = ()
    support_kind: Literal["exact", "estimate", "none"] = "estimate"
    cost: int | None = None
    bound: int | None = None
    noise: float | None = None
    update: str = "sync"
    lag: int = 1
    consistent: "Count | None" = None
    preferences: Mapping[str, bool] = field(default_factory=dict)
    conflict: tuple[Member, ...] = ()
    repairs: tuple[Repair, ...] = ()
    notes: tuple[str, ...] = ()

    @property
    def mismatches(self) -> int | None:
        return None if self.network is None else len(self.missed)


@dataclass(frozen=True)
class Count:
    """How many consistent networks there are. `mismatches` is the fewest, or None if there is none.

    An approximate count lies in `interval` with 95% confidence.
    """

    count: int
    kind: Literal["exact", "approximate", "at-least"]
    mismatches: int | None
    interval: tuple[int, int] | None = None
    edges: tuple[Edge, ...] = ()
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Fit:
    """A consistent network and its number of mismatches."""

    network: Network
    mismatches: int


def count_json(found: Count) -> Json:
    """Counts are decimal strings, made by Decimal because `str` refuses more than 4,300 digits."""
    answer: Json = {"count": str(Decimal(found.count)), "kind": found.kind, "mismatches": found.mismatches}
    if found.interval:
        answer["interval"] = [str(Decimal(end)) for end in found.interval]
    return answer | {"edges": list(map(edge_json, found.edges)), "notes": list(found.notes)}


def result_json(result: Result) -> Json:
    answer: Json = {
        "status": result.status,
        "genes": list(result.genes),
        "mismatches": result.mismatches,
        "network": result.network and network_json(result.network),
        "edges": list(map(edge_json, result.edges)),
    }
    answer |= {
        key: getattr(result, key)
        for key in ("support_kind", "cost", "bound", "noise", "update", "lag", "solver")
    }
    answer["missed"] = [
        {"transition": each.transition, "gene": result.genes[each.gene]} for each in result.missed
    ]
    if result.consistent:
        answer["count"] = count_json(result.consistent)["count"]
    if result.preferences:
        answer["preferences"] = dict(result.preferences)
    if result.status == "infeasible":
        answer["conflict"] = [
            {"text": each.text, "kind": each.kind, "gene": each.gene} for each in result.conflict
        ]
    if result.repairs:
        answer["repairs"] = [{"text": each.text} for each in result.repairs]
    return answer | {"notes": list(result.notes)}
