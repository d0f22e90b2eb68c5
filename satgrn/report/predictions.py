"""The page for a forecast."""

import math
from itertools import islice

from markupsafe import Markup

from satgrn.decisions.basis import basis_text
from satgrn.decisions.predict import Prediction
from satgrn.decisions.predictions import Predictions
from satgrn.decisions.reach import Routes
from satgrn.model.states import values_text
from satgrn.problem import Problem
from satgrn.report import forecasts
from satgrn.report.page import page
from satgrn.result import Result, problem_of
from satgrn.text import counted

MOST_ROWS = 500
"""A longer table is read by a program."""
SHOWN = f"At most {forecasts.MOST_ROWS}"
SHIFTS = (
    "The dot is the expected level at rest, less that of the controls. A new experiment should fall on the "
    "line 9 times in 10. The dot is filled if the line leaves out 0. "
    f"{SHOWN} genes are shown, those that move most."
)
COURSES = f"A gene that oscillates counts as half on. {SHOWN} genes are shown, those likeliest to change."
OVERVIEW = f"{SHOWN} experiments and genes are shown, those with the largest effects."
PAIRS = (
    "Each cell is a pair, and the diagonal has the singles. A cell is empty if that pair was not tried. "
    f"{SHOWN} are shown, those whose pairs differ most from their singles."
)

Pictures = list[tuple[str, str, list[Markup]]]
"""For each section: its heading, what it shows, and its figures."""


def prediction_report(
    answer: Prediction | Predictions | Routes, problem: Problem | Result, command: str = ""
) -> str:
    """Make the page for an answer of `predict`, `predict_each` or `reach`."""
    pictures: Pictures
    if isinstance(answer, Prediction):
        title = (
            f"Forecast for {values_text(answer.perturbation, answer.genes)}"
            if answer.perturbation
            else "Forecast"
        )
        shifts = forecasts.shifts(answer)
        pictures = [
            ("Shifts", SHIFTS, [shifts] if shifts else []),
            ("On and off", COURSES, [forecasts.courses(answer)]),
        ]
        count = len(answer.genes)
    elif isinstance(answer, Predictions):
        title = f"Forecasts of {counted(len(answer), 'experiment')}"
        pictures = [
            ("Pairs", PAIRS, forecasts.pair_maps(answer)),
            ("Genes", OVERVIEW, [forecasts.overview(answer)]),
        ]
        count = len(answer)
    else:
        title = f"Ways to {answer.target_text}"
        maps = [forecasts.pair_map(answer.tried, "Chance of ending in the target")] if answer.tried else []
        pictures = [("Pairs", PAIRS, maps)]
        count = len(answer.routes)
    header, rows = answer._records()
    return page(
        "predict.html",
        problem_of(problem),
        command,
        answer=answer,
        title=title,
        basis=basis_text(answer.basis),
        pictures=pictures,
        header=header,
        rows=[list(map(_cell, row)) for row in islice(rows, MOST_ROWS)],
        left_out=max(0, count - MOST_ROWS),
    )


def _cell(value: object) -> str:
    if isinstance(value, float):
        return "" if math.isnan(value) else f"{value:.3g}"
    return str(value)
