"""Which statements and properties a given model meets."""

from contextlib import suppress
from typing import NamedTuple

from satgrn.constraints.base import Case
from satgrn.constraints.steady_states import SteadyStates
from satgrn.constraints.system import Constraints
from satgrn.errors import StoppedError
from satgrn.inference.solve import named_states
from satgrn.model import Cell, Dataset, Network, Statement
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


def verdicts(network: Network, problem: Problem, run: Run) -> list[Verdict]:
    """Each on its own. The problem must keep the network's rules."""
    constraints = Constraints.of(problem)
    found = [
        _of_statement(network, problem, each.statement, run.share(1 / (len(constraints.statements) - at + 1)))
        for at, each in enumerate(constraints.statements)
    ]
    if steady := SteadyStates.of(problem):
        rows = enumerate(steady.settled(network))
        found += [Verdict(steady.describe(problem, at).text, state is not None) for at, state in rows]
    for each in (each for each in constraints.properties if each not in constraints.statements):
        met = None
        with suppress(StoppedError):
            met = not any(True for _ in each.violations(Case(network, problem, run)))
        found.append(Verdict(each.name, met))
    return found


def _of_statement(network: Network, problem: Problem, statement: Statement, run: Run) -> Verdict:
    states = named_states(problem, {name: problem.observed[name] for name in statement.names})
    alone = Problem(
        Dataset(problem.genes, ()),
        states=states,
        require=(statement,),
        dynamics=problem.dynamics,
        model=problem.model,
    )
    with suppress(StoppedError):
        found = fitted_states(Constraints.of(alone), network, run)
        if found.proved or found.bound:
            cells = tuple(each for each in found.missed if isinstance(each, Cell))
            return Verdict(str(statement), bool(found.network and not cells), cells)
    return Verdict(str(statement), None)
