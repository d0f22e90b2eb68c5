"""satgrn solve"""

from collections import Counter
from functools import partial

import typer

from satgrn.diagnosis.explanation import explanation_lines
from satgrn.errors import StoppedError
from satgrn.inference.solve import solve
from satgrn.model import Network
from satgrn.model.formula import quoted
from satgrn.problem import Problem
from satgrn.result import Result, result_json
from satgrn.text import amount, counted, some
from satgrn_cli.data_options import DataOptions
from satgrn_cli.output import OutputOptions
from satgrn_cli.problem_options import ProblemOptions
from satgrn_cli.report_option import ReportOption
from satgrn_cli.run_options import RunOptions
from satgrn_cli.terminal import INFEASIBLE, JsonFlag, note, print_json, print_table

LIKELY, MOST_OTHER_EDGES = 0.5, 10


def command(
    data: DataOptions,
    constraints: ProblemOptions,
    search: RunOptions,
    output: OutputOptions,
    report: ReportOption,
    as_json: JsonFlag = False,
) -> None:
    """Find the best network, and how well the data support each edge."""
    inputs = [*data.inputs, *constraints.inputs]
    output.check(inputs)
    report.check(inputs)
    problem = constraints.problem(data.load())
    with search.settings() as settings:
        result = solve(problem, **settings)
    note(*result.notes)
    # Save first: a reader that closes the pipe early must not cost the files.
    output.save(result, data, constraints, search, prior=problem.prior)
    report.write(partial(_page, result, problem))
    if as_json:
        print_json(result_json(result))
    elif result.network:
        _print_answer(result, result.network, problem)
    if result.status == "stopped":
        raise StoppedError("The search ended before any network met the constraints. Raise --time-limit.")
    if result.status == "infeasible":
        (note if as_json else print)("\n".join(explanation_lines(problem, result.conflict, result.repairs)))
        raise typer.Exit(INFEASIBLE)


def _page(result: Result, problem: Problem, command_line: str) -> str:
    from satgrn.report.page import solve_report

    return solve_report(result, problem, result.consistent, command_line)


def _print_answer(result: Result, network: Network, problem: Problem) -> None:
    genes, missed = network.genes, Counter(gene for _, gene in result.missed)
    support = {e[:2]: f"{e.source} {e.support:.2f}" for e in result.edges}
    rows = (
        (
            f"{quoted(name)} = {network.rule_text(gene)}",
            missed[gene],
            ", ".join(support[genes[source], name] for source in network.rules[gene].regulators),
        )
        for gene, name in enumerate(genes)
    )
    print_table(("rule", "mismatches", f"support ({result.support_kind})"), rows)
    print()
    own = {edge[:2] for edge in network.edges}
    others = sorted((e for e in result.edges if e[:2] not in own), key=lambda edge: -(edge.support or 0))
    if likely := [f"{e.source} -> {e.target} {e.support:.2f}" for e in others if (e.support or 0) > LIKELY]:
        print(f"Other likely edges: {some(likely, MOST_OTHER_EDGES, before_rest=', and ')}.")
    for name, met in result.preferences.items():
        print(f"Preference {name}: {'met' if met else 'not met'}.")
    proof = "" if result.status == "optimal" else f", and none is below {result.bound}"
    model = f"; noise {result.noise:.3g}, {result.update} update at lag {result.lag}" if result.noise else ""
    observations = problem.data.observations
    print(
        f"{result.status.capitalize()}: {counted(len(result.missed), 'mismatch')} in {observations:,} "
        f"observations (cost {result.cost}{proof}{model})."
    )
    if found := result.consistent:
        most = problem.max_mismatches
        level = f"the fewest mismatches ({found.mismatches})" if most is None else f"at most {most}"
        print(f"Consistent networks, with {level}: {amount(found.count)}.")
        if len(result.missed) > (found.mismatches or 0):
            print("The best network allows for noise. --noise 0 puts the fewest mismatches first.")
