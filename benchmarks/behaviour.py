"""Published problems of states and statements, through the command.

FOLDER holds arabidopsis, myeloid, pluripotency, signalling and haematopoiesis; docs/benchmarks.md gives
their sources. With CASPO naming that program, it is run on the signalling panel too.
"""

import argparse
import csv
import json
import os
import re
import subprocess
import tempfile
from pathlib import Path

import numpy as np

import satgrn
from processes import COMMAND, timed


def jobs(folder, scratch):
    stated = "--states states.csv --behaviour behaviour.txt --only-prior"
    lines = (folder / "myeloid/behaviour.txt").read_text().splitlines()
    (scratch / "steady.txt").write_text("\n".join(line for line in lines if line.startswith("steady")))
    small, stem = f"{stated} --prior prior.csv -k 4", "series.csv --prior prior.csv --only-prior -k 4"
    return [
        ("arabidopsis", f"count {small}"),
        ("arabidopsis", f"count {small} --require only-observed --dynamics async"),
        ("myeloid", f"count {small}".replace("behaviour.txt", str(scratch / "steady.txt"))),
        ("myeloid", f"count {small} --dynamics async"),
        ("pluripotency", f"solve {stem} --dynamics sync"),
        ("pluripotency", f"solve {stem}"),
        ("pluripotency", f"predict {stem} --perturb Nanog=0"),
        ("pluripotency", f"predict {stem} --perturb Nanog=0 --dynamics sync"),
        ("signalling", "solve LiverDREAM_dataset.csv --prior LiverDREAM_pkn.sif --only-prior --unmeasured"),
        (
            "signalling",
            "solve LiverDREAM_dataset.csv --prior LiverDREAM_pkn.sif --only-prior --unmeasured --noise 0",
        ),
        ("haematopoiesis", f"solve {stated} --prior prior.sif --unmeasured"),
    ]


def squared_error(answer, panel):
    """caspo's measure of fit: the resting states against the levels, at the later time."""
    data, errors = satgrn.read_series(panel), []
    readouts = [name[3:] for name in next(csv.reader(panel.open())) if name.startswith("DV:")]
    for series in data.series:
        state = dict(zip(answer["genes"], answer["states"][f"{series.name}@steady"], strict=True))
        errors += [(int(state[gene]) - series.levels[-1, data.positions[gene]]) ** 2 for gene in readouts]
    return np.nanmean(errors)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder.resolve()
    panel = folder / "signalling/LiverDREAM_dataset.csv"
    with tempfile.TemporaryDirectory() as scratch:
        for case, job in jobs(folder, Path(scratch)):
            text, seconds, megabytes = timed([COMMAND, *job.split(), "--json"], folder / case)
            answer = json.loads(text)
            shown = {
                key: answer[key]
                for key in ("count", "kind", "status", "mismatches", "mismatch_bound")
                if key in answer
            }
            if case == "signalling":
                shown["squared error"] = round(float(squared_error(answer, panel)), 4)
            options = " ".join(re.findall(r"--(?:dynamics|require|perturb|noise) \S+", job))
            print(
                f"{case} {job.split()[0]} {options}: {shown} in {seconds:.1f} s and {megabytes} MB",
                flush=True,
            )
        if caspo := os.environ.get("CASPO"):
            text, seconds, _ = timed(
                [caspo, "learn", panel.with_name("LiverDREAM_pkn.sif"), panel, "30"],
                scratch,
                subprocess.STDOUT,
            )
            print(f"caspo: {re.search('MSE .*', text)[0]}, in {seconds:.1f} s")


if __name__ == "__main__":
    main()
