"""Times `satgrn control` beside BoNesis as whole processes, and compares their sets.

FOLDER has .bnet files and cases.csv, with the columns model, target and inputs_on. The last two list genes
with spaces between, without the prefix v_ that the Biodivine collection gives them. Inputs are set, and may
not be held. PYTHON has BoNesis installed.
"""

import argparse
import csv
import json
import subprocess
import tempfile
import time
from pathlib import Path

import satgrn
from processes import COMMAND, header, row, timed
from satgrn import Rule
from satgrn.model.states import values_text

BONESIS = """
import json, sys
import bonesis
from bonesis import reprogramming
bonesis.settings["quiet"] = True
target, kept, size = json.loads(sys.argv[2])
model = bonesis.BooleanNetwork(sys.argv[1])
kept = set(kept) & set(reprogramming.prune_domain_for_marker(model, target))
print(json.dumps([*reprogramming.marker_reprogramming(model, target, size, exclude=kept)]))
"""


def write_model(folder, case, path):
    """Return the target, and the inputs."""
    network = satgrn.read_model(folder / f"{case['model']}.bnet")
    ruled = {line.partition(",")[0] for line in (folder / f"{case['model']}.bnet").read_text().splitlines()}
    on = {f"v_{name}" for name in case["inputs_on"].split()}
    inputs = {at: gene for at, gene in enumerate(network.genes) if gene not in ruled}
    satgrn.save(network.replacing({at: Rule.constant(gene in on) for at, gene in inputs.items()}), path)
    pairs = (each.split("=") for each in case["target"].split())
    return {f"v_{gene}": int(value) for gene, value in pairs}, [*inputs.values()]


def minimal(listed):
    sets = {frozenset(each.items()) for each in listed}
    return {own for own in sets if not any(other < own for other in sets)}


def rival(python, path, question, ceiling):
    """Return the sets, or None at the ceiling, and the seconds."""
    command = [python, "-c", BONESIS, path, json.dumps(question)]
    began = time.perf_counter()
    try:
        printed = subprocess.run(command, capture_output=True, check=True, timeout=ceiling).stdout
    except subprocess.TimeoutExpired:
        return None, ceiling
    seconds = time.perf_counter() - began
    return minimal(json.loads(printed.splitlines()[-1])), seconds


def cells(path, target, inputs, size, options):
    asked = ["--target", values_text(target), "--max-size", size, "--time-limit", 3600, "--json"]
    kept = ["--keep", ",".join(inputs)] if inputs else []
    text, seconds, _ = timed([COMMAND, "control", "--model", path, *asked, *kept])
    answer = json.loads(text)
    assert answer["complete"]
    own = {frozenset(each["perturbation"].items()) for each in answer["interventions"]}
    if not options.bonesis:
        return len(own), seconds
    theirs, their_seconds = rival(options.bonesis, path, [target, [*inputs, *target], size], options.ceiling)
    assert theirs in (None, own)
    over = "over " if theirs is None else ""
    return len(own), seconds, f"{over}{their_seconds:.1f}", f"{over}{their_seconds / seconds:.0f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sizes", type=int, nargs="+", default=[2, 3])
    parser.add_argument("--bonesis", metavar="PYTHON")
    parser.add_argument("--ceiling", type=float, default=300, help="seconds for BoNesis")
    options = parser.parse_args()
    header("model", "size", "sets", "seconds", *(["BoNesis", "ratio"] if options.bonesis else []))
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "model.bnet")
        for case in csv.DictReader((options.folder / "cases.csv").read_text().splitlines()):
            target, inputs = write_model(options.folder, case, path)
            for size in options.sizes:
                row(case["model"], size, *cells(path, target, inputs, size, options))


if __name__ == "__main__":
    main()
