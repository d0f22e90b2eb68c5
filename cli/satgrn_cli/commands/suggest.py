"""satgrn suggest"""

from pathlib import Path
from typing import Annotated

import typer

from satgrn.decisions.basis import basis_text
from satgrn.decisions.experiments import Experiment, read_experiments
from satgrn.decisions.suggest import Suggestion, suggest
from satgrn.errors import InputError
from satgrn.model.states import values_text
from satgrn.text import some
from satgrn_cli.data_options import DataOptions
from satgrn_cli.decision_options import START_HELP, Draws
from satgrn_cli.problem_options import ProblemOptions
from satgrn_cli.run_options import RunOptions
from satgrn_cli.terminal import JsonFlag, note, print_json, print_table

EDGES_SHOWN = 3


def command(
    data: DataOptions,
    constraints: ProblemOptions,
    search: RunOptions,
    top: Annotated[
        int | None, typer.Option(metavar="N", help="List the best N, each on its own. Default: 5.")
    ] = None,
    batch: Annotated[
        int | None, typer.Option(metavar="N", help="Choose N to do together, so that they overlap the least.")
    ] = None,
    candidate: Annotated[
        list[str] | None,
        typer.Option(
            metavar="GENE=0|1",
            help="A perturbation that the lab can do, such as A=0 or A=0,B=1 or none. Repeatable. "
            "Default: none, and each single knock-out and over-expression.",
        ),
    ] = None,
    experiments: Annotated[
        Path | None, typer.Option(metavar="FILE", help="More candidates, as a table of perturbation,start.")
    ] = None,
    starts: Annotated[
        list[str] | None,
        typer.Option(
            "--from", metavar="STATE", help=f"{START_HELP} Repeatable. Default: the observed starts."
        ),
    ] = None,
    any_start: Annotated[bool, typer.Option("--any-start", help="The lab can set any start state.")] = False,
    length: Annotated[
        int | None, typer.Option(metavar="N", help="Time points an experiment. Default: as in the data.")
    ] = None,
    draws: Draws = None,
    as_json: JsonFlag = False,
) -> None:
    """Rank the next experiments by how much they are expected to tell about the network."""
    if top is not None and batch is not None:
        raise InputError("Give either --top N or --batch N.")
    problem = constraints.problem(data)
    candidates = [Experiment(problem.perturbation(text, "--candidate")) for text in candidate or ()]
    candidates += (
        read_experiments(experiments, problem.data.conditions, problem.stored) if experiments else []
    )
    with search.settings() as settings:
        answer = suggest(
            problem,
            count=next(each for each in (top, batch, 5) if each is not None),
            batch=batch is not None,
            length=length,
            starts=starts or (),
            any_start=any_start,
            candidates=candidates,
            draws=draws,
            **settings,
        )
    note(*answer.notes)
    if as_json:
        listed = [
            each._asdict() | {"settles": [edge._asdict() for edge in each.settles]}
            for each in answer.experiments
        ]
        print_json(vars(answer) | {"experiments": listed, "basis": answer.basis.json()})
    elif answer.experiments:
        what = "what each adds to those above it" if batch else "each on its own"
        print(f"Expected information from a series of {answer.length} time points: {what}.")
        print(basis_text(answer.basis), end="\n\n")
        rows = [
            [
                rank,
                values_text(each.perturbation, answer.genes),
                each.origin or each.start,
                f"{each.bits:.2f}",
                _edges(each),
            ]
            for rank, each in enumerate(answer.experiments, 1)
        ]
        print_table(
            ["#", "perturbation", "from (series@time)", "bits", "open edges (chance of settling)"], rows
        )
        if not all(each.origin for each in answer.experiments):
            print(f"\nGenes: {', '.join(answer.genes)}")
    elif answer.basis.cut_short:
        print(basis_text(answer.basis))


def _edges(experiment: Suggestion) -> str:
    edges = [f"{edge.source} -> {edge.target} ({edge.chance:.0%})" for edge in experiment.settles]
    return some(edges, EDGES_SHOWN, before_rest=", ") or "-"
