"""satgrn solve"""

from collections import Counter

from satgrn.dynamics.fit import observed_values
from satgrn.inference.solve import solve
from satgrn.model import Network
from satgrn.model.formula import quoted
from satgrn.problem import Problem
from satgrn.result import LIKELY, Result
from satgrn.text import amount, counted, some
from satgrn.verdict import (
    calibration_text,
    edge_text,
    next_step_text,
    reversed_text,
    signal_text,
    statements_text,
    support_text,
    sure_texts,
    unexplained_text,
)
from satgrn_cli.answer import deliver
from satgrn_cli.data_options import DataOptions
from satgrn_cli.output import OutputOptions
from satgrn_cli.problem_options import ProblemOptions
from satgrn_cli.report_option import ReportOption
from satgrn_cli.run_options import RunOptions
from satgrn_cli.terminal import JsonFlag, print_table, verbose

MOST_LEADING = 20
"""Sure edges in the summary, or likely ones where none is sure. The table of rules has them all."""
MOST_OTHER_EDGES = 10
"""Likely edges outside the best network. The JSON has them all."""
STANDINGS = {"optimal": "Optimal", "feasible": "Feasible, but not proved to be the best"}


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
    problem = constraints.problem(data)
    with search.settings() as settings:
        result = solve(problem, **settings)
    deliver(result, problem, (data, constraints, search), output, report, None if as_json else _print_answer)


def _print_answer(result: Result, network: Network, problem: Problem) -> None:
    """First what can be trusted, then the rules, and last how the search went."""
    likely = sorted((e for e in result.edges if (e.support or 0) > LIKELY), key=lambda e: -(e.support or 0))
    sure = sure_texts(result)
    leading = sure or [edge_text(e) for e in likely if result.signal == "weak" and e[:2] not in result.given]
    if result.support_kind != "none":
        print(signal_text(result, problem.noise == 0))
    else:
        print("The run was stopped early: this is the best network so far, with no support for its edges.")
    lines = leading[:MOST_LEADING]
    if len(leading) > MOST_LEADING:
        lines.append(f"and {len(leading) - MOST_LEADING:,} more")
    print(*(f"  {line}\n" for line in lines), *filter(None, [unexplained_text(result)]), sep="")
    print(end="\n" if result.unexplained else "")
    _print_rules(result, network, problem)
    own = {edge[:2] for edge in network.edges}
    if others := [edge_text(edge) for edge in likely if edge[:2] not in own]:
        print(f"Other likely edges: {some(others, MOST_OTHER_EDGES, before_rest=', and ')}.")
    if opposed := reversed_text(result, problem):
        print(opposed)
    for name, met in result.preferences.items():
        print(f"Preference {name}: {'met' if met else 'not met'}.")
    if checked := calibration_text(result):
        print(checked)
    _print_search(result, problem)
    if advice := next_step_text(result, problem):
        print(advice)


def _print_rules(result: Result, network: Network, problem: Problem) -> None:
    """Mismatches count single updates, which levels that drift do not make.

    Under levels, a gene with no readings and no regulator is only there for what it does to others.
    """
    genes, missed = network.genes, Counter(gene for _, gene in result.missed)
    support = {e[:2]: f"{e.source} {support_text(e.support or 0)}" for e in result.edges}
    rows, unexplained = [["rule", "mismatches", f"support ({result.support_kind})"]], {*result.unexplained}
    unread = () if result.stepwise else problem.data.unread
    for gene, name in enumerate(genes):
        regulators = ", ".join(support[genes[source], name] for source in network.rules[gene].regulators)
        if name in unread and not regulators:
            continue
        remark = regulators or "unexplained" * (name in unexplained)
        rows.append([f"{quoted(name)} = {network.rule_text(gene)}", str(missed[gene]), remark])
    header, *body = (row if result.stepwise else row[::2] for row in rows)
    print_table(header, body)
    print()


def _print_search(result: Result, problem: Problem) -> None:
    standing = "Best so far" if result.cut_short else STANDINGS[result.status]
    if result.stepwise:
        mismatches = counted(len(result.missed), "mismatch")
        print(f"{standing}: {mismatches} in {observed_values(problem):,} observations.")
    if verbose.is_set():
        print(_method_text(result))
    if statements := statements_text(result, problem):
        print(statements)
    if f"{result.dynamics} dynamics" not in statements:
        print(f"Dynamics: {result.dynamics}.")
    if (found := result.consistent) and not result.noise:
        most = problem.max_mismatches
        level = f"the fewest mismatches ({found.mismatches})" if most is None else f"at most {most}"
        print(f"Consistent networks, with {level}: {amount(found.count)}.")


def _method_text(result: Result) -> str:
    text = f"The status is {result.status}, at a cost of {result.cost}"
    if result.status != "optimal" and result.bound is not None:
        text += f", and none is below {result.bound}"
    if not result.stepwise:
        return f"{text}, under the model of {'levels' if result.update == 'graded' else 'cells'}."
    if result.noise:
        return f"{text}, with a noise of {result.noise:.3g} and {result.update} updates at lag {result.lag}."
    return f"{text}."
