"""The report pages. Each is one string of HTML, with no script and nothing to fetch."""

from collections import Counter, defaultdict
from decimal import Decimal
from importlib.metadata import version

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined

from satgrn.dynamics.attractors import Attractors, attractors
from satgrn.errors import StoppedError
from satgrn.model import Count, Dataset, Edge, Network, Observation, Problem, Result, state_text
from satgrn.report.curves import curves
from satgrn.report.drawing import network_svg
from satgrn.report.grid import Block, heat_maps
from satgrn.report.state_graph import state_graphs

ATTRACTORS_SHOWN = 12
ATTRACTOR_SECONDS = 5
STATES_SHOWN = 24
RIVALS_SHOWN = 3
LEAST_RIVAL = 0.1


def solve_report(result: Result, problem: Problem, count: Count | None = None, command: str = "") -> str:
    """The page for a result of `solve`. `count` says how many networks fit, if that is known."""
    network = result.network
    details = {} if network is None else _network_details(network, result, problem)
    fitting = count and {"text": _number(count.count), "kind": count.kind, "mismatches": count.mismatches}
    return _page("solve.html", problem, result.missed, command, result=result, count=fitting, **details)


def _page(name: str, problem: Problem, missed: tuple[Observation, ...], command: str, **more: object) -> str:
    data = problem.data
    templates = Environment(
        loader=PackageLoader("satgrn.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return templates.get_template(name).render(
        problem=problem,
        data=data,
        observations=int((~data.transitions.held).sum()),
        missed=missed,
        heat_maps=heat_maps(data.genes, _series_blocks(data, missed), "The data"),
        curves=curves(data),
        command=command,
        version=version("satgrn"),
        **more,
    )


def _network_details(network: Network, result: Result, problem: Problem) -> dict[str, object]:
    data = problem.data
    known = {edge[:2]: edge for edge in result.edges}
    own: dict[str, list[Edge]] = defaultdict(list)
    for edge in network.edges:
        own[edge.target].append(edge._replace(support=known.pop(edge[:2], edge).support))
    rivals: dict[str, list[Edge]] = defaultdict(list)
    for edge in sorted(known.values(), key=lambda edge: -(edge.support or 0)):
        if (edge.support or 0) >= LEAST_RIVAL and len(rivals[edge.target]) < RIVALS_SHOWN:
            rivals[edge.target].append(edge)
    try:
        found = attractors(network, limit=ATTRACTORS_SHOWN, time_limit=ATTRACTOR_SECONDS)
    except StoppedError:
        found = Attractors(network.genes, (), False, "sat")
    states = (state_text(state) for each in data.series if not each.perturbation for state in each.states)
    blocks = _attractor_blocks(found)
    return {
        "drawing": network_svg(network, result.edges, problem.prior),
        "own": own,
        "rivals": rivals,
        "misses": Counter(observation.gene for observation in result.missed),
        "attractors": found,
        "attractor_maps": heat_maps(network.genes, blocks, "The attractors") if blocks else [],
        "state_graphs": state_graphs(network, {state for state in states if "?" not in state}),
    }


def _series_blocks(data: Dataset, missed: tuple[Observation, ...]) -> list[Block]:
    blocks = []
    for series in data.series:
        held = ", ".join(f"{gene}={value}" for gene, value in series.perturbation.items())
        title = f"series {series.name}" if series.name.isdigit() else series.name
        marks = np.zeros(series.states.shape, dtype=bool)
        title += f" ({held})" if held else ""
        blocks.append(Block(title, series.times, data.states(series), marks, data.held(series)))
    for transition, gene in missed:
        blocks[data.transitions.series[transition]].missed[data.transitions.time[transition] + 1, gene] = True
    return blocks


def _attractor_blocks(found: Attractors) -> list[Block]:
    blocks = []
    for number, attractor in enumerate(found.attractors, 1):
        states = np.array([list(map(int, state)) for state in attractor.states[:STATES_SHOWN]], dtype=np.int8)
        title = (
            f"{number} (first {len(states)} states)" if len(states) < len(attractor.states) else str(number)
        )
        plain = np.zeros(states.shape, dtype=bool)
        blocks.append(Block(title, [""] * len(states), states, plain, plain[0]))
    return blocks


def _number(count: int) -> str:
    """A count can have more digits than a float holds or than `str` allows."""
    if count < 10**9:
        return f"{count:,}"
    mantissa, exponent = f"{Decimal(count):.2e}".split("e+")
    return f"{mantissa} × 10{exponent.translate(str.maketrans('0123456789', '⁰¹²³⁴⁵⁶⁷⁸⁹'))}"
