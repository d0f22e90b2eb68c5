"""satgrn enumerate"""

from typing import Annotated

import typer

from satgrn.ensemble_files import check_ensemble_file
from satgrn.errors import InfeasibleError, InputError
from satgrn.inference.listing import enumerate_networks
from satgrn.text import counted
from satgrn_cli.data_options import DataOptions
from satgrn_cli.network_lines import EnsembleFile, put_fits
from satgrn_cli.problem_options import ProblemOptions
from satgrn_cli.run_options import RunOptions
from satgrn_cli.terminal import JsonFlag, note, print_json

DEFAULT_LIMIT = 100


def command(
    data: DataOptions,
    constraints: ProblemOptions,
    search: RunOptions,
    limit: Annotated[
        int | None, typer.Option(metavar="N", help=f"List at most N. Default: {DEFAULT_LIMIT}.")
    ] = None,
    every: Annotated[
        bool, typer.Option("--all", help="List them all. `satgrn count` says how many that is.")
    ] = False,
    output: EnsembleFile = None,
    as_json: JsonFlag = False,
) -> None:
    """List the consistent networks, one to a line, as a stream."""
    if every and limit is not None:
        raise InputError("Give either --limit N or --all.")
    limit = DEFAULT_LIMIT if limit is None and not every else limit
    if output:
        check_ensemble_file(output, [*data.inputs, *constraints.inputs])
    problem = constraints.problem(data)
    with search.settings() as settings:
        try:
            listing = enumerate_networks(problem, limit, **settings)
        except InfeasibleError:
            if as_json:
                print_json({"complete": True, "listed": 0})
            raise
        note(*listing.notes)
        put_fits(listing, as_json, output)
    if as_json:
        unproved = {} if listing.fewest_proved else {"fewest_proved": False}
        print_json({"complete": listing.complete, "listed": listing.listed, **unproved})
    rest = (
        "There are more: use --limit N or --all." if listing.listed == limit else "The listing was cut short."
    )
    note(f"Listed {counted(listing.listed, 'network')}. {'Those are all.' if listing.complete else rest}")
