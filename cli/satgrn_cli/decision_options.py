"""The options and wording that the commands on dynamics and decisions share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from satgrn.model import Dynamics
from satgrn.text import counted
from satgrn.verdict import stopped_text

if TYPE_CHECKING:
    from satgrn.decisions.pool import Basis

ModelFile = Annotated[Path, typer.Argument(metavar="MODEL", help="A network, such as a .bnet or .json file.")]
Perturb = Annotated[
    list[str] | None,
    typer.Option(
        "--perturb", metavar="GENE=0|1", help="Hold a gene: 0 knocks it out, 1 over-expresses it. Repeatable."
    ),
]
Moving = Annotated[
    Dynamics,
    typer.Option("--dynamics", help="All genes update together, one at a time, or most permissively."),
]
STATE_HELP = "A digit for each gene (0110), or the genes that are on (B=1,C=1)"
START_HELP = f"{STATE_HELP}, a named state, or an observed one (SERIES or SERIES@TIME)."
Draws = Annotated[
    int | None, typer.Option(metavar="N", help="Networks to draw. Default: 2,000; fewer on hard problems.")
]


def basis_text(basis: "Basis") -> str:
    """Say which networks an answer rests on, and under which dynamics."""
    dynamics = f"under {basis.dynamics} dynamics"
    if basis.exact:
        text = f"Exact, over all consistent networks ({basis.networks:,}), {dynamics}."
    else:
        text = f"Estimated from {counted(basis.networks, 'draw')} of the {basis.over} networks"
        if basis.stated:
            text += f". Each walks at random {dynamics}."
        elif basis.dynamics == "sync":
            text += f", {dynamics}."
        else:
            text += f", {dynamics}. Genes switch at their fitted rates, and a step is a typical interval."
    if basis.cut_short:
        text += f"\n{stopped_text(basis.networks, basis.convergence)}"
    return text


def chance_text(probability: float, exact: bool) -> str:
    """Only a certainty is shown as 0 or 1."""
    if exact and probability in (0, 1):
        return f"{probability:.0f}"
    return ">0.99" if probability > 0.99 else "<0.01" if probability < 0.01 else f"{probability:.2f}"
