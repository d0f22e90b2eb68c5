"""List networks in which one start reaches several steady fates, beside BoNesis, as whole processes.

The truth is nested canalizing, with 2 regulators a gene. Its fates are where asynchronous walks end, with no
gene held and with one knocked out, and 30% of their values are hidden. The prior has the true signed edges
and one false edge a gene. With BONESIS naming a Python that has bonesis, that lists as many networks.
"""

import argparse
import json
import os
import tempfile
from itertools import count
from pathlib import Path

import numpy as np

import satgrn
from processes import COMMAND, timed

PEER = """
import json, sys, bonesis
edges, states, fates = json.load(open("job.json"))
graph = bonesis.InfluenceGraph([(s, t, {"sign": v}) for s, t, v in edges], maxclause=4)
problem = bonesis.BoNesis(graph, states)
for fate, held in fates.items():
    with problem.mutant(held):
        ~problem.obs("start") >= problem.fixed(~problem.obs(fate))
print(len(list(problem.boolean_networks(limit=int(sys.argv[1])))))
"""


def fates_of(network, start, rng):
    """Up to 4 without a perturbation, and one under each of up to 3 knock-outs."""
    knock_outs = [
        {network.genes[gene]: 0} for gene in rng.choice(np.flatnonzero(start == 0), 3, replace=False)
    ]
    found = {}
    for at, held in enumerate([{}] * 4 + knock_outs):
        end = satgrn.simulate(network, start, 4 * len(start), held, dynamics="async", seed=at)[-1]
        if (network.perturbed(held).step(end) == end).all():
            found.setdefault((end.tobytes(), *held), (end, held))
    return list(found.values())


def write_job(genes, seed, folder):
    for attempt in count(1000 * seed):
        network, rng = satgrn.random_network(genes, 2, "canalizing", attempt), np.random.default_rng(attempt)
        start = rng.integers(0, 2, genes)
        if (start == 0).sum() >= 3 and len(ends := fates_of(network, start, rng)) >= 5:
            break
    names = network.genes
    signs = {(names[rng.integers(genes)], gene): "+-"[rng.integers(2)] for gene in names}
    signs |= {edge[:2]: edge.sign for edge in network.edges}
    rows = {"start": start} | {
        f"fate{at}": np.where(rng.random(genes) < 0.3, -1, e) for at, (e, _) in enumerate(ends)
    }
    fates = {f"fate{at}": held for at, (_, held) in enumerate(ends)}
    held = ((name, tuple(own.items())) for name, own in fates.items())
    said = [
        satgrn.Statement(kind, s, (n,), own)
        for n, own in held
        for kind, s in (("steady", None), ("->", "start"))
    ]
    table = satgrn.NamedStates(names, tuple(rows), np.array([*rows.values()]))
    table.to_frame().to_csv(folder / "states.csv", index=False)
    (folder / "fates.txt").write_text("\n".join(map(str, said)))
    satgrn.write_prior(
        satgrn.Prior(tuple(satgrn.PriorEdge(*e, s) for e, s in signs.items())), folder / "prior.csv"
    )
    states = {
        n: {g: v for g, v in zip(names, row.tolist(), strict=True) if v >= 0} for n, row in rows.items()
    }
    (folder / "job.json").write_text(
        json.dumps([[(*e, int(s + "1")) for e, s in signs.items()], states, fates])
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("genes", type=int)
    parser.add_argument("--limit", type=int, default=1)
    parser.add_argument("--seeds", type=int, default=3)
    given = parser.parse_args()
    job = "enumerate --states states.csv --behaviour fates.txt --prior prior.csv --only-prior"
    job += " --max-mismatches 0"
    for seed in range(given.seeds):
        with tempfile.TemporaryDirectory() as folder:
            write_job(given.genes, seed, Path(folder))
            text, seconds, megabytes = timed([COMMAND, *job.split(), "--limit", str(given.limit)], folder)
            line = (
                f"seed {seed}: {len(set(text.splitlines()))} networks in {seconds:.2f} s and {megabytes} MB"
            )
            if python := os.environ.get("BONESIS"):
                text, theirs, megabytes = timed([python, "-c", PEER, str(given.limit)], folder)
                line += f"; BoNesis {text.split()[-1]} in {theirs:.1f} s and {megabytes} MB"
                line += f"; ratio {theirs / seconds:.1f}"
            print(line, flush=True)


if __name__ == "__main__":
    main()
