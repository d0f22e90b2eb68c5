"""satgrn compare"""

from decimal import Decimal
from functools import partial
from typing import Annotated, cast

import typer

from satgrn.evaluation.compare import Comparison, Entry
from satgrn.evaluation.side_by_side import compare
from satgrn.io.results import Json, edge_json, network_json
from satgrn.methods.infer import METHODS, Method
from satgrn.problem import Problem
from satgrn_cli.data_options import DataOptions
from satgrn_cli.problem_options import ProblemOptions
from satgrn_cli.report_option import ReportOption
from satgrn_cli.run_options import RunOptions
from satgrn_cli.terminal import JsonFlag, note, print_json, print_table
from satgrn_cli.truth import TruthFile, accuracy_json, load_truth


def command(
    data: DataOptions,
    constraints: ProblemOptions,
    search: RunOptions,
    report: ReportOption,
    truth: TruthFile = None,
    methods: Annotated[
        str | None,
        typer.Option(metavar="LIST", help=f"Only these, beside solve: some of {', '.join(METHODS)}."),
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Run solve, every published method and two trivial baselines on the same data.

    All get the same -k, and each gets the whole --time-limit.
    """
    inputs = [*data.inputs, *constraints.inputs, *filter(None, [truth])]
    report.check(inputs)
    problem = constraints.problem(data)
    true = load_truth(truth, problem.genes)
    names = cast(list[Method], methods.replace(",", " ").split() if methods else list(METHODS))
    with search.settings() as settings:
        found = compare(problem, true, names, **settings)
    note(*found.notes, *(_credited(entry.name, line) for entry in found.entries for line in entry.notes))
    report.write(partial(_page, found, problem))
    if as_json:
        rows = list(map(_json, found.entries))
        print_json(
            {"genes": found.genes, "observations": found.observations, "methods": rows, "notes": found.notes}
        )
    else:
        print_table(*found.table())


def _page(found: Comparison, problem: Problem, command_line: str) -> str:
    from satgrn.report.page import compare_report

    return compare_report(found, problem, command_line)


def _credited(method: str, line: str) -> str:
    return line if method in line else f"{method}: {line}"


def _json(entry: Entry) -> Json:
    ends = entry.attractors
    return {
        "method": entry.name,
        "status": entry.status,
        "mismatches": entry.mismatches,
        "edge_count": entry.edge_count,
        # As in `count`, a decimal string: "nothing changes" has 2^n attractors.
        "attractors": ends
        and {"count": str(Decimal(ends.found)), "longest": ends.longest, "complete": ends.complete},
        "seconds": entry.seconds,
        **accuracy_json(entry.accuracy),
        "network": entry.network and network_json(entry.network),
        "edges": entry.network and list(map(edge_json, entry.edges)),
        "notes": entry.notes,
    }
