"""satgrn sample"""

from typing import Annotated

import typer

from satgrn.ensemble_files import check_ensemble_file
from satgrn.inference.sample import sample
from satgrn.verdict import stopped_text
from satgrn_cli.data_options import DataOptions
from satgrn_cli.network_lines import EnsembleFile, put_fits
from satgrn_cli.problem_options import ProblemOptions
from satgrn_cli.run_options import RunOptions
from satgrn_cli.terminal import JsonFlag, note


def command(
    data: DataOptions,
    constraints: ProblemOptions,
    search: RunOptions,
    n: Annotated[int, typer.Option("-n", metavar="N", help="How many to draw.")] = 10,
    plausible: Annotated[
        bool, typer.Option("--plausible", help="Give the posterior's draws, which support and predict use.")
    ] = False,
    output: EnsembleFile = None,
    as_json: JsonFlag = False,
) -> None:
    """Draw consistent networks uniformly and independently, or plausible ones. Repeats are possible."""
    if output:
        check_ensemble_file(output, [*data.inputs, *constraints.inputs])
    problem = constraints.problem(data)
    with search.settings() as settings:
        drawn = sample(problem, n, plausible=plausible, **settings)
    note(*drawn.notes)
    if drawn.cut_short:
        stopped = stopped_text(len(drawn.fits), None)
        if as_json:
            note(stopped)
        else:
            print(f"# {stopped}")
    put_fits(drawn.fits, as_json, output)
