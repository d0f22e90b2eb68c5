"""satgrn attractors"""

from typing import Annotated

import typer

from satgrn.dynamics.attractors import DEFAULT_LIMIT, Attractors, Method, attractors
from satgrn.io import read_model
from satgrn.model.states import named_values
from satgrn.text import counted
from satgrn_cli.decision_options import ModelFile, Perturb
from satgrn_cli.run_options import RunOptions
from satgrn_cli.terminal import JsonFlag, note, print_json, print_table


def command(
    model: ModelFile,
    perturb: Perturb = None,
    fixed_points: Annotated[bool, typer.Option("--fixed-points", help="Leave out the cycles.")] = False,
    limit: Annotated[int, typer.Option(metavar="N", help="List at most this many.")] = DEFAULT_LIMIT,
    method: Annotated[
        Method, typer.Option(help="table gives basins and coherency; auto takes it up to 22 genes.")
    ] = "auto",
    time_limit: Annotated[
        float, typer.Option(metavar="SECONDS", help="Stop the SAT search with those found so far.")
    ] = 60,
    as_json: JsonFlag = False,
) -> None:
    """List a model's fixed points and cycles under synchronous update."""
    network, held = read_model(model), named_values(perturb or (), "--perturb")
    with RunOptions(time_limit=time_limit).settings() as settings:
        found = attractors(network, held, limit=limit, fixed_points=fixed_points, method=method, **settings)
    note(*found.notes)
    if as_json:
        listed = [each._asdict() for each in found.attractors]
        print_json(vars(found) | {"attractors": listed, "fixed_points_only": fixed_points})
    else:
        _print(found, "fixed point" if fixed_points else "attractor")


def _print(found: Attractors, kind: str) -> None:
    count = len(found.attractors)
    summary = counted(count, kind)
    summary = f"{summary}, and no other" if found.complete else f"At least {summary}"
    print(summary + ("." if found.coherency is None else f". Coherency {found.coherency:.3f}."))
    if not count:
        return
    print(f"Genes: {', '.join(found.genes)}\n")
    rows = []
    for number, (states, basin) in enumerate(found.attractors, 1):
        share = [f"{basin:,} ({basin / found.states:.1%})"] if basin and found.states else []
        rows.append(
            [number, "fixed point" if len(states) == 1 else f"cycle of {len(states)}", *share, states[0]]
        )
        rows += [[*[""] * (2 + len(share)), state] for state in states[1:]]
    print_table(["#", "kind", *["basin"] * bool(found.states), "states"], rows)
