"""How `solve` and `revise` hand over a result."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

import typer

from satgrn.diagnosis.explanation import explanation_lines
from satgrn.errors import StoppedError
from satgrn.model import Network
from satgrn.problem import Problem
from satgrn.result import Result, result_json
from satgrn.verdict import stopped_text
from satgrn_cli.output import OutputOptions
from satgrn_cli.report_option import ReportOption
from satgrn_cli.terminal import INFEASIBLE, note, print_json

Answer = TypeVar("Answer", bound=Result)


def deliver(
    result: Answer,
    problem: Problem,
    groups: tuple[object, ...],
    output: OutputOptions,
    report: ReportOption,
    show: Callable[[Answer, Network, Problem], None] | None,
) -> None:
    """The option `groups` are recorded. Without `show`, it prints JSON."""
    note(*result.notes)
    # Save first: a reader that closes the pipe early must not cost the files.
    output.save(result, *groups, prior=problem.prior)
    report.write(partial(_page, result, problem))
    if show is None:
        print_json(result_json(result))
    elif result.network:
        if result.cut_short and result.convergence:
            print(stopped_text(result.convergence.draws, result.convergence))
        show(result, result.network, problem)
    if result.status == "stopped":
        raise StoppedError("The search ended before any network met the constraints. Raise --time-limit.")
    if result.status == "infeasible":
        (print if show else note)("\n".join(explanation_lines(problem, result.conflict, result.repairs)))
        raise typer.Exit(INFEASIBLE)


def _page(result: Result, problem: Problem, command_line: str) -> str:
    from satgrn.report.page import solve_report

    return solve_report(result, problem, result.consistent, command_line)
