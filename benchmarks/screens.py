"""Screens of labelled cells, from `generate --screen`.

accuracy: the sure edges of 20 random networks, and the forecasts of doubles that the fit did not see.
partial:  the same edges where only half of 40 genes are perturbed, and where a third is not measured either.
large:    200,000 cells, 20,000 genes and 300 perturbations, solved for 500 genes; then all pairs.
"""

import argparse
import json
import subprocess
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import anndata
import numpy as np
import pandas
from scipy import sparse

import satgrn
from processes import COMMAND, timed
from satgrn.evaluation import cell_generator

NETWORKS = 20
PARTIAL_GENES = 40
CELLS = 200_000
GENES = 20_000
REGULATED = 500
DETECTED = 800
"""Of the genes that never change, so many are detected in a cell."""


def accuracy(seed):
    claims = []
    skills = []
    for own in range(NETWORKS * seed, NETWORKS * (seed + 1)):
        network = satgrn.random_network(15, 2, "canalizing", 100 + own)
        cells = satgrn.random_screen(network, 6000, 20, seed=own)
        problem = satgrn.Problem(satgrn.read_series(cells, perturbations="perturbation", genes=network.genes))
        true = {edge[:2] for edge in network.edges}
        claims += [(e.support, e[:2] in true) for e in satgrn.solve(problem).edges if e.source != e.target]
        skills.append(satgrn.validate(problem).to_frame().set_index("predictor").astype(float))
    print_calibration(claims)
    print((sum(skills) / len(skills)).round(3).to_string())


def partial(seed):
    for measured in (PARTIAL_GENES, 2 * PARTIAL_GENES // 3):
        claims = []
        for own in range(NETWORKS * seed, NETWORKS * (seed + 1)):
            network = satgrn.random_network(PARTIAL_GENES, 2, "canalizing", 100 + own)
            cells = satgrn.random_screen(network, 25_000, seed=own)
            aims = cells.obs["perturbation"].str.split("=").str[0]
            cells = cells[aims.isin(["control", *network.genes[::2]])].copy()
            genes = network.genes[:measured]
            data = satgrn.read_series(cells, perturbations="perturbation", genes=genes)
            true = edges_into(genes, network)
            edges = satgrn.solve(satgrn.Problem(data)).edges
            claims += [(e.support, e[:2] in true) for e in edges if e.source != e.target]
        print(f"{measured} genes measured")
        print_calibration(claims)


def edges_into(measured, network):
    """Return the edges, and the paths on which no gene between the ends was measured."""
    direct = {edge[:2] for edge in network.edges}
    found = set(direct)
    for _ in network.genes:
        found |= {(a, d) for a, b in found if b not in measured for c, d in direct if c == b}
    return found


def print_calibration(claims):
    supports, verdicts = np.transpose(claims)
    for name, chosen in (("sure", supports >= 0.9), ("likely", (supports >= 0.5) & (supports < 0.9))):
        figures = {
            "edges": int(chosen.sum()),
            "support": supports[chosen].mean(),
            "true": verdicts[chosen].mean(),
        }
        print(json.dumps({name: {key: round(value, 2) for key, value in figures.items()}}))


def write_large(folder, seed):
    cell_generator.MOST_VALUES = CELLS * GENES
    cells = satgrn.random_screen(satgrn.random_network(REGULATED, 2, "canalizing", seed), CELLS, seed=seed)
    rng = np.random.default_rng(seed)
    others = GENES - cells.n_vars
    stride = others // DETECTED
    columns = rng.integers(stride, size=(CELLS, DETECTED), dtype=np.int32) + stride * np.arange(
        DETECTED, dtype=np.int32
    )
    counts = rng.integers(1, 4, columns.size, dtype=np.int8).astype(np.float32)
    rows = DETECTED * np.arange(CELLS + 1, dtype=np.int32)
    matrix = sparse.hstack(
        [cells.X, sparse.csr_matrix((counts, columns.ravel(), rows), (CELLS, others))], "csr"
    )
    names = pandas.Index([*cells.var_names, *(f"other{at}" for at in range(others))], object)
    anndata.AnnData(matrix, cells.obs, pandas.DataFrame(index=names)).write_h5ad(folder / "screen.h5ad")
    labels = sorted({*cells.obs["perturbation"]} - {"control"})
    (folder / "singles.csv").write_text("\n".join(["perturbation", *labels]))


def large(seed, folder):
    if not (folder / "screen.h5ad").exists():
        # A command would inherit this process's peak memory.
        with ProcessPoolExecutor(1) as apart:
            apart.submit(write_large, folder, seed).result()
    data = ["screen.h5ad", "--perturbations", "perturbation", "--top-variable", REGULATED, "--json"]
    text, seconds, megabytes = timed([COMMAND, "solve", *data], folder)
    true = {edge[:2] for edge in satgrn.random_network(REGULATED, 2, "canalizing", seed).edges}
    sure = [(e["source"], e["target"]) for e in json.loads(text)["edges"] if e["support"] >= 0.9]
    sure = [(source, target) for source, target in sure if source != target]
    figures = {"seconds": round(seconds), "MB": megabytes, "sure": len(sure), "true": len(true & {*sure})}
    print(json.dumps({"solve": figures}), flush=True)
    began = time.perf_counter()
    command = map(str, [COMMAND, "predict", *data, "--experiments", "singles.csv", "--each", 2])
    with subprocess.Popen(
        [*command], cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as process:
        lines = sum(1 for _ in process.stdout)
    print(
        json.dumps({"predict": {"seconds with the fit": round(time.perf_counter() - began), "lines": lines}})
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("design", choices=("accuracy", "partial", "large"))
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--folder", type=Path, help="keep the large file here, for the next run")
    arguments = parser.parse_args()
    if arguments.design == "accuracy":
        accuracy(arguments.seed)
    elif arguments.design == "partial":
        partial(arguments.seed)
    else:
        with tempfile.TemporaryDirectory() as folder:
            large(arguments.seed, arguments.folder or Path(folder))


if __name__ == "__main__":
    main()
