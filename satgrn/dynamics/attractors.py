"""The attractors of a network under synchronous update."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple, Unpack

import numpy as np

from satgrn.dynamics.attractor_search import AttractorSearch
from satgrn.dynamics.basins import MAX_TABULATED, basins, coherency, states_of, successors
from satgrn.dynamics.bit_parallel import TOO_LONG
from satgrn.dynamics.orbits import orbit
from satgrn.errors import StoppedError, check_choice, check_range
from satgrn.model import Network, state_text
from satgrn.model.states import PerturbationLike, held_genes
from satgrn.model.tabular import Records, Tabular
from satgrn.runtime.run import Run, Settings
from satgrn.text import option

Method = Literal["auto", "table", "sat"]

DEFAULT_LIMIT = 100_000


class Attractor(NamedTuple):
    """`states` are in order of update, from the lowest. `basin` counts the states that lead here."""

    states: tuple[str, ...]
    basin: int | None = None


@dataclass(frozen=True)
class Attractors(Tabular):
    """`complete` means that it is proved that there is no other.

    The table also gives the basins, the number of `states` that they share, and the `coherency`.
    """

    genes: tuple[str, ...]
    attractors: tuple[Attractor, ...]
    complete: bool
    method: Literal["table", "sat"]
    states: int | None = None
    coherency: float | None = None
    notes: tuple[str, ...] = ()

    def _records(self) -> Records:
        return ("attractor", "basin", *self.genes), (
            (number, each.basin, *map(int, state))
            for number, each in enumerate(self.attractors, 1)
            for state in each.states
        )


def attractors(
    network: Network,
    perturbation: PerturbationLike = None,
    *,
    limit: int | None = DEFAULT_LIMIT,
    fixed_points: bool = False,
    method: Method = "auto",
    **settings: Unpack[Settings],
) -> Attractors:
    """At most `limit` attractors: from the table, largest basin first; from SAT, shortest first."""
    run = Run(**settings)
    check_range("limit", limit, 1)
    check_choice("method", method, Method)
    held = held_genes(perturbation, network.genes)
    if method == "table" or (method == "auto" and len(network.genes) - len(held) <= MAX_TABULATED):
        return _by_table(network, held, limit, fixed_points)
    return _by_sat(network.perturbed(perturbation), limit, fixed_points, run)


def _by_table(network: Network, held: Mapping[int, int], limit: int | None, fixed_points: bool) -> Attractors:
    table = successors(network, held)
    labels = basins(table)
    sizes = np.bincount(labels)
    lowest = np.flatnonzero(sizes)
    if fixed_points:
        lowest = lowest[table[lowest] == lowest]
    chosen = lowest[np.argsort(-sizes[lowest], kind="stable")][:limit].tolist()
    cycles = [orbit(table.item, first) for first in chosen]
    texts = map(state_text, states_of([state for each in cycles for state in each], len(network.genes), held))
    found = tuple(Attractor(tuple(next(texts) for _ in cycle), int(sizes[cycle[0]])) for cycle in cycles)
    complete = len(found) == len(lowest)
    note = (
        f"These {len(found):,} of {len(lowest):,} have the largest basins. Raise {option('limit')} for more."
    )
    notes = () if complete else (note,)
    return Attractors(network.genes, found, complete, "table", len(table), coherency(labels), notes)


def _by_sat(network: Network, limit: int | None, fixed_points: bool, run: Run) -> Attractors:
    found: list[Attractor] = []
    notes: tuple[str, ...] = ()
    try:
        for states in AttractorSearch(network, fixed_points, run):
            if len(found) == limit:
                hold = option("perturbation", flag="--perturb")
                notes = (
                    f"There are more than {limit:,}. Raise {option('limit')}, or hold inputs with {hold}.",
                )
                break
            found.append(Attractor(states))
            run.report("Attractors found", len(found))
    except StoppedError:
        if not found:
            run.check()
        cause = "The search was stopped" if run.expired() else TOO_LONG
        notes = (f"{cause}, so there may be more. {option('fixed_points', True)} is a quicker search.",)
    found.sort(key=lambda attractor: (len(attractor.states), attractor.states))
    return Attractors(network.genes, tuple(found), not notes, "sat", notes=notes)
