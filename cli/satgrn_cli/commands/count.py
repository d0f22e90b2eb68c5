"""satgrn count"""

from collections import defaultdict

from satgrn.inference.count import count
from satgrn.problem import Problem
from satgrn.result import Count, count_json
from satgrn.text import amount, counted, plural, some
from satgrn_cli.data_options import DataOptions
from satgrn_cli.problem_options import ProblemOptions
from satgrn_cli.run_options import RunOptions
from satgrn_cli.terminal import JsonFlag, note, print_json, print_table

MOST_GENES, MOST_NAMED = 200, 8


def command(
    data: DataOptions, constraints: ProblemOptions, search: RunOptions, as_json: JsonFlag = False
) -> None:
    """Count the consistent networks, and show which edges they force, allow and exclude."""
    problem = constraints.problem(data)
    with search.settings() as settings:
        found = count(problem, **settings)
    note(*found.notes)
    answer = count_json(found)
    if as_json:
        print_json(answer)
        return
    most = problem.max_mismatches if found.fewest_proved else found.mismatches
    level = (
        counted(found.mismatches or 0, "mismatch") if most is None else f"at most {counted(most, 'mismatch')}"
    )
    interval = (
        f", 95% interval {amount(found.interval[0])} to {amount(found.interval[1])}" if found.interval else ""
    )
    fit = f" with {level}" if found.count else ""
    print(f"{answer['count']} {plural(found.count, 'network')}{fit} ({found.kind}{interval})")
    if len(problem.genes) > MOST_GENES and found.edges:
        note("--json gives each edge's share of the networks.")
    elif found.edges:
        print()
        _print_shares(found, problem)


def _print_shares(found: Count, problem: Problem) -> None:
    shares: dict[str, dict[str, float]] = defaultdict(dict)
    for edge in sorted(found.edges, key=lambda edge: -(edge.share or 0)):
        shares[edge.target][edge.source] = edge.share or 0
    rows = (
        (
            gene,
            _named([source for source, share in shares[gene].items() if share == 1]),
            _named([f"{source} {_percent(share)}" for source, share in shares[gene].items() if share < 1]),
            _named([source for source in problem.genes if source not in shares[gene]]),
        )
        for gene in problem.genes
    )
    exact = found.kind == "exact"
    print_table(
        ("gene", *(("forced", "allowed", "excluded") if exact else ("in all draws", "in some", "in none"))),
        rows,
    )


def _percent(share: float) -> str:
    return "<1%" if share < 0.01 else ">99%" if share > 0.99 else f"{share:.0%}"


def _named(names: list[str]) -> str:
    return some(names, MOST_NAMED, before_rest=", ") or "-"
