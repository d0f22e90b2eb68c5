"""How much of a known network does plain `solve` recover, and are its sure edges right?

Boolean models give 10 series of 6 points. `clean`: as simulated. `noisy`: 5% of the values flipped.
`holes`: 15% empty. `prior`: noisy, with 80% of the true edges and as many false ones as a prior.
`false-prior`: noisy, with a prior of false edges only. `short`: noisy, 2 series. `shuffled`: noisy,
with each gene's values shuffled. Genes that only keep their value are not scored as targets.
GeneNetWeaver folders give continuous series, of which the first is left out; self-edges are not scored.
BoolNet (RSCRIPT names an Rscript that has it) gets no prior, and each empty cell at the value before it.
"""

import argparse
import os
import subprocess
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

import satgrn
from satgrn import Dataset, Network, Prior, PriorEdge, Problem, Rule

CONDITIONS = ("clean", "noisy", "holes", "prior", "false-prior", "short", "shuffled")
SURE = 0.9
Pairs = set[tuple[str, str]]
BEST_FIT = """
series <- lapply(split(read.table(file("stdin")), cumsum(STARTS)), t)
fit <- BoolNet::reconstructNetwork(series, method = "bestfit", maxK = K)
writeLines(sapply(fit$interactions, function(rules) paste(rules[[1]]$input, collapse = " ")))
"""


class Case(NamedTuple):
    problem: Problem
    true: Pairs
    scored: Pairs


def boolean_case(truth: Network, condition: str, seed: int) -> Case:
    noise, empty = {"clean": (0, 0), "holes": (0, 0.15)}.get(condition, (0.05, 0))
    data = satgrn.random_series(truth, 2 if condition == "short" else 10, 6, noise, empty, seed)
    inputs = {name for gene, name in enumerate(truth.genes) if truth.rules[gene] == Rule((gene,), "01")}
    scored = {(source, target) for source in truth.genes for target in truth.genes if target not in inputs}
    true, rng = {edge[:2] for edge in truth.edges} & scored, np.random.default_rng(seed)
    kept = [edge for edge in sorted(true) if condition == "prior" and rng.random() < 0.8]
    false = rng.permutation(sorted(scored - true))[
        : len(true if condition == "false-prior" else kept)
    ].tolist()
    if condition == "shuffled":
        states = rng.permuted(np.concatenate([series.states for series in data.series]), axis=0)
        parts = zip(data.series, np.split(states, len(data.series)), strict=True)
        data = replace(data, series=tuple(replace(series, states=part) for series, part in parts))
    return Case(Problem(data, prior=Prior(tuple(PriorEdge(*edge) for edge in kept + false))), true, scored)


def continuous_cases(folder: Path) -> Iterator[Case]:
    for path in sorted(folder.glob("*_timeseries.tsv")):
        data = satgrn.read_series(path)
        gold = path.with_name(f"{path.name.split('_')[0]}_goldstandard.tsv").read_text().splitlines()
        scored = {(source, target) for source in data.genes for target in data.genes if source != target}
        true = {(source, target) for source, target, present in map(str.split, gold) if present == "1"}
        yield Case(Problem(replace(data, series=data.series[1:])), true & scored, scored)


def boolnet_edges(data: Dataset, k: int) -> Pairs:
    rows, starts = [], []
    for series in data.series:
        for at, state in enumerate(series.states):
            rows.append(np.where(state < 0, rows[-1] if at else 0, state))
            starts.append(str(int(at == 0)))
    script = BEST_FIT.strip().replace("STARTS", f"c({','.join(starts)})").replace("= K", f"= {k}")
    table = "".join(" ".join(map(str, row)) + "\n" for row in rows)
    lines = subprocess.check_output(
        [os.environ["RSCRIPT"], "-e", script], input=table, text=True
    ).splitlines()
    inputs = zip(data.genes, (map(int, line.split()) for line in lines), strict=True)
    return {(data.genes[source - 1], target) for target, sources in inputs for source in sources if source}


def f1(case: Case, found: Pairs) -> float:
    return 2 * len(case.true & found) / (len(case.true) + len(found & case.scored))


def report_rivals(name: str, cases: list[Case]) -> None:
    scores = [
        [
            *(f1(case, boolnet_edges(case.problem.data, k)) for k in (2, 3)),
            f1(case, {(g, g) for g in case.problem.genes}),
        ]
        for case in cases
    ]
    print(f"{name:28}" + "".join(f"{score:13.3f}" for score in np.mean(scores, axis=0)), flush=True)


def report(name: str, cases: list[Case]) -> None:
    scores, sure, started = [], [], time.process_time()
    for case in cases:
        problem, true, scored = case
        result = satgrn.solve(problem, jobs=1)
        assert result.network is not None
        scores.append([f1(case, {edge[:2] for edge in result.network.edges}), f1(case, scored)])
        sure += [e[:2] in true for e in result.edges if (e.support or 0) >= SURE and e[:2] in scored]
    ours, every_edge = np.mean(scores, axis=0)
    right, recall = sum(sure) / max(1, len(sure)), sum(sure) / sum(len(case.true) for case in cases)
    seconds = (time.process_time() - started) / len(cases)
    print(
        f"{name:28}{ours:7.3f}{every_edge:12.3f}{len(sure):6}{right:7.3f}{recall:8.3f}{seconds:7.1f}",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--models", type=Path, help="a folder of .bnet files")
    parser.add_argument(
        "--generated", type=int, default=0, metavar="N", help="N random networks of each kind"
    )
    parser.add_argument("--weaver", type=Path, nargs="*", default=[], help="folders of GeneNetWeaver files")
    parser.add_argument("--conditions", nargs="*", choices=CONDITIONS, default=CONDITIONS)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--rivals", action="store_true", help="the F1 of BoolNet and of self-edges instead")
    options = parser.parse_args()
    families = {
        kind: [satgrn.random_network(20, k, kind, options.seed + at) for at in range(options.generated)]
        for kind, k in (("fixed-k", 3), ("canalizing", 3), ("barabasi-albert", 2))
    }
    if options.models:
        families["published"] = [satgrn.read_model(path) for path in sorted(options.models.glob("*.bnet"))]
    measure, heading = report, "     F1  every edge  sure  right  recall  CPU s"
    if options.rivals:
        measure, heading = report_rivals, "  BoolNet k=2  BoolNet k=3   self-edges"
    print(" " * 28 + heading)
    for family, networks in families.items():
        for condition in options.conditions if networks else ():
            cases = [
                boolean_case(each, condition, 1000 * options.seed + at) for at, each in enumerate(networks)
            ]
            measure(f"{family} {condition}", cases)
    for folder in options.weaver:
        measure(f"GeneNetWeaver {folder.name}", list(continuous_cases(folder)))


if __name__ == "__main__":
    main()
