"""Start states taken from the data."""

from typing import NamedTuple

import numpy as np

from satgrn.errors import InputError
from satgrn.io.gene_lists import Names, read_gene_list
from satgrn.io.names import GeneMatcher
from satgrn.model import MISSING, Dataset, Series, States, state_text
from satgrn.model.dataset import STEADY
from satgrn.model.filling import filled
from satgrn.model.multivalued import ladders
from satgrn.model.states import PerturbationLike, StateLike, held_genes, start_state
from satgrn.problem import Problem
from satgrn.text import option


class Start(NamedTuple):
    """`origin` is a named state, or SERIES@TIME for an observed one."""

    state: States
    origin: str | None = None
    notes: tuple[str, ...] = ()


def observed_starts(problem: Problem) -> list[Start]:
    """The different first states: those left of an arrow, and then those of the series.

    A perturbed series' first state counts only if all are perturbed. Failing all these, any state does.
    """
    data, starts = problem.data, dict[bytes, Start]()
    unperturbed = [series for series in data.series if not series.perturbation]
    found = [_named(problem, each.start) for each in problem.statements if each.start]
    found += [_observed(data, series, 0) for series in unperturbed or data.series]
    rows = () if problem.steady_states is None else np.maximum(problem.steady_states, 0)
    for start in found or [*(_named(problem, name) for name in problem.observed), *map(Start, rows)]:
        starts.setdefault(start.state.tobytes(), start)
    if not starts:
        raise InputError(
            f"No state was observed to start from. Give one with {option('start', flag='--from')}."
        )
    return list(starts.values())


def resolve_start(problem: Problem, given: StateLike | None) -> Start:
    """A state or its name, a series' name for its first state, or SERIES@TIME. None is the first observed.

    The name of a branch of cells is that of its fate.
    """
    data = problem.data
    if given is None:
        return observed_starts(problem)[0]
    if isinstance(given, str) and problem.states and (name := GeneMatcher(problem.states.names).find(given)):
        return _named(problem, name)
    if isinstance(given, str) and data.cells and f"{given}@{STEADY}" in problem.observed:
        given = f"{given}@{STEADY}"
    if isinstance(given, str) and (given.strip("01") or len(given) != len(data.genes)):
        for series in data.series:
            names = [f"{series.name}@{time}" for time in series.times]
            if given in (series.name, *names):
                return _observed(data, series, names.index(given) if given in names else 0)
        if "=" not in given and given.strip("01? "):
            known = [*problem.observed, *(f"{each.name}@{each.times[-1]}" for each in data.series)]
            example = f", such as {known[0]}" if known else ""
            raise InputError(f"The start {given!r} is neither a state nor a time point of the data{example}.")
    state = start_state(given, data.genes)
    if state.ndim > 1:
        raise InputError("A start is one state.")
    return Start(state)


def perturbed_genes(problem: Problem, given: PerturbationLike) -> dict[int, int]:
    return held_genes(problem.perturbation(given), problem.genes)


def kept_genes(problem: Problem, keep: Names | None) -> set[int]:
    """Return the genes that may not be held."""
    several = ladders(problem.genes)
    names = () if keep is None else read_gene_list(keep, [*problem.genes, *several], option("keep")).genes
    return {problem.data.positions[step] for name in names for step in several.get(name, [name])}


def held_inputs(problem: Problem, start: Start) -> dict[int, int]:
    """A gene that every statement and series holds has no known rule, so it stays as it starts."""
    statements = (*problem.statements, *problem.sample_statements)
    holdings = [*(dict(each.held) for each in statements), *(s.perturbation for s in problem.data.series)]
    always = (at for at, gene in enumerate(problem.genes) if all(gene in held for held in holdings))
    # A lone knock-out is no input, and its rule is simply unknown.
    inputs = (at for at in always if len({held[problem.genes[at]] for held in holdings}) == 2)
    return {gene: int(start.state[gene]) for gene in inputs} if statements else {}


def _named(problem: Problem, name: str) -> Start:
    known = problem.observed[name]
    note = f"{name} has empty cells. Where a network does not fill them itself, they are taken as off."
    return Start(np.maximum(known, 0), name, (note,) * (MISSING in known))


def _observed(data: Dataset, series: Series, time: int) -> Start:
    origin = f"{series.name}@{series.times[time]}"
    state = filled(data, series)[time]
    if set(np.flatnonzero(data.states(series)[time] == MISSING).tolist()) <= set(data.unread_states):
        return Start(state, origin)
    note = f"{origin} has empty cells. With each gene's nearest measured value, it is {state_text(state)}."
    return Start(state, origin, (note,))
