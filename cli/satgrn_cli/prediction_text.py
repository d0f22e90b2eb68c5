"""How `predict` shows its answers."""

import math
from collections.abc import Mapping

import numpy as np

from satgrn.decisions.basis import basis_text
from satgrn.decisions.fates import Fate
from satgrn.decisions.predict import Prediction
from satgrn.decisions.predictions import TARGET, Predictions, shift_text
from satgrn.decisions.reach import Routes
from satgrn.decisions.targets import start_text
from satgrn.model import MISSING
from satgrn.model.states import values_text
from satgrn.text import counted
from satgrn_cli.decision_options import chance_text
from satgrn_cli.terminal import print_table

HAD = 0.25
"""A fate can be kept or removed if so large a share of the networks reach it when unperturbed."""
SHIFT = "the level at rest less that of the controls, with the range of 9 in 10 new experiments."
UNREAD = "no readings"
MOST_UNRANKED = 100
"""More rows than this are not read one by one."""


def show_predictions(answer: Predictions, always: Mapping[str, int], ranked: bool) -> None:
    several = len(set(answer.starts)) > 1
    origin = "" if several else f", from {start_text(answer.genes, answer.starts[0])}"
    under = f", with {values_text(always, answer.genes)} throughout" if always else ""
    print(f"Forecasts of {counted(len(answer), 'experiment')}{origin}{under}.")
    print(basis_text(answer.basis), end="\n\n")
    columns = [("experiment", answer.names)]
    if several:
        columns.append(("from", answer.starts))
    for fate, chances in zip(answer.fates, answer.chances.T.tolist(), strict=True):
        columns.append((fate, tuple(chance_text(each, answer.basis.exact) for each in chances)))
    if answer.score is not None:
        columns.append(("score", tuple(map(_figure, answer.score.tolist()))))
    if answer.synergy is not None and answer.pairs:
        columns.append(("synergy", tuple(map(_figure, answer.synergy.tolist()))))
    last = "likely changes" if answer.shift is None else "largest shifts"
    columns.append((last, tuple(map(answer.changes, range(len(answer))))))
    order = answer.ranking if ranked else np.arange(len(answer))
    print_table([name for name, _ in columns], ([cells[at] for _, cells in columns] for at in order.tolist()))
    print()
    if answer.fates:
        print(f"{', '.join(answer.fates)}: the chance of ending there.")
    if answer.score is not None:
        weighed = "genes that end on" if answer.shift is None else "shifts"
        print(f"score: the readout's weighted sum of the {weighed}.")
    if answer.synergy is not None and answer.pairs:
        print("synergy: how far a pair's score lies beyond those of both its singles.")
    if answer.shift is None:
        print("likely changes: the genes that probably end otherwise than unperturbed. --json has all genes.")
    else:
        print(f"largest shifts: {SHIFT} --json has all genes.")
    if ranked and len(answer) > MOST_UNRANKED and answer.score is None and TARGET not in answer.fates:
        print("To rank these, give --target STATE or --readout FILE. --report FILE draws them as a map.")


def _figure(value: float) -> str:
    return "" if math.isnan(value) else f"{value:z.3f}"


