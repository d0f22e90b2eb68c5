"""Compare `satgrn attractors` with BoolNet's, state by state, on every .bnet model in a folder.

RSCRIPT names an Rscript that has BoolNet. The exit code is 1 if the two differ where both finish.
"""

import argparse
import os
import subprocess
import tempfile
import time
from pathlib import Path

from satgrn.dynamics.attractors import attractors
from satgrn.io import read_model

# BoolNet reads the original file. Its output: the seconds, then an attractor's basin and states a line.
BOOLNET = """
suppressMessages(library(BoolNet))
given <- commandArgs(TRUE)
network <- suppressWarnings(loadNetwork(given[1]))
network$fixed[] <- -1
method <- if (length(network$genes) <= 22) "exhaustive" else "sat.exhaustive"
seconds <- system.time(found <- getAttractors(network, method = method))
cat(seconds[["user.self"]] + seconds[["sys.self"]], "\n")
for (at in seq_along(found$attractors)) {
  states <- getAttractorSequence(found, at)[, given[-1], drop = FALSE]
  cat(found$attractors[[at]]$basinSize, apply(states, 1, paste, collapse = ""), "\n")
}
"""

Basins = dict[tuple[str, ...], int | None]


def boolnet(path: Path, genes: tuple[str, ...], limit: float) -> tuple[Basins, float] | None:
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder, "attractors.R")
        script.write_text(BOOLNET)
        command = [os.environ.get("RSCRIPT", "Rscript"), script, path, *genes]
        try:
            seconds, *lines = subprocess.check_output(command, text=True, timeout=limit).splitlines()
        except subprocess.TimeoutExpired:
            return None
    basins = {}
    for basin, *states in map(str.split, lines):
        first = states.index(min(states))
        basins[tuple(states[first:] + states[:first])] = None if basin == "NA" else int(float(basin))
    return basins, float(seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", type=Path, help="a folder of .bnet files")
    parser.add_argument("--time-limit", type=float, default=120, help="seconds for each tool and model")
    options, verdicts = parser.parse_args(), []
    print(f"{'model':44} genes attractors  CPU s  BoolNet s  verdict")
    for path in sorted(options.models.glob("*.bnet")):
        network, began = read_model(path), time.process_time()
        ours = attractors(network, limit=None, time_limit=options.time_limit)
        seconds = time.process_time() - began
        theirs = boolnet(path, network.genes, options.time_limit)
        if theirs and ours.complete:
            verdicts.append("same" if dict(ours.attractors) == theirs[0] else "DIFFERENT")
        else:
            verdicts.append("BoolNet unfinished" if ours.complete else "unfinished")
        figures = f"{len(network.genes):5} {len(ours.attractors):10} {seconds:6.2f}"
        print(
            f"{path.stem:44} {figures} {f'{theirs[1]:.2f}' if theirs else '-':>10}  {verdicts[-1]}",
            flush=True,
        )
    print(f"The same attractors, and basins where tabulated, on {verdicts.count('same')} of {len(verdicts)}.")
    raise SystemExit("DIFFERENT" in verdicts)


if __name__ == "__main__":
    main()
