"""satgrn search-space"""

from decimal import Decimal
from typing import Annotated

import typer

from satgrn.errors import InputError
from satgrn.evaluation.search_space import Magnitude, search_space
from satgrn.inference.count import count
from satgrn.problem import Problem
from satgrn_cli.data_options import DataOptions
from satgrn_cli.run_options import RunOptions
from satgrn_cli.terminal import JsonFlag, note, print_json, print_table

LABELS = {
    "networks": "all networks",
    "wirings": "wirings with k regulators a gene",
    "wirings_and_tables": "wirings with their tables",
    "fitting": "networks that fit L transitions from different states",
    "new_row_chance": "chance that transition L meets a new table row",
    "filled_cells": "table cells filled, on average",
    "transitions_to_fill": "transitions to fill all rows but one",
    "only_fixed_points": "share of networks with only fixed points",
    "single_fixed_point": "share with one fixed point and no other attractor",
    "space_left": "space left, by the paper's estimate",
}


def command(
    given: DataOptions,
    n: Annotated[int | None, typer.Option("-n", metavar="N", help="Genes, if there is no DATA.")] = None,
    k: Annotated[int | None, typer.Option("-k", metavar="N", help="Regulators a gene. Default: 3.")] = None,
    transitions: Annotated[
        int | None, typer.Option("--transitions", "-L", metavar="N", help="Transitions, if there is no DATA.")
    ] = None,
    time_limit: Annotated[float, typer.Option(metavar="SECONDS", help="For the count.")] = 60,
    as_json: JsonFlag = False,
) -> None:
    """Work out Haider and Pal's formulas for the size of the search; with DATA, count the networks too."""
    data = given.load() if given.data else None
    if data and n is None and transitions is None:
        n, transitions = len(data.genes), len(data.transitions.before)
    elif data or n is None or transitions is None:
        raise InputError("Give either DATA, or both -n and -L, as in: satgrn search-space -n 6 -k 3 -L 5")
    k = min(3, n) if k is None else k
    figures = vars(search_space(n, k, transitions))
    rows = [(label, _text(figures[key])) for key, label in LABELS.items()]
    answer = {"n": n, "k": k, "transitions": transitions} | {
        key: _plain(each) for key, each in figures.items()
    }
    if data:
        with RunOptions(time_limit=time_limit).settings() as settings:
            found = count(Problem(data, k=k), **settings)
        note(*found.notes)
        exact = Decimal(found.count)
        answer |= {"count": str(exact), "kind": found.kind, "mismatches": found.mismatches}
        label = f"distinct networks with the fewest mismatches ({found.mismatches})"
        rows.append(
            (label, f"{format(exact, ',' if exact < 10**24 else '.7e').replace('+', '')} ({found.kind})")
        )
    if as_json:
        print_json(answer)
    else:
        print_table([f"n = {n:,}, k = {k}, L = {transitions:,}", ""], rows)


def _text(figure: Magnitude | float | None) -> str:
    return "-" if figure is None else f"{figure:,.7g}" if isinstance(figure, float) else str(figure)


def _plain(figure: Magnitude | float | None) -> str | float | None:
    """A number, or text for one that a double cannot hold."""
    if isinstance(figure, Magnitude):
        return float(figure) if abs(figure.log10) < 300 else str(figure)
    return figure
