"""The answers, and their JSON."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Literal, NamedTuple

from satgrn.errors import InputError
from satgrn.io.results import Json, edge_json, network_json
from satgrn.model import NamedStates, Sketch, Statement, States
from satgrn.model.network import Edge, Network
from satgrn.model.tabular import Records, Tabular
from satgrn.problem import Mismatch, Problem
from satgrn.runtime.run import Run, Settings
from satgrn.text import counted

SURE, LIKELY = 0.9, 0.5


@dataclass(frozen=True)
class Member:
    """One constraint in a conflict."""

    kind: Literal[
        "observation",
        "required",
        "forbidden",
        "steady-state",
        "require",
        "only-prior",
        "statement",
        "cell",
        "model",
    ]
    text: str
    gene: str | None = None


@dataclass(frozen=True)
class Repair:
    """A smallest change that lets some network fit, and the problem after it."""

    text: str
    problem: Problem


class Convergence(NamedTuple):
    """How far the Markov chains agree. `error` is the largest standard error of any edge's support."""

    converged: bool
    chains: int
    draws: int
    effective_draws: int
    r_hat: float | None
    error: float


class Calibration(NamedTuple):
    """What the support was checked on: so many `hidden` edges of the prior, perturbations or series.

    By that check, the `samples` that a gene's rule has to explain are `worth` so many independent ones.
    """

    checked_on: str
    hidden: int
    samples: int
    worth: float


@dataclass(frozen=True, eq=False)
class Source:
    """What `solve` was given, and the distribution that it fitted, for the questions that follow."""

    problem: Problem | None
    seed: int
    distribution: object = None
    """A `NetworkDistribution`, which is defined in a higher layer."""

    def __reduce__(self) -> tuple[type["Source"], tuple[Problem | None, int]]:
        """Leave out the chains, which the seed can repeat, and a problem with classes of the caller's own."""
        demands = (*self.problem.require, *self.problem.prefer) if self.problem else ()
        plain = all(isinstance(each, str | Statement) for each in demands)
        return Source, (self.problem if plain else None, self.seed)


@dataclass(frozen=True)
class Result(Tabular):
    """The best network. `missed` lists its mismatches; `edges` includes other likely networks' edges.

    `consistent` is the count of consistent networks, where that came at little extra cost.
    `unexplained` genes move for reasons that the measured genes do not show. The prior or the
    `model` requires the `given` edges. Where the fewest mismatches come first, no network has fewer than
    `mismatch_bound`. `states` are the full states in which the network meets the statements under `dynamics`.
    The chains were `cut_short` if a time limit or an interrupt stopped them. `activities` has a value for
    each sample, for each regulator whose activity was read from its known targets.
    """

    status: Literal["optimal", "feasible", "infeasible", "stopped"]
    genes: tuple[str, ...]
    solver: str
    network: Network | None = None
    missed: tuple[Mismatch, ...] = ()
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
    unexplained: tuple[str, ...] = ()
    convergence: Convergence | None = None
    given: frozenset[tuple[str, str]] = frozenset()
    mismatch_bound: int | None = None
    states: NamedStates | None = None
    dynamics: str | None = None
    cut_short: bool = False
    model: Sketch | None = field(default=None, compare=False, repr=False)
    source: Source | None = field(default=None, compare=False, repr=False)
    calibration: Calibration | None = None
    activities: Mapping[str, tuple[float, ...]] = field(default_factory=dict, repr=False)

    @property
    def sure_edges(self) -> tuple[Edge, ...]:
        """Best supported first."""
        return tuple(
            sorted((e for e in self.edges if (e.support or 0) >= SURE), key=lambda e: -(e.support or 0))
        )

    @property
    def signal(self) -> Literal["clear", "weak", "none"]:
        """Whether some edge between two genes is sure, or likely. The `given` ones do not count."""
        best = max(
            (e.support or 0 for e in self.edges if e.source != e.target and e[:2] not in self.given),
            default=0,
        )
        return "clear" if best >= SURE else "weak" if best >= LIKELY else "none"

    @property
    def stepwise(self) -> bool:
        """Whether the fitted model makes single updates, which are what mismatches count."""
        return self.update not in ("graded", "cells")

    @property
    def mismatches(self) -> int | None:
        return None if self.network is None else len(self.missed)

    def _records(self) -> Records:
        own = {edge[:2] for edge in self.network.edges} if self.network else set()
        return (*Edge._fields[:4], "in_network"), ((*edge[:4], edge[:2] in own) for edge in self.edges)

    def _caption(self) -> str:
        if self.mismatches is not None:
            sure, missed = counted(len(self.sure_edges), "sure edge"), counted(self.mismatches, "mismatch")
            return f"{sure}. {self.status.capitalize()}, with {missed}."
        return f"{self.status.capitalize()}. {'; '.join(member.text for member in self.conflict)}"

    def _repr_svg_(self) -> str | None:
        return self.network.drawing(self.edges) if self.network else None