def show_prediction(answer: Prediction, start_name: str | None) -> None:
    held = answer.perturbation
    start = start_name or start_text(answer.genes, answer.start)
    under = f" with {values_text(held, answer.genes)}" if held else ""
    if answer.fates:
        _show_fates(answer, f"from {start}{under}")
    print(f"The probability that each gene is on, from {start}{under}.")
    print(basis_text(answer.basis), end="\n\n")
    steps = [f"step {step}" for step in range(1, len(answer.on))]
    columns = [*steps, "attractor", "oscillates", *["changed"] * bool(held)]
    shifts = _shifts(answer) if held else []
    rows = []
    for gene, name in enumerate(answer.genes):
        if shifts and shifts[gene] == UNREAD and name not in held:
            continue
        cells = ["held", *[""] * len(columns)] if name in held else _cells(answer, gene)
        rows.append([name, answer.start[gene], *cells[: len(columns)], *shifts[gene : gene + 1]])
    print_table(["gene", "start", *columns, *(["shift"] if shifts else [])], rows)
    print()
    if any(cell.endswith("]") for row in rows for cell in row[2:]):
        unless = " The probability also allows for wrong readings." * (answer.basis.over == "plausible")
        print(f"[on], [off]: proved for every {answer.basis.proofs_over} network.{unless}")
    print("attractor: the gene is on throughout the attractor reached.")
    if shifts:
        print("changed: the gene switches between on and off. One that does not may still shift a little.")
    elif held:
        print("changed: the gene ends otherwise than without the perturbation.")
    if shifts:
        print(f"shift: {SHIFT}")
    if hidden := len(answer.genes) - len(rows):
        print(f"--json also has the {counted(hidden, 'gene')} with no readings.")


def _shifts(answer: Prediction) -> list[str]:
    if answer.shift is None or answer.shift_interval is None:
        return []
    figures = np.column_stack([answer.shift, answer.shift_interval]).tolist()
    return [UNREAD if math.isnan(own[0]) else shift_text(*own) for own in figures]


def _show_fates(answer: Prediction, experiment: str) -> None:
    print(f"The fates {experiment}.", end="\n\n")
    held = bool(answer.perturbation)
    rows = (
        [
            each.state,
            _verdict(each, held, answer.basis.proofs_over),
            *(chance_text(p, False) for p in (each.chance, each.reachable, *[each.before] * held)),
        ]
        for each in answer.fates
    )
    print_table(["fate", "", "chance", "reachable", *["before"] * held], rows)
    print("\nchance: a random walk ends there. reachable: the share of the networks in which one can.")
    print(*["A fate need not match in a held gene.\n"] * held)


def _verdict(fate: Fate, perturbed: bool, over: str) -> str:
    """Only a proof earns `every`. What is kept or removed is so among the networks that had it."""
    had = perturbed and fate.before > HAD
    kept, lost = ("kept", "removed") if had else ("reachable", "out of reach")
    if fate.proved:
        return f"{kept if fate.proved == 'reachable' else lost} in every {over} network"
    share = max(0, 1 - fate.removed / fate.before) if had else fate.reachable
    many = "nearly all" if abs(share - 0.5) > 0.45 else "most" if abs(share - 0.5) > 0.1 else "about half"
    word = kept if share > 0.5 or many == "about half" else lost
    return f"{word} in {many}{' that reach it' * (had and fate.before < 0.9)}"


def _cells(answer: Prediction, gene: int) -> list[str]:
    exact, cells = answer.basis.exact, []
    chances = [*answer.on[1:, gene], answer.ends_on[gene]]
    for chance, proved in zip(chances, [*answer.proved[1:, gene], answer.proved_end[gene]], strict=True):
        certain = exact or (proved != MISSING and answer.basis.over != "plausible")
        cells.append(chance_text(chance, certain) + {0: " [off]", 1: " [on]", MISSING: ""}[proved])
    return cells + [chance_text(each[gene], exact) for each in (answer.oscillates, answer.changed)]


def show_routes(answer: Routes, always: Mapping[str, int]) -> None:
    exact = answer.basis.exact
    start = start_text(answer.genes, answer.start)
    under = f", with {values_text(always, answer.genes)} throughout" if always else ""
    print(f"The probability of ending in {answer.target_text}, from {start}{under}.")
    print(basis_text(answer.basis), end="\n\n")
    rows = [
        [
            values_text(held, answer.genes),
            chance_text(probability, exact or proved),
            f"in every {answer.basis.proofs_over} network" * proved,
        ]
        for held, probability, proved in answer.routes
    ]
    print_table(
        ["perturbation", "probability", ""], [*rows, ["none", chance_text(answer.baseline, exact), ""]]
    )
    if not rows:
        print("\nNo single or double perturbation makes it more likely.")
