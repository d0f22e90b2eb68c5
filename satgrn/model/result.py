"""The answers."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from satgrn.model.network import Edge, Network
from satgrn.model.problem import Observation, Problem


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
