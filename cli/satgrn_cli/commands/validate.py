"""satgrn validate"""

from typing import Annotated

import typer

from satgrn.evaluation.screen_validation import ScreenValidation
from satgrn.evaluation.validation import Validation, validate
from satgrn.text import counted
from satgrn_cli.data_options import DataOptions
from satgrn_cli.problem_options import ProblemOptions
from satgrn_cli.run_options import RunOptions
from satgrn_cli.terminal import JsonFlag, note, print_json, print_table


def command(
    data: DataOptions,
    constraints: ProblemOptions,
    search: RunOptions,
    folds: Annotated[
        int,
        typer.Option(
            metavar="N",
            help="Hold the data out in at most N groups, and a screen's combinations in one more.",
        ),
    ] = 4,
    as_json: JsonFlag = False,
) -> None:
    """Test how well the model predicts unseen series or perturbations, beside simple rivals."""
    problem = constraints.problem(data)
    with search.settings() as settings:
        found = validate(problem, folds, **settings)
    note(*found.notes)
    if as_json:
        print_json(
            vars(found) | {"skills": [each._asdict() for each in found.skills], "verdict": found.verdict}
        )
        return
    print(found.verdict, end="\n\n")
    if isinstance(found, ScreenValidation):
        _show_screen(found)
    else:
        _show_series(found)


def _show_screen(found: ScreenValidation) -> None:
    header = ["predictor", "singles: error", "covered", "combinations: error", "covered"]
    formats = ("", ".3g", ".0%", ".3g", ".0%")
    columns = [at for at in range(len(header)) if found.skills[0][at] is not None]
    rows = (
        ["" if own[at] is None else format(own[at], formats[at]) for at in columns] for own in found.skills
    )
    print_table([header[at] for at in columns], rows)
    left_out = f"{counted(found.singles, 'single')} and {counted(found.combinations, 'combination')}"
    print(f"\n{left_out} were left out, in {counted(found.folds, 'fold')}.")
    print("error: the root mean squared error of the shifts from the controls, without the held genes.")
    if "covered" in (header[at] for at in columns):
        print("covered: the share of the measured shifts that lie within their 90% intervals.")


def _show_series(found: Validation) -> None:
    rows = (
        [
            s.predictor,
            f"{s.next_error:.3f}",
            f"{s.next_right:.0%}",
            f"{s.course_error:.3f}",
            f"{s.course_right:.0%}",
        ]
        for s in found.skills
    )
    print_table(["predictor", "next sample: error", "right", "whole course: error", "right"], rows)
    print(f"\n{counted(found.values, 'value')} in {counted(found.folds, 'fold')}.")
    print("error: the Brier score. 0 is perfect, and always saying 50% gives 0.25.")
    print("shuffled fit: the same model, fitted to each gene's values in a random order.")
