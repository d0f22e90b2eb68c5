"""What a constraint offers to the searches, and what it sees of them."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from satgrn.candidates.evidence import Evidence
from satgrn.candidates.space import RuleSpace
from satgrn.dynamics.fit import mismatches, overruled, sharing
from satgrn.dynamics.subcubes import Logic
from satgrn.model import Cell, Dynamics, Flags, Network, Statement, States
from satgrn.model.states import known_cells
from satgrn.problem import Mismatch, Problem
from satgrn.result import Member
from satgrn.runtime.run import Run
from satgrn.text import option
from satgrn_encodings.backend import Model
from satgrn_encodings.cnf import Cnf
from satgrn_encodings.rules import Behaviour, EncodedRule

if TYPE_CHECKING:
    from satgrn.dynamics.semantics import Semantics
    from satgrn_encodings.diagrams import Diagram
    from satgrn_encodings.network_sets import NetworkSets, Transitions, Values

Nogood = Mapping[int, Behaviour]
"""Behaviours of some genes' rules that no valid network has all at once."""
Spaces = tuple[RuleSpace, ...]


class Routed(dict[str, States]):
    """Full states, with the order in which genes flip on the way of some asynchronous arrows.

    In a large network a path is hard to find, and easy to check.
    """

    def __init__(self, states: Mapping[str, States], routes: Mapping[Statement, Sequence[int]]) -> None:
        super().__init__(states)
        self.routes = routes


def routes_of(states: Mapping[str, States]) -> Mapping[Statement, Sequence[int]]:
    return states.routes if isinstance(states, Routed) else {}


@dataclass(frozen=True, eq=False)
class Case:
    """A network under test, with a choice of full `states`. Its mismatches are worked out if anyone asks.

    A `quick` test may miss violations that only a proof would find, and long paths.
    """

    network: Network
    problem: Problem
    run: Run
    quick: bool = False
    states: Mapping[str, States] = field(default_factory=dict)

    @cached_property
    def missed(self) -> tuple[Mismatch, ...]:
        shared = sharing(self.problem, self.states)
        return *mismatches(self.network, shared), *overruled(self.problem, self.states)

    def pattern(self, name: str) -> States:
        """The state's known cells, at its full state's values if it has one."""
        known = self.problem.observed[name]
        return known_cells(known, self.states.get(name, known))

    def moving(self, dynamics: Dynamics, held: Mapping[int, int] | None = None) -> "Semantics":
        from satgrn.dynamics.updating import SEMANTICS

        key = frozenset((held or {}).items())
        if key not in self._logics:
            self._logics[key] = self._logics[frozenset()].holding(dict(key))
        return SEMANTICS[dynamics](self._logics[key], self.run)

    @cached_property
    def _logics(self) -> dict[frozenset[tuple[int, int]], Logic]:
        """By the genes that are held."""
        return {frozenset(): Logic(self.network)}


Lemma = Callable[["SymbolicNetwork"], None]
"""Adds clauses that every valid network meets."""


class Violation(NamedTuple):
    """`nogood` rules out every network that fails in the same way, with the same values in these `cells`.

    Without it, only this network goes. A `lemma` on the solver's model stands in for both.
    """

    nogood: Callable[[], Nogood] | None = None
    cells: Iterable[Cell] = ()
    lemma: Callable[["SymbolicNetwork", Model], Lemma] | None = None


class Coupling(NamedTuple):
    """The `genes` are tied to those that may read them. If `joint`, even unconnected genes are tied."""

    genes: Flags | bool
    joint: bool = False


class SymbolicNetwork(Protocol):
    """The unknown rules of some genes, as clauses."""

    cnf: Cnf
    rules: Mapping[int, EncodedRule]
    statements: Collection[Statement]
    paths: dict[Statement, list[list[int]]]
    """For an asynchronous arrow, the states after each sweep over the genes."""
    notes: dict[Hashable, Any]
    """What a constraint keeps of its own variables, for its lemmas."""

    def full_state(self, name: str) -> list[int]:
        """A literal for each gene."""

    def pattern(self, name: str) -> dict[int, int]:
        """A literal for the value of each known cell."""

    def state(self, partial: States) -> list[int]:
        """A literal for each gene: a constant, or a new variable where the value is unknown."""

    def keep(self, state: Sequence[int], held: Flags | None = None) -> None:
        """Make the state a fixed point. A state with no unknown must be among the fixed rows too."""

    def forbid(self, nogood: Nogood, cells: Iterable[tuple[Cell, int]] = ()) -> None: ...


class SymbolicSet(Protocol):
    """The networks that are valid so far, with their full states, as a decision diagram."""

    sets: "NetworkSets"

    def full_state(self, name: str) -> "Values": ...

    def pattern(self, name: str) -> "Values": ...

    def row(self, partial: States) -> "Values": ...

    def moving(self, dynamics: Dynamics, held: Mapping[int, int] | None = None) -> "Transitions": ...


class Constraint(ABC):
    """Only `violations` is needed. The other methods make the searches faster, or conflicts finer."""

    name: str
    lazy = True
    """Whether a solver's networks can still break it, and so are refined with nogoods."""
    on_rules_alone = False
    """Whether a lazy one holds or fails whatever the full states are."""
    remedy = "leave out"
    """How a repair that gives up a member begins."""
    states: States | None = None
    """Partial states of its own, whose empty cells each network fills as suits it."""

    def __str__(self) -> str:
        return self.name

    @property
    def refined(self) -> bool:
        """Whether its clauses leave so much to nogoods that a small problem is better solved otherwise."""
        return self.lazy

    @property
    def asked(self) -> "Constraint | Statement":
        """What stands for it in a problem's `require`."""
        return self

    @property
    def label(self) -> str:
        """As the user asked for it."""
        return option("require", self.name)

    @abstractmethod
    def violations(self, case: Case) -> Iterable[Violation]:
        """The plain check. It may raise StoppedError."""

    def narrow(self, spaces: Spaces) -> Spaces:
        """Each gene's space, less the rules that break it whatever the other genes do."""
        return spaces

    def fixed_rows(self, problem: Problem) -> Evidence | None:
        """The outputs that it fixes in given states."""
        return None

    def coupling(self, problem: Problem, readable: Flags) -> Coupling:
        """`readable` marks the genes that some rule may read."""
        return Coupling(self.lazy, self.lazy)

    def encode(self, net: SymbolicNetwork) -> None:
        """Add its clauses."""
        return

    def encode_series(self, net: SymbolicNetwork, states: list[list[int]], held: Flags) -> None:
        """Add its clauses for one series, whose literals are time x gene."""
        return

    def complete(self, net: SymbolicNetwork) -> bool:
        """For an export: add what refinement would, if that is little. Returns whether it is all there."""
        return False

    def among(self, valid: SymbolicSet) -> "Diagram | None":
        """Those of the networks that meet it. None if it has no such form."""
        return None

    def filled(self, states: States) -> "Constraint":
        """The same with these in place of its `states`."""
        return self

    def members(self, problem: Problem) -> Iterable[tuple[Hashable, int | None]]:
        """The parts that a conflict can hold: a key for each, and the gene that it bears on, if only one."""
        return [(self.name, None)]

    def describe(self, problem: Problem, key: Any) -> Member:
        return Member("require", self.label)

    def without(self, keys: Collection[Any]) -> "Constraint | None":
        """What is left once some members are lifted."""
        return None

    def repaired(self, problem: Problem, keys: Collection[Any]) -> Problem:
        """The problem that a user gets by giving up some members."""
        return replace(problem, require=tuple(each for each in problem.require if str(each) != self.name))
