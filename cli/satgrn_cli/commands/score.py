"""satgrn score"""

from satgrn.evaluation.files import read_answer
from satgrn.evaluation.score import Scores, score
from satgrn_cli.data_options import DataOptions
from satgrn_cli.decision_options import ModelFile
from satgrn_cli.terminal import JsonFlag, note, print_json, print_table
from satgrn_cli.truth import TruthFile, accuracy_json, load_truth


def command(model: ModelFile, data: DataOptions, truth: TruthFile = None, as_json: JsonFlag = False) -> None:
    """Measure how well a model explains time series, and how close it is to the truth."""
    network, edges = read_answer(model)
    found = score(network, data.load(), load_truth(truth, network.genes), edges)
    note(*found.notes)
    if as_json:
        keys = ("mismatches", "observations", "inconsistency", "coherency", "consistency", "notes")
        path = {
            "score": found.path.score,
            "max_score": found.path.max_score,
            "score_exact": found.path.complete,
        }
        print_json(path | {key: getattr(found, key) for key in keys} | accuracy_json(found.accuracy))
    else:
        print_table(["measure", "value"], _measures(found))
        print()
        print_table(
            ["gene", "consistency"], ([name, _share(each)] for name, each in found.consistency.items())
        )


def _share(value: float | None) -> str:
    return "-" if value is None else f"{value:.4f}"


def _measures(found: Scores) -> list[tuple[str, str]]:
    path = found.path
    rows = [
        ("Haider-Pal score", f"{'at least ' * (not path.complete)}{path.score:,} of {path.max_score:,}"),
        ("inconsistency", f"{found.mismatches:,} of {found.observations:,} ({_share(found.inconsistency)})"),
        ("coherency", _share(found.coherency)),
    ]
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