@dataclass(frozen=True)
class Change:
    """`support` is the probability that the old rule is wrong, and `rule_support` that this one is right.

    The rule `mends` some mismatches and `spoils` others, and `meets` the constraints that the old one broke.
    `others` has the first of the `other_count` rules that were found to do about as well, with their support.
    """

    gene: str
    before: str
    after: str
    support: float
    rule_support: float
    added: tuple[str, ...]
    dropped: tuple[str, ...]
    mends: tuple[Mismatch, ...]
    spoils: tuple[Mismatch, ...]
    meets: tuple[str, ...]
    others: Mapping[str, float]
    other_count: int


class Alternative(NamedTuple):
    """Other genes that could be changed instead, with their new rules."""

    changed: Mapping[str, str]
    support: float


@dataclass(frozen=True)
class Revision(Result):
    """A revised model, with the rules that were `changed`.

    `added` has the rules of the genes that had none. Each of the `suspects` keeps its rule, which is wrong
    with that probability. `mismatches_before` is None if the old model breaks a constraint, or if it is not
    known. It is proved that so many changed rules are `needed`.
    """

    changed: tuple[Change, ...] = ()
    added: Mapping[str, str] = field(default_factory=dict)
    alternatives: tuple[Alternative, ...] = ()
    suspects: Mapping[str, float] = field(default_factory=dict)
    mismatches_before: int | None = None
    needed: int = 0

    def _records(self) -> Records:
        return ("gene", "before", "after", "support"), (
            (c.gene, c.before, c.after, c.support) for c in self.changed
        )

    def _caption(self) -> str:
        return f"{counted(len(self.changed), 'changed rule')}." if self.network else super()._caption()


@dataclass(frozen=True)
class Count(Tabular):
    """How many consistent networks there are. `mismatches` is the fewest, or None if there is none.

    Unless `fewest_proved`, it is only the fewest that were found.
    An approximate count lies in `interval` with 95% confidence.
    """

    count: int
    kind: Literal["exact", "approximate", "at-least"]
    mismatches: int | None
    interval: tuple[int, int] | None = None
    edges: tuple[Edge, ...] = ()
    notes: tuple[str, ...] = ()
    fewest_proved: bool = True

    def _records(self) -> Records:
        return (*Edge._fields[:3], "share"), ((*edge[:3], edge.share) for edge in self.edges)

    def _caption(self) -> str:
        return f"{counted(self.count, 'consistent network')} ({self.kind})."


@dataclass(frozen=True)
class Fit:
    """A consistent network and its number of mismatches. Its full `states` are given if at hand."""

    network: Network
    mismatches: int
    states: Mapping[str, States] = field(default_factory=dict, compare=False, repr=False)
    fewest_proved: bool = True


def run_for(given: Problem | Result, settings: Settings) -> Run:
    """Start a run. One that goes on from a result has that result's seed, unless another is given."""
    if isinstance(given, Result) and given.source:
        settings = Settings(seed=given.source.seed) | settings
    return Run.of(**settings)


def problem_of(given: Problem | Result) -> Problem:
    """Return the problem itself, or the one that a result of `solve` answers."""
    if isinstance(given, Problem):
        return given
    if not isinstance(given, Result):
        raise InputError(f"Give a Problem or a result of solve, not a {type(given).__name__}.")
    if given.source and given.source.problem:
        return given.source.problem
    raise InputError("This result does not keep its problem. Give the Problem itself.")


def network_of(given: Network | Result) -> Network:
    """Return the network itself, or a result's best one."""
    if not isinstance(given, Result):
        return given
    if given.network is None:
        raise InputError(f"This result has no network, since its status is {given.status}.")
    return given.network


def count_json(found: Count) -> Json:
    """Counts are decimal strings, made by Decimal because `str` refuses more than 4,300 digits."""
    answer: Json = {"count": str(Decimal(found.count)), "kind": found.kind, "mismatches": found.mismatches}
    answer["fewest_proved"] = found.fewest_proved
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
    answer |= {"signal": result.signal, "unexplained": list(result.unexplained)}
    if result.convergence:
        answer["convergence"] = result.convergence._asdict()
    answer["calibration"] = result.calibration._asdict() if result.calibration else None
    if result.activities:
        answer["activities"] = {gene: list(values) for gene, values in result.activities.items()}
    if result.cut_short:
        answer["cut_short"] = True
    answer["missed"] = _places(result.missed, result.genes)
    answer |= {
        key: own for key in ("mismatch_bound", "dynamics") if (own := getattr(result, key)) is not None
    }
    if result.states:
        answer["states"] = result.states.texts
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
    if isinstance(result, Revision):
        answer |= _revision_json(result)
    return answer | {"notes": list(result.notes)}


def _revision_json(result: Revision) -> Json:
    genes = result.genes
    return {
        "changed": [
            vars(each) | {"mends": _places(each.mends, genes), "spoils": _places(each.spoils, genes)}
            for each in result.changed
        ],
        "added": dict(result.added),
        "alternatives": [each._asdict() for each in result.alternatives],
        "suspects": dict(result.suspects),
        "mismatches_before": result.mismatches_before,
        "needed": result.needed,
    }


def _places(missed: tuple[Mismatch, ...], genes: tuple[str, ...]) -> list[Json]:
    return [each._asdict() | {"gene": genes[each.gene]} for each in missed]
