"""The report pages. Each is one string of HTML, with no script and nothing to fetch."""

from collections import Counter
from decimal import Decimal
from importlib.metadata import version

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from satgrn.dynamics.fit import observed_values
from satgrn.evaluation.compare import Comparison
from satgrn.evaluation.score import Scores
from satgrn.model import Cell, Dataset
from satgrn.problem import Mismatch, Problem
from satgrn.report.courses import courses
from satgrn.report.curves import curves
from satgrn.report.drawing import network_svg
from satgrn.report.findings import findings
from satgrn.report.grid import Block, heat_maps
from satgrn.result import Count, Result, problem_of
from satgrn.text import counted

EDGES_COMPARED = 60
MOST_GENES_SIDE_BY_SIDE = 20


def solve_report(
    result: Result, problem: Problem | None = None, count: Count | None = None, command: str = ""
) -> str:
    """The page for a result of `solve` or `revise`. `count` says how many networks fit, if that is known."""
    problem = problem_of(problem or result)
    network = result.network
    details = {} if network is None else findings(network, result, problem)
    fitting = count and {"text": _number(count.count), "kind": count.kind, "mismatches": count.mismatches}
    measurements = _measurements(problem, result.missed * result.stepwise)
    return page("solve.html", problem, command, result=result, count=fitting, **details, **measurements)


def compare_report(comparison: Comparison, problem: Problem, command: str = "") -> str:
    """The page for a result of `compare`. Of large networks, only the first is drawn."""
    networks = [(entry, entry.network) for entry in comparison.entries if entry.network and entry.edges]
    drawn = networks if len(comparison.genes) <= MOST_GENES_SIDE_BY_SIDE else networks[:1]
    signs = {entry.name: {edge[:2]: edge.sign for edge in entry.edges} for entry, _ in networks}
    votes = Counter(pair for edges in signs.values() for pair in edges)
    drawings = {entry.name: network_svg(network, entry.edges, problem.prior) for entry, network in drawn}
    shown = votes.most_common(EDGES_COMPARED)
    details = {"drawings": drawings, "signs": signs, "votes": shown, "edges": len(votes)}
    return page(
        "compare.html", problem, command, comparison=comparison, **details, **_measurements(problem, ())
    )


def score_report(scores: Scores, command: str = "") -> str:
    """The page for a result of `score`, with its table of mutants."""
    assert scores.problem and scores.problem.model
    drawing = scores.problem.model.network().drawing()
    return page("score.html", scores.problem, command, scores=scores, drawing=drawing and Markup(drawing))


def page(name: str, problem: Problem, command: str, **more: object) -> str:
    """Fill the template of this name."""
    templates = Environment(
        loader=PackageLoader("satgrn.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return templates.get_template(name).render(
        problem=problem,
        data=problem.data,
        sources=_sources(problem),
        command=command,
        version=version("satgrn"),
        **more,
    )


def _measurements(problem: Problem, missed: tuple[Mismatch, ...]) -> dict[str, object]:
    data = problem.data
    blocks = [*_state_blocks(problem, missed), *_series_blocks(data, missed)]
    return {
        "observations": observed_values(problem),
        "missed": missed,
        "heat_maps": heat_maps(data.genes, blocks, "The data"),
        "curves": curves(data),
        "courses": courses(data),
    }


def _sources(problem: Problem) -> str:
    data, parts = problem.data, []
    if data.cells:
        parts.append(f"{counted(data.cells.count, 'cell')} on {counted(len(data.cells.branches), 'branch')}")
    elif data.pooled:
        samples = sum(len(series.states) for series in data.series)
        parts.append(f"{counted(data.pooled.cells, 'cell')}, pooled into {counted(samples, 'sample')}")
    elif data.series:
        parts.append(f"{len(data.series):,} series with {counted(len(data.transitions.time), 'transition')}")
    if problem.states:
        parts.append(counted(len(problem.states.names), "named state"))
    if not parts and problem.steady_states is not None:
        parts.append("steady states")
    return " and ".join(parts) or ("the model alone" if problem.model else "no data")


def _series_blocks(data: Dataset, missed: tuple[Mismatch, ...]) -> list[Block]:
    blocks = []
    for series in data.series:
        held = ", ".join(f"{gene}={value}" for gene, value in series.perturbation.items())
        title = f"series {series.name}" if series.name.isdigit() else series.name
        marks = np.zeros(series.states.shape, dtype=bool)
        title += f" ({held})" if held else ""
        blocks.append(Block(title, series.times, data.states(series), marks, data.held(series)))
    places = {rest.name: (rest.series, rest.row) for rest in data.rests}
    places |= {rest.start: (rest.series, rest.start_row) for rest in data.rests if rest.start}
    for each in missed:
        if not isinstance(each, Cell):
            at = each.transition
            blocks[data.transitions.series[at]].missed[data.transitions.time[at] + 1, each.gene] = True
        elif each.state in places:
            blocks[places[each.state][0]].missed[places[each.state][1], each.gene] = True
    return blocks


def _state_blocks(problem: Problem, missed: tuple[Mismatch, ...]) -> list[Block]:
    blocks, free = [], np.zeros(len(problem.genes), dtype=bool)
    if states := problem.states:
        cells = set(missed)
        marks = np.array([[Cell(name, gene) in cells for gene in range(len(free))] for name in states.names])
        blocks.append(Block("states", states.names, states.values, marks, free))
    if (rows := problem.steady_states) is not None and not problem.data.series:
        blocks.append(Block("steady states", [""] * len(rows), rows, np.zeros(rows.shape, dtype=bool), free))
    return blocks


def _number(count: int) -> str:
    """Short enough for a tile. A count can have more digits than a float holds."""
    if count < 10**7:
        return f"{count:,}"
    mantissa, exponent = f"{Decimal(count):.2e}".split("e+")
    return f"{mantissa} × 10{exponent.translate(str.maketrans('0123456789', '⁰¹²³⁴⁵⁶⁷⁸⁹'))}"
