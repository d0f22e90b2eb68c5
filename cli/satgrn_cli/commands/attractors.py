"""satgrn attractors"""

from collections.abc import Mapping
from typing import Annotated

import typer

from satgrn.dynamics.attractors import DEFAULT_LIMIT, Attractors, Method, attractors
from satgrn.io import read_model
from satgrn.model.multivalued import ladders, state_shown
from satgrn.text import MOST_DIGITS, counted, some
from satgrn_cli.decision_options import STATE_HELP, ModelFile, Moving, Perturb, chance_text
from satgrn_cli.run_options import RunOptions
from satgrn_cli.terminal import JsonFlag, note, print_json, print_table

MOST_SHOWN = 8
"""States of an attractor that is no cycle. A larger one is shown with `?` for the genes that move."""
MOST_SPELT = 30
"""Attractors that are also described by name, and genes in one such line."""


def command(
    model: ModelFile,
    perturb: Perturb = None,
    dynamics: Moving = "sync",
    start: Annotated[
        str | None,
        typer.Option(
            "--from", metavar="STATE", help=f"Only those reached from here, with their chances. {STATE_HELP}."
        ),
    ] = None,
    fixed_points: Annotated[bool, typer.Option("--fixed-points", help="Leave out the cycles.")] = False,
    limit: Annotated[int, typer.Option(metavar="N", help="List at most this many.")] = DEFAULT_LIMIT,
    method: Annotated[
        Method, typer.Option(help="table gives basins and coherency; auto takes it up to 22 genes.")
    ] = "auto",
    time_limit: Annotated[
        float, typer.Option(metavar="SECONDS", help="Stop the search with those found so far.")
    ] = 60,
    seed: Annotated[int, typer.Option(metavar="N", min=0, help="Fixes the random walks.")] = 0,
    as_json: JsonFlag = False,
) -> None:
    """List a model's attractors, or those that a start can reach, with the chance of each."""
    network = read_model(model)
    held = {network.genes[gene]: value for gene, value in network.held(perturb, "--perturb").items()}
    with RunOptions(time_limit=time_limit, seed=seed).settings() as settings:
        found = attractors(
            network,
            held,
            limit=limit,
            fixed_points=fixed_points,
            method=method,
            dynamics=dynamics,
            start=start,
            **settings,
        )
    note(*found.notes)
    if as_json:
        listed = [each.json() for each in found.attractors]
        print_json(vars(found) | {"attractors": listed, "fixed_points_only": fixed_points})
    else:
        _print(found, "fixed point" if fixed_points else "attractor")


def _print(found: Attractors, kind: str) -> None:
    count = len(found.attractors)
    summary = counted(count, kind)
    summary = f"{summary}, and no other" if found.complete else f"At least {summary}"
    summary = (
        f"From {state_shown(found.start, found.genes)}: {summary[0].lower()}{summary[1:]}"
        if found.start
        else summary
    )
    print(summary + ("." if found.coherency is None else f". Coherency {found.coherency:.3f}."))
    if not count:
        return
    if ladders(found.genes):
        print("A gene that is not named is at 0, and one with a * keeps moving.\n")
    else:
        print(f"Genes: {', '.join(found.genes)}\n")
    rows = []
    for number, each in enumerate(found.attractors, 1):
        share = [f"{each.basin:,} ({each.basin / found.states:.1%})"] if each.basin and found.states else []
        share += ["?" if each.chance is None else chance_text(each.chance, count == 1)] * bool(found.start)
        states = (
            each.states if found.dynamics == "sync" or 0 < len(each.states) <= MOST_SHOWN else [each.outline]
        )
        states = [state_shown(state, found.genes) for state in states]
        rows.append([number, each.kind(found.dynamics), *share, states[0]])
        rows += [[*[""] * (2 + len(share)), state] for state in states[1:]]
    print_table(
        ["#", "kind", *["basin"] * bool(found.states), *["chance"] * bool(found.start), "states"], rows
    )
    if len(found.genes) > MOST_DIGITS and count <= MOST_SPELT and not ladders(found.genes):
        _print_by_name(found)


def _print_by_name(found: Attractors) -> None:
    """Long strings of digits cannot be read, so say in which genes the attractors differ."""
    outlines = [each.outline for each in found.attractors]
    values = dict(zip(found.genes, zip(*outlines, strict=True), strict=True))
    shared = {gene: own[0] for gene, own in values.items() if len(set(own)) == 1}
    common = set(shared.values()) - {"0"}
    print()
    if common or len(outlines) == 1:
        print(f"{'All have' if len(outlines) > 1 else 'It has'} {_active_text(shared) or 'no gene on'}.")
    for at in range(len(outlines) if len(shared) < len(values) else 0):
        own = {gene: digits[at] for gene, digits in values.items() if gene not in shared}
        print(f"Number {at + 1} has {_active_text(own) or 'no gene on'}{' besides' * bool(common)}.")


def _active_text(digits: Mapping[str, str]) -> str:
    parts = []
    for digit, word in (("1", "on"), ("?", "moving")):
        if genes := [gene for gene, own in digits.items() if own == digit]:
            parts.append(f"{some(genes, MOST_SPELT)} {word}")
    return ", and ".join(parts)
