"""satgrn control"""

from typing import Annotated

import typer

from satgrn.decisions.basis import basis_text
from satgrn.interventions.control import USUAL_SHARE, USUAL_SIZE, Intervention, control
from satgrn.model.states import values_text
from satgrn_cli.data_options import DataOptions
from satgrn_cli.decision_options import START_HELP, Keep, Perturb
from satgrn_cli.problem_options import ProblemOptions
from satgrn_cli.run_options import RunOptions
from satgrn_cli.terminal import JsonFlag, note, print_json


def command(
    data: DataOptions,
    constraints: ProblemOptions,
    search: RunOptions,
    target: Annotated[
        str,
        typer.Option(metavar="STATE", help="The phenotype, as in Apoptosis=1,Growth=0, or a named state."),
    ],
    max_size: Annotated[int, typer.Option(metavar="N", help="Hold at most N genes.")] = USUAL_SIZE,
    keep: Keep = None,
    perturb: Perturb = None,
    start: Annotated[
        str | None,
        typer.Option(
            "--from", metavar="STATE", help=f"Count only the attractors that it can reach. {START_HELP}"
        ),
    ] = None,
    avoid: Annotated[
        bool, typer.Option("--avoid", help="Keep every attractor out of the target instead.")
    ] = False,
    min_share: Annotated[
        float,
        typer.Option(
            metavar="P", help="Where rules are open, a set must work in this share of the networks."
        ),
    ] = USUAL_SHARE,
    draws: Annotated[
        int | None, typer.Option(metavar="N", help="Networks to draw, where they are many. Default: 400.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """List every minimal set of genes to hold, after which the network must end in a phenotype.

    The dynamics are permissive, unless --dynamics says otherwise.
    """
    problem = constraints.problem(data)
    held = problem.perturbation(perturb, "--perturb")
    printed: list[Intervention] = []

    def show(each: Intervention) -> None:
        share = "" if problem.only_a_model else f"{_share_text(each.share):7}"
        if not printed:
            print(f"genes  {'share  ' if share else ''}intervention")
        printed.append(each)
        print(
            f"{len(each.perturbation):<7}{share}{values_text(each.perturbation, problem.genes)}", flush=True
        )

    with search.settings() as settings:
        answer = control(
            problem,
            target,
            start,
            held,
            max_size=max_size,
            keep=keep,
            avoid=avoid,
            min_share=min_share,
            draws=draws,
            found=None if as_json else show,
            **settings,
        )
    note(*answer.notes)
    if as_json:
        listed = [each._asdict() for each in answer.interventions]
        print_json(vars(answer) | {"interventions": listed, "basis": answer.basis.json()})
        return
    print(end="\n" if printed else "")
    print(answer.verdict)
    attractors = "attractor" if start is None else f"attractor that {start} can reach"
    under = f", with {values_text(held, problem.genes)} throughout" if held else ""
    print(f"The aim: {'no' if avoid else 'every'} {attractors} lies inside {target}{under}.")
    if problem.only_a_model:
        print(f"Dynamics: {answer.dynamics}.")
    else:
        print(basis_text(answer.basis))
        print(f"share: the part of those networks in which it works, which must be at least {min_share:g}.")


def _share_text(share: float) -> str:
    """Only all of the networks are shown as 1."""
    return "1" if share == 1 else f"{min(share, 0.99):.2f}"
