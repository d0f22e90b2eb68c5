"""satgrn encode"""

import json
from pathlib import Path
from typing import Annotated, Literal

import typer

from satgrn.errors import InputError
from satgrn.inference.export import encode
from satgrn.io import check_destination, write_atomically
from satgrn.io.files import extension
from satgrn.saving import check_format
from satgrn_cli.data_options import DataOptions
from satgrn_cli.problem_options import ProblemOptions
from satgrn_cli.run_options import RunOptions
from satgrn_cli.terminal import note


def command(
    data: DataOptions,
    constraints: ProblemOptions,
    search: RunOptions,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="A .cnf or .wcnf file. Default: print it."),
    ] = None,
    form: Annotated[
        Literal["cnf", "wcnf"] | None,
        typer.Option(
            "--format",
            help="cnf: the models are the consistent networks. wcnf: the optimum is the best network. "
            "Default: the file's extension, or wcnf.",
        ),
    ] = None,
    legend: Annotated[
        Path | None,
        typer.Option(
            "--map", metavar="FILE.json", help="Also save the map of the variables, which is in a comment."
        ),
    ] = None,
) -> None:
    """Write the problem as DIMACS CNF or WCNF, for a solver of your own."""
    inputs = [*data.inputs, *constraints.inputs]
    for path, formats in ((output, (".cnf", ".wcnf")), (legend, (".json",))):
        if path:
            check_format(path, formats)
            check_destination(path, inputs)
    if output and form and extension(output) != f".{form}":
        raise InputError(f"--format {form} needs a .{form} file, not {output}.")
    problem = constraints.problem(data)
    with search.settings() as settings:
        encoding = encode(problem, extension(output) == ".wcnf" if output else form != "cnf", **settings)
    note(*encoding.notes)
    text = "\n".join(encoding.lines())
    if legend:
        write_atomically(legend, json.dumps(encoding.legend, ensure_ascii=False) + "\n")
    if output:
        write_atomically(output, text + "\n")
        note(f"Saved {output}: {encoding.variables:,} variables and {len(encoding.clauses):,} hard clauses.")
    else:
        print(text)
