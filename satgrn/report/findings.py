"""What the report says about one network: its edges, its attractors and its state space."""

from collections import Counter, defaultdict

import numpy as np

from satgrn.dynamics.attractors import Attractors, attractors
from satgrn.errors import MissingLibraryError, StoppedError
from satgrn.model import Edge, Network, state_text
from satgrn.model.states import pattern
from satgrn.problem import Problem
from satgrn.report.changes import revision_details
from satgrn.report.drawing import network_svg
from satgrn.report.fates import branches, overruled
from satgrn.report.grid import Block, heat_maps
from satgrn.report.state_graph import state_graphs
from satgrn.result import Result, Revision
from satgrn.verdict import (
    calibration_text,
    signal_text,
    statements_text,
    support_text,
    sure_texts,
    unexplained_text,
)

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
    dynamics = problem.stated_dynamics or ("async" if result.update == "cells" else "sync")
    try:
        found = attractors(network, dynamics=dynamics, limit=ATTRACTORS_SHOWN, time_limit=ATTRACTOR_SECONDS)
    except MissingLibraryError as error:
        found = Attractors(network.genes, (), False, "sat", notes=(str(error),), dynamics=dynamics)
    except StoppedError:
        found = Attractors(network.genes, (), False, "sat", dynamics=dynamics)
    states = (state_text(state) for each in data.series if not each.perturbation for state in each.states)
    blocks, before = _attractor_blocks(found), None
    if isinstance(result, Revision) and result.model:
        before = [edge for edge in result.model.network().edges if edge.target not in result.added]
    return {
        "drawing": network_svg(network, result.edges, problem.prior, before),
        "revision": revision_details(result, problem) if isinstance(result, Revision) else None,
        "signal": signal_text(result, problem.noise == 0) if result.support_kind != "none" else "",
        "calibration": calibration_text(result),
        "sure": sure_texts(result),
        "unexplained": unexplained_text(result),
        "support_text": support_text,
        "own": own,
        "rivals": rivals,
        "misses": Counter(observation.gene for observation in result.missed),
        "attractors": found,
        "attractor_maps": heat_maps(network.genes, blocks, "The attractors") if blocks else [],
        "state_graphs": state_graphs(network, {s for s in states if "?" not in s})
        if dynamics == "sync"
        else [],
        "statements": statements_text(result, problem),
        "branches": branches(network, result, problem),
        "overruled": overruled(result, problem),
    }


def _attractor_blocks(found: Attractors) -> list[Block]:
    blocks = []
    for number, attractor in enumerate(found.attractors, 1):
        cycle = found.dynamics == "sync"
        texts = attractor.states[:STATES_SHOWN] if cycle else [attractor.outline]
        states = np.array([pattern(text, found.genes, "") for text in texts])
        title = (
            f"{number} (first {len(states)} states)"
            if cycle and len(states) < len(attractor.states)
            else str(number)
        )
        plain = np.zeros(states.shape, dtype=bool)
        blocks.append(Block(title, [""] * len(states), states, plain, plain[0]))
    return blocks
