"""What the report says about named states: the fates reached from each, and the cells overruled."""

from contextlib import suppress
from typing import NamedTuple

import numpy as np

from satgrn.decisions.arrivals import arrivals
from satgrn.dynamics.attractors import Attractor, attractors
from satgrn.errors import MissingLibraryError, StoppedError
from satgrn.model import MISSING, Cell, Network
from satgrn.model.states import held_genes, holding, known_cells, pattern, values_text
from satgrn.problem import Problem
from satgrn.result import Result
from satgrn.runtime.run import Run

SECONDS, MOST_STARTS, MOST_FATES, WALKS = 8, 30, 200, 500


class Branch(NamedTuple):
    """The chance of each named fate from one start. `others` counts the attractors that have no name."""

    start: str
    held: str
    fates: dict[str, float]
    others: int
    complete: bool


def branches(network: Network, result: Result, problem: Problem) -> list[Branch]:
    """For each start of an arrow, as far as a few seconds allow."""
    statements = (*problem.statements, *(() if result.update == "cells" else problem.sample_statements))
    found, run = _from_root(network, problem), Run(time_limit=SECONDS)
    starts = list(dict.fromkeys((each.start, each.held) for each in statements if each.start))[:MOST_STARTS]
    for at, (name, held) in enumerate(starts if result.states else ()):
        assert result.states
        seconds, holds = max(run.remaining / (len(starts) - at), 0.01), dict(held)
        names = [
            n for each in statements if each.held in (held, ()) and each.kind != "->" for n in each.targets
        ]
        with suppress(StoppedError, MissingLibraryError):
            reached = attractors(
                network,
                holds,
                dynamics=problem.dynamics or "permissive",
                start=result.states[name],
                limit=MOST_FATES,
                time_limit=seconds,
            )
            fates: dict[str, float] = {}
            labels = [_label(each, names, holds, result, problem) for each in reached.attractors]
            for each, label in zip(reached.attractors, labels, strict=True):
                fates[label] = fates.get(label, 0) + (each.chance or 0)
            found.append(
                Branch(name, values_text(holds, problem.genes), fates, labels.count(""), reached.complete)
            )
    return found


def _from_root(network: Network, problem: Problem) -> list[Branch]:
    if not (ends := problem.data.fates):
        return []
    rates, root = np.ones((1, len(network.genes))), problem.data.series[0].states[:1]
    shares = arrivals([network], rates, None, WALKS, root, ends, Run(time_limit=None))[0, :, 0].tolist()
    rest = {"elsewhere": 1 - sum(shares)} if sum(shares) < 0.999 else {}
    return [Branch("the first cells", "none", dict(zip(ends, shares, strict=True)) | rest, 0, True)]


def _label(
    attractor: Attractor, names: list[str], held: dict[str, int], result: Result, problem: Problem
) -> str:
    """The first of the named states that it lies inside, or nothing."""
    outline, holds = pattern(attractor.outline, problem.genes, ""), held_genes(held, problem.genes)
    for name in names:
        known = problem.observed[name]
        values = result.states[name] if result.states and name in result.states.names else known
        own = holding(known_cells(known, values), holds)
        moves = all(outline[gene] == MISSING or gene in holds for gene in problem.moving(name))
        if moves and (own == outline)[own != MISSING].all():
            return name
    return ""


def overruled(result: Result, problem: Problem) -> list[tuple[str, str, int]]:
    """The state, the gene and the observed value."""
    cells = (each for each in result.missed if isinstance(each, Cell))
    return [(state, problem.genes[gene], int(problem.observed[state][gene])) for state, gene in cells]
