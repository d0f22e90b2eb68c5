"""The data and every constraint and preference on the networks that explain them."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Generic, Literal, NamedTuple, Protocol, TypeVar, cast, runtime_checkable

from satgrn import io
from satgrn.errors import InputError, LimitError, check_choice, check_range
from satgrn.io.files import PathLike
from satgrn.io.gene_lists import Names
from satgrn.io.given import (
    ModelLike,
    NamedStatesLike,
    PriorLike,
    StatesLike,
    as_changing,
    as_model,
    as_named_states,
    as_noise,
    as_prior,
    as_regulators,
    as_steady_states,
    as_steady_table,
    as_steps,
    as_washout,
    genes_of,
    with_all_genes,
    with_other_states,
    with_unmeasured,
)
from satgrn.io.mutants import mutant_statements
from satgrn.io.names import GeneMatcher
from satgrn.io.statements import StatementReader
from satgrn.io.table import TableSource
from satgrn.model import AnyRule, Network, Sketch
from satgrn.model.arrays import States
from satgrn.model.dataset import Dataset
from satgrn.model.multivalued import as_boolean
from satgrn.model.prior import Prior
from satgrn.model.statements import FORMS, Cell, Dynamics, NamedStates, Statement, Written, is_statement
from satgrn.model.states import PerturbationLike, pattern, perturbation_of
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
SYNCHRONOUS = ("max-cycle=N", "coherent")


@runtime_checkable
class Requirement(Protocol):
    """A `constraints.base.Constraint` of the caller's own."""

    name: str


class Observation(NamedTuple):
    """One gene in one transition, numbered as in `Dataset.transitions`."""

    transition: int
    gene: int


Mismatch = Observation | Cell

Given = TypeVar("Given")
Kept = TypeVar("Kept")


class _Read(Generic[Given, Kept]):
    """A field that takes what the command takes, and then holds what that is read as."""

    def __init__(self, default: object = None) -> None:
        self._default = default

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, problem: Any, owner: type | None = None) -> Kept:
        return cast(Kept, self._default if problem is None else vars(problem)[self._name])

    def __set__(self, problem: Any, given: Given) -> None:
        vars(problem)[self._name] = given


Demands = tuple[str | Statement | Requirement, ...]


