"""satgrn predict"""

from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from satgrn.decisions.predict import USUAL_HORIZON, Prediction, predict
from satgrn.decisions.predict_each import predict_each
from satgrn.decisions.predictions import Predictions
from satgrn.decisions.reach import USUAL_COUNT, Routes, reach
from satgrn.decisions.starts import resolve_start
from satgrn.errors import InputError
from satgrn.model import state_text
from satgrn.problem import Problem
from satgrn_cli.data_options import DataOptions, list_file
from satgrn_cli.decision_options import START_HELP, Draws, Keep, Perturb
from satgrn_cli.prediction_text import show_prediction, show_predictions, show_routes
from satgrn_cli.problem_options import ProblemOptions
from satgrn_cli.report_option import ReportOption
from satgrn_cli.run_options import RunOptions
from satgrn_cli.terminal import JsonFlag, note, print_json_lines


def _many(text: str, metavar: str) -> Any:
    return typer.Option(help=text, metavar=metavar, rich_help_panel="Many experiments from one fit")


def command(
    data: DataOptions,
    constraints: ProblemOptions,
    search: RunOptions,
    report: ReportOption,
    start: Annotated[
        str | None, typer.Option("--from", metavar="STATE", help=f"{START_HELP} Default: the first observed.")
    ] = None,
    perturb: Perturb = None,
    horizon: Annotated[
        int | None,
        typer.Option(metavar="N", help=f"Updates to show before the attractor. Default: {USUAL_HORIZON}."),
    ] = None,
    target: Annotated[
        str | None,
        typer.Option(
            metavar="STATE",
            help="Rank the single and double perturbations that lead to this state instead. "
            "It may be a named state; 01?0 or B=1,D=0 leaves genes open.",
        ),
    ] = None,
    top: Annotated[
        int | None,
        typer.Option(metavar="N", help=f"Perturbations to list for --target. Default: {USUAL_COUNT}."),
    ] = None,
    keep: Keep = None,
    experiments: Annotated[
        Path | None,
        _many("Forecast each row of a table with the columns perturbation, start and name.", "FILE"),
    ] = None,
    each: Annotated[
        int | None, _many("Forecast all perturbations of up to N genes, or of N rows of --experiments.", "N")
    ] = None,
    readout: Annotated[
        Path | None, _many("Add scores and synergies, from a table with the columns gene and weight.", "FILE")
    ] = None,
    draws: Draws = None,
    as_json: JsonFlag = False,
) -> None:
    """Predict what a perturbation does, and how sure that is, over all networks that explain the data.

    Networks are weighed by their fit and the prior. With --noise 0, each consistent network counts once.
    """
    many = experiments is not None or each is not None
    if readout and not many:
        raise InputError(
            "--readout scores the experiments of --each N or --experiments FILE. Give one of those."
        )
    if keep is not None and not many and target is None:
        raise InputError("--keep leaves genes out of --each N or --target STATE. Give one of those.")
    if top is not None and (many or target is None):
        note("--top changed nothing: it is for --target without --each or --experiments.")
    if horizon is not None and (not as_json if many else target is not None):
        note("--horizon changed nothing: this answer shows only where the networks end.")
    report.check([*data.inputs, *constraints.inputs, *list_file(keep), *filter(None, (experiments, readout))])
    problem = constraints.problem(data)
    held = problem.perturbation(perturb, "--perturb")
    answer: Prediction | Predictions | Routes
    with search.settings() as settings:
        if many:
            answer = predict_each(
                problem,
                experiments,
                each=each,
                start=start,
                perturbation=held,
                keep=keep,
                readout=readout,
                target=target,
                horizon=horizon if as_json else 0,
                draws=draws,
                **settings,
            )
        elif target is None:
            horizon = USUAL_HORIZON if horizon is None else horizon
            answer = predict(problem, start, held, horizon=horizon, draws=draws, **settings)
        else:
            count = USUAL_COUNT if top is None else top
            answer = reach(problem, target, start, held, keep=keep, count=count, draws=draws, **settings)
    note(*answer.notes)
    report.write(partial(_page, answer, problem))
    if isinstance(answer, Predictions):
        if as_json:
            print_json_lines(answer.json_lines())
        else:
            show_predictions(answer, held, ranked=each is not None)
    elif as_json:
        print_json_lines([_plain(answer)])
    elif isinstance(answer, Routes):
        show_routes(answer, held)
    else:
        origin = resolve_start(problem, start).origin
        show_prediction(answer, origin if problem.states and origin in problem.states.names else None)


def _page(answer: Prediction | Predictions | Routes, problem: Problem, command_line: str) -> str:
    from satgrn.report.predictions import prediction_report

    return prediction_report(answer, problem, command_line)


def _plain(answer: Prediction | Routes) -> dict[str, object]:
    found = {key: value for key, value in vars(answer).items() if value is not None and key != "tried"}
    found["basis"] = answer.basis.json()
    if isinstance(answer, Routes):
        return found | {"routes": [route._asdict() for route in answer.routes]}
    return found | {
        "proved": list(map(state_text, answer.proved)),
        "proved_end": state_text(answer.proved_end),
        "fates": [fate._asdict() for fate in answer.fates],
    }
