"""The data and every constraint and preference on the networks that explain them."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Generic, Literal, NamedTuple, Protocol, TypeVar, cast, runtime_checkable

from satgrn.errors import InputError, LimitError, check_choice, check_range
from satgrn.io.gene_lists import Names
from satgrn.io.given import (
    PriorLike,
    StatesLike,
    as_noise,
    as_prior,
    as_regulators,
    as_steady_states,
    as_steps,
)
from satgrn.model.arrays import States
from satgrn.model.dataset import Dataset
from satgrn.model.prior import Prior
from satgrn.text import option

RuleClass = Literal["any", "unate", "canalizing"]
Update = Literal["auto", "sync", "async", "graded"]

MAX_K = 10
MAX_STEPS = 100
PROPERTIES = {
    "steady-end": "steady_end",
    "no-cycles": "attractors",
    "max-cycle=N": "attractors",
    "single-attractor": "attractors",
    "only-observed": "attractors",
}
"""What `require` takes, each with the module of `satgrn.constraints` whose `parse` makes its constraint."""


@runtime_checkable
class Requirement(Protocol):
    """A `constraints.base.Constraint` of the caller's own."""

    name: str


class Observation(NamedTuple):
    """One gene in one transition, numbered as in `Dataset.transitions`."""

    transition: int
    gene: int


Given = TypeVar("Given")
Kept = TypeVar("Kept")


class _Read(Generic[Given, Kept]):
    """A field that takes what the command takes, and holds what that is read as."""

    def __init__(self, read: Callable[[Given, Dataset], Kept], default: object = None) -> None:
        self._read, self._default = read, default

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, problem: Any, owner: type | None = None) -> Kept:
        return cast(Kept, self._default if problem is None else vars(problem)[self._name])

    def __set__(self, problem: Any, given: Given) -> None:
        if not isinstance(problem.data, Dataset):
            raise InputError("A Problem takes a Dataset. Make one from a file or array with read_series.")
        vars(problem)[self._name] = self._read(given, problem.data)


@dataclass(frozen=True, eq=False)
class Problem:
    """Each field is the command-line option of the same name; docs/concepts.md defines them.

    A file or a text is read as the command reads it. Then `steady_states` is a row x gene array, and
    `noise` is None for "auto". The observations in `ignore` never count as mismatches.
    """

    data: Dataset
    k: int = 3
    rules: RuleClass = "any"
    prior: _Read[PriorLike, Prior] = _Read(as_prior)
    only_prior: bool = False
    regulators: _Read[Names | None, tuple[str, ...] | None] = _Read(as_regulators)
    steady_states: _Read[StatesLike, States | None] = _Read(as_steady_states)
    require: tuple[str | Requirement, ...] = ()
    prefer: tuple[str | Requirement, ...] = ()
    max_mismatches: int | None = None
    steps: _Read[tuple[int, int] | int | str, tuple[int, int]] = _Read(as_steps, (1, 1))
    noise: _Read[float | str | None, float | None] = _Read(as_noise)
    update: Update = "auto"
    lag: int | None = None
    ignore: frozenset[Observation] = frozenset()

    def __post_init__(self) -> None:
        self._check_rules()
        self._check_names()
        self._check_timing()
        object.__setattr__(self, "require", _properties(self.require, "require"))
        object.__setattr__(self, "prefer", _properties(self.prefer, "prefer", "coherent"))

    @property
    def genes(self) -> tuple[str, ...]:
        return self.data.genes

    @property
    def implies_sync(self) -> bool:
        """Whether the options fix the update to `sync` at lag 1."""
        return self.noise == 0 or self.steps != (1, 1) or self.max_mismatches is not None

    @property
    def steady_end(self) -> bool:
        """Whether empty cells must be filled so that each series ends in a fixed point."""
        return "steady-end" in map(str, self.require)

    def _check_rules(self) -> None:
        check_range("k", self.k, 0)
        if min(self.k, len(self.genes)) > MAX_K:
            raise LimitError(
                f"{option('k')} is at most {MAX_K}. Most published rules have 1 to 5 regulators."
            )
        check_choice("rules", self.rules, RuleClass)
        check_range("max_mismatches", self.max_mismatches, 0)
        if self.noise is not None and not 0 <= self.noise < 0.5:
            raise InputError(f"{option('noise')} is auto or a rate from 0 to below 0.5, not {self.noise}.")
        if self.only_prior and not self.prior.edges:
            prior = option("prior", flag="--prior FILE")
            raise InputError(f"{option('only_prior')} needs a prior. Give one with {prior}.")

    def _check_names(self) -> None:
        for name in self.regulators or ():
            self.data.index(name, option("regulators"))
        regulators = set(self.genes if self.regulators is None else self.regulators)
        for source, target, _, _, status in self.prior.edges:
            self.data.index(source, "The prior")
            self.data.index(target, "The prior")
            if status == "required" and source not in regulators:
                raise InputError(
                    f"The prior requires {source} -> {target}. Add {source} to {option('regulators')}."
                )

    def _check_timing(self) -> None:
        steps, update, lag = map(option, ("steps", "update", "lag"))
        if not 1 <= self.steps[0] <= self.steps[1]:
            raise InputError(
                f"{steps} needs 1 <= A <= B, as in {option('steps', (1, 3), flag='--steps 1..3')}."
            )
        if self.steps[1] > MAX_STEPS:
            raise LimitError(f"{steps} allows at most {MAX_STEPS} updates an interval.")
        check_choice("update", self.update, Update)
        check_range("lag", self.lag, 1, max(len(series.states) for series in self.data.series) - 1)
        if self.implies_sync and (self.update not in ("auto", "sync") or self.lag not in (None, 1)):
            raise InputError(
                f"{option('noise', 0)}, {steps} and {option('max_mismatches')} imply "
                f"{option('update', 'sync')} at lag 1. Leave out either them, or {update} and {lag}."
            )


def property_name(text: str) -> str:
    """As in PROPERTIES."""
    return re.sub(r"=[1-9]\d{0,8}$", "=N", text)


def _properties(
    given: Iterable[str | Requirement], keyword: str, *more: str
) -> tuple[str | Requirement, ...]:
    names, known = (given,) if isinstance(given, str | Requirement) else tuple(given), (*PROPERTIES, *more)
    for name in names:
        if not isinstance(name, Requirement) and (
            name == "max-cycle=N" or property_name(str(name)) not in known
        ):
            raise InputError(f"{option(keyword)} takes {', '.join(known)} (N is 1 or more), not {name!r}.")
    return tuple(dict.fromkeys(names))
