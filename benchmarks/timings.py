"""Times every command on four kinds of input in three sizes, once the kernels are compiled.

Each cell has the seconds of the whole process, and then those of the same job in a Python that is already
running, files read included. A star marks an answer that is not proved, or chains that have not converged.
"""

import argparse
import json
import os
import re
import subprocess
import tempfile
import time
from pathlib import Path

import fates
import genomes
import satgrn
from lab_data import HOURS
from processes import COMMAND, header, row, timed
from satgrn import Problem, Rule

GENES = {"small": 10, "usual": 30, "large": 300}
CELLS = {"small": 500, "usual": 3000, "large": 30_000}
STATED = "--states states.csv --behaviour fates.txt"
INPUTS = {
    "series": ("series.csv", lambda **more: Problem(satgrn.read_series("series.csv"), **more)),
    "levels": ("levels.csv", lambda **more: Problem(satgrn.read_series("levels.csv"), **more)),
    "statements": (
        f"{STATED} --prior prior.csv --only-prior",
        lambda **more: Problem(
            states="states.csv", behaviour="fates.txt", prior="prior.csv", only_prior=True, **more
        ),
    ),
    "cells": (
        "cells.h5ad --pseudotime pseudotime,branch --genes genes.txt",
        lambda **more: Problem(
            satgrn.read_series("cells.h5ad", pseudotime=["pseudotime", "branch"], genes="genes.txt"), **more
        ),
    ),
    "model": ("model.bnet", lambda: satgrn.read_model("model.bnet")),
}
MEASURED = ("series", "levels", "cells")
FITTED, EXACT = (*MEASURED, "statements"), ("series", "statements")
# The command, with {} for its input; the same in Python, of a function that reads it; the kinds of input.
JOBS = [
    ("binarize {}", lambda read: read(), MEASURED),
    ("solve {}", lambda read: satgrn.solve(read()), FITTED),
    ("solve {} --noise 0", lambda read: satgrn.solve(read(noise=0)), EXACT),
    ("count {}", lambda read: satgrn.count(read()), EXACT),
    ("enumerate {}", lambda read: list(satgrn.enumerate_networks(read(), limit=100)), EXACT),
    ("sample {} -n 100", lambda read: satgrn.sample(read(), 100), EXACT),
    ("encode {} -o out.cnf", lambda read: list(satgrn.encode(read()).lines()), EXACT),
    ("predict {} --perturb G1=0", lambda read: satgrn.predict(read(), perturbation="G1=0"), FITTED),
    ("predict {} --target G1=0,G2=1", lambda read: satgrn.reach(read(), "G1=0,G2=1"), FITTED),
    ("predict {} --each 1", lambda read: satgrn.predict_each(read(), each=1), FITTED),
    ("suggest {}", lambda read: satgrn.suggest(read()), FITTED),
    ("validate {}", lambda read: satgrn.validate(read()), ("series", "levels")),
    ("revise spoilt.bnet {}", lambda read: satgrn.revise(read(model="spoilt.bnet")), MEASURED),
    ("score model.bnet {}", lambda read: satgrn.score(INPUTS["model"][1](), read().data), ("series",)),
    ("infer {} --method mdl", lambda read: satgrn.infer(read().data, "mdl"), ("series",)),
    ("compare {}", lambda read: satgrn.compare(read()), ("series",)),
    ("control --model {} --target G1=0", lambda read: satgrn.control(read(), "G1=0"), ("model",)),
    ("attractors {}", lambda read: satgrn.attractors(read()), ("model",)),
    ("attractors {} --dynamics async", lambda read: satgrn.attractors(read(), dynamics="async"), ("model",)),
    (
        "simulate {} --random 1",
        lambda read: satgrn.simulate(model := read(), [0] * len(model.genes), 10),
        ("model",),
    ),
    ("convert {} out.sbml", lambda read: satgrn.save(read(), "out.sbml"), ("model",)),
    ("generate --model {}", lambda read: satgrn.random_series(read(), 5, 10), ("model",)),
]


def write_inputs(size, seed):
    network = satgrn.random_network(GENES[size], 2, "canalizing", seed)
    satgrn.save(network, "model.bnet")
    satgrn.save(network.replacing({0: Rule((1, 2), "0010")}), "spoilt.bnet")
    satgrn.write_series(satgrn.random_series(network, 20, 6, noise=0.05, seed=seed), "series.csv")
    Path("levels.csv").write_text(genomes.level_text(network, 8, HOURS["varied"], seed))
    satgrn.random_cells(network, CELLS[size], seed=seed).write_h5ad("cells.h5ad")
    Path("genes.txt").write_text("\n".join(network.genes))
    fates.write_job(GENES[size], seed, Path())


def in_doubt(text):
    answer = json.loads((text or "{}").splitlines()[-1])
    chains = answer.get("convergence") or answer.get("basis", {}).get("convergence") or {}
    unproved = answer.get("status") == "feasible" and not {"changed", "method"} & {*answer}
    unproved |= answer.get("complete") is False and "listed" not in answer
    return unproved or answer.get("kind", "exact") != "exact" or chains.get("converged") is False


def cell(command, call, kind, options):
    arguments, read = INPUTS[kind]
    more = ["--json"] * (not command.startswith(("encode", "convert")))
    try:
        text, seconds, _ = timed([COMMAND, *command.format(arguments).split(), *more])
    except subprocess.CalledProcessError as error:
        return {2: "refused", 4: "no answer"}[error.returncode]
    figure = f"{seconds:.1f}" + "\\*" * in_doubt(text)
    if options.no_python:
        return figure
    began = time.perf_counter()
    call(read)
    return f"{figure} / {time.perf_counter() - began:.1f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", metavar="PATTERN", help="as in 'levels (solve|predict)'")
    parser.add_argument("--no-python", action="store_true")
    parser.add_argument("--folder", type=Path, help="keep the inputs here")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        top = (options.folder or Path(scratch)).resolve()
        for size in GENES:
            (top / size).mkdir(parents=True, exist_ok=True)
            os.chdir(top / size)
            write_inputs(size, options.seed)
        header("input", "command", *GENES)
        for kind, (command, call, kinds) in ((kind, job) for kind in INPUTS for job in JOBS):
            if kind in kinds and re.search(options.only, f"{kind} {command}"):
                cells = []
                for size in GENES:
                    os.chdir(top / size)
                    cells.append(cell(command, call, kind, options))
                name = re.sub(r" (\{\}|-o \S+|\S+\.(bnet|sbml)|G1=\S+|--random 1)", "", command)
                row(kind, f"`{name}`", *cells)


if __name__ == "__main__":
    main()
