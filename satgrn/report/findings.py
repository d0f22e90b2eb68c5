"""What the report says about one network: its edges, its attractors and its state space."""

from collections import Counter, defaultdict

import numpy as np

from satgrn.dynamics.attractors import Attractors, attractors
from satgrn.errors import StoppedError
from satgrn.model import Edge, Network, state_text
from satgrn.problem import Problem
from satgrn.report.drawing import network_svg
from satgrn.report.grid import Block, heat_maps
from satgrn.report.state_graph import state_graphs
from satgrn.result import Result
from satgrn.verdict import edge_text, signal_text, support_text, unexplained_text

ATTRACTORS_SHOWN = 12
ATTRACTOR_SECONDS = 5
STATES_SHOWN = 24
RIVALS_SHOWN = 3
LEAST_RIVAL = 0.1


def findings(network: Network, result: Result, problem: Problem) -> dict[str, object]:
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
        "signal": signal_text(result, problem.noise == 0) if result.support_kind != "none" else "",
        "sure": [edge_text(edge) for edge in result.sure_edges],
        "unexplained": unexplained_text(result),
        "support_text": support_text,
        "own": own,
        "rivals": rivals,
        "misses": Counter(observation.gene for observation in result.missed),
        "attractors": found,
        "attractor_maps": heat_maps(network.genes, blocks, "The attractors") if blocks else [],
        "state_graphs": state_graphs(network, {state for state in states if "?" not in state}),
    }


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
