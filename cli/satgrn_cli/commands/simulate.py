"""satgrn simulate"""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from satgrn.dynamics.attractors import Attractor, attractors
from satgrn.dynamics.simulate import simulate
from satgrn.errors import LimitError, MissingLibraryError, StoppedError
from satgrn.io import read_model, write_series
from satgrn.io.limits import MAX_CELLS
from satgrn.io.tidy import series_text
from satgrn.model import Dataset, Dynamics, Network, Series, States, state_text
from satgrn.model.multivalued import state_shown
from satgrn.text import some
from satgrn_cli.decision_options import STATE_HELP, ModelFile, Moving, Perturb, chance_text
from satgrn_cli.run_options import RunOptions
from satgrn_cli.terminal import JsonFlag, note, print_json

FATE_SECONDS, MOST_FATES = 10, 1000


def command(
    model: ModelFile,
    starts: Annotated[
        list[str] | None, typer.Option("--from", metavar="STATE", help=f"{STATE_HELP}. Repeatable.")
    ] = None,
    random: Annotated[
        int | None,
        typer.Option(
            metavar="N", min=1, help="Series from random starts. Default: 1, if there is no --from."
        ),
    ] = None,
    steps: Annotated[int, typer.Option(metavar="N", min=1, help="Updates in each series.")] = 10,
    perturb: Perturb = None,
    dynamics: Moving = "sync",
    seed: Annotated[int, typer.Option(metavar="N", min=0, help="Fixes the random starts and walks.")] = 0,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Save the table as .csv or .tsv.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Run a model forwards, and print a table that `solve` reads."""
    network = read_model(model)
    genes = network.genes
    held = {genes[gene]: value for gene, value in network.held(perturb, "--perturb").items()}
    given = list(map(network.start, starts or ()))
    drawn = random or int(not given)
    if (len(given) + drawn) * (steps + 1) * len(genes) > MAX_CELLS:
        raise LimitError(f"The table would have more than {MAX_CELLS:,} cells. Lower --steps or --random.")
    others = np.random.default_rng(seed).integers(0, 2, (drawn, len(genes)))
    paths = simulate(network, np.vstack([*given, others]), steps, held, dynamics=dynamics, seed=seed)
    fates = [_fates(network, held, dynamics, start, seed) for start in given if dynamics != "sync"]
    data = Dataset(
        genes, tuple(Series(path, f"s{at}", perturbation=held) for at, path in enumerate(paths, 1))
    )
    if output:
        write_series(data, output, [model])
        note(f"Saved {output}.")
    if as_json:
        series: list[dict[str, object]] = [{"states": list(map(state_text, path))} for path in paths]
        for own, found in zip(series, fates, strict=False):
            own["fates"] = [each.json() for each in found]
        print_json({"genes": genes, "perturbation": held, "dynamics": dynamics, "series": series})
    elif not output:
        print(series_text(data), end="")


def _fates(
    network: Network, held: dict[str, int], dynamics: Dynamics, start: States, seed: int
) -> Sequence[Attractor]:
    """One walk shows one fate, so the others are said beside it."""
    with (
        suppress(StoppedError, MissingLibraryError),
        RunOptions(time_limit=FATE_SECONDS, seed=seed).settings() as settings,
    ):
        found = attractors(network, held, dynamics=dynamics, start=start, limit=MOST_FATES, **settings)
        ends = [
            f"{state_shown(each.outline, network.genes)} ({chance_text(each.chance or 0, False)})"
            for each in found.attractors
        ]
        origin = state_shown(found.start or "", network.genes)
        note(f"Random walks from {origin} end in: {some(ends)}{', or elsewhere' * (not found.complete)}.")
        return found.attractors
    return ()