@dataclass(frozen=True, eq=False)
class Problem:
    """Data, prior knowledge and constraints. One problem serves every question.

    Each field is the command-line option of the same name; docs/reference/concepts.md defines them.

    A file or a text is read as the command reads it. Then `data` has every gene, `steady_states` is a
    row x gene array, `require` has taken over the lines of `behaviour` and the rows of `mutants`, and `noise`
    is None for "auto". `written` has the states that statements write in place.
    The observations in `ignore` and the cells in `waive` never count as mismatches. Nor need those
    statements of steady samples hold that are in `waive`.
    """

    data: _Read[Dataset | None, Dataset] = _Read()
    k: int = 3
    rules: RuleClass = "any"
    prior: _Read[PriorLike, Prior] = _Read()
    only_prior: bool = False
    regulators: _Read[Names | None, tuple[str, ...] | None] = _Read()
    steady_states: _Read[StatesLike, States | None] = _Read()
    require: Demands = ()
    prefer: Demands = ()
    max_mismatches: int | None = None
    steps: _Read[tuple[int, int] | int | str, tuple[int, int]] = _Read((1, 1))
    noise: _Read[float | str | None, float | None] = _Read()
    update: Update = "auto"
    lag: int | None = None
    ignore: frozenset[Observation] = frozenset()
    states: _Read[NamedStatesLike, NamedStates | None] = _Read()
    behaviour: PathLike | list[str] | tuple[str, ...] | None = None
    dynamics: Dynamics | None = None
    unmeasured: bool = False
    waive: frozenset[Cell | Statement] = frozenset()
    model: _Read[ModelLike, Sketch | None] = _Read()
    change: _Read[Names | None, tuple[str, ...] | None] = _Read()
    washout: _Read[str | float, str] = _Read("auto")
    mutants: TableSource | None = None
    written: Mapping[str, Written] = field(default_factory=dict, repr=False)

    def __post_init__(self) -> None:
        self._read(vars(self))
        self._check_rules()
        self._check_names()
        self._check_timing()
        self._check_dynamics()

    def _read(self, own: dict[str, Any]) -> None:
        if not isinstance(data := own["data"], Dataset | None):
            raise InputError("A Problem takes a Dataset. Make one from a file or array with read_series.")
        model = as_model(own["model"])
        named = data or (Dataset(model.genes, ()) if model and isinstance(own["states"], Mapping) else None)
        modelled = model.genes if model else ()
        states = as_named_states(own["states"], named, modelled)
        steady = as_steady_table(own["steady_states"], data, modelled)
        stated = self.require or self.behaviour or self.mutants is not None
        if stated and own["prior"] is not None and not (data or model or states) and steady is None:
            data = genes_of(own["prior"])
        data, model = with_all_genes(data, model, states, steady)
        prior = as_prior(own["prior"], data, self.unmeasured)
        data, model = with_all_genes(with_unmeasured(data, prior) if self.unmeasured else data, model)
        own["data"], own["model"], own["change"] = data, model, as_changing(own["change"], model)
        own["states"] = with_other_states(states, data, model)
        own["prior"], own["steady_states"] = prior, as_steady_states(steady, data)
        own["regulators"] = as_regulators(own["regulators"], data)
        own["steps"], own["noise"] = as_steps(own["steps"]), as_noise(own["noise"])
        own["washout"] = as_washout(own["washout"], data)
        self._read_demands(own)

    def _read_demands(self, own: dict[str, Any]) -> None:
        names = tuple(self._measured)
        reader = StatementReader(names, self.data, self.written, self.perturbation)
        if isinstance(self.behaviour, list | tuple):
            lines = _placed(self.behaviour, "behaviour")
        else:
            lines = [*io.behaviour_lines(self.behaviour, (*self.genes, *names))] if self.behaviour else []
        required = _demands([*_placed(self.require, "require"), *lines], reader)
        rows = [] if self.mutants is None else mutant_statements(self.mutants, reader, self.perturbation)
        own["require"] = tuple(dict.fromkeys([*required, *rows]))
        own["prefer"] = _demands(_placed(self.prefer, "prefer"), reader, "coherent")
        own["written"] = reader.written
        own["behaviour"] = None
        own["mutants"] = None

    def perturbation(self, given: PerturbationLike, where: str = "The perturbation") -> dict[str, int]:
        """Read a perturbation, and give its genes their own spelling."""
        data = self.data
        values = as_boolean(perturbation_of(given, where, data.conditions, self.stored), data.genes, where)
        if values.keys() <= data.positions.keys():
            return values
        matcher = GeneMatcher(data.genes, data.left_out)
        spelt = {(matcher.require(name, where), value): None for name, value in values.items()}
        if len(dict(spelt.keys())) < len(spelt):
            raise InputError(f"{where} must hold each of its genes either at 0 or at 1.")
        return dict(spelt.keys())

    @property
    def genes(self) -> tuple[str, ...]:
        return self.data.genes

    @property
    def stored(self) -> Mapping[str, Mapping[str, int]]:
        """The perturbations that the model's file keeps under names."""
        return self.model.stored.perturbations if self.model else {}

    @property
    def multivalued(self) -> bool:
        """Whether the model is the Boolean form of one with more levels."""
        return bool(self.model and self.model.stored.multivalued)

    @cached_property
    def kept(self) -> dict[int, AnyRule]:
        """The model's rules that stay as they are."""
        changing, rules = set(self.change or ()), self.model.rules if self.model else {}
        return {gene: rule for gene, rule in rules.items() if self.genes[gene] not in changing}

    @property
    def given_networks(self) -> tuple[Network, ...]:
        """Those of a `model` that is a set of networks."""
        return self.model.networks if self.model else ()

    @property
    def can_contradict(self) -> bool:
        """Whether there is anything that a given network could fail to fit."""
        return bool(self.data.series or self.require or self.prior.edges or self.steady_states is not None)

    @property
    def only_a_model(self) -> bool:
        """Whether there is one whole model, and nothing that it could contradict."""
        return len(self.kept) == len(self.genes) and not self.can_contradict

    @property
    def implies_sync(self) -> bool:
        """Whether the options fix the update to `sync` at lag 1."""
        return self.noise == 0 or self.steps != (1, 1) or self.max_mismatches is not None

    @property
    def steady_end(self) -> bool:
        """Whether empty cells must be filled so that each series ends in a fixed point."""
        return "steady-end" in map(str, self.require)

    @property
    def statements(self) -> tuple[Statement, ...]:
        """Those that are required outright."""
        return tuple(each for each in self.require if isinstance(each, Statement))

    @cached_property
    def sample_statements(self) -> tuple[Statement, ...]:
        """Those that the steady samples make."""
        found = []
        for name, start, series, *_ in self.data.rests:
            held = tuple(self.data.series[series].perturbation.items())
            found.append(Statement("steady", None, (name,), held))
            found += [Statement("->", start, (name,), held)] if start else []
        return tuple(each for each in found if each not in self.waive)

    @cached_property
    def observed(self) -> dict[str, States]:
        """The named states; the steady samples and their starts, as SERIES@TIME; and those `written`."""
        written = {name: pattern(own.values, self.genes, name) for name, own in self.written.items()}
        return self._measured | written

    def moving(self, name: str) -> list[int]:
        """Return the genes that take both values in the attractors of this pattern."""
        names = self.written[name].moving if name in self.written else ()
        return [self.data.index(gene, name) for gene in names]

    @property
    def _measured(self) -> dict[str, States]:
        found = dict(zip(self.states.names, self.states.values, strict=True)) if self.states else {}
        for rest in self.data.rests:
            rows = self.data.states(self.data.series[rest.series])
            found |= {rest.start: rows[rest.start_row]} if rest.start else {}
            found[rest.name] = rows[rest.row]
        return found

    @property
    def stated_dynamics(self) -> Dynamics | None:
        """`dynamics`, or the default that statements bring."""
        binary = (
            self.data.has_steady
            and not self.data.cells
            and all(series.levels is None for series in self.data.series)
        )
        stated = any(isinstance(each, Statement) for each in (*self.require, *self.prefer))
        return self.dynamics or ("permissive" if stated or binary else None)

    def _check_dynamics(self) -> None:
        check_choice("dynamics", self.dynamics or "sync", Dynamics)
        demands = (*self.require, *self.prefer)
        if self.stated_dynamics not in (None, "sync"):
            for name in (each for each in map(str, demands) if property_name(each) in SYNCHRONOUS):
                raise InputError(
                    f"{name} speaks of synchronous updates, and the dynamics are {self.stated_dynamics}. "
                    f"Give {option('dynamics', 'sync')}, or ask for no-cycles or single-attractor."
                )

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
        for name in ("only_prior", "unmeasured"):
            if getattr(self, name) and not self.prior.edges:
                prior = option("prior", flag="--prior FILE")
                raise InputError(f"{option(name)} needs a prior. Give one with {prior}.")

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
        check_range("lag", self.lag, 1, max([2, *(len(series.states) for series in self.data.series)]) - 1)
        if self.implies_sync and (self.update not in ("auto", "sync") or self.lag not in (None, 1)):
            raise InputError(
                f"{option('noise', 0)}, {steps} and {option('max_mismatches')} imply "
                f"{option('update', 'sync')} at lag 1. Leave out either them, or {update} and {lag}."
            )


def _demands(placed: Iterable[tuple[object, str]], reader: StatementReader, *more: str) -> Demands:
    found: list[str | Statement | Requirement] = []
    for given, where in placed:
        if isinstance(given, Requirement):
            found.append(given)
        elif isinstance(given, Statement) or is_statement(str(given)):
            found += reader.statements(given if isinstance(given, Statement) else str(given), where)
        elif given != "max-cycle=N" and property_name(str(given)) in (*PROPERTIES, *more):
            found.append(str(given))
        else:
            raise InputError(
                f"{where} takes {', '.join([*PROPERTIES, *more])} (N is 1 or more) or a statement "
                f"({FORMS}), not {given!r}."
            )
    return tuple(dict.fromkeys(found))


def property_name(text: str) -> str:
    """As in PROPERTIES."""
    return re.sub(r"=[1-9]\d{0,8}$", "=N", text)


def _placed(given: Any, keyword: str) -> list[tuple[object, str]]:
    listed = (given,) if isinstance(given, str | Statement | Requirement) else given
    return [(each, option(keyword)) for each in listed]
