"""The options and wording that the commands on dynamics and decisions share."""

from pathlib import Path
from typing import Annotated

import typer

from satgrn.model import Dynamics

ModelFile = Annotated[Path, typer.Argument(metavar="MODEL", help="A network, such as a .bnet or .json file.")]
Perturb = Annotated[
    list[str] | None,
    typer.Option(
        "--perturb", metavar="GENE=0|1", help="Hold a gene: 0 knocks it out, 1 over-expresses it. Repeatable."
    ),
]
Keep = Annotated[
    str | None, typer.Option(metavar="LIST", help="These genes may not be held: A,B,C or a file of names.")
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


def chance_text(probability: float, exact: bool) -> str:
    """Only a certainty is shown as 0 or 1."""
    if exact and probability in (0, 1):
        return f"{probability:.0f}"
    return ">0.99" if probability > 0.99 else "<0.01" if probability < 0.01 else f"{probability:.2f}"
