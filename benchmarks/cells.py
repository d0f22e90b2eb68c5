"""Single cells, through the command.

accuracy: cells that `random_cells` grows from random networks, with their order and with it shuffled.
revision: `revise` on the cells of such networks, with the true model and with one rule negated.
large: a sparse .h5ad of 20,000 genes, of which 100 follow a network, with 10,000 and 100,000 cells.
"""

import argparse
import json
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import anndata
import numpy as np
import pandas
from scipy import sparse

import satgrn
from processes import COMMAND, timed

GENES, DETECTED = 20_000, 0.06


def solved(cells, folder, *options):
    cells.write_h5ad(path := Path(folder, "cells.h5ad"))
    command = [COMMAND, "solve", path, "--pseudotime", "pseudotime,branch", "--json", *options]
    text, seconds, megabytes = timed(command, folder)
    return json.loads(text), seconds, megabytes


def claims(answer, network):
    """Each edge's support, and whether it is true with its sign."""
    signs = {edge[:2]: edge.sign for edge in network.edges}
    others = (edge for edge in answer["edges"] if edge["source"] != edge["target"])
    return [(e["support"], signs.get((e["source"], e["target"])) in (e["sign"], "±")) for e in others]


def calibration(found):
    support, right = np.array(found).T
    bands = {"sure": support >= 0.9, "likely": support >= 0.5}
    return {
        name: {"edges": int(own.sum())}
        | (
            {"claimed": round(support[own].mean(), 2), "true": round(right[own].mean(), 2)}
            if own.any()
            else {}
        )
        for name, own in bands.items()
    }


def accuracy(folder, seed):
    ordered, shuffled = [], []
    for own in range(20 * seed, 20 * seed + 20):
        network = satgrn.random_network(12, 2, "canalizing", own)
        cells, genes = satgrn.random_cells(network, seed=own), ",".join(network.genes)
        ordered += claims(solved(cells, folder, "--genes", genes)[0], network)
        cells.obs[:] = cells.obs.sample(frac=1, random_state=own).to_numpy()
        shuffled += claims(solved(cells, folder, "--genes", genes)[0], network)
    print(json.dumps({"ordered": calibration(ordered), "shuffled": calibration(shuffled)}))


def revision(folder, seed):
    counts = Counter()
    for own in range(20 * seed, 20 * seed + 20):
        network = satgrn.random_network(12, 2, "canalizing", own)
        cells = satgrn.random_cells(network, seed=own)
        data = satgrn.read_series(cells, pseudotime="pseudotime,branch", genes=network.genes)
        moving = [gene for gene in np.flatnonzero(data.cells.trending) if network.rules[gene].regulators]
        gene = int(np.random.default_rng(own).choice(moving))
        rule = network.rules[gene]
        negated = satgrn.Rule(rule.regulators, rule.table.translate(str.maketrans("01", "10")))
        for name, model in (("true", network), ("spoilt", network.replacing({gene: negated}))):
            changed = satgrn.revise(satgrn.Problem(data, model=model)).changed
            wanted = [network.genes[gene]] if name == "spoilt" else []
            counts[name] += [each.gene for each in changed] == wanted
            sure = [each.gene for each in changed if each.support >= 0.9]
            counts["sure"] += len(sure)
            counts["sure and right"] += len(set(sure) & set(wanted))
    print(json.dumps(counts))


def write_large(network, count, path, seed):
    cells, rng = satgrn.random_cells(network, count, seed=seed), np.random.default_rng(seed)
    rest, each = GENES - cells.n_vars, round(DETECTED * GENES)
    columns = np.arange(each, dtype=np.int32) * (rest // each)
    columns = (columns + rng.integers(rest // each, size=(count, each), dtype=np.int32)).ravel()
    values = rng.integers(1, 4, len(columns), dtype=np.int8).astype(np.float32)
    noise = sparse.csr_matrix((values, columns, each * np.arange(count + 1)), (count, rest))
    names = pandas.DataFrame(index=[*cells.var_names, *(f"rare{at}" for at in range(rest))])
    anndata.AnnData(sparse.hstack([cells.X, noise], "csr"), cells.obs, names).write_h5ad(path)


def large(folder, seed):
    network = satgrn.random_network(100, 2, "canalizing", seed)
    options = ["--pseudotime", "pseudotime,branch", "--top-variable", "100", "--json"]
    for count in (10_000, 100_000):
        # A command would inherit this process's peak memory.
        with ProcessPoolExecutor(1) as apart:
            apart.submit(write_large, network, count, Path(folder, "cells.h5ad"), seed).result()
        text, seconds, megabytes = timed([COMMAND, "solve", "cells.h5ad", *options], folder)
        answer = json.loads(text)
        figures = {"cells": count, "status": answer["status"], "seconds": round(seconds, 1), "MB": megabytes}
        print(json.dumps(figures | calibration(claims(answer, network))), flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("design", choices=("accuracy", "revision", "large"))
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        {"accuracy": accuracy, "revision": revision, "large": large}[arguments.design](folder, arguments.seed)


if __name__ == "__main__":
    main()
