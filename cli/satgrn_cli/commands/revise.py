"""satgrn revise"""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated

import typer

from satgrn.errors import InputError
from satgrn.model import Network
from satgrn.model.formula import quoted
from satgrn.problem import Problem
from satgrn.result import Revision
from satgrn.revision.revise import revise
from satgrn.verdict import (
    alternative_texts,
    change_texts,
    revision_text,
    statements_text,
    support_text,
    suspects_text,
    unexplained_text,
)
from satgrn_cli.answer import deliver
from satgrn_cli.data_options import DataOptions, list_file
from satgrn_cli.output import OutputOptions
from satgrn_cli.problem_options import ProblemOptions
from satgrn_cli.report_option import ReportOption
from satgrn_cli.run_options import RunOptions
from satgrn_cli.terminal import JsonFlag


@dataclass(frozen=True)
class ModelOptions:
    given: Annotated[
        Path, typer.Argument(metavar="MODEL", help="The model: .bnet, SBML-qual, .aeon and so on.")
    ]
    keep: Annotated[
        str | None, typer.Option(metavar="LIST", help="Genes whose rules must stay: A,B,C or a file.")
    ] = None

    @property
    def inputs(self) -> list[Path]:
        return list_file(self.keep)


@dataclass(frozen=True)
class RevisingOptions(ProblemOptions):
    model: Annotated[Path | None, typer.Option(hidden=True)] = None


def command(
    model: ModelOptions,
    data: DataOptions,
    constraints: RevisingOptions,
    search: RunOptions,
    output: OutputOptions,
    report: ReportOption,
    as_json: JsonFlag = False,
) -> None:
    """Make the smallest change to a model that the data demand, and say which gene is at fault."""
    if constraints.model:
        raise InputError("revise takes the model as its first argument. Leave out --model.")
    constraints = replace(constraints, model=model.given)
    inputs = [*data.inputs, *constraints.inputs, *model.inputs]
    output.check(inputs)
    report.check(inputs)
    problem = constraints.problem(data)
    with search.settings() as settings:
        result = revise(problem, model.keep, **settings)
    deliver(result, problem, (model, data, constraints, search), output, report, None if as_json else _print)


def _print(result: Revision, network: Network, problem: Problem) -> None:
    print(revision_text(result, problem))
    for change in result.changed:
        print(f"\n{change.gene} is at fault with probability {support_text(change.support)}")
        print(f"  before: {change.before}")
        print(f"  after:  {change.after}" + f"  ({support_text(change.rule_support)})" * (problem.noise != 0))
        print(*(f"  {line}\n" for line in change_texts(change, result, problem)), sep="", end="")
    sections = {
        "Other changes that are as small:" if problem.noise == 0 else "Or instead:": alternative_texts(
            result
        ),
        "New rules:": [f"{quoted(gene)} = {rule}" for gene, rule in result.added.items()],
    }
    for title, lines in sections.items():
        print(*["", title, *(f"  {line}" for line in lines), ""] * bool(lines), sep="\n", end="")
    lines = [
        suspects_text(result),
        unexplained_text(result),
        statements_text(result, problem),
    ]
    lines += [
        f"Preference {name}: {'met' if met else 'not met'}." for name, met in result.preferences.items()
    ]
    if problem.noise == 0 and (result.changed or result.missed):
        proved = result.status == "optimal"
        lines.append(
            "No revision is smaller." if proved else "A better revision may exist. Raise --time-limit."
        )
    if any(lines):
        print("", *filter(None, lines), sep="\n")
