"""satgrn score"""

from functools import partial
from typing import Annotated

import typer

from satgrn.errors import InputError
from satgrn.evaluation.files import read_answer
from satgrn.evaluation.meeting import Verdict
from satgrn.evaluation.score import Scores, score
from satgrn.io.results import Json
from satgrn.text import some
from satgrn_cli.data_options import DataOptions
from satgrn_cli.decision_options import ModelFile
from satgrn_cli.problem_options import StateOptions
from satgrn_cli.report_option import ReportOption
from satgrn_cli.run_options import RunOptions
from satgrn_cli.terminal import JsonFlag, note, print_json, print_table
from satgrn_cli.truth import TruthFile, accuracy_json, load_truth


def command(
    model: ModelFile,
    data: DataOptions,
    stated: StateOptions,
    report: ReportOption,
    truth: TruthFile = None,
    time_limit: Annotated[
        float | None,
        typer.Option(metavar="SECONDS", help="Leave the statements undecided that take longer. Default: 60."),
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Measure how well a model fits series, which statements and mutants it meets, and how right it is."""
    if not (
        data.data or stated.require or stated.behaviour or stated.mutants or stated.steady_states or truth
    ):
        raise InputError(
            "There is nothing to score the model on. Give DATA, statements, --mutants or a --truth."
        )
    report.check([model, *data.inputs, *stated.inputs, *filter(None, [truth])])
    network, edges = read_answer(model)
    series = data.given(network.genes)
    states, steady = stated.tables(series, network.genes)
    with RunOptions(time_limit=time_limit).settings() as settings:
        found = score(
            network,
            series,
            load_truth(truth, network.genes),
            edges,
            states=states,
            require=tuple(stated.require or ()),
            behaviour=stated.behaviour,
            steady_states=steady,
            dynamics=stated.dynamics,
            mutants=stated.mutants,
            **settings,
        )
    note(*found.notes)
    report.write(partial(_page, found))
    if as_json:
        print_json(_json(found))
        return
    # Against mutants alone, the table of them is the answer.
    if not found.mutants or found.path or found.accuracy or found.others:
        print_table(["measure", "value"], _measures(found))
        print(end="\n" if found.verdicts else "")
    if found.others:
        print_table(["statement", "met"], ([each.text, _met(each, found.genes)] for each in found.others))
        print(end="\n" if found.mutants else "")
    if found.mutants:
        _print_mutants(found)
    if found.verdicts:
        print(f"\n{found.verdict}")
    if found.path:
        print()
        print_table(
            ["gene", "consistency"], ([name, _share(each)] for name, each in found.consistency.items())
        )


def _page(found: Scores, command_line: str) -> str:
    from satgrn.report.page import score_report

    return score_report(found, command_line)


def _print_mutants(found: Scores) -> None:
    """A column is left out if it says the same in each row as an empty cell would."""
    rows = found.mutants
    verdicts = found.verdicts[len(found.others) :]
    columns = {"mutant": [each.name for each in rows]}
    if any(each.start for each in rows):
        columns["start"] = [each.start or "any" for each in rows]
    if any(each.claim != "always" for each in rows):
        columns["claim"] = [each.claim for each in rows]
    columns["phenotype" if "claim" in columns else "seen"] = [each.phenotype for each in rows]
    columns["the model ends in"] = [each.ends_text for each in rows]
    columns["met"] = [_met(each, found.genes) for each in verdicts]
    print_table([*columns], zip(*columns.values(), strict=True))
    if any(each.perturbation != "none" for each in rows):
        print("A phenotype need not match in a held gene.")


def _json(found: Scores) -> Json:
    path, keys = (
        found.path,
        ("mismatches", "observations", "inconsistency", "coherency", "consistency", "notes"),
    )
    answer: Json = {
        "score": path and path.score,
        "max_score": path and path.max_score,
        "score_exact": path and path.complete,
    }
    statements = [
        {"statement": text, "met": met, "overruled": [{"state": s, "gene": found.genes[g]} for s, g in cells]}
        for text, met, cells in found.verdicts
    ]
    answer |= {key: getattr(found, key) for key in keys} | accuracy_json(found.accuracy)
    if found.problem and statements:
        answer |= {"statements": statements, "dynamics": found.problem.stated_dynamics or "sync"}
    if found.mutants:
        answer["mutants"] = [each._asdict() for each in found.mutants]
    return answer


def _met(verdict: Verdict, genes: tuple[str, ...]) -> str:
    cells = some([f"{genes[gene]} in {state}" for state, gene in verdict.overruled])
    unless = f", unless {cells} {'is' if len(verdict.overruled) == 1 else 'are'} misread" * bool(cells)
    return {True: "yes", False: f"no{unless}", None: "not decided in time"}[verdict.met]


def _share(value: float | None) -> str:
    return "-" if value is None else f"{value:.4f}"


def _measures(found: Scores) -> list[tuple[str, str]]:
    rows = []
    if path := found.path:
        rows.append(
            ("Haider-Pal score", f"{'at least ' * (not path.complete)}{path.score:,} of {path.max_score:,}")
        )
    if found.observations:
        share = _share(found.inconsistency)
        rows.append(("inconsistency", f"{found.mismatches:,} of {found.observations:,} ({share})"))
    rows.append(("coherency", _share(found.coherency)))
    if found.accuracy:
        edges = found.accuracy.edges
        rows.append(("edges", f"{edges.right:,} right, {edges.wrong:,} wrong, {edges.missed:,} missed"))
        shares = {
            "precision": edges.precision,
            "recall": edges.recall,
            "F": edges.f,
            "signs right": found.accuracy.signs_right,
            "signed F": found.accuracy.signed.f if found.accuracy.signed else None,
            "similarity ratio R": found.accuracy.similarity,
            "next-state accuracy": found.accuracy.next_state,
        }
        rows += [(name, _share(value)) for name, value in shares.items() if value is not None]
    return rows
