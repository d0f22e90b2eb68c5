"""Check reveal's regulator sets and best-fit's errors against BoolNet's, on random cases.

RSCRIPT names an Rscript that has BoolNet. The exit code is 1 if any gene differs.
"""

import argparse
import os
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np

from satgrn.evaluation.generators import random_network, random_series
from satgrn.methods.infer import infer
from satgrn.model import Dataset, state_text

GENES, K = 6, 3

# A line in: one case's series, as states. A line out: one gene's best-fit error, then its REVEAL sets.
BOOLNET = f"""
suppressMessages(library(BoolNet))
for (case in strsplit(readLines(commandArgs(TRUE)[1]), " ")) {{
  series <- lapply(strsplit(case, ","), function(states) sapply(strsplit(states, ""), as.integer))
  fit <- reconstructNetwork(series, "bestfit", maxK = {K})$interactions
  revealed <- suppressWarnings(reconstructNetwork(series, "reveal", maxK = {K}))$interactions
  for (gene in seq_along(fit)) {{
    sets <- lapply(revealed[[gene]], function(rule) paste(sort(rule$input), collapse = ","))
    cat(fit[[gene]][[1]]$error, unlist(sets), "\\n")
  }}
}}
"""

Answer = tuple[int, set[str]]


def random_case(seed: int) -> Dataset:
    """From one short series, which many sets fit, to several noisy ones, which none may."""
    k, count, length = np.random.default_rng(seed).integers((1, 1, 4), (K + 1, 6, 9)).tolist()
    return random_series(random_network(GENES, k, seed=seed), count, length, 0.05 * (seed % 2), seed=seed)


def ours(data: Dataset) -> list[Answer]:
    """In BoolNet's numbering: genes count from 1, and a constant has the input 0."""
    errors = Counter(each.gene for each in infer(data, "best-fit", k=K).missed)
    sets = infer(data, "reveal", k=K).details["sets"]
    return [
        (errors[gene], {",".join(str(data.positions[s] + 1) for s in each) or "0" for each in sets[name]})
        for gene, name in enumerate(data.genes)
    ]


def theirs(cases: list[Dataset]) -> list[Answer]:
    lines = (" ".join(",".join(map(state_text, each.states)) for each in data.series) for data in cases)
    with tempfile.TemporaryDirectory() as folder:
        script, table = Path(folder, "reconstruct.R"), Path(folder, "cases.txt")
        script.write_text(BOOLNET)
        table.write_text("\n".join(lines) + "\n")
        printed = subprocess.check_output([os.environ.get("RSCRIPT", "Rscript"), script, table], text=True)
    return [(int(error), set(sets)) for error, *sets in map(str.split, printed.splitlines())]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=100)
    cases = [random_case(seed) for seed in range(parser.parse_args().cases)]
    genes = list(zip((each for data in cases for each in ours(data)), theirs(cases), strict=True))
    errors, sets = (sum(a[part] == b[part] for a, b in genes) for part in (0, 1))
    sizes = Counter(min(2, len(found)) for _, (_, found) in genes)
    print(f"best-fit: the same error for {errors} of {len(genes)} genes")
    print(f"reveal: the same sets for {sets} of {len(genes)} genes")
    print(f"{sizes[0]} genes have no set, {sizes[1]} have one and {sizes[2]} have several")
    raise SystemExit(min(errors, sets) < len(genes))


if __name__ == "__main__":
    main()
