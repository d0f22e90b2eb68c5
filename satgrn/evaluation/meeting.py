"""Which statements and properties a given model meets."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from satgrn.constraints.base import Case
from satgrn.constraints.steady_states import SteadyStates
from satgrn.constraints.system import Constraints
from satgrn.errors import StoppedError
from satgrn.inference.solve import named_states
from satgrn.model import Cell, Dataset, Network, Statement, States
from satgrn.problem import Problem
from satgrn.runtime.run import Run
from satgrn.search.statements import fitted_states


class Verdict(NamedTuple):
    """`met` says whether it holds with every known value as given, and is None if time ran out.

    If not, it would hold with the `overruled` values the other way round, unless there are none.
    """

    text: str
    met: bool | None
    overruled: tuple[Cell, ...] = ()


class Tested(NamedTuple):
    """A statement, or the first arrow of a chain. If it is met, that is with these full `states`."""

    statement: Statement
    verdict: Verdict
    states: Mapping[str, States]


def tested_statements(network: Network, problem: Problem, run: Run) -> Iterator[Tested]:
    """Test each on its own, and the arrows of a chain together. The problem must keep the network's rules."""
    groups: dict[object, list[Statement]] = {}
    for each in (*problem.sample_statements, *problem.statements):
        groups.setdefault(each.chain or each, []).append(each)
    for at, group in enumerate(groups.values()):
        run.report("Testing the statements", at, len(groups))
        yield _tested(network, problem, group, run.share(1 / (len(groups) - at + 1)))


def other_verdicts(network: Network, problem: Problem, run: Run) -> list[Verdict]:
    """Test the steady states and the properties."""
    constraints = Constraints.of(problem)
    found = []
    if steady := SteadyStates.of(problem):
        rows = enumerate(steady.settled(network))
        found += [Verdict(steady.describe(problem, at).text, state is not None) for at, state in rows]
    for each in (each for each in constraints.properties if each not in constraints.statements):
        met = None
        with suppress(StoppedError):
            met = not any(True for _ in each.violations(Case(network, problem, run)))
        found.append(Verdict(each.name, met))
    return found


def _tested(network: Network, problem: Problem, statements: Sequence[Statement], run: Run) -> Tested:
    first = statements[0]
    text = first.chain or str(first)
    names = (name for each in statements for name in each.names if name not in problem.written)
    alone = Problem(
        Dataset(problem.genes, ()),
        states=named_states(problem, {name: problem.observed[name] for name in names}),
        require=tuple(statements),
        dynamics=problem.dynamics,
        model=problem.model,
        written=problem.written,
    )
    with suppress(StoppedError):
        found = fitted_states(Constraints.of(alone), network, run)
        cells = tuple(each for each in found.missed if isinstance(each, Cell))
        met = bool(found.network and not cells)
        if found.proved or found.bound:
            return Tested(first, Verdict(text, met, cells), found.states if met else {})
    return Tested(first, Verdict(text, None), {})
