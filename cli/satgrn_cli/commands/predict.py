"""satgrn predict"""

from collections.abc import Mapping
from typing import Annotated

import typer

from satgrn.decisions.fates import Fate
from satgrn.decisions.predict import Prediction, predict
from satgrn.decisions.reach import Routes, reach
from satgrn.decisions.starts import resolve_start
from satgrn.model import MISSING, state_text
from satgrn.model.states import perturbation_of, values_text
from satgrn_cli.data_options import DataOptions
from satgrn_cli.decision_options import START_HELP, Draws, Perturb, basis_text, chance_text
from satgrn_cli.problem_options import ProblemOptions
from satgrn_cli.run_options import RunOptions
from satgrn_cli.terminal import JsonFlag, note, print_json, print_table

HAD = 0.25


def command(
    data: DataOptions,
    constraints: ProblemOptions,
    search: RunOptions,
    start: Annotated[
        str | None, typer.Option("--from", metavar="STATE", help=f"{START_HELP} Default: the first observed.")
    ] = None,
    perturb: Perturb = None,
    horizon: Annotated[int, typer.Option(metavar="N", help="Updates to show before the attractor.")] = 5,
    target: Annotated[
        str | None,
        typer.Option(
            metavar="STATE",
            help="Rank the single and double perturbations that lead to this state instead. "
            "It may be a named state; 01?0 or B=1,D=0 leaves genes open.",
        ),
    ] = None,
    top: Annotated[int, typer.Option(metavar="N", help="Perturbations to list for --target.")] = 10,
    draws: Draws = None,
    as_json: JsonFlag = False,
) -> None:
    """Predict what a perturbation does, and how sure that is, over all networks that explain the data.

    Networks are weighed by their fit and the prior. With --noise 0, each consistent network counts once.
    """
    problem = constraints.problem(data)
    held = perturbation_of(perturb, "--perturb", problem.data.conditions)
    with search.settings() as settings:
        answer = (
            predict(problem, start, held, horizon=horizon, draws=draws, **settings)
            if target is None
            else reach(problem, target, start, held, count=top, draws=draws, **settings)
        )
    note(*answer.notes)
    if as_json:
        print_json(vars(answer) | {"basis": answer.basis.json()} | _plain(answer))
    elif isinstance(answer, Routes):
        _show_routes(answer, held)
    else:
        _show_prediction(answer, resolve_start(problem, start).origin)


def _plain(answer: Prediction | Routes) -> dict[str, object]:
    if isinstance(answer, Routes):
        return {"routes": [route._asdict() for route in answer.routes]}
    arrays = {key: value.tolist() for key, value in vars(answer).items() if hasattr(value, "tolist")}
    return arrays | {
        "proved": list(map(state_text, answer.proved)),
        "proved_end": state_text(answer.proved_end),
        "fates": [fate._asdict() for fate in answer.fates],
    }


def _show_prediction(answer: Prediction, origin: str | None) -> None:
    held = answer.perturbation
    under = f" with {values_text(held)}" if held else ""
    if answer.fates:
        _show_fates(answer, f"from {origin or answer.start}{under}")
    print(f"The probability that each gene is on, from {answer.start}{under}.")
    print(basis_text(answer.basis), end="\n\n")
    steps = [f"step {step}" for step in range(1, len(answer.on))]
    columns = [*steps, "attractor", "oscillates", *["changed"] * bool(held)]
    rows = []
    for gene, name in enumerate(answer.genes):
        cells = ["held", *[""] * len(columns)] if name in held else _cells(answer, gene)
        rows.append([name, answer.start[gene], *cells[: len(columns)]])
    print_table(["gene", "start", *columns], rows)
    print()
    if any(cell.endswith("]") for row in rows for cell in row[2:]):
        unless = (
            "" if answer.basis.over == "consistent" else " The probability also allows for wrong readings."
        )
        print(f"[on], [off]: proved for every consistent network.{unless}")
    print("attractor: the gene is on throughout the attractor reached.")
    if held:
        print("changed: the gene ends otherwise than without the perturbation.")


def _show_fates(answer: Prediction, experiment: str) -> None:
    print(f"The fates {experiment}.", end="\n\n")
    held = bool(answer.perturbation)
    rows = (
        [
            each.state,
            _verdict(each, held),
            *(chance_text(p, False) for p in (each.chance, each.reachable, *[each.before] * held)),
        ]
        for each in answer.fates
    )
    print_table(["fate", "", "chance", "reachable", *["before"] * held], rows)
    print("\nchance: a random walk ends there. reachable: the share of the networks in which one can.")
    print(*["A fate need not match in a held gene.\n"] * held)


def _verdict(fate: Fate, perturbed: bool) -> str:
    """Only a proof earns `every`. What is kept or removed is so among the networks that had it."""
    had = perturbed and fate.before > HAD
    kept, lost = ("kept", "removed") if had else ("reachable", "out of reach")
    if fate.proved:
        return f"{kept if fate.proved == 'reachable' else lost} in every consistent network"
    share = max(0, 1 - fate.removed / fate.before) if had else fate.reachable
    many = "nearly all" if abs(share - 0.5) > 0.45 else "most" if abs(share - 0.5) > 0.1 else "about half"
    return f"{kept if share > 0.5 else lost} in {many}{' that reach it' * (had and fate.before < 0.9)}"


def _cells(answer: Prediction, gene: int) -> list[str]:
    exact, cells = answer.basis.exact, []
    chances = [*answer.on[1:, gene], answer.ends_on[gene]]
    for chance, proved in zip(chances, [*answer.proved[1:, gene], answer.proved_end[gene]], strict=True):
        certain = exact or (proved != MISSING and answer.basis.over == "consistent")
        cells.append(chance_text(chance, certain) + {0: " [off]", 1: " [on]", MISSING: ""}[proved])
    return cells + [chance_text(each[gene], exact) for each in (answer.oscillates, answer.changed)]


def _show_routes(answer: Routes, always: Mapping[str, int]) -> None:
    exact = answer.basis.exact
    named = {
        gene: int(digit) for gene, digit in zip(answer.genes, answer.target, strict=True) if digit != "?"
    }
    target = values_text(named) if "?" in answer.target else answer.target
    under = f", with {values_text(always)} throughout" if always else ""
    print(f"The probability of ending in {target}, from {answer.start}{under}.")
    print(basis_text(answer.basis), end="\n\n")
    rows = [
        [values_text(held), chance_text(probability, exact), "in every consistent network" * proved]
        for held, probability, proved in answer.routes
    ]
    print_table(
        ["perturbation", "probability", ""], [*rows, ["none", chance_text(answer.baseline, exact), ""]]
    )
    if not rows:
        print("\nNo single or double perturbation makes it more likely.")
